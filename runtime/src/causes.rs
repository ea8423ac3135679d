//! Causes that lie outside the test that shows them: a used instance, or a clean-up that did not clean up.

use std::collections::HashSet;

use yardstick_golden::DifferenceKind;
use yardstick_suite::{Suite, Test};

use crate::{Finding, TestResult, TestRun};

/// What an earlier test may have left behind.
#[derive(Debug)]
struct Trace {
    /// What to say if it turns up.
    blame: String,
    /// Texts that it sent and the seed did not, as JSON strings.
    marks: Vec<String>,
}

/// Follows a run, to name what lies behind a difference.
#[derive(Debug)]
pub(crate) struct Causes {
    seeded: HashSet<String>,
    traces: Vec<Trace>,
    /// The latest clean-up that failed.
    failed_cleanup: Option<String>,
}

fn marks(test: &Test) -> impl Iterator<Item = String> {
    let sent = test.steps.iter().filter(|step| !step.is_read()).flat_map(|step| step.named_values());
    sent.filter_map(|(_, text)| {
        text.as_literal().filter(|text| text.len() >= 3).map(|text| serde_json::Value::from(text).to_string())
    })
}

impl Causes {
    pub fn new(suite: &Suite) -> Self {
        Causes { seeded: marks(&suite.seed).collect(), traces: Vec::new(), failed_cleanup: None }
    }

    /// Adds to `result` what earlier tests may have done to it, then notes what this one may leave.
    pub fn follow(&mut self, test: &Test, run: &TestRun, result: &mut TestResult) {
        if !result.findings.is_empty() {
            let own: HashSet<_> = marks(test).collect();
            let shows = |mark: &String| {
                let in_finding = |finding: &Finding| {
                    finding.difference.actual.contains(mark) && !finding.difference.expected.contains(mark)
                };
                !own.contains(mark) && result.findings.iter().any(in_finding)
            };
            let best = self
                .traces
                .iter()
                .map(|trace| (trace.marks.iter().filter(|mark| shows(mark)).count(), trace))
                .max_by_key(|(count, _)| *count);
            let left = best.filter(|(count, _)| *count > 0).map(|(_, trace)| trace.blame.clone());
            result.notes.extend(left.or_else(|| {
                self.failed_cleanup.clone().map(|failure| format!("this may follow from {failure}"))
            }));
        }
        let Some(first) = test.finally.first() else { return };
        let blame = match run.failed_cleanups.first() {
            Some((at, problem)) => {
                let failure = format!("the clean-up of `{}`, which failed at {at}: {problem}", test.id);
                format!("this follows from {}", self.failed_cleanup.insert(failure))
            }
            None => format!(
                "this follows from the clean-up of `{}` ({}), which left that test's data behind",
                test.id, first.at
            ),
        };
        self.traces
            .push(Trace { blame, marks: marks(test).filter(|mark| !self.seeded.contains(mark)).collect() });
    }
}

/// Whether the seed's or the snapshot's differences look like those of a second run on one instance.
pub(crate) fn looks_used(result: &TestResult) -> bool {
    const CONFLICTS: [&str; 6] = ["already", "duplicate", "unique", "is taken", "be taken", "conflict"];
    result.findings.iter().map(|finding| &finding.difference).any(|difference| {
        let says = |text: &str| CONFLICTS.iter().any(|word| text.to_lowercase().contains(word));
        difference.kind == DifferenceKind::Twin
            || (difference.path.to_string() == "status" && difference.actual == "409")
            || (result.id == "seed" && says(&difference.actual) && !says(&difference.expected))
    })
}

pub(crate) const USED_INSTANCE: &str = "this instance does not look fresh: rows from an earlier run would explain these differences. \
    Replay on a fresh one, or give `--reset CMD` or `--start CMD`";
