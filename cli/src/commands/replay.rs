//! `yardstick replay`.

use clap::Args;
use console::style;
use yardstick_gate::Gate;
use yardstick_reports::terminal::counted;
use yardstick_reports::{Exit, Outcome};
use yardstick_runtime::{ReplayOptions, Verdict};
use yardstick_suite::{Selection, Shard, Suite};

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Gated};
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
    /// Run N times, each on fresh instances, and name the tests whose results change; every run must pass
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub repeat: Option<u16>,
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
        self.gate.run(&self.suite, &self).await
    }
}

impl Gated for Replay {
    async fn outcome(&self, suite: &Suite, gate: &Gate<'_>) -> Result<Outcome, Problem> {
        let flags = self.target.spelled(suite);
        let command = format!("yardstick replay{}{}", self.suite.spelled(), flags.text);
        let outcome = self.replay(suite, gate, command).await;
        if !outcome.as_ref().is_ok_and(|it| it.report.tests.iter().any(|test| test.verdict != Verdict::Pass))
        {
            flags.discard();
        }
        outcome
    }
}

impl Replay {
    /// Reports show `command` as the way to repeat a test.
    async fn replay(&self, suite: &Suite, gate: &Gate<'_>, command: String) -> Result<Outcome, Problem> {
        let selection = Selection { shard: self.shard, ..self.selection.resolve(suite)? };
        let options = ReplayOptions { selection, headed: self.headed, jobs: self.jobs.into() };
        let (target, mut progress) = (self.target.options()?, Progress::new());
        let Some(runs) = self.repeat else {
            return Ok(gate.replay(&options, target, &command, &mut progress).await?);
        };
        let command = format!("{command} --repeat {runs}");
        let repeated = gate.repeat(runs.into(), &options, target, &command, &mut progress).await?;
        drop(progress);
        let heading =
            if repeated.unsteady.is_empty() { style("STEADY").green() } else { style("UNSTEADY").yellow() };
        let (tests, runs) = (counted(repeated.unsteady.len(), "test"), counted(runs.into(), "run"));
        self.gate.say(&format!("{}  {tests} changed in {runs}\n\n", heading.bold()));
        Ok(repeated.outcome)
    }
}
