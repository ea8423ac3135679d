//! Stand-ins for the collations that an app gives its own SQLite connections, which no other program has.

use rusqlite::types::Value as SqlValue;
use rusqlite::{Connection, Error};

use crate::quote_identifier;

/// The table of each index that is sorted by the app's own rule, and what a query's plan calls that index.
const INDEXES: &str = "
    select distinct t.name, case when t.wr and i.origin = 'pk' then 'USING PRIMARY KEY' else 'INDEX ' || i.name end
    from pragma_table_list t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c
    where t.type = 'table' and lower(c.coll) not in ('binary', 'nocase', 'rtrim')";

/// Whether `error` may come of a missing collation.
pub(crate) fn may_lack_one(error: &Error) -> bool {
    let message = error.to_string();
    message.contains("no such collation sequence") || message.contains("no query solution")
}

/// Makes every unknown collation of a new `connection` compare bytes, and says whether `sql` then finds all its rows.
///
/// A search by bytes in an index that is sorted otherwise would miss some. So each table that has such an index is
/// put behind a view that uses none, and the query's plan shows whether one is searched all the same.
pub(crate) fn stand_in(connection: &Connection, sql: &str, args: &[SqlValue]) -> rusqlite::Result<bool> {
    connection.collation_needed(|connection, name| connection.create_collation(name, |a, b| a.cmp(b)))?;
    let mut listing = connection.prepare(INDEXES)?;
    let indexes: Vec<(String, String)> =
        listing.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?;
    for (table, _) in &indexes {
        let table = quote_identifier(table);
        connection.execute(
            &format!("create temp view if not exists {table} as select * from main.{table} not indexed"),
            [],
        )?;
    }
    let mut plan = connection.prepare(&format!("explain query plan {sql}"))?;
    let steps: Vec<String> =
        plan.query_map(rusqlite::params_from_iter(args), |row| row.get(3))?.collect::<Result<_, _>>()?;
    let searches_one =
        |step: &String| !step.starts_with("SCAN") && indexes.iter().any(|(_, index)| step.contains(index));
    Ok(!steps.iter().any(searches_one))
}
