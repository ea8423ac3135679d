//! A suite, its goldens and its evidence, as the first release wrote them. Every later one must open them,
//! so the fixture is never recorded again: a new format gets a fixture of its own.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::{Timestamp, ToSpan};

use crate::fixture;
use crate::support::*;

const PAGE: &str = "<title>Notes</title><h1>Notes</h1><form action=/saved method=post><input type=hidden name=csrf \
                    value=CSRF><label>Title <input name=title></label><button>Save</button></form>";

fn hex() -> String {
    format!("a1{:030x}", fastrand::u128(..1 << 120))
}

/// The app that was recorded, with its ids counted from `first`.
fn app(first: u64, title: &'static str) -> App {
    App::new(move |request| {
        let (user, note, now) = (first, first + 1, Timestamp::now());
        let row = json!({"id": note, "title": title, "owner_id": user});
        let reply = match request.route() {
            (_, "/me") => Reply::json(json!({"id": user, "login": "admin"})),
            (_, "/tokens") => Reply::json(json!({"token": hex()})),
            ("POST", "/notes") => Reply::empty(201).header("Location", format!("/notes/{note}")),
            (_, "/notes") => Reply::json(json!([row])),
            (_, "/values") => Reply::json(json!({
                "ready": true,
                "version": format!("1.{first}"),
                "tags": ["a", "b"],
                "link": format!("{}/notes/{note}?key={}", request.origin(), hex()),
                "reference": format!("NOTE-{note:05}"),
                "by_user": {user.to_string(): "admin"},
                "comment": {"id": first + 7},
                "created": now.as_second(),
                "expires": (now + 1.hour()).strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
                "cursor": BASE64_STANDARD.encode(json!({"note_id": note}).to_string()),
                "settings": json!({"owner_id": user}).to_string(),
                "price": "${ten}",
                "large": 18_446_744_073_709_551_615_u64,
            })),
            (_, "/page") => Reply::html(PAGE.replace("CSRF", &hex())),
            (_, "/saved") => Reply::redirect("/page"),
            (_, "/export.csv") => Reply::bytes("text/csv", format!("note_id;title\n{note};{title}\n")),
            (_, "/feed.xml") => {
                Reply::bytes("text/xml", format!("<feed><note id='{note}'>{title}</note></feed>"))
            }
            (_, "/logo.png") => Reply::bytes("image/png", *b"\x89PNG\0\x01"),
            (_, "/rpc") => Reply::json(json!({"jsonrpc": "2.0", "id": 1, "result": row})),
            (_, "/graphql") => Reply::json(json!({"data": {"note": {"title": title}}})),
            ("GET", _) => Reply::json(row),
            _ => Reply::empty(204),
        };
        reply.header("X-Build", first)
    })
}

fn suite() -> Suite {
    let suite = Suite::copy_of(&fixture("format-1"));
    let rows =
        "create table colours (name text, shade integer); insert into colours values ('red', 2), ('blue', 1)";
    rusqlite::Connection::open(suite.path("app.db")).unwrap().execute_batch(rows).unwrap();
    suite
}

#[test]
fn its_goldens_are_neither_stale_nor_edited_and_its_evidence_verifies() {
    let suite = suite();
    suite.run(&["check"]).exits(0).never_says("changed after it was recorded");
    suite.run(&["verify", "evidence.json", "--ratchet"]).exits(0).says("6 of 6 tests passed");
}

#[test]
fn its_goldens_still_pass_a_faithful_app_and_fail_another() {
    let replay = |app: App| {
        suite().run(&["replay", "--base-url", &app.url, "--only", "snapshot", "--only", "probes/*"])
    };
    assert_eq!(replay(app(9000, "Größe")).exits(0).ids().len(), 5);
    assert_eq!(
        replay(app(9000, "Grosse")).exits(1).paths("calls and rows"),
        ["$.result.title", "$.data.note.title"]
    );
}
