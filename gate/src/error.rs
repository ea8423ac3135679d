//! What keeps the gate from giving an outcome.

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
    /// No replay has stored its differences.
    #[error("there is no replay to take differences from; run `yardstick replay` first")]
    NoReplay,
}
