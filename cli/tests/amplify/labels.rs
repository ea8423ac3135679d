//! An API whose names are unique in any case, and whose reply to one name after a blank one differs on every run.

use std::cell::Cell;

use rusqlite::Connection;

use crate::rig::run_on;
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists labels (id integer primary key autoincrement, name text unique collate nocase);
    delete from labels; delete from sqlite_sequence;";

const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
"#;

const PROBE: &str = r#"probes:
  - name: add a label
    steps:
      - { get: /labels }
      - { post: /labels, json: { name: urgent }, bind: { "label:A": $.id } }
    finally: [{ delete: "/labels/${label:A}" }]
"#;

fn answer((db, was_blank): &(Connection, Cell<bool>), request: &Request) -> Option<Value> {
    match request.method.as_str() {
        "POST" => {
            let sent: Value = serde_json::from_str(&request.text()).ok()?;
            let name = sent["name"].as_str()?;
            if name.trim().is_empty() {
                was_blank.set(true);
                return None;
            }
            db.execute("insert into labels (name) values (?)", [name]).ok()?;
            let is_unsteady = was_blank.take() && name == "urgent";
            let hints = vec!["try again"; if is_unsteady { fastrand::usize(..1000) } else { 0 }];
            Some(json!({"id": db.last_insert_rowid(), "hints": hints}))
        }
        "DELETE" => {
            let removed = db.execute("delete from labels where id = ?", [request.path.rsplit('/').next()?]);
            (removed.ok()? > 0).then(|| json!({}))
        }
        _ => {
            let mut query = db.prepare("select id, name from labels").ok()?;
            let row = |row: &rusqlite::Row| {
                Ok(json!({"id": row.get::<_, i64>(0)?, "name": row.get::<_, String>(1)?}))
            };
            Some(query.query_map([], row).ok()?.flatten().collect())
        }
    }
}

fn run(suite: &Suite, arguments: &[&str]) -> Run {
    run_on(suite, arguments, (SCHEMA, 422), |db| (db, Cell::new(false)), answer)
}

#[test]
fn an_attempt_that_was_refused_only_beside_an_unsteady_one_leaves_nothing_behind() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/labels.yaml", PROBE)]);
    run(&suite, &["amplify"]).exits(0).says("whose replies differ from run to run");
    assert!(suite.read("probes/amplified/labels.yaml").contains("POST /labels with name blank"));
    run(&suite, &["record", "--skip-experiment", "pause,clock"]).exits(0).never_says("file order");
    run(&suite, &["replay"]).exits(0);
    let db = Connection::open(suite.path("app.db")).unwrap();
    assert_eq!(db.query_row("select count(*) from labels", [], |row| row.get(0)), Ok(0));
}

#[test]
fn an_operation_is_challenged_in_the_written_test_though_a_generated_one_sends_more_fields() {
    let generated = PROBE.replace("name: urgent", "name: drafted, colour: red");
    let written = PROBE.replace("urgent", "chosen");
    let suite = Suite::new(&[
        ("yardstick.toml", CONFIG),
        ("probes/generated/labels.yaml", &generated),
        ("probes/labels.yaml", &written),
    ]);
    run(&suite, &["amplify"]).exits(0);
    assert!(suite.read("probes/amplified/labels.yaml").contains("POST /labels with name blank"));
    assert_eq!(suite.files("probes/amplified").values().find(|file| file.contains("drafted")), None);
}
