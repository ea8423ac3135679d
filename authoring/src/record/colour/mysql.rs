//! Colouring MySQL and MariaDB, through each table's AUTO_INCREMENT counter.

use mysql_async::Conn;
use mysql_async::prelude::Queryable;
use yardstick_stores::{Limits, StoreUrl, connect, quote_identifier};

use super::error::ColourError;
use super::ranges::Sequence;
use crate::infer::Palette;

const KEYS: &str = "
    select c.table_name, c.column_name, c.data_type, c.column_type like '%unsigned%',
           if(c.extra like '%auto_increment%', coalesce(t.auto_increment, 1), null)
    from information_schema.columns c
    join information_schema.tables t
      on t.table_schema = database() and cast(t.table_name as binary) = cast(c.table_name as binary)
    where c.table_schema = database() and t.table_type = 'BASE TABLE' and c.data_type like '%int'
      and (c.column_key = 'PRI' or c.extra like '%auto_increment%')";

/// A row of [`KEYS`]: table, column, type, whether unsigned, and the next id if the column counts.
type Key = (String, String, String, bool, Option<u64>);

/// DDL commits as it goes, so a failure leaves the earlier tables moved. That only makes their ids larger.
pub(super) async fn colour(url: &StoreUrl, after: &Palette) -> Result<Palette, ColourError> {
    let failed = |error: mysql_async::Error| ColourError::failed(url, &error);
    let limits = Limits::default();
    let mut connection = connect::mysql(url, &limits).await?;
    // MySQL 8 answers from a day-old cache of the counters unless told not to.
    let settings = format!(
        "set sql_mode = 'ANSI_QUOTES', lock_wait_timeout = {} /*!80003 , information_schema_stats_expiry = 0 */",
        limits.busy.as_secs()
    );
    connection.query_drop(settings).await.map_err(failed)?;

    let (sequences, ids) = survey(&mut connection).await.map_err(failed)?;
    let (palette, moves) = super::ranges::plan(after, sequences, ids)?;
    for (sequence, base) in moves {
        let alter =
            format!("alter table {} auto_increment = {}", quote_identifier(&sequence.table), base + 1);
        connection.query_drop(alter).await.map_err(failed)?;
    }
    let _ = connection.disconnect().await;
    Ok(palette)
}

async fn survey(connection: &mut Conn) -> mysql_async::Result<(Vec<Sequence<()>>, Vec<i64>)> {
    let (mut sequences, mut ids) = (Vec::new(), Vec::new());
    for (table, column, data_type, unsigned, next) in connection.query::<Key, _>(KEYS).await? {
        let (from, column) = (quote_identifier(&table), quote_identifier(&column));
        let highest = format!("select max({column}) from {from} where {column} <= {}", i32::MAX);
        ids.extend(connection.query_first::<Option<i64>, _>(highest).await?.flatten());
        if let Some(next) = next {
            let bits = match data_type.as_str() {
                "tinyint" => 8,
                "smallint" => 16,
                "mediumint" => 24,
                _ => 32,
            };
            let capacity = (1_i64 << (bits - u32::from(!unsigned))) - 1;
            let previous = i64::try_from(next.saturating_sub(1)).unwrap_or(i64::MAX);
            sequences.push(Sequence { table, previous, capacity, handle: () });
        }
    }
    Ok((sequences, ids))
}
