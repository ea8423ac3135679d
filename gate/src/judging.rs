//! Putting the results of a run before every guard.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use yardstick_golden::MismatchKind;
use yardstick_guards::{
    ACCEPTED_FILE, HeldSteps, Proofs, Ratchet, Violation, gaps, too_many_guesses, unpinned,
};
use yardstick_history::{AcceptedDifference, KeptValues, RunDetails, TestProgress};
use yardstick_inventory::{Coverage, Inventory, Kind, Traffic};
use yardstick_reports::{Outcome, ShardLabel, last_run};
use yardstick_runtime::{CutOver, Intended, Report, Verdict};
use yardstick_suite::Suite;

use crate::GateError;

/// A suite, and what a rewrite is held to beside its goldens.
#[derive(Debug)]
pub struct Gate<'s> {
    pub(crate) suite: &'s Suite,
    /// A folder of the rewrite's git repository.
    pub(crate) rewrite: PathBuf,
    inventory: Inventory,
    pub(crate) ratchet: Option<Ratchet>,
    /// The violation of a suite that does not have the pinned digest.
    unpinned: Option<Violation>,
    /// The target is the legacy app, so no difference is intended or accepted.
    pub(crate) is_legacy: bool,
    pub(crate) cut_over: Option<CutOver>,
    pub(crate) fails_fast: bool,
}

/// What running the tests gave, here or in shards.
#[derive(Debug, Default)]
pub(crate) struct Results {
    pub report: Report,
    /// What the guards found in single goldens.
    pub violations: Vec<Violation>,
    pub kept: KeptValues,
    /// By a test's id, the entries that would accept its findings. Only some shard reports hold these.
    pub proposals: HashMap<String, Vec<Option<AcceptedDifference>>>,
    /// The accepted differences that did not apply.
    pub stale: Vec<AcceptedDifference>,
    /// Every test was asked for.
    pub is_whole: bool,
    pub traffic: Traffic,
    /// The command that repeats the run.
    pub command: String,
    pub shard: Option<ShardLabel>,
    /// As far as running tells them.
    pub details: RunDetails,
}

impl<'s> Gate<'s> {
    /// A gate that asks every test to pass. Fails if the suite's inventories are invalid.
    pub fn new(suite: &'s Suite) -> Result<Self, GateError> {
        Ok(Gate {
            suite,
            rewrite: ".".into(),
            inventory: Inventory::load(suite)?,
            ratchet: None,
            unpinned: None,
            is_legacy: false,
            cut_over: None,
            fails_fast: false,
        })
    }

    /// With a ratchet, only the tests that it lists must pass.
    pub fn with_ratchet(self, ratchet: Option<Ratchet>) -> Self {
        Gate { ratchet, ..self }
    }

    /// With a pin, the suite must have that digest. It is checked now, before any test runs.
    pub fn with_pin(self, pin: Option<&str>) -> Self {
        Gate { unpinned: pin.and_then(|pin| unpinned(self.suite, pin)), ..self }
    }

    /// Names a folder of the rewrite's git repository, which shards record. The default is the current one.
    pub fn with_rewrite(self, folder: &Path) -> Self {
        Gate { rewrite: folder.to_owned(), ..self }
    }

    /// Says whether the target is the legacy app itself, which has none of the intended or accepted differences.
    pub fn on_legacy(self, is_legacy: bool) -> Self {
        Gate { is_legacy, ..self }
    }

    /// With a cut-over, the seed runs on the legacy app, and all else on the rewrite that has taken over its data.
    pub fn with_cut_over(self, cut_over: Option<CutOver>) -> Self {
        Gate { cut_over, ..self }
    }

    /// Says whether the tests that are likeliest to fail run first, and the first that fails the gate ends the run.
    pub fn failing_fast(self, fails_fast: bool) -> Self {
        Gate { fails_fast, ..self }
    }

    /// Adds the newly green tests of `outcome` to the suite's ratchet, and what matches in the others. Does nothing
    /// if a guard found more than coverage gaps, since a pass under such a suite proves nothing.
    pub fn update_ratchet(&self, outcome: &mut Outcome) -> std::io::Result<()> {
        let is_trusted = outcome.violations.iter().all(|found| found.guard == "gap");
        if is_trusted && let Some(standing) = &mut outcome.ratchet {
            Ratchet::advance(&self.suite.root, &standing.newly_green, outcome.last.details())?;
            standing.is_updated = true;
        }
        Ok(())
    }

    /// Applies the guards of the whole suite to `results`, and stores the outcome as the last run.
    pub(crate) fn judge(&self, results: Results) -> Result<Outcome, GateError> {
        let Results {
            mut report,
            violations,
            kept,
            proposals,
            stale,
            is_whole,
            traffic,
            command,
            shard,
            mut details,
        } = results;
        details.progress = TestProgress::of_all(self.suite, &report);
        let (mut standing, mut vanished) = (None, Vec::new());
        if let Some(ratchet) = &self.ratchet {
            let held_steps = HeldSteps::load(&self.suite.root)?;
            held_steps.judge(&report, standing.insert(ratchet.standing(&report)), &mut details);
            vanished = [ratchet.vanished(self.suite), held_steps.vanished(self.suite)].concat();
        }
        let mut violations: Vec<_> =
            self.unpinned.iter().cloned().chain(violations).chain(vanished).collect();
        let mut coverage = self.coverage(&traffic, &report);
        if is_whole {
            let proofs = Proofs::load(self.suite)?;
            proofs.mark(&mut coverage);
            violations.extend(gaps(&coverage, &Kind::ALL).into_iter().chain(proofs.demanded()));
            violations.extend(too_many_guesses(self.suite, &[]));
        }
        // A shard leaves these warnings to the merge, which gives each of them once.
        if shard.is_none() {
            report.warnings.extend(coverage.stale.iter().cloned());
            report.warnings.extend(stale.chunk_by(|a, b| a.test == b.test).map(stale_warning));
            if is_whole && !self.is_legacy && self.cut_over.is_none() {
                report.warnings.extend(stale_intended(&Intended::load(&self.suite.root)?, &report, &details));
            }
        }
        let mut outcome = Outcome {
            ratchet: standing,
            suite: self.suite_name(),
            last: Default::default(),
            is_selection: !is_whole,
            command,
            report,
            violations,
            coverage,
            shard,
        };
        outcome.last = last_run(&outcome, proposals, stale).with_values(kept).with_details(details);
        // A suite in a folder that cannot be written still gets its verdict.
        let _ = outcome.last.save(self.suite);
        Ok(outcome)
    }

    /// What reports call the suite.
    pub(crate) fn suite_name(&self) -> String {
        let folder = self.suite.root.canonicalize().unwrap_or_default();
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The suite's coverage, with each item's progress in `report`.
    pub(crate) fn coverage(&self, traffic: &Traffic, report: &Report) -> Coverage {
        let mut coverage = Coverage::measure(self.suite, &self.inventory, traffic);
        let judged = report.tests.iter().filter(|test| test.verdict != Verdict::NoVerdict);
        let passed: HashMap<_, _> =
            judged.map(|test| (test.id.as_str(), test.verdict == Verdict::Pass)).collect();
        coverage.judge(|id| passed.get(id).copied());
        coverage
    }
}

/// The warning about the stale entries of one test.
fn stale_warning(entries: &[AcceptedDifference]) -> String {
    let paths: Vec<_> = entries.iter().take(5).map(|entry| entry.path.as_str()).collect();
    let (test, paths) = (&entries[0].test, paths.join(", "));
    format!(
        "{ACCEPTED_FILE}: stale in `{test}`: {paths}; `yardstick accept --prune` removes what no longer applies"
    )
}

/// A warning for each intended difference that a run of the whole suite did not need. A step that did not run, or
/// that gave another reply altogether, might have.
fn stale_intended(intended: &Intended, report: &Report, details: &RunDetails) -> Vec<String> {
    let mut differences =
        report.tests.iter().flat_map(|test| &test.findings).map(|it| it.difference.mismatch().kind);
    if report.count(Verdict::NoVerdict) > 0
        || differences.any(|it| matches!(it, MismatchKind::Status | MismatchKind::Failure))
    {
        return Vec::new();
    }
    let unneeded =
        intended.iter().enumerate().filter(|(number, _)| !details.needed_intended.contains(number));
    unneeded
        .map(|(_, entry)| {
            format!("{}: stale: no step needed this entry ({}); remove it", entry.at, entry.reason)
        })
        .collect()
}
