//! `yardstick accept` and `yardstick review`. Both work from the latest replay.

use std::io::{BufRead, IsTerminal};

use clap::Args;
use console::style;
use yardstick_guards::{ACCEPTED_FILE, Accepted};
use yardstick_history::{AcceptedDifference, Group, LastRun};
use yardstick_reports::terminal::{counted, printable};
use yardstick_reports::{Exit, compact};
use yardstick_suite::{Suite, glob_matches, suggestion};

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Review {
    #[command(flatten)]
    suite: SuiteFlag,
    /// List the groups and ask nothing, as happens when the input is no terminal
    #[arg(long)]
    list: bool,
    /// Ask even though the input is no terminal
    #[arg(long, conflicts_with = "list")]
    ask: bool,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("which").required(true).multiple(true).args(["group", "only", "path", "all", "prune"]))]
pub struct Accept {
    #[command(flatten)]
    suite: SuiteFlag,
    /// A group of differences, by the key that `yardstick review` shows
    group: Vec<String>,
    /// The differences of the tests whose id matches
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// The differences whose path matches, such as 'headers.*' or '$[*].id'
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Every difference
    #[arg(long)]
    all: bool,
    /// Why the rewrite may differ here
    #[arg(long, required_unless_present = "prune")]
    reason: Option<String>,
    /// Remove the entries that the latest replay found stale
    #[arg(long, conflicts_with_all = ["group", "only", "path", "all", "reason"])]
    prune: bool,
}

/// The latest replay and the accepted differences, which change together.
struct Ledger {
    suite: Suite,
    last: LastRun,
    accepted: Accepted,
}

impl Ledger {
    fn open(flag: &SuiteFlag) -> Result<Ledger, Problem> {
        let suite = flag.load()?;
        let last = LastRun::load(&suite).ok_or_else(|| {
            Problem::no_verdict("there is no replay to take differences from; run `yardstick replay` first")
        })?;
        Ok(Ledger { accepted: Accepted::load(&suite.root)?, suite, last })
    }

    /// Accepts each difference for which `is_chosen` holds, given its test's id, and says how that went.
    fn accept(
        &mut self,
        reason: &str,
        is_chosen: impl Fn(&str, &yardstick_history::LastDifference) -> bool,
    ) -> Result<usize, Problem> {
        let (mut pins, mut refused) = (Vec::<AcceptedDifference>::new(), Vec::new());
        for test in &mut self.last.tests {
            test.differences.retain(|difference| match &difference.pin {
                _ if !is_chosen(&test.id, difference) => true,
                Some(pin) => {
                    pins.push(pin.clone());
                    false
                }
                None => {
                    refused.push(format!("{}:{} {}", difference.file, difference.line, difference.path));
                    true
                }
            });
        }
        // An entry whose pin no longer holds gives way to the new one at its place.
        let (replaced, stale) = std::mem::take(&mut self.last.stale)
            .into_iter()
            .partition::<Vec<_>, _>(|old| pins.iter().any(|pin| pin.is_at(old)));
        let count = pins.len();
        self.last.stale = stale;
        if count > 0 {
            self.accepted.add(reason.trim(), pins, &replaced);
            self.save()?;
            say(&format!("accepted {} in {ACCEPTED_FILE}\n", counted(count, "difference")));
        }
        for place in refused {
            say(&format!(
                "not accepted: {}: there is no one value to pin; mend the rewrite, or change the test\n",
                printable(&place)
            ));
        }
        Ok(count)
    }

    fn save(&self) -> Result<(), Problem> {
        let written = self.accepted.write(&self.suite.root).and_then(|()| self.last.save(&self.suite));
        written.map_err(|error| Problem::unwritable(&self.suite.root.join(ACCEPTED_FILE), &error))
    }
}

impl Accept {
    pub fn run(self) -> Result<Exit, Problem> {
        let mut ledger = Ledger::open(&self.suite)?;
        let Some(reason) = &self.reason else {
            let stale = std::mem::take(&mut ledger.last.stale);
            if !stale.is_empty() {
                ledger.accepted.remove(&stale);
                ledger.save()?;
            }
            say(&format!("removed {}\n", counted(stale.len(), "stale difference")));
            return Ok(Exit::Success);
        };
        let keys: Vec<_> = ledger.last.groups().iter().map(|group| group[0].1.cause.clone()).collect();
        if reason.trim().is_empty() {
            return Err(Problem::usage("the reason is blank; say why the rewrite may differ here"));
        } else if let Some(unknown) = self.group.iter().find(|key| !keys.contains(key)) {
            return Err(Problem::usage(format!(
                "the latest replay has no group `{unknown}`; {}",
                suggestion(unknown, keys.iter().map(String::as_str))
            )));
        }
        let fits = |globs: &[String], text: &str| {
            globs.is_empty() || globs.iter().any(|glob| glob_matches(glob, text))
        };
        match ledger.accept(reason, |test, found| {
            fits(&self.group, &found.cause) && fits(&self.only, test) && fits(&self.path, &found.path)
        })? {
            0 => Err(Problem::no_verdict(
                "nothing was accepted; `yardstick review --list` shows what the latest replay found",
            )),
            _ => Ok(Exit::Success),
        }
    }
}

fn shown(group: &Group, last: &LastRun) -> String {
    let (_, first) = group[0];
    let pinned = first.pin.as_ref().map(|pin| {
        format!(
            "  would pin {}\n",
            printable(
                &pin.rewrite
                    .as_ref()
                    .map_or("nothing there".to_owned(), |pattern| format!("{:.200}", pattern.to_string()))
            )
        )
    });
    let lines = compact::cause(group, last)
        .lines()
        .filter(|line| !line.starts_with("  again:"))
        .map(|line| format!("{line}\n"))
        .collect::<String>();
    format!(
        "\n{}  {}\n{lines}{}",
        style(&first.cause).cyan().bold(),
        style(printable(&first.title)).bold(),
        pinned.unwrap_or_default()
    )
}

impl Review {
    pub fn run(self) -> Result<Exit, Problem> {
        let mut ledger = Ledger::open(&self.suite)?;
        let groups: Vec<_> = ledger
            .last
            .groups()
            .iter()
            .map(|group| (group[0].1.cause.clone(), shown(group, &ledger.last)))
            .collect();
        say(&format!("The latest replay left {} of differences.\n", counted(groups.len(), "group")));
        if self.list || !(self.ask || std::io::stdin().is_terminal()) {
            groups.iter().for_each(|(_, text)| say(text));
            groups.first().into_iter().for_each(|(key, _)| {
                say(&format!(
                    "\nTo accept one: yardstick accept{} {key} --reason '…'\n",
                    self.suite.spelled()
                ))
            });
            return Ok(Exit::Success);
        }
        let mut answers = std::io::stdin().lock().lines().map_while(Result::ok);
        for (number, (key, text)) in groups.iter().enumerate() {
            say(&format!(
                "{text}[{}/{}] a reason accepts it, Enter skips it, q quits: ",
                number + 1,
                groups.len()
            ));
            let _ = std::io::Write::flush(&mut std::io::stdout());
            match answers.next().as_deref().map(str::trim) {
                None | Some("q") => break,
                Some("") => {}
                Some(reason) => drop(ledger.accept(reason, |_, found| found.cause == *key)?),
            }
        }
        say("\n");
        Ok(Exit::Success)
    }
}
