//! The one runner, which record and replay share.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use serde_json::Value;
use yardstick_flows::Usable;
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Golden, Symbol, Symbols};
use yardstick_probes::Jar;
use yardstick_probes::Reader;
use yardstick_suite::{Actor, BrowserStep, Layer, Location, Suite, Test};

use crate::boundaries::{Boundaries, http};
use crate::clock::local_now;
use crate::context::Context;
use crate::step::refusal;
use crate::{
    Failure, Hook, Instance, Intended, Intercept, KeptBrowser, Secrets, StepRun, TargetError, TestResult,
    TestRun, Unawaited,
};

/// A wider tolerance is not waited out.
const WIDEST_AWAITED: Duration = Duration::from_secs(5);

/// Within this long, a clock that counts whole seconds ticks.
const TICK: Duration = Duration::from_secs(1);

/// Why a run could not begin.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// There is no instance to run on.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The selection has no test, for this reason.
    #[error("{0}")]
    NothingSelected(String),
}

/// Runs the tests of one suite on one instance. The seed must come first.
#[derive(Debug)]
pub struct Runner<'s> {
    pub(crate) context: Context<'s>,
    pub(crate) boundaries: Boundaries,
    /// When the seed ran, by this machine's clock.
    seed: Window,
    /// The test that [`prepare_for`](Self::prepare_for) named last, and how its golden was read.
    prepared: Option<(String, Reader)>,
    /// The steps of that test before which the clock must tick.
    ticks: BTreeSet<usize>,
}

impl<'s> Runner<'s> {
    /// The environment variables that `tests` need. Ask before starting an instance.
    pub fn environment<'t>(
        suite: &'t Suite,
        tests: impl Iterator<Item = &'t Test>,
    ) -> Result<Symbols, TargetError> {
        let in_headers = suite
            .config
            .target
            .headers
            .iter()
            .flat_map(|(_, value)| value.symbols())
            .map(|symbol| (symbol, "[target]"));
        let needed = tests
            .flat_map(|test| test.needs.iter().map(|symbol| (symbol, test.id.as_str())))
            .chain(in_headers);
        let variable = |(symbol, user): (&Symbol, &str)| {
            let name = symbol.variable()?;
            let unset = |_| {
                TargetError::Usage(format!(
                    "the environment variable {name} is not set, and `{user}` needs it"
                ))
            };
            Some(std::env::var(name).map(|value| (symbol.clone(), value.into())).map_err(unset))
        };
        needed.filter_map(variable).collect()
    }

    /// Every variable, for a run whose steps are not known beforehand.
    pub fn whole_environment() -> Symbols {
        let variable = |(name, value): (OsString, OsString)| {
            Some((Symbol::new(&format!("env:{}", name.to_str()?)), value.to_str()?.into()))
        };
        std::env::vars_os().filter_map(variable).collect()
    }

    /// A runner on a fresh `instance`. `environment` has the variables that the tests need.
    pub fn new(suite: &'s Suite, instance: Instance, environment: &Symbols) -> Self {
        let now = local_now();
        Runner {
            context: Context::new(suite, instance, environment),
            boundaries: Boundaries::default(),
            seed: Window { start: now, end: now },
            prepared: None,
            ticks: BTreeSet::new(),
        }
    }

    /// Makes it a runner for recording. It keeps what each step sent, for inference and for
    /// [`ask_again`](Self::ask_again), and looks out for witnesses of the suite's `absent` steps.
    pub fn gathering_evidence(mut self) -> Self {
        self.context.is_recording = true;
        self.boundaries.browser.seek_witnesses(self.context.suite);
        self
    }

    /// Follows the addresses and keys that the target has moved on purpose.
    pub fn expecting(mut self, intended: &Intended) -> Self {
        self.context.intended = intended.clone();
        self
    }

    /// Shows the browser's window.
    pub fn headed(mut self, headed: bool) -> Self {
        self.boundaries.browser.headed = headed;
        self
    }

    /// Another runner on the same instance, which knows what the seed bound. It has no sinks.
    pub(crate) fn helper(&self) -> Self {
        let mut runner =
            Runner::new(self.context.suite, self.instance().for_another_runner(), &Symbols::new());
        runner.context.global = self.global().clone();
        runner.context.pages_after_seed = self.context.pages_after_seed.clone();
        runner.context.pages = self.context.pages_after_seed.clone();
        runner.context.intended = self.context.intended.clone();
        runner.seed = self.seed;
        runner.headed(self.boundaries.browser.headed)
    }

    /// Goes on with the browser of an earlier runner, which spares starting one.
    pub fn with(mut self, browser: KeptBrowser) -> Self {
        self.boundaries.browser.adopt(browser);
        self
    }

    /// Ends its instance, after the seed's clean-up if the instance `lives_on`, and keeps the browser.
    pub async fn leave(mut self, lives_on: bool) -> KeptBrowser {
        if lives_on {
            self.clean_up(&self.context.suite.seed).await;
        }
        self.boundaries.browser.keep()
    }

    /// The instance that it runs on.
    pub fn instance(&self) -> &Instance {
        &self.context.instance
    }

    /// Symbols that every test can use: the environment's, the instance's, and those bound by the seed.
    pub fn global(&self) -> &Symbols {
        &self.context.global
    }

    /// The values that must not be shown, as far as they are known by now.
    pub fn secrets(&self) -> &Secrets {
        &self.context.instance.secrets
    }

    /// How long it is until no time of the seed can pass for one of a test, if that is soon.
    pub(crate) fn until_apart_from_the_seed(&self) -> Option<Duration> {
        let (suite, clock) = (self.context.suite, self.instance().clock);
        if suite.config.tolerance > WIDEST_AWAITED || suite.seed.steps.is_empty() {
            return None;
        }
        // A time may be cut to its second, and the target's clock is known only to a second.
        let apart = suite.config.tolerance + Duration::from_secs(1 + u64::from(clock.is_apart()));
        apart.checked_sub(Duration::from_millis((local_now() - self.seed.end).max(0) as u64))
    }

    /// The target's time, in milliseconds since 1970.
    pub fn now(&self) -> i64 {
        self.instance().clock.now()
    }

    /// Says which golden `test` will be judged by, before its steps run. Its replies are then read as that
    /// golden's format asks. Without this call, the runner reads the stored golden itself.
    pub fn prepare_for(&mut self, test: &Test, golden: &Golden) {
        self.ticks = crate::pacing::ticks(test, golden);
        self.prepared = Some((test.id.clone(), Reader::of(golden)));
    }

    /// How the replies of `test` are read. A recording, and a test that has no golden, use the newest format.
    fn reader_for(&self, test: &Test) -> Reader {
        match &self.prepared {
            Some((id, reader)) if *id == test.id => *reader,
            _ if self.context.is_recording => Reader::default(),
            _ => self.context.suite.stored_golden(test).map(|golden| Reader::of(&golden)).unwrap_or_default(),
        }
    }

    /// Runs a test and its clean-up. The seed goes on past a failure as far as its symbols allow, and its
    /// clean-up waits for [`finish`](Self::finish).
    pub async fn run(&mut self, test: &Test, hook: Hook<'_>) -> TestRun {
        let mut run = self.run_steps(test, hook).await;
        let failed = run.steps.iter().any(|step| matches!(step.failure, Some(Failure::Target { .. })));
        self.end(test, &mut run, failed).await;
        run
    }

    /// The first half of [`run`](Self::run). The browser's pages stay open until [`end`](Self::end), so
    /// that they can be examined if judging finds a difference.
    pub async fn run_steps(&mut self, test: &Test, hook: Hook<'_>) -> TestRun {
        tracing::debug!("test {}", self.secrets().hide_for_log(&test.id));
        (self.context.reader, self.context.is_judged) = (self.reader_for(test), true);
        self.context.test_id.clone_from(&test.id);
        self.context.begin_sifting(test);
        self.boundaries.begin_test(&self.context, test).await;
        let began = Instant::now();
        let mut run = Box::pin(self.take_steps(test, hook)).await;
        self.boundaries.end_steps(&self.context, test, &mut run).await;
        run.duration = began.elapsed();
        run
    }

    /// Runs the `login` of `actor`, and gives the cookies and the symbols that came of it.
    pub async fn login_of(&mut self, actor: &Actor) -> Result<(Jar, Symbols), Failure> {
        self.context.global.extend(Runner::whole_environment());
        let mut run = StepRun::default();
        self.sign_in(actor, &mut run).await.map_err(|failure| failure.hiding(self.secrets()))?;
        let bound = run.bound.into_iter().map(|(symbol, value, _)| (symbol, value));
        Ok((self.boundaries.http.jar(actor).clone(), bound.collect()))
    }

    /// Runs the steps of `test` as part of a test that has begun.
    pub(crate) async fn take_steps(&mut self, test: &Test, hook: Hook<'_>) -> TestRun {
        let (mut run, start) = (TestRun::default(), local_now());
        for (number, step) in test.steps.iter().enumerate() {
            let mut done = StepRun::default();
            let intercept = hook(test, number);
            done.follows_a_tick = matches!(intercept, Intercept::Pause(pause) if pause >= TICK);
            if !done.follows_a_tick
                && self.ticks.contains(&number)
                && self.prepared.as_ref().is_some_and(|(id, _)| *id == test.id)
            {
                tokio::time::sleep(TICK).await;
                done.follows_a_tick = true;
            }
            done.failure = self.intercepted(intercept, step, &step.actor, &mut done).await.err();
            done.base_path = self.instance().base_url.path().trim_end_matches('/').to_owned();
            for (name, value, ..) in self.boundaries.http.jar(&step.actor).cookies() {
                self.context.instance.secrets.add_cookie(name, value);
            }
            if let Some(failure) = &done.failure {
                tracing::debug!("step failed: {}", self.secrets().hide_for_log(&failure.to_string()));
            }
            if done.is_made_up {
                done.observation = None;
            }
            done.exchanges = std::mem::take(&mut self.context.exchanges);
            done.waited = self.context.waited.take();
            done.timeline.now = Window { start, end: local_now() };
            let failed = done.failure.is_some();
            run.steps.push(done);
            if failed && test.layer != Layer::Seed {
                break;
            }
        }
        if test.layer == Layer::Seed {
            self.seed = Window { start, end: local_now() };
            self.context.keep_for_all_tests(test);
        }
        let (clock, tolerance) =
            (self.instance().clock, self.context.suite.config.tolerance.as_millis() as i64);
        for step in &mut run.steps {
            step.timeline =
                Timeline { seed: clock.window(self.seed), now: clock.window(step.timeline.now), tolerance };
        }
        run.share_symbols();
        run
    }

    /// The second half of [`run`](Self::run): it saves the files that show how a flow `failed`, and cleans up.
    pub async fn end(&mut self, test: &Test, run: &mut TestRun, failed: bool) {
        if failed {
            self.boundaries.browser.examine_failure(&self.context, test, run).await;
        }
        if test.layer != Layer::Seed {
            run.failed_cleanups = self.clean_up(test).await;
        }
        self.forget_test(run).await;
    }

    /// Forgets the cookies, logins, pages and symbols of the test whose `run` has ended.
    pub(crate) async fn forget_test(&mut self, run: &mut TestRun) {
        self.boundaries.end_test(&self.context, run).await;
        self.context.end_test();
    }

    /// Runs the seed's clean-up, closes the browser, and gives each clean-up step that failed.
    pub async fn finish(&mut self) -> Vec<(Location, String)> {
        let failed = self.clean_up(&self.context.suite.seed).await;
        self.boundaries.close().await;
        failed
    }

    async fn clean_up(&mut self, test: &Test) -> Vec<(Location, String)> {
        let mut failed = Vec::new();
        for step in &test.finally {
            let mut done = StepRun::default();
            let problem = match self.perform(step, &step.actor, &mut done).await {
                Ok(true) | Err(Failure::Unbound(_)) => continue,
                // What the test deleted itself needs no cleaning up.
                Ok(false) if done.observation.as_deref().is_some_and(is_gone) => continue,
                Ok(false) => refusal(&done),
                Err(failure) => failure.to_string(),
            };
            failed.push((step.at.clone(), self.secrets().hide(&problem)));
        }
        failed
    }

    /// Sends a safe read again just as `step` sent it. `None` if it was no read, or gave no observation.
    pub async fn ask_again(&mut self, step: &StepRun) -> Option<Value> {
        http::ask_again(self.instance(), step).await
    }

    /// Opens a page as `actor`, and gives its URL and the locators that it offers. The seed must have run.
    pub async fn look(
        &mut self,
        actor: &Actor,
        goto: &BrowserStep,
    ) -> Result<(String, Vec<Usable>), Failure> {
        self.sign_in_browser(actor, &mut StepRun::default()).await?;
        self.boundaries.browser.look(&self.context, actor, goto).await
    }

    /// Call after the last test of a replay. It adds the unexpected messages that were still on their way to
    /// that test's result, which is among `results`.
    pub async fn await_stragglers(&mut self, results: &mut [TestResult]) {
        self.boundaries.mailbox.await_stragglers(&self.context, results).await;
    }

    /// Waits for the messages that the latest test caused, so that they are not put down to the next one.
    pub async fn let_messages_come(&mut self) {
        self.boundaries.mailbox.let_messages_come(&self.context).await;
    }

    /// Call after the last test of a recording's pass. It gives the messages that no step took.
    pub async fn unawaited(&mut self) -> Unawaited {
        self.boundaries.mailbox.unawaited(&self.context).await
    }
}

fn is_gone(observation: &Value) -> bool {
    observation["status"] == 404 || observation["status"] == 410 || observation["status"] == "NOT_FOUND"
}
