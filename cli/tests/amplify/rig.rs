//! Running a command on a JSON API over the suite's `app.db`.

use rusqlite::Connection;

use crate::support::{App, Reply, Request, Run, Suite, Value, json};

/// The store that [`run_on`] serves, and two people with a key each.
pub const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
bearer = "key-of-ann"
[identities.bob]
bearer = "key-of-bob"
"#;

/// Runs `arguments` on an app that `answer` serves, and that refuses with this `status` where that gives nothing.
/// `schema` also empties its tables, which it does again when it finds the file `reset`.
pub fn run_on<S: Send + 'static>(
    suite: &Suite,
    arguments: &[&str],
    (schema, status): (&'static str, u16),
    state: impl FnOnce(Connection) -> S,
    answer: fn(&S, &Request) -> Option<Value>,
) -> Run {
    let open = || Connection::open(suite.path("app.db")).unwrap();
    let ([own, db], reset) = ([open(), open()], suite.path("reset"));
    own.execute_batch(&format!("pragma synchronous = off; {schema}")).unwrap();
    db.execute_batch("pragma synchronous = off").unwrap();
    let app = App::with_state((own, state(db)), move |(own, state), request| {
        if std::fs::remove_file(&reset).is_ok() {
            own.execute_batch(schema).unwrap();
        }
        answer(state, request).map_or_else(|| Reply::json(json!({"error": "no"})).status(status), Reply::json)
    });
    suite.run(&[arguments, &["--base-url", &app.url, "--reset", "touch reset"]].concat())
}
