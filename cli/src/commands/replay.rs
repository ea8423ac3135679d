//! `yardstick replay`.

use clap::Args;
use console::style;
use yardstick_gate::Gate;
use yardstick_reports::terminal::counted;
use yardstick_reports::{Exit, Outcome};
use yardstick_runtime::{CutOver, ReplayOptions, Secrets, TargetOptions, Verdict};
use yardstick_suite::{Selection, Shard, Suite};

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Gated};
use crate::output::Progress;
use crate::pasting::Flags;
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
    /// Run first what failed last or reaches most, and stop at the first test that fails the gate
    #[arg(long, conflicts_with_all = ["update", "evidence", "shard", "repeat"])]
    pub fail_fast: bool,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// The target is the legacy app itself, so no difference is intended or accepted
    #[arg(long, conflicts_with_all = ["cut_over", "update"])]
    pub legacy: bool,
    #[command(flatten)]
    pub handover: CutOverFlags,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub target: TargetFlags,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Cut-over")]
pub struct CutOverFlags {
    /// Seed the legacy app, run this shell command to hand its data over, and replay on the rewrite with that data
    #[arg(long, value_name = "CMD", conflicts_with_all = ["ratchet", "update", "repeat", "reset", "jobs"])]
    cut_over: Option<String>,
    /// A shell command that starts the legacy app [default: the suite's own target]
    #[arg(long, value_name = "CMD", requires = "cut_over")]
    legacy_start: Option<String>,
    /// A running, fresh instance of the legacy app
    #[arg(long, value_name = "URL", requires = "cut_over", conflicts_with = "legacy_start")]
    legacy_url: Option<String>,
}

impl CutOverFlags {
    /// Adds the flags as they were given.
    fn spell(&self, flags: &mut Flags, secrets: &Secrets) {
        let own = [
            ("cut-over", &self.cut_over),
            ("legacy-start", &self.legacy_start),
            ("legacy-url", &self.legacy_url),
        ];
        for (flag, value) in own {
            value.iter().for_each(|value| flags.push(flag, value, secrets));
        }
    }

    fn resolve(&self, rewrite: TargetOptions) -> Result<Option<CutOver>, Problem> {
        let Some(command) = &self.cut_over else { return Ok(None) };
        let is_named = |start: &Option<String>, urls: usize| start.is_some() || urls > 0;
        if !is_named(&rewrite.start, rewrite.base_urls.len())
            && !is_named(&self.legacy_start, self.legacy_url.iter().len())
        {
            return Err(Problem::usage(
                "a cut-over needs two targets; name the rewrite with `--start` or `--base-url`, or the legacy app with `--legacy-start` or `--legacy-url`",
            ));
        }
        let legacy = TargetOptions {
            start: self.legacy_start.clone(),
            base_urls: self.legacy_url.iter().cloned().collect(),
            wait: rewrite.wait,
            sink_ports: rewrite.sink_ports,
            ..TargetOptions::default()
        };
        Ok(Some(CutOver::new(legacy, command)))
    }
}

impl Replay {
    pub async fn run(self) -> Result<Exit, Problem> {
        self.gate.run(&self.suite, &self).await
    }
}

impl Gated for Replay {
    fn adjust<'s>(&self, gate: Gate<'s>) -> Result<Gate<'s>, Problem> {
        Ok(gate
            .on_legacy(self.legacy)
            .failing_fast(self.fail_fast)
            .with_cut_over(self.handover.resolve(self.target.options()?)?))
    }

    async fn outcome(&self, suite: &Suite, gate: &Gate<'_>) -> Result<Outcome, Problem> {
        let mut flags = self.target.spelled(suite);
        self.handover.spell(&mut flags, &Secrets::of(suite, std::iter::empty()));
        let legacy = if self.legacy { " --legacy" } else { "" };
        let command = format!("yardstick replay{}{}{legacy}", self.suite.spelled(), flags.text);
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
