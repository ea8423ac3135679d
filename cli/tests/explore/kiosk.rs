//! Pages on which an order needs a full basket, and a review has its id only in a queue.

use rusqlite::Connection;

use crate::pages::{form, run_on, texts};
use crate::support::{Reply, Request, Run, Suite};

const CONFIG: &str = r#"format = 1
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
bearer = "${env:KEY_OF_ANN}"
"#;

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists goods (id integer primary key autoincrement, name, stock integer, note);
    create table if not exists reviews (id integer primary key autoincrement, good integer, body, is_shown);
    create table if not exists basket (good integer, quantity integer);
    create table if not exists orders (id integer primary key autoincrement, address, quantity integer);
    create table if not exists brands (id integer primary key autoincrement, name);
    delete from brands; delete from goods; delete from reviews; delete from basket; delete from orders; delete from sqlite_sequence;";

fn answer(db: &Connection, request: &Request) -> Option<Reply> {
    let all = |query: &str| texts(db, query, &[]).concat();
    let then =
        |statements: String, path: &str| db.execute_batch(&statements).ok().map(|()| Reply::redirect(path));
    let (text, number) =
        (|name| request.field(name).unwrap_or_default(), |name| request.field(name)?.parse::<u32>().ok());
    let new = form(
        "/goods",
        "<p><label>Name <input name=name></label><p><label>Stock <input name=stock></label>",
        "Add",
    );
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let body = match (request.method.as_str(), &parts[..]) {
        _ if request.header("authorization") != Some("Bearer key-of-ann") => return Some(Reply::empty(401)),
        ("GET", [""]) => all("select '<p><a href=/goods/' || id || '>' || name || '</a>' from goods"),
        ("GET", ["goods"]) => {
            new + &all("select '<p><a href=/brands/' || id || '>' || name || '</a>' from brands")
        }
        ("GET", ["brands", id]) => texts(db, "select name from brands where id = ?", &[id]).pop()?,
        ("GET", ["brands"]) => form("/brands", "<input name=name>", "Add a brand"),
        ("POST", ["brands"]) => {
            let id = texts(db, "insert into brands values (null, ?) returning id", &[&text("name")]);
            return Some(Reply::redirect(&format!("/brands/{}", id[0])));
        }
        ("POST", ["goods"]) if !(1..20).contains(&text("name").len()) => {
            format!("<p>Name is invalid</p>{new}")
        }
        ("POST", ["goods"]) if number("stock").is_none() => format!("<p>Stock must be a number</p>{new}"),
        ("POST", ["goods"]) => {
            let values = [text("name"), text("stock")];
            let id = texts(
                db,
                "insert into goods values (null, ?, ?, '') returning id",
                &[&values[0], &values[1]],
            );
            return Some(Reply::redirect(&format!("/goods/{}", id[0])));
        }
        (method, ["goods", id, rest @ ..]) => {
            let (name, path) =
                (texts(db, "select name from goods where id = ?", &[id]).pop()?, format!("/goods/{id}"));
            match (method, rest) {
                ("GET", []) => [
                    format!(
                        "<h1>{name}</h1>{}",
                        all(&format!("select body from reviews where good = {id} and is_shown"))
                    ),
                    form(&format!("{path}/reviews"), "<textarea name=body></textarea>", "Review"),
                    form(&format!("{path}/note"), "<input name=note>", "Replace the note"),
                    form(&format!("{path}/buy"), "<input type=number name=quantity value=1>", "Buy"),
                    form(&format!("{path}/delete"), "", "Delete"),
                ]
                .concat(),
                (_, ["reviews"]) => {
                    return then(
                        format!("insert into reviews values (null, {id}, '{}', 0)", text("body")),
                        &path,
                    );
                }
                (_, ["note"]) => {
                    return then(
                        format!("update goods set note = '{}' where id = {id}", text("note")),
                        &path,
                    );
                }
                (_, ["buy"]) => {
                    return then(
                        format!("insert into basket values ({id}, {})", number("quantity")?),
                        "/basket",
                    );
                }
                _ => {
                    let tables = ["goods where id", "reviews where good", "basket where good"];
                    return then(tables.map(|it| format!("delete from {it} = {id};")).concat(), "/");
                }
            }
        }
        ("GET", ["reviews"]) => {
            let approve = form("/reviews/' || id || '/approve", "", "Approve");
            all(&format!("select '<p>' || body || '</p>{approve}' from reviews where not is_shown"))
        }
        ("POST", ["reviews", id, _]) => {
            return then(format!("update reviews set is_shown = 1 where id = {id}"), "/reviews");
        }
        ("GET", ["basket"]) => all("select '<a href=/checkout>Checkout</a>' from basket limit 1"),
        ("GET", ["checkout"]) => form("/checkout", "<textarea name=address></textarea>", "Order"),
        ("POST", ["checkout"]) => {
            let order = "insert into orders select null, ?, sum(quantity) from basket returning id";
            let path = format!("/orders/{}", texts(db, order, &[&text("address")])[0]);
            return then("delete from basket".into(), &path);
        }
        ("GET", ["orders", id]) => {
            texts(db, "select quantity || ' pieces' from orders where id = ?", &[id]).pop()?
        }
        _ => return None,
    };
    Some(Reply::html(format!(
        "<a href=/goods>New</a> <a href=/brands>Brands</a> <a href=/reviews>Queue</a> <a href=/basket>Basket</a>{body}"
    )))
}

fn run(suite: &Suite, command: &[&str]) -> Run {
    run_on(suite, command, SCHEMA, answer)
}

#[test]
fn a_chain_of_writes_is_followed_to_its_end_and_what_it_makes_joins_the_seed() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]).env("KEY_OF_ANN", "key-of-ann");
    run(&suite, &["generate"]).exits(0);
    let (seed, probes) = (suite.read("seed.yaml"), suite.files("probes").into_values().collect::<String>());
    for name in ["POST /checkout", "POST /reviews/{}/approve", "POST /goods/{}/note", "GET /orders/{}"] {
        assert!(probes.contains(&format!("name: {name}")), "{name} is not in {probes}");
    }
    // No brand can be removed, and every test would see one more.
    assert!(seed.contains("Add a brand") && !probes.contains("POST /brands"), "{probes}");
    assert!(seed.contains("\"order:") && !seed.contains("Replace the note"), "{seed}");
    run(&suite, &["record", "--skip-experiment", "pause,clock"]).exits(0).never_says("file order");
    assert!(suite.goldens().contains("2 pieces"));
}

#[test]
fn beside_a_written_seed_a_write_that_is_left_out_costs_no_read_that_would_show_it() {
    let files = [("yardstick.toml", CONFIG), ("seed.yaml", "seed: [{ get: / }]")];
    let suite = Suite::new(&files).env("KEY_OF_ANN", "key-of-ann");
    run(&suite, &["generate"]).exits(0);
    let probes: String = suite.files("probes").into_values().collect();
    assert!(probes.contains("name: GET /goods (New)") && !probes.contains("POST /brands"), "{probes}");
}

#[test]
fn an_identitys_variable_that_is_not_set_is_named() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    run(&suite, &["generate"]).exits(2).says("KEY_OF_ANN is not set, and the identity `ann` needs it");
}
