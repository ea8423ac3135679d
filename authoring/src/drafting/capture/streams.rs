//! Passing event streams and WebSockets on, and keeping their messages in turn with the requests around them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Body;
use hyper::upgrade::OnUpgrade;
use serde_json::{Value, json};
use yardstick_golden::value::parse_json;
use yardstick_probes::{EventStream, ProbeError, is_keep_alive};
use yardstick_suite::Listening;
use yardstick_vocabulary::Vocabulary;
use yardstick_wires::websocket::{Frame, Socket};

use super::rewriting::Rewriter;
use crate::drafting::exchanges::{Exchange, Payload, Turn};

/// The exchanges, in the order in which they began.
pub(super) type Log = Arc<Mutex<Vec<Exchange>>>;

/// Writes one connection's messages into the log. Dropping it notes that the client has left.
pub(super) struct Recorder {
    log: Log,
    /// The place of its latest turn.
    latest: usize,
    vocabulary: Vocabulary,
    /// How many more messages are kept.
    room: usize,
}

fn lock(log: &Log) -> MutexGuard<'_, Vec<Exchange>> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

fn as_data(text: &str) -> Value {
    parse_json(text).ok().filter(|value| value.is_object() || value.is_array()).unwrap_or_else(|| text.into())
}

impl Recorder {
    /// For the connection that the exchange at `place` has opened.
    pub fn new(log: Log, place: usize, is_socket: bool, vocabulary: Vocabulary) -> Recorder {
        lock(&log)[place].turn = Some(Turn { is_socket, ..Turn::default() });
        Recorder { log, latest: place, vocabulary, room: Listening::MAX_COUNT }
    }

    /// Notes a message that the client `sent`, or else one that it `received`. Each that it sends begins a turn, and so
    /// does one that it receives after any other exchange.
    fn note(&mut self, sent: Payload, received: Option<Value>) {
        let Some(room) = self.room.checked_sub(1) else { return };
        let mut log = lock(&self.log);
        let latest = &log[self.latest];
        let is_unused =
            matches!(latest.payload, Payload::None) && latest.turn.iter().all(|it| it.received.is_empty());
        if self.latest + 1 < log.len() || (received.is_none() && !is_unused) {
            let turn = latest.turn.as_ref().map(|turn| Turn { is_socket: turn.is_socket, ..Turn::default() });
            let mut next =
                Exchange { method: "GET".to_owned(), payload: Payload::None, turn, ..latest.clone() };
            next.response.iter_mut().for_each(|response| response.headers.clear());
            self.latest = log.len();
            log.push(next);
        }
        let exchange = &mut log[self.latest];
        match (received, &mut exchange.turn) {
            (Some(message), Some(turn)) => turn.received.push(message),
            _ => exchange.payload = sent,
        }
        self.room = room;
    }

    fn note_frame(&mut self, frame: &Frame, is_sent: bool) {
        match (frame, is_sent) {
            (Frame::Text(text), _) if is_keep_alive(text, &self.vocabulary) => {}
            (Frame::Text(text), true) => match as_data(text) {
                Value::String(text) => self.note(Payload::Text(text), None),
                data => self.note(Payload::Json(data), None),
            },
            (Frame::Text(text), false) => self.note(Payload::None, Some(as_data(text))),
            (Frame::Binary(bytes), true) => self.note(Payload::Bytes(bytes.clone()), None),
            (Frame::Binary(_), false) => self.note(Payload::None, Some(Value::Null)),
            _ => {}
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        lock(&self.log)[self.latest].turn.iter_mut().for_each(|turn| turn.is_last = true);
    }
}

/// The body that gives the client each of `events` as it comes.
pub(super) fn relay_events(events: EventStream, recorder: Recorder, outward: Rewriter) -> Body {
    let next = |(mut events, mut recorder, outward): (EventStream, Recorder, Rewriter)| async move {
        let Some(block) = events.next().await? else { return Ok::<_, ProbeError>(None) };
        if let Some((name, data)) = block.event().filter(|_| !block.is_keep_alive(&recorder.vocabulary)) {
            recorder.note(Payload::None, Some(json!({"event": name, "data": as_data(&data)})));
        }
        Ok(Some((outward.text(&String::from_utf8_lossy(&block.bytes)), (events, recorder, outward))))
    };
    Body::from_stream(futures_util::stream::try_unfold((events, recorder, outward), next))
}

/// Passes messages between the `client`, once it is upgraded, and the `app`, until one of them closes.
pub(super) async fn relay_socket(
    client: OnUpgrade,
    mut app: Socket,
    mut recorder: Recorder,
    [inward, outward]: [Rewriter; 2],
    max_size: usize,
) {
    let Ok(mut client) = Socket::server(client, max_size).await else { return };
    let rewritten = |frame, rewriter: &Rewriter| match frame {
        Frame::Text(text) => Frame::Text(rewriter.text(&text)),
        other => other,
    };
    loop {
        let (frame, is_sent) = tokio::select! {
            frame = client.next() => (frame.map(|frame| rewritten(frame, &inward)), true),
            frame = app.next() => (frame, false),
        };
        let Ok(frame) = frame else { break };
        let is_last = matches!(frame, Frame::Close(..));
        recorder.note_frame(&frame, is_sent);
        if is_sent {
            app.send(frame)
        } else {
            client.send(rewritten(frame, &outward))
        }
        if is_last {
            break;
        }
    }
    drop(recorder);
    tokio::join!(client.close(), app.close());
}
