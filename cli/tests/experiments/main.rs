//! What `record` finds out by running tests again, pausing between steps and moving the clock. Each test
//! shows a right rewrite that passes and a wrong one that fails.
#![allow(clippy::unwrap_used)]

mod calendar;
mod format_2;
mod ids;
mod keep_going;
mod noise;
mod rig;
#[path = "../support/mod.rs"]
mod support;
mod times;
mod tokens;
