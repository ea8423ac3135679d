//! `yardstick accept`, which works from the latest replay.

use std::collections::BTreeMap;

use clap::Args;
use yardstick_gate::{Accepting, Choice, Refusal};
use yardstick_guards::ACCEPTED_FILE;
use yardstick_history::{AcceptedDifference, KEPT_BYTES, LastDifference, LastTest};
use yardstick_reports::Exit;
use yardstick_reports::terminal::{counted, printable};
use yardstick_runtime::INTENDED_FILE;
use yardstick_suite::{Suite, glob_matches, suggestion};

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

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
    /// Say it once in guards/intended.yaml, for tests added later too; with --only, for the tests that fit
    #[arg(long, conflicts_with = "prune")]
    everywhere: bool,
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

fn say_refused(refusals: Vec<Refusal>, is_everywhere: bool) {
    for Refusal { difference: LastDifference { file, line, path, pin, .. }, needs_replay, .. } in refusals {
        let why = if needs_replay {
            format!(
                "its test has changed, or did not fit in the {} MB that a replay keeps; replay it with `--only`",
                KEPT_BYTES >> 20
            )
        } else if is_everywhere && pin.is_some() {
            "no intended difference fits it; accept it without `--everywhere`, or write an entry".to_owned()
        } else {
            "there is no one value to accept, or it is a secret; mend the rewrite, or change the test"
                .to_owned()
        };
        say(&format!("not accepted: {}: {why}\n", printable(&format!("{file}:{line} {path}"))));
    }
}

/// Pins each chosen difference. Says how that went, and gives the new entries.
pub(super) fn pin(
    suite: &Suite,
    accepting: &mut Accepting,
    reason: &str,
    is_chosen: Choice,
) -> Result<Vec<AcceptedDifference>, Problem> {
    let (entries, refusals) =
        accepting.accept(reason, is_chosen).map_err(|error| unwritable(suite, &error))?;
    if !entries.is_empty() {
        say(&format!("accepted {} in {ACCEPTED_FILE}\n", counted(entries.len(), "difference")));
    }
    say_refused(refusals, false);
    Ok(entries)
}

/// Adds an intended difference for each chosen one. Says how that went, and gives the number of new entries.
pub(super) fn intend(
    accepting: &mut Accepting,
    reason: &str,
    only: &[String],
    is_chosen: Choice,
) -> Result<usize, Problem> {
    let (entries, refusals) = accepting.accept_everywhere(reason, only, is_chosen)?;
    for (entry, count) in &entries {
        let (entry, count) = (printable(&entry.to_string()), counted(*count, "difference"));
        say(&format!("added to {INTENDED_FILE}: {entry}, which explains {count}\n"));
    }
    say_refused(refusals, true);
    Ok(entries.len())
}

/// A line for each distinct pair of values among `entries`, with nothing cut off. Each begins with `verb`.
pub(super) fn pairs<'e>(verb: &str, entries: impl IntoIterator<Item = &'e AcceptedDifference>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for AcceptedDifference { path, legacy, rewrite, .. } in entries {
        let [legacy, rewrite] =
            [legacy, rewrite].map(|it| it.as_ref().map_or("nothing".to_owned(), ToString::to_string));
        *counts.entry(format!("{rewrite} in place of {legacy}, at {path}")).or_default() += 1;
    }
    let line = |(pair, count): (String, usize)| {
        let places = if count > 1 { format!(" ({count} times)") } else { String::new() };
        format!("  {verb} {}{places}\n", printable(&pair))
    };
    counts.into_iter().map(line).collect()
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
        // A group shows nothing that follows from another status, and so accepts none of that.
        let is_chosen = |test: &LastTest, found: &LastDifference| {
            (self.group.is_empty()
                || (self.group.contains(&found.cause) && !test.follows_from_a_status(found)))
                && fits(&self.only, &test.id)
                && fits(&self.path, &found.path)
        };
        let count = if self.everywhere {
            intend(&mut accepting, reason, &self.only, &is_chosen)?
        } else {
            let entries = pin(&suite, &mut accepting, reason, &is_chosen)?;
            say(&pairs("pinned", &entries));
            entries.len()
        };
        match count {
            0 => Err(Problem::no_verdict(
                "nothing was accepted; `yardstick review --list` shows what the latest replay found",
            )),
            _ => Ok(Exit::Success),
        }
    }
}
