//! What the first release stored opens whole, and means the same.

use std::process::Command;

use regex::Regex;

use crate::support::*;
use crate::{FIRST_ID, app, fixture, suite};

/// The keys that `review --list` gave for the rewrite's differences. The first is that of a 500. The
/// wrong link's is left out, since its key takes in the target's port.
const GROUP_KEYS: [&str; 16] = [
    "c82556", "9186e2", "c9727a", "44c8fb", "76143a", "7bd2e3", "cb755a", "790978", "69cc3d", "12d4b0",
    "e1666b", "fef115", "036025", "40d019", "e4b6ce", "d2acea",
];

fn stored(name: &str) -> String {
    std::fs::read_to_string(fixture("stored").join(name)).unwrap()
}

/// Asserts that `now` has each field of `then` with the same value, apart from durations and ports.
fn assert_keeps(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (key, value) in then {
                let kept = now.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                if key != "duration_ms" {
                    assert_keeps(value, kept, &format!("{path}.{key}"));
                }
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (index, (value, kept)) in then.iter().zip(now).enumerate() {
                assert_keeps(value, kept, &format!("{path}[{index}]"));
            }
        }
        (Value::String(then), Value::String(now)) if then.contains("127.0.0.1") => {
            let address = Regex::new(r"127\.0\.0\.1:\d+").unwrap();
            assert_eq!(address.replace_all(then, ""), address.replace_all(now, ""), "at {path}");
        }
        _ => assert_eq!(then, now, "at {path}"),
    }
}

/// The JSON report of a replay of the rewrite: verdicts, differences, failure signatures, causes, coverage.
fn stored_report() -> Value {
    serde_json::from_str(&stored("report.json")).unwrap()
}

#[test]
fn its_goldens_pass_the_legacy_app_and_find_the_same_differences_in_the_rewrite() {
    suite().run(&["check"]).exits(0);
    assert_eq!(suite().replay(&app::legacy(FIRST_ID)).exits(0).ids().len(), 8);
    assert_keeps(&stored_report(), &suite().replay(&app::rewrite(FIRST_ID)).exits(1).report, "$");
}

#[test]
fn its_accepted_differences_apply_on_an_instance_with_other_ids() {
    let run = suite().replay(&app::rewrite(400));
    assert_eq!((run.verdict("settings"), &run.test("settings")["accepted"]), ("pass", &json!(2)));
}

#[test]
fn its_mutation_results_are_still_current() {
    suite().run(&["coverage"]).exits(0).says("4 of 4 covered, 3 proven");
}

#[test]
fn its_shard_reports_merge_with_each_other_and_with_one_of_today() {
    let suite = suite();
    let merged = || {
        suite.run(&["merge", "1.json", "2.json", "--report", "json=merged.json"]).exits(1);
        serde_json::from_str(&suite.read("merged.json")).unwrap()
    };
    // Where a frozen number differs, the first release signs a merged failure otherwise than a replayed one.
    let mut expected = stored_report();
    expected["tests"][1].as_object_mut().unwrap().remove("signature");
    expected["tests"][4].as_object_mut().unwrap().remove("signature");
    suite.write("1.json", stored("shard-1.json"));
    suite.write("2.json", stored("shard-2.json"));
    assert_keeps(&expected, &merged(), "$");

    let app = app::rewrite(FIRST_ID);
    suite.run(&["replay", "--base-url", &app.url, "--shard", "2/2", "--report", "json=2.json"]).exits(1);
    assert_keeps(&expected, &merged(), "$");
}

/// Accepts the stored groups from the latest replay, after which only the test with the 500 still differs.
fn accept_by_the_stored_keys(suite: &Suite) {
    let listed = suite.run(&["review", "--list"]);
    for key in GROUP_KEYS {
        assert!(listed.stdout.contains(key), "{key} is no group: {listed}");
    }
    for key in &GROUP_KEYS[1..] {
        suite.run(&["accept", key, "--reason", "It is meant"]).exits(0);
    }
    suite.run(&["accept", "--path", "$.links*", "--reason", "It is meant"]).exits(0);
    let run = suite.replay(&app::rewrite(FIRST_ID)).exits(1);
    assert_eq!((&run.report["counts"]["pass"], run.verdict("add a note")), (&json!(7), "differs"));
}

#[test]
fn its_last_run_can_be_accepted_from_with_no_new_replay() {
    let suite = suite();
    suite.write(".yardstick/last-run.json", stored("last-run.json"));
    suite.run(&["next"]).says("Read notes (notes.read)").says("[c82a94ed]");
    accept_by_the_stored_keys(&suite);
}

#[test]
fn its_group_keys_name_the_same_groups_after_a_new_replay() {
    let suite = suite();
    suite.replay(&app::rewrite(FIRST_ID)).exits(1);
    accept_by_the_stored_keys(&suite);
}

#[test]
fn a_drive_knows_the_failure_in_its_journal_when_it_comes_again() {
    let (suite, app) = (suite(), app::rewrite(FIRST_ID));
    for line in [
        "init --quiet --initial-branch main",
        "config user.name test",
        "config user.email test@example.invalid",
        "config commit.gpgsign false",
        "add --all",
        "commit --quiet --message work",
    ] {
        assert!(
            Command::new("git").current_dir(suite.root()).args(line.split(' ')).status().unwrap().success()
        );
    }
    suite.write(".git/yardstick/drive.json", stored("drive.json"));
    suite
        .run(&["drive", "--base-url", &app.url, "--reset", "true", "--agent", "true"])
        .exits(1)
        .says("attempt 2 at Read notes")
        .never_says("attempt 1 at Read notes")
        .never_says("attempt 3")
        .says("### Blocked: Read notes (notes.read)\n\nGiven up after the same failure twice");
}
