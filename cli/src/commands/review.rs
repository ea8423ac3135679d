//! `yardstick review`: each group of the latest replay's differences, with all that accepting it would allow.

use std::collections::BTreeSet;
use std::io::{BufRead, IsTerminal};

use clap::Args;
use console::style;
use yardstick_gate::{Accepting, Proposal};
use yardstick_history::{Group, LastDifference, LastRun, LastTest};
use yardstick_reports::terminal::{counted, printable};
use yardstick_reports::{Exit, compact};

use super::accept::{intend, pairs, pin};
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

fn shown(group: &Group, last: &LastRun, proposals: &[(&LastTest, &LastDifference, Proposal)]) -> String {
    let (_, first) = group[0];
    let (key, title) = (style(&first.cause).cyan().bold(), style(printable(&first.title)).bold());
    let mut text = format!("\n{key}  {title}  [{}]\n", last.weight_of(group).severity());
    let cause = compact::cause(group, last);
    text.extend(cause.lines().filter(|line| !line.starts_with("  again:")).map(|line| format!("{line}\n")));
    text += &pairs("would pin", group.iter().filter_map(|(_, difference)| difference.pin.as_ref()));
    let behind = |(test, status): &(&LastTest, &LastDifference)| {
        test.differences
            .iter()
            .filter(|it| status.path == "status" && it.is_in_the_step_of(status))
            .count()
            .saturating_sub(1)
    };
    let behind: usize = group.iter().map(behind).sum();
    if behind > 0 {
        text += &format!("  {} behind this status would come up next\n", counted(behind, "difference"));
    }
    let mut known = Vec::new();
    for (_, _, entry) in proposals.iter().filter(|(_, difference, _)| difference.cause == first.cause) {
        if !known.contains(&entry) {
            known.push(entry);
            text += &format!("  everywhere: {}\n", printable(&entry.to_string()));
            let others = proposals.iter().filter(|(_, it, same)| same == entry && it.cause != first.cause);
            text += &pairs("  which also allows", others.filter_map(|(_, it, _)| it.pin.as_ref()));
        }
    }
    text
}

/// The key and the text of each group that is left, but for those whose key is in `seen`; at most `most`.
fn groups(accepting: &Accepting, seen: &BTreeSet<String>, most: usize) -> Vec<(String, String)> {
    let (last, proposals) = (accepting.last(), accepting.proposals());
    let left = last.groups().into_iter().filter(|group| !seen.contains(&group[0].1.cause));
    left.take(most).map(|group| (group[0].1.cause.clone(), shown(&group, last, &proposals))).collect()
}

impl Review {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let mut accepting = Accepting::open(&suite, yardstick_authoring::pins)?;
        say(&format!(
            "The latest replay left {} of differences.\n",
            counted(accepting.last().groups().len(), "group")
        ));
        let mut skipped = BTreeSet::new();
        if self.list || !(self.ask || std::io::stdin().is_terminal()) {
            let all = groups(&accepting, &skipped, usize::MAX);
            all.iter().for_each(|(_, text)| say(text));
            if let Some((key, _)) = all.first() {
                let command = format!("yardstick accept{} {key}", self.suite.spelled());
                say(&format!(
                    "\nTo accept one: {command} --reason '…'\nAdd --everywhere for its general entry, if it has one.\n"
                ));
            }
            return Ok(Exit::Success);
        }
        let mut answers = std::io::stdin().lock().lines().map_while(Result::ok);
        // An answer can settle other groups, and bring up those that were behind a status.
        while let Some((key, text)) = groups(&accepting, &skipped, 1).pop() {
            let left =
                accepting.last().groups().iter().filter(|it| !skipped.contains(&it[0].1.cause)).count();
            say(&format!(
                "{text}[{left} left] a reason pins it, `* reason` accepts it everywhere, Enter skips it, q quits: "
            ));
            let _ = std::io::Write::flush(&mut std::io::stdout());
            let is_chosen =
                |test: &LastTest, it: &LastDifference| it.cause == key && !test.follows_from_a_status(it);
            let accepted = match answers.next().as_deref().map(str::trim) {
                None | Some("q") => break,
                Some("" | "*") => 0,
                Some(answer) => match answer.strip_prefix('*') {
                    Some(reason) => intend(&mut accepting, reason, &[], &is_chosen)?,
                    None => pin(&suite, &mut accepting, answer, &is_chosen)?.len(),
                },
            };
            if accepted == 0 {
                skipped.insert(key);
            }
        }
        say("\n");
        Ok(Exit::Success)
    }
}
