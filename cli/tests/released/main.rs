//! What was written against the first release keeps working: programs, scripts and stored files.
//!
//! The first release wrote `fixtures/format-1-gate`, so it is never made again. `suite` was recorded from
//! [`app::legacy`], and `stored` holds what replays of [`app::rewrite`] left.

#![allow(clippy::unwrap_used)]

mod app;
mod commands;
mod exports;
mod program;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod upgrade;

use std::path::PathBuf;

/// The first id of the instances that the fixture's replays ran on.
const FIRST_ID: u64 = 9000;

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", "format-1-gate", name].iter().collect()
}

/// A copy of the fixture's suite.
fn suite() -> support::Suite {
    support::Suite::copy_of(&fixture("suite"))
}
