//! What keeps the gate from giving an outcome.

use yardstick_history::GitError;
use yardstick_runtime::RunError;
use yardstick_suite::{Invalid, SuiteError};

/// Why there is no outcome. A target that behaves differently is an outcome, and no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// A file of the suite has a mistake.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// One of the files that guards read has a mistake.
    #[error(transparent)]
    Unreadable(#[from] SuiteError),
    /// The run could not begin.
    #[error(transparent)]
    Run(#[from] RunError),
    /// The reports are not all the shards of one run.
    #[error("{0}")]
    Shards(String),
    /// Git cannot tell which version of the rewrite a shard is of.
    #[error("shards need the state of the rewrite's repository, and {0}")]
    Git(#[from] GitError),
    /// No replay has stored its differences.
    #[error("there is no replay to take differences from; run `yardstick replay` first")]
    NoReplay,
    /// This file of the suite, or the record of the last run, cannot be written.
    #[error("cannot write {0}: {1}")]
    Unwritable(&'static str, std::io::Error),
    /// These lines cannot be put at the end of the file of intended differences.
    #[error(
        "guards/intended.yaml does not end with its list of entries, one below the other\n  help: add these yourself:\n{0}"
    )]
    NotAppendable(String),
}
