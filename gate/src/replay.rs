//! Replaying a suite, with the guards that look at each golden and each result.

use std::cell::LazyCell;
use std::collections::HashSet;

use yardstick_golden::{Golden, Layout, digest};
use yardstick_guards::{
    Accepted, AcceptedFilter, HeldSteps, LeakGuard, Proofs, TrafficReader, Violation, suite_digest,
};
use yardstick_history::{KeptValues, ReplayedTarget, RunDetails, revision, with_row_names};
use yardstick_inventory::Traffic;
use yardstick_reports::terminal::counted;
use yardstick_reports::{Outcome, ShardLabel};
use yardstick_runtime::{
    Event, FailFast, Finding, Intended, Observer, ReplayOptions, Review, Reviewer, RewriteOptions, RunError,
    Secrets, Target, TargetOptions, TestResult, replay_suite,
};
use yardstick_suite::{Selection, Suite};

use crate::judging::Results;
use crate::priority::likeliest_first;
use crate::{Gate, GateError};

/// Gathers what the guards need from each event, and passes the event on.
struct GuardObserver<'a, O> {
    next: &'a mut O,
    leaks: LeakGuard<'a>,
    edited: Vec<Violation>,
    traffic: Traffic,
    traffic_reader: TrafficReader,
}

impl<O: Observer> Observer for GuardObserver<'_, O> {
    async fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Planned(_) | Event::Started(_) => {}
            Event::Loaded(test, golden) => {
                self.leaks.inspect(test, golden);
                self.edited.extend(Violation::edited(golden));
            }
            // Coverage goes by the legacy app's answers, since a half-built target reaches less. This run's
            // answers count only for a test that has no recorded traffic.
            Event::Ran(test, run) => {
                let sent = self.traffic.tests.entry(test.id.clone());
                sent.or_insert_with(|| self.traffic_reader.read(test, run));
            }
        }
        self.next.observe(event).await;
    }
}

/// Takes the accepted differences out of each result, and keeps the values of the others for `accept`.
struct DifferenceReviewer<'s> {
    suite: &'s Suite,
    /// `None` on the legacy app.
    accepted: Option<AcceptedFilter>,
    kept: KeptValues,
}

/// The path of `finding` with its rows named, as far as the `golden` tells them apart.
fn named_path(finding: &Finding, review: &Review, golden: Option<&Golden>) -> String {
    let (index, path) = (finding.step_number - 1, &finding.difference.path);
    let number = review.test.steps.iter().take(index).filter(|step| step.is_frozen()).count();
    let sides = || golden?.steps.get(number).zip(review.run.steps.get(index)?.observation.as_deref());
    sides().map_or_else(
        || path.general().to_string(),
        |(frozen, seen)| with_row_names(path, &frozen.pattern, seen),
    )
}

impl Reviewer for DifferenceReviewer<'_> {
    fn review(&mut self, review: &Review, result: &mut TestResult) {
        let golden = LazyCell::new(|| self.suite.golden(review.test).ok());
        let named = |finding: &Finding| named_path(finding, review, golden.as_ref());
        if let Some(accepted) = &mut self.accepted {
            accepted.apply_by_row(review, result, &named);
        }
        self.kept.keep(review, &result.findings, &named);
    }
}

impl Gate<'_> {
    /// Replays the selected tests on a fresh instance of `target`, and stores the outcome as the suite's last
    /// run. Reports show `command` as the way to repeat the run.
    pub async fn replay(
        &self,
        options: &ReplayOptions,
        target: TargetOptions,
        command: &str,
        observer: &mut impl Observer,
    ) -> Result<Outcome, GateError> {
        let target = Target::new(self.suite, target).map_err(RunError::from)?;
        self.judge(self.run(options, target, command, observer).await?)
    }

    /// Replays the selected tests once, with the guards that look at single goldens.
    pub(crate) async fn run(
        &self,
        options: &ReplayOptions,
        mut target: Target<'_>,
        command: &str,
        observer: &mut impl Observer,
    ) -> Result<Results, GateError> {
        let suite = self.suite;
        let (shard, mut is_whole) = (self.shard_label(&options.selection)?, options.selection.is_whole());
        let traffic = Traffic::load(suite)?;
        if is_whole {
            // A file that cannot be read is named now, not after the last test.
            Proofs::load(suite)?;
        }
        let mut guards = GuardObserver {
            next: observer,
            leaks: LeakGuard::new(suite),
            edited: Vec::new(),
            traffic_reader: TrafficReader::of(suite),
            traffic,
        };
        if self.ratchet.is_some() {
            HeldSteps::load(&suite.root)?;
        }
        let (mut rewrite, mut accepted) = (RewriteOptions::default(), None);
        if !self.is_legacy {
            (rewrite.intended, rewrite.cut_over) = (Intended::load(&suite.root)?, self.cut_over.clone());
            accepted = Some(AcceptedFilter::new(&Accepted::load(&suite.root)?));
        }
        let mut reviewer = DifferenceReviewer { suite, accepted, kept: KeptValues::default() };
        if self.fails_fast {
            let fail_fast = rewrite.fail_fast.insert(FailFast::default());
            fail_fast.first = likeliest_first(suite, &guards.traffic);
            fail_fast.decisive = self.ratchet.as_ref().map(|ratchet| ratchet.tests.clone());
        }
        let mut report =
            replay_suite(suite, &mut target, options, &rewrite, &mut guards, &mut reviewer).await?;
        if self.fails_fast {
            let ran: HashSet<_> = report.tests.iter().map(|test| &test.id).collect();
            let selected = suite.tests.iter().filter(|test| options.selection.includes(test));
            let left = selected.filter(|test| !test.steps.is_empty() && !ran.contains(&test.id)).count();
            let note = format!("the run ended at its first failure; {} did not run", counted(left, "test"));
            report.warnings.extend((left > 0).then_some(note));
            is_whole &= left == 0;
        }
        let mut details = RunDetails::default();
        let mut replayed = ReplayedTarget::of(suite, &target);
        replayed.is_recorded_from |= self.is_legacy;
        replayed.is_after_cut_over = self.cut_over.is_some();
        (details.target, details.needed_intended) = (Some(replayed), rewrite.intended.needed());
        drop(target);
        let mut stale = reviewer.accepted.map(|accepted| accepted.stale(suite)).unwrap_or_default();
        // The seed of a cut-over runs on the legacy app.
        stale.retain(|entry| self.cut_over.is_none() || entry.test != suite.seed.id);
        // A page that was left out may need what no other does.
        stale.retain(|entry| is_whole || entry.test != Layout::TEST);
        Ok(Results {
            violations: guards.leaks.finish().into_iter().map(Violation::from).chain(guards.edited).collect(),
            traffic: guards.traffic,
            stale,
            kept: reviewer.kept,
            proposals: Default::default(),
            command: Secrets::of(suite, std::iter::empty()).hide(command),
            report,
            is_whole,
            shard,
            details,
        })
    }

    /// What a merge needs to know of this run; `None` if it is no shard.
    fn shard_label(&self, selection: &Selection) -> Result<Option<ShardLabel>, GateError> {
        let Some(shard) = selection.shard else { return Ok(None) };
        let all = selection.unsharded();
        let ids = self.suite.tests.iter().filter(|test| all.includes(test)).flat_map(|test| [&test.id, "\n"]);
        Ok(Some(ShardLabel {
            shard,
            suite_digest: suite_digest(self.suite),
            selection: (!all.is_whole()).then(|| digest(ids.collect::<String>())),
            rewrite: revision(&self.rewrite)?,
        }))
    }
}
