//! The terminal: results on standard output, errors and the log on standard error.

mod progress;

use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;

use console::style;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use yardstick_reports::terminal::printable_lines;
use yardstick_runtime::Secrets;
use yardstick_suite::Suite;

use crate::problem::Problem;

pub use progress::Progress;

/// The secrets of the suite that the command works on.
static SECRETS: OnceLock<Secrets> = OnceLock::new();

/// Keeps the secrets of `suite` out of all that is printed from now on.
pub fn hide_secrets_of(suite: &Suite) {
    SECRETS.get_or_init(|| Secrets::of(suite, std::iter::empty()));
}

fn hidden(text: &str) -> String {
    SECRETS.get().map_or_else(|| text.to_owned(), |secrets| secrets.hide_known(text))
}

/// Writes to standard output. A reader that has gone, as `head` does, changes no exit code.
pub fn say(text: &str) {
    let _ = std::io::stdout().write_all(hidden(text).as_bytes());
}

/// Writes to standard error.
pub fn aside(text: &str) {
    let _ = std::io::stderr().write_all(hidden(text).as_bytes());
}

/// Whether a report's path stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn write_report(path: &Path, text: &str) -> Result<(), Problem> {
    if is_standard(path) {
        // Its values are hidden already, and its ids must stay as they are.
        let _ = std::io::stdout().write_all(text.as_bytes());
        return Ok(());
    }
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, text)).map_err(|error| Problem::unwritable(path, &error))
}

pub fn error(message: &str) {
    aside(&format!("{} {}\n", style("error:").red().bold().for_stderr(), printable_lines(message)));
}

/// Writes yardstick's own `tracing` events to standard error. Those of other crates stay out, since nothing
/// hides the secrets in them.
pub fn log_steps() {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("yardstick", Level::DEBUG))
        .init();
}
