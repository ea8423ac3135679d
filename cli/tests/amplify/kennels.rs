//! An API for stays in kennels. Staff may add a kennel, only the boss may remove one, and a guest has only her own stays.

use rusqlite::{Connection, params};

use crate::rig::run_on;
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists kennels (id integer primary key autoincrement, name text);
    create table if not exists stays (id integer primary key autoincrement, kennel integer, guest text, day text, status text);
    delete from kennels; delete from stays; delete from sqlite_sequence;";

const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.boss]
default = true
bearer = "boss"
[identities.staff]
bearer = "staff"
[identities.guest]
bearer = "guest"
"#;

const SEED: &str = r#"seed: [{ post: /kennels, json: { name: North }, bind: { "kennel:North": $.id } }]"#;

const PROBES: &str = r#"probes:
  - name: book and cancel
    steps:
      - { post: /kennels, json: { name: South }, as: staff, bind: { "kennel:South": $.id } }
      - { post: /stays, json: { kennel_id: "${kennel:South}", day: 2040-03-05 }, as: guest, bind: { "stay:A": $.id } }
      - { get: /stays, query: { status: booked }, as: staff }
      - { post: "/stays/${stay:A}/cancel", as: guest }
      - { get: /stays, as: staff }
    finally: [{ delete: "/kennels/${kennel:South}" }]
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    AnyoneCancels,
    FilterDropsScope,
}

fn answer((db, bug): &(Connection, Bug), request: &Request) -> Option<Value> {
    let caller = request.header("authorization")?.strip_prefix("Bearer ")?;
    ["boss", "staff", "guest"].contains(&caller).then_some(())?;
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let sent: Value = serde_json::from_str(&request.text()).unwrap_or_default();
    let made = |rows: usize| (rows > 0).then(|| json!({"id": db.last_insert_rowid()}));
    let done = |rows: usize| (rows > 0).then(|| json!({}));
    match (request.method.as_str(), parts.as_slice()) {
        ("POST", ["kennels"]) if caller != "guest" => {
            made(db.execute("insert into kennels (name) values (?)", [sent["name"].as_str()?]).ok()?)
        }
        ("DELETE", ["kennels", id]) if caller == "boss" => {
            db.execute("delete from stays where kennel = ?", [id]).ok()?;
            done(db.execute("delete from kennels where id = ?", [id]).ok()?)
        }
        ("POST", ["stays"]) => {
            let insert = "insert into stays select null, id, ?, ?, 'booked' from kennels where id = ?";
            made(
                db.execute(insert, params![caller, sent["day"].as_str()?, sent["kennel_id"].as_i64()?])
                    .ok()?,
            )
        }
        ("POST", ["stays", id, "cancel"]) => {
            let update = "update stays set status = 'cancelled' where id = ? and (guest = ? or ?)";
            done(
                db.execute(update, params![id, caller, caller != "guest" || *bug == Bug::AnyoneCancels])
                    .ok()?,
            )
        }
        ("GET", ["stays"]) => {
            let status = request.param("status");
            let sees_all = caller != "guest" || (status.is_some() && *bug == Bug::FilterDropsScope);
            let select =
                "select id, day, status from stays where (guest = ? or ?) and status = coalesce(?, status)";
            let row = |row: &rusqlite::Row| {
                let (id, day, status): (i64, String, String) = row.try_into()?;
                Ok(json!({"id": id, "day": day, "status": status}))
            };
            Some(
                db.prepare(select)
                    .ok()?
                    .query_map(params![caller, sees_all, status], row)
                    .ok()?
                    .flatten()
                    .collect(),
            )
        }
        _ => None,
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: Bug) -> Run {
    run_on(suite, arguments, (SCHEMA, 403), |db| (db, bug), answer)
}

#[test]
fn anothers_things_are_tried_even_where_their_maker_may_not_remove_them() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/stays.yaml", PROBES)]);
    run(&suite, &["amplify"], Bug::None).exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], Bug::None).exits(0).never_says("file order");
    run(&suite, &["replay"], Bug::None).exits(0);
    for (bug, sign) in [
        (Bug::AnyoneCancels, "cancel with another's stay"),
        (Bug::FilterDropsScope, "with status booked, as guest"),
    ] {
        run(&suite, &["replay", "--only", "probes/stays*"], bug).exits(0);
        run(&suite, &["replay"], bug).exits(1).says(sign);
    }
}
