//! What a drive has done so far. It lives in the git folder, where no agent's clean-up reaches it.

use std::fmt::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use yardstick_reports::terminal::counted;

/// An attempt that was not kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub signature: String,
    pub diagnosis: String,
    /// The branch that holds its changes, if it made any.
    pub branch: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Item {
    pub key: String,
    pub title: String,
    /// Since it last advanced.
    pub failures: Vec<Failure>,
    /// The commits that advanced it.
    pub commits: Vec<String>,
    pub blocked: Option<String>,
}

/// The attempt that is under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub key: String,
    /// The commit that it started from, and the branch.
    pub base: String,
    pub branch: String,
}

/// The items that a drive has tried, and what came of each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    pub(crate) items: Vec<Item>,
    pub(crate) attempt: Option<Attempt>,
    /// How many tests passed when the drive began, and how many do now.
    pub(crate) passing: (Option<usize>, usize),
    pub(crate) tests: usize,
    /// Why the loop ended before it ran out of work.
    pub(crate) stopped: Option<String>,
}

impl Journal {
    pub(crate) fn load(path: &Path) -> Journal {
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(crate) fn save(&self, path: &Path) -> std::io::Result<()> {
        yardstick_history::write_whole(path, &serde_json::to_string_pretty(self)?)
    }

    pub(crate) fn item(&mut self, key: &str) -> &mut Item {
        let place = self.items.iter().position(|item| item.key == key).unwrap_or_else(|| {
            self.items.push(Item { key: key.to_owned(), title: key.to_owned(), ..Item::default() });
            self.items.len() - 1
        });
        &mut self.items[place]
    }

    pub(crate) fn is_blocked(&self, key: &str) -> bool {
        self.items.iter().any(|item| item.key == key && item.blocked.is_some())
    }

    /// Whether every test passes.
    pub fn is_green(&self) -> bool {
        self.tests > 0 && self.passing.1 == self.tests
    }

    /// The drive in Markdown, fit for a pull request.
    pub fn summary(&self) -> String {
        let (before, now) = (self.passing.0.unwrap_or(0), self.passing.1);
        let mut text = format!(
            "## Migration progress\n\n{now} of {} match the legacy app; {before} did before.\n",
            counted(self.tests, "test")
        );
        self.stopped.iter().for_each(|why| text += &format!("\nIt stopped early: {why}.\n"));
        let done: Vec<_> = self.items.iter().filter(|item| !item.commits.is_empty()).collect();
        if !done.is_empty() {
            text += "\n### Done\n\n";
            done.iter().for_each(|item| text += &format!("- {}: {}\n", item.title, item.commits.join(", ")));
            let _ = writeln!(
                text,
                "\nEach commit holds its evidence. `yardstick verify{}` checks the latest.",
                if self.is_green() { "" } else { " --ratchet" }
            );
        }
        for (item, why) in self.items.iter().filter_map(|item| Some((item, item.blocked.as_ref()?))) {
            let _ = writeln!(text, "\n### Blocked: {}\n\nGiven up after {why}.\n", item.title);
            for (number, failure) in item.failures.iter().enumerate() {
                let kept = failure.branch.as_ref().map_or("It changed nothing.".to_owned(), |branch| {
                    format!("Its changes are on `{branch}`.")
                });
                let _ = writeln!(
                    text,
                    "{}. {} {kept}",
                    number + 1,
                    failure.diagnosis.lines().next().unwrap_or("")
                );
            }
            item.failures
                .last()
                .into_iter()
                .for_each(|last| text += &format!("\n````text\n{}\n````\n", last.diagnosis.trim_end()));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_journal_with_no_tests_is_not_green() {
        assert!(!Journal::default().is_green());
        assert!(Journal { passing: (Some(0), 2), tests: 2, ..Journal::default() }.is_green());
    }

    #[test]
    fn the_summary_names_what_is_done_and_where_a_blocked_attempt_was_put() {
        let mut journal = Journal { passing: (Some(1), 2), tests: 3, ..Journal::default() };
        journal.item("list").commits.push("abc123".into());
        let failure = Failure {
            signature: "s".into(),
            diagnosis: "It broke.\nmore".into(),
            branch: Some("aside".into()),
        };
        journal.item("edit").failures.push(failure);
        journal.item("edit").blocked = Some("1 attempt".into());
        let summary = journal.summary();
        for part in [
            "2 of 3 tests",
            "- list: abc123",
            "verify --ratchet",
            "Blocked: edit",
            "1. It broke. Its changes are on `aside`.",
        ] {
            assert!(summary.contains(part), "{part} is not in {summary}");
        }
    }
}
