//! A list's page with two buttons that set a person's preference. One always sets the same, and the other reverses it.

use rusqlite::Connection;

use crate::pages::{WITH_A_STORE, form, run_on, texts};
use crate::support::{Reply, Request, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists lists (id integer primary key autoincrement, name);
    create table if not exists preferences (name primary key, value);
    delete from lists; delete from preferences; delete from sqlite_sequence;";

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let name_of = |id: &str| texts(db, "select name from lists where id = ?", &[id]).pop();
    let next = match (request.method.as_str(), &parts[..]) {
        ("GET", [""]) => return Some(Reply::html(form("/lists", "<input name=name>", "Add a list"))),
        ("GET", ["lists", id]) => {
            let buttons = ["reverse", "widen", "delete"].map(|it| form(&format!("/lists/{id}/{it}"), "", it));
            return Some(Reply::html(format!("<h1>{}</h1>{}", name_of(id)?, buttons.concat())));
        }
        ("POST", ["lists"]) => {
            let insert = "insert into lists values (null, ?) returning id";
            format!("/lists/{}", texts(db, insert, &[&request.field("name")?]).pop()?)
        }
        ("POST", ["lists", id, "delete"]) => {
            texts(db, "delete from lists where id = ? returning '/'", &[id]).pop()?
        }
        ("POST", ["lists", id, button]) => {
            name_of(id)?;
            let set = "insert into preferences values (?, 1) on conflict do update set value = name = 'widen' or not value";
            db.execute(set, [button]).ok()?;
            format!("/lists/{id}")
        }
        _ => return None,
    };
    Some(Reply::redirect(&next))
}

#[test]
fn a_write_that_flips_a_lasting_preference_is_left_out_and_one_that_sets_it_is_not() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_STORE)]);
    run_on(&suite, &["generate"], SCHEMA, answer).exits(0);
    let tests: String = suite.files("probes").into_values().collect();
    assert!(tests.contains("/widen") && !tests.contains("/reverse"), "{tests}");
    let gaps = suite.read("inventory/generated.yaml");
    assert!(gaps.matches("it flips a setting").count() == 1 && gaps.contains("/reverse"), "{gaps}");
}
