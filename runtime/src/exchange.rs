//! One step's dealings with the target: signing in, asking, polling and binding.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use yardstick_golden::time::Window;
use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::{Jar, Outgoing, ProbeError, Response, observe};
use yardstick_stores::{Store, StoreError};
use yardstick_suite::{Action, Actor, Piece, Query, Request, Step};

use crate::binding::{Reply, is_something, query, select_one};
use crate::clock::local_now;
use crate::fill::{Values, plain};
use crate::request::{Builder, credentials};
use crate::{Exchange, Failure, Runner, Sent, StepRun, is_secret_name};

/// How long `until` polls, unless the step has a `timeout`.
const POLL_LIMIT: Duration = Duration::from_secs(10);

/// What one identity has in one test.
#[derive(Debug)]
pub(crate) struct Session {
    pub actor: Actor,
    pub jar: Jar,
    /// The last HTML page that it fetched.
    page: Option<Response>,
    /// What its login bound. Two identities may bind one name, such as a CSRF token's.
    symbols: Symbols,
    signed_in: bool,
    signing_in: bool,
}

/// The state of the test that is running.
#[derive(Debug, Default)]
pub(crate) struct TestState {
    pub symbols: Symbols,
    pub sessions: Vec<Session>,
    /// Those of the step that is running.
    pub exchanges: Vec<Exchange>,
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
        self.sessions.retain(|session| session.actor.reuse_login && session.signed_in);
        self.symbols = self.sessions.iter().flat_map(|session| session.symbols.clone()).collect();
    }
}

impl Runner<'_> {
    pub(crate) fn values(&self, session: usize) -> Values<'_> {
        let scopes = [&self.state.sessions[session].symbols, &self.state.symbols, &self.global];
        Values {
            scopes,
            origin: &self.instance.origin,
            now: self.instance.clock.now(),
            zone: &self.suite.config.zone,
        }
    }

    /// Runs `step` in `session`. What it observed and bound goes into `run` even if it then fails.
    pub(crate) async fn perform(
        &mut self,
        step: &Step,
        session: usize,
        run: &mut StepRun,
    ) -> Result<bool, Failure> {
        match step.action {
            Action::Request(_) => self.sign_in(session, run).await?,
            Action::Browser(_) => Box::pin(self.open_visitor(session, run)).await?,
            Action::Query { .. } => {}
        }
        let has_dates = || {
            step.texts().iter().any(|text| text.pieces.iter().any(|piece| matches!(piece, Piece::Date(_))))
        };
        if !self.instance.clock.is_known() && has_dates() {
            self.learn_the_clock().await;
        }
        if self.keeps_requests {
            let values = self.values(session);
            let sent = |(name, text)| Some(Sent { value: values.text(&text).ok()?, name, text });
            run.sent.extend(step.named_values().into_iter().filter_map(sent));
        }
        let (mut reply, waited) = self.poll(step, session, run).await?;
        let bound = waited.and_then(|()| self.bind(step, session, &reply, run));
        let walked = match bound {
            Ok(()) if step.pages.is_some() || step.each.is_some() => {
                Box::pin(self.walk(step, session, &mut reply, run)).await
            }
            other => other,
        };
        let accepted = !reply.is_refusal();
        run.observation = Some(reply.observation);
        if let Some(page) = reply
            .response
            .filter(|response| response.status / 100 != 3 && response.media().essence.contains("html"))
        {
            self.state.sessions[session].page = Some(page);
        }
        walked.map(|()| accepted)
    }

    async fn sign_in(&mut self, session: usize, run: &mut StepRun) -> Result<(), Failure> {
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

    /// Asks the target for the time, if no response has told it yet.
    pub(crate) async fn learn_the_clock(&mut self) {
        if !self.instance.clock.is_known() {
            let target = &self.suite.config.target;
            let _ = self.instance.ask(&target.ready_path, target.timeout).await;
        }
    }

    /// The reply, and whether it is the one that `until` waits for.
    async fn poll(
        &mut self,
        step: &Step,
        session: usize,
        run: &mut StepRun,
    ) -> Result<(Reply, Result<(), Failure>), Failure> {
        let (began, limit) = (Instant::now(), step.timeout.unwrap_or(POLL_LIMIT));
        loop {
            let reply = self.ask(step, session, run).await?;
            let Some(until) = &step.until else { return Ok((reply, Ok(()))) };
            if query(&until.path, &self.values(session))?.select(reply.body()).into_iter().any(is_something) {
                return Ok((reply, Ok(())));
            } else if began.elapsed() >= limit {
                let failure = Failure::target(
                    format!("{} to match within {limit:?}", until.path.source),
                    reply.summary(),
                );
                return Ok((reply, Err(failure)));
            }
            tokio::time::sleep(
                (began.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_millis(250)),
            )
            .await;
        }
    }

    async fn ask(&mut self, step: &Step, session: usize, run: &mut StepRun) -> Result<Reply, Failure> {
        match &step.action {
            Action::Request(request) => {
                let outgoing = self.outgoing(step, request, session)?;
                if self.keeps_requests && request.is_read() {
                    run.request = Some((outgoing.clone(), self.state.sessions[session].jar.clone()).into());
                }
                self.send(&outgoing, session).await
            }
            Action::Query { store, query } => {
                let rows = self.read_store(store, query, session).await?;
                run.unordered = !rows.ordered;
                Ok(Reply { observation: json!({"body": rows.rows}), response: None })
            }
            Action::Browser(gesture) => Box::pin(self.browse(step, gesture, session)).await,
        }
    }

    pub(crate) fn outgoing(
        &self,
        step: &Step,
        request: &Request,
        session: usize,
    ) -> Result<Outgoing, Failure> {
        let (values, state) = (self.values(session), &self.state.sessions[session]);
        let builder = Builder {
            suite: self.suite,
            instance: &self.instance,
            values: &values,
            page: state.page.as_ref(),
        };
        builder.build(request, credentials(&state.actor, &values, state.signing_in)?, step.timeout)
    }

    pub(crate) async fn send(&mut self, outgoing: &Outgoing, session: usize) -> Result<Reply, Failure> {
        let start = local_now();
        let sent = self.instance.client.send(outgoing, &mut self.state.sessions[session].jar).await;
        let reply = sent.and_then(|response| {
            response
                .headers("date")
                .for_each(|date| self.instance.clock.observe(date, Window { start, end: local_now() }));
            Ok(Reply { observation: observe(&response)?, response: Some(response) })
        });
        self.state.exchanges.extend(reply.iter().map(|reply| exchange(&self.instance, outgoing, reply)));
        reply.map_err(|error| match (&error, self.instance.death()) {
            (ProbeError::Unreachable(_) | ProbeError::Broken(_), Some(death)) => {
                Failure::target("a response", format!("{error}; {death}"))
            }
            _ => Failure::target("a response", error),
        })
    }

    async fn read_store(
        &self,
        name: &str,
        query: &Query,
        session: usize,
    ) -> Result<yardstick_stores::Rows, Failure> {
        let url =
            self.instance.stores[name].as_ref().map_err(|problem| Failure::Unavailable(problem.clone()))?;
        let failure = |error: StoreError| match error {
            StoreError::Query { .. } => Failure::target("rows", error),
            StoreError::Refused { .. } => Failure::Invalid(error.to_string()),
            StoreError::BadUrl { .. } | StoreError::Unreachable { .. } => {
                Failure::Unavailable(error.to_string())
            }
        };
        let mut store = Store::open(url).await.map_err(failure)?;
        match query {
            Query::Table(table) => store.table(table).await.map_err(failure),
            Query::Sql { text, args } => {
                let args: Vec<_> =
                    args.iter().map(|arg| self.values(session).data(arg)).collect::<Result<_, _>>()?;
                store.query(text, &args).await.map_err(failure)
            }
        }
    }

    /// Binds all that can be bound, and fails with the first that cannot.
    fn bind(&mut self, step: &Step, session: usize, reply: &Reply, run: &mut StepRun) -> Result<(), Failure> {
        let mut result = Ok(());
        for bind in &step.binds {
            match select_one(bind, reply, &self.state.sessions[session].jar, &self.values(session)) {
                Ok((value, place)) => {
                    self.set(&bind.symbol, &value, session);
                    run.bound.push((bind.symbol.clone(), value, place));
                }
                Err(failure) => result = result.and(Err(failure)),
            }
        }
        result
    }

    pub(crate) fn set(&mut self, symbol: &Symbol, value: &Value, session: usize) {
        let in_credentials = || {
            self.suite
                .config
                .identities
                .values()
                .flat_map(|identity| identity.secrets())
                .any(|text| text.symbols().any(|used| used == symbol))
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

fn exchange(instance: &crate::Instance, outgoing: &Outgoing, reply: &Reply) -> Exchange {
    let body = reply.body();
    let may_be_call =
        ["result", "error", "data", "errors"].iter().any(|key| body.get(key).is_some()) || reply.is_refusal();
    let sent: Option<Value> =
        outgoing.body.as_deref().filter(|_| may_be_call).and_then(|sent| serde_json::from_slice(sent).ok());
    let call = sent.and_then(|sent| {
        sent[if sent.get("jsonrpc").is_some() { "method" } else { "query" }].as_str().map(str::to_owned)
    });
    let status = reply
        .response
        .as_ref()
        .map_or(0, |response| response.redirects.first().map_or(response.status, |hop| hop.0));
    Exchange {
        method: outgoing.method.clone(),
        path: instance.path_of(outgoing.url.as_str()),
        error: body
            .get("error")
            .or(body.get("errors"))
            .filter(|error| call.is_some() && !error.is_null())
            .cloned(),
        is_empty: call.is_some() && body.get("result").is_some_and(|result| !is_something(result)),
        in_browser: false,
        status,
        call,
    }
}

/// How the target refused a step.
pub(crate) fn refusal(run: &StepRun) -> String {
    let observation = run.observation.clone().unwrap_or_default();
    format!(
        "status {} with {}",
        observation["status"].clone(),
        Reply { observation, response: None }.summary()
    )
}
