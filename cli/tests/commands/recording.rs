//! What `record` and `init` write, and what they leave alone.

use crate::support::*;
use crate::{GOLDEN_OF_TWO, app, recorded};

#[test]
fn recording_again_changes_no_byte_and_a_dry_run_only_shows_a_change() {
    let suite = recorded();
    let before = suite.files("golden");
    suite.record(&app("old")).exits(0).says("0 changed");
    let run = suite.run(&["record", "--dry-run", "--base-url", &app("new").url]).exits(0);
    run.says(&format!("changed {GOLDEN_OF_TWO}")).says("\"old\"").says("\"new\"").says("1 changed");
    assert_eq!(suite.files("golden"), before);
}

#[test]
fn recording_one_test_leaves_the_others_goldens_alone() {
    let suite = recorded();
    suite.edit("probes/a.yaml", "/one", "/one?all");
    suite.run(&["record", "--only", "*one", "--base-url", &app("new").url]).exits(0);
    suite.replay(&app("old")).exits(0);
}

#[test]
fn stale_records_only_what_has_no_current_golden() {
    let (suite, new) = (recorded(), app("new"));
    suite.run(&["record", "--stale", "--base-url", &new.url]).exits(0).says("every golden is current");
    suite.edit("probes/a.yaml", "/one", "/one?all");
    suite.run(&["record", "--stale", "--base-url", &new.url]).exits(0).says("1 changed");
    assert!(new.requests_to("/two").is_empty());
    suite.replay(&app("old")).exits(0);
    suite.run(&["record", "--stale", "--only", "*none", "--base-url", &new.url]).exits(3);
}

#[test]
fn an_orphan_is_reported_and_removed_only_by_prune() {
    let (suite, app) = (recorded(), app("old"));
    suite.edit("probes/deep/b.yaml", "\"two\"", "renamed");
    let orphan = format!("{GOLDEN_OF_TWO} is an orphan");
    suite.record(&app).exits(0).says(&orphan);
    suite.run(&["check"]).says(&orphan);
    suite.run(&["record", "--prune", "--only", "*one", "--base-url", &app.url]).exits(0);
    assert!(!suite.path(GOLDEN_OF_TWO).exists());
    suite.run(&["check"]).exits(0).never_says("orphan");
}

#[test]
fn an_interrupted_or_failed_recording_leaves_the_old_goldens_whole() {
    let suite = recorded();
    let before = suite.files("golden");
    let changed = |last: fn() -> Reply| {
        App::new(move |request| if request.path == "/two" { last() } else { Reply::text("changed") })
    };
    let stalls = changed(Reply::never);
    let running = suite.start(&["record", "--base-url", &stalls.url]);
    eventually("the last test began", || !stalls.requests_to("/two").is_empty());
    running.interrupt();
    running.finish().exits(130);
    suite.record(&changed(Reply::hang_up)).exits(1).says("nothing was written");
    assert_eq!(suite.files("golden"), before);
}

#[test]
fn the_sample_probe_is_not_left_beside_real_ones() {
    let outer = Suite::new(&[("old/probes/mine.yaml", "probes: []\n")]);
    outer.run(&["init", "old"]).exits(0).never_says("first.yaml");
    outer.run(&["init", "new"]).exits(0).says("first.yaml");
    let app = app("old");
    let curl = "curl -s $YARDSTICK_PROXY_URL/one";
    outer.run(&["capture", "--suite", "new", "--base-url", &app.url, "--", "sh", "-c", curl]).exits(0);
    assert!(!outer.path("new/probes/first.yaml").exists());
}

#[test]
fn init_writes_a_suite_that_records_as_it_is_and_never_overwrites_one() {
    let (outer, app) = (Suite::new(&[("new/seed.yaml", "seed: [get: /mine]\n")]), app("old"));
    outer.run(&["init", "new", "--base-url", &app.url]).exits(0).says("yardstick record --suite new");
    assert_eq!(outer.read("new/seed.yaml"), "seed: [get: /mine]\n");
    outer.run(&["record", "--suite", "new"]).exits(0);
    Run::of(outer.command(&["replay"]).current_dir(outer.path("new/probes"))).exits(0);
    assert_eq!(outer.read("new/.yardstick/.gitignore"), "*\n");
    outer.run(&["init", "new"]).exits(2).says("holds a suite already");
    outer.run(&["init", "bare"]).exits(0);
    outer.run(&["check", "--suite", "bare"]).exits(3).says("1 to be recorded");
}
