//! Exit codes, and that green must be earned.

use crate::support::*;
use crate::{GOLDEN_OF_TWO, app, recorded};

#[test]
fn the_same_behaviour_is_exit_0_with_every_test_in_file_order() {
    let suite = recorded();
    let run = suite.replay(&app("old")).exits(0);
    assert_eq!(run.ids(), ["seed", "snapshot", "probes/a: one", "probes/deep/b: two"]);
    assert_eq!((&run.report["format"], &run.report["verdict"]), (&json!(1), &json!("pass")));
    suite.run(&["check"]).exits(0);
}

#[test]
fn a_difference_is_exit_1_with_its_place_and_a_command_to_see_it_again() {
    let run = recorded().replay(&app("new")).exits(1);
    assert_eq!((run.verdict("one"), run.report["verdict"].as_str()), ("pass", Some("differs")));
    assert_eq!(run.differences("two"), [("$.word", "\"old\"", "\"new\"")]);
    run.says("--> probes/deep/b.yaml:2  get /two").says("--only 'probes/deep/b: two'");
}

#[test]
fn bad_usage_is_exit_2() {
    let (suite, app) = (recorded(), app("old"));
    for (arguments, said) in [
        (&[][..], "there is no target"),
        (&["--base-url", "127.0.0.1:80"], "write it like"),
        (&["--base-url", &app.url, "--base-url", &app.url], "comes twice"),
        (&["--base-url", &app.url, "--start", "true"], "cannot be used with"),
        (&["--base-url", &app.url, "--report", "pdf=a.pdf"], "json"),
        (&["--base-url", &app.url, "--store", "main=sqlite:a.db"], "no store `main`"),
        (&["--base-url", &app.url, "--suite", "nowhere"], "has no yardstick.toml"),
    ] {
        suite.run(&[&["replay"], arguments].concat()).exits(2).says(said);
    }
    yardstick(&["check"]).exits(2).says("yardstick init");
    assert!(app.requests().is_empty());
}

#[test]
fn an_unreachable_target_is_exit_3_and_replaces_an_earlier_green_report() {
    let (suite, (url, _socket)) = (recorded(), closed_port());
    suite.run(&["replay", "--base-url", &app("old").url, "--report", "json=out/r.json"]).exits(0);
    suite.run(&["replay", "--base-url", &url, "--report", "json=out/r.json"]).exits(3).says("--wait");
    assert_eq!(suite.read("out/r.json").parse::<Value>().unwrap()["verdict"], "no-verdict");
    suite.run(&["record", "--base-url", &url, "--wait", "100ms"]).exits(3).says("within 100ms");
}

#[test]
fn nothing_selected_is_exit_3() {
    let (suite, app) = (recorded(), app("old"));
    suite.run(&["replay", "--base-url", &app.url, "--only", "deep"]).exits(3).says("try '*deep*'");
    suite.run(&["replay", "--base-url", &app.url, "--only", "*one", "--only", "typo"]).exits(3);
    let empty = Suite::new(&[("probes/a.yaml", "probes:\n")]);
    for run in [empty.replay(&app), empty.record(&app), empty.run(&["check"])] {
        run.exits(3).says("has no tests");
    }
}

#[test]
fn a_missing_or_stale_golden_is_exit_3_unless_another_test_differs() {
    let (missing, stale) = (recorded(), recorded());
    std::fs::remove_file(missing.path("golden/probes/a/one.json")).unwrap();
    stale.edit("probes/a.yaml", "/one", "/one?all");
    for (suite, reason) in [(missing, "it has no golden"), (stale, "older than its steps")] {
        let run = suite.replay(&app("old")).exits(3).says(reason);
        assert_eq!((run.verdict("one"), run.verdict("two")), ("no-verdict", "pass"));
        suite.run(&["check"]).exits(3).says(reason);
        suite.replay(&app("new")).exits(1);
    }
}

#[test]
fn an_unreadable_golden_is_exit_2() {
    let suite = recorded();
    let whole = suite.read(GOLDEN_OF_TWO);
    for broken in ["", "{}", &whole[..whole.len() / 2], &format!("<<<<<<< HEAD\n{whole}")] {
        suite.write(GOLDEN_OF_TWO, broken);
        suite.replay(&app("old")).exits(2).says(GOLDEN_OF_TWO);
        suite.run(&["check"]).exits(2).says("restore it");
    }
}

#[test]
fn a_golden_that_was_edited_to_match_is_exit_4() {
    let suite = recorded();
    suite.edit(GOLDEN_OF_TWO, "\"old\"", "\"new\"");
    assert_eq!(suite.replay(&app("new")).exits(4).verdict("two"), "pass");
}

#[test]
fn another_tests_golden_is_no_pass() {
    let suite = recorded();
    suite.write(GOLDEN_OF_TWO, suite.read("golden/probes/a/one.json"));
    assert_eq!(suite.replay(&app("same")).exits(3).verdict("two"), "no-verdict");
}

#[test]
fn only_selects_by_glob_and_the_seed_always_runs() {
    let (suite, app) = (recorded(), app("old"));
    let run = suite.run(&["replay", "--base-url", &app.url, "--only", "probes/*tw?"]).exits(0);
    assert_eq!(run.ids(), ["seed", "probes/deep/b: two"]);
    assert!(app.requests_to("/one").is_empty() && app.requests_to("/snapshot").is_empty());
    let run = suite.run(&["replay", "--base-url", &app.url, "--only", "*one", "--only", "snapshot"]).exits(0);
    assert_eq!(run.ids(), ["seed", "snapshot", "probes/a: one"]);
}

#[test]
fn a_report_on_standard_output_is_all_that_is_there() {
    let run = recorded().run(&["replay", "--base-url", &app("new").url, "--report", "json=-"]).exits(1);
    assert_eq!(run.stdout.parse::<Value>().unwrap()["verdict"], "differs");
    assert!(run.stderr.contains("DIFFERS"));
}
