//! Rules overrule `record`, each at its own path.

use crate::support::*;

const MINE: &str = "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5c";

fn app(body: Value) -> App {
    App::new(move |request| match request.method.as_str() {
        "POST" => Reply::json(json!({"id": MINE})),
        _ => Reply::json(&body).header("X-Build", body["build"].as_str().unwrap_or("one")),
    })
}

fn with_rule(rule: &str) -> String {
    let rules =
        if rule.is_empty() { String::new() } else { format!(", rules: [{{ {rule}, reason: a test }}]") };
    probes(&[("ruled", &format!("{{ post: /a, bind: {{ 'row:mine': $.id }} }}, {{ get: /a{rules} }}"))])
}

/// Each rule that only loosens, with a value for `$.it` as recorded, one that it lets pass, and one that it does not.
fn loosening() -> [(&'static str, Value, Value, Option<Value>); 4] {
    [
        ("ignore", json!("x"), json!([1]), None),
        ("shape", json!({"v": "x"}), json!({"v": "y"}), Some(json!({"v": 1}))),
        ("unordered", json!(["x", "y"]), json!(["y", "x"]), Some(json!(["y", "y"]))),
        (
            "own",
            json!([{"id": "a"}, {"id": MINE}]),
            json!([{"id": MINE}, {"id": "b"}]),
            Some(json!([{"id": "a"}])),
        ),
    ]
}

#[test]
fn a_rule_that_loosens_holds_at_its_path_alone_whether_added_before_or_after_recording() {
    let check = |(kind, recorded, passes, fails): (&str, Value, Value, Option<Value>), before: bool| {
        let rule = with_rule(&format!("path: $.it, match: {kind}"));
        let with = |it: &Value, other: &str| app(json!({"it": it, "other": other}));
        let suite = Suite::new(&[("probes/a.yaml", &if before { rule.clone() } else { with_rule("") })]);
        suite.record(&with(&recorded, "same")).exits(0);
        suite.write("probes/a.yaml", rule);
        suite.replay(&with(&passes, "same")).exits(0);
        assert_eq!(suite.replay(&with(&passes, "changed")).exits(1).paths("ruled"), ["$.other"], "{kind}");
        fails.iter().for_each(|it| drop(suite.replay(&with(it, "same")).exits(1)));

        // What a rule kept out of a golden cannot come back without a recording.
        suite.write("probes/a.yaml", with_rule(""));
        suite.replay(&with(&passes, "same")).exits(if before { 3 } else { 1 });
    };
    std::thread::scope(|scope| {
        for before in [true, false] {
            for case in loosening() {
                scope.spawn(move || check(case, before));
            }
        }
    });
}

#[test]
fn a_suite_wide_rule_reaches_a_header_and_a_key_that_only_the_rewrite_has() {
    let suite = Suite::new(&[("probes/a.yaml", &with_rule(""))]);
    suite.record(&app(json!({}))).exits(0);
    let rewrite = app(json!({"build": "two"}));
    assert_eq!(suite.replay(&rewrite).exits(1).paths("ruled").len(), 2);
    let rule = |place| format!("[[rules]]\n{place}\nmatch = 'ignore'\nreason = 'it names the build'\n");
    suite.write(
        "yardstick.toml",
        format!("format = 1\n{}{}", rule("header = 'X-Build'"), rule("path = '$..build'")),
    );
    suite.replay(&rewrite).exits(0);
}

#[test]
fn a_literal_rule_keeps_a_number_from_being_taken_for_an_id() {
    let app = |id: u32, it: u32| App::new(move |_| Reply::json(json!({"id": id, "row_id": it})));
    let steps = "{ post: /a, bind: { 'row:mine': $.id }, rules: [{ path: $.row_id, match: literal, reason: a code }] }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("ruled", steps)]))]);
    suite.record(&app(501, 501)).exits(0);
    suite.replay(&app(502, 501)).exits(0);
    assert_eq!(suite.replay(&app(502, 502)).exits(1).paths("ruled"), ["$.row_id"]);
}

#[test]
fn an_id_rule_frees_a_number_and_keeps_its_type() {
    let suite = Suite::new(&[("probes/a.yaml", &with_rule("path: $.it, match: id, kind: shelf"))]);
    suite.record(&app(json!({"it": 7}))).exits(0);
    suite.replay(&app(json!({"it": 8}))).exits(0);
    assert_eq!(suite.replay(&app(json!({"it": "8"}))).exits(1).paths("ruled"), ["$.it"]);
}

#[test]
fn a_time_rule_makes_an_odd_offset_move_with_the_clock() {
    let app = |days: i64, ahead: i64| {
        App::new(move |_| {
            let now = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days);
            Reply::json(json!({"it": now.as_second() + ahead}))
                .header("Date", now.strftime("%a, %d %b %Y %T GMT"))
        })
    };
    let suite = Suite::new(&[(
        "probes/a.yaml",
        &probes(&[("ruled", "{ post: /a, rules: [{ path: $.it, match: time, reason: an expiry }] }")]),
    )]);
    suite.record(&app(0, 1_234_567)).exits(0);
    suite.replay(&app(40, 1_234_567)).exits(0);
    assert_eq!(suite.replay(&app(40, 1_334_567)).exits(1).paths("ruled"), ["$.it"]);
}

#[test]
fn a_rule_that_needs_the_recorded_value_makes_its_golden_stale_and_an_idle_one_is_named() {
    let (suite, app) =
        (Suite::new(&[("probes/a.yaml", &with_rule("path: $.typo, match: ignore"))]), app(json!({"it": 7})));
    suite.record(&app).exits(0).says("`ignore $.typo` selects nothing");
    for kind in ["literal", "time", "id, kind: shelf"] {
        suite.write("probes/a.yaml", with_rule(&format!("path: $.it, match: {kind}")));
        suite.replay(&app).exits(3).says("older than its rules");
    }
}

#[test]
fn an_own_rule_that_leaves_no_row_to_check_is_no_pass() {
    let (suite, app) = (Suite::new(&[("probes/a.yaml", &with_rule(""))]), app(json!({"it": [{"id": "a"}]})));
    suite.record(&app).exits(0);
    suite.write("probes/a.yaml", with_rule("path: $.it, match: own"));
    suite.replay(&app).exits(3).says("leaves no row to check");
}

#[test]
fn thousands_of_shuffled_rows_match_and_a_changed_one_is_known_by_its_id() {
    let rows = |seed: u64, last: &'static str| {
        let row = |n: usize| json!({"id": n + 1, "name": format!("item-{n}"), "note": if n == 2999 { last } else { "" }});
        let mut rows: Vec<_> = (0..3000).map(row).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut rows);
        App::new(move |_| Reply::json(json!(rows)))
    };
    let step = "{ get: /items, rules: [{ path: $, match: unordered, reason: it has no order }] }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("rows", step)]))]);
    suite.record(&rows(1, "")).exits(0);
    suite.replay(&rows(2, "")).exits(0);
    let run = suite.replay(&rows(2, "changed")).exits(1).says("changed");
    assert!(matches!(&run.paths("rows")[..], [path] if path.ends_with("].note")), "{run}");
}
