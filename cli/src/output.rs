//! The terminal: results on standard output, errors and progress on standard error.

use std::cell::Cell;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use yardstick_reports::terminal::{printable, printable_lines};

use crate::problem::Problem;

/// Writes to standard output. A reader that has gone, as `head` does, changes no exit code.
pub fn say(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

/// Writes to standard error.
pub fn aside(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Whether a report's path stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn write_report(path: &Path, text: &str) -> Result<(), Problem> {
    if is_standard(path) {
        say(text);
        return Ok(());
    }
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, text)).map_err(|error| Problem::unwritable(path, &error))
}

pub fn error(message: &str) {
    aside(&format!("{} {}\n", style("error:").red().bold().for_stderr(), printable_lines(message)));
}

/// The least time between two lines of progress in a log.
const LOG_PAUSE: Duration = Duration::from_secs(15);

/// A progress bar, which shows only on a terminal and leaves nothing behind.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// When the last line was logged, if lines take the bar's place.
    logged: Option<Cell<Instant>>,
}

impl Progress {
    pub fn new() -> Self {
        let look = ProgressStyle::with_template("{spinner} {prefix:.bold} {bar:24} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::new(0)
            .with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress { logged: bar.is_hidden().then(|| Instant::now().into()), bar }
    }

    pub fn begin(&self, purpose: &str, tests: usize) {
        self.bar.set_prefix(purpose.to_owned());
        self.bar.set_length(tests as u64);
        self.bar.set_position(0);
        self.bar.set_message("waiting for the target");
    }

    pub fn test(&self, id: &str) {
        self.bar.inc(1);
        self.bar.set_message(printable(id));
        if let Some(logged) = self.logged.as_ref().filter(|logged| logged.get().elapsed() >= LOG_PAUSE) {
            logged.set(Instant::now());
            let (at, of) = (self.bar.position(), self.bar.length().unwrap_or(0));
            aside(&format!("  {}: {at} of {of}\n", self.bar.prefix()));
        }
    }

    /// Writes a line to standard output that stays.
    pub fn say(&self, text: &str) {
        self.bar.suspend(|| say(text));
    }
}
