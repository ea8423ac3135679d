//! `yardstick generate` on apps that have no spec, and the measure of how much of their code a suite runs.

#![allow(clippy::unwrap_used)]

mod accounts;
mod board;
mod code;
mod desk;
mod django;
mod duplicates;
mod forms;
mod hire;
mod kiosk;
mod library;
mod listings;
mod pages;
mod preferences;
mod recipes;
mod stopwatch;
mod studios;
#[path = "../support/mod.rs"]
mod support;
mod workshop;

use support::{App, Run, Suite};

/// Runs `command` on `app`, which a request for `/fresh` resets.
fn run(suite: &Suite, command: &[&str], app: &App) -> Run {
    let reset = format!("curl -s {}/fresh", app.url);
    suite.run(&[command, &["--base-url", &app.url, "--reset", &reset]].concat())
}
