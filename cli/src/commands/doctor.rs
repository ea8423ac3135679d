//! `yardstick doctor`.

use clap::Args;
use console::style;
use yardstick_reports::Exit;

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Doctor {
    #[command(flatten)]
    suite: SuiteFlag,
}

impl Doctor {
    pub async fn run(self) -> Result<Exit, Problem> {
        let has_suite = self.suite.suite.is_some() || self.suite.root().is_ok();
        let suite = has_suite.then(|| self.suite.load()).transpose()?;
        let checks = yardstick_runtime::doctor(suite.as_ref()).await;
        for check in &checks {
            let mark = if check.ok { style("ok     ").green() } else { style("missing").red().bold() };
            say(&format!("{mark}  {}: {}\n", check.name, check.detail));
            check.cure.iter().for_each(|cure| say(&format!("         help: {cure}\n")));
        }
        let is_ready = checks.iter().all(|check| check.ok);
        say(if is_ready {
            "\nBrowser flows can run here.\n"
        } else {
            "\nBrowser flows cannot run here yet. The other layers need none of this.\n"
        });
        Ok(if is_ready { Exit::Success } else { Exit::NoVerdict })
    }
}
