//! `capture --webdriver` on the demo's app.

use crate::rig::{PYTHON, demo_command, demo_suite, repository, turn};
use crate::support::Suite;

/// As a person might have mended it. The conversion would name this field by its role.
const MENDED: &str = "# Ours.\n- selector: \"css #q\"\n  locator: { label: Filter }\n";

#[test]
fn tests_that_share_a_browser_become_flows_with_identities_symbols_and_the_kept_locators() {
    let Some(_turn) = turn(1) else { return };
    let (suite, old) = (demo_suite(), repository("cli/tests/conversion/old_board.py"));
    suite.write("conversion/locators.yaml", MENDED.replace('\n', "\r\n"));
    let run =
        suite.run(&["capture", "--webdriver", "--no-mutate", "--", PYTHON, &old.to_string_lossy()]).exits(0);
    let run = run
        .says("NOT PASSED  test_3_is_broken")
        .says("2 passed in the old suite, 2 became flows, 2 recorded");
    run.says("1 left: a flow runs no scripts")
        .says("1 reused")
        .says("BOB_PASSWORD")
        .never_says("demo-bob-password");

    let flows = suite.read("flows/webdriver.yaml");
    for expected in [
        "as: bob-browser\n",
        "goto: /board/${project:Web}",
        "option: High",
        "goto: /tasks/${task:new}",
        "fill: { label: Filter }",
        "gone: { role: link, name: Audit pages }",
    ] {
        assert!(flows.contains(expected), "no {expected:?} in\n{flows}");
    }
    assert!(!flows.contains("test_3"), "{flows}");
    let kept = suite.read("conversion/locators.yaml");
    assert!(kept.starts_with(MENDED) && kept.contains("link text New task"), "{kept}");
    suite
        .run(&["next", "--gap"])
        .exits(0)
        .says("# Finish converting `test_2_filter`")
        .says("typeof doFilter");

    // The rewrite has other markup and other ids, so no selector of the old suite would find anything there.
    let suite = suite.env("BOB_PASSWORD", "demo-bob-password");
    suite.run(&["replay", "--start", &demo_command("faithful")]).exits(0);
}

#[test]
fn a_run_that_collects_no_test_is_no_verdict_and_a_wrong_kept_locator_is_named() {
    let Some(_turn) = turn(1) else { return };
    let suite = demo_suite();
    suite.run(&["capture", "--webdriver", "--", "true"]).exits(3).says("no test came through the tap");
    assert!(suite.files("flows").is_empty() && suite.files("conversion").is_empty());
    suite.write("conversion/locators.yaml", "- selector: a\n  locator: { css: a }\n");
    suite.run(&["capture", "--webdriver", "--", "true"]).exits(2).says("conversion/locators.yaml:2");
    Suite::new(&[]).run(&["capture", "--no-record"]).exits(2).says("go with `--webdriver`");
}
