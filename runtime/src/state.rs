//! What each identity has within one test: its cookies, its login and its symbols.

use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::{Jar, Response};
use yardstick_suite::{Actor, Step};

use crate::exchange::refusal;
use crate::fill::plain;
use crate::{Exchange, Failure, Runner, StepRun, is_secret_name};

/// What one identity has in one test.
#[derive(Debug)]
pub(crate) struct Session {
    pub actor: Actor,
    pub jar: Jar,
    /// The last HTML page that it fetched.
    pub page: Option<Response>,
    /// What its login bound. Two identities may bind one name, such as a CSRF token's.
    pub symbols: Symbols,
    signed_in: bool,
    pub signing_in: bool,
}

/// The state of the test that is running.
#[derive(Debug, Default)]
pub(crate) struct TestState {
    pub symbols: Symbols,
    pub sessions: Vec<Session>,
    /// Those of the step that is running.
    pub exchanges: Vec<Exchange>,
    /// The stores, once a step has been studied, unless there are none.
    pub watch: Option<Option<crate::changes::Watch>>,
}

impl TestState {
    /// The number of `actor`'s session.
    pub fn session(&mut self, actor: &Actor) -> usize {
        self.sessions.iter().position(|session| Arc::ptr_eq(&session.actor, actor)).unwrap_or_else(|| {
            let (actor, jar, symbols) = (actor.clone(), Jar::default(), Symbols::new());
            self.sessions.push(Session {
                actor,
                jar,
                page: None,
                symbols,
                signed_in: false,
                signing_in: false,
            });
            self.sessions.len() - 1
        })
    }

    /// Ends the test, keeping only the sessions whose identities ask for that.
    pub fn clear(&mut self) {
        self.exchanges.clear();
        self.watch = None;
        self.sessions.retain(|session| session.actor.reuse_login && session.signed_in);
        self.symbols = self.sessions.iter().flat_map(|session| session.symbols.clone()).collect();
    }
}

impl Runner<'_> {
    pub(crate) async fn sign_in(&mut self, session: usize, run: &mut StepRun) -> Result<(), Failure> {
        let state = &mut self.state.sessions[session];
        if state.signed_in || state.signing_in {
            return Ok(());
        }
        let actor = state.actor.clone();
        self.run_login(&actor.login, session, run).await?;
        self.state.sessions[session].signed_in = true;
        Ok(())
    }

    /// Runs the steps of a login. What they bind counts as bound by the step that needed it.
    pub(crate) async fn run_login(
        &mut self,
        steps: &[Step],
        session: usize,
        run: &mut StepRun,
    ) -> Result<(), Failure> {
        let state = &mut self.state.sessions[session];
        let (name, was_signing_in) =
            (state.actor.name.clone(), std::mem::replace(&mut state.signing_in, true));
        let mut result = Ok(());
        for step in steps {
            let mut own = StepRun::default();
            let failed = |expected, actual| Failure::Target {
                expected: format!("{name} to sign in ({}): {expected}", step.at),
                actual,
            };
            result = match Box::pin(self.perform(step, session, &mut own)).await {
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
        self.state.sessions[session].signing_in = was_signing_in;
        result
    }

    pub(crate) fn set(&mut self, symbol: &Symbol, value: &Value, session: usize) {
        let in_credentials = || {
            let uses =
                |actor: &Actor| actor.secrets().iter().any(|text| text.symbols().any(|used| used == symbol));
            self.actors.iter().any(uses)
        };
        if value.is_string() && (is_secret_name(symbol.as_str()) || in_credentials()) {
            self.instance.secrets.add(plain(value), symbol.clone());
        }
        let state = &mut self.state.sessions[session];
        if state.signing_in || state.symbols.contains_key(symbol) {
            state.symbols.insert(symbol.clone(), value.clone());
        }
        self.state.symbols.insert(symbol.clone(), value.clone());
    }
}
