//! `yardstick drive` with `--compare`, which keeps no answers by rote.

use clap::Args;
use yardstick_authoring::compare::CompareOptions;
use yardstick_drive::Gate;
use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_reports::{Exit, Outcome, terminal};
use yardstick_runtime::Target;
use yardstick_suite::Test;

use super::compare::{LegacyFlags, new_seed, with_progress};
use super::drive::Drive;
use super::replay::Replay;
use crate::problem::Problem;

/// How many bytes of a comparison's finds the next card quotes.
const QUOTED_BYTES: usize = 3000;

#[derive(Debug, Args)]
#[command(next_help_heading = "Comparing")]
pub struct CompareFlags {
    /// Keep an attempt only if its newly green tests also match the legacy app with fresh values
    #[arg(long, conflicts_with = "gaps")]
    compare: bool,
    #[command(flatten)]
    legacy: LegacyFlags,
}

impl CompareFlags {
    pub fn check(&self) -> Result<(), Problem> {
        if self.legacy.is_given() && !self.compare {
            return Err(Problem::usage("the flags for the legacy app go with `--compare`"));
        }
        Ok(())
    }

    /// Runs `drive`, with comparisons if they are asked for.
    pub async fn run(self, drive: Drive) -> Result<Exit, Problem> {
        if !self.compare {
            return drive.run(|replay| replay).await;
        } else if !self.legacy.target(&drive.suite.load()?, &drive.target.options()?)?.renews() {
            return Err(Problem::usage(
                "`--compare` writes to the legacy app, so it needs `--legacy-start CMD`, or `--legacy-url` with `--legacy-reset CMD`",
            ));
        }
        drive.run(|replay| Comparing { replay, legacy: self.legacy }).await
    }
}

struct Comparing {
    replay: Replay,
    legacy: LegacyFlags,
}

impl Comparing {
    /// What differs in `tests` with fresh values: each difference, and the steps that show it.
    async fn differences(&mut self, tests: &[String]) -> Result<String, Problem> {
        let (suite, given) = (self.replay.suite.load()?, self.replay.target.options()?);
        let (mut options, vocabulary) = (CompareOptions::default(), suite.vocabulary());
        (options.seed, options.is_half_built) = (new_seed(), true);
        // A test that only reads has no values to change.
        let writes = |test: &&Test| test.steps.iter().any(|step| !step.is_read_in(&vocabulary));
        let ids = suite.tests.iter().filter(writes).map(|test| test.id.clone());
        options.only = ids.filter(|id| tests.contains(id) && !id.starts_with(AMPLIFIED_FOLDER)).collect();
        if options.only.is_empty() {
            return Ok(String::new());
        }
        let (legacy, rewrite) = (self.legacy.target(&suite, &given)?, Target::new(&suite, given)?);
        let compared = with_progress(&suite, legacy, rewrite, &options).await?;
        self.tell(&format!(
            "  compared {} with the legacy app",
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

impl Gate for Comparing {
    async fn replay(&mut self) -> Result<Outcome, String> {
        Gate::replay(&mut self.replay).await
    }

    async fn compare(&mut self, tests: &[String]) -> Result<Option<String>, String> {
        let mut found = self.differences(tests).await.map_err(|problem| problem.message)?;
        found.truncate(found.floor_char_boundary(QUOTED_BYTES));
        Ok((!found.is_empty()).then_some(found))
    }

    fn tell(&mut self, line: &str) {
        self.replay.tell(line);
    }
}
