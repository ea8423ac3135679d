//! Goldens as the first release of format 2 wrote them. Every later one must give the same verdicts, so the fixture
//! is never recorded again: a new format gets a fixture of its own.

use jiff::ToSpan;
use jiff::civil::Weekday;
use yardstick_golden::digest;

use crate::rig::{HEX, Instance, Rig, random};
use crate::support::{Reply, Request, Suite, json};

const GERMAN_DAYS: [&str; 7] =
    ["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"];

fn notes(app: &mut Instance, request: &Request) -> Reply {
    let now = json!(app.instant().as_second());
    if request.method == "POST" {
        let id = app.next("notes");
        app.rows.extend([("id", id.into()), ("created", now.clone()), ("updated", now)]);
    } else if request.method == "PUT" && app.edition != "wrong" {
        app.rows.insert("updated", now);
    }
    Reply::json(json!({
        "id": app.rows["id"],
        "title": format!("Note #{}", app.rows["id"]),
        "buyer_id": app.rows["ann"],
        "created": app.rows["created"],
        "updated": app.rows["updated"],
    }))
}

fn calendar(app: &Instance) -> Reply {
    let now = app.now() - app.unless("wrong", 0, 8).days();
    Reply::json(json!({
        "week": (now - now.weekday().since(Weekday::Monday).days()).date().to_string(),
        "day": GERMAN_DAYS[now.weekday().to_monday_zero_offset() as usize],
        "next": (now + 1.hour()).strftime("%FT%H:00:00Z").to_string(),
        "load": fastrand::u32(..1_000_000),
    }))
}

/// The app that was recorded, and its rewrites.
fn app(app: &mut Instance, request: &Request) -> Reply {
    match request.path.split('/').nth(1).unwrap() {
        "users" => {
            let id = app.next("users");
            app.rows.insert("ann", id.into());
            Reply::json(json!({ "id": id }))
        }
        "notes" => notes(app, request),
        "invitations" => Reply::json(json!({
            "link": format!("{}/join/{}", request.origin(), app.unless("wrong", random(HEX, 32), digest("x")[..32].to_owned())),
            "sum": digest(request.json()["text"].as_str().unwrap()),
        })),
        "calendar" => calendar(app),
        _ => Reply::html(format!(
            "<title>Notes</title><nav><a href=/pages/home>Home</a> <a href=/pages/help>Help</a></nav><main><h1>{}</h1>\
             <table><tr><th>Item<th>Sum<tr><td>Lamp<td>{}</table></main><footer>© {}</footer>",
            request.path,
            request.path.len() + app.unless("wrong", 0, 1),
            app.now().year(),
        )),
    }
}

fn rig() -> Rig {
    let mut rig = Rig::new(&[], app);
    rig.suite = Suite::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-2").as_ref());
    rig
}

#[test]
fn its_goldens_are_neither_stale_nor_edited_and_keep_their_bases() {
    let suite = rig().suite;
    suite.run(&["check"]).exits(0).never_says("changed after it was recorded");
    suite
        .run(&["explain", "--unsure"])
        .exits(0)
        .says("(guessed)")
        .says("(seen to vary)")
        .never_says("$.title");
}

#[test]
fn its_goldens_still_pass_a_faithful_app_and_fail_another() {
    let rig = rig();
    rig.replay_in(24 * 400, "faithful").exits(0);
    let wrong = rig.replay("wrong").exits(1);
    assert_eq!(wrong.paths("edit a note"), ["$.updated"]);
    assert_eq!(wrong.paths("invite again"), ["$.link"]);
    assert_eq!(wrong.paths("the calendar"), ["$.day", "$.next", "$.week"]);
    assert_eq!(wrong.paths("pages").len(), 3);
}
