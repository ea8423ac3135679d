//! A mock app that `--reset` makes fresh, and whose clock it moves.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::support::{App, Reply, Request, Run, Suite, Value};

/// One instance of the app.
#[derive(Default)]
pub struct Instance {
    /// `legacy`, or the name of a rewrite.
    pub edition: &'static str,
    /// How many seconds its clock is ahead.
    ahead: i64,
    sequences: HashMap<&'static str, i64>,
    pub rows: HashMap<&'static str, Value>,
}

impl Instance {
    /// The next id of `table`. A rewrite counts from another number in each.
    pub fn next(&mut self, table: &'static str) -> i64 {
        let first = if self.edition == "legacy" { 0 } else { 500 * (self.sequences.len() as i64 + 1) };
        let sequence = self.sequences.entry(table).or_insert(first);
        *sequence += 1;
        *sequence
    }

    /// `wrong` in the rewrite called `bug`, and else `right`.
    pub fn unless<T>(&self, bug: &str, right: T, wrong: T) -> T {
        if self.edition == bug { wrong } else { right }
    }

    pub fn instant(&self) -> Timestamp {
        Timestamp::now() + self.ahead.seconds()
    }

    pub fn now(&self) -> DateTime {
        TimeZone::UTC.to_datetime(self.instant())
    }
}

type Handler = dyn Fn(&mut Instance, &Request) -> Reply + Send + Sync;

/// A suite, and the app that it tests.
pub struct Rig {
    pub suite: Suite,
    handler: Arc<Handler>,
}

impl Rig {
    pub fn new(
        files: &[(&str, &str)],
        handler: impl Fn(&mut Instance, &Request) -> Reply + Send + Sync + 'static,
    ) -> Rig {
        Rig { suite: Suite::new(files), handler: Arc::new(handler) }
    }

    fn app(&self, edition: &'static str, ahead: i64) -> App {
        let (handler, reset) = (self.handler.clone(), self.suite.path("reset"));
        App::with_state(Instance { edition, ahead, ..Instance::default() }, move |instance, request| {
            if let Ok(offset) = std::fs::read_to_string(&reset) {
                std::fs::remove_file(&reset).unwrap();
                *instance = Instance {
                    edition,
                    ahead: ahead + offset.trim().parse().unwrap_or(0),
                    ..Instance::default()
                };
            }
            let reply = if request.path == "/" { Reply::empty(200) } else { handler(instance, request) };
            reply.header("Date", instance.instant().strftime("%a, %d %b %Y %H:%M:%S GMT"))
        })
    }

    /// Records from one instance, which cannot be reset.
    pub fn record_once(&self) -> Run {
        self.suite.record(&self.app("legacy", 0))
    }

    /// Records with every experiment but colouring.
    pub fn record(&self, flags: &[&str]) -> Run {
        let app = self.app("legacy", 0);
        let target = ["record", "--base-url", &app.url, "--reset", "echo $YARDSTICK_CLOCK_OFFSET > reset"];
        self.suite.run(&[&target, flags].concat())
    }

    pub fn replay(&self, edition: &'static str) -> Run {
        self.replay_in(0, edition)
    }

    /// Replays on the rewrite called `edition`, with its clock `hours` ahead.
    pub fn replay_in(&self, hours: i64, edition: &'static str) -> Run {
        self.suite.replay(&self.app(edition, 3600 * hours))
    }
}

pub fn random(alphabet: &str, length: usize) -> String {
    let letters: Vec<_> = alphabet.chars().collect();
    std::iter::repeat_with(|| *fastrand::choice(&letters).unwrap()).take(length).collect()
}

pub const HEX: &str = "0123456789abcdef";
