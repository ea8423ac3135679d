//! Pages over a store, where what is offered depends on the sort of a studio, on an earlier form and on its state.

use rusqlite::Connection;

use crate::pages::{WITH_A_STORE, form, run_on};
use crate::support::{Reply, Request, Run, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists studios (id integer primary key autoincrement, name text, is_large integer, key text);
    create table if not exists tags (id integer primary key autoincrement, name text, studio integer);
    create table if not exists lamps (id integer primary key autoincrement, name text, studio integer);
    create table if not exists options (name text, value text);
    delete from options; insert into options values ('title', 'Studios');
    delete from studios; delete from tags; delete from lamps; delete from sqlite_sequence;";

fn rows(db: &Connection, query: &str) -> Vec<(i64, String)> {
    db.prepare(query).unwrap().query_map([], |row| row.try_into()).unwrap().flatten().collect()
}

/// A page of tags, of which only the studio's own can be removed by its address.
fn tags(db: &Connection, studio: i64, path: &str) -> String {
    let all = rows(db, &format!("select id, name from tags where studio = {studio}"));
    let row = |(id, name): &(i64, String)| format!("<li><a href={path}/tags/{id}>{name}</a>");
    format!(
        "<ul>{}</ul>{}",
        all.iter().map(row).collect::<String>(),
        form(&format!("{path}/tags"), "<input name=name>", "Add tag")
    )
}

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    db.execute_batch("insert into options values ('cache', hex(randomblob(4)))").ok()?;
    let title = rows(db, "select 0, value from options where name = 'title'").pop()?.1;
    let mut parts: Vec<_> = request.path.split('/').skip(1).collect();
    let name = || request.field("name").filter(|it| !it.is_empty());
    let (mut studio, mut path) = (0, String::new());
    if let ["studios", id, ..] = parts[..] {
        studio = rows(db, &format!("select id, name from studios where id = {}", id.parse::<i64>().ok()?))
            .pop()?
            .0;
        (path, parts) = (format!("/studios/{studio}"), parts.split_off(2));
    }
    let done =
        |statement: String, path: &str| db.execute_batch(&statement).ok().map(|()| Reply::redirect(path));
    let of_studio = |column: &str| {
        rows(db, &format!("select id, {column} from studios where id = {studio}")).pop().map(|it| it.1)
    };
    let body = match (request.method.as_str(), parts.as_slice()) {
        ("GET", [""]) => {
            let all = rows(db, "select id, name from studios");
            let links: String =
                all.iter().map(|(id, name)| format!("<a href=/studios/{id}>{name}</a>")).collect();
            let new = ["small", "large"]
                .map(|it| form(&format!("/{it}"), "<input name=name>", &format!("Add {it}")));
            format!(
                "{links}{}<a href=/tags>Tags</a><a href=/options>Options</a>{}",
                new.concat(),
                form("/history", "", "History")
            )
        }
        ("POST", [size @ ("small" | "large")]) => {
            db.execute("insert into studios values (null, ?, ?, '')", (name()?, *size == "large")).ok()?;
            return Some(Reply::redirect(&format!("/studios/{}", db.last_insert_rowid())));
        }
        ("GET", ["options"]) => form("/options", &format!("<input name=title value='{title}'>"), "Save"),
        ("POST", ["options"]) => {
            db.execute("update options set value = ? where name = 'title'", [request.field("title")?])
                .ok()?;
            return Some(Reply::redirect("/options"));
        }
        ("POST", ["history"]) => {
            let made = rows(db, "select seq, name from sqlite_sequence where name = 'studios'").pop()?.0;
            "<p>A studio was added</p>".repeat(made as usize % 1000)
        }
        ("GET", []) => {
            let key = of_studio("key")?;
            let share = if key.is_empty() {
                form(&format!("{path}/share"), "", "Share")
            } else {
                format!("<a href=/open/{key}>Link</a>")
            };
            let kinds = "<select name=kind><option>candle<option>lamp</select>";
            let large =
                format!("<a href={path}/tags>Tags</a>{}", form(&format!("{path}/choose"), kinds, "Next"));
            let large = if of_studio("'' || is_large")? == "1" { &large } else { "" };
            let [export, delete] =
                ["Export", "Delete"].map(|it| form(&format!("{path}/{}", it.to_lowercase()), "", it));
            format!("<h1>{}</h1>{share}{large}{export}{delete}", of_studio("name")?)
        }
        ("POST", ["delete"]) => {
            let all = ["studios where id", "tags where studio", "lamps where studio"];
            return done(all.map(|it| format!("delete from {it} = {studio};")).concat(), "/");
        }
        ("POST", ["share"]) => {
            return done(
                format!("update studios set key = '123' || hex(randomblob(12)) where id = {studio}"),
                &path,
            );
        }
        ("GET", ["open", key]) => {
            db.query_row("select name from studios where key = ?", [key], |row| row.get(0)).ok()?
        }
        ("POST", ["export"]) => {
            let all = rows(db, &format!("select id, name from tags where studio = {studio}"));
            let text: String = all.iter().map(|(_, name)| format!("tag {name}\n")).collect();
            return Some(Reply::text(text).header("content-disposition", "attachment; filename=tags.txt"));
        }
        ("POST", ["choose"]) => {
            let kind = format!("<input type=hidden name=kind value=x/{}>", request.field("kind")?);
            form(&format!("{path}/finish"), &format!("{kind}<input name=name>"), "Finish")
        }
        ("POST", ["finish"]) if request.field("kind")? == "x/lamp" => {
            db.execute("insert into lamps values (null, ?, ?)", (name()?, studio)).ok()?;
            return Some(Reply::redirect(&path));
        }
        ("GET", ["tags"]) => tags(db, studio, &path),
        ("POST", ["tags"]) => {
            db.execute("insert into tags values (null, ?, ?)", (name()?, studio)).ok()?;
            return Some(Reply::redirect(&format!("{path}/tags")));
        }
        (method, ["tags", id, rest @ ..]) => {
            let its = format!("tags where studio = {studio} and id = {}", id.parse::<i64>().ok()?);
            let (_, name) = rows(db, &format!("select id, name from {its}")).pop()?;
            match (method, rest) {
                ("POST", ["delete"]) => return done(format!("delete from {its}"), &format!("{path}/tags")),
                ("POST", ["pin"]) => {
                    return done(
                        format!("update tags set name = name || '!' where id = {id}"),
                        &format!("{path}/tags"),
                    );
                }
                _ => ["Pin", "Delete"].iter().fold(name, |page, it| {
                    page + &form(&format!("{path}/tags/{id}/{}", it.to_lowercase()), "", it)
                }),
            }
        }
        _ => return None,
    };
    Some(Reply::html(format!("<p>{title}</p>{body}")))
}

fn run(suite: &Suite, command: &[&str]) -> Run {
    run_on(suite, command, SCHEMA, answer)
}

#[test]
fn other_things_options_and_states_offer_more_and_each_thing_is_removed_its_own_way() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_STORE)]);
    run(&suite, &["generate"]).exits(0);
    let probes: String = suite.files("probes").into_values().collect();
    for name in [
        "POST /studios/{}/tags/{}/pin",
        "POST /tags/{}/pin",
        "POST /studios/{}/finish",
        "GET /open/{}",
        "POST /options",
    ] {
        assert!(probes.contains(&format!("name: {name}")), "{name} is not in {probes}");
    }
    assert!(suite.read("inventory/generated.yaml").contains("depends on the tests before it"));
    run(&suite, &["record", "--skip-experiment", "pause,clock"]).exits(0).never_says("file order");
    assert!(suite.goldens().contains("tag sample"), "the export is empty: {probes}");
    run(&suite, &["replay"]).exits(0);
}
