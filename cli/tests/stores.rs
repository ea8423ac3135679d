//! `sql` and `table` steps through the binary, on each engine.

#![allow(clippy::unwrap_used)]

#[path = "../../stores/tests/support/servers.rs"]
mod servers;
mod support;

use servers::{PASSWORD, Server};
use support::*;

const CONFIG: &str = "format = 1\n[stores.main]\nurl = 'sqlite:app.db'\ncompare_schema = true\n";
const ROWS: &str = "
    create table notes (id integer primary key, title varchar(20) not null, done boolean, price decimal(8, 2));
    insert into notes values (1, 'Launch', true, 12.5), (2, 'Lunch', false, null);";
const PROBES: &str = r#"probes:
  - name: query
    steps:
      - { get: /note, bind: { "title:it": $.title } }
      - { sql: "select price from notes where title = ?", args: ["${title:it}"] }
  - { name: table, steps: [table: notes] }
  - { name: ordered, steps: [sql: select title from notes order by id] }
"#;

fn app() -> App {
    App::new(|_| Reply::json(json!({"title": "Launch"})))
}

fn sqlite(suite: &Suite, file: &str, sql: &str) {
    rusqlite::Connection::open(suite.path(file)).unwrap().execute_batch(sql).unwrap();
}

fn recorded_on_sqlite() -> Suite {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", PROBES)]);
    sqlite(&suite, "app.db", ROWS);
    suite.record(&app()).exits(0);
    suite
}

/// Replays on the empty database at `url`, which `execute` fills and changes.
fn reads_and_never_writes(suite: &Suite, url: &str, execute: impl Fn(&str)) {
    let (app, store) = (app(), format!("main={url}"));
    let run =
        |command: &str| suite.run(&[command, "--base-url", &app.url, "--store", &store]).never_says(PASSWORD);
    execute(ROWS);
    assert_eq!(run("replay").exits(0).verdict("schema"), "pass");

    for write in
        ["delete from notes", "update notes set price = 0", "drop table notes", "select 1; delete from notes"]
    {
        suite.write("probes/write.yaml", probes(&[("writes", &format!("sql: '{write}'"))]));
        let arguments = ["record", "--only", "*writes", "--base-url", &app.url, "--store", &store];
        suite.run(&arguments).exits(2).says("probes/write.yaml:2").never_says(PASSWORD);
    }
    std::fs::remove_file(suite.path("probes/write.yaml")).unwrap();
    execute("create table migrations (version integer)");
    run("replay").exits(0);

    execute("update notes set price = 13 where id = 1");
    let changed = run("replay").exits(1);
    assert_eq!(changed.differences("query"), [("$[0].price", "12.5", "13")]);
    assert_eq!((changed.verdict("table"), changed.verdict("ordered")), ("differs", "pass"));

    execute("alter table notes drop column price");
    let dropped = run("replay").exits(1);
    dropped.got("query", "step", "price");
    assert!(matches!(dropped.paths("schema")[..], [path] if path.ends_with("price")), "{dropped}");
    assert!(suite.files("").values().all(|text| !text.contains(PASSWORD)));
}

#[test]
fn sqlite_is_read_and_never_written() {
    let suite = recorded_on_sqlite();
    reads_and_never_writes(&suite, "sqlite:other.db", |sql| sqlite(&suite, "other.db", sql));
}

#[test]
fn postgres_replays_what_sqlite_recorded_and_is_never_written() {
    let Some(server) = Server::postgres() else { return };
    let suite = recorded_on_sqlite();
    reads_and_never_writes(&suite, &server.url(), |sql| server.execute(sql));
    let store = format!("main={}", server.url().replace(PASSWORD, "a-wrong-one"));
    suite.run(&["replay", "--base-url", &app().url, "--store", &store]).exits(3).never_says("a-wrong-one");
    dying_gives_no_verdict(server);
}

/// The server dies between two steps of a test, once its connection is in use.
fn dying_gives_no_verdict(server: Server) {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    suite
        .write("probes/a.yaml", probes(&[("before", "table: notes"), ("after", "get: /note, table: notes")]));
    sqlite(&suite, "app.db", ROWS);
    suite.record(&app()).exits(0);
    server.execute(&format!("drop table notes; {ROWS}"));
    let store = format!("main={}", server.url());
    let killer = App::with_state(Some(server), |server, request| {
        server.take_if(|_| request.path == "/note");
        Reply::json(json!({"title": "Launch"}))
    });
    let run = suite.run(&["replay", "--base-url", &killer.url, "--store", &store]).exits(3);
    assert_eq!(["before", "after"].map(|name| run.verdict(name)), ["pass", "no-verdict"]);
}

#[test]
fn mariadb_replays_what_sqlite_recorded_and_is_never_written() {
    let Some(server) = Server::mariadb() else { return };
    reads_and_never_writes(&recorded_on_sqlite(), &server.url(), |sql| server.execute(sql));
    dying_gives_no_verdict(server);
}

#[test]
fn a_missing_store_is_exit_3_and_is_not_created() {
    let (suite, app) = (recorded_on_sqlite(), app());
    std::fs::remove_file(suite.path("app.db")).unwrap();
    assert_eq!(suite.replay(&app).exits(3).says("app.db").verdict("table"), "no-verdict");
    suite.record(&app).exits(3);
    assert!(!suite.path("app.db").exists());

    suite.edit("yardstick.toml", "app.db", "${data_dir}/moved.db");
    sqlite(&suite, "moved.db", ROWS);
    suite.replay(&app).exits(3).says("--data-dir");
    suite.run(&["replay", "--base-url", &app.url, "--data-dir", "."]).exits(0);
}

#[test]
fn row_order_counts_only_with_order_by_and_the_schema_only_on_request() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    let query = "sql: select title from notes";
    suite.write("probes/a.yaml", probes(&[("free", query), ("ordered", &format!("{query} order by id"))]));
    sqlite(&suite, "app.db", ROWS);
    suite.record(&app()).exits(0);
    sqlite(&suite, "app.db", "update notes set id = 3 where id = 1; alter table notes drop column done");
    let run = suite.replay(&app()).exits(1);
    assert_eq!(["free", "ordered", "schema"].map(|name| run.verdict(name)), ["pass", "differs", "differs"]);
    suite.edit("yardstick.toml", "compare_schema = true", "");
    assert!(!suite.replay(&app()).ids().contains(&"schema"));
}
