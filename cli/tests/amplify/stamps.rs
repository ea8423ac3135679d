//! An API that logs a change only if the clock has ticked since the last, and that keeps people's preferences.

use rusqlite::Connection;

use crate::rig::{CONFIG, run_on};
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists jobs (id integer primary key autoincrement, title text, started integer);
    create table if not exists events (job integer, started integer);
    create table if not exists preferences (person text, name text);
    create table if not exists orders (person text primary key, is_reversed integer);
    delete from orders; delete from jobs; delete from events; delete from preferences; delete from sqlite_sequence;";

const START: &str = r#"probes:
  - name: start a job
    steps:
      - { post: /jobs, json: { title: Paint }, bind: { "job:A": $.id } }
      - { post: "/jobs/${job:A}/start" }
      - { get: "/jobs/${job:A}/events" }
    finally: [{ delete: "/jobs/${job:A}" }]
"#;

/// Another operation is read back by the same log.
const TOUCH: &str = r#"  - name: touch a job
    steps:
      - { post: /jobs, json: { title: Paint }, bind: { "job:A": $.id } }
      - { post: "/jobs/${job:A}/touch" }
      - { get: "/jobs/${job:A}/events" }
    finally: [{ delete: "/jobs/${job:A}" }]
"#;

/// A pin outlasts its job. Each flip undoes the one before.
const PREFER: &str = r#"probes:
  - name: pin a job
    steps:
      - { post: /jobs, json: { title: Paint }, bind: { "job:A": $.id } }
      - { post: "/jobs/${job:A}/pin" }
      - { get: /jobs }
    finally: [{ delete: "/jobs/${job:A}" }]
  - name: show the newest first
    steps:
      - { post: /jobs, json: { title: Paint }, bind: { "job:A": $.id } }
      - { post: "/jobs/${job:A}/flip" }
      - { get: "/jobs/${job:A}" }
      - { post: "/jobs/${job:A}/flip" }
    finally: [{ delete: "/jobs/${job:A}" }]
"#;

fn column(db: &Connection, query: &str) -> Vec<i64> {
    db.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().flatten().collect()
}

fn answer(db: &Connection, request: &Request) -> Option<Value> {
    let person = request.header("authorization")?.strip_prefix("Bearer key-of-")?;
    let person = ["ann", "bob"].into_iter().find(|it| *it == person)?;
    let run = |statements: String| db.execute_batch(&statements).ok().map(|()| json!({}));
    let (id, rest) = match (request.method.as_str(), &request.path.split('/').skip(2).collect::<Vec<_>>()[..])
    {
        ("GET", []) => {
            return Some(column(db, "select id from jobs").iter().map(|id| json!({"id": id})).collect());
        }
        ("POST", []) => {
            let sent: Value = serde_json::from_str(&request.text()).ok()?;
            db.execute("insert into jobs (title, started) values (?, 0)", [sent["title"].as_str()?]).ok()?;
            return Some(json!({"id": db.last_insert_rowid()}));
        }
        (_, [id, rest @ ..]) => (id.parse::<i64>().ok()?, rest.join("/")),
        _ => return None,
    };
    let (started, now) = (
        column(db, &format!("select started from jobs where id = {id}")).pop()?,
        jiff::Timestamp::now().as_second(),
    );
    let flips = format!("from preferences where person = '{person}' and name = 'flipped'");
    let is_flipped = !column(db, &format!("select 1 {flips}")).is_empty();
    match (request.method.as_str(), rest.as_str()) {
        ("GET", "") => Some(json!({"id": id, "newest_first": is_flipped})),
        ("DELETE", "") => {
            run(format!("delete from jobs where id = {id}; delete from events where job = {id}"))
        }
        ("POST", "start") if started == now => Some(json!({})),
        ("POST", "start") => run(format!(
            "update jobs set started = {now} where id = {id}; insert into events values ({id}, {now})"
        )),
        ("POST", "touch") => run(format!("insert into events values ({id}, 0)")),
        ("GET", "events") => {
            let times = column(db, &format!("select started from events where job = {id}"));
            Some(times.iter().map(|time| json!({"changes": {"started": time}})).collect())
        }
        (_, "report") => Some(json!({"spent": now - started})),
        ("POST", "pin") => run(format!("insert into preferences values ('{person}', 'pin {id}')")),
        ("POST", "flip") if is_flipped => run(format!("delete {flips}")),
        ("POST", "flip") => run(format!("insert into preferences values ('{person}', 'flipped')")),
        ("POST", "turn") => run(format!(
            "insert into orders values ('{person}', 1) on conflict do update set is_reversed = not is_reversed"
        )),
        ("POST", step) if step.starts_with("step") => {
            run(format!("update jobs set started = started + 1 where id = {id}"))
        }
        _ => None,
    }
}

fn run(suite: &Suite, arguments: &[&str]) -> Run {
    run_on(suite, arguments, (SCHEMA, 404), |db| db, answer)
}

#[test]
fn a_read_that_shows_whether_the_clock_ticked_between_two_writes_is_left_out() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/jobs.yaml", START)]);
    run(&suite, &["amplify"]).exits(0).never_says("whose replies differ from run to run");
    let tests = suite.read("probes/amplified/jobs.yaml");
    assert!(tests.contains("who: POST /jobs/{}/start as anonymous"), "{tests}");
    let (_, rest) = tests.split_once("/start a second time").unwrap();
    assert!(!rest.lines().nth(1).unwrap().contains("/events"), "{tests}");
    run(&suite, &["record", "--skip-experiment", "clock"]).exits(0);
}

#[test]
fn nor_is_another_operation_read_back_by_it_after_such_a_write() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/jobs.yaml", &format!("{START}{TOUCH}"))]);
    run(&suite, &["amplify"]).exits(0);
    let tests = suite.read("probes/amplified/jobs.yaml");
    assert!(tests.contains("/touch a second time") && tests.contains("/start a second time"), "{tests}");
    for (_, rest) in tests.split("\n  - name: ").filter_map(|test| test.split_once("/start once")) {
        assert!(!rest.contains("- get: /jobs/${job:A}/events"), "{tests}");
    }
}

#[test]
fn no_attempt_leaves_a_preference_in_a_table_where_another_test_leaves_rows() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/jobs.yaml", PREFER)]);
    run(&suite, &["amplify"]).exits(0);
    assert!(suite.read("probes/amplified/jobs.yaml").contains("who: POST /jobs/{}/flip as anonymous"));
    run(&suite, &["record", "--skip-experiment", "pause,clock"]).exits(0).never_says("file order");
    run(&suite, &["replay"]).exits(0);
    let db = Connection::open(suite.path("app.db")).unwrap();
    assert_eq!(column(&db, "select count(*) from preferences where name = 'flipped'"), [0]);
}

#[test]
fn no_attempt_flips_a_preference_whose_row_stays_after_its_test_has_flipped_it_back() {
    let tests = PREFER.replace("/flip", "/turn");
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/jobs.yaml", &tests)]);
    run(&suite, &["amplify"]).exits(0);
    assert!(suite.read("probes/amplified/jobs.yaml").contains("who: POST /jobs/{}/turn as anonymous"));
    run(&suite, &["record", "--skip-experiment", "pause,clock"]).exits(0);
    run(&suite, &["replay"]).exits(0);
    let db = Connection::open(suite.path("app.db")).unwrap();
    assert_eq!(column(&db, "select count(*) from orders where is_reversed"), [0]);
}

#[test]
fn the_copy_of_the_seed_gets_no_preference_that_would_outlast_it() {
    let steps: String =
        ('a'..='h').map(|it| format!("      - {{ post: \"/jobs/${{job:A}}/step{it}\" }}\n")).collect();
    let pin = PREFER.split("  - name: show").next().unwrap();
    let tests = [pin, &TOUCH.replace("    finally", &format!("{steps}    finally"))].concat();
    let seed = r#"seed: [{ post: /jobs, json: { title: Sand }, bind: { "job:Sand": $.id } }]"#;
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", seed), ("probes/jobs.yaml", &tests)]);
    run(&suite, &["amplify"]).exits(0);
    let copy = suite.read("probes/amplified/with-more-rows.yaml");
    assert!(copy.contains("post: /jobs\n") && !copy.contains("/pin"), "{copy}");
}

#[test]
fn a_report_that_counts_seconds_is_left_out_and_so_is_the_form_that_shows_it() {
    let seed = r#"seed:
  - { post: /jobs, json: { title: Sand }, bind: { "job:Sand": $.id } }
  - { post: "/jobs/${job:Sand}/start" }"#;
    let report = r#"  - name: report
    steps: [{ get: "/jobs/${job:Sand}/report" }, { post: "/jobs/${job:Sand}/report" }]"#;
    let tests = format!("{START}{report}");
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", seed), ("probes/jobs.yaml", &tests)]);
    run(&suite, &["amplify"]).exits(0).says("GET /jobs/{}/report, since it counts seconds");
    let tests: String = suite.files("probes/amplified").into_values().collect();
    assert!(
        tests.contains("GET /jobs/{}/report as anonymous") && !tests.contains("POST /jobs/{}/report"),
        "{tests}"
    );
}
