//! The mismatches of what the matcher reports, and their signatures.

use serde_json::{Value, json};

use super::MismatchKind::{self, *};
use crate::testing::{NOW, judge};
use crate::{Difference, DifferenceKind, JsonType, Path};

/// The one difference between two values of the field `key`.
#[track_caller]
fn difference_at(key: &str, frozen: Value, seen: Value) -> Difference {
    let differences = judge(&json!({ key: frozen }), &json!({ key: seen })).differences;
    let [difference] = differences.try_into().unwrap();
    difference
}

#[track_caller]
fn kind(frozen: Value, seen: Value) -> MismatchKind {
    difference_at("field", frozen, seen).mismatch().kind
}

#[track_caller]
fn signature(step: &str, key: &str, frozen: Value, seen: Value) -> String {
    let difference = difference_at(key, frozen, seen);
    difference.mismatch().signature(step, &difference)
}

#[test]
fn a_status_and_a_failure_are_kinds_of_their_own() {
    assert_eq!(difference_at("status", json!(200), json!(404)).mismatch().kind, Status);
    assert_eq!(kind(json!({"status": 1}), json!({"status": 2})), MismatchKind::Value);
    let failed = Difference::in_words(Path::of("status"), DifferenceKind::Failed, "a".into(), "b".into());
    assert_eq!(failed.mismatch().kind, Failure);
}

#[test]
fn keys_and_rows_are_told_apart() {
    assert_eq!(kind(json!({"a": 1}), json!({})), MissingKey);
    assert_eq!(kind(json!({}), json!({"a": 1})), ExtraKey);
    assert_eq!(kind(json!(["a"]), json!([])), MissingRow);
    assert_eq!(kind(json!(["a"]), json!(["a", "b"])), ExtraRow);
    assert_eq!(kind(json!(["a"]), json!(["a", "a"])), RepeatedRow);
    assert_eq!(kind(json!(["a", "b"]), json!(["b", "a"])), Order);
}

#[test]
fn a_changed_leaf_is_named_by_what_was_frozen_there() {
    assert_eq!(kind(json!(1), json!("1")), Type(JsonType::String));
    assert_eq!(kind(json!("${user:ann as number}"), json!(null)), Type(JsonType::Null));
    assert_eq!(kind(json!("a"), json!("b")), MismatchKind::Value);
    assert_eq!(kind(json!("a\nb"), json!("a\nc")), Lines);
    assert_eq!(kind(json!("${user:ann as number}"), json!(8)), Symbol);
    assert_eq!(kind(json!("${any 8 hex}"), json!("beef")), Shape);
    assert_eq!(kind(json!({"${json}": {}}), json!("text")), Shape);
    assert_eq!(kind(json!(["${a#1 as number}", "${a#2 as number}"]), json!([5, 5])), Inconsistent);
}

#[test]
fn in_a_link_the_host_the_id_or_the_rest_is_to_blame() {
    let link = |seen: &str| kind(json!("${origin}/users/${user:ann}/edit"), json!(seen));
    for foreign in ["http://old.example", "http://127.0.0.1:800", "http://127.0.0.1", ""] {
        assert_eq!(link(&format!("{foreign}/users/7/edit")), ForeignHost, "{foreign}");
    }
    assert_eq!(link("http://127.0.0.1:8000/users/8/edit"), Symbol);
    assert_eq!(link("http://localhost:8000/users/8/edit"), Symbol);
    assert_eq!(link("http://127.0.0.1:8000/people/7/edit"), MismatchKind::Value);
    assert_eq!(kind(json!("${path prefix}/users/${user:ann}"), json!("/users/8")), Symbol);
}

#[test]
fn another_time_is_told_from_another_format_or_zone() {
    let is_format = |kind| matches!(kind, TimeFormat { .. });
    let time = |seen: &str| kind(json!("at ${now, '%Y-%m-%dT%H:%M:%S%:z'}"), json!(format!("at {seen}")));
    assert_eq!(time("2026-03-10T15:00:00+00:00"), Time);
    assert_eq!(time("never"), Time);
    assert!(is_format(time("2026-03-10 12:00:00")));
    assert!(is_format(time("2026-03-10T14:00:00+02:00")));
    assert_eq!(kind(json!("${now, unix seconds as number}"), json!(NOW - 7200)), Time);
    assert!(is_format(kind(json!("${now, unix seconds as number}"), json!(NOW * 1000))));
}

#[test]
fn a_value_that_looks_like_a_diagnosis_is_only_a_value() {
    assert_eq!(kind(json!("a"), json!("b, which is the right time")), MismatchKind::Value);
}

#[test]
fn one_time_format_or_host_has_one_signature_in_any_field_and_step() {
    let millis = |step, key, anchor: &str, seen: i64| {
        signature(step, key, json!(format!("${{{anchor}, unix seconds as number}}")), json!(seen * 1000))
    };
    assert_eq!(millis("get /a", "created", "now", NOW), millis("get /b", "joined", "seed", NOW - 3600));
    let host = |key, seen: &str| signature("get /", key, json!("${origin}/a"), json!(seen));
    assert_eq!(host("url", "http://a.example/a"), host("link", "http://b.example/a"));
}

#[test]
fn a_wrong_id_is_signed_by_its_field_and_a_wrong_literal_by_its_values_too() {
    let id =
        |key, name: &str, seen| signature("get /", key, json!(format!("${{user:{name} as number}}")), seen);
    assert_eq!(id("owner", "ann", json!(8)), id("owner", "bob", json!(7)));
    assert_ne!(id("owner", "ann", json!(8)), id("author", "ann", json!(8)));
    let count = |step, seen| signature(step, "count", json!(1), seen);
    assert_eq!(count("get /a", json!(2)), count("get /b", json!(2)));
    assert_ne!(count("get /a", json!(2)), count("get /a", json!(3)));
    assert_eq!(count("get /a", json!("2")), count("get /a", json!("3")));
}

#[test]
fn a_status_is_signed_by_its_request_apart_from_symbols() {
    let status = |step, seen| signature(step, "status", json!(200), seen);
    assert_eq!(status("get /t/${task:A}", json!(404)), status("get /t/${task:B}", json!(404)));
    assert_ne!(status("get /t", json!(404)), status("get /u", json!(404)));
    assert_ne!(status("get /t", json!(404)), status("get /t", json!(500)));
}

#[test]
fn a_stored_mismatch_comes_back_whole_and_with_no_values() {
    let difference = difference_at("token", json!("${now, '%Y-%m-%d'} a"), json!("2026/03/10 hunter2"));
    let stored = serde_json::to_string(&difference.mismatch()).unwrap();
    assert!(!stored.contains("hunter"), "{stored}");
    let restored = Difference { sides: None, ..difference.clone() }
        .with_mismatch(&serde_json::from_str(&stored).unwrap());
    assert_eq!(restored.mismatch(), difference.mismatch());
    assert!(difference.values().is_some() && restored.values().is_none());
}
