//! An API for tickets, whose rewrites go wrong only beyond what its happy paths send.

use rusqlite::{Connection, params};

use crate::rig::{CONFIG, run_on};
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists tickets (
        id integer primary key autoincrement, title text, weight integer, due text, holder text, paused integer default 0
    );
    delete from tickets; delete from sqlite_sequence;";

const SEED: &str = r#"seed:
  - { get: /me, as: ann, bind: { "user:ann": $.id } }
  - { get: /me, as: bob, bind: { "user:bob": $.id } }
  - { post: /tickets, json: { title: Roof, weight: 7, due: "${today+3d}" }, bind: { "ticket:Roof": $.id } }
snapshot: [{ get: /tickets }]
"#;

const PROBES: &str = r#"probes:
  - name: rename
    steps:
      - { post: /tickets, json: { title: Door }, bind: { "ticket:Door": $.id, "key:Door": $.key } }
      - { patch: "/tickets/${ticket:Door}", json: { title: Gate } }
      - { get: "/tickets/${ticket:Door}" }
      - { get: "/shared/${ticket:Door}", query: { key: "${key:Door}" }, as: anonymous }
    finally: [{ delete: "/tickets/${ticket:Door}" }]
  - name: hand over
    steps:
      - { post: /tickets, json: { title: Wall }, bind: { "ticket:Wall": $.id } }
      - { post: "/tickets/${ticket:Wall}/holder/${user:bob}" }
      - { get: /tickets }
    finally: [{ delete: "/tickets/${ticket:Wall}", as: bob }]
  - name: pause
    steps:
      - { post: /tickets, json: { title: Lamp }, bind: { "ticket:Lamp": $.id } }
      - { post: "/tickets/${ticket:Lamp}/pause" }
      - { get: "/tickets/${ticket:Lamp}" }
    finally: [{ delete: "/tickets/${ticket:Lamp}" }]
"#;

const PEOPLE: [(&str, &str); 2] = [("ann", "8001"), ("bob", "8002")];
const KEY: &str = "open-sesame";
const PAGE: i64 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    EditResetsWeight,
    AnyKeyOpens,
    RefusesThePast,
    ListHidesPaused,
    ListNeverEnds,
}

fn select(db: &Connection, rest: &str) -> Option<Vec<Value>> {
    let columns =
        "json_object('id', id, 'title', title, 'weight', weight, 'holder', holder, 'paused', paused)";
    let mut query = db.prepare(&format!("select {columns} from tickets {rest}")).ok()?;
    let rows = query.query_map([], |row| row.get::<_, String>(0)).ok()?;
    rows.flatten().map(|row| serde_json::from_str(&row).ok()).collect()
}

fn list(db: &Connection, bug: Bug, page: i64) -> Option<Value> {
    let filter = if bug == Bug::ListHidesPaused { "where not paused" } else { "" };
    let page = if bug == Bug::ListNeverEnds { page.min(2) } else { page };
    Some(select(db, &format!("{filter} order by id limit {PAGE} offset {}", (page - 1) * PAGE))?.into())
}

fn answer((db, bug): &(Connection, Bug), request: &Request) -> Option<Value> {
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let ticket = || select(db, &format!("where id = {}", parts.get(1)?.parse::<i64>().ok()?))?.pop();
    if parts[0] == "shared" {
        return ticket()
            .filter(|_| request.param("key").is_some_and(|it| it == KEY) || *bug == Bug::AnyKeyOpens);
    }
    let caller = request.header("authorization")?.strip_prefix("Bearer key-of-")?;
    let (_, caller_id) = PEOPLE.iter().find(|(name, _)| *name == caller)?;
    let sent: Value = serde_json::from_str(&request.text()).unwrap_or_default();
    let title = sent["title"].as_str().filter(|it| (1..50).contains(&it.trim().len()));
    let write = |statement: &str, value: &str| {
        let id = ticket().filter(|it| it["holder"] == caller)?["id"].clone();
        db.execute(&format!("{statement} where id = {id} and ?1 is not null"), [value])
            .ok()
            .map(|_| json!({}))
    };
    match (request.method.as_str(), parts.as_slice()) {
        ("GET", ["me"]) => Some(json!({"id": caller_id.parse::<i64>().ok()?})),
        ("GET", ["tickets"]) => list(db, *bug, request.param("page").map_or(Ok(1), |it| it.parse()).ok()?),
        ("GET", _) => ticket(),
        ("POST", ["tickets"]) => {
            let (weight, due) = (sent["weight"].as_i64().unwrap_or(1), sent["due"].as_str());
            let is_past = db.query_row("select date(?) < date('now', '-9 days')", [due], |row| row.get(0));
            (*bug != Bug::RefusesThePast || is_past != Ok(true)).then_some(())?;
            let insert = "insert into tickets (title, weight, due, holder) values (?, ?, ?, ?)";
            db.execute(insert, params![title?, weight, due, caller]).ok()?;
            Some(json!({"id": db.last_insert_rowid(), "key": KEY}))
        }
        ("POST", [_, _, "pause"]) => write("update tickets set paused = 1", ""),
        ("POST", [_, _, "holder", id]) => {
            write("update tickets set holder = ?1", PEOPLE.iter().find(|(_, own)| own == id)?.0)
        }
        ("PATCH", _) if *bug == Bug::EditResetsWeight => {
            write("update tickets set title = ?1, weight = 1", title?)
        }
        ("PATCH", _) => write("update tickets set title = ?1", title?),
        ("DELETE", _) => write("delete from tickets", ""),
        _ => None,
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: Bug) -> Run {
    run_on(suite, arguments, (SCHEMA, 403), |db| (db, bug), answer)
}

#[test]
fn a_reset_field_a_wrong_key_a_past_date_a_hidden_state_and_a_far_page_are_caught() {
    let suite =
        Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/tickets.yaml", PROBES)]);
    run(&suite, &["amplify"], Bug::None).exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], Bug::None).exits(0).never_says("file order");
    run(&suite, &["replay"], Bug::None).exits(0);
    for (bug, sign) in [
        (Bug::EditResetsWeight, "of a thing that has more fields"),
        (Bug::AnyKeyOpens, "with key in the query"),
        (Bug::RefusesThePast, "with due long ago"),
        (Bug::ListHidesPaused, "with-more-rows"),
        (Bug::ListNeverEnds, "past its last page"),
    ] {
        run(&suite, &["replay", "--only", "probes/tickets*"], bug).exits(0);
        run(&suite, &["replay"], bug).exits(1).says(sign);
    }
}
