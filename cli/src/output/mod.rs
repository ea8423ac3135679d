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

/// Standard error, for whole lines of the log. Any of them may quote a request, so each loses its secrets.
struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        let text = String::from_utf8_lossy(line);
        let hidden =
            SECRETS.get().map_or_else(|| Secrets::default().hide(&text), |secrets| secrets.hide(&text));
        std::io::stderr().write_all(hidden.as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// `line` without its secrets. It suits a line of a golden, which may be from before one of them was recognised.
pub fn without_secrets(line: &str) -> String {
    match SECRETS.get() {
        Some(secrets) if !secrets.find("", line).is_empty() => secrets.hide(line),
        _ => line.to_owned(),
    }
}

/// Writes yardstick's own `tracing` events to standard error. Those of other crates stay out, since nothing
/// hides the secrets in them.
pub fn log_steps() {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(|| Log).with_target(false).log_internal_errors(false);
    tracing_subscriber::registry()
        .with(lines)
        .with(Targets::new().with_target("yardstick", Level::DEBUG))
        .init();
}
