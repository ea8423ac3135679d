//! The old names of items that moved or were renamed.

use std::path::Path;

use yardstick_history as history;
use yardstick_runtime::TestResult;

/// See [`yardstick_history::GitError`].
#[deprecated(note = "use `yardstick_history::GitError`")]
pub type GitError = history::GitError;

/// See [`yardstick_history::Repository`].
#[deprecated(note = "use `yardstick_history::Repository`")]
pub type Repository = history::Repository;

/// See [`yardstick_history::Group`].
#[deprecated(note = "use `yardstick_history::Group`")]
pub type Group<'a> = history::Group<'a>;

/// See [`yardstick_history::LastDifference`].
#[deprecated(note = "use `yardstick_history::LastDifference`")]
pub type LastDifference = history::LastDifference;

/// See [`yardstick_history::LastRun`].
#[deprecated(note = "use `yardstick_history::LastRun`")]
pub type LastRun = history::LastRun;

/// See [`yardstick_history::LastTest`].
#[deprecated(note = "use `yardstick_history::LastTest`")]
pub type LastTest = history::LastTest;

/// See [`yardstick_history::Mutated`].
#[deprecated(note = "use `yardstick_history::Mutated`")]
pub type Mutated<'a> = history::Mutated<'a>;

/// See [`yardstick_history::MutatedTest`].
#[deprecated(note = "use `yardstick_history::MutatedTest`")]
pub type MutatedTest<'a> = history::MutatedTest<'a>;

/// See [`yardstick_history::Unrun`].
#[deprecated(note = "use `yardstick_history::Unrun`")]
pub type Unrun = history::Unrun;

/// See [`yardstick_history::Proof`].
#[deprecated(note = "use `yardstick_history::Proof`")]
pub type Proof = history::Proof;

/// See [`yardstick_history::Score`].
#[deprecated(note = "use `yardstick_history::Score`")]
pub type Score = history::Score;

/// See [`yardstick_history::Survivor`].
#[deprecated(note = "use `yardstick_history::Survivor`")]
pub type Survivor = history::Survivor;

/// See [`yardstick_history::AcceptedDifference`].
#[deprecated(note = "use `yardstick_history::AcceptedDifference`")]
pub type Pin = history::AcceptedDifference;

/// See [`crate::AcceptedFilter`].
#[deprecated(note = "use `AcceptedFilter`")]
pub type Pardons = crate::AcceptedFilter;

/// See [`yardstick_history::PROOF_FILE`].
#[deprecated(note = "use `yardstick_history::PROOF_FILE`")]
pub const PROOF_FILE: &str = history::PROOF_FILE;

/// See [`yardstick_history::write_whole`].
#[deprecated(note = "use `yardstick_history::write_whole`")]
pub fn write_whole(path: &Path, text: &str) -> std::io::Result<()> {
    history::write_whole(path, text)
}

/// See [`yardstick_history::revision`].
#[deprecated(note = "use `yardstick_history::revision`")]
pub fn revision(folder: &Path) -> Option<String> {
    history::revision(folder).ok().flatten()
}

/// See [`yardstick_history::signature`].
#[deprecated(note = "use `yardstick_history::signature`")]
pub fn signature(result: &TestResult) -> String {
    history::signature(result)
}

/// See [`yardstick_history::steady`].
#[deprecated(note = "use `yardstick_history::steady`")]
pub fn steady(text: &str) -> String {
    history::steady(text)
}

impl crate::Accepted {
    /// See [`differences`](Self::differences).
    #[deprecated(note = "use `differences`")]
    pub fn pins(&self) -> impl Iterator<Item = &history::AcceptedDifference> {
        self.differences()
    }
}

impl crate::Proofs<'_> {
    /// Adds `results` to the stored ones, with no count of excused mutants.
    #[deprecated(note = "use `Proofs::store`")]
    pub fn save(&self, results: &[(&yardstick_suite::Test, history::Proof)]) -> std::io::Result<()> {
        self.store(&results.iter().map(|(test, proof)| (*test, proof.clone(), None)).collect::<Vec<_>>())
    }
}
