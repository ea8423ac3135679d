//! `yardstick coverage`.

use clap::Args;
use yardstick_reports::{Exit, coverage, terminal};

use crate::arguments::SuiteFlag;
use crate::inventories::{Measured, replace};
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Coverage {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Renew inventory/coverage.md, as `record` does
    #[arg(long)]
    write: bool,
}

impl Coverage {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let measured = Measured::of(&suite)?;
        let report = measured.report();
        if self.write
            && let Some((file, text)) = &report
        {
            replace(&suite.root, file, text)?;
        }
        say(&coverage::details(&measured.coverage));
        let warnings = measured.warnings(&suite).into_iter().chain(measured.outdated_report(&suite));
        warnings.for_each(|warning| say(&terminal::warning(&warning)));
        say(&coverage::summary(&measured.coverage, false));
        say(&coverage::challenges(&measured.coverage, &measured.challenges));
        Ok(match report {
            None => Exit::NoVerdict,
            Some(_) if measured.gaps(&suite, true).is_empty() => Exit::Success,
            Some(_) => Exit::Guard,
        })
    }
}
