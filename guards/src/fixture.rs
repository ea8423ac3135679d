//! A suite of two tests on disk, for the unit tests of the guards.

use tempfile::TempDir;
use yardstick_golden::{Evidence, Golden, GoldenStep, Pattern};
use yardstick_runtime::{Report, TestResult, Verdict};
use yardstick_suite::Suite;

pub const ONE: &str = "probes/a: one";
pub const TWO: &str = "probes/a: two";

/// The suite, and the folder that must outlive it.
pub fn suite() -> (TempDir, Suite) {
    let folder = tempfile::tempdir().unwrap();
    let probes = "probes:\n  - { name: one, steps: [get: /one] }\n  - { name: two, steps: [get: /two] }\n";
    let config = "format = 1\n[target]\nbase_url = \"https://legacy.example\"\n[identities.a]\nbearer = \"open-sesame\"\n";
    for (file, text) in [("yardstick.toml", config), ("probes/a.yaml", probes)] {
        yardstick_history::write_whole(&folder.path().join(file), text).unwrap();
    }
    let suite = Suite::load(folder.path()).unwrap();
    (folder, suite)
}

/// A report with these verdicts on the suite's first tests.
pub fn report(suite: &Suite, verdicts: &[Verdict]) -> Report {
    let results = suite.tests.iter().zip(verdicts).map(|(test, verdict)| TestResult::new(test, *verdict));
    Report { tests: results.collect(), ..Report::default() }
}

/// A golden for the test with this index, whose one step has the pattern `body`.
pub fn golden(suite: &Suite, test: usize, body: serde_json::Value) -> Golden {
    let test = &suite.tests[test];
    let pattern = Pattern::from_json(&serde_json::json!({"body": body})).unwrap();
    Golden {
        test: test.id.clone(),
        steps_digest: test.digest.clone(),
        evidence: Evidence::OneInstance,
        needs_file_order: false,
        rules: vec![],
        may_equal: vec![],
        witnesses: vec![],
        unawaited: vec![],
        steps: vec![GoldenStep { label: test.steps[0].label.clone(), pattern }],
        edited: false,
    }
}
