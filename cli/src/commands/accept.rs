//! `yardstick accept` and `yardstick review`. Both work from the latest replay.

use std::io::{BufRead, IsTerminal};

use clap::Args;
use console::style;
use yardstick_gate::{Accepting, Refusal};
use yardstick_guards::ACCEPTED_FILE;
use yardstick_history::{Group, KEPT_BYTES, LastDifference, LastRun};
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

fn unwritable(suite: &Suite, error: &std::io::Error) -> Problem {
    Problem::unwritable(&suite.root.join(ACCEPTED_FILE), error)
}

/// Accepts each difference for which `is_chosen` holds, given its test's id. Says how that went, and gives the count.
fn accept(
    suite: &Suite,
    accepting: &mut Accepting,
    reason: &str,
    is_chosen: impl Fn(&str, &LastDifference) -> bool,
) -> Result<usize, Problem> {
    let (count, refusals) = accepting.accept(reason, is_chosen).map_err(|error| unwritable(suite, &error))?;
    if count > 0 {
        say(&format!("accepted {} in {ACCEPTED_FILE}\n", counted(count, "difference")));
    }
    for Refusal { difference: LastDifference { file, line, path, .. }, needs_replay, .. } in refusals {
        let why = if needs_replay {
            format!(
                "its test has changed, or did not fit in the {} MB that a replay keeps; replay it with `--only`",
                KEPT_BYTES >> 20
            )
        } else {
            "there is no one value to accept, or it is a secret; mend the rewrite, or change the test"
                .to_owned()
        };
        say(&format!("not accepted: {}: {why}\n", printable(&format!("{file}:{line} {path}"))));
    }
    Ok(count)
}

impl Accept {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let mut accepting = Accepting::open(&suite, yardstick_authoring::pins)?;
        let Some(reason) = &self.reason else {
            let removed = accepting.prune().map_err(|error| unwritable(&suite, &error))?;
            say(&format!("removed {}\n", counted(removed, "stale difference")));
            return Ok(Exit::Success);
        };
        let keys: Vec<_> = accepting.last().groups().iter().map(|group| group[0].1.cause.clone()).collect();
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
        match accept(&suite, &mut accepting, reason, |test, found| {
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
    let proposal = first.pin.as_ref().map(|entry| {
        let value = match &entry.rewrite {
            Some(pattern) => format!("{:.200}", pattern.to_string()),
            None => "nothing there".to_owned(),
        };
        format!("  would pin {}\n", printable(&value))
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
        proposal.unwrap_or_default()
    )
}

impl Review {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let mut accepting = Accepting::open(&suite, yardstick_authoring::pins)?;
        let groups: Vec<_> = accepting
            .last()
            .groups()
            .iter()
            .map(|group| (group[0].1.cause.clone(), shown(group, accepting.last())))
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
                Some(reason) => drop(accept(&suite, &mut accepting, reason, |_, found| found.cause == *key)?),
            }
        }
        say("\n");
        Ok(Exit::Success)
    }
}
