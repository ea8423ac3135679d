//! `yardstick next`.

use clap::Args;
use yardstick_authoring::reach::Reach;
use yardstick_drive::{Work, challenge_card, gap_card, work_card};
use yardstick_gate::Gate;
use yardstick_history::LastRun;
use yardstick_inventory::{Coverage, Inventory, Traffic};
use yardstick_reports::Exit;
use yardstick_reports::terminal::printable_lines;

use super::replay::Replay;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::Gated;
use crate::output::say;
use crate::problem::Problem;
use crate::reach;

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
        let unconverted = super::convert::leftovers(&suite)?.into_iter().next().map(|left| left.card);
        let gap = || {
            unconverted
                .or_else(|| gap_card(&suite, &coverage))
                .or_else(|| self.gap.then(beyond_the_lists).flatten())
        };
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
