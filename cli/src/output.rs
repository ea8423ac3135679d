//! The terminal: results on standard output, errors and progress on standard error.

use std::io::Write;
use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use yardstick_reports::terminal::{printable, printable_lines};

/// Writes to standard output. A reader that has gone, as `head` does, changes no exit code.
pub fn say(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

/// Writes to standard error.
pub fn aside(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub fn error(message: &str) {
    aside(&format!("{} {}\n", style("error:").red().bold().for_stderr(), printable_lines(message)));
}

/// A progress bar, which shows only on a terminal and leaves nothing behind.
#[derive(Debug)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let look = ProgressStyle::with_template("{spinner} {prefix:.bold} {bar:24} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::new(0)
            .with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress(bar)
    }

    pub fn begin(&self, purpose: &str, tests: usize) {
        self.0.set_prefix(purpose.to_owned());
        self.0.set_length(tests as u64);
        self.0.set_position(0);
        self.0.set_message("waiting for the target");
    }

    pub fn test(&self, id: &str) {
        self.0.inc(1);
        self.0.set_message(printable(id));
    }

    /// Writes a line to standard output that stays.
    pub fn say(&self, text: &str) {
        self.0.suspend(|| say(text));
    }
}
