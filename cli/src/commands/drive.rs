//! `yardstick drive`, towards a rewrite that passes.

use std::time::Duration;

use clap::Args;
use yardstick_authoring::compare::CompareOptions;
use yardstick_drive::{DriveError, DriveOptions, drive};
use yardstick_gate::Gate;
use yardstick_guards::Ratchet;
use yardstick_history::write_whole;
use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_reports::terminal::{self, printable, printable_lines};
use yardstick_reports::{Exit, Outcome};
use yardstick_runtime::Target;
use yardstick_suite::{Suite, parse_duration};

use super::compare::{LegacyFlags, new_seed, with_progress};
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
    /// Keep an attempt only if its newly green tests also match the legacy app with fresh values
    #[arg(long, conflicts_with = "gaps")]
    compare: bool,
    #[command(flatten)]
    legacy: LegacyFlags,
    #[command(flatten)]
    pub target: TargetFlags,
}

/// How many bytes of a comparison's finds the next card quotes.
const QUOTED_BYTES: usize = 3000;

/// The rewrite, and the legacy app if attempts are compared with it.
struct Apps {
    replay: Replay,
    legacy: Option<LegacyFlags>,
}

impl Apps {
    /// What differs in `tests` with fresh values: each difference, and the steps that show it.
    async fn differences(&self, legacy: &LegacyFlags, tests: &[String]) -> Result<String, Problem> {
        let (suite, given) = (self.replay.suite.load()?, self.replay.target.options()?);
        let mut options = CompareOptions::default();
        (options.seed, options.is_half_built) = (new_seed(), true);
        // A test that only reads has no values to change.
        let vocabulary = suite.vocabulary();
        let writers =
            suite.tests.iter().filter(|test| test.steps.iter().any(|it| !it.is_read_in(&vocabulary)));
        let ids = writers.map(|test| test.id.clone()).filter(|id| !id.starts_with(AMPLIFIED_FOLDER));
        options.only = ids.filter(|id| tests.contains(id)).collect();
        if options.only.is_empty() {
            return Ok(String::new());
        }
        let (legacy, rewrite) = (legacy.target(&suite, &given)?, Target::new(&suite, given)?);
        let compared = with_progress(&suite, legacy, rewrite, &options).await?;
        aside(&format!(
            "  compared {} with the legacy app\n",
            terminal::counted(compared.sequences, "sequence")
        ));
        let mut blocks = String::new();
        for (path, steps) in &compared.probes {
            let results = compared.report.tests.iter().filter(|result| *result.at.file == **path);
            blocks.extend(results.map(|result| terminal::test(result, None) + steps));
        }
        Ok(console::strip_ansi_codes(&blocks).into_owned())
    }
}

impl yardstick_drive::Gate for Apps {
    async fn compare(&mut self, tests: &[String]) -> Result<Option<String>, String> {
        let Some(legacy) = &self.legacy else { return Ok(None) };
        let mut found = self.differences(legacy, tests).await.map_err(|problem| problem.message)?;
        found.truncate(found.floor_char_boundary(QUOTED_BYTES));
        Ok((!found.is_empty()).then_some(found))
    }

    async fn replay(&mut self) -> Result<Outcome, String> {
        let replay = &self.replay;
        let judged = async {
            let suite = replay.suite.load()?;
            let ratchet = Ratchet::load(&suite.root)?.unwrap_or_default();
            let gate = Gate::new(&suite)?.with_ratchet(Some(ratchet)).with_pin(replay.gate.pin.as_deref());
            replay.outcome(&suite, &gate).await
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

    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        // The suite's own target is the legacy app as a rule, and would pass whatever the agent did.
        let given = self.target.options()?;
        if given.start.is_none() && (given.reset.is_none() || given.base_urls.is_empty()) {
            return Err(Problem::usage(
                "a drive replays many times, so it needs `--start CMD`, or `--base-url` with `--reset CMD`, for the rewrite",
            ));
        }
        if self.legacy.is_given() && !self.compare {
            return Err(Problem::usage("the flags for the legacy app go with `--compare`"));
        } else if self.compare && !self.legacy.target(&suite, &given)?.renews() {
            return Err(Problem::usage(
                "`--compare` writes to the legacy app, so it needs `--legacy-start CMD`, or `--legacy-url` with `--legacy-reset CMD`",
            ));
        }
        let options = self.options(&suite);
        let gate = GateFlags { pin: std::env::var("YARDSTICK_SUITE_DIGEST").ok(), ..GateFlags::default() };
        let replay =
            Replay { suite: self.suite, target: self.target, gate, jobs: self.jobs, ..Replay::default() };
        let mut apps = Apps { replay, legacy: self.compare.then_some(self.legacy) };
        let journal = drive(&options, &mut apps).await.map_err(problem)?;
        let summary = journal.summary();
        say(&(printable_lines(&summary) + "\n"));
        let kept =
            suite.output_dir("drive").and_then(|folder| write_whole(&folder.join("summary.md"), &summary));
        kept.map_err(|error| Problem::no_verdict(format!("cannot keep the summary: {error}")))?;
        Ok(if journal.is_green() { Exit::Success } else { Exit::Differs })
    }
}
