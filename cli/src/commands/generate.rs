//! `yardstick generate`.

use std::time::Duration;

use clap::Args;
use yardstick_authoring::generate::{self, Drafts, GAPS_FILE, GenerateError, HINTS_FILE, Hints, Stage};
use yardstick_inventory::{Inventory, Kind, List};
use yardstick_reports::{Exit, terminal};
use yardstick_runtime::Target;
use yardstick_suite::Suite;

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::drafts::{remove_the_sample, say_written};
use crate::output::{Progress, say};
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Generate {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Agree that the app at --base-url may be written to and left with stray data
    #[arg(long)]
    disposable: bool,
    /// Do not exclude what was not reached, so that it fails the coverage guard
    #[arg(long)]
    keep_gaps: bool,
    /// Explore pages and listed calls for about this long at most, such as 10m, and write what was reached
    #[arg(long, value_name = "TIME", value_parser = yardstick_suite::parse_duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    target: TargetFlags,
}

fn problem(error: GenerateError) -> Problem {
    match error {
        GenerateError::Start(error) => error.into(),
        GenerateError::Target(message) => Problem::no_verdict(message),
        GenerateError::Invalid(_) | GenerateError::Write(_) => Problem::usage(error.to_string()),
    }
}

/// Whether `operations` come from a Swagger or OpenAPI spec.
fn has_a_spec(operations: &&List) -> bool {
    operations.spec.is_some() && operations.items.iter().any(|item| item.id.contains(" /"))
}

impl Generate {
    /// The target, if there is one that may be written to.
    fn disposable_target<'s>(&self, suite: &'s Suite) -> Result<Target<'s>, Problem> {
        let target = Target::new(suite, self.target.options()?)?;
        if !target.renews() && !self.disposable {
            return Err(Problem::usage(
                "`generate` tries writes and removals on the target\n  help: give `--start` or `--reset`, or `--disposable` if this instance can be thrown away",
            ));
        }
        Ok(target)
    }

    async fn draft(&self, suite: &Suite, inventory: &Inventory) -> Result<Option<Drafts>, Problem> {
        let hints = Hints::load(&suite.root).map_err(|error| error.quoting(&suite.root))?;
        let (described, has_journeys) =
            (inventory.list(Kind::Operation).filter(has_a_spec), inventory.list(Kind::Journey).is_some());
        let mut target = match self.disposable_target(suite) {
            // Journeys and features give something without a target.
            Err(problem)
                if described.is_none() && inventory.lists.iter().any(|it| it.kind != Kind::Operation) =>
            {
                say(&terminal::warning(&format!(
                    "no form or call was tried, and no draft has run: {}",
                    problem.message
                )));
                return Ok(None);
            }
            target => target?,
        };
        let (progress, mut drafts) = (Progress::new(), Drafts::default());
        let mut tell = |stage: Stage| match stage {
            Stage::Pass(purpose, probes) => progress.begin(purpose, probes),
            Stage::Probe(name) => progress.test(name),
        };
        if let Some(operations) = described {
            drafts =
                generate::probes(suite, operations, &hints, &mut target, &mut tell).await.map_err(problem)?;
        }
        if described.is_none() || has_journeys {
            let explored =
                generate::explore(suite, inventory, &hints, &target, self.time_limit, &mut drafts, &mut tell);
            explored.await.map_err(problem)?;
        }
        Ok(Some(drafts))
    }

    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let inventory = generate::without_drafted_exclusions(Inventory::load(&suite)?);
        let tried = self.draft(&suite, &inventory).await?;
        let has_run = tried.is_some();
        let operations = inventory.list(Kind::Operation).filter(|_| has_run);
        let mut drafts = tried.unwrap_or_default();
        for written in drafts.write(&suite, &inventory).map_err(|error| problem(error.into()))? {
            say_written(&written);
        }
        if drafts.probes > 0 {
            remove_the_sample(&suite.root);
        }
        say(&format!("probes: {}, flows: {}\n", drafts.probes, drafts.flows));
        drafts.account().iter().for_each(|line| say(&format!("{line}\n")));
        if let Some(total) = operations.map(|list| list.items.len()) {
            let (reached, left_out, gaps) = (drafts.reached, drafts.left_out.len(), drafts.gaps.len());
            let share = reached * 100 / total.max(1);
            say(&format!(
                "{reached} of {total} operations reach a success ({share}%); left out: {left_out}, gaps: {gaps}\n"
            ));
            if gaps > 0 {
                say(&format!(
                    "{GAPS_FILE} has each gap's last error, and {HINTS_FILE} can give what is missing\n"
                ));
            }
        }
        match drafts.exclude(&suite.root, self.keep_gaps) {
            Ok(files) => files.iter().for_each(|(file, count)| {
                say(&format!(
                    "{file} now excludes the {count} that no draft reaches; `--keep-gaps` leaves them gaps\n"
                ));
            }),
            Err(error) => say(&terminal::warning(&format!("what no draft reaches is still a gap: {error}"))),
        }
        let flags = self.suite.spelled() + &self.target.spelled(&suite).text;
        say(&format!("next: yardstick record{flags}\n"));
        if has_run && drafts.probes > 0 {
            say(&format!("these are happy paths; to catch more bugs, first run: yardstick amplify{flags}\n"));
        }
        Ok(Exit::Success)
    }
}
