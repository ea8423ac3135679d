//! Colouring SQLite, through `sqlite_sequence`.
//!
//! Only AUTOINCREMENT tables consult it, and ALTER TABLE cannot add that word. It does not change how
//! rows are stored, so it is written straight into the table's definition, as SQLite's manual allows.

use std::path::Path;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use yardstick_stores::{Limits, StoreError, StoreUrl, quote_identifier};

use super::error::ColourError;
use super::ranges::Sequence;
use crate::infer::Palette;

/// Tables whose key is their rowid, and whether the key is a foreign key, which the app fills itself.
/// Any other primary key has an index behind it, that of a WITHOUT ROWID table too.
const ROWID_KEYS: &str = "
    select t.name, c.name, s.sql,
           exists (select 1 from pragma_foreign_key_list(t.name) f where f.\"from\" = c.name collate nocase)
    from pragma_table_list t, pragma_table_info(t.name) c
    join sqlite_schema s on s.type = 'table' and s.name = t.name
    where t.type = 'table' and c.pk = 1
      and not exists (select 1 from pragma_index_list(t.name) where origin = 'pk')";

/// A table's new definition, if it needs one.
type Definition = Option<String>;

pub(super) async fn colour(url: &StoreUrl, after: &Palette) -> Result<Palette, ColourError> {
    let Some(file) = url.file().filter(|file| file.is_file()).map(Path::to_owned) else {
        let reason = "there is no such file".to_owned();
        return Err(StoreError::Unreachable { store: url.to_string(), reason }.into());
    };
    let (own_url, after) = (url.clone(), after.clone());
    // Waiting for the app's lock must not stop the runtime's only thread.
    tokio::task::spawn_blocking(move || colour_file(&file, &own_url, &after))
        .await
        .map_err(|error| ColourError::failed(url, &error))?
}

fn colour_file(file: &Path, url: &StoreUrl, after: &Palette) -> Result<Palette, ColourError> {
    let failed =
        |error: rusqlite::Error| ColourError::Failed { store: url.to_string(), reason: error.to_string() };
    let mut connection =
        Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE).map_err(failed)?;
    connection.busy_timeout(Limits::default().busy).map_err(failed)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
    let (sequences, ids) = survey(&transaction).map_err(failed)?;
    let (palette, moves) = super::ranges::plan(after, sequences, ids)?;
    if !moves.is_empty() {
        apply(&transaction, &moves).map_err(failed)?;
        transaction.commit().map_err(failed)?;
    }
    Ok(palette)
}

fn survey(connection: &Connection) -> rusqlite::Result<(Vec<Sequence<Definition>>, Vec<i64>)> {
    if !connection.table_exists(None, "sqlite_sequence")? {
        // It cannot be created by name, but outlives the first table that needed it.
        connection.execute_batch(
            "create table yardstick_colour (id integer primary key autoincrement); drop table yardstick_colour",
        )?;
    }
    let (mut sequences, mut ids) = (Vec::new(), Vec::new());
    let mut statement = connection.prepare(ROWID_KEYS)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let (table, column, sql, is_foreign): (String, String, String, bool) =
            (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        let (from, column) = (quote_identifier(&table), quote_identifier(&column));
        let extent = format!(
            "select coalesce((select max({column}) from {from}), 0),
                    (select max({column}) from {from} where {column} <= {}),
                    (select coalesce(max(cast(seq as integer)), 0) from sqlite_sequence where name = ?)",
            i32::MAX
        );
        let (highest, highest_narrow, counter): (i64, Option<i64>, i64) =
            connection.query_row(&extent, [&table], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        ids.extend(highest_narrow);
        if let Some(definition) = with_autoincrement(&sql).filter(|_| !is_foreign) {
            let handle = (definition != sql).then_some(definition);
            sequences.push(Sequence { table, previous: highest.max(counter), capacity: i64::MAX, handle });
        }
    }
    Ok((sequences, ids))
}

fn apply(connection: &Connection, moves: &[(Sequence<Definition>, i64)]) -> rusqlite::Result<()> {
    for (sequence, base) in moves {
        connection.execute("delete from sqlite_sequence where name = ?", [&sequence.table])?;
        connection.execute("insert into sqlite_sequence values (?, ?)", (&sequence.table, base))?;
    }
    if moves.iter().all(|(sequence, _)| sequence.handle.is_none()) {
        return Ok(());
    }
    let version: i32 = connection.query_row("pragma schema_version", [], |row| row.get(0))?;
    connection.execute_batch("pragma writable_schema = on")?;
    for (sequence, _) in moves {
        if let Some(definition) = &sequence.handle {
            let redefine = "update sqlite_schema set sql = ? where type = 'table' and name = ?";
            connection.execute(redefine, [definition, &sequence.table])?;
        }
    }
    // The new version makes the app's open connections read the definitions again. Reading them here
    // first means that one which does not parse is rolled back instead of ruining the database.
    let version = version.wrapping_add(1);
    connection
        .execute_batch(&format!("pragma schema_version = {version}; pragma writable_schema = reset"))?;
    connection.query_row("select count(*) from sqlite_sequence", [], |_| Ok(()))
}

/// The definition with AUTOINCREMENT on its primary key, unchanged if it is there already.
fn with_autoincrement(sql: &str) -> Option<String> {
    let tokens = tokens(sql);
    let is = |at: usize, word: &str| tokens.get(at).is_some_and(|(text, _)| text.eq_ignore_ascii_case(word));
    if (0..tokens.len()).any(|at| is(at, "autoincrement")) {
        return Some(sql.to_owned());
    }
    let mut last = (0..tokens.len()).find(|&at| is(at, "primary") && is(at + 1, "key"))? + 1;
    if is(last + 1, "(") {
        // PRIMARY KEY (id [ASC] AUTOINCREMENT)
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += i32::from(is(at, "(")) - i32::from(is(at, ")"));
            depth == 0
        };
        last = (last + 1..tokens.len()).find(closes)? - 1;
    } else {
        // PRIMARY KEY [ASC] [ON CONFLICT action] AUTOINCREMENT
        last += usize::from(is(last + 1, "asc"));
        last += if is(last + 1, "on") { 3 } else { 0 };
    }
    let (before, after) = sql.split_at(tokens.get(last)?.1);
    Some(format!("{before} AUTOINCREMENT{after}"))
}

/// Words, quoted runs and signs, each with the offset of its end. Spaces and comments are left out.
fn tokens(sql: &str) -> Vec<(&str, usize)> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < sql.len() {
        let rest = &sql[at..];
        let through =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |n| from + n + end.len());
        let ends_word = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '$';
        let (length, counts) = match rest.as_bytes() {
            [b'-', b'-', ..] => (through(2, "\n"), false),
            [b'/', b'*', ..] => (through(2, "*/"), false),
            [b'\'' | b'"' | b'`', ..] => (through(1, &rest[..1]), true),
            [b'[', ..] => (through(1, "]"), true),
            [first, ..] if first.is_ascii_whitespace() => (1, false),
            _ => (rest.find(ends_word).unwrap_or(rest.len()).max(1), true),
        };
        at += length;
        if counts {
            tokens.push((&rest[..length], at));
        }
    }
    tokens
}
