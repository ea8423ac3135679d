//! An API in which a card has at most four loans.

use rusqlite::Connection;

use crate::rig::{CONFIG, run_on};
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists cards (id integer primary key autoincrement);
    create table if not exists loans (id integer primary key autoincrement, card integer);
    delete from cards; delete from loans; delete from sqlite_sequence;";

const LEND: &str = r#"probes:
  - name: lend
    steps:
      - { post: /cards, bind: { "card:A": $.id } }
      - { post: "/cards/${card:A}/loans" }
      - { get: "/cards/${card:A}" }
    finally: [{ delete: "/cards/${card:A}" }]
"#;

fn answer((db, quota): &(Connection, i64), request: &Request) -> Option<Value> {
    request.header("authorization").filter(|it| it.ends_with("key-of-ann"))?;
    let number = |query: &str| db.query_row(query, [], |row| row.get::<_, i64>(0)).ok();
    let parts: Vec<_> = request.path.split('/').skip(2).collect();
    let [id, rest @ ..] = &parts[..] else {
        (request.method == "POST").then_some(())?;
        return Some(json!({"id": number("insert into cards values (null) returning id")?}));
    };
    let id = number(&format!("select id from cards where id = {}", id.parse::<i64>().ok()?))?;
    let loans = number(&format!("select count(*) from loans where card = {id}"))?;
    let statements = match (request.method.as_str(), rest) {
        ("GET", []) => return Some(json!({"loans": loans})),
        ("POST", ["loans"]) if loans < *quota => format!("insert into loans values (null, {id})"),
        ("DELETE", []) => format!("delete from cards where id = {id}; delete from loans where card = {id}"),
        _ => return None,
    };
    db.execute_batch(&statements).ok().map(|()| json!({}))
}

fn run(suite: &Suite, arguments: &[&str], quota: i64) -> Run {
    run_on(suite, arguments, (SCHEMA, 403), |db| (db, quota), answer)
}

#[test]
fn a_write_is_repeated_until_its_quota_is_used_up() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/loans.yaml", LEND)]);
    run(&suite, &["amplify"], 4).exits(0);
    assert!(!suite.read("probes/amplified/loans.yaml").contains("POST /cards until it is refused"));
    run(&suite, &["record", "--skip-experiment", "pause,clock"], 4).exits(0);
    run(&suite, &["replay"], 4).exits(0);
    run(&suite, &["replay"], 3).exits(1).says("until it is refused, no. 4");
    run(&suite, &["replay"], 5).exits(1).says("until it is refused, no. 5");
}
