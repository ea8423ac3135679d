//! What an upgrade may change, beside the neighbouring change that shows another app.

use serde_json::{Value, json};

use super::*;

fn is_upgrade(old: &Value, new: &Value) -> bool {
    let pattern = |spelled: &Value| Pattern::from_json(spelled).unwrap();
    contradictions(&pattern(old), &pattern(new)).is_empty()
}

/// Asserts that the part `key` of a response may go from `old` to each of `upgrades`, and to none of `others`.
#[track_caller]
fn check(key: &str, old: Value, upgrades: Value, others: Value) {
    for (all, expected) in [(upgrades, true), (others, false)] {
        for new in all.as_array().unwrap() {
            let steps = [json!({"status": 200, key: old}), json!({"status": 200, "kind": "json", key: new})];
            assert_eq!(is_upgrade(&steps[0], &steps[1]), expected, "{old} to {new}");
        }
    }
}

#[test]
fn a_step_may_gain_parts_and_keeps_its_status() {
    assert!(is_upgrade(
        &json!({"status": 200}),
        &json!({"status": 200, "kind": "empty", "cookies": {"a": 1}})
    ));
    assert!(!is_upgrade(&json!({"status": 200}), &json!({"status": 201, "kind": "empty"})));
}

#[test]
fn data_keeps_its_keys_rows_types_and_values() {
    check(
        "body",
        json!({"a": [1, 2]}),
        json!([{"a": {"${unordered}": [2, 1]}}]),
        json!([{"a": [2, 1]}, {"a": [1]}, {"a": [1, "2"]}, {"a": [1, 2], "b": 1}, {}, {"a": {"${unordered}": [3, 1]}}]),
    );
}

#[test]
fn a_literal_may_become_a_hole_that_could_have_given_it() {
    let week = "${week start, '%Y-%m-%d'; clock}";
    let [from, until] = ["from", "until"].map(|word| format!("{word} {week}"));
    check(
        "body",
        json!("from 2026-12-21"),
        json!([from]),
        json!([until, "from 2026-12-22", "from ${any uuid; seen to vary}"]),
    );
}

#[test]
fn a_hole_may_be_read_anew_as_long_as_one_value_fits_both() {
    check(
        "body",
        json!("${random#1, 32 hex}"),
        json!(["${fresh#2, 28-32 hex; seen to vary}", "0123456789abcdef0123456789abcdef"]),
        json!([
            "${random#1, 8 hex; seen to vary}",
            "${any uuid; seen to vary}",
            "${any text; seen to vary}",
            "short"
        ]),
    );
    check(
        "body",
        json!("${now+1h, unix seconds}"),
        json!(["${now+1h, unix seconds; clock}"]),
        json!([
            "${now+2h, unix seconds; clock}",
            "${now+1h, unix milliseconds; clock}",
            "${any integer; seen to vary}",
            "soon"
        ]),
    );
    check(
        "body",
        json!("terms-${any 8 hex}"),
        json!(["${page:terms; bound}"]),
        json!(["other-${any 8 hex; guessed}"]),
    );
}

#[test]
fn a_bound_id_stays_whose_it_was() {
    let others = json!(["/u/${user:bob; bound}", "/u/${user#1; coloured}", "/u/7"]);
    check("body", json!("/u/${user:ann}"), json!(["/u/${user:ann | 7; guessed}"]), others);
    check(
        "body",
        json!("${user:ann | 1}"),
        json!(["1", "${user:ann; bound}"]),
        json!(["2", "${user:bob | 2; guessed}"]),
    );
}

#[test]
fn headers_and_urls_may_be_spelled_otherwise() {
    check(
        "headers",
        json!({"policy": "default-src 'self'; img-src cdn"}),
        json!([{"policy": {"img-src": ["cdn"], "default-src": "'self'"}, "more": "1"}]),
        json!([{"policy": {"default-src": "'self'"}}, {}]),
    );
    check("body", json!("/a?q=x%20y&p=1"), json!(["/a?p=1&q=x+y"]), json!(["/a?p=2&q=x+y", "/a?q=x+y"]));
}

#[test]
fn a_page_keeps_its_words_in_their_order_and_its_links() {
    let page = |lines: &[&str], links: &[&str]| json!({"readable_text": {"${prose}": lines}, "links": links});
    let own = ["${origin}/t/${task:A}"];
    check(
        "body",
        page(&["Plan", "open", "Call", "done"], &own),
        json!([page(&["| Plan | open |", "| Call | done |"], &own)]),
        json!([
            page(&["| Plan | done |", "| Call | open |"], &own),
            page(&["| Plan | open |"], &own),
            page(&["| Plan | open |", "| Call | done |", "| Secret | open |"], &own),
            page(&["| Plan | open |", "| Call | done |"], &["${origin}/t/${task:B}"]),
        ]),
    );
}

#[test]
fn a_hash_may_become_a_document_but_no_other_hash() {
    let hash = |sha256| json!({"bytes": 6, "sha256": sha256});
    check("body", hash("0a"), json!([{"pages": ["Invoice"]}]), json!([hash("0b")]));
}

#[test]
fn habits_may_be_set_apart_but_a_redirect_keeps_its_target() {
    let old = json!({"status": 302, "headers": {"location": "/a", "pragma": "no-cache"}, "body": "Moved"});
    let new = |target: &str| json!({"status": 302, "kind": "redirect", "headers": {"location": target}, "habits": {"headers": {"pragma": "no-cache"}}});
    assert!(is_upgrade(&old, &new("/a")) && !is_upgrade(&old, &new("/a/b")));
    let caching = |value: &str| json!({"cache-control": value});
    check(
        "headers",
        caching("max-age=0, must-revalidate, private"),
        json!([caching("no-cache, private")]),
        json!([caching("no-cache"), caching("max-age=60, private"), caching("no-store")]),
    );
    check(
        "body",
        json!("/rm?id=1&csrf_token=${any 32 hex}"),
        json!(["/rm?(csrf)=(random)&id=1"]),
        json!(["/rm?(csrf)=(random)&id=2"]),
    );
}
