//! The whole way on a real app: from Selenium to flows, and on to Playwright Test.

use std::path::{Path, PathBuf};

use crate::rig::{Instance, PYTHON, playwright, repository, turn};
use crate::support::{Suite, skip};

const PASSWORD: &str = "example-user-password";

#[test]
fn a_selenium_suite_converts_unedited_and_its_flows_and_their_export_pass_on_fresh_instances() {
    let Some(_turn) = turn(0) else { return };
    let prefix = std::env::var_os("YARDSTICK_TEST_GITEA")
        .map_or("/var/tmp/yardstick-gitea-1.25.5".into(), PathBuf::from);
    let program = prefix.join("bin/gitea");
    if !program.exists() {
        return skip(&format!("{} is missing; .ci/setup installs it", program.display()));
    }
    let start =
        format!("GITEA='{}' bash '{}'", program.display(), repository("examples/gitea/start.sh").display());
    let suite = Suite::copy_of(&repository("examples/gitea-selenium")).env("DANA_PASSWORD", PASSWORD);

    let url = |instance: &Instance| format!("--base-url={}", instance.url);
    let gitea = Instance::start(&start);
    let run =
        suite.run(&["capture", "--webdriver", "--seed", &url(&gitea), "--", PYTHON, "-m", "pytest", "old"]);
    run.exits(0).says("15 passed in the old suite, 15 became flows").never_says("left:");
    let flows = suite.read("flows/webdriver.yaml");
    assert!(
        flows.contains("as: dana\n") && flows.contains("click: { role: link, name: The gate squeaks }"),
        "{flows}"
    );
    let written =
        [flows, suite.read("yardstick.toml"), suite.files("conversion").into_values().collect()].concat();
    assert!(!written.contains(PASSWORD) && !written.contains("a-wrong-guess"), "{written}");

    drop(gitea);
    let gitea = Instance::start(&start);
    suite.run(&["record", &url(&gitea), "--skip-experiment", "repeat"]).exits(0).says("16 tests");
    suite.run(&["export", "playwright", "exported"]).exits(0).says(" 0 skipped");

    drop(gitea);
    let gitea = Instance::start(&start);
    let outcomes = playwright(&suite, &gitea.url, &[("DANA_PASSWORD", Path::new(PASSWORD))]);
    assert_eq!(outcomes.passed.len(), 15, "{outcomes:#?}");
    crate::rig::lint(&suite);
}
