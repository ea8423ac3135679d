//! The app that `fixtures/format-1-gate` was recorded from, and a rewrite that differs in many ways.

use jiff::Timestamp;

use crate::support::*;

const PAGE: &str = "<title>Notes</title><h1>Notes of <em>Ann</em></h1><a href=/users/OWNER>Owner</a>\
                    <table><tr><th>Title<th>State<tr><td>Plan<td>STATE</table>\
                    <form action=/drafts method=post><input type=hidden name=csrf value=CSRF>\
                    <label>Title <input name=FIELD></label><button>Save</button></form>";

fn token() -> String {
    format!("a1{:030x}", fastrand::u128(..1 << 120))
}

fn page(owner: u64, state: &str, field: &str) -> Reply {
    let page = PAGE.replace("OWNER", &owner.to_string()).replace("STATE", state).replace("FIELD", field);
    Reply::html(page.replace("CSRF", &token()))
}

fn legacy_reply(request: &Request, first: u64) -> Reply {
    let (ann, bob, note) = (first, first + 1, first + 2);
    match request.path.as_str() {
        "/users" => Reply::json(json!({"ann": {"id": ann}, "bob": {"id": bob}})),
        "/note" => Reply::json(json!({
            "title": "Plan", "owner_id": ann, "words": 12, "done": false, "tags": ["a", "b"], "due": null,
            "created": Timestamp::now().as_second(), "token": token(),
        }))
        .header("Cache-Control", "private"),
        "/notes" => Reply::json(json!([{"title": "One"}, {"title": "Two"}, {"title": "Three"}])),
        "/page" => page(ann, "open", "title"),
        "/drafts" => Reply::json(json!({"id": note})).status(201),
        "/export.csv" => Reply::bytes("text/csv", "title;words\nPlan;12\n"),
        "/settings" => Reply::json(json!({"limit": 10, "owner_id": ann})),
        "/health" => Reply::text("up"),
        _ => Reply::json(json!({"id": note, "title": "Plan"})),
    }
}

/// The legacy app, with its ids counted from `first`.
pub fn legacy(first: u64) -> App {
    App::new(move |request| legacy_reply(request, first))
}

/// A rewrite with its ids counted from `first`. The suite accepts what it answers at `/settings`.
pub fn rewrite(first: u64) -> App {
    App::new(move |request| rewrite_reply(request, first))
}

/// That rewrite once it can make drafts, so that a suite can be recorded from it.
pub fn rewrite_with_drafts(first: u64) -> App {
    App::new(move |request| match request.path.as_str() {
        "/drafts" => legacy_reply(request, first).status(200),
        _ => rewrite_reply(request, first),
    })
}

fn rewrite_reply(request: &Request, first: u64) -> Reply {
    let (ann, bob) = (first, first + 1);
    match request.path.as_str() {
        "/note" => Reply::json(json!({
            "title": "plan", "owner_id": bob, "words": 13, "done": 0, "tags": ["b", "a"], "extra": 1,
            "created": "yesterday", "token": "short",
        })),
        "/notes" => Reply::json(json!([{"title": "One"}, {"title": "Three"}])),
        "/page" => page(bob, "closed", "name"),
        "/drafts" => Reply::json(json!({"error": "not built"})).status(500),
        "/export.csv" => Reply::bytes("text/csv", "title;words\nPlan;twelve\n"),
        "/settings" => Reply::json(json!({"limit": "10", "owner_id": ann.to_string()})),
        _ => legacy_reply(request, first),
    }
}
