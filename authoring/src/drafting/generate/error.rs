//! Why `generate` wrote nothing.

use yardstick_runtime::TargetError;
use yardstick_suite::{Invalid, SuiteError};

use crate::drafting::emit::WriteError;

/// Why `generate` wrote nothing.
#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    /// A file of the suite is wrong.
    #[error("{0}")]
    Invalid(Invalid),
    /// The target could not be started or reached.
    #[error(transparent)]
    Start(#[from] TargetError),
    /// The target did not do what generating needs.
    #[error("{0}")]
    Target(String),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl GenerateError {
    pub(super) fn invalid(error: SuiteError) -> Self {
        GenerateError::Invalid(Invalid(vec![error]))
    }
}
