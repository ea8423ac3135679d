//! A replay's outcome as the record that later commands work from.

use std::collections::HashMap;

use yardstick_history::{AcceptedDifference, LastDifference, LastRun, LastTest};
use yardstick_runtime::TestResult;

use crate::{Outcome, causes};

/// The record of `outcome`. `proposals` has, by the id of a test, the entries that are known to accept its
/// findings.
pub fn last_run(
    outcome: &Outcome,
    mut proposals: HashMap<String, Vec<Option<AcceptedDifference>>>,
    stale: Vec<AcceptedDifference>,
) -> LastRun {
    let mut cause_of = HashMap::new();
    for cause in causes(&outcome.report) {
        cause_of.extend(cause.keyed_findings().map(|(finding, group)| (std::ptr::from_ref(finding), group)));
    }
    let test = |result: &TestResult| {
        let mut pins = proposals.remove(&result.id).unwrap_or_default().into_iter();
        let difference = |finding| {
            let (cause, title) = cause_of.get(&std::ptr::from_ref(finding)).cloned().unwrap_or_default();
            LastDifference::new(finding, cause, title, pins.next().flatten())
        };
        LastTest::new(result, result.findings.iter().map(difference).collect(), outcome.again(&result.id))
    };
    LastRun::new(outcome.report.tests.iter().map(test).collect(), stale)
}
