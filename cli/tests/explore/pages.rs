//! What the apps of these tests build their pages from.

use rusqlite::Connection;
use rusqlite::types::Value;

pub fn form(action: &str, fields: &str, button: &str) -> String {
    format!("<form method=post action={action}>{fields}<button>{button}</button></form>")
}

/// The first column of each row of `query`, as text.
pub fn texts(db: &Connection, query: &str, values: &[&str]) -> Vec<String> {
    let text = |row: &rusqlite::Row| match row.get(0)? {
        Value::Integer(number) => Ok(number.to_string()),
        _ => row.get::<_, String>(0),
    };
    let mut statement = db.prepare(query).unwrap();
    statement.query_map(rusqlite::params_from_iter(values), text).unwrap().flatten().collect()
}
