//! The boundary of mail, webhooks and queues: it takes messages in `received` steps, and tells which test caused each.
//!
//! One test runs on an instance at a time, so a message is the running test's once all that earlier tests
//! caused has come. The goldens say how much that is. Without them, only silence does.

mod ledger;
mod queues;
mod route;
mod servers;
mod steps;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use yardstick_golden::{Difference, DifferenceKind, Path};
use yardstick_suite::{Layer, Step, Test};

pub use ledger::Unawaited;
use ledger::{Heading, Ledger};
pub(crate) use queues::{Queues, publish};
use route::Route;
pub(crate) use servers::Sinks;
pub(crate) use steps::reword;

use crate::context::Context;
use crate::{Finding, TestResult, TestRun, Verdict};

/// How much longer than `quiet` a recording waits, since it does not know what is to come.
const RECORDING_QUIET_FACTOR: u32 = 5;
const POLL: Duration = Duration::from_millis(5);

/// What a runner knows of the messages on its instance.
#[derive(Debug, Default)]
pub(crate) struct Mailbox {
    ledger: Ledger,
    /// How many messages each `received` step of the running test took when it was recorded, by the
    /// step's address.
    counts: BTreeMap<usize, usize>,
    /// The secrets that the running test sends, any of which may sign a request.
    signing: Vec<yardstick_suite::Text>,
    replies: Vec<steps::Rule>,
    in_seed: bool,
    /// When the latest step that may have caused a message ended.
    last_write: Option<Instant>,
    /// The longest that a message has been seen to take.
    lag: Duration,
}

/// The routes on which `test` has a `received` step.
fn awaited_routes(test: &Test) -> Vec<Route> {
    test.steps_and_logins().filter_map(Route::of).collect()
}

impl Mailbox {
    /// Called after each step of any kind, since a write may cause a message.
    pub fn note_step(&mut self, context: &Context, step: &Step) {
        if !context.instance.sinks.is_empty() && !context.is_read(step) {
            self.last_write = Some(Instant::now());
        }
    }

    /// How long a silence must last to show that nothing is coming. A slow queue makes it longer.
    fn silence(&self, context: &Context<'_>, quiet: Duration) -> Duration {
        let least = if context.is_recording { quiet * RECORDING_QUIET_FACTOR } else { quiet };
        least.max((self.lag * 3 / 2).min(context.suite.config.sinks.timeout))
    }

    /// Waits until no message has come by `routes` for `quiet`, counted from `since` at the earliest.
    async fn settle(&self, context: &Context<'_>, routes: &[Route], since: Option<Instant>, quiet: Duration) {
        let (began, limit) = (Instant::now(), quiet + context.suite.config.sinks.timeout);
        loop {
            let stirred = routes.iter().filter_map(|route| context.instance.sinks.stirred(route)).max();
            if stirred.max(since).is_none_or(|last| last.elapsed() >= quiet) || began.elapsed() >= limit {
                return;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Enters in the ledger what the sinks hold.
    fn sweep(&mut self, context: &Context<'_>) {
        for route in context.instance.sinks.routes() {
            for message in context.instance.sinks.take(&route) {
                let heading = Heading::of(&message, context);
                self.ledger.enter(heading);
            }
        }
    }

    /// Before a test: lets what earlier ones caused arrive, if this one would take it for its own.
    pub async fn begin_test(&mut self, context: &Context<'_>, test: &Test) {
        if context.instance.sinks.is_empty() || test.steps.is_empty() {
            return;
        }
        let (settings, began) = (&context.suite.config.sinks, Instant::now());
        let routes = awaited_routes(test);
        if !context.is_recording {
            self.ledger.read_goldens(context.suite);
        }
        self.sweep(context);
        if !routes.is_empty() {
            while self.ledger.is_owed(&routes) && began.elapsed() < settings.timeout {
                tokio::time::sleep(POLL).await;
                self.sweep(context);
            }
            self.settle(context, &routes, self.last_write, self.silence(context, settings.quiet)).await;
            self.sweep(context);
            self.ledger.stop_waiting(&routes);
        }
        self.ledger.turn_to(&test.id);
        self.prepare_steps(context, test, !routes.is_empty());
        self.in_seed = test.layer == Layer::Seed;
    }

    /// After a test's steps: notes each message that no step took, and that the legacy app never sent.
    pub async fn end_steps(&mut self, context: &Context<'_>, test: &Test, run: &mut TestRun) {
        if context.instance.sinks.is_empty() || test.steps.is_empty() {
            return;
        }
        let routes = awaited_routes(test);
        if !routes.is_empty() {
            self.settle(context, &routes, self.last_write, context.suite.config.sinks.quiet).await;
        }
        // What a step would have taken, had the test got that far, is no surprise.
        let ran = run.steps.iter().take_while(|done| done.observation.is_some()).count();
        for route in test.steps[ran..].iter().filter_map(Route::of) {
            context.instance.sinks.take(&route);
        }
        run.unexpected = self.unexpected(context);
    }

    fn unexpected(&mut self, context: &Context<'_>) -> Vec<Difference> {
        self.sweep(context);
        let difference = |actual| {
            let expected = "only the messages that the legacy app sent".to_owned();
            Difference::in_words(Path::of("received"), DifferenceKind::Extra, expected, actual)
        };
        self.ledger.unexpected().into_iter().map(difference).collect()
    }

    /// After the last test of a replay: adds the unexpected messages that were still on their way to that
    /// test's result, which is among `results`.
    pub async fn await_stragglers(&mut self, context: &Context<'_>, results: &mut [TestResult]) {
        let late = self.stragglers(context).await;
        if late.is_empty() {
            return;
        }
        let last = context.suite.all_tests().find(|test| Some(&test.id) == self.ledger.test.as_ref());
        let Some(test) = last else { return };
        // A test that ran only for another's sake has no result of its own.
        let own = results.iter().position(|result| result.id == test.id).or(results.len().checked_sub(1));
        let Some(result) = own.and_then(|place| results.get_mut(place)) else { return };
        let index = test.steps.len() - 1;
        for mut difference in late {
            difference.actual = context.instance.secrets.hide(&difference.actual);
            result.findings.push(Finding::new(index, &test.steps[index], difference));
        }
        result.verdict = Verdict::Differs;
    }

    async fn stragglers(&mut self, context: &Context<'_>) -> Vec<Difference> {
        if !context.instance.sinks.is_empty() {
            self.ledger.end_test();
            self.settle(
                context,
                &context.instance.sinks.routes(),
                self.last_write,
                self.silence(context, context.suite.config.sinks.quiet),
            )
            .await;
        }
        self.unexpected(context)
    }

    /// Waits for what the latest test caused, so that it is not put down to the next one.
    pub async fn let_messages_come(&mut self, context: &Context<'_>) {
        if !context.instance.sinks.is_empty() {
            let (quiet, stirred) = (context.suite.config.sinks.quiet, self.last_write);
            let quiet = if self.in_seed { self.silence(context, quiet) } else { quiet.max(self.lag * 3 / 2) };
            self.settle(context, &context.instance.sinks.routes(), stirred, quiet).await;
        }
    }

    /// After the last test of a recording's pass: the messages that no step took.
    pub async fn unawaited(&mut self, context: &Context<'_>) -> Unawaited {
        self.stragglers(context).await;
        self.ledger.by_test()
    }
}
