//! Times a quick pass over some reads, so that a slow pass finds each thing older, however busy the machine is.
//!
//! One tick is not enough: the clock may tick in the quick pass too, and both would count one second.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

/// How often a slow set-up waits for the clock.
pub(crate) const PAUSES: usize = 3;
/// How long it waits each time: a span that has two more seconds holds more ticks, wherever it begins.
pub(crate) const PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct Stopwatch {
    since: Instant,
    /// For each read of the quick pass, the time from the start of the set-up to its reply.
    laps: Vec<Duration>,
}

impl Stopwatch {
    /// For the quick pass, whose set-up is about to begin.
    pub fn start() -> Self {
        Self { since: Instant::now(), laps: Vec::new() }
    }

    /// For the slow pass, whose set-up has just ended.
    pub fn restart(&mut self) {
        self.since = Instant::now();
    }

    /// Runs the read with this index. In the slow pass it first waits until the newest thing is more whole seconds old
    /// than the oldest can have been in the quick pass.
    pub async fn read<T>(&mut self, index: usize, read: impl Future<Output = T>) -> T {
        if let Some(lap) = self.laps.get(index) {
            sleep_until(self.since + Duration::from_secs(lap.as_secs()) + PAUSE).await;
            return read.await;
        }
        let reply = read.await;
        self.laps.push(self.since.elapsed());
        reply
    }
}
