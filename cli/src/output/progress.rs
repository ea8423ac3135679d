//! Progress on standard error: a bar on a terminal, and elsewhere a line now and then.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use yardstick_reports::terminal::printable;
use yardstick_runtime::{Event, Observer};

use crate::output::{aside, say};

/// The time between two lines of progress.
const LINE_PAUSE: Duration = Duration::from_secs(15);

/// Shows how far a command is, until it is dropped. The bar leaves nothing behind.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    /// Dropping this ends the thread that prints the lines.
    _printer: Option<Sender<()>>,
}

impl Progress {
    pub fn new() -> Self {
        let look = ProgressStyle::with_template("{spinner} {prefix:.bold} {bar:24} {pos}/{len} {wide_msg}");
        let bar = ProgressBar::new(0)
            .with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        // The lines of `-v` would tear the bar.
        if tracing::enabled!(tracing::Level::DEBUG) {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        if bar.is_hidden() {
            return Progress { _printer: Some(print_lines(bar.clone())), bar };
        }
        bar.enable_steady_tick(Duration::from_millis(100));
        Progress { bar, _printer: None }
    }

    /// Starts a stage of `tests` tests.
    pub fn begin(&self, purpose: &str, tests: usize) {
        self.bar.set_prefix(purpose.to_owned());
        self.bar.set_length(tests as u64);
        self.bar.set_position(0);
        self.bar.set_message("waiting for the target");
    }

    /// Counts a test that begins.
    pub fn test(&self, id: &str) {
        self.bar.inc(1);
        // A stage may find more work as it goes, as a crawl does.
        self.bar.set_length(self.bar.length().unwrap_or(0).max(self.bar.position()));
        self.bar.set_message(printable(id));
    }

    /// Writes a line to standard output that stays.
    pub fn say(&self, text: &str) {
        self.bar.suspend(|| say(text));
    }
}

impl Observer for Progress {
    async fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Planned(tests) => self.begin("replaying", tests),
            Event::Started(test) => self.test(&test.id),
            Event::Loaded(..) | Event::Ran(..) => {}
        }
    }
}

/// Prints where `bar` stands after each pause, until the sender is dropped. It has a thread of its own, so that
/// the lines also come while one step takes long.
fn print_lines(bar: ProgressBar) -> Sender<()> {
    let (sender, receiver) = mpsc::channel();
    // A run that cannot have this thread goes on without the lines.
    let _ = std::thread::Builder::new().spawn(move || {
        while receiver.recv_timeout(LINE_PAUSE) == Err(RecvTimeoutError::Timeout) {
            let purpose = if bar.prefix().is_empty() { "starting".to_owned() } else { bar.prefix() };
            aside(&format!("  {purpose}: {} of {}\n", bar.position(), bar.length().unwrap_or(0)));
        }
    });
    sender
}
