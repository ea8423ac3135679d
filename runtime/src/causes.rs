//! Causes that lie outside the test that shows them: a used instance, or a clean-up that did not clean up.

use std::collections::HashSet;

use serde_json::Value;
use yardstick_golden::{Difference, MismatchKind};
use yardstick_suite::{Suite, Test};

use crate::{TestResult, TestRun};

/// What an earlier test may have left behind in the app.
#[derive(Debug)]
struct Leftover {
    /// What to say if it turns up.
    blame: String,
    /// Texts that it sent and the seed did not, as JSON strings.
    marks: Vec<String>,
}

/// Follows a run, to name what lies behind a difference.
#[derive(Debug)]
pub(crate) struct Causes {
    seeded: HashSet<String>,
    leftovers: Vec<Leftover>,
    /// The latest clean-up that failed.
    failed_cleanup: Option<String>,
}

/// What the golden has and what the app gave, as text to search. Where a difference has no values, as when a
/// step fails, its words quote what the app gave.
fn texts(difference: &Difference) -> (String, String) {
    let text = |side: &Option<Value>| side.as_ref().map(Value::to_string).unwrap_or_default();
    match difference.values() {
        Some(sides) => (text(&sides.frozen), text(&sides.seen)),
        None => (difference.expected.clone(), difference.actual.clone()),
    }
}

/// The texts that `test` writes to the app, as JSON strings. They show where its data turns up.
fn marks(test: &Test) -> impl Iterator<Item = String> {
    let sent = test.steps.iter().filter(|step| !step.is_read()).flat_map(|step| step.named_values());
    sent.filter_map(|(_, text)| {
        text.as_literal().filter(|text| text.len() >= 3).map(|text| Value::from(text).to_string())
    })
}

impl Causes {
    pub fn new(suite: &Suite) -> Self {
        Causes { seeded: marks(&suite.seed).collect(), leftovers: Vec::new(), failed_cleanup: None }
    }

    /// Adds to `result` what earlier tests may have done to it, then notes what this one may leave.
    pub fn follow(&mut self, test: &Test, run: &TestRun, result: &mut TestResult) {
        if !result.findings.is_empty() {
            let own: HashSet<_> = marks(test).collect();
            let texts: Vec<_> = result.findings.iter().map(|finding| texts(&finding.difference)).collect();
            let shows = |mark: &String| {
                !own.contains(mark)
                    && texts.iter().any(|(frozen, seen)| seen.contains(mark) && !frozen.contains(mark))
            };
            let best = self
                .leftovers
                .iter()
                .map(|leftover| (leftover.marks.iter().filter(|mark| shows(mark)).count(), leftover))
                .max_by_key(|(count, _)| *count);
            let left = best.filter(|(count, _)| *count > 0).map(|(_, leftover)| leftover.blame.clone());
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
        self.leftovers.push(Leftover {
            blame,
            marks: marks(test).filter(|mark| !self.seeded.contains(mark)).collect(),
        });
    }
}

/// Whether the seed's or the snapshot's differences look like those of a second run on one instance.
pub(crate) fn looks_used(result: &TestResult, suite: &Suite) -> bool {
    let tells_of_conflict = |difference| {
        let ((frozen, seen), vocabulary) = (texts(difference), suite.vocabulary());
        vocabulary.tells_of_conflict(&seen) && !vocabulary.tells_of_conflict(&frozen)
    };
    result.findings.iter().map(|finding| &finding.difference).any(|difference| {
        let seen = difference.values().and_then(|sides| sides.seen.as_ref());
        match difference.mismatch().kind {
            MismatchKind::RepeatedRow => true,
            MismatchKind::Status => seen.is_some_and(|status| *status == 409),
            _ => result.id == "seed" && tells_of_conflict(difference),
        }
    })
}

pub(crate) const USED_INSTANCE: &str = "this instance does not look fresh: rows from an earlier run would explain these differences. \
    Replay on a fresh one, or give `--reset CMD` or `--start CMD`";
