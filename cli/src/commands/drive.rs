//! `yardstick next` and `yardstick drive`.

use std::time::Duration;

use clap::Args;
use yardstick_authoring::reach::Reach;
use yardstick_drive::{
    DriveError, DriveOptions, Work, challenge_card, drive, fill_gaps, gap_card, work_card,
};
use yardstick_gate::Gate;
use yardstick_guards::Ratchet;
use yardstick_history::{LastRun, write_whole};
use yardstick_inventory::{Coverage, Inventory, Traffic};
use yardstick_reports::terminal::{printable, printable_lines};
use yardstick_reports::{Exit, Outcome};
use yardstick_runtime::Target;
use yardstick_suite::parse_duration;

use super::drive_gaps::{LegacyApp, sum_up};
use super::replay::Replay;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Gated};
use crate::output::{aside, say};
use crate::problem::Problem;
use crate::reach::{self, CodeFlags};

#[derive(Debug, Args)]
pub struct Next {
    #[command(flatten)]
    suite: SuiteFlag,
    /// The next coverage gap, even if tests fail
    #[arg(long)]
    gap: bool,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Debug, Args)]
pub struct Drive {
    #[command(flatten)]
    suite: SuiteFlag,
    /// A shell command that reads a card on standard input, or from $YARDSTICK_CARD, and changes the rewrite
    #[arg(long, value_name = "CMD")]
    agent: String,
    /// Have the agent write tests for the gaps in coverage. The target is then the legacy app
    #[arg(long)]
    gaps: bool,
    #[command(flatten)]
    code: CodeFlags,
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
    target: TargetFlags,
}

impl Next {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let inventory = Inventory::load(&suite)?;
        let last = if self.target.start.is_some() || !self.target.base_url.is_empty() {
            Some(
                Replay { suite: self.suite.clone(), target: self.target, ..Replay::default() }
                    .outcome(&suite, &Gate::new(&suite)?)
                    .await?
                    .last,
            )
        } else {
            LastRun::load(&suite)
        };
        let work = match &last {
            Some(last) if !self.gap => {
                Work::all(&suite, &inventory, last).first().map(|work| work_card(&suite, work, last))
            }
            _ => None,
        };
        let coverage = Coverage::measure(&suite, &inventory, &Traffic::load(&suite)?);
        let in_code = || Some(reach::card(&suite, Reach::kept(&suite)?.unreached().first()?));
        let beyond_the_lists = || in_code().or_else(|| challenge_card(&suite, &coverage));
        let gap = || gap_card(&suite, &coverage).or_else(|| self.gap.then(beyond_the_lists).flatten());
        match (work.or_else(gap), last.as_ref().map(|last| last.failing().next())) {
            (Some(card), _) => say(&(printable_lines(&card) + "\n")),
            _ if self.gap => say("There is no coverage gap.\n"),
            (None, Some(None)) => {
                say("There is nothing to do: the latest replay passed, and there is no coverage gap.\n")
            }
            (None, Some(Some(test))) if test.notes.is_empty() => {
                return Err(Problem::no_verdict(format!(
                    "the differences of `{}` were accepted after the latest replay; run `yardstick replay`, or give a target",
                    test.id
                )));
            }
            (None, Some(Some(test))) => {
                return Err(Problem::no_verdict(format!(
                    "`{}` has no verdict: {}",
                    test.id,
                    test.notes.join("; ")
                )));
            }
            (None, None) => {
                return Err(Problem::no_verdict(
                    "there is no coverage gap, and no replay to go by; run `yardstick replay`, or give a target",
                ));
            }
        }
        Ok(Exit::Success)
    }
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

fn problem(error: DriveError) -> Problem {
    match error {
        DriveError::Usage(_) | DriveError::Git(_) => Problem::usage(error.to_string()),
        DriveError::NoVerdict(_) | DriveError::Io(_) => Problem::no_verdict(error.to_string()),
    }
}

impl Drive {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        // The suite's own target is the legacy app as a rule, and would pass whatever the agent did.
        let given = self.target.options()?;
        let reach = self.code.read()?;
        if reach.is_some() && !self.gaps {
            return Err(Problem::usage("`--code` goes with `--gaps`"));
        } else if self.gaps && !Target::new(&suite, given.clone())?.renews() {
            return Err(Problem::usage(
                "a drive records many times, so it needs `--start CMD`, or `--base-url` with `--reset CMD`, for the legacy app",
            ));
        } else if !self.gaps && given.start.is_none() && (given.reset.is_none() || given.base_urls.is_empty())
        {
            return Err(Problem::usage(
                "a drive replays many times, so it needs `--start CMD`, or `--base-url` with `--reset CMD`, for the rewrite",
            ));
        }
        let options = DriveOptions {
            suite: suite.root.clone(),
            folder: ".".into(),
            agent: self.agent,
            attempts: self.attempts.into(),
            agent_limit: self.agent_timeout,
            total_limit: self.time_limit,
            retry_blocked: self.retry_blocked,
        };
        if self.gaps {
            let arguments =
                [vec![format!("--suite={}", suite.root.display())], self.target.arguments()].concat();
            let filled = fill_gaps(&options, &mut LegacyApp { arguments, code: self.code, reach }).await;
            return Ok(sum_up(&filled.map_err(problem)?));
        }
        let gate = GateFlags { pin: std::env::var("YARDSTICK_SUITE_DIGEST").ok(), ..GateFlags::default() };
        let journal = drive(
            &options,
            &mut Replay {
                suite: self.suite,
                target: self.target,
                gate,
                jobs: self.jobs,
                ..Replay::default()
            },
        )
        .await
        .map_err(problem)?;
        let summary = journal.summary();
        say(&(printable_lines(&summary) + "\n"));
        let kept =
            suite.output_dir("drive").and_then(|folder| write_whole(&folder.join("summary.md"), &summary));
        kept.map_err(|error| Problem::no_verdict(format!("cannot keep the summary: {error}")))?;
        Ok(if journal.is_green() { Exit::Success } else { Exit::Differs })
    }
}
