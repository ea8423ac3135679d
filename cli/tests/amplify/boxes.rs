//! A form with two boxes that each lead elsewhere. With both ticked, the first wins.

use rusqlite::Connection;

use crate::support::{App, Reply, Run, Suite};

/// Without a store, a reply that leads elsewhere counts as a refusal, and each of those is kept anyway.
const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
"#;

const SCHEMA: &str = "pragma synchronous = off; create table if not exists notes (note); delete from notes;";

const SEND: &str = r#"probes:
  - name: send a note
    steps:
      - { get: /notes/new }
      - { submit: Send, form: { note: Hello } }
"#;

const FORM: &str =
    "<form method=post action=/notes><input name=note><input type=checkbox name=preview value=1>
    <input type=checkbox name=another value=1><button>Send</button></form>";

fn run(suite: &Suite, arguments: &[&str], forgets: &'static str) -> Run {
    let db = Connection::open(suite.path("app.db")).unwrap();
    db.execute_batch(SCHEMA).unwrap();
    let app = App::with_state(db, move |db, request| {
        if request.method == "POST" {
            db.execute("insert into notes values (?)", [request.field("note")]).unwrap();
        }
        let is_ticked = |name| request.field(name).is_some() && name != forgets;
        match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/notes") if is_ticked("preview") => Reply::redirect("/preview"),
            ("POST", "/notes") if is_ticked("another") => Reply::redirect("/notes/new"),
            ("POST", "/notes") => Reply::redirect("/"),
            (_, "/fresh") => db.execute_batch(SCHEMA).map(|()| Reply::empty(204)).unwrap(),
            (_, "/notes/new") => Reply::html(FORM),
            _ => Reply::html("<p>Notes</p>"),
        }
    });
    let reset = format!("curl -s {}/fresh", app.url);
    suite.run(&[arguments, &["--base-url", &app.url, "--reset", &reset]].concat())
}

#[test]
fn each_box_that_leads_elsewhere_is_ticked_alone() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/notes.yaml", SEND)]);
    run(&suite, &["amplify"], "").exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0);
    run(&suite, &["replay"], "").exits(0);
    run(&suite, &["replay"], "preview").exits(1);
    run(&suite, &["replay"], "another").exits(1).says("with another");
}
