//! The `yardstick` binary: arguments, progress and exit codes.

mod arguments;
mod command_line;
mod commands;
mod drafts;
mod gate;
mod inventories;
mod lifetime;
mod output;
mod pasting;
mod problem;
mod reach;
mod selection;

use command_line::Arguments;

/// A run makes and frees millions of small values, and the system's allocator took a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let Arguments { command, verbose } = Arguments::read();
    if verbose {
        output::log_steps();
    }
    lifetime::run(command.starts_processes(), move || commands::dispatch(command)).into()
}
