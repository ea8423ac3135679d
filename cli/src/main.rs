//! The `yardstick` binary: arguments, progress and exit codes.

mod arguments;
mod commands;
mod gate;
mod inventories;
mod lifetime;
mod output;
mod problem;
mod selection;

use clap::Parser;

fn main() -> std::process::ExitCode {
    let command = arguments::Arguments::parse().command;
    lifetime::run(move || commands::dispatch(command)).into()
}
