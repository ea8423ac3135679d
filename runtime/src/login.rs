//! Running an identity's login before its first request, or its first browser step.

use yardstick_probes::Reader;
use yardstick_suite::{Actor, Step};

use crate::step::refusal;
use crate::{Failure, Runner, StepRun};

impl Runner<'_> {
    /// Runs the `login` of `actor`, unless it has run in this test or is running.
    pub(crate) async fn sign_in(&mut self, actor: &Actor, run: &mut StepRun) -> Result<(), Failure> {
        let login = self.context.login(actor);
        if !login.is_done && !login.is_running {
            self.run_login(&actor.login, actor, run).await?;
            self.check_session(actor)?;
            self.context.login(actor).is_done = true;
        }
        Ok(())
    }

    /// Fails a login that depends on a cookie which was refused. Its tests would freeze the app as strangers see it.
    fn check_session(&mut self, actor: &Actor) -> Result<(), Failure> {
        let sends_a_token = actor.bearer.is_some()
            || actor.headers.iter().any(|(name, _)| self.secrets().vocabulary().is_credential(&name.source));
        if sends_a_token || self.context.reader == Reader::Format1 {
            return Ok(());
        }
        match self.boundaries.http.jar(actor).refused_session(self.context.instance.secrets.vocabulary()) {
            Some((name, reason)) => Err(Failure::target(
                format!("{} to sign in ({}): a cookie that a browser keeps", actor.name, actor.at),
                format!("`{name}`, which is refused: {reason}"),
            )),
            None => Ok(()),
        }
    }

    /// Opens a clean browser context for `actor` unless it has one, and signs in there.
    pub(crate) async fn sign_in_browser(&mut self, actor: &Actor, run: &mut StepRun) -> Result<(), Failure> {
        if self.boundaries.browser.visitor(actor).is_some() {
            return Ok(());
        }
        self.boundaries.browser.launch(self.context.suite).await;
        // Times on a page are judged by the target's clock, which only its HTTP responses tell.
        self.context.learn_the_clock().await;

        let borrows_cookies = actor.browser_login.is_empty() && !actor.login.is_empty();
        if borrows_cookies {
            self.sign_in(actor, run).await?;
        }
        let cookies = borrows_cookies.then(|| &*self.boundaries.http.jar(actor));
        let is_signed_in = self.boundaries.browser.open_visitor(&self.context, actor, cookies).await?;
        if !is_signed_in {
            self.run_login(&actor.browser_login, actor, run).await?;
        }
        self.boundaries.browser.finish_login(actor).await
    }

    /// Runs the steps of a login. What they bind counts as bound by the step that needed it.
    async fn run_login(&mut self, steps: &[Step], actor: &Actor, run: &mut StepRun) -> Result<(), Failure> {
        let was_running = std::mem::replace(&mut self.context.login(actor).is_running, true);
        let mut result = Ok(());
        for step in steps {
            let mut own = StepRun::default();
            let failed = |expected, actual| Failure::Target {
                expected: format!("{} to sign in ({}): {expected}", actor.name, step.at),
                actual,
            };
            result = match Box::pin(self.perform(step, actor, &mut own)).await {
                Ok(true) => Ok(()),
                Ok(false) => Err(failed("a success".to_owned(), refusal(&own))),
                Err(Failure::Target { expected, actual }) => Err(failed(expected, actual)),
                Err(other) => Err(other),
            };
            run.bound.extend(own.bound.into_iter().map(|(symbol, value, _)| (symbol, value, None)));
            if result.is_err() {
                break;
            }
        }
        self.context.login(actor).is_running = was_running;
        result
    }
}
