//! Why colouring fails.

use yardstick_stores::{StoreError, StoreUrl, connect};

/// Why a store was not coloured. No variant holds a password.
#[derive(Debug, thiserror::Error)]
pub enum ColourError {
    /// The store could not be opened.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The database refused.
    #[error(
        "cannot move the sequences of {store}: {reason}; check that the store's user may alter its tables \
         and that the app is not holding a transaction open"
    )]
    Failed {
        /// Its URL.
        store: String,
        /// What the database said.
        reason: String,
    },
    /// The ids in use leave no room.
    #[error(
        "no range of 32-bit ids is left above {highest}; start from a database with lower ids, or record \
         without colouring"
    )]
    NoRoom {
        /// The highest of them.
        highest: i64,
    },
}

impl ColourError {
    pub(super) fn failed(url: &StoreUrl, error: &dyn std::error::Error) -> Self {
        Self::Failed { store: url.to_string(), reason: connect::root_cause(error) }
    }
}
