//! Reports of a run. Each is a function from an [`Outcome`] to text; none prints or writes a file.

#![warn(missing_docs)]

mod cause;
pub mod compact;
pub mod coverage;
mod deprecated;
mod html;
mod json;
mod junit;
mod kind;
pub mod markdown;
mod mutation;
mod notes;
mod record;
mod released;
mod shard;
mod summary;
pub mod terminal;

use yardstick_guards::{RatchetStanding, Violation};
use yardstick_history::LastRun;
use yardstick_inventory::Coverage;
use yardstick_runtime::{Report, Verdict};

pub use cause::{Cause, Place, causes};
pub use kind::ReportKind;
pub use mutation::MutationOutcome;
pub use record::last_run;
pub use shard::{ShardLabel, ShardReport};

/// All that a replay found. It is serialised as the JSON report.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The verdict on each test.
    pub report: Report,
    /// What the guards found.
    pub violations: Vec<Violation>,
    /// The suite's coverage, with each item's progress on this target.
    pub coverage: Coverage,
    /// How the run stands against the ratchet, if it ran under one. That then decides the exit code.
    pub ratchet: Option<RatchetStanding>,
    /// The run as later commands see it.
    pub last: LastRun,
    /// The name of the suite's folder.
    pub suite: String,
    /// The command that repeats the run, to which `--only` can be added.
    pub command: String,
    /// Only some tests were asked for, so the guards of the whole suite were left out.
    pub is_selection: bool,
    /// Which shard of a run this is, if it is one.
    pub shard: Option<ShardLabel>,
}

/// How a command ends. The numbers are a contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Every selected test matched, and every guard holds.
    Success = 0,
    /// The target behaves differently.
    Differs = 1,
    /// Bad usage, or an invalid suite.
    Usage = 2,
    /// There is no verdict.
    NoVerdict = 3,
    /// Behaviour matched, but a guard failed.
    Guard = 4,
}

impl Outcome {
    /// The exit code that this outcome calls for.
    pub fn exit(&self) -> Exit {
        match self.report.verdict() {
            _ if self.report.is_invalid || self.report.tests.iter().any(|test| test.is_invalid) => {
                Exit::Usage
            }
            Verdict::Differs if self.ratchet.as_ref().is_none_or(|standing| !standing.broken.is_empty()) => {
                Exit::Differs
            }
            verdict if verdict == Verdict::NoVerdict || self.report.count(Verdict::NoVerdict) > 0 => {
                Exit::NoVerdict
            }
            _ if self.violations.is_empty() => Exit::Success,
            _ => Exit::Guard,
        }
    }

    /// The verdict in a word or two.
    pub(crate) fn headline(&self) -> &'static str {
        match self.exit() {
            Exit::Success if self.report.verdict() != Verdict::Pass => "Ratchet holds",
            Exit::Success => "Passed",
            Exit::NoVerdict => "No verdict",
            _ => "Failed",
        }
    }

    /// How many tests matched, and what became of the others.
    pub(crate) fn tally(&self) -> String {
        let report = &self.report;
        let counts = [
            (report.count(Verdict::Differs), "differing"),
            (report.count(Verdict::Blocked), "blocked"),
            (report.count(Verdict::NoVerdict), "without a verdict"),
            (report.tests.iter().filter(|test| test.accepted > 0).count(), "with accepted differences"),
            (report.tests.iter().filter(|test| test.flaky).count(), "flaky"),
            (self.violations.len(), "found by guards"),
        ];
        let others = counts.iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, what)| format!(", {count} {what}")).collect();
        let (passed, all) = (report.count(Verdict::Pass), terminal::counted(report.tests.len(), "test"));
        let shard = self.shard.as_ref().map(|label| format!(" in shard {}", label.shard)).unwrap_or_default();
        format!("{passed} of {all} matched{shard}{others}")
    }

    /// How many steps match and how many did not run, unless every test passed.
    pub(crate) fn step_tally(&self) -> Option<String> {
        let [matching, steps, not_run] = self.last.details().steps();
        let stopped = if not_run == 0 { String::new() } else { format!("; {not_run} did not run") };
        (matching < steps)
            .then(|| format!("{matching} of {} match{stopped}", terminal::counted(steps, "step")))
    }

    /// What was replayed, in words that can follow "on".
    pub(crate) fn target(&self) -> Option<String> {
        self.last.details().target.as_ref().map(|target| terminal::printable(&target.describe()))
    }

    /// The command that repeats one test.
    pub fn again(&self, test: &str) -> String {
        if test == "schema" {
            self.command.clone()
        } else {
            format!("{} --only {}", self.command, shell_quoted(test))
        }
    }
}

/// `word` as a POSIX shell reads it back.
pub fn shell_quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
