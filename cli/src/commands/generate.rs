//! `yardstick generate`.

use clap::Args;
use yardstick_authoring::generate::{self, Drafts, GAPS_FILE, GenerateError, HINTS_FILE, Hints, Stage};
use yardstick_inventory::{Inventory, Kind};
use yardstick_reports::{Exit, terminal};
use yardstick_runtime::Target;

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::drafts::say_written;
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

impl Generate {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let inventory = generate::without_drafted_exclusions(Inventory::load(&suite)?);
        let hints = Hints::load(&suite.root).map_err(|error| error.quoting(&suite.root))?;
        if inventory.lists.is_empty() {
            return Err(Problem::usage(
                "there is no inventory to generate from\n  help: run `yardstick discover api` or `yardstick discover journeys` first",
            ));
        }
        // Operations from a route listing have no spec, and must not stand in the way of the other drafts.
        let operations =
            inventory.list(Kind::Operation).filter(|it| it.spec.is_some() || inventory.lists.len() == 1);
        let mut drafts = Drafts::default();
        if let Some(operations) = operations {
            let mut target = Target::new(&suite, self.target.options()?)?;
            if !target.renews() && !self.disposable {
                return Err(Problem::usage(
                    "`generate` tries writes and removals on the target\n  help: give `--start` or `--reset`, or `--disposable` if this instance can be thrown away",
                ));
            }
            let progress = Progress::new();
            let mut tell = |stage: Stage| match stage {
                Stage::Pass(purpose, probes) => progress.begin(purpose, probes),
                Stage::Probe(name) => progress.test(name),
            };
            drafts = generate::probes(&suite, operations, &hints, &mut target, &mut tell)
                .await
                .map_err(problem)?;
        }
        for written in drafts.write(&suite, &inventory).map_err(|error| problem(error.into()))? {
            say_written(&written);
        }
        say(&format!("probes: {}, flows: {}\n", drafts.probes, drafts.flows));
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
        say(&format!("next: yardstick record{}{}\n", self.suite.spelled(), self.target.spelled()));
        Ok(Exit::Success)
    }
}
