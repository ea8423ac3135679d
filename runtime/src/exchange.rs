//! One step's dealings with the target: asking, polling and binding.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use yardstick_golden::time::Window;
use yardstick_probes::{Outgoing, ProbeError, observe};
use yardstick_stores::{Store, StoreError};
use yardstick_suite::{Action, Piece, Query, Request, Step};

use crate::binding::{Reply, is_something, query, select_one};
use crate::clock::local_now;
use crate::fill::Values;
use crate::request::{Builder, credentials};
use crate::{Exchange, Failure, Runner, Sent, StepRun};

/// How long `until` polls, unless the step has a `timeout`.
const POLL_LIMIT: Duration = Duration::from_secs(10);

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

    /// Does what must come before `step`, such as signing in, unless that is done already.
    pub(crate) async fn make_ready(
        &mut self,
        step: &Step,
        session: usize,
        run: &mut StepRun,
    ) -> Result<(), Failure> {
        match step.action {
            Action::Request(_) => self.sign_in(session, run).await?,
            Action::Browser(_) => Box::pin(self.open_visitor(session, run)).await?,
            Action::Query { .. } | Action::Received(_) | Action::Reply(_) => {}
            Action::Command(_) => self.learn_the_clock().await,
        }
        Ok(())
    }

    /// Runs `step` in `session`. What it observed and bound goes into `run` even if it then fails.
    pub(crate) async fn perform(
        &mut self,
        step: &Step,
        session: usize,
        run: &mut StepRun,
    ) -> Result<bool, Failure> {
        self.make_ready(step, session, run).await?;
        self.ready_codes(step, session).await?;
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
        let polled = self.poll(step, session, run).await;
        self.post.follow(step);
        let (mut reply, waited) = polled?;
        let bound = waited.and_then(|()| self.bind(step, session, &reply, run));
        let walked = match bound {
            Ok(()) if step.pages.is_some() || step.each.is_some() => {
                Box::pin(self.walk(step, session, &mut reply, run)).await
            }
            other => other,
        };
        let accepted = !reply.is_refusal();
        if let Some(kept) = &mut run.orders.reply {
            **kept = reply.clone();
        }
        run.observation = Some(reply.observation.into());
        if let Some(page) = reply
            .response
            .filter(|response| response.status / 100 != 3 && response.media().essence.contains("html"))
        {
            self.state.sessions[session].page = Some(page);
        }
        walked.map(|()| accepted)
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
        if let Action::Received(received) = &step.action {
            return Box::pin(self.receive(step, received, session, run)).await;
        }
        let (began, limit) = (Instant::now(), run.orders.wait(step.timeout.unwrap_or(POLL_LIMIT)));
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
        if let Some(study) = run.orders.stand_in.take() {
            return Box::pin(self.play_back(&study, step, session, run)).await;
        }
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
                Ok(Reply::of(json!({"body": rows.rows})))
            }
            Action::Browser(gesture) => {
                let timeout = run.orders.wait(step.timeout.unwrap_or(self.suite.config.browser.timeout));
                Box::pin(self.browse(gesture, timeout, session)).await
            }
            Action::Received(received) => Ok(Box::pin(self.receive(step, received, session, run)).await?.0),
            Action::Reply(reply) => self.set_reply(reply, session),
            Action::Command(invocation) => Box::pin(self.run_command(step, invocation, session)).await,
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
        if self.instance.is_hung(&self.suite.config.target.ready_path).await {
            return Err(Failure::unanswered("none: the target has stopped answering"));
        }
        let start = local_now();
        let sent = self.instance.client.send(outgoing, &mut self.state.sessions[session].jar).await;
        self.instance.timeouts =
            if matches!(sent, Err(ProbeError::TimedOut(_))) { self.instance.timeouts + 1 } else { 0 };
        let reply = sent.and_then(|response| {
            response
                .headers("date")
                .for_each(|date| self.instance.clock.observe(date, Window { start, end: local_now() }));
            Ok(Reply { observation: observe(&response)?, response: Some(response), texts: None })
        });
        self.state.exchanges.extend(reply.iter().map(|reply| exchange(&self.instance, outgoing, reply)));
        match reply {
            Ok(reply) => Ok(reply),
            Err(error @ (ProbeError::Unreachable(_) | ProbeError::Broken(_))) => {
                let death = self.instance.death().await.map(|death| format!("; {death}"));
                Err(Failure::unanswered(format!("{error}{}", death.unwrap_or_default())))
            }
            Err(error @ ProbeError::Unsendable(_)) => Err(Failure::Invalid(format!("this is {error}"))),
            Err(error) => Err(Failure::unanswered(error)),
        }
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
    let observation = run.observation.as_deref().cloned().unwrap_or_default();
    format!("status {} with {}", observation["status"].clone(), Reply::of(observation).summary())
}
