//! How many steps matched over time, by the evidence that git holds.

use std::collections::HashMap;
use std::path::PathBuf;

use yardstick_history::Repository;
use yardstick_suite::Suite;

use crate::RunEvidence;

/// The most commits that a trend goes back.
const MAX_POINTS: usize = 100;

/// What the evidence in one commit says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrendPoint {
    /// The commit's short id.
    pub commit: String,
    /// Its day, as `2026-01-31`.
    pub day: String,
    /// How many steps matched.
    pub matching: usize,
    /// How many there were.
    pub steps: usize,
}

/// The trend in the first of these evidence `files` that has one, the oldest commit first. A run on the legacy app
/// or of a selection is left out. It is empty if git cannot tell, since no verdict rests on it.
pub fn trend(suite: &Suite, files: &[PathBuf]) -> Vec<TrendPoint> {
    let Ok(repository) = Repository::around(&suite.root) else { return Vec::new() };
    let lengths: HashMap<_, _> = suite.all_tests().map(|test| (test.id.as_str(), test.steps.len())).collect();
    let of_file = |file: &PathBuf| {
        let (file, most) = (repository.relative(file)?, format!("--max-count={MAX_POINTS}"));
        let log = repository.run(&["log", "--first-parent", &most, "--format=%h %cs", "--", &file]).ok()?;
        let point = |line: &str| {
            let (commit, day) = line.split_once(' ')?;
            let text = repository.run(&["show", &format!("{commit}:{file}")]).ok()?;
            let (matching, steps) = serde_json::from_str::<RunEvidence>(&text).ok()?.progress(&lengths)?;
            Some(TrendPoint { commit: commit.to_owned(), day: day.to_owned(), matching, steps })
        };
        Some(log.lines().rev().filter_map(point).collect::<Vec<_>>()).filter(|points| !points.is_empty())
    };
    files.iter().find_map(of_file).unwrap_or_default()
}
