//! The gRPC boundary: it makes calls, and keeps those that a test has left open.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value, json};
use tokio::time::timeout;
use yardstick_probes::ProbeError;
use yardstick_suite::{Actor, GrpcCall, Listening, Step, suggestion};
use yardstick_wires::WireError;
use yardstick_wires::grpc::{Call, Client, Event, Metadata, Method, Status, http_status};

use crate::binding::Reply;
use crate::boundaries::http::{credentials, layered_headers};
use crate::boundaries::listening::{Heard, Taken, take, too_many, wait_of, when_only_listening};
use crate::context::Context;
use crate::{Exchange, Failure, Runner, StepRun};

/// What an [`Exchange`] has as its method if it is a gRPC call.
pub const GRPC_METHOD: &str = "GRPC";

/// The calls that the running test has left open.
#[derive(Debug, Default)]
pub(crate) struct Grpc {
    open: Vec<OpenCall>,
}

#[derive(Debug)]
struct OpenCall {
    actor: Actor,
    method: String,
    call: Call,
    /// What has come, and is not yet in an observation.
    metadata: Metadata,
    status: Option<Status>,
    /// The first thing that the server sent, if no step has taken it yet.
    first: Option<Event>,
}

impl OpenCall {
    async fn next(&mut self) -> Result<Heard<Value>, WireError> {
        loop {
            let event = match self.first.take() {
                Some(event) => event,
                None => self.call.next().await?,
            };
            match event {
                Event::Message(message) => return Ok(Heard::Message(message)),
                Event::End(status) => {
                    self.status = Some(status);
                    return Ok(Heard::End);
                }
                Event::Metadata(metadata) => self.metadata.extend(metadata),
                _ => {}
            }
        }
    }

    async fn read_to_end(&mut self, context: &Context<'_>) -> Result<Taken<Value>, Failure> {
        self.call.finish_sending();
        let (mut messages, mut size, max_size) = (Vec::new(), 0, context.suite.config.target.max_body);
        while let Heard::Message(message) = self.next().await.map_err(|error| failure(context, error))? {
            size += message.to_string().len();
            if messages.len() == Listening::MAX_COUNT {
                return Err(too_many());
            } else if size > max_size {
                return Err(Failure::unanswered(ProbeError::TooLarge(max_size)));
            }
            messages.push(message);
        }
        Ok(Taken { messages, has_ended: true, shortfall: None })
    }
}

fn client(context: &Context) -> Result<Arc<Client>, Failure> {
    context.instance.grpc.clone().map_err(Failure::Invalid)
}

/// The target that fails gives a difference. A server at an address of its own that is gone gives no verdict.
fn failure(context: &Context, error: WireError) -> Failure {
    let url = context.instance.grpc.as_ref().map(|client| &client.settings().url).ok();
    match (error, url.filter(|url| **url != context.instance.base_url)) {
        (WireError::Invalid(problem), _) => Failure::Invalid(problem),
        (WireError::Unsupported(problem), _) => Failure::Unavailable(problem),
        (error @ WireError::Unreachable(_), Some(url)) => {
            Failure::Unavailable(format!("the gRPC server at {url} is gone: {error}"))
        }
        (error, _) => Failure::unanswered(error),
    }
}

/// The metadata of a call as `actor`, with the step's `own`.
fn metadata(context: &Context, actor: &Actor, own: Metadata) -> Result<Metadata, Failure> {
    let values = context.values(actor);
    let credentials = credentials(actor, &values, context.is_signing_in(actor))?;
    Ok(layered_headers(Vec::new(), [values.pairs(&context.suite.config.target.headers)?, credentials, own]))
}

/// Every method. Reflection is asked as `actor`, or if that is refused as the default identity.
async fn methods(context: &Context<'_>, actor: &Actor) -> Result<Vec<Method>, Failure> {
    let (client, limit) = (client(context)?, context.suite.config.target.timeout);
    let list = async {
        match client.methods(&metadata(context, actor, vec![])?).await {
            Err(WireError::Unsupported(_))
                if let Ok(usual) = metadata(context, &context.suite.config.default_actor, vec![]) =>
            {
                client.methods(&usual).await
            }
            listed => listed,
        }
        .map_err(|error| failure(context, error))
    };
    timeout(limit, list).await.map_err(|_| Failure::unanswered(ProbeError::TimedOut(limit)))?
}

async fn method(context: &Context<'_>, name: &str, actor: &Actor) -> Result<Method, Failure> {
    let all = methods(context, actor).await?;
    if let Some(method) = all.iter().find(|method| method.name == name) {
        return Ok(method.clone());
    }
    let help = suggestion(name, all.iter().map(|method| method.name.as_str()));
    Err(if client(context)?.settings().protos.is_empty() {
        Failure::target(format!("a server with the method {name}"), format!("one without it; {help}"))
    } else {
        Failure::Invalid(format!("the `.proto` files have no method `{name}`; {help}"))
    })
}

impl Runner<'_> {
    /// The whole name of each gRPC method, from the suite's `.proto` files or by asking the server as `actor`.
    pub(crate) async fn grpc_methods(&mut self, actor: &Actor) -> Result<Vec<String>, Failure> {
        self.sign_in(actor, &mut StepRun::default()).await?;
        Ok(methods(&self.context, actor).await?.into_iter().map(|method| method.name).collect())
    }
}

impl Grpc {
    /// Sends the messages of `step` on a new call or on one that is open, and takes the answers.
    pub async fn call(
        &mut self,
        context: &mut Context<'_>,
        (step, asked): (&Step, &GrpcCall),
        actor: &Actor,
        run: &StepRun,
    ) -> Result<Reply, Failure> {
        let method = method(context, &asked.method, actor).await?;
        tracing::debug!("request grpc {}", method.name);
        let (began, limit) = (Instant::now(), step.timeout.unwrap_or(context.suite.config.target.timeout));
        let (mut open, is_new) = self.send(context, &method, asked, actor).await?;
        let taken = match asked.listening {
            Some(mut listening) => {
                if !is_new && asked.messages.is_none() {
                    listening = when_only_listening(listening, context);
                } else if is_new && listening.count == 0 {
                    // Nothing else shows that the server has the call, before the next step causes a message.
                    let first = timeout(context.suite.config.sinks.quiet, open.call.next()).await.ok();
                    open.first = first.transpose().map_err(|error| failure(context, error))?;
                }
                let next = async || open.next().await.map_err(|error| failure(context, error));
                take(listening, wait_of(context, step, run), next).await?
            }
            None => timeout(limit, open.read_to_end(context)).await.map_err(|_| {
                let hint =
                    if method.gives_a_stream { "; for a stream that stays open, give `receive`" } else { "" };
                Failure::unanswered(format!("{}{hint}", ProbeError::TimedOut(limit)))
            })??,
        };
        context.waited = Some(began.elapsed());

        let code = open.status.as_ref().map_or("OPEN", |status| status.code);
        tracing::debug!("status {code} after {} ms", began.elapsed().as_millis());
        context.exchanges.push(Exchange {
            method: GRPC_METHOD.to_owned(),
            path: format!("/{}", method.name),
            status: http_status(code).unwrap_or(200),
            call: None,
            error: None,
            is_empty: false,
            in_browser: false,
        });
        // Whether headers have come before any message is a matter of timing.
        let has_heard = taken.has_ended || !taken.messages.is_empty();
        let metadata = if has_heard { std::mem::take(&mut open.metadata) } else { vec![] };
        let observation = observation(&method, code, metadata, taken.messages, open.status.take());
        if !taken.has_ended {
            self.open.push(open);
        }
        Ok(Reply { shortfall: taken.shortfall, ..Reply::of(observation) })
    }

    /// Gives the call on which the messages of `asked` were sent, and whether it is new.
    async fn send(
        &mut self,
        context: &Context<'_>,
        method: &Method,
        asked: &GrpcCall,
        actor: &Actor,
    ) -> Result<(OpenCall, bool), Failure> {
        let (values, name) = (context.values(actor), &method.name);
        let messages = asked.messages.iter().flatten().map(|data| values.data(data));
        let mut messages = messages.collect::<Result<Vec<_>, _>>()?;
        if asked.listening.is_some() && !method.gives_a_stream {
            return Err(Failure::Invalid(format!(
                "`{name}` answers with one message, so it takes no `receive`"
            )));
        } else if asked.messages.is_some() && messages.len() != 1 && !method.takes_a_stream {
            return Err(Failure::Invalid(format!("`{name}` takes one message, so write `message`")));
        }
        let may_resume = asked.metadata.is_empty() && (method.takes_a_stream || asked.messages.is_none());
        let place =
            self.open.iter().rposition(|open| Arc::ptr_eq(&open.actor, actor) && open.method == *name);
        if let Some(place) = place
            && may_resume
        {
            let mut open = self.open.remove(place);
            open.call.send(&messages).map_err(|error| failure(context, error))?;
            return Ok((open, false));
        }
        if messages.is_empty() && !method.takes_a_stream {
            messages.push(json!({}));
        }
        let metadata = metadata(context, actor, values.pairs(&asked.metadata)?)?;
        let mut call = client(context)?
            .call(method, &metadata, &messages)
            .await
            .map_err(|error| failure(context, error))?;
        if !method.takes_a_stream {
            call.finish_sending();
        }
        Ok((
            OpenCall {
                actor: actor.clone(),
                method: name.clone(),
                call,
                metadata: vec![],
                status: None,
                first: None,
            },
            true,
        ))
    }

    /// Cancels the calls that are open.
    pub fn end_test(&mut self) {
        self.open.clear();
    }
}

/// `body` is a stream's list of messages, or else the one message or the error. A stream's error is under `error`.
fn observation(
    method: &Method,
    code: &str,
    metadata: Metadata,
    mut messages: Vec<Value>,
    status: Option<Status>,
) -> Value {
    let mut headers = Map::new();
    for (name, value) in metadata {
        let joined = headers.get(&name).and_then(Value::as_str).map(|known| format!("{known}, {value}"));
        headers.insert(name, joined.unwrap_or(value).into());
    }
    let error = status.filter(|status| status.code != "OK").map(|status| {
        let mut error = json!({"message": status.message});
        if !status.details.is_empty() {
            error["details"] = status.details.into();
        }
        error
    });
    let mut observation = json!({"status": code, "headers": headers, "kind": "grpc"});
    match (method.gives_a_stream, messages.len(), error) {
        (false, 0, Some(error)) => observation["body"] = error,
        (false, 1, None) => observation["body"] = messages.remove(0),
        (.., error) => {
            observation["body"] = messages.into();
            error.into_iter().for_each(|error| observation["error"] = error);
        }
    }
    observation
}
