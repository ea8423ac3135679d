//! The Isso example, replayed on the Python app that it was recorded on.

mod support;

use std::path::Path;

use support::{Suite, skip};

const PROGRAM: &str = "/var/tmp/yardstick-isso-0.14.0/bin/isso";

#[test]
fn the_captured_and_amplified_suite_is_green_on_the_python_app() {
    let suite = Suite::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/isso"));
    suite.run(&["check"]).exits(0);
    if !Path::new(PROGRAM).exists() {
        return skip(&format!("{PROGRAM} is missing; .ci/setup installs it"));
    }
    let start = format!("bash start.sh {PROGRAM}");
    let run = suite.run(&["replay", "--legacy", "--start", &start]).exits(0);
    assert!(run.ids().iter().filter(|id| id.starts_with("probes/amplified/")).count() >= 10, "{run}");
}
