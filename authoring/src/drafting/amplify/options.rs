//! What `amplify` is asked for, what it tells on the way, and how it fails.

use std::time::Duration;

use yardstick_runtime::TargetError;

use crate::drafting::emit::WriteError;

/// What to amplify, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AmplifyOptions {
    /// Globs for the ids of the tests to start from. None means all.
    pub only: Vec<String>,
    /// Decides where there are more attempts than room for them.
    pub seed: u64,
    /// After about this long, no further operation is tried.
    pub time_limit: Option<Duration>,
    /// How many instances to use at once.
    pub jobs: usize,
}

/// What a run tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Stage<'s> {
    /// A pass begins, for this purpose and over so many items.
    Pass(&'s str, usize),
    /// Work on the item with this name begins.
    Item(&'s str),
}

/// Why nothing was amplified.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AmplifyError {
    /// There is no instance to run on.
    #[error(transparent)]
    Start(#[from] TargetError),
    /// The target or the selection gives nothing to learn from.
    #[error("{0}")]
    Target(String),
    /// The suite cannot be read.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),
}
