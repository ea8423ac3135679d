//! `yardstick drive`, towards a rewrite that passes.

use std::time::Duration;

use clap::Args;
use yardstick_drive::{DriveError, DriveOptions, drive};
use yardstick_gate::Gate;
use yardstick_guards::Ratchet;
use yardstick_history::write_whole;
use yardstick_reports::terminal::{printable, printable_lines};
use yardstick_reports::{Exit, Outcome};
use yardstick_suite::{Suite, parse_duration};

use super::replay::Replay;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Gated};
use crate::output::{aside, say};
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Drive {
    #[command(flatten)]
    pub suite: SuiteFlag,
    /// A shell command that reads a card on standard input, or from $YARDSTICK_CARD, and changes the rewrite
    #[arg(long, value_name = "CMD")]
    agent: String,
    /// How many attempts one item gets before it is marked blocked
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    attempts: u16,
    /// How long one attempt may take
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_duration)]
    agent_timeout: Duration,
    /// How long the whole drive may take
    #[arg(long, value_name = "TIME", default_value = "8h", value_parser = parse_duration)]
    time_limit: Duration,
    /// Try again the items that an earlier drive gave up on
    #[arg(long)]
    retry_blocked: bool,
    /// How many tests each replay runs at once
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    #[command(flatten)]
    pub target: TargetFlags,
}

impl yardstick_drive::Gate for Replay {
    async fn replay(&mut self) -> Result<Outcome, String> {
        let judged = async {
            let suite = self.suite.load()?;
            let ratchet = Ratchet::load(&suite.root)?.unwrap_or_default();
            let gate = Gate::new(&suite)?.with_ratchet(Some(ratchet)).with_pin(self.gate.pin.as_deref());
            self.outcome(&suite, &gate).await
        };
        judged.await.map_err(|problem| problem.message)
    }

    fn tell(&mut self, line: &str) {
        aside(&format!("{}\n", printable(line)));
    }
}

pub fn problem(error: DriveError) -> Problem {
    match error {
        DriveError::Usage(_) | DriveError::Git(_) => Problem::usage(error.to_string()),
        DriveError::NoVerdict(_) | DriveError::Io(_) => Problem::no_verdict(error.to_string()),
    }
}

impl Drive {
    pub fn options(&self, suite: &Suite) -> DriveOptions {
        DriveOptions {
            suite: suite.root.clone(),
            folder: ".".into(),
            agent: self.agent.clone(),
            attempts: self.attempts.into(),
            agent_limit: self.agent_timeout,
            total_limit: self.time_limit,
            retry_blocked: self.retry_blocked,
        }
    }

    /// Drives with the gate that `judged_by` makes of a replay.
    pub async fn run<G: yardstick_drive::Gate>(
        self,
        judged_by: impl FnOnce(Replay) -> G,
    ) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        // The suite's own target is the legacy app as a rule, and would pass whatever the agent did.
        let given = self.target.options()?;
        if given.start.is_none() && (given.reset.is_none() || given.base_urls.is_empty()) {
            return Err(Problem::usage(
                "a drive replays many times, so it needs `--start CMD`, or `--base-url` with `--reset CMD`, for the rewrite",
            ));
        }
        let options = self.options(&suite);
        let gate = GateFlags { pin: std::env::var("YARDSTICK_SUITE_DIGEST").ok(), ..GateFlags::default() };
        let replay =
            Replay { suite: self.suite, target: self.target, gate, jobs: self.jobs, ..Replay::default() };
        let journal = drive(&options, &mut judged_by(replay)).await.map_err(problem)?;
        let summary = journal.summary();
        say(&(printable_lines(&summary) + "\n"));
        let kept =
            suite.output_dir("drive").and_then(|folder| write_whole(&folder.join("summary.md"), &summary));
        kept.map_err(|error| Problem::no_verdict(format!("cannot keep the summary: {error}")))?;
        Ok(if journal.is_green() { Exit::Success } else { Exit::Differs })
    }
}
