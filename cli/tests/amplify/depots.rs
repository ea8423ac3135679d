//! An API whose paths name depots by slug, and whose parcels are only marked as deleted.

use rusqlite::{Connection, params};

use crate::rig::{CONFIG, run_on};
use crate::support::{Request, Run, Suite, Value, json};

const SCHEMA: &str = "
    create table if not exists depots (id integer primary key autoincrement, slug text, country text, owner text);
    create table if not exists parcels (id integer primary key autoincrement, slug text, title text, sender text,
        state text);
    delete from depots; delete from parcels; delete from sqlite_sequence;";

const SEED: &str = r#"seed:
  - { post: /v1/depots, json: { slug: north, country: NOR }, bind: { "depot:north": $.id } }
"#;

const PROBES: &str = r#"probes:
  - name: edit and list
    steps:
      - { post: /v1/depots/north/parcels, json: { title: Books }, bind: { "parcel:A": $.id } }
      - { put: "/v1/depots/north/parcels/${parcel:A}", json: { title: Maps } }
      - { get: /v1/depots/north/parcels, query: { q: Maps, limit: 20 } }
    finally: [{ delete: "/v1/depots/north/parcels/${parcel:A}" }]
  - name: inspect
    steps:
      - { post: /v1/depots, json: { slug: south, country: ITA }, bind: { "depot:south": $.id } }
      - { post: /v1/depots/south/parcels, json: { title: Books }, bind: { "parcel:A": $.id } }
      - { post: "/v1/depots/south/parcels/${parcel:A}/inspect", as: bob }
    finally: [{ delete: /v1/depots/south }]
"#;

struct Depots {
    db: Connection,
    bug: &'static str,
}

impl Depots {
    /// The parcels that are not deleted, of the depot `slug` or of all.
    fn parcels(&self, slug: Option<&str>) -> Vec<Value> {
        let query =
            "select id, title, sender, state from parcels where state != 'gone' and slug = coalesce(?, slug)";
        let parcel = |row: &rusqlite::Row| {
            let text = |column| row.get::<_, String>(column);
            Ok(json!({"id": row.get::<_, i64>(0)?, "title": text(1)?, "sender": text(2)?, "state": text(3)?}))
        };
        self.db.prepare(query).unwrap().query_map([slug], parcel).unwrap().flatten().collect()
    }

    fn change(&self, statement: &str, values: &[&dyn rusqlite::ToSql]) -> Option<Value> {
        self.db.execute(statement, values).ok().map(|_| json!({}))
    }

    fn parcel(&self, request: &Request, user: &str, slug: &str, id: i64, rest: &[&str]) -> Option<Value> {
        let scope = Some(slug).filter(|_| self.bug != "any depot's parcel");
        let parcel = self.parcels(scope).into_iter().find(|it| it["id"] == id)?;
        let is_open = parcel["state"] == "open" || self.bug == "edits what is inspected";
        match (request.method.as_str(), rest) {
            ("PUT", []) if is_open => {
                let title = request.json()["title"]
                    .as_str()
                    .filter(|it| !it.is_empty() || self.bug == "blank titles")?
                    .to_owned();
                self.change("update parcels set title = ? where id = ?", params![title, id])
            }
            ("DELETE", []) => self.change("update parcels set state = 'gone' where id = ?", params![id]),
            ("POST", ["inspect"]) if parcel["sender"] != user || self.bug == "inspects its own" => {
                self.change("update parcels set state = 'inspected' where id = ?", params![id])
            }
            _ => None,
        }
    }

    fn answer(&self, request: &Request) -> Option<Value> {
        let user = request.header("authorization")?.strip_prefix("Bearer key-of-")?;
        let (segments, sent): (Vec<_>, Value) = (
            request.path.split('/').skip(3).collect(),
            serde_json::from_str(&request.text()).unwrap_or_default(),
        );
        let made = || json!({"id": self.db.last_insert_rowid()});
        let exists =
            |slug: &str| self.db.query_row("select 1 from depots where slug = ?", [slug], |_| Ok(())).is_ok();
        match (request.method.as_str(), segments.as_slice()) {
            ("POST", []) => {
                let is_free = |slug: &&str| {
                    !slug.is_empty() && slug.bytes().all(|it| it.is_ascii_lowercase()) && !exists(slug)
                };
                let country = sent["country"].as_str().filter(|it| ["NOR", "ITA"].contains(it))?;
                let values = params![sent["slug"].as_str().filter(is_free)?, country, user];
                self.change("insert into depots (slug, country, owner) values (?, ?, ?)", values)
                    .map(|_| made())
            }
            (_, [slug, ..]) if !exists(slug) => None,
            ("DELETE", [slug]) => {
                self.change("delete from parcels where slug = ?", params![slug]);
                self.change("delete from depots where slug = ?", params![slug])
            }
            ("POST", [slug, "parcels"]) => {
                let statement = "insert into parcels (slug, title, sender, state) values (?, ?, ?, 'open')";
                self.change(statement, params![slug, sent["title"].as_str()?, user]).map(|_| made())
            }
            ("GET", [slug, "parcels"]) => {
                let mut all = self.parcels(Some(*slug).filter(|_| self.bug != "lists every depot"));
                all.retain(|it| {
                    it["title"].as_str().unwrap().contains(&request.param("q").unwrap_or_default())
                });
                let rows =
                    &all[..all.len().min(request.param("limit").map_or(Some(50), |it| it.parse().ok())?)];
                Some(
                    json!({"rows": rows, "total": if self.bug == "counts one page" { rows.len() } else { all.len() }}),
                )
            }
            (_, [slug, "parcels", id, rest @ ..]) => self.parcel(request, user, slug, id.parse().ok()?, rest),
            _ => None,
        }
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: &'static str) -> Run {
    run_on(suite, arguments, (SCHEMA, 404), |db| Depots { db, bug }, Depots::answer)
}

#[test]
fn soft_deletes_slugs_and_codes_keep_no_operation_from_being_challenged() {
    let suite =
        Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/depots.yaml", PROBES)]);
    run(&suite, &["amplify"], "").exits(0).never_says("left out");
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0).never_says("file order");
    run(&suite, &["replay"], "").exits(0);
    for (bug, step) in [
        ("blank titles", "values: PUT /v1/depots/{}/parcels/{} with title blank"),
        ("any depot's parcel", "whose: PUT /v1/depots/{}/parcels/{} with another's parcel"),
        (
            "edits what is inspected",
            "state: PUT /v1/depots/{}/parcels/{} after POST /v1/depots/{}/parcels/{}/inspect",
        ),
        ("inspects its own", "as bob, who has made it"),
        ("lists every depot", "GET /v1/depots/{}/parcels beside another's rows"),
        ("counts one page", "cut to two rows"),
    ] {
        run(&suite, &["replay", "--only", "probes/depots*"], bug).exits(0);
        run(&suite, &["replay", "--report", "json=-"], bug).exits(1).says(step);
    }
}
