//! Targets that are running already.

use std::sync::Barrier;

use crate::support::*;
use crate::{app, recorded};

#[test]
fn the_flag_overrules_the_environment_which_overrules_the_suite() {
    let (suite, old, new) = (recorded(), app("old"), app("new"));
    suite.write(
        "yardstick.toml",
        format!("format = 1\n[target]\nbase_url = '{}'\nreset = 'touch reset'\n", old.url),
    );
    let from_environment = suite.copy().env("YARDSTICK_BASE_URL", &new.url);
    from_environment.run(&["replay"]).exits(1);
    from_environment.replay(&old).exits(0);
    assert!(!from_environment.path("reset").exists(), "the suite's reset is for the suite's instance alone");
    suite.run(&["replay"]).exits(0);
    assert!(suite.path("reset").exists());
}

#[test]
fn reset_runs_before_each_pass_and_its_failure_is_exit_3() {
    let (suite, app) = (recorded(), app("old"));
    let with_reset = |command, reset| suite.run(&[command, "--base-url", &app.url, "--reset", reset]);
    with_reset("record", "echo $YARDSTICK_BASE_URL >> resets").exits(0).says("replayed in another order");
    assert_eq!(suite.read("resets"), format!("{}\n", app.url).repeat(app.requests_to("/seed").len()));
    assert_eq!(app.requests_to("/seed").len(), 3);
    with_reset("replay", "echo no database; exit 7")
        .exits(3)
        .says("reset command failed")
        .says("| no database");
    assert_eq!(app.requests_to("/seed").len(), 3);
}

#[test]
fn several_base_urls_are_each_seeded_once() {
    let (suite, apps) = (recorded(), [app("old"), app("old"), app("old")]);
    let flags = apps.iter().flat_map(|app| ["--base-url", &app.url]);
    let arguments: Vec<_> = ["record"].into_iter().chain(flags).collect();
    suite.run(&arguments).exits(0).says("calibrated on fresh instances, and replayed");
    assert_eq!(apps.map(|app| app.requests_to("/seed").len()), [1, 1, 1]);
}

#[test]
fn wait_outlasts_a_gateway_whose_app_is_still_starting() {
    let app = App::with_state(0, |polls, request| {
        *polls += usize::from(request.path == "/health");
        let word = if request.path == "/two" { "old" } else { "same" };
        if *polls < 3 { Reply::empty(503) } else { Reply::json(json!({"word": word})) }
    });
    let suite = recorded();
    suite.write("yardstick.toml", "format = 1\n[target]\nready_path = '/health'\n");
    suite.run(&["replay", "--base-url", &app.url, "--wait", "60s"]).exits(0);
}

#[test]
fn two_replays_of_one_suite_run_at_once() {
    static BOTH_BEGAN: Barrier = Barrier::new(2);
    let app = |word: &'static str| {
        App::new(move |request| {
            if request.path == "/one" {
                BOTH_BEGAN.wait();
            }
            Reply::json(json!({"word": if request.path == "/two" { word } else { "same" }}))
        })
    };
    let (suite, apps) = (recorded(), [app("old"), app("new")]);
    let running =
        apps.each_ref().map(|app| suite.start(&["replay", "--base-url", &app.url, "--reset", "true"]));
    assert_eq!(running.map(|running| running.finish().code), [0, 1]);
    assert_eq!(suite.files(".yardstick/logs").len(), 2);
}
