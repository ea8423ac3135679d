//! Event streams and WebSockets. Each stays open until its test ends, so that a later step gets what came meanwhile.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;
use yardstick_golden::value::KIND_KEY;
use yardstick_probes::{
    Asked, Block, EventStream, Media, Outgoing, ProbeError, Reader, Response, Rest, is_keep_alive,
};
use yardstick_suite::{Actor, Body, Listening, Request, SocketTurn, Step};
use yardstick_vocabulary::Vocabulary;
use yardstick_wires::websocket::{Frame, Socket, accept_key, new_key};

use super::{Builder, Http};
use crate::binding::Reply;
use crate::boundaries::listening::{Heard, take, wait_of, when_only_listening};
use crate::context::Context;
use crate::{Failure, StepRun};

/// Headers of an upgrade that say nothing about the app.
const HANDSHAKE_HEADERS: [&str; 4] =
    ["content-type", "sec-websocket-accept", "sec-websocket-extensions", "sec-websocket-version"];

/// The open connections of one protocol.
#[derive(Debug)]
pub(super) struct Connections<C>(Vec<Connection<C>>);

#[derive(Debug)]
struct Connection<C> {
    actor: Actor,
    url: Url,
    /// Those of the step that opened it.
    headers: Vec<(String, String)>,
    stream: C,
}

impl<C> Default for Connections<C> {
    fn default() -> Self {
        Connections(Vec::new())
    }
}

impl<C> Connections<C> {
    /// Takes out the latest one that `actor` has to `url`. A step that gives other `headers` asks for another.
    fn resume(&mut self, actor: &Actor, url: &Url, headers: &[(String, String)]) -> Option<Connection<C>> {
        let place = self.0.iter().rposition(|open| {
            Arc::ptr_eq(&open.actor, actor)
                && open.url == *url
                && (headers.is_empty() || open.headers == headers)
        })?;
        Some(self.0.remove(place))
    }

    pub fn drain(&mut self) -> impl Iterator<Item = C> {
        self.0.drain(..).map(|open| open.stream)
    }
}

fn add_unless_given(outgoing: &mut Outgoing, headers: &[(&str, &str)]) {
    for (name, value) in headers {
        if outgoing.headers.iter().all(|(given, _)| given != name) {
            outgoing.headers.push(((*name).to_owned(), (*value).to_owned()));
        }
    }
}

/// What stands for the response in a step that goes on with a connection.
fn resumed(outgoing: &Outgoing, status: u16, headers: Vec<(String, String)>) -> Response {
    Response { url: outgoing.url.clone(), status, headers, body: vec![], redirects: vec![] }
}

/// Reads the events of a step that has no `events` into `response`, and says whether the stream stayed open until
/// `deadline`. Then its keep-alives are left out, since their number depends on the clock.
pub(super) async fn read_until(
    deadline: Instant,
    mut events: EventStream,
    response: &mut Response,
    vocabulary: &Vocabulary,
) -> Result<bool, ProbeError> {
    let mut blocks = Vec::new();
    while Instant::now() < deadline
        && let Ok(next) = timeout_at(deadline, events.next()).await
    {
        let Some(block) = next? else {
            response.body =
                blocks.into_iter().flat_map(|it: Block| it.bytes).chain(events.into_remainder()).collect();
            return Ok(false);
        };
        blocks.push(block);
    }
    blocks.retain(|block| block.event().is_some() && !block.is_keep_alive(vocabulary));
    response.body = blocks.into_iter().flat_map(|block| block.bytes).collect();
    Ok(true)
}

/// A WebSocket's message as the tree that is frozen. `None` for its end.
fn read_frame(frame: &Frame, url: &Url) -> Result<Option<Value>, ProbeError> {
    Ok(match frame {
        Frame::Text(text) if text.trim_start().starts_with(['{', '[']) => {
            let mut parts = Reader::default().body(&Media::parse("text/plain"), text.as_bytes(), url)?;
            Some(if parts[KIND_KEY] == "json" { parts["body"].take() } else { text.as_str().into() })
        }
        Frame::Text(text) => Some(text.as_str().into()),
        Frame::Binary(bytes) => {
            Some(json!({"(binary)": Reader::default().body(&Media::default(), bytes, url)?}))
        }
        _ => None,
    })
}

impl Http {
    /// Takes the next events of the stream that `request` asks for.
    pub(super) async fn events(
        &mut self,
        context: &mut Context<'_>,
        (step, request): (&Step, &Request),
        listening: Listening,
        actor: &Actor,
        run: &StepRun,
    ) -> Result<Reply, Failure> {
        let mut outgoing = self.outgoing(context, step, request, actor)?;
        let headers = context.values(actor).pairs(&request.headers)?;
        add_unless_given(&mut outgoing, &[("accept", "text/event-stream"), ("accept-encoding", "identity")]);
        let asked = Asked::new(&outgoing, self.jar(actor), context.instance.secrets.vocabulary());
        let known =
            if outgoing.method == "GET" { self.events.resume(actor, &outgoing.url, &headers) } else { None };
        let listening = if known.is_some() { when_only_listening(listening, context) } else { listening };
        let (mut response, mut open) = match known {
            Some(open) => {
                (resumed(&outgoing, 200, vec![("content-type".into(), "text/event-stream".into())]), open)
            }
            None => match self.open(context, &outgoing, actor).await? {
                (response, Rest::Events(stream)) => (
                    response,
                    Connection { actor: actor.clone(), url: outgoing.url.clone(), headers, stream },
                ),
                (response, _) => return self.observe(context, &outgoing, response, asked).await,
            },
        };

        // A comment makes the body one of events even if none is taken.
        response.body = b":\n".to_vec();
        let vocabulary = context.instance.secrets.vocabulary();
        let next = async || {
            loop {
                match open.stream.next().await.map_err(Failure::unanswered)? {
                    None => return Ok(Heard::End),
                    Some(block) if !listening.keep_alives && block.is_keep_alive(vocabulary) => {
                        return Ok(Heard::KeepAlive);
                    }
                    Some(block) => {
                        // A block with no data may still give the next event its id.
                        response.body.extend(&block.bytes);
                        if block.event().is_some() {
                            return Ok(Heard::Message(()));
                        }
                    }
                }
            }
        };
        let taken = take(listening, wait_of(context, step, run), next).await?;
        let mut reply = self.observe(context, &outgoing, response, asked).await?;
        if taken.has_ended {
            reply.observation["closed"] = true.into();
        } else if !listening.close {
            self.events.0.push(open);
        }
        Ok(Reply { shortfall: taken.shortfall, ..reply })
    }

    /// Opens the socket of `turn` unless it is open, sends its message, and takes the answers.
    pub async fn websocket(
        &mut self,
        context: &mut Context<'_>,
        (step, turn): (&Step, &SocketTurn),
        actor: &Actor,
        run: &StepRun,
    ) -> Result<Reply, Failure> {
        let (mut outgoing, key) = (self.outgoing(context, step, &turn.handshake, actor)?, new_key());
        let headers = context.values(actor).pairs(&turn.handshake.headers)?;
        let message = turn.send.as_ref().map(|body| frame_of(context, body, actor)).transpose()?;
        let origin = outgoing.url.origin().ascii_serialization();
        let upgrade = [
            ("connection", "Upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", &key),
            ("origin", &origin),
        ];
        add_unless_given(&mut outgoing, &upgrade);
        let asked = Asked::new(&outgoing, self.jar(actor), context.instance.secrets.vocabulary());
        let known = self.sockets.resume(actor, &outgoing.url, &headers);
        let only_listens = known.is_some() && message.is_none();
        let listening =
            if only_listens { when_only_listening(turn.listening, context) } else { turn.listening };
        let (response, mut open) = match known {
            Some(open) => (resumed(&outgoing, 101, vec![]), open),
            None => match self.open(context, &outgoing, actor).await? {
                (mut response, Rest::Upgraded(upgraded)) => {
                    if response.headers("sec-websocket-accept").ne([accept_key(&key)]) {
                        return Err(Failure::target(
                            "a WebSocket",
                            "an upgrade with a wrong `Sec-WebSocket-Accept`",
                        ));
                    }
                    response.headers.retain(|(name, _)| !HANDSHAKE_HEADERS.contains(&name.as_str()));
                    let stream = Socket::client(upgraded, context.suite.config.target.max_body);
                    (
                        response,
                        Connection { actor: actor.clone(), url: outgoing.url.clone(), headers, stream },
                    )
                }
                (response, _) => return self.observe(context, &outgoing, response, asked).await,
            },
        };

        let vocabulary = context.instance.secrets.vocabulary();
        let is_idle = |frame: &Frame| matches!(frame, Frame::Text(text) if is_keep_alive(text, vocabulary));
        // A step that sends a ping is about pings.
        let counts_all = turn.listening.keep_alives || message.as_ref().is_some_and(is_idle);
        message.into_iter().for_each(|frame| open.stream.send(frame));
        let (mut closed, mut room) = (None, context.suite.config.target.max_body);
        let next = async || {
            let frame = open.stream.next().await.map_err(Failure::unanswered)?;
            let text = match &frame {
                Frame::Close(code, reason) => {
                    closed = Some(format!("{code} {reason}").trim_end().to_owned());
                    return Ok(Heard::End);
                }
                _ if !counts_all && is_idle(&frame) => return Ok(Heard::KeepAlive),
                Frame::Text(text) => text.clone(),
                Frame::Binary(bytes) => String::from_utf8_lossy(bytes).into_owned(),
                _ => String::new(),
            };
            let too_large =
                || Failure::unanswered(ProbeError::TooLarge(context.suite.config.target.max_body));
            room = room.checked_sub(text.len()).ok_or_else(too_large)?;
            Ok(Heard::Message((read_frame(&frame, &outgoing.url).map_err(Failure::unanswered)?, text)))
        };
        let taken = take(listening, wait_of(context, step, run), next).await?;
        if turn.listening.close {
            open.stream.close().await;
        } else if !taken.has_ended {
            self.sockets.0.push(open);
        }

        let mut reply = self.observe(context, &outgoing, response, asked).await?;
        // Coverage counts an upgrade as a success.
        context.exchanges.last_mut().into_iter().for_each(|exchange| exchange.status = 200);
        let (messages, texts): (Vec<_>, _) = taken.messages.into_iter().unzip();
        (reply.observation[KIND_KEY], reply.observation["body"]) = ("websocket".into(), messages.into());
        closed.into_iter().for_each(|how| reply.observation["closed"] = how.into());
        Ok(Reply { texts: Some(texts), shortfall: taken.shortfall, ..reply })
    }

    /// Closes every stream and socket.
    pub async fn close_streams(&mut self) {
        self.events.drain().for_each(drop);
        futures_util::future::join_all(self.sockets.drain().map(Socket::close)).await;
    }
}

fn frame_of(context: &Context, body: &Body, actor: &Actor) -> Result<Frame, Failure> {
    let (bytes, _) =
        Builder::without_page(context, &context.values(actor)).content(body)?.unwrap_or_default();
    Ok(match body {
        Body::File(_) => Frame::Binary(bytes),
        _ => Frame::Text(String::from_utf8_lossy(&bytes).into_owned()),
    })
}
