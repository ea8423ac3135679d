//! What each kind of pattern accepts and refuses, and how a refusal is reported.

use serde_json::{Value, json};

use crate::testing::{NOW, in_scene, judge, pattern};
use crate::{Learned, Matcher, Symbol};

/// Asserts that the solver and the reporting walk both accept each of `accepted` and refuse each of `refused`.
#[track_caller]
fn check(frozen: Value, accepted: Value, refused: Value) {
    for (values, is_accepted) in [(accepted, true), (refused, false)] {
        for seen in values.as_array().unwrap() {
            let differences = judge(&frozen, seen).differences;
            assert_eq!(differences.is_empty(), is_accepted, "{seen} against {frozen}: {differences:?}");
            let fits =
                in_scene(|scene| Matcher::fits(&pattern(&frozen), seen, scene, &mut Learned::default()));
            assert_eq!(fits, is_accepted, "whether {seen} fits {frozen}");
        }
    }
}

/// The kind and the path of each difference between two bodies.
fn report(frozen: Value, seen: Value) -> Vec<String> {
    let differences = judge(&json!({ "body": frozen }), &json!({ "body": seen })).differences;
    differences.iter().map(|difference| format!("{:?} {}", difference.kind, difference.path)).collect()
}

#[test]
fn a_literal_takes_only_its_own_value_and_type() {
    check(json!(2), json!([2, 2.0]), json!([3, "2", null, [2]]));
    check(json!(null), json!([null]), json!([false, 0, ""]));
    check(json!("a"), json!(["a"]), json!(["A", "a ", "", null]));
}

#[test]
fn a_bound_symbol_takes_only_its_value_in_its_form() {
    check(json!("${user:ann as number}"), json!([7]), json!([8, 77, "7"]));
    check(json!("/u/${user:ann}"), json!(["/u/7"]), json!(["/u/8", "/u/77", "/u/", "/v/7"]));
    check(json!("${user:ann, padded 3}"), json!(["007"]), json!(["7", "0007", "008"]));
    check(json!("${tag:odd, url-encoded}"), json!(["a%20b%26c", "a+b%26c"]), json!(["a b&c"]));
    check(json!("${tag:odd, upper case}"), json!(["A B&C"]), json!(["a b&c"]));
}

#[test]
fn a_generated_symbol_takes_any_positive_id_and_then_keeps_it() {
    check(json!("${task#1 as number}"), json!([1, 4711]), json!([0, -1, 1.5]));
    check(json!(["${task#1 as number}", "/t/${task#1}"]), json!([[5, "/t/5"]]), json!([[5, "/t/6"]]));
}

#[test]
fn two_things_of_one_kind_need_two_ids_unless_they_may_be_equal() {
    let (frozen, seen) = (json!(["${task#1 as number}", "${task#2 as number}"]), json!([5, 5]));
    let judgement = judge(&frozen, &seen);
    assert_eq!(judgement.collisions, [Symbol::new("task#1"), Symbol::new("task#2")]);
    assert_eq!(judgement.differences[0].sides, None);
    let (frozen, may_equal) = (pattern(&frozen), [Symbol::new("task#2")]);
    let allowed =
        in_scene(|scene| Matcher::judge(&frozen, &seen, scene, &mut Learned::default(), &may_equal));
    assert_eq!(allowed.unwrap().differences, []);
    assert!(report(json!(["${task#1 as number}", "${note#1 as number}"]), seen).is_empty());
}

#[test]
fn a_random_value_may_not_come_twice_even_for_another_kind() {
    let frozen = json!(["${token#1, 8 hex}", "${key#1, 8 hex}"]);
    assert!(report(frozen.clone(), json!(["0badcafe", "deadbeef"])).is_empty());
    assert_eq!(report(frozen, json!(["0badcafe", "0badcafe"])), ["Changed $[1]"]);
}

#[test]
fn a_piece_of_a_token_is_checked_even_if_it_comes_first() {
    let frozen = json!({"a": "${token#1, 8 hex, last 4}", "b": "${token#1, 8 hex}"});
    assert!(report(frozen.clone(), json!({"a": "cafe", "b": "0badcafe"})).is_empty());
    assert_eq!(report(frozen, json!({"a": "0bad", "b": "0badcafe"})), ["Changed $.a"]);
}

#[test]
fn noise_keeps_its_shape() {
    let uuid = "123e4567-e89b-42d3-a456-426614174000";
    check(json!("${any uuid}"), json!([uuid]), json!([uuid.to_uppercase(), uuid[1..], ""]));
    check(json!("${any 4-6 hex}"), json!(["00ff", "00ff00"]), json!(["0ff", "00ff000", "00FF"]));
    check(json!("${any integer as number}"), json!([0, -3]), json!([0.5, "0"]));
    check(json!("<${any text}>"), json!(["<a>", "<a> <b>"]), json!(["<>", "<a\nb>"]));
}

#[test]
fn an_origin_is_the_instance_under_any_of_its_names() {
    let refused =
        json!(["http://127.0.0.1:8001/a", "https://127.0.0.1:8000/a", "http://old.example/a", "/a"]);
    check(json!("${origin}/a"), json!(["http://127.0.0.1:8000/a", "http://localhost:8000/a"]), refused);
}

#[test]
fn a_time_keeps_its_anchor_format_and_zone() {
    check(json!("${now, unix seconds as number}"), json!([NOW, NOW + 1]), json!([NOW - 3600, NOW * 1000]));
    check(json!("${seed, unix seconds as number}"), json!([NOW - 3600]), json!([NOW]));
    check(json!("${today+1d, '%Y-%m-%d'}"), json!(["2026-03-11"]), json!(["2026-03-10", "11.03.2026"]));
    check(
        json!("${now, '%Y-%m-%dT%H:%M:%S%:z', in +02:00}"),
        json!(["2026-03-10T14:00:00+02:00"]),
        json!(["2026-03-10T12:00:00+00:00", "2026-03-10T12:00:00+02:00"]),
    );
}

#[test]
fn elapsed_time_and_ages_are_no_longer_than_the_run() {
    check(json!("${elapsed seconds, anchor now as number}"), json!([0, 2]), json!([-1, 60]));
    check(json!("${age}"), json!(["5 seconds ago"]), json!(["3 days ago", "soon"]));
}

#[test]
fn an_ambiguous_hole_takes_each_reading_but_the_same_in_every_row() {
    check(json!("${user:ann | 1 as number}"), json!([7, 1]), json!([8]));
    let frozen = json!([{"by": "${user:ann | 1 as number}"}, {"by": "${user:bob | 2 as number}"}]);
    assert!(report(frozen.clone(), json!([{"by": 7}, {"by": 8}])).is_empty());
    assert!(report(frozen.clone(), json!([{"by": 1}, {"by": 2}])).is_empty());
    assert_eq!(report(frozen, json!([{"by": 7}, {"by": 2}])), ["Changed $[1].by"]);
}

#[test]
fn narrowing_drops_the_refuted_readings_of_each_hole_where_it_stands() {
    let frozen = json!({
        "rows": {"${unordered}": ["${user:ann | 1 as number}", "${user:bob | 2 as number}"]},
        "text": {"${prose}": ["a ${user:ann | 1}", "b ${user:ann | 1} ${user:bob | 8}"]},
        "${user:bob | 2}": {"${optional}": "${user:ann | 1}"},
    });
    let mut narrowed = pattern(&frozen);
    judge(&frozen, &json!({"rows": [2, 7], "text": "a 1\nb 7 8", "8": "1"})).narrow(&mut narrowed);
    let expected = json!({
        "rows": {"${unordered}": ["${user:ann as number}", 2]},
        "text": {"${prose}": ["a 1", "b ${user:ann} ${user:bob | 8}"]},
        "${user:bob}": {"${optional}": "1"},
    });
    assert_eq!(narrowed.to_json(), expected);
}

#[test]
fn a_map_has_just_its_keys_unless_it_is_open_or_they_are_optional() {
    check(json!({"a": 1}), json!([{"a": 1}]), json!([{}, {"a": 2}, {"a": 1, "b": null}, [1]]));
    check(json!({"${at least}": {"a": 1}}), json!([{"a": 1, "b": 2}]), json!([{"b": 2}]));
    check(json!({"a": {"${optional}": 1}}), json!([{}, {"a": 1}]), json!([{"a": null}, {"b": 1}]));
    assert_eq!(report(json!({"a": 1, "b": 2}), json!({"a": 1, "c": 2})), ["Missing $.b", "Extra $.c"]);
}

#[test]
fn keys_with_holes_pair_by_their_values() {
    check(
        json!({"${task#1}": "a", "${task#2}": "b", "${user:ann}": "c"}),
        json!([{"7": "c", "5": "b", "6": "a"}]),
        json!([{"8": "c", "5": "b", "6": "a"}, {"7": "c", "5": "b"}, {"7": "c", "4": "a", "5": "b", "6": "a"}]),
    );
}

#[test]
fn rules_free_a_value_or_all_but_its_type() {
    check(json!({"a": "${ignored}"}), json!([{}, {"a": [1]}]), json!([{"b": 1}]));
    check(json!({"a": "${type number}"}), json!([{"a": 9}]), json!([{}, {"a": "9"}]));
}

#[test]
fn an_encoded_value_is_matched_inside_its_wrapping() {
    let frozen = json!({"${json}": {"id": "${user:ann as number}"}});
    check(frozen, json!([r#"{ "id": 7 }"#]), json!([r#"{"id": 8}"#, "id", {"id": 7}]));
    check(json!({"${base64}": "user ${user:ann}"}), json!(["dXNlciA3"]), json!(["dXNlciA4", "user 7"]));
    let token = json!({"${jwt}": {"header": {}, "claims": {"a": 1}, "signature": "${any text}"}});
    check(token, json!(["e30.eyJhIjoxfQ.sig"]), json!(["e30.e30.sig", "e30.eyJhIjoxfQ"]));
}

#[test]
fn prose_may_break_its_lines_anywhere_but_keeps_its_words() {
    check(
        json!({"${prose}": ["Task ${user:ann}", "is done"]}),
        json!(["Task 7\nis done", "Task\n7 is\ndone", "Task 7is done"]),
        json!(["Task 8\nis done", "Task 7", "Task 7\nis done\ntoo", "is done\nTask 7"]),
    );
}

#[test]
fn only_the_lines_that_differ_are_reported() {
    let differences = judge(&json!({"${prose}": ["a", "b", "c", "d"]}), &json!("a\nx\ny\nc\nd")).differences;
    let words: Vec<_> = differences.iter().map(|it| (it.expected.as_str(), it.actual.as_str())).collect();
    assert_eq!(words, [("b", "x\ny")]);
}

#[test]
fn each_order_of_a_list_frees_just_what_it_says() {
    check(json!([1, 2]), json!([[1, 2]]), json!([[2, 1], [1], [1, 2, 2]]));
    check(json!({"${unordered}": [1, 1, 2]}), json!([[2, 1, 1]]), json!([[1, 2, 2], [1, 2], [1, 1, 2, 3]]));
    check(json!({"${among others}": [1, 1]}), json!([[3, 1, 2, 1]]), json!([[1, 2], []]));
    let [a, b, c] = [json!({"n": 1, "t": "a"}), json!({"n": 1, "t": "b"}), json!({"n": 2, "t": "c"})];
    check(json!({"${ascending by 'n'}": [a, b, c]}), json!([[b, a, c]]), json!([[c, a, b], [a, a, c]]));
}

#[test]
fn unordered_rows_are_paired_anew_when_the_first_choice_leaves_one_alone() {
    let link =
        |from: u8, to: u8| json!([format!("${{n#{from} as number}}"), format!("${{n#{to} as number}}")]);
    check(
        json!({"${unordered}": [link(1, 2), link(2, 3), link(3, 4)]}),
        json!([[[30, 40], [20, 30], [10, 20]]]),
        json!([[[30, 40], [20, 31], [10, 20]]]),
    );
}

#[test]
fn shuffled_rows_are_paired_within_the_budget() {
    // Trying each of these rows against each other would take six times the budget.
    let rows: Vec<_> = (0..5000).map(|n| json!({ "name": format!("row {n}") })).collect();
    let reversed: Value = rows.iter().rev().cloned().collect();
    assert_eq!(judge(&json!({ "${unordered}": rows }), &reversed).differences, []);
}

#[test]
fn one_mistake_in_a_list_is_one_difference() {
    let rows =
        |names: &str| -> Value { names.chars().map(|name| json!({"name": name, "done": true})).collect() };
    assert_eq!(report(rows("abcd"), rows("acd")), ["Missing $[1]"]);
    assert_eq!(report(rows("abcd"), rows("axbcd")), ["Extra $[1]"]);
    assert_eq!(report(rows("abcd"), rows("abcdb")), ["Twin $[4]"]);
    assert_eq!(report(rows("abcd"), rows("abxd")), ["Changed $[2].name"]);
    assert_eq!(report(rows("abcd"), rows("dabc")), ["Order $"]);
}

#[test]
fn a_wrong_status_comes_first() {
    let judgement = judge(&json!({"body": 1, "status": 200}), &json!({"body": 2, "status": 500}));
    let paths: Vec<_> = judgement.differences.iter().map(|it| it.path.to_string()).collect();
    assert_eq!(paths, ["status", "$"]);
}

#[test]
fn past_the_limit_one_difference_that_cannot_be_accepted_stands_for_the_rest() {
    let seen: Value = (0..1500).map(|n| (format!("k{n}"), n)).collect();
    let differences = judge(&json!({}), &seen).differences;
    assert_eq!(differences.len(), 1001);
    assert!(differences[999].sides.is_some() && differences[1000].sides.is_none());
}

#[test]
fn judging_learns_symbols_and_asking_whether_a_value_fits_does_not() {
    let (frozen, mut learned) = (pattern(&json!("${task#1 as number}")), Learned::default());
    in_scene(|scene| {
        assert!(Matcher::fits(&frozen, &json!(4), scene, &mut learned));
        assert_eq!(Matcher::judge(&frozen, &json!(5), scene, &mut learned, &[]).unwrap().differences, []);
        assert!(!Matcher::fits(&frozen, &json!(4), scene, &mut learned));
    });
    assert_eq!(learned.iter().collect::<Vec<_>>(), [(&Symbol::new("task#1"), "5")]);
}
