//! Writing the evidence of an outcome.

use std::path::{Path, PathBuf};

use yardstick_guards::{Rewrite, RunEvidence, suite_digest};
use yardstick_history::GitError;
use yardstick_reports::Outcome;
use yardstick_suite::Suite;

/// Evidence that knows which suite and which rewrite it is about, and still lacks its outcome.
#[derive(Debug)]
pub struct PendingEvidence<'s> {
    suite: &'s Suite,
    suite_digest: String,
    rewrite: Option<Rewrite>,
    path: PathBuf,
    reports: Vec<PathBuf>,
}

impl<'s> PendingEvidence<'s> {
    /// Notes the present state of the suite, and of the repository around the folder `rewrite`. The evidence
    /// will go to `path`, and hold the digest of each of `reports`.
    pub fn begin(
        suite: &'s Suite,
        rewrite: &Path,
        path: &Path,
        reports: &[PathBuf],
    ) -> Result<Self, GitError> {
        let outputs = [reports, &[path.to_owned()]].concat();
        Ok(PendingEvidence {
            suite,
            rewrite: Rewrite::at(rewrite, suite, &outputs)?,
            suite_digest: suite_digest(suite),
            path: path.to_owned(),
            reports: reports.to_vec(),
        })
    }

    /// Writes the evidence of `outcome`. Call it once the reports are written.
    pub fn write(self, outcome: &Outcome) -> std::io::Result<()> {
        RunEvidence::new(self.suite, self.suite_digest, self.rewrite, &outcome.report, outcome.exit() as u8)
            .selected(outcome.is_selection)
            .with_details(outcome.last.details())
            .write(&self.path, &self.reports)
    }
}
