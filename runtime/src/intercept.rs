//! The runner's one hook, and what it can do about a step.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use url::Url;
use yardstick_flows::{Overheard, Swallowed, Visitor};
use yardstick_golden::Symbols;
use yardstick_probes::Response;
use yardstick_suite::{Actor, Step, Test, Text};

use crate::binding::Reply;
use crate::boundaries::browser::no_browser;
use crate::playback::Translation;
use crate::{Change, Failure, Runner, StepRun};

/// What a hook wants done about the step that is next.
#[derive(Clone, Debug)]
pub enum Intercept {
    /// Run the step as usual.
    Proceed,
    /// Wait, then proceed.
    Pause(Duration),
    /// Proceed, but wait no longer than this for a condition to come true.
    Hurry(Duration),
    /// Proceed, and keep a [`Study`] of the step. With `hides`, a `see` that passes is tried again with its
    /// matches hidden, which are then shown again.
    Study {
        /// Whether a `see` is tried again with its matches hidden.
        hides: bool,
    },
    /// Leave the step out.
    Skip,
    /// Do not send the step, and go on with the reply that was studied. A redirect is still followed.
    PlayBack(Arc<Study>),
    /// Act in the browser, but keep these of the studied requests from the app.
    Swallow(Arc<Study>, Vec<Swallowed>),
}

/// Called before each step, with its test and its number from 0.
pub type Hook<'h> = &'h mut dyn FnMut(&Test, usize) -> Intercept;

/// The hook that changes nothing.
pub fn proceed(_: &Test, _: usize) -> Intercept {
    Intercept::Proceed
}

/// What one step did, in enough detail to stand in for it.
#[derive(Debug)]
pub struct Study {
    /// How long the step took, with its login.
    pub duration: Duration,
    /// The target did not refuse it.
    pub accepted: bool,
    /// What it changed in the stores; `None` if there is none to look at.
    pub changes: Option<BTreeSet<Change>>,
    /// Its response, if it was a request.
    pub response: Option<Response>,
    /// What a browser's action sent.
    pub overheard: Vec<Overheard>,
    /// Whether a `see` still held with its matches hidden; `None` if that was not tried.
    pub held_hidden: Option<bool>,
    pub(crate) observation: Value,
    pub(crate) texts: Option<Vec<String>>,
    pub(crate) base_url: Url,
    /// All that was bound before it.
    pub(crate) symbols: Symbols,
}

/// What the hook asked for. The step's run carries it to the step's boundary.
#[derive(Clone, Debug, Default)]
pub(crate) struct HookOptions {
    /// The longest that a condition is waited for.
    hurry: Option<Duration>,
    /// The study whose reply is played back.
    pub stand_in: Option<Arc<Study>>,
    /// If this is `Some`, the step's reply is copied into it.
    pub reply: Option<Box<Reply>>,
}

impl HookOptions {
    /// How long a condition is waited for, where `usual` is what the suite allows.
    pub fn wait(&self, usual: Duration) -> Duration {
        self.hurry.map_or(usual, |limit| limit.min(usual))
    }
}

impl Runner<'_> {
    /// Runs `step` as the hook asks, and says whether the target accepted it.
    pub(crate) async fn intercepted(
        &mut self,
        intercept: Intercept,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<bool, Failure> {
        match intercept {
            Intercept::Proceed => {}
            Intercept::Pause(pause) => tokio::time::sleep(pause).await,
            Intercept::Hurry(limit) => run.hook.hurry = Some(limit),
            Intercept::Study { hides } => return Box::pin(self.study(step, actor, run, hides)).await,
            Intercept::Skip => return Ok(true),
            Intercept::PlayBack(study) => run.hook.stand_in = Some(study),
            Intercept::Swallow(study, requests) => {
                return Box::pin(self.swallow(step, actor, run, &study, requests)).await;
            }
        }
        self.perform(step, actor, run).await
    }

    async fn study(
        &mut self,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
        hides: bool,
    ) -> Result<bool, Failure> {
        let began = Instant::now();
        // What a login changes is not the step's doing.
        self.prepare(step, actor, run).await?;
        let mut duration = began.elapsed();
        let is_first = self.boundaries.stores.start_watching(&self.context.instance).await;
        if is_first || !self.context.exchanges.is_empty() {
            self.boundaries.stores.changes().await;
        }
        let tap = match self.boundaries.browser.visitor(actor) {
            Some(visitor) if step.browser().is_some_and(|gesture| !gesture.is_read()) => {
                Some(visitor.listen().await?)
            }
            _ => None,
        };
        let symbols = self.context.global.clone().into_iter().chain(self.context.local.clone()).collect();

        run.hook.reply = Some(Reply::of(Value::Null).into());
        let began = Instant::now();
        let performed = self.perform(step, actor, run).await;
        duration += began.elapsed();
        let overheard = match tap.zip(self.boundaries.browser.visitor(actor)) {
            Some((tap, visitor)) => visitor.release(tap).await,
            None => vec![],
        };
        let accepted = performed?;
        let mut held_hidden = None;
        if hides
            && let (Some(check), Some(visitor)) = (step.browser(), self.boundaries.browser.visitor(actor))
        {
            let values = self.context.values(actor);
            let fill = |text: &Text| values.text(text).unwrap_or_default();
            held_hidden = visitor.holds_when_hidden(check, &fill).await?;
        }
        let Reply { observation, response, texts, .. } =
            run.hook.reply.take().map_or(Reply::of(Value::Null), |it| *it);
        run.study = Some(Arc::new(Study {
            changes: if step.only_looks() {
                Some(BTreeSet::new())
            } else {
                self.boundaries.stores.changes().await
            },
            response,
            observation,
            texts,
            base_url: self.context.instance.base_url.clone(),
            duration,
            accepted,
            overheard,
            held_hidden,
            symbols,
        }));
        Ok(accepted)
    }

    async fn swallow(
        &mut self,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
        study: &Study,
        mut requests: Vec<Swallowed>,
    ) -> Result<bool, Failure> {
        self.prepare(step, actor, run).await?;
        let translation = Translation::new(study, &self.context);
        for Swallowed { like, .. } in &mut requests {
            like.url = translation.url(&like.url);
            translation.reply(&mut like.headers, &mut like.body);
        }

        let tap = Visitor::swallow(self.boundaries.browser.visitor(actor).ok_or_else(no_browser)?, requests)
            .await?;
        let performed = self.perform(step, actor, run).await;
        if self.boundaries.browser.visitor(actor).ok_or_else(no_browser)?.release(tap).await.is_empty() {
            return Err(Failure::Unavailable("this time the action sent no such request".into()));
        }
        performed
    }
}
