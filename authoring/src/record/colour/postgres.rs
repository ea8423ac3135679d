//! Colouring PostgreSQL: serial and identity columns, and sequences that stand alone.

use tokio_postgres::Client;
use yardstick_stores::{Limits, StoreUrl, connect};

use super::error::ColourError;
use super::ranges::{Sequence, Sequences};
use crate::infer::Palette;

/// Every ascending sequence that is the app's own, with the one table that it serves, by ownership or
/// as a column's default, the most that those columns can hold, and whether it may give ids. It may if it serves
/// a primary key, or a column that rows refer to. One that serves no column may if some integer key has no default.
const SEQUENCES: &str = "
    with uses (sequence, relation, attnum) as (
        select objid, refobjid, refobjsubid from pg_depend
        where classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass and deptype in ('a', 'i')
        union
        select d.refobjid, f.adrelid, f.adnum from pg_depend d join pg_attrdef f on f.oid = d.objid
        where d.classid = 'pg_attrdef'::regclass and d.refclassid = 'pg_class'::regclass
    )
    select c.oid::regclass::text,
           case when count(distinct t.oid) = 1 then min(t.relname::text) else c.relname::text end,
           s.seqincrement,
           least(s.seqmax, min(case when a.atttypid = 'int2'::regtype then 32767 end)),
           case when count(t.oid) > 0 then bool_or(exists (
               select from pg_constraint k
               where (k.contype = 'p' and k.conrelid = t.oid and a.attnum = any (k.conkey))
                  or (k.contype = 'f' and k.confrelid = t.oid and a.attnum = any (k.confkey))
           ) or not exists (select from pg_constraint k where k.contype = 'p' and k.conrelid = t.oid))
           else exists (
               select from pg_constraint k
               join pg_attribute own on own.attrelid = k.conrelid and k.conkey = array[own.attnum]
               where k.contype = 'p' and k.connamespace <> 'pg_catalog'::regnamespace
                 and own.atttypid in ('int4'::regtype, 'int8'::regtype, 'numeric'::regtype)
                 and not own.atthasdef and own.attidentity = '' and not exists (
                     select from pg_constraint f
                     where f.contype = 'f' and f.conrelid = k.conrelid and f.conkey = k.conkey))
           end
    from pg_sequence s
    join pg_class c on c.oid = s.seqrelid
    left join uses u on u.sequence = c.oid
    left join pg_class t on t.oid = u.relation and not t.relispartition
    left join pg_attribute a on a.attrelid = t.oid and a.attnum = u.attnum
    where s.seqincrement > 0 and c.relpersistence <> 't' and not exists (
        select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
    group by c.oid, c.relname, s.seqincrement, s.seqmax
    order by 1";

/// Integer key columns, quoted. Imported rows can hold ids that their sequence has not reached.
const KEYS: &str = "
    select i.indrelid::regclass::text, quote_ident(a.attname)
    from pg_index i
    join pg_class t on t.oid = i.indrelid
    join pg_attribute a on a.attrelid = t.oid and a.attnum = any (i.indkey)
    where i.indisprimary and a.atttypid in ('int4'::regtype, 'int8'::regtype) and t.relpersistence <> 't'
      and has_schema_privilege(t.relnamespace, 'usage') and has_table_privilege(t.oid, 'select')";

pub(super) async fn colour(
    moved: Sequences,
    url: &StoreUrl,
    after: &Palette,
) -> Result<Palette, ColourError> {
    let failed = |error: tokio_postgres::Error| ColourError::failed(url, &error);
    // A sequence stays moved though its transaction is never committed.
    let connection = connect::postgres_transaction(url, &Limits::default(), "").await?;
    let client = &connection.client;
    let sequences = sequences(client, moved).await.map_err(failed)?;
    let (palette, moves) = super::ranges::plan(after, sequences, highest_ids(client).await.map_err(failed)?)?;
    for (sequence, base) in moves {
        let set = "select setval($1::text::regclass, $2)";
        client.execute(set, &[&sequence.handle, &base]).await.map_err(failed)?;
    }
    connection.close().await;
    Ok(palette)
}

async fn sequences(
    client: &Client,
    moved: Sequences,
) -> Result<Vec<Sequence<String>>, tokio_postgres::Error> {
    let mut sequences = Vec::new();
    for row in client.query(SEQUENCES, &[]).await? {
        if moved == Sequences::OfKeys && !row.try_get::<_, bool>(4)? {
            continue;
        }
        let (name, step): (String, i64) = (row.try_get(0)?, row.try_get(2)?);
        let state = client.query_one(&format!("select last_value, is_called from {name}"), &[]).await?;
        let (last, is_called): (i64, bool) = (state.try_get(0)?, state.try_get(1)?);
        let previous = if is_called { last } else { last.saturating_sub(step) };
        sequences.push(Sequence {
            table: row.try_get(1)?,
            previous,
            capacity: row.try_get(3)?,
            handle: name,
        });
    }
    Ok(sequences)
}

async fn highest_ids(client: &Client) -> Result<Vec<i64>, tokio_postgres::Error> {
    let mut ids = Vec::new();
    for row in client.query(KEYS, &[]).await? {
        let (table, column): (&str, &str) = (row.try_get(0)?, row.try_get(1)?);
        let highest = format!("select max({column})::int8 from {table} where {column} <= {}", i32::MAX);
        ids.extend(client.query_one(&highest, &[]).await?.try_get::<_, Option<i64>>(0)?);
    }
    Ok(ids)
}
