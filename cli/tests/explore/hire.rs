//! A hire desk, which lends a unit by its barcode, and whose CSRF field has no telling name.

use rusqlite::Connection;

use crate::pages::{form, run_on, texts};
use crate::support::{Reply, Request, Run, Suite};

const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
login = [{ get = "/login" }]
"#;

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists trades (id integer primary key autoincrement, name);
    create table if not exists tools (id integer primary key autoincrement, name, trade_id integer);
    create table if not exists units (id integer primary key autoincrement, tool integer, barcode);
    create table if not exists loans (id integer primary key autoincrement, barcode);
    create table if not exists waits (id integer primary key autoincrement, tool integer);
    create table if not exists sessions (key);
    delete from trades; delete from tools; delete from units; delete from loans; delete from waits;
    delete from sqlite_sequence; drop table if exists bug;";

fn page(db: &Connection, request: &Request, key: &str) -> Option<String> {
    let all = |query: &str, values: &[&str]| texts(db, query, values).concat();
    let asked = |name| request.param(name).unwrap_or_default();
    let form = |action: &str, fields: &str, button| {
        form(action, &format!("<input type=hidden name=stamp value={key}>{fields}"), button)
    };
    let rows = |table: &str, label: &str, action: &str, button| {
        let button = form(&format!("/{table}/' || id || '/{action}"), "", button);
        all(&format!("select '<p>' || {label} || '</p>{button}' from {table}"), &[])
    };
    let trades = "<option value=''>All".to_owned()
        + &all("select '<option value=' || id || '>' || name from trades", &[]);
    Some(match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
        [""] => {
            let tools = "select '<p><a href=/tools/' || id || '>' || name || '</a>' from tools
                where instr(name, ?1) and (?2 in ('', trade_id || '') or (?1 <> '' and 'wide search' in bug))";
            let search = format!("<input name=q><select name=of>{trades}</select><button>Search</button>");
            let new = format!("<input name=name><select name=trade_id>{trades}</select>");
            format!(
                "<form action=/>{search}</form>{}{}",
                all(tools, &[&asked("q"), &asked("of")]),
                form("/tools", &new, "Save")
            )
        }
        ["trades"] => {
            rows("trades", "name", "delete", "Delete") + &form("/trades", "<input name=name>", "Add")
        }
        ["tools", id] => {
            let units =
                "select '<p><a href=/lend?barcode=' || barcode || '>Lend</a>' from units where tool = ?";
            [
                texts(db, "select name from tools where id = ?", &[id]).pop()?,
                all(units, &[id]),
                form(&format!("/tools/{id}/units"), "<input name=barcode>", "Add a unit"),
                form(&format!("/waits/{id}/join"), "", "Wait"),
                form(&format!("/tools/{id}/delete"), "", "Delete"),
            ]
            .concat()
        }
        ["lend"] => form("/lend", &format!("<input name=barcode value='{}'>", asked("barcode")), "Lend"),
        ["loans"] => rows("loans", "barcode", "end", "Take back"),
        ["waits"] => rows("waits", "'Waiting'", "end", "Give up"),
        _ => return None,
    })
}

fn write(db: &Connection, request: &Request) -> Option<String> {
    let text = |name| request.field(name).filter(|it| !it.is_empty()).map(|it| it.replace(['<', '\''], ""));
    let one = |query: &str, values: &[&str]| texts(db, &format!("{query} returning id"), values).pop();
    Some(match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["trades"] => {
            one("insert into trades values (null, ?)", &[&text("name")?]).map(|_| "/trades".into())?
        }
        ["trades", id, _] => one("delete from trades where id = ?", &[id]).map(|_| "/trades".into())?,
        ["tools"] => {
            let add = "insert into tools select null, ?, id from trades where id = ?";
            format!("/tools/{}", one(add, &[&text("name")?, &text("trade_id")?])?)
        }
        ["tools", id, "units"] => {
            one("insert into units select null, id, ? from tools where id = ?", &[&text("barcode")?, id])?;
            format!("/tools/{id}")
        }
        ["tools", id, _] => {
            let lent = "select barcode from loans join units using (barcode) where tool = ?";
            texts(db, lent, &[id]).is_empty().then_some(())?;
            one("delete from units where tool = ?", &[id]);
            one("delete from waits where tool = ?", &[id]);
            one("delete from tools where id = ?", &[id]).map(|_| "/".into())?
        }
        ["lend"] => {
            one("insert into loans select null, barcode from units where barcode = ?", &[&text("barcode")?])?;
            "/loans".into()
        }
        ["waits", id, "join"] => {
            one("insert into waits select null, id from tools where id = ?", &[id])?;
            format!("/tools/{id}")
        }
        [table @ ("loans" | "waits"), id, _] => {
            one(&format!("delete from {table} where id = ? and 'keeps {table}' not in bug"), &[id]);
            format!("/{table}")
        }
        _ => return None,
    })
}

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    if request.path == "/login" {
        let key = texts(db, "insert into sessions values ('k' || hex(randomblob(12))) returning key", &[]);
        return Some(Reply::html("<p>Hello</p>").header("Set-Cookie", format!("session={}", key[0])));
    }
    let Some(key) = request.header("cookie").and_then(|it| it.strip_prefix("session=")) else {
        return Some(Reply::empty(401));
    };
    if request.method == "GET" {
        let menu = "<a href=/trades>Trades</a> <a href=/loans>Loans</a> <a href=/waits>Waits</a>";
        return Some(Reply::html(format!("{menu} <a href=/lend>Desk</a>{}", page(db, request, key)?)));
    }
    let takes_any = !texts(db, "select 1 where 'any stamp' in bug", &[]).is_empty();
    if request.field("stamp").is_none_or(|stamp| stamp != key && !(takes_any && stamp == "wrong")) {
        return Some(Reply::empty(403));
    }
    Some(
        write(db, request).map_or_else(
            || Reply::html("<p>The barcode is required</p>").status(422),
            |it| Reply::redirect(&it),
        ),
    )
}

/// Runs `command` on an app with this `bug`, whose installation has one trade.
fn run(suite: &Suite, command: &[&str], bug: &str) -> Run {
    let rows = format!("insert into trades values (1, 'Roofing'); create table bug as select '{bug}';");
    run_on(suite, command, format!("{SCHEMA}{rows}").leak(), answer)
}

#[test]
fn barcodes_offers_on_other_pages_filters_by_id_and_an_unnamed_token_are_gated() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    run(&suite, &["generate"], "").exits(0);
    let seed = suite.read("seed.yaml");
    assert!(seed.contains("trade_id: \"${") && seed.contains("Add a unit"), "{seed}");
    // A tool that is lent cannot be removed, so the test of lending must take it back.
    assert!(suite.files("probes").into_values().any(|file| file.contains("name: POST /lend (Lend)")));
    run(&suite, &["amplify"], "").exits(0);
    assert!(suite.files("probes").into_values().any(|file| file.contains("with a wrong CSRF token")));
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0);
    run(&suite, &["replay"], "").exits(0);
    let is_missed = |bug: &&str| run(&suite, &["replay", "--fail-fast"], bug).code != 1;
    let bugs = ["keeps loans", "keeps waits", "wide search", "any stamp"];
    assert_eq!(bugs.into_iter().filter(is_missed).collect::<Vec<_>>(), [""; 0]);
}
