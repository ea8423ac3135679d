//! Boards with pins. A board's pins stay in the store when it is removed, so a duplicate's can never be named.

use rusqlite::Connection;

use crate::pages::{WITH_A_STORE, form, run_on, texts};
use crate::support::{Reply, Request, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists boards (id integer primary key autoincrement, name, state);
    create table if not exists pins (id integer primary key autoincrement, board integer, name);
    delete from boards; delete from pins; delete from sqlite_sequence;";

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let one = |statement: &str, values: &[&str]| texts(db, statement, values).pop();
    let board = match (request.method.as_str(), &parts[..]) {
        ("GET", [""]) => return Some(Reply::html(form("/boards", "<input name=name>", "Add a board"))),
        ("GET", ["boards", id]) => {
            let heading = one("select '<h1>' || name || state || '</h1>' from boards where id = ?", &[id])?;
            let pins = texts(
                db,
                "select '<p><a href=/pins/' || id || '>' || name || '</a>' from pins where board = ?",
                &[id],
            );
            let buttons = ["duplicate", "star", "shade", "delete"]
                .map(|it| form(&format!("/boards/{id}/{it}"), "", it));
            let adding = form(&format!("/boards/{id}/pins"), "<input name=name>", "Add a pin");
            return Some(Reply::html(heading + &pins.concat() + &buttons.concat() + &adding));
        }
        ("GET", ["pins", id]) => {
            let name = one("select name from pins where id = ?", &[id])?;
            return Some(Reply::html(format!(
                "<h1>{name}</h1>{}",
                form(&format!("/pins/{id}/delete"), "", "delete")
            )));
        }
        ("POST", ["pins", id, "delete"]) => one("delete from pins where id = ? returning board", &[id])?,
        ("POST", ["boards"]) => {
            one("insert into boards values (null, ?, '') returning id", &[&request.field("name")?])?
        }
        ("POST", ["boards", id, "pins"]) => {
            one("insert into pins values (null, ?, ?) returning board", &[id, &request.field("name")?])?
        }
        ("POST", ["boards", id, "duplicate"]) => {
            let new = one(
                "insert into boards select null, name, state from boards where id = ? returning id",
                &[id],
            )?;
            db.execute("insert into pins select null, ?, name from pins where board = ?", [new.as_str(), id])
                .ok()?;
            new
        }
        ("POST", ["boards", id, "delete"]) => {
            return one("delete from boards where id = ? returning '/'", &[id])
                .map(|home| Reply::redirect(&home));
        }
        ("POST", ["boards", id, state]) => {
            one("update boards set state = ' ' || ? where id = ? returning id", &[state, id])?
        }
        _ => return None,
    };
    Some(Reply::redirect(&format!("/boards/{board}")))
}

/// The same app, but its home page lists the pins of all boards.
fn with_all_pins(db: &Connection, request: &Request) -> Option<Reply> {
    if request.path != "/" {
        return answer(db, request);
    }
    let pins = texts(db, "select '<p>' || name from pins", &[]).concat();
    Some(Reply::html(pins + &form("/boards", "<input name=name>", "Add a board")))
}

#[test]
fn a_duplicate_gets_a_test_though_its_contents_stay_in_the_store() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_STORE)]);
    run_on(&suite, &["generate"], SCHEMA, answer).exits(0);
    let tests: String = suite.files("probes").into_values().collect();
    let (_, test) = tests.split_once("name: POST /boards/{}/duplicate").expect(&tests);
    assert!(test.split_once("/duplicate").unwrap().0.contains("Add a pin"), "{tests}");
    run_on(&suite, &["record", "--skip-experiment", "pause,clock"], SCHEMA, answer)
        .exits(0)
        .never_says("file order");
}

#[test]
fn it_gets_none_if_other_tests_would_see_those() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_STORE)]);
    run_on(&suite, &["generate"], SCHEMA, with_all_pins).exits(0);
    let gaps = suite.read("inventory/generated.yaml");
    assert!(gaps.contains("/duplicate (duplicate)\": it leaves a thing behind"), "{gaps}");
}
