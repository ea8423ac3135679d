//! The HTTP boundary: it sends requests, and keeps each identity's cookies and last page.

mod paging;
mod refusal;
mod request;
mod rows;
mod streams;

use std::time::Duration;

use serde_json::Value;
use yardstick_golden::time::Window;
use yardstick_probes::{
    Asked, EventStream, Jar, Outgoing, PageError, PageOptions, ProbeError, Reader, Response, Rest,
};
use yardstick_suite::{Actor, Call, Request, Step};
use yardstick_wires::websocket::Socket;

pub(crate) use request::{Builder, credentials, layered_headers};

use crate::binding::{Reply, is_something};
use crate::clock::local_now;
use crate::context::Context;
use crate::per_actor::PerActor;
use crate::playback::Translation;
use crate::{Exchange, Failure, Instance, StepRun, Transcribed};

/// Within this long, any clock that counts whole seconds ticks, even one that is a few milliseconds stale.
const TICK: Duration = Duration::from_millis(1020);

/// The part of an observation which says that its event stream had not ended when the time was up.
const STAYS_OPEN: &str = "stays_open";

/// What each identity has collected in the running test.
#[derive(Debug, Default)]
pub(crate) struct Http {
    jars: PerActor<Jar>,
    /// The last HTML page, whose forms `submit` sends.
    pages: PerActor<Response>,
    events: streams::Connections<EventStream>,
    sockets: streams::Connections<Socket>,
    /// If this is `Some`, each request that is answered is added to it.
    pub transcript: Option<Vec<Transcribed>>,
}

impl Http {
    /// The cookies of `actor`.
    pub fn jar(&mut self, actor: &Actor) -> &mut Jar {
        self.jars.get_or_default(actor)
    }

    /// Sends the request of `step`.
    pub async fn request(
        &mut self,
        context: &mut Context<'_>,
        step: &Step,
        request: &Request,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        if step.awaits_a_tick() && !run.follows_a_tick {
            tokio::time::sleep(TICK).await;
        }
        if let Some(listening) = step.events() {
            return Box::pin(self.events(context, (step, request), listening, actor, run)).await;
        }
        let outgoing = self.outgoing(context, step, request, actor)?;
        if context.is_recording && context.is_read(step) {
            run.request = Some((outgoing.clone(), self.jar(actor).clone(), context.pages.clone()).into());
        }
        let reply = self.send(context, &outgoing, actor).await?;
        if reply.observation.get(STAYS_OPEN).is_some() {
            run.request = None;
        }
        Ok(reply)
    }

    /// Makes `response` the last page of `actor`, if it is a page.
    pub fn keep_page(&mut self, actor: &Actor, response: Response) {
        if response.status / 100 != 3 && response.media().essence.contains("html") {
            self.pages.insert(actor, response);
        }
    }

    /// Forgets the cookies and pages of all identities but those that stay signed in.
    pub fn end_test(&mut self, context: &Context) {
        self.jars.retain(|actor| context.stays_signed_in(actor));
        self.pages.retain(|actor| context.stays_signed_in(actor));
    }

    fn outgoing(
        &self,
        context: &Context,
        step: &Step,
        request: &Request,
        actor: &Actor,
    ) -> Result<Outgoing, Failure> {
        let values = context.values(actor);
        let builder = Builder {
            suite: context.suite,
            instance: &context.instance,
            values: &values,
            page: self.pages.get(actor),
            reader: context.reader,
        };
        let credentials = credentials(actor, &values, context.is_signing_in(actor))?;
        let mut outgoing = builder.build(request, credentials, step.timeout)?;
        // A form goes where the target's own page says.
        if !matches!(request.call, Call::Submit { .. })
            && let Some(path) = context.moved_path(step, &context.instance.path_of(outgoing.url.as_str()))
        {
            outgoing.url = builder.under_base(&path)?;
        }
        Ok(outgoing)
    }

    /// Sends `outgoing`, and reads its whole response. Of an event stream, that is what comes in time.
    async fn send(
        &mut self,
        context: &mut Context<'_>,
        outgoing: &Outgoing,
        actor: &Actor,
    ) -> Result<Reply, Failure> {
        let asked = Asked::new(outgoing, self.jar(actor), context.instance.secrets.vocabulary());
        let deadline = tokio::time::Instant::now() + outgoing.timeout;
        let (mut response, rest) = self.open(context, outgoing, actor).await?;
        let Rest::Events(events) = rest else {
            return self.observe(context, outgoing, response, asked).await;
        };
        let read =
            streams::read_until(deadline, events, &mut response, context.instance.secrets.vocabulary()).await;
        let stays_open = match read {
            Ok(true) if response.body.is_empty() => {
                return Err(Failure::unanswered(ProbeError::TimedOut(outgoing.timeout)));
            }
            Ok(stays_open) => stays_open,
            Err(error) => return Err(failure_of(&mut context.instance, error).await),
        };
        let mut reply = self.observe(context, outgoing, response, asked).await?;
        if stays_open {
            reply.observation[STAYS_OPEN] = true.into();
        }
        Ok(reply)
    }

    /// Sends `outgoing`, and gives its response with the connection, if that stays open.
    async fn open(
        &mut self,
        context: &mut Context<'_>,
        outgoing: &Outgoing,
        actor: &Actor,
    ) -> Result<(Response, Rest), Failure> {
        let instance = &mut context.instance;
        if instance.is_hung(&context.suite.config.target.ready_path).await {
            return Err(Failure::unanswered("none: the target has stopped answering"));
        }
        tracing::debug!(
            "request {} {}",
            outgoing.method,
            instance.secrets.hide_for_log(outgoing.url.as_str())
        );
        let (start, began, jar) = (local_now(), std::time::Instant::now(), self.jar(actor));
        let sent = match context.reader {
            Reader::Format1 => {
                instance.client.send_for(Reader::Format1, outgoing, jar).await.map(|it| (it, Rest::Nothing))
            }
            reader => instance.client.open(reader, outgoing, jar).await,
        };
        context.waited = sent.is_ok().then(|| began.elapsed());
        let timed_out = matches!(sent, Err(ProbeError::TimedOut(_)));
        instance.timeouts = if timed_out { instance.timeouts + 1 } else { 0 };
        match sent {
            Ok((response, rest)) => {
                let window = Window { start, end: local_now() };
                tracing::debug!("status {} after {} ms", response.status, window.end - start);
                response.headers("date").for_each(|date| instance.clock.observe(date, window));
                Ok((response, rest))
            }
            Err(error) => Err(failure_of(instance, error).await),
        }
    }

    /// Reads `response`, and notes that `outgoing` was answered.
    async fn observe(
        &mut self,
        context: &mut Context<'_>,
        outgoing: &Outgoing,
        response: Response,
        asked: Asked,
    ) -> Result<Reply, Failure> {
        if let Some(transcript) = &mut self.transcript {
            transcript.push(Transcribed { request: outgoing.clone(), response: response.clone() });
        }
        match read_reply(context.reader, &context.pages, response, asked) {
            Ok(reply) => {
                let sent = exchange(&context.instance, outgoing, &reply);
                context.exchanges.extend(crate::calls::as_the_app_reads(sent, outgoing, reply.body()));
                Ok(reply)
            }
            Err(error) => Err(failure_of(&mut context.instance, error).await),
        }
    }

    /// Gives `response`, from an earlier run, in place of sending the request of `step`. If that followed a
    /// redirect, the page behind it comes from the target, since it may show whether anything was saved.
    pub async fn play_back(
        &mut self,
        context: &mut Context<'_>,
        (step, request): (&Step, &Request),
        (mut response, translation): (Response, Translation),
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        let mut request = self.outgoing(context, step, request, actor)?;
        let asked = Asked::new(&request, self.jar(actor), context.instance.secrets.vocabulary());
        let moved = |url: &url::Url| translation.url(url.as_str()).parse().unwrap_or_else(|_| url.clone());
        let redirects: Vec<_> =
            response.redirects.iter().map(|(status, url)| (*status, moved(url))).collect();
        // After any other redirect the write itself is sent again.
        let ends_in_a_read =
            redirects.iter().any(|(status, _)| context.reader.redirects_to_get(*status, &request.method));
        match redirects.last().and_then(|(_, url)| context.instance.client.own(url)) {
            Some(url) if ends_in_a_read => {
                (request.method, request.url, request.body) = ("GET".to_owned(), url, None);
                request.headers.retain(|(name, _)| name != "content-type");
                response = self.send(context, &request, actor).await?.response.unwrap_or(response);
                response.redirects.splice(..0, redirects);
            }
            _ => {
                translation.reply(&mut response.headers, &mut response.body);
                (response.url, run.is_made_up) = (request.url, true);
                self.jar(actor).add_missing(&response);
            }
        }
        read_reply(context.reader, &context.pages, response, asked)
            .map_err(|error| Failure::Unavailable(error.to_string()))
    }
}

async fn failure_of(instance: &mut Instance, error: ProbeError) -> Failure {
    match error {
        ProbeError::Unreachable(_) | ProbeError::Broken(_) => {
            let death = instance.death().await.map(|death| format!("; {death}"));
            Failure::unanswered(format!("{error}{}", death.unwrap_or_default()))
        }
        ProbeError::Unsendable(_) => Failure::Invalid(format!("this is {error}")),
        _ => Failure::unanswered(error),
    }
}

/// Reads `response`. If it lacks the region that its step names, the step fails, and the whole of it is kept.
fn read_reply(
    reader: Reader,
    pages: &PageOptions,
    response: Response,
    asked: Asked,
) -> Result<Reply, ProbeError> {
    let mut observation = reader.response(&response)?;
    let shortfall = match (pages.apply(&response, &mut observation), &pages.region) {
        (Err(PageError::Unreadable(error)), _) => return Err(error),
        (Err(error), Some(region)) => Some(Failure::target(format!("a page with one {region}"), error)),
        _ => None,
    };
    Ok(Reply { shortfall, reader, ..Reply::of_response(observation, response, asked) })
}

/// Sends a read again just as `step` sent it. `None` if it was no read, or gives no observation.
pub(crate) async fn ask_again(instance: &Instance, step: &StepRun) -> Option<Value> {
    let (outgoing, jar, pages) = &**step.request.as_ref()?;
    tracing::debug!(
        "request {} {} again",
        outgoing.method,
        instance.secrets.hide_for_log(outgoing.url.as_str())
    );
    let response = instance.client.send(outgoing, &mut jar.clone()).await.ok()?;
    tracing::debug!("status {}", response.status);
    let (reader, vocabulary) = (Reader::default(), instance.secrets.vocabulary());
    let mut reply = read_reply(reader, pages, response, Asked::new(outgoing, jar, vocabulary)).ok()?;
    pages.sift(reply.response.as_ref(), &mut reply.observation, vocabulary);
    reader.settle(&mut reply.observation, reply.asked.as_ref().zip(reply.response.as_ref()), vocabulary);
    Some(reply.observation)
}

/// The JSON-RPC method or the GraphQL document that `outgoing` carries.
fn call_of(outgoing: &Outgoing) -> Option<String> {
    let sent: Value = serde_json::from_slice(outgoing.body.as_deref()?).ok()?;
    // JSON-RPC 1.0 does not name itself.
    let is_rpc =
        sent.get("jsonrpc").is_some() || ["method", "params", "id"].iter().all(|key| sent.get(key).is_some());
    let key = if is_rpc { "method" } else { "query" };
    sent[key].as_str().map(str::to_owned)
}

fn exchange(instance: &Instance, outgoing: &Outgoing, reply: &Reply) -> Exchange {
    let body = reply.body();
    let may_be_call =
        ["result", "error", "data", "errors"].iter().any(|key| body.get(key).is_some()) || reply.is_refusal();
    let call = if may_be_call { call_of(outgoing) } else { None };
    let first_status = |response: &Response| response.redirects.first().map_or(response.status, |hop| hop.0);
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
        status: reply.response.as_ref().map_or(0, first_status),
        call,
    }
}
