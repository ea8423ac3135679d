//! The Gitea example, recorded on one release, replayed on the next.

mod support;

use std::path::{Path, PathBuf};

use support::{Suite, skip};

#[test]
fn the_suite_recorded_on_one_release_is_green_on_the_next() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/gitea");
    let prefix = std::env::var_os("YARDSTICK_TEST_GITEA")
        .map_or("/var/tmp/yardstick-gitea-1.25.5".into(), PathBuf::from);
    let program = prefix.join("bin/gitea");
    let suite = Suite::copy_of(&example).env("GITEA", &program.to_string_lossy());
    suite.run(&["check"]).exits(0).says("(0 of them ids), 1 under a rule");
    if !program.exists() {
        return skip(&format!("{} is missing; .ci/setup installs it", program.display()));
    }
    let run = suite.run(&["replay", "--start", "bash start.sh", "--wait", "3m", "--jobs", "2"]).exits(0);
    let count = |layer: &str| run.ids().iter().filter(|id| id.starts_with(layer)).count();
    assert!(count("probes/") >= 40 && count("flows/") >= 15, "{:?}", run.ids());
}
