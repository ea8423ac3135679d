//! Replaying a suite, with the guards that look at each golden and each result.

use yardstick_golden::{Layout, digest};
use yardstick_guards::{Accepted, AcceptedFilter, LeakGuard, Proofs, TrafficReader, Violation, suite_digest};
use yardstick_history::{KeptValues, revision};
use yardstick_inventory::Traffic;
use yardstick_reports::{Outcome, ShardLabel};
use yardstick_runtime::{
    Event, Observer, ReplayOptions, Review, Reviewer, RunError, Secrets, Target, TargetOptions, TestResult,
    replay_suite,
};
use yardstick_suite::Selection;

use crate::judging::Results;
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
struct DifferenceReviewer {
    accepted: AcceptedFilter,
    kept: KeptValues,
}

impl Reviewer for DifferenceReviewer {
    fn review(&mut self, review: &Review, result: &mut TestResult) {
        self.accepted.apply(review, result);
        self.kept.keep(review, &result.findings);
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
        let (shard, is_whole) = (self.shard_label(&options.selection), options.selection.is_whole());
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
        let accepted = AcceptedFilter::new(&Accepted::load(&suite.root)?);
        let mut reviewer = DifferenceReviewer { accepted, kept: KeptValues::default() };
        let report = replay_suite(suite, &mut target, options, &mut guards, &mut reviewer).await?;
        drop(target);
        let mut stale = reviewer.accepted.stale(suite);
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
        })
    }

    /// What a merge needs to know of this run; `None` if it is no shard.
    fn shard_label(&self, selection: &Selection) -> Option<ShardLabel> {
        let (shard, all) = (selection.shard?, selection.unsharded());
        let ids = self.suite.tests.iter().filter(|test| all.includes(test)).flat_map(|test| [&test.id, "\n"]);
        Some(ShardLabel {
            shard,
            suite_digest: suite_digest(self.suite),
            selection: (!all.is_whole()).then(|| digest(ids.collect::<String>())),
            rewrite: revision(&self.rewrite),
        })
    }
}
