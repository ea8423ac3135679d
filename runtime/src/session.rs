//! Sending steps one at a time, outside any test of the suite.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_golden::Symbol;
use yardstick_suite::spec::{ActorSpec, StepSpec, TestSpec};
use yardstick_suite::{Actor, Channel, Location, SuiteError, Test, TestBuilder};

use crate::{Failure, Runner, StepRun, TestRun, Transcribed, proceed};

/// Sends steps to one instance. Cookies, logins and bound symbols are kept from step to step, as they are
/// within a test, until [`reset`](Self::reset).
#[derive(Debug)]
pub struct Session<'s> {
    runner: Runner<'s>,
    builder: TestBuilder<'s>,
    /// Whether a step has been sent since the last reset.
    is_in_test: bool,
    is_seeded: bool,
}

/// Why a session has no observation to give. Known secrets are hidden in it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The step would be refused in a suite's file, and was not sent.
    #[error("{}", .0.message)]
    Invalid(#[from] SuiteError),
    /// The step could not do all that it was asked. An error status is no failure.
    #[error("{0}")]
    Failed(Failure),
}

/// The first step of the seed that failed. Known secrets are hidden in it.
#[derive(Debug, thiserror::Error)]
#[error("the seed failed at {at}: {failure}")]
#[non_exhaustive]
pub struct SeedError {
    /// Where the step stands.
    pub at: Location,
    /// How it failed.
    pub failure: Failure,
}

impl<'s> Session<'s> {
    /// A session on `runner`, whose steps `builder` checks. Both must be for the same suite.
    pub fn new(runner: Runner<'s>, builder: TestBuilder<'s>) -> Self {
        Session { runner, builder, is_in_test: false, is_seeded: false }
    }

    /// The runner, which knows the instance, its secrets and the seed's symbols.
    pub fn runner(&self) -> &Runner<'s> {
        &self.runner
    }

    /// The runner, for running tests that are built already. Call [`reset`](Self::reset) first.
    pub fn runner_mut(&mut self) -> &mut Runner<'s> {
        &mut self.runner
    }

    /// The value of a symbol that the seed or an earlier step bound.
    pub fn symbol(&self, symbol: &Symbol) -> Option<&Value> {
        self.runner.context.symbol(symbol)
    }

    /// Gives `symbol` a value for all later steps, as if the seed had bound it.
    pub fn define(&mut self, symbol: Symbol, value: Value) {
        self.runner.context.local.remove(&symbol);
        self.runner.context.global.insert(symbol, value);
    }

    /// Every symbol that has a value now.
    pub fn bound(&self) -> BTreeSet<Symbol> {
        self.runner.global().keys().chain(self.runner.context.local.keys()).cloned().collect()
    }

    /// How many mails have come since the last reset that no step has taken.
    pub fn waiting_mails(&self) -> usize {
        let sink = self.runner.context.instance.sinks.get(Channel::Mail).filter(|_| self.is_in_test);
        sink.map_or(0, |sink| sink.count())
    }

    /// Runs a seed, whose symbols all later steps can use. [`finish`](Self::finish) then runs the clean-up of
    /// the suite's seed.
    pub async fn seed(&mut self, seed: &Test) -> Result<(), SeedError> {
        self.reset().await;
        self.is_seeded = true;
        let run = self.runner.run(seed, &mut proceed).await;
        match seed.steps.iter().zip(run.steps).find_map(|(step, done)| Some((step, done.failure?))) {
            Some((step, failure)) => {
                Err(SeedError { at: step.at.clone(), failure: failure.hiding(self.runner.secrets()) })
            }
            None => Ok(()),
        }
    }

    /// Sends `step`, and gives its observation.
    pub async fn send(&mut self, step: &StepSpec) -> Result<Value, SendError> {
        let done = self.perform(step).await?;
        self.observation(done)
    }

    /// Sends `step` as an identity that is loaded already, which need not have a name in the suite.
    pub async fn send_as(&mut self, actor: &Actor, step: &StepSpec) -> Result<Value, SendError> {
        let mut test = self.builder.step(&step.clone().acting_as(ActorSpec::anonymous()), &self.bound())?;
        test.steps.iter_mut().for_each(|step| step.actor = actor.clone());
        let done = self.perform_built(&test).await;
        self.observation(done)
    }

    /// The whole name of each gRPC method, from the suite's `.proto` files or by asking the server as `actor`.
    pub async fn grpc_methods(&mut self, actor: &Actor) -> Result<Vec<String>, Failure> {
        let methods = Box::pin(self.runner.grpc_methods(actor)).await;
        methods.map_err(|failure| failure.hiding(self.runner.secrets()))
    }

    fn observation(&self, mut done: StepRun) -> Result<Value, SendError> {
        match done.failure.take() {
            Some(failure) => Err(SendError::Failed(failure.hiding(self.runner.secrets()))),
            None => Ok(done.take_observation()),
        }
    }

    /// Sends `step`, and gives all that it did, which may be both an observation and a failure. Of the steps
    /// that a `use` or a `table` stands for, that is the first to fail, or else the last.
    pub async fn perform(&mut self, step: &StepSpec) -> Result<StepRun, SuiteError> {
        let test = self.builder.step(step, &self.bound())?;
        Ok(self.perform_built(&test).await)
    }

    /// As [`perform`](Self::perform), with each request that the step or its browser sent.
    pub async fn transcribe(&mut self, step: &StepSpec) -> Result<(StepRun, Vec<Transcribed>), SuiteError> {
        let test = self.builder.step(step, &self.bound())?;
        self.enter(&test).await;
        let (mut run, mut transcript) = (StepRun::default(), Vec::new());
        for step in &test.steps {
            run.failure = Box::pin(self.runner.transcribe(step, &mut run, &mut transcript)).await.err();
            if run.failure.is_some() {
                break;
            }
        }
        run.exchanges = std::mem::take(&mut self.runner.context.exchanges);
        Ok((run, transcript))
    }

    /// Asks the current page how a flow would say what an old test does there. `flows/page/translate.js` has the
    /// questions.
    pub async fn translate(&mut self, question: &Value) -> Result<Value, Failure> {
        self.runner.boundaries.browser.translate(question).await
    }

    async fn perform_built(&mut self, test: &Test) -> StepRun {
        self.enter(test).await;
        Box::pin(self.runner.take_steps(test, &mut proceed)).await.steps.pop().unwrap_or_default()
    }

    /// Gets ready for the steps of `test`, which begins the session's test if it is the first.
    async fn enter(&mut self, test: &Test) {
        let Runner { context, boundaries, .. } = &mut self.runner;
        if !std::mem::replace(&mut self.is_in_test, true) {
            boundaries.begin_test(context, test).await;
        }
        boundaries.mailbox.add_signing_keys(context, test);
    }

    /// Resets the session, and runs `spec` with its clean-up as if it stood in the file at `path`.
    pub async fn run(&mut self, path: &str, spec: &TestSpec) -> Result<(Test, TestRun), SuiteError> {
        self.reset().await;
        let test = self.builder.test(path, spec, &self.bound())?;
        let run = self.runner.run(&test, &mut proceed).await;
        Ok((test, run))
    }

    /// Forgets cookies, logins and all symbols but the seed's, as the end of a test does.
    pub async fn reset(&mut self) {
        self.reset_keeping(&[]).await;
    }

    /// The same, but the identities with these names stay signed in, as if they had `reuse_login`.
    pub async fn reset_keeping(&mut self, identities: &[String]) {
        if std::mem::take(&mut self.is_in_test) || self.runner.context.kept_logins != identities {
            self.runner.context.kept_logins = identities.to_vec();
            self.runner.forget_test(&mut TestRun::default()).await;
        }
    }

    /// Ends the session and closes its browser. If a seed ran, it runs the clean-up of the suite's seed, and
    /// gives each step of that which failed.
    pub async fn finish(&mut self) -> Vec<(Location, String)> {
        self.reset().await;
        if std::mem::take(&mut self.is_seeded) {
            return self.runner.finish().await;
        }
        self.runner.boundaries.close().await;
        Vec::new()
    }
}
