//! The one runner, which record and replay share.

use std::collections::HashSet;
use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::observe;
use yardstick_suite::{Actor, Layer, Location, Suite, Test};

use crate::browsing::Browsing;
use crate::clock::local_now;
use crate::exchange::refusal;
use crate::state::TestState;
use crate::{Failure, Hook, Instance, KeptBrowser, Secrets, StepRun, TargetError, TestRun};

/// A wider tolerance is not waited out.
const WIDEST_AWAITED: Duration = Duration::from_secs(5);

/// Why a run could not begin.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error("{0}")]
    NothingSelected(String),
}

/// Runs the tests of one suite on one instance. The seed must come first.
#[derive(Debug)]
pub struct Runner<'s> {
    pub(crate) suite: &'s Suite,
    pub(crate) instance: Instance,
    /// What the run gave, and what the seed bound.
    pub(crate) global: Symbols,
    /// The suite's identities, and those that its tests spell out.
    pub(crate) actors: Vec<Actor>,
    pub(crate) state: TestState,
    pub(crate) browsing: Browsing,
    pub(crate) keeps_requests: bool,
    pub(crate) post: crate::messages::Post,
    /// When the seed ran, by this machine's clock.
    seed: Window,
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

    pub fn new(suite: &'s Suite, instance: Instance, environment: &Symbols) -> Self {
        let mut global = instance.secrets.given();
        global.extend(environment.clone());
        global.extend(instance.sinks.symbols());
        let unique: String =
            std::iter::once('u').chain(std::iter::repeat_with(|| fastrand::digit(36)).take(9)).collect();
        global.insert(Symbol::new("unique"), unique.into());
        global.extend(
            instance
                .data_dir
                .iter()
                .map(|folder| (Symbol::new("data_dir"), folder.display().to_string().into())),
        );
        let mut seen = HashSet::new();
        let actors = suite.config.identities.values().chain(suite.every_step().map(|step| &step.actor));
        let now = local_now();
        Runner {
            actors: actors.filter(|actor| seen.insert(Arc::as_ptr(actor))).cloned().collect(),
            suite,
            instance,
            global,
            state: TestState::default(),
            browsing: Browsing::default(),
            keeps_requests: false,
            post: Default::default(),
            seed: Window { start: now, end: now },
        }
    }

    /// Keeps what each step sent, as evidence and for [`ask_again`](Self::ask_again), and looks out for
    /// witnesses of the suite's `absent` steps.
    pub fn gathering_evidence(mut self) -> Self {
        let absences = self
            .suite
            .tests
            .iter()
            .flat_map(|test| &test.steps)
            .filter_map(|step| step.browser()?.needs_witness());
        self.browsing.unwitnessed = absences.cloned().collect();
        self.browsing.unwitnessed.sort_by_cached_key(ToString::to_string);
        self.browsing.unwitnessed.dedup_by_key(|locator| locator.to_string());
        Runner { keeps_requests: true, ..self }
    }

    /// Shows the browser's window.
    pub fn headed(mut self, headed: bool) -> Self {
        self.browsing.headed = headed;
        self
    }

    /// Another runner on the same instance, which knows what the seed bound. It has no sinks.
    pub(crate) fn helper(&self) -> Self {
        let runner = Runner::new(self.suite, self.instance.shared(), &Symbols::new());
        Runner { global: self.global.clone(), seed: self.seed, ..runner.headed(self.browsing.headed) }
    }

    /// Goes on with the browser of an earlier runner, which spares starting one.
    pub fn with(mut self, browser: KeptBrowser) -> Self {
        self.browsing.browser = browser.0.map(Ok);
        self
    }

    /// Ends its instance, after the seed's clean-up if that `lives_on`, and keeps the browser.
    pub async fn leave(mut self, lives_on: bool) -> KeptBrowser {
        if lives_on {
            self.clean_up(&self.suite.seed).await;
        }
        KeptBrowser(self.browsing.browser.take().and_then(Result::ok))
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// What the run gave, and what the seed bound.
    pub fn global(&self) -> &Symbols {
        &self.global
    }

    pub fn secrets(&self) -> &Secrets {
        &self.instance.secrets
    }

    /// How long it is until no time of the seed can pass for one of a test, if that is soon.
    pub(crate) fn until_apart_from_the_seed(&self) -> Option<Duration> {
        // A time may be cut to its second, and the target's clock is known only to a second.
        let apart =
            self.suite.config.tolerance + Duration::from_secs(1 + u64::from(self.instance.clock.is_apart()));
        let since = Duration::from_millis((local_now() - self.seed.end).max(0) as u64);
        apart
            .checked_sub(since)
            .filter(|_| self.suite.config.tolerance <= WIDEST_AWAITED && !self.suite.seed.steps.is_empty())
    }

    /// The target's time, in milliseconds since 1970.
    pub fn now(&self) -> i64 {
        self.instance.clock.now()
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
        self.open_post(test).await;
        let began = Instant::now();
        let mut run = Box::pin(self.take_steps(test, hook)).await;
        self.close_post(test, &mut run).await;
        run.duration = began.elapsed();
        run
    }

    pub(crate) async fn begin_loose_steps(&mut self, test: &Test) {
        self.open_post(test).await;
    }

    pub(crate) async fn run_loose_steps(&mut self, test: &Test) -> TestRun {
        Box::pin(self.take_steps(test, &mut crate::proceed)).await
    }

    pub(crate) async fn forget_test(&mut self) {
        self.close_visitors().await;
        self.state.clear();
    }

    pub(crate) fn symbol(&self, symbol: &Symbol) -> Option<&Value> {
        self.state.symbols.get(symbol).or_else(|| self.global.get(symbol))
    }

    pub(crate) fn bound_symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.global.keys().chain(self.state.symbols.keys())
    }

    async fn take_steps(&mut self, test: &Test, hook: Hook<'_>) -> TestRun {
        let (began, start) = (Instant::now(), local_now());
        let mut run = TestRun::default();
        for (number, step) in test.steps.iter().enumerate() {
            let (mut done, session) = (StepRun::default(), self.state.session(&step.actor));
            done.failure = self.intercepted(hook(test, number), step, session, &mut done).await.err();
            if done.is_made_up {
                done.observation = None;
            }
            done.exchanges = std::mem::take(&mut self.state.exchanges);
            done.timeline.now = Window { start, end: local_now() };
            let failed = done.failure.is_some();
            run.steps.push(done);
            if failed && test.layer != Layer::Seed {
                break;
            }
        }
        if test.layer == Layer::Seed {
            self.seed = Window { start, end: local_now() };
            let bound = test.steps.iter().flat_map(|step| &step.binds).map(|bind| &bind.symbol);
            self.global.extend(bound.filter_map(|symbol| self.state.symbols.remove_entry(symbol)));
        }
        let (clock, tolerance) = (self.instance.clock, self.suite.config.tolerance.as_millis() as i64);
        for step in &mut run.steps {
            step.timeline =
                Timeline { seed: clock.window(self.seed), now: clock.window(step.timeline.now), tolerance };
        }
        run.share_symbols();
        run.duration = began.elapsed();
        run
    }

    /// The second half of [`run`](Self::run): the evidence of a flow that `failed`, and the clean-up.
    pub async fn end(&mut self, test: &Test, run: &mut TestRun, failed: bool) {
        if failed {
            self.autopsy(test, run).await;
        }
        if test.layer != Layer::Seed {
            run.failed_cleanups = self.clean_up(test).await;
        }
        run.witnessed = self.close_visitors().await;
        self.state.clear();
    }

    /// Runs the seed's clean-up, closes the browser, and gives each clean-up step that failed.
    pub async fn finish(&mut self) -> Vec<(Location, String)> {
        let failed = self.clean_up(&self.suite.seed).await;
        self.close_browser().await;
        failed
    }

    async fn clean_up(&mut self, test: &Test) -> Vec<(Location, String)> {
        let mut failed = Vec::new();
        for step in &test.finally {
            let (mut done, session) = (StepRun::default(), self.state.session(&step.actor));
            let problem = match self.perform(step, session, &mut done).await {
                Ok(true) | Err(Failure::Unbound(_)) => continue,
                // What the test deleted itself needs no cleaning up.
                Ok(false)
                    if done
                        .observation
                        .as_ref()
                        .is_some_and(|seen| seen["status"] == 404 || seen["status"] == 410) =>
                {
                    continue;
                }
                Ok(false) => refusal(&done),
                Err(failure) => failure.to_string(),
            };
            failed.push((step.at.clone(), self.secrets().hide(&problem)));
        }
        failed
    }

    /// Sends a safe read again just as `step` sent it. `None` if it was no read, or gave no observation.
    pub async fn ask_again(&mut self, step: &StepRun) -> Option<Value> {
        let (outgoing, jar) = &**step.request.as_ref()?;
        observe(&self.instance.client.send(outgoing, &mut jar.clone()).await.ok()?).ok()
    }
}
