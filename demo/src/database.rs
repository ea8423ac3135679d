//! The schema, and how each edition counts its ids.

use std::path::Path;

use rusqlite::Connection;

use crate::{Edition, accounts};

struct Table {
    name: &'static str,
    /// Every column but `id`.
    columns: &'static str,
    /// The rewrites count this table's ids from here. The legacy app counts every table's from 1.
    offset: i64,
}

const TABLES: [Table; 4] = [
    Table {
        name: "users",
        columns: "name TEXT NOT NULL UNIQUE,
                  is_admin INTEGER NOT NULL,
                  salt TEXT NOT NULL,
                  password_hash TEXT NOT NULL,
                  token TEXT NOT NULL UNIQUE",
        offset: 12,
    },
    Table {
        name: "projects",
        columns: "name TEXT NOT NULL,
                  owner_id INTEGER NOT NULL REFERENCES users (id)",
        offset: 70,
    },
    Table {
        name: "tasks",
        columns: "project_id INTEGER NOT NULL REFERENCES projects (id),
                  title TEXT NOT NULL,
                  priority INTEGER NOT NULL,
                  owner_id INTEGER NOT NULL REFERENCES users (id),
                  due TEXT NOT NULL,
                  created INTEGER NOT NULL,
                  closed INTEGER,
                  snoozed_until TEXT,
                  share_key TEXT",
        offset: 400,
    },
    Table {
        name: "activity",
        columns: "task_id INTEGER NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
                  actor_id INTEGER NOT NULL REFERENCES users (id),
                  event TEXT NOT NULL,
                  summary TEXT NOT NULL,
                  created INTEGER NOT NULL",
        offset: 9000,
    },
];

/// Opens the database, and installs the app in it if it is empty.
pub(crate) fn open(path: &Path, edition: Edition) -> rusqlite::Result<Connection> {
    let mut database = Connection::open(path)?;
    database.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF;")?;
    if !database.table_exists(None, "users")? {
        let transaction = database.transaction()?;
        for table in &TABLES {
            create(&transaction, table, edition)?;
        }
        accounts::install_admin(&transaction)?;
        transaction.commit()?;
    }
    Ok(database)
}

fn create(database: &Connection, table: &Table, edition: Edition) -> rusqlite::Result<()> {
    let Table { name, columns, offset } = table;
    database.execute_batch(&if edition.is_rewrite() {
        format!(
            "CREATE TABLE {name} (id INTEGER PRIMARY KEY AUTOINCREMENT, {columns});
             INSERT INTO sqlite_sequence (name, seq) VALUES ('{name}', {offset});"
        )
    } else {
        // Without AUTOINCREMENT, SQLite hands out the id of a deleted last row again.
        format!("CREATE TABLE {name} (id INTEGER PRIMARY KEY, {columns});")
    })
}
