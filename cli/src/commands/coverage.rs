//! `yardstick coverage`.

use clap::Args;
use yardstick_authoring::features::{confirm, proposals};
use yardstick_inventory::{Inventory, Kind};
use yardstick_reports::terminal::{self, printable};
use yardstick_reports::{Exit, coverage};
use yardstick_suite::{Suite, suggestion};

use crate::arguments::SuiteFlag;
use crate::inventories::{Measured, replace};
use crate::output::say;
use crate::problem::Problem;
use crate::reach::{self, CodeFlags};

#[derive(Debug, Args)]
pub struct Coverage {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Renew inventory/coverage.md, as `record` does, and with --code inventory/code.md
    #[arg(long)]
    write: bool,
    /// For each feature that no test covers, list the tests that look related
    #[arg(long, conflicts_with_all = ["confirm", "code", "write"])]
    propose: bool,
    /// Add a feature to the `covers` of a test: of the first that is proposed, or of the one with this number or id
    #[arg(long, value_name = "FEATURE[=TEST]", num_args = 1..)]
    confirm: Vec<String>,
    #[command(flatten)]
    code: CodeFlags,
}

/// The most requests that are named as matching no operation.
const MOST_UNLISTED: usize = 50;

/// The requests that match no operation, which show a stale inventory or one with other paths than the app's.
fn unlisted(measured: &Measured) -> String {
    let requests = measured.traffic.unlisted(&measured.coverage);
    let mut lines: String =
        requests.iter().take(MOST_UNLISTED).map(|it| format!("  {}\n", printable(it))).collect();
    if requests.len() > MOST_UNLISTED {
        lines += &format!("  … and {} more\n", requests.len() - MOST_UNLISTED);
    }
    let heading = console::style("Requests that succeeded and match no operation").bold();
    if lines.is_empty() { lines } else { format!("{heading}\n{lines}\n") }
}

fn propose(suite: &Suite) -> Result<Exit, Problem> {
    let inventory = Inventory::load(suite)?;
    let proposals = proposals(suite, &inventory);
    for (feature, tests) in &proposals {
        say(&format!("{}\n", printable(format!("{}  {}", feature.id, feature.title).trim_end())));
        tests.iter().zip(1..).for_each(|(test, number)| say(&format!("  {number}  {}\n", printable(test))));
        if tests.is_empty() {
            say("  no test has its words\n");
        }
    }
    say(match proposals.is_empty() {
        true => "No feature lacks a test.\n",
        false => {
            "\nThese go by words alone. Read a test, and then: yardstick coverage --confirm FEATURE=NUMBER\n"
        }
    });
    Ok(Exit::Success)
}

/// The feature and the id of the test that `argument` of `--confirm` names.
fn confirmed(suite: &Suite, inventory: &Inventory, argument: &str) -> Result<(String, String), Problem> {
    let (feature, choice) = argument.split_once('=').unwrap_or((argument, "1"));
    let features = || {
        inventory.list(Kind::Feature).into_iter().flat_map(|list| &list.items).map(|item| item.id.as_str())
    };
    if features().all(|id| id != feature) {
        return Err(Problem::usage(format!(
            "there is no feature `{feature}`; {}",
            suggestion(feature, features())
        )));
    }
    let proposed =
        proposals(suite, inventory).into_iter().find(|(item, _)| item.id == feature).map(|it| it.1);
    let test = match choice.parse::<usize>() {
        Ok(number) => number.checked_sub(1).and_then(|index| proposed?.into_iter().nth(index)),
        Err(_) => {
            suite.tests.iter().find(|test| test.id == choice && !test.is_shared()).map(|test| test.id.clone())
        }
    };
    let unknown = || {
        Problem::usage(format!(
            "`{argument}` names no test\n  help: `yardstick coverage --propose` lists some, or give a test's whole id"
        ))
    };
    Ok((feature.to_owned(), test.ok_or_else(unknown)?))
}

impl Coverage {
    /// Writes the `covers` that `--confirm` asks for. Nothing is written if one of them names nothing.
    fn confirm(&self, suite: &Suite) -> Result<(), Problem> {
        let inventory = Inventory::load(suite)?;
        let pairs: Result<Vec<_>, _> =
            self.confirm.iter().map(|argument| confirmed(suite, &inventory, argument)).collect();
        for (feature, id) in pairs? {
            for test in suite
                .tests
                .iter()
                .filter(|test| test.id == id && test.covers.iter().all(|it| it.0 != feature))
            {
                confirm(suite, test, &feature).map_err(|error| error.quoting(&suite.root))?;
                say(&format!("{} now covers {}\n", printable(&id), printable(&feature)));
            }
        }
        Ok(())
    }

    pub fn run(self) -> Result<Exit, Problem> {
        let (mut suite, reach) = (self.suite.load()?, self.code.read()?);
        if self.propose {
            return propose(&suite);
        } else if !self.confirm.is_empty() {
            self.confirm(&suite)?;
            suite = self.suite.load()?;
        }
        let measured = Measured::of(&suite)?;
        let report = measured.report();
        if self.write
            && let Some((file, text)) = &report
        {
            replace(&suite.root, file, text)?;
        }
        say(&coverage::details(&measured.coverage));
        say(&unlisted(&measured));
        let warnings = measured.warnings(&suite).into_iter().chain(measured.outdated_report(&suite));
        warnings.for_each(|warning| say(&terminal::warning(&warning)));
        say(&coverage::summary(&measured.coverage, false));
        say(&coverage::challenges(&measured.coverage, &measured.challenges));
        if let Some(reach) = &reach {
            say(&reach::terminal(reach));
            reach.keep(&suite).map_err(|error| Problem::unwritable(&suite.root, &error))?;
            if self.write {
                replace(&suite.root, reach::REPORT_FILE, &reach::markdown(reach))?;
            }
        }
        Ok(match report {
            None if reach.is_none() => Exit::NoVerdict,
            Some(_) if !measured.gaps(&suite, true).is_empty() => Exit::Guard,
            _ => Exit::Success,
        })
    }
}
