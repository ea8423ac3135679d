//! Id colouring: moving each table's sequence to a range of its own, so that an id names its table.
//!
//! On a fresh database every table counts from 1, and an id looks like any other small number. This
//! is the one write that yardstick makes to a store. It changes no row, and whether a store may be
//! written at all is for the caller to decide.

mod mysql;
mod palette;
mod postgres;
mod sqlite;

use yardstick_stores::{Engine, StoreError, StoreUrl, connect};

pub use palette::Palette;

/// Why a store was not coloured. No variant holds a password.
#[derive(Debug, thiserror::Error)]
pub enum ColourError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(
        "cannot move the sequences of {store}: {reason}; check that the store's user may alter its tables \
         and that the app is not holding a transaction open"
    )]
    Failed { store: String, reason: String },
    #[error(
        "no range of 32-bit ids is left above {highest}; start from a database with lower ids, or record \
         without colouring"
    )]
    NoRoom { highest: i64 },
}

impl ColourError {
    fn failed(url: &StoreUrl, error: &dyn std::error::Error) -> Self {
        Self::Failed { store: url.to_string(), reason: connect::root_cause(error) }
    }
}

/// Colours a database while its app is running, and returns the ranges of this database alone.
///
/// They lie above those in `after`, so that the palettes of several stores can be merged.
pub async fn colour(url: &StoreUrl, after: &Palette) -> Result<Palette, ColourError> {
    match url.engine() {
        Engine::Sqlite => sqlite::colour(url, after).await,
        Engine::Postgres => postgres::colour(url, after).await,
        Engine::Mysql => mysql::colour(url, after).await,
    }
}
