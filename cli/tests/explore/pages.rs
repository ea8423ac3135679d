//! What the apps of these tests share: their forms, their store, and how they are served.

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::support::{App, Reply, Request, Run, Suite};

/// A configuration with the store that [`run_on`] serves.
pub const WITH_A_STORE: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
"#;

/// The same, and `ann` signs in by a form.
pub const WITH_A_LOGIN: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
login = [{ get = "/login" }, { submit = "Enter", form = { username = "ann", password = "secret-of-ann" } }]
"#;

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

/// Runs `command` on an app that `answer` serves from the suite's `app.db`. `schema` also empties its tables.
pub fn run_on(
    suite: &Suite,
    command: &[&str],
    schema: &'static str,
    answer: fn(&Connection, &Request) -> Option<Reply>,
) -> Run {
    let db = Connection::open(suite.path("app.db")).unwrap();
    db.execute_batch(schema).unwrap();
    let app = App::with_state(db, move |db, request| match request.path.as_str() {
        "/fresh" => db.execute_batch(schema).map(|()| Reply::empty(204)).unwrap(),
        _ => answer(db, request).unwrap_or_else(|| Reply::html("<p>No</p>").status(404)),
    });
    crate::run(suite, command, &app)
}
