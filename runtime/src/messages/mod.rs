//! What leaves the app: taking it in `received` steps, and telling which test caused it.
//!
//! One test runs on an instance at a time, so a message is the running test's once all that earlier tests
//! caused has come. The goldens say how much that is. Without them, only silence does.

mod ledger;
mod sinks;
mod steps;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use yardstick_golden::{Difference, DifferenceKind, Path};
use yardstick_suite::{Channel, Layer, Step, Test};

use ledger::Ledger;
pub use ledger::Unawaited;
pub(crate) use sinks::Sinks;
pub(crate) use steps::reword;

use crate::{Finding, Runner, TestResult, TestRun, Verdict};

/// How much longer than `quiet` a recording waits, since it does not know what is to come.
const PATIENCE: u32 = 5;
const POLL: Duration = Duration::from_millis(5);

/// What a runner knows of the messages on its instance.
#[derive(Debug, Default)]
pub(crate) struct Post {
    ledger: Ledger,
    /// How many messages each `received` step of the running test took when it was recorded, by the
    /// step's address.
    counts: BTreeMap<usize, usize>,
    /// The secrets that the seed and the running test send, any of which may sign a request.
    signing: Vec<yardstick_suite::Text>,
    replies: Vec<steps::Rule>,
    in_seed: bool,
    /// When the latest step that may have caused a message ended.
    stirred: Option<Instant>,
    /// The longest that a message has been seen to take.
    lag: Duration,
}

impl Post {
    pub fn follow(&mut self, step: &Step) {
        if !step.is_read() {
            self.stirred = Some(Instant::now());
        }
    }
}

fn awaits(test: &Test, channel: Channel) -> bool {
    test.steps_and_logins().filter_map(Step::received).any(|received| received.channel == channel)
}

impl Runner<'_> {
    /// How long a silence must last to show that nothing is coming. A slow queue makes it longer.
    fn silence(&self, quiet: Duration) -> Duration {
        let least = if self.keeps_requests { quiet * PATIENCE } else { quiet };
        least.max((self.post.lag * 3 / 2).min(self.suite.config.sinks.timeout))
    }

    /// Waits until no message has come by `channels` for `quiet`, counted from `since` at the earliest.
    async fn settle(&mut self, channels: &[Channel], since: Option<Instant>, quiet: Duration) {
        let (began, limit) = (Instant::now(), quiet + self.suite.config.sinks.timeout);
        loop {
            let sinks = channels.iter().filter_map(|channel| self.instance.sinks.get(*channel));
            let stirred = sinks.filter_map(|sink| sink.stirred()).max();
            if stirred.max(since).is_none_or(|last| last.elapsed() >= quiet) || began.elapsed() >= limit {
                return;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Enters in the ledger what the sinks hold.
    fn sweep(&mut self) {
        for channel in Channel::ALL {
            for message in self.instance.sinks.get(channel).map(|sink| sink.take()).unwrap_or_default() {
                let heading = self.heading(&message);
                self.post.ledger.enter(heading);
            }
        }
    }

    /// Before a test: lets what earlier ones caused arrive, if this one would take it for its own.
    pub(crate) async fn open_post(&mut self, test: &Test) {
        if self.instance.sinks.is_empty() || test.steps.is_empty() {
            return;
        }
        let (settings, began) = (&self.suite.config.sinks, Instant::now());
        let channels: Vec<_> = Channel::ALL.into_iter().filter(|channel| awaits(test, *channel)).collect();
        if !self.keeps_requests {
            self.post.ledger.read_goldens(self.suite);
        }
        self.sweep();
        if !channels.is_empty() {
            while self.post.ledger.is_owed(&channels) && began.elapsed() < settings.timeout {
                tokio::time::sleep(POLL).await;
                self.sweep();
            }
            self.settle(&channels, self.post.stirred, self.silence(settings.quiet)).await;
            self.sweep();
            self.post.ledger.forgive(&channels);
        }
        self.post.ledger.turn_to(&test.id);
        self.ready_steps(test, !channels.is_empty());
        self.post.in_seed = test.layer == Layer::Seed;
    }

    /// After a test's steps: notes each message that no step took, and that the legacy app never sent.
    pub(crate) async fn close_post(&mut self, test: &Test, run: &mut TestRun) {
        if self.instance.sinks.is_empty() || test.steps.is_empty() {
            return;
        }
        let channels: Vec<_> = Channel::ALL.into_iter().filter(|channel| awaits(test, *channel)).collect();
        if !channels.is_empty() {
            self.settle(&channels, self.post.stirred, self.suite.config.sinks.quiet).await;
        }
        // What a step would have taken, had the test got that far, is no surprise.
        let ran = run.steps.iter().take_while(|done| done.observation.is_some()).count();
        for received in test.steps[ran..].iter().filter_map(Step::received) {
            self.instance.sinks.get(received.channel).map(|sink| sink.take());
        }
        run.unexpected = self.unexpected();
    }

    fn unexpected(&mut self) -> Vec<Difference> {
        self.sweep();
        let difference = |actual| {
            let expected = "only the messages that the legacy app sent".to_owned();
            Difference::in_words(Path::of("received"), DifferenceKind::Extra, expected, actual)
        };
        self.post.ledger.surprises().into_iter().map(difference).collect()
    }

    /// After the last test of a replay: adds the unexpected messages that were still on their way to that
    /// test's result, which is among `results`.
    pub async fn await_stragglers(&mut self, results: &mut [TestResult]) {
        let late = self.stragglers().await;
        let last = self.suite.all_tests().find(|test| Some(&test.id) == self.post.ledger.test.as_ref());
        let Some(test) = last.filter(|_| !late.is_empty()) else { return };
        // A test that ran only for another's sake has no result of its own.
        let own = results.iter().position(|result| result.id == test.id).or(results.len().checked_sub(1));
        let Some(result) = own.and_then(|place| results.get_mut(place)) else { return };
        let index = test.steps.len() - 1;
        for mut difference in late {
            difference.actual = self.secrets().hide(&difference.actual);
            result.findings.push(Finding::new(index, &test.steps[index], difference));
        }
        result.verdict = Verdict::Differs;
    }

    async fn stragglers(&mut self) -> Vec<Difference> {
        if !self.instance.sinks.is_empty() {
            self.post.ledger.end_test();
            self.settle(&Channel::ALL, self.post.stirred, self.silence(self.suite.config.sinks.quiet)).await;
        }
        self.unexpected()
    }

    /// Waits for what the latest test caused, so that it is not put down to the next one.
    pub async fn let_messages_come(&mut self) {
        if !self.instance.sinks.is_empty() {
            let (quiet, stirred) = (self.suite.config.sinks.quiet, self.post.stirred);
            let quiet =
                if self.post.in_seed { self.silence(quiet) } else { quiet.max(self.post.lag * 3 / 2) };
            self.settle(&Channel::ALL, stirred, quiet).await;
        }
    }

    /// After the last test of a recording's pass: the messages that no step took.
    pub async fn unawaited(&mut self) -> Unawaited {
        self.stragglers().await;
        self.post.ledger.by_test()
    }
}
