//! Id colouring: moving each table's sequence to a range of its own, so that an id names its table.
//!
//! On a fresh database every table counts from 1, and an id looks like any other small number. This
//! is the one write that yardstick makes to a store. It changes no row, and whether a store may be
//! written at all is for the caller to decide.

mod error;
mod mysql;
mod postgres;
mod ranges;
mod sqlite;

use yardstick_stores::{Engine, StoreUrl};

pub use self::error::ColourError;
pub(super) use self::ranges::Sequences;
pub use crate::infer::Palette;

/// Colours a database while its app is running, and returns the ranges of this database alone.
///
/// They lie above those in `after`, so that the palettes of several stores can be merged.
pub async fn colour(url: &StoreUrl, after: &Palette) -> Result<Palette, ColourError> {
    colour_only(Sequences::All, url, after).await
}

pub(super) async fn colour_only(
    moved: Sequences,
    url: &StoreUrl,
    after: &Palette,
) -> Result<Palette, ColourError> {
    match url.engine() {
        Engine::Sqlite => sqlite::colour(url, after).await,
        Engine::Postgres => postgres::colour(moved, url, after).await,
        Engine::Mysql => mysql::colour(url, after).await,
    }
}
