//! An API for booking rooms, whose tests use the seed's room and clean nothing up.

use rusqlite::{Connection, params};

use crate::rig::{CONFIG, run_on};
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists rooms (id integer primary key autoincrement, fields text);
    create table if not exists bookings (id integer primary key autoincrement, fields text);
    delete from rooms; delete from bookings; delete from sqlite_sequence;";

const SEED: &str = r#"seed:
  - post: /rooms
    json: { name: Attic, code: TOP-01, rate: "12.00", is_open: true, kind: study }
    bind: { "room:Attic": $.id }
"#;

const PROBES: &str = r#"probes:
  - name: change and remove a room
    steps:
      - post: /rooms
        json: { name: Cellar, code: LOW-01, rate: "8.00", is_open: true, kind: hall }
        bind: { "room:Cellar": $.id }
      - { patch: "/rooms/${room:Cellar}", json: { rate: "9.00" } }
      - get: /rooms/${room:Cellar}
      - get: /rooms?min_rate=5
      - delete: /rooms/${room:Cellar}
  - name: book
    steps:
      - post: /bookings
        json: { room_id: "${room:Attic}", starts: "2040-03-05T09:00Z", ends: "2040-03-05T10:00Z", guests: [Cleo] }
        bind: { "booking:A": $.id }
      - get: /bookings/${booking:A}
      - post: /bookings/${booking:A}/cancel
"#;

const ROWS: &str = "probes/amplified/with-more-rows.yaml";

struct Rooms {
    db: Connection,
    bug: &'static str,
}

/// The minutes since the start of some year, near enough to compare two times.
fn minutes(time: &Value) -> Option<i64> {
    let time = jiff::civil::DateTime::strptime("%FT%H:%MZ", time.as_str()?).ok()?;
    Some(time.duration_since(jiff::civil::date(2000, 1, 1).into()).as_mins())
}

fn cents(rate: &Value) -> Option<i64> {
    Some((rate.as_str()?.parse::<f64>().ok()? * 100.0).round() as i64).filter(|cents| *cents >= 0)
}

impl Rooms {
    fn all(&self, table: &str) -> Vec<Value> {
        let row = |row: &rusqlite::Row| {
            let mut fields: Value = serde_json::from_str(&row.get::<_, String>(1)?).unwrap();
            fields["id"] = row.get::<_, i64>(0)?.into();
            Ok(fields)
        };
        self.db
            .prepare(&format!("select * from {table}"))
            .unwrap()
            .query_map([], row)
            .unwrap()
            .flatten()
            .collect()
    }

    fn find(&self, table: &str, id: &Value) -> Option<Value> {
        self.all(table).into_iter().find(|row| row["id"] == *id)
    }

    fn save(&self, table: &str, row: &Value) -> Option<Value> {
        let statement = format!("insert or replace into {table} values (?, ?)");
        self.db.execute(&statement, params![row["id"].as_i64(), row.to_string()]).ok()?;
        self.find(table, &self.db.last_insert_rowid().into())
    }

    fn save_room(&self, mut room: Value, sent: &Value) -> Option<Value> {
        let is_checked = room["id"].is_null() || self.bug != "edits to a taken code";
        for field in ["name", "code", "rate", "is_open", "kind"] {
            room[field] = sent.get(field).unwrap_or(&room[field]).clone();
        }
        let is_taken =
            self.all("rooms").iter().any(|it| it["code"] == room["code"] && it["id"] != room["id"]);
        let is_whole = room["name"].is_string()
            && room["code"].as_str().is_some_and(|it| it.len() <= 11)
            && room["is_open"].is_boolean();
        cents(&room["rate"]).filter(|_| is_whole && !(is_taken && is_checked))?;
        self.save("rooms", &room)
    }

    fn book(&self, sent: &Value) -> Option<Value> {
        let room = self.find("rooms", &sent["room_id"])?;
        let (starts, ends) = (minutes(&sent["starts"])?, minutes(&sent["ends"])?);
        let holds = |it: &&Value| {
            it["room_id"] == room["id"] && (it["state"] == "held" || self.bug == "cancelled ones hold")
        };
        let margin = i64::from(self.bug == "no booking right after");
        let clashes =
            |it: &Value| minutes(&it["starts"]) < Some(ends) && Some(starts - margin) < minutes(&it["ends"]);
        let is_valid = (room["is_open"] == true || self.bug == "books closed rooms")
            && (starts < ends || (starts == ends && self.bug == "books no time"))
            && (!sent["guests"].as_array()?.is_empty() || self.bug == "books for nobody")
            && !self.all("bookings").iter().filter(holds).any(clashes);
        let booking = json!({"room_id": room["id"], "starts": sent["starts"], "ends": sent["ends"], "state": "held",
            "rate": room["rate"]});
        self.save("bookings", &is_valid.then_some(booking)?)
    }

    fn list(&self, request: &Request) -> Option<Value> {
        let least = request.param("min_rate").map_or(Some(0), |rate| cents(&rate.into()))?;
        let least = least + i64::from(least > 0 && self.bug == "leaves out the bound");
        let kind = request.param("kind").filter(|_| self.bug != "ignores the kind");
        let is_wanted = |room: &Value| {
            cents(&room["rate"]) >= Some(least) && kind.as_ref().is_none_or(|kind| room["kind"] == *kind)
        };
        Some(self.all("rooms").into_iter().filter(is_wanted).collect())
    }

    fn answer(&self, request: &Request) -> Option<Value> {
        request.header("authorization")?.strip_prefix("Bearer key-of-")?;
        let sent: Value = serde_json::from_str(&request.text()).unwrap_or_default();
        let (table, mut row, rest) = match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["rooms"] if request.method == "GET" => return self.list(request),
            ["rooms"] => return self.save_room(json!({}), &sent),
            ["bookings"] => return self.book(&sent),
            [table @ ("rooms" | "bookings"), id, ref rest @ ..] => {
                (table, self.find(table, &id.parse::<i64>().ok()?.into())?, rest.len())
            }
            _ => return None,
        };
        match (request.method.as_str(), table, rest) {
            ("GET", "bookings", 0) if self.bug == "follows the room's rate" => {
                row["rate"] = self.find("rooms", &row["room_id"])?["rate"].clone();
                Some(row)
            }
            ("GET", _, 0) => Some(row),
            ("PATCH", "rooms", 0) => self.save_room(row, &sent),
            ("DELETE", "rooms", 0) => {
                let is_booked = self.all("bookings").iter().any(|it| it["room_id"] == row["id"]);
                (!is_booked || self.bug == "removes booked rooms").then_some(())?;
                self.db
                    .execute("delete from rooms where id = ?", [row["id"].as_i64()])
                    .ok()
                    .map(|_| json!({}))
            }
            ("POST", "bookings", 1) => {
                row["state"] = "cancelled".into();
                self.save("bookings", &row)
            }
            _ => None,
        }
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: &'static str) -> Run {
    run_on(suite, arguments, (SCHEMA, 409), |db| Rooms { db, bug }, Rooms::answer)
}

#[test]
fn dependants_spans_and_filters_are_challenged_on_copies_of_the_seeds_things() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/rooms.yaml", PROBES)]);
    run(&suite, &["amplify"], "").exits(0).never_says("left out");
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0).never_says("the clean-up of");
    run(&suite, &["replay"], "").exits(0);
    for (bug, step) in [
        ("removes booked rooms", "DELETE /rooms/{} after POST /bookings"),
        ("follows the room's rate", "what becomes of POST /bookings"),
        ("books closed rooms", "POST /bookings after PATCH /rooms/{} with is_open the other way"),
        ("cancelled ones hold", "POST /bookings again after POST /bookings/{}/cancel"),
        ("no booking right after", "POST /bookings from its own end"),
        ("books no time", "POST /bookings with ends at its start"),
        ("books for nobody", "POST /bookings with guests with no items"),
        ("edits to a taken code", "PATCH /rooms/{} with code that another has"),
        ("leaves out the bound", "GET /rooms with min_rate 100"),
        ("ignores the kind", "GET /rooms with kind as a filter"),
    ] {
        run(&suite, &["replay", "--only", "probes/rooms*"], bug).exits(0);
        let run = run(&suite, &["replay", "--report", "json=-"], bug);
        assert!(run.output().contains(step), "{bug} does not show at `{step}`:\n{}", suite.read(ROWS));
        run.exits(1);
    }
}
