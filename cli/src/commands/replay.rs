//! `yardstick replay`.

use std::collections::HashMap;

use clap::Args;
use yardstick_authoring::pins;
use yardstick_golden::digest;
use yardstick_guards::{
    Accepted, AcceptedFilter, LeakGuard, Proofs, Ratchet, TrafficReader, Violation, suite_digest,
};
use yardstick_history::revision;
use yardstick_inventory::Traffic;
use yardstick_reports::{Exit, Outcome, ShardLabel};
use yardstick_runtime::{Event, ReplayOptions, Review, Secrets, Target, TestResult, replay};
use yardstick_suite::{Selection, Shard, Suite};

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Results};
use crate::output::Progress;
use crate::problem::Problem;
use crate::selection::SelectionFlags;

#[derive(Clone, Debug, Default, Args)]
pub struct Replay {
    #[command(flatten)]
    pub suite: SuiteFlag,
    #[command(flatten)]
    pub gate: GateFlags,
    /// How many tests to run at once: each on an instance of its own, or on a shared one those that only read
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
    /// Run one of N parts of the suite, counted from 1; `yardstick merge` joins their JSON reports
    #[arg(long, value_name = "I/N", conflicts_with_all = ["update", "evidence"])]
    pub shard: Option<Shard>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub target: TargetFlags,
}

impl Replay {
    pub async fn run(self) -> Result<Exit, Problem> {
        self.gate.gate(&self.suite, &[], async |suite| self.results(suite).await).await
    }

    /// Replays `suite`, and puts the result before every guard.
    pub async fn judge(&self, suite: &Suite, ratchet: Option<&Ratchet>) -> Result<Outcome, Problem> {
        self.gate.judge(suite, ratchet, async |suite| self.results(suite).await).await
    }

    fn label(&self, suite: &Suite, selection: &Selection) -> Option<ShardLabel> {
        let (shard, all) = (self.shard?, selection.unsharded());
        let ids = || suite.tests.iter().filter(|test| all.includes(test)).flat_map(|test| [&test.id, "\n"]);
        let selection = (!all.is_whole()).then(|| digest(ids().collect::<String>()));
        Some(ShardLabel {
            shard,
            suite_digest: suite_digest(suite),
            selection,
            rewrite: revision(self.gate.rewrite()),
        })
    }

    async fn results(&self, suite: &Suite) -> Result<Results, Problem> {
        let selection = Selection { shard: self.shard, ..self.selection.resolve(suite)? };
        let (shard, is_whole, mut traffic) =
            (self.label(suite, &selection), selection.is_whole(), Traffic::load(suite)?);
        // A file that cannot be read is named now, not after the last test.
        is_whole.then(|| Proofs::load(suite)).transpose()?;
        let options = ReplayOptions { selection, headed: self.headed, jobs: self.jobs.into() };
        let mut target = Target::new(suite, self.target.options()?)?;
        let (progress, mut leaks, mut edited) = (Progress::new(), LeakGuard::new(suite), Vec::new());
        let mut on_event = |event: Event| match event {
            Event::Planned(tests) => progress.begin("replaying", tests),
            Event::Started(test) => progress.test(&test.id),
            // What the legacy app answered counts, since a half-built target reaches less. This run only
            // stands in where that was not kept.
            Event::Ran(test, run) => {
                traffic
                    .tests
                    .entry(test.id.clone())
                    .or_insert_with(|| TrafficReader::default().read(test, run));
            }
            Event::Loaded(test, golden) => {
                leaks.inspect(test, golden);
                edited.extend(Violation::edited(golden));
            }
        };
        let (mut pardons, mut proposals) =
            (AcceptedFilter::new(&Accepted::load(&suite.root)?), HashMap::new());
        let mut review = |review: &Review, result: &mut TestResult| {
            pardons.apply(review, result);
            // They play no part in the verdict. They are kept so that `accept` needs no fresh instance.
            if !result.findings.is_empty() {
                proposals.entry(result.id.clone()).or_insert_with(|| pins(suite, review, &result.findings));
            }
        };
        let report = replay(suite, &mut target, &options, &mut on_event, &mut review).await?;
        let command = format!("yardstick replay{}{}", self.suite.spelled(), self.target.spelled());
        Ok(Results {
            violations: leaks.finish().into_iter().map(Violation::from).chain(edited).collect(),
            stale: pardons.stale(suite),
            command: Secrets::of(suite, std::iter::empty()).hide(&command),
            report,
            proposals,
            is_whole,
            traffic,
            shard,
        })
    }
}
