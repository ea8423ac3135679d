//! `yardstick amplify`.

use std::time::Duration;

use clap::Args;
use strum::IntoEnumIterator;
use yardstick_authoring::amplify::{Amplified, AmplifyError, AmplifyOptions, FINDINGS_FILE, Stage, amplify};
use yardstick_inventory::Challenge;
use yardstick_reports::{Exit, terminal};
use yardstick_runtime::Target;

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::drafts::say_written;
use crate::output::{Progress, say};
use crate::problem::Problem;

/// How many findings of one kind the terminal shows.
const SHOWN: usize = 4;

#[derive(Debug, Args)]
pub struct Amplify {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Start only from the tests whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Decides which attempts are kept where there are too many
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take about this long at most, such as 10m, and write what was reached
    #[arg(long, value_name = "TIME", value_parser = yardstick_suite::parse_duration)]
    time_limit: Option<Duration>,
    /// How many instances to use at once
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=64))]
    jobs: u16,
    /// Agree that the app at --base-url may be written to and left with stray data
    #[arg(long)]
    disposable: bool,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn problem(error: AmplifyError) -> Problem {
    match error {
        AmplifyError::Start(error) => error.into(),
        AmplifyError::Target(message) => Problem::no_verdict(message),
        error => Problem::usage(error.to_string()),
    }
}

fn say_findings(amplified: &Amplified) {
    if !amplified.findings.is_empty() {
        say("\nThe legacy app does this. Decide whether the rewrite should:\n");
    }
    for alike in amplified.findings.chunk_by(|a, b| a.concern == b.concern) {
        for finding in alike.iter().take(SHOWN) {
            say(&format!("  {:<10} {} {}\n", finding.concern.to_string(), finding.operation, finding.manner));
        }
        if alike.len() > SHOWN {
            say(&format!("  {:<10} and {} more, in {FINDINGS_FILE}\n", "", alike.len() - SHOWN));
        }
    }
}

fn say_account(amplified: &Amplified) {
    let count = |challenge| amplified.attempts.get(&challenge).unwrap_or(&0);
    let attempts: Vec<_> =
        Challenge::iter().map(|challenge| format!("{challenge} {}", count(challenge))).collect();
    say(&format!("\ntests: {}, for {} operations\n", amplified.tests, amplified.operations));
    if amplified.tests > 0 {
        say(&format!("attempts: {}\n", attempts.join(", ")));
    }
    for (operation, reason) in &amplified.left_out {
        say(&format!("left out: {operation}, since {reason}\n"));
    }
    for operation in amplified.unchallenged.iter().filter(|_| amplified.tests > 0) {
        say(&format!("left out: {operation}, since its set-up failed or no clean-up undid it\n"));
    }
    if amplified.unsteady > 0 {
        say(&format!("left out: {} attempts whose replies differ from run to run\n", amplified.unsteady));
    }
    if !amplified.unread_tables.is_empty() {
        let tables: Vec<_> = amplified.unread_tables.iter().map(String::as_str).collect();
        say(&format!(
            "tables that are not read back: {}. To catch rows that a removal leaves in one, add a `table` step for it to the snapshot\n",
            tables.join(", ")
        ));
    }
    for test in &amplified.disturbed {
        say(&terminal::warning(&format!(
            "`{test}` cannot be recorded beside the new tests, perhaps for what those leave behind; give the suite's tests clean-ups, and amplify again"
        )));
    }
    if amplified.dropped > 0 {
        say(&terminal::warning(&format!(
            "the files that this partial run replaced had {} more tests; a run without `--only` and `--time-limit` writes them again",
            amplified.dropped
        )));
    }
    if let Some(reason) = &amplified.unrehearsed {
        say(&terminal::warning(&format!(
            "the tests were not recorded on trial: {reason}. `record --keep-going` leaves out those that are unstable"
        )));
    }
    if amplified.tests == 0 && amplified.unfinished == 0 {
        say(&terminal::warning(
            "no attempt could be kept, since each failed when it was sent again, left something behind, or differed from run to run; `--verbose` shows which",
        ));
    }
    if amplified.unfinished > 0 {
        say(&terminal::warning(&format!(
            "the time limit cut off {} tests or groups of operations",
            amplified.unfinished
        )));
    }
}

impl Amplify {
    /// The command with no other flags than these.
    pub fn of(suite: SuiteFlag, only: Vec<String>, target: TargetFlags) -> Self {
        Amplify { suite, only, seed: 0, time_limit: None, jobs: 1, disposable: false, target }
    }

    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let target = Target::new(&suite, self.target.options()?)?;
        if !target.renews() && !self.disposable {
            return Err(Problem::usage(
                "`amplify` tries writes and removals on the target\n  help: give `--start` or `--reset`, or `--disposable` if this instance can be thrown away",
            ));
        }
        let mut options = AmplifyOptions::default();
        (options.only, options.seed, options.time_limit, options.jobs) =
            (self.only, self.seed, self.time_limit, self.jobs.into());
        let progress = Progress::new();
        let tell = |stage: Stage| match stage {
            Stage::Pass(purpose, items) => progress.begin(purpose, items),
            Stage::Item(name) => progress.test(name),
            _ => {}
        };
        let amplified = amplify(&suite, &target, &options, &tell).await.map_err(problem)?;
        drop(progress);
        amplified.written.iter().for_each(say_written);
        amplified.removed.iter().for_each(|path| say(&format!("removed    {path}\n")));
        say_findings(&amplified);
        say_account(&amplified);
        if amplified.tests > 0 {
            say(&format!(
                "next: yardstick record{}{}\n",
                self.suite.spelled(),
                self.target.spelled(&suite).text
            ));
        }
        Ok(Exit::Success)
    }
}
