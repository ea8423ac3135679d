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
    spellings_agree(&server, "create schema audit");
    dying_gives_no_verdict(server);
}

/// What SQLite recorded of values that each engine spells its own way replays on `server`.
fn spellings_agree(server: &Server, make_schema: &str) {
    let steps = r#"{ table: odd },
        { sql: "select id from odd where done = ? and done <> false order by id", args: [true] },
        { sql: "select id from odd where path = 'a\\b' or path = 'c\\' or id = ? order by id", args: [9] }"#;
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &probes(&[("odd", steps)]))]);
    sqlite(
        &suite,
        "app.db",
        r"create table odd (id integer primary key, clock time, moment datetime, done boolean, path text);
          insert into odd values (1, '09:05:00.250000', '2001-03-01 01:30:00.5 +0100 CET m=+0.01', 't', 'a\b'),
              (2, '09:06', '2001-03-01 00:31:00 +0000 UTC', 'f', 'c\')",
    );
    suite.record_each_once(&app()).exits(0);
    let (moment, backslash) =
        if server.url().starts_with("mysql") { ("datetime(3)", r"\\") } else { ("timestamp", r"\") };
    server.execute(&format!(
        "create table odd (id integer primary key, clock time(3), moment {moment}, done boolean, path text);
         insert into odd values (1, '09:05:00.25', '2001-03-01 00:30:00.5', true, 'a{backslash}b'),
             (2, '09:06', '2001-03-01 00:31:00', false, 'c{backslash}');
         {make_schema}; create table audit.events (id integer primary key); insert into audit.events values (47)"
    ));
    let (app, store) = (app(), format!("main={}", server.url()));
    let run = |command: &str| suite.run(&[command, "--base-url", &app.url, "--store", &store]);
    run("replay").exits(0);
    server.execute(
        "update odd set clock = '09:05:01', moment = '2001-03-01 01:30:00', done = false where id = 1",
    );
    let changed = run("replay").exits(1);
    for path in ["clock", "moment", "done"] {
        assert!(changed.paths("odd").iter().any(|found| found.ends_with(path)), "{changed}");
    }

    server.execute(if server.url().starts_with("mysql") {
        "create unique index part on odd (path(3))"
    } else {
        "create unique index broken on odd (path);
         update pg_index set indisvalid = false where indexrelid = 'broken'::regclass"
    });
    suite.write("probes/a.yaml", probes(&[("in a schema", "table: audit.events")]));
    run("record").exits(0);
    assert!(suite.goldens().contains("47") && !suite.read("inventory/schema.json").contains("unique"));
}

#[test]
fn postgres_is_read_through_a_pooler_in_any_encoding_and_never_in_part() {
    let Some(server) = Server::postgres() else { return };
    server.execute(
        r"create table notes (id serial primary key, mood text); insert into notes (mood) values ('calm');
          create type level as enum ('low'); create table levels (level level); insert into levels values ('low');
          create table guarded (id integer); insert into guarded values (1);
          alter table guarded enable row level security; create table closed (id integer);
          create schema audit; create table audit.events (id integer);
          create user reader password 'reader'; grant select on notes, levels, guarded to reader;
          create database bytes encoding 'SQL_ASCII' template template0;
          \c bytes
          set client_encoding = 'SQL_ASCII'; create table notes (id integer, mood text, done boolean);
          insert into notes values (1, E'caf\xe9', true), (2, 'thé', null)",
    );
    let (suite, app) = (Suite::new(&[("yardstick.toml", CONFIG)]), app());
    let run =
        |command, url: &str| suite.run(&[command, "--base-url", &app.url, "--store", &format!("main={url}")]);
    let record = |steps, url: &str| {
        suite.write("probes/a.yaml", probes(&[("reads", steps)]));
        run("record", url)
    };

    let reader = server.url().replace(&format!("app:{PASSWORD}"), "reader:reader");
    record("table: guarded", &reader).exits(1).says("row-level security");
    record("table: notes", &reader)
        .exits(0)
        .says("read all of `closed`, `guarded`")
        .says("`audit.events` off its search");
    assert!(!suite.read("inventory/traffic.json").contains("\"changed\""));

    let bytes = format!("{}/bytes", server.url().strip_suffix("/app").unwrap());
    record("sql: 'select * from notes order by id; -- all'", &bytes).exits(0);
    assert!(["café", "thé", "null"].iter().all(|text| suite.goldens().contains(text)), "{}", suite.goldens());

    let Some(pooler) = server.pooler() else { return };
    record("table: [notes, levels]", &pooler.url).exits(0);
    run("replay", &pooler.url).exits(0);
    run("replay", &server.url()).exits(0);
    suite.write("yardstick.toml", format!("{CONFIG}disposable = true\n"));
    let store = format!("main={}", pooler.url);
    let fresh = [
        "record",
        "--base-url",
        &app.url,
        "--reset",
        "true",
        "--skip-experiment",
        "clock",
        "--store",
        &store,
    ];
    suite.run(&fresh).exits(0).never_says("not coloured");
    assert_eq!(server.answer("select last_value from notes_id_seq").trim(), "1100000");
    record("sql: \"select nextval('notes_id_seq')\"", &pooler.url).exits(2).says("read-only");
}

#[test]
fn a_number_from_a_sequence_keeps_its_start_and_step_while_an_id_is_free() {
    let Some(server) = Server::postgres().map(std::sync::Arc::new) else { return };
    let config = format!("format = 1\n[stores.main]\nurl = '{}'\ndisposable = true\n", server.url());
    let tests =
        probes(&[("first", "{ post: /invoices }, { post: /invoices }"), ("later", "{ post: /invoices }")]);
    let suite = Suite::new(&[("yardstick.toml", &config), ("probes/a.yaml", &tests)]);
    let run = |arguments: &[&str], first_id: u32, numbers: &'static str| {
        let server = server.clone();
        let app = App::new(move |request| {
            match request.path.as_str() {
            "/reset" => Reply::text(server.answer(&format!(
                "drop schema public cascade; create schema public; create sequence numbers {numbers};
                 create table invoices (id integer generated always as identity (start {first_id}) primary key,
                     number integer default nextval('numbers'))"
            ))),
            "/invoices" => Reply::json(server.answer("insert into invoices default values returning to_json(invoices)")),
            _ => Reply::text("ok"),
        }
        });
        let reset = "curl -sf $YARDSTICK_BASE_URL/reset";
        suite.run(&[arguments, &["--base-url", &app.url, "--reset", reset]].concat())
    };
    run(&["record", "--skip-experiment", "clock"], 1, "start 1000 increment 10")
        .exits(0)
        .says("coloured ids");
    run(&["replay"], 500, "start 1000 increment 10").exits(0);
    for numbers in ["start 1 increment 10", "start 1000 increment 1"] {
        assert!(run(&["replay"], 1, numbers).exits(1).paths("first").contains(&"$.number"));
    }
}

#[test]
fn sqlite_is_read_without_the_apps_own_collation() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    let database = rusqlite::Connection::open(suite.path("app.db")).unwrap();
    database.create_collation("backwards", |a, b| b.cmp(a)).unwrap();
    let tables = "create table tags (name text collate backwards primary key, n integer);
        insert into tags values ('a', 1), ('b', 2), ('c', 3), ('d', 4), ('e', 5);
        create table packed (name text collate backwards primary key) without rowid;
        insert into packed select name from tags";
    database.execute_batch(tables).unwrap();
    let tests = [("whole", "table: [tags, packed]"), ("search", "sql: select n from tags where name = 'e'")];
    suite.write("probes/a.yaml", probes(&tests));
    suite.record_each_once(&app()).exits(0).never_says("does not let");
    assert_eq!(suite.read("golden/probes/a/whole.json").matches("\"name\"").count(), 10);
    assert!(suite.read("golden/probes/a/search.json").contains("\"n\": 5"), "{}", suite.goldens());
    suite.write("probes/a.yaml", probes(&[("packed", "sql: select * from packed where name = 'e'")]));
    suite.record(&app()).exits(1).says("a collation of the app's own");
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
    spellings_agree(&server, "create database audit");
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
