//! What the first release of `yardstick-drive` exports.

use std::fmt::{Debug, Display};
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use yardstick_drive::*;
use yardstick_guards::{GitError, LastRun};
use yardstick_inventory::{Coverage, Inventory};
use yardstick_reports::Outcome;
use yardstick_suite::Suite;

use super::any;

exported! {
    const EVIDENCE_FILE: &str;
    fn gap_card(&Suite, &Coverage) -> Option<String>;
    fn work_card(&Suite, &Work, &LastRun) -> String;
}

exported! {
    enum DriveError { Usage(String), Git(GitError), NoVerdict(String), Io(std::io::Error) }
    impl DriveError: Debug, Display, From<GitError>, From<std::io::Error>, Send, Sync, std::error::Error;
}

exported! {
    struct DriveOptions {
        suite: PathBuf, folder: PathBuf, agent: String, attempts: usize, agent_limit: Duration,
        total_limit: Duration, retry_blocked: bool
    }
    impl DriveOptions: Clone, Debug, Send, Sync;
}

exported! {
    impl Journal: Clone, Debug, Default, DeserializeOwned, Send, Serialize, Sync;
    fn Journal::is_green(&Journal) -> bool;
    fn Journal::summary(&Journal) -> String;
}

exported! {
    struct Work {
        key: String, title: String, description: String, tests: Vec<String>, seed_line: Option<usize>,
        reach: usize
    }
    impl Work: Clone, Debug, Send, Sync;
    fn Work::all(&Suite, &Inventory, &LastRun) -> Vec<Work>;
    fn Work::part_of(&Work, &LastRun) -> LastRun;
    fn Work::has_advanced(&Work, &LastRun) -> bool;
    fn Work::signature(&Work, &LastRun) -> String;
}

struct FullGate;

impl Gate for FullGate {
    async fn replay(&mut self) -> Result<Outcome, String> {
        any()
    }
    fn tell(&mut self, _: &str) {
        any()
    }
}

async fn drive_function(options: &DriveOptions, gate: &mut impl Gate) {
    let _: Result<Journal, DriveError> = drive(options, gate).await;
}
