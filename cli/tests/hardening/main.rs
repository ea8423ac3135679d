//! What must hold however a run ends and whatever it is given, and what a release must keep.

#![allow(clippy::unwrap_used)]

mod editors;
mod format_1;
mod fuzzer;
mod interruptions;
mod outages;
mod packaging;
mod parsers;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", name].iter().collect()
}

/// A number from the environment, by which a run can be made longer or different.
fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}
