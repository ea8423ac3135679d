//! An app of pages over a database that can be reset, where `amplify` sees what each attempt changes.

use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use crate::support::{App, Reply, Request, Run, Suite, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    LogsNothing,
    TrustsTheShelfParameter,
    ShowsAnyTarget,
    RemovesForAnyone,
    NamesABorrowerOfAnyBook,
    ListsAllLabels,
    AnyoneSetsTheMotto,
    TakesBlankGuests,
}

const SCHEMA: &str = "
    create table if not exists shelves (id integer primary key autoincrement, owner text, name text,
        since int default (unixepoch()));
    create table if not exists books (id integer primary key autoincrement, shelf_id int, title text, is_lent int);
    create table if not exists labels (id integer primary key autoincrement, shelf_id int, name text);
    create table if not exists events (id integer primary key autoincrement, shelf_id int, what text);
    create table if not exists guests (id integer primary key autoincrement, name text);
    create table if not exists mottos (text text);
    delete from shelves; delete from books; delete from labels; delete from events; delete from guests;
    delete from mottos; delete from sqlite_sequence; insert into guests (name) values ('Porter');";

const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
login = [{ post = "/login", form = { name = "ann" }, bind = { "csrf:form" = "$.csrf" } }]
[identities.bob]
login = [{ post = "/login", form = { name = "bob" }, bind = { "csrf:form" = "$.csrf" } }]
"#;

const SEED: &str = r#"seed:
  - { post: /shelves, form: { name: Hall }, bind: { "shelf:Hall": $.id } }
  - { post: "/shelves/${shelf:Hall}/books", form: { title: Emma }, bind: { "book:Emma": $.id } }
snapshot:
  - table: events
"#;

const PROBES: &str = r#"probes:
  - name: lend a book
    steps:
      - { post: /shelves, form: { name: Attic }, bind: { "shelf:Attic": $.id } }
      - { post: "/shelves/${shelf:Attic}/books", form: { title: Ulysses }, bind: { "book:Ulysses": $.id } }
      - get: /books/${book:Ulysses}
      - post: /books/${book:Ulysses}/lend
      - get: /books/${book:Ulysses}/borrower
    finally: [{ delete: "/shelves/${shelf:Attic}" }]
  - name: label a shelf
    steps:
      - { post: /shelves, form: { name: Attic }, bind: { "shelf:Attic": $.id } }
      - { post: "/shelves/${shelf:Attic}/labels", form: { name: Novels }, bind: { "label:Novels": $.id } }
    finally: [{ delete: "/shelves/${shelf:Attic}" }]
  - name: read
    steps: [{ get: "/shelves/${shelf:Hall}/labels" }, { get: /motto }]
  - name: age
    steps: [{ get: "/shelves/${shelf:Hall}/age" }]
  - name: register
    steps:
      - { post: /register, as: anonymous, form: { name: Gus } }
      - { get: /guests, bind: { "guest:Gus": "$[-1].id" } }
    finally: [{ delete: "/guests/${guest:Gus}" }]
"#;

fn token(user: &str) -> String {
    format!("c5f2a9d17b3e48c60a1d{user}")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

struct Shelves {
    db: Connection,
    bug: Bug,
}

impl Shelves {
    fn text(&self, query: &str, id: &str) -> Option<String> {
        self.db.query_row(query, [id], |row| row.get(0)).optional().unwrap()
    }

    fn rows(&self, query: &str) -> Reply {
        let mut statement = self.db.prepare(query).unwrap();
        let rows = statement
            .query_map([], |row| Ok(json!({"id": row.get::<_, i64>(0)?, "name": row.get::<_, String>(1)?})));
        Reply::json(rows.unwrap().map(Result::unwrap).collect::<Value>())
    }

    fn insert(&self, statement: &str, values: &[&dyn rusqlite::ToSql]) -> Reply {
        self.db.execute(statement, values).unwrap();
        Reply::json(json!({"id": self.db.last_insert_rowid()}))
    }

    fn shelf(&self, id: &str, user: &str) -> Option<String> {
        self.text(&format!("select name from shelves where id = ? and owner = '{user}'"), id)
    }

    fn book(&self, request: &Request, user: &str, id: &str, rest: &[&str]) -> Option<Reply> {
        let own = self.text("select cast(shelf_id as text) from books where id = ?", id)?;
        let told = request.param("shelf_id").filter(|_| self.bug == Bug::TrustsTheShelfParameter);
        if rest != ["remove"] || self.bug != Bug::RemovesForAnyone {
            self.shelf(&told.unwrap_or(own), user)?;
        }
        Some(match rest {
            [] => {
                let target = request.param("target_shelf_id").unwrap_or_default();
                let any = || self.text("select name from shelves where id = ?", &target);
                let target = if self.bug == Bug::ShowsAnyTarget { any() } else { self.shelf(&target, user) };
                Reply::html(format!(
                    r#"<main><h1>{}</h1><p data-move="/books/{id}?target_shelf_id=TARGET">Move to {}</p></main>
                    <div data-params='{{"url":"\/books\/{id}\/remove?csrf_token={}"}}'></div>"#,
                    escaped(&self.text("select title from books where id = ?", id)?),
                    escaped(&target.unwrap_or_default()),
                    token(user)
                ))
            }
            ["remove"] if request.param("csrf_token") == Some(token(user)) => {
                self.db.execute("delete from books where id = ?", [id]).unwrap();
                Reply::redirect("/")
            }
            ["lend"] if request.method == "POST" => {
                self.db.execute("update books set is_lent = 1 where id = ?", [id]).unwrap();
                Reply::empty(204)
            }
            ["borrower"] => {
                let lent = self.text("select title from books where id = ? and is_lent", id);
                (lent.is_some() || self.bug == Bug::NamesABorrowerOfAnyBook).then(|| Reply::text("Cy"))?
            }
            _ => return None,
        })
    }

    fn answer(&self, request: &Request) -> Option<Reply> {
        let segments: Vec<_> = request.path.split('/').skip(1).collect();
        let field = |name| request.field(name).filter(|it| !it.trim().is_empty());
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", [""] | ["login"]) => return Some(Reply::html("<h1>Shelves</h1>")),
            ("POST", ["login"]) => {
                let cookie = format!("session={}; Path=/", field("name")?);
                return Some(
                    Reply::json(json!({"csrf": token(&field("name")?)})).header("set-cookie", cookie),
                );
            }
            ("POST", ["register"]) => {
                let name = field("name").or((self.bug == Bug::TakesBlankGuests).then(String::new))?;
                self.insert("insert into guests (name) values (?)", params![name]);
                return Some(Reply::redirect("/login"));
            }
            _ => {}
        }
        let user = request.cookie("session")?;
        Some(match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["guests"]) => self.rows("select id, name from guests"),
            ("DELETE", ["guests", id]) => {
                self.db.execute("delete from guests where id = ?", [id]).map(|_| Reply::empty(204)).unwrap()
            }
            ("GET", ["motto"]) => Reply::html(format!(
                r#"<form method="post"><input type="hidden" name="csrf_token" value="{}"><textarea name="text"></textarea></form>"#,
                token(user)
            )),
            ("POST", ["motto"])
                if field("csrf_token")? == token(user)
                    && (user == "ann" || self.bug == Bug::AnyoneSetsTheMotto) =>
            {
                self.insert("insert into mottos values (?)", params![field("text")?]);
                Reply::redirect("/motto")
            }
            ("POST", ["shelves"]) => {
                self.insert("insert into shelves (owner, name) values (?, ?)", params![user, field("name")?])
            }
            ("DELETE", ["shelves", id])
                if self.text("select name from shelves where id = ?", id).is_none() =>
            {
                Reply::empty(404)
            }
            (_, ["books", id, rest @ ..]) => self.book(request, user, id, rest)?,
            (method, ["shelves", id, rest @ ..]) => {
                self.shelf(id, user)?;
                match (method, rest) {
                    ("DELETE", []) => {
                        let parts = ["books", "labels", "events"]
                            .map(|table| format!("delete from {table} where shelf_id = {id};"));
                        self.db
                            .execute_batch(&format!("{} delete from shelves where id = {id}", parts.concat()))
                            .unwrap();
                        Reply::empty(204)
                    }
                    ("POST", ["books"]) => self.insert(
                        "insert into books (shelf_id, title, is_lent) values (?, ?, 0)",
                        params![id, field("title")?],
                    ),
                    ("POST", ["labels"]) => {
                        let name = field("name")?;
                        if self.bug != Bug::LogsNothing {
                            self.insert(
                                "insert into events (shelf_id, what) values (?, 'labelled')",
                                params![id],
                            );
                        }
                        self.insert("insert into labels (shelf_id, name) values (?, ?)", params![id, name])
                    }
                    ("GET", ["age"]) => {
                        let age = "select cast(unixepoch() - since as text) from shelves where id = ?";
                        Reply::json(json!({"waited": self.text(age, id)?}))
                    }
                    ("GET", ["labels"]) => {
                        let all = self.bug == Bug::ListsAllLabels;
                        self.rows(&format!("select id, name from labels where shelf_id = {id} or {all}"))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

/// Runs `command` on the app with `bug`, which is fresh again when it finds the file `reset`.
fn run(suite: &Suite, command: &str, bug: Bug) -> Run {
    let (db, reset): (_, PathBuf) = (Connection::open(suite.path("app.db")).unwrap(), suite.path("reset"));
    db.execute_batch(&format!("pragma synchronous = off; {SCHEMA}")).unwrap();
    let app = App::with_state(Shelves { db, bug }, move |shelves, request| {
        if std::fs::remove_file(&reset).is_ok() {
            shelves.db.execute_batch(SCHEMA).unwrap();
        }
        shelves.answer(request).unwrap_or_else(|| Reply::text("no").status(403))
    });
    let target = ["--base-url", &app.url, "--reset", "touch reset"];
    let flags: &[&str] = if command == "replay" { &["--report", "json=report.json"] } else { &[] };
    suite.run(&[&[command], &target[..], flags].concat())
}

#[test]
fn with_a_store_it_reads_tables_back_and_takes_what_pages_and_their_scripts_offer() {
    let suite =
        Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/shelves.yaml", PROBES)]);
    run(&suite, "amplify", Bug::None)
        .exits(0)
        .never_says("not recorded on trial")
        .says("tables that are not read back: books");
    let amplified =
        suite.read("probes/amplified/shelves.yaml") + &suite.read("probes/amplified/with-more-rows.yaml");
    let ages: Vec<_> = amplified.lines().filter(|line| line.contains("GET /shelves/{}/age")).collect();
    assert!(
        ages.iter().any(|it| it.contains("as bob")) && ages.iter().all(|it| !it.contains("rows:")),
        "{ages:?}"
    );
    suite.edit("probes/shelves.yaml", "/age", "/labels");
    run(&suite, "record", Bug::None).exits(0).never_says("file order").never_says("clean-up");
    run(&suite, "replay", Bug::None).exits(0);
    for (bug, step) in [
        (Bug::LogsNothing, "table events"),
        (
            Bug::TrustsTheShelfParameter,
            "GET /books/{} with all ids another's, and its own shelf_id in the query",
        ),
        (Bug::ShowsAnyTarget, "Move to Halltwin"),
        (Bug::RemovesForAnyone, "who: GET /books/{}/remove as bob"),
        (Bug::NamesABorrowerOfAnyBook, "state: GET /books/{}/borrower before POST /books/{}/lend"),
        (Bug::ListsAllLabels, "rows: GET /shelves/{}/labels beside another's rows"),
        (Bug::AnyoneSetsTheMotto, "who: POST /motto as bob"),
        (Bug::TakesBlankGuests, "values: POST /register with name blank"),
    ] {
        let replay = run(&suite, "replay", bug).exits(1);
        let report: Value = suite.read("report.json").parse().unwrap();
        let differing =
            report["tests"].as_array().unwrap().iter().filter(|test| test["verdict"] == "differs");
        assert!(
            differing.map(Value::to_string).any(|test| test.contains(step)),
            "{bug:?} does not show at `{step}`:\n{}",
            replay.output()
        );
    }
}

#[test]
fn where_tests_do_not_clean_up_the_new_ones_change_nothing_that_those_do_not() {
    let session = "probes: [{ name: a, steps: [get: /motto, { post: /shelves, form: { name: Attic } }] }]";
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/shelves.yaml", session)]);
    run(&suite, "amplify", Bug::None).exits(0).never_says("cannot be recorded");
    let amplified = suite.read("probes/amplified/shelves.yaml");
    assert!(amplified.contains("state: POST /shelves once") && amplified.contains("who: POST /motto as bob"));
    assert!(!amplified.contains("state: POST /motto once"), "{amplified}");
}

#[test]
fn a_row_from_install_time_among_bound_ones_gets_a_warning() {
    let suite =
        Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/shelves.yaml", PROBES)]);
    suite.edit("probes/shelves.yaml", "/age", "/labels");
    run(&suite, "record", Bug::None).exits(0).says("$[0].id is frozen as the constant 1");
}
