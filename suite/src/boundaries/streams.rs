//! Connections that stay open through a test: the `websocket` step, and `events` on a request.

use std::path::Path;
use std::time::Duration;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::http::{header_pairs, path, suite_file};
use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Subject, Traits};
use crate::spec::ActionSpec;
use crate::step_reader::StepReader;
use crate::{Body, Call, Data, Fields, FurtherAction, Node, Request, Step, SuiteError, Text, parse_duration};

pub(crate) const WEBSOCKET: StepKind = StepKind {
    verbs: &["websocket"],
    read: read_turn,
    read_spec: |verb, map| {
        Ok(ActionSpec::WebSocket {
            path: map.get(verb)?,
            query: map.get("query")?,
            headers: map.get("headers")?,
            send: map.get("send")?,
            send_file: map.get("send_file")?,
            receive: map.get("receive")?,
            quiet: map.get("quiet")?,
            keep_alives: map.get("keep_alives")?,
            close: map.get("close")?,
        })
    },
};

/// What a step takes from a stream that stays open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listening {
    /// How many messages it waits for.
    pub count: usize,
    /// If this is given, it takes any further ones too, until none has come for so long.
    pub quiet: Option<Duration>,
    /// Whether messages that look like keep-alives count as any other.
    pub keep_alives: bool,
    /// Whether it then closes the connection.
    pub close: bool,
}

impl Listening {
    /// The most messages that one step takes.
    pub const MAX_COUNT: usize = 10_000;

    /// Reads the count under `key`, with the keys that go with it. `None` if there is none.
    pub(crate) fn parse(fields: Fields, key: &str) -> Result<Option<Listening>, SuiteError> {
        let Some(node) = fields.get(key) else {
            return match ["quiet", "keep_alives"].into_iter().find_map(|own| Some((own, fields.get(own)?))) {
                Some((own, node)) => Err(node.error(format!("`{own}` goes only with `{key}`"))),
                None => Ok(None),
            };
        };
        let count = node.count()?;
        if count > Listening::MAX_COUNT {
            return Err(node.error(format!("a step takes at most {} messages", Listening::MAX_COUNT)));
        }
        let (quiet, keep_alives) = (fields.optional("quiet", Node::duration)?, fields.flag("keep_alives")?);
        Ok(Some(Listening { count, quiet, keep_alives, close: fields.flag("close")? }))
    }
}

/// Refuses `until` on a step that sends a message on a stream.
pub(crate) fn refuse_repeating(fields: Fields) -> Result<(), SuiteError> {
    match fields.get("until") {
        Some(until) => Err(until
            .error("`until` repeats its step, so this would send its message again and again")
            .help("send it with `receive: 0`, and put `until` on a further step")),
        None => Ok(()),
    }
}

/// A step on a WebSocket, which it opens unless an earlier step of its test has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SocketTurn {
    /// The GET that opens the socket.
    pub handshake: Request,
    /// The message that it sends. A file goes as a binary message, and anything else as text.
    pub send: Option<Body>,
    /// What it then takes.
    pub listening: Listening,
}

fn read_turn(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields_of_repeatable(&[
        "query",
        "headers",
        "send",
        "send_file",
        "receive",
        "quiet",
        "keep_alives",
        "close",
    ])?;
    let node = fields.required("websocket")?;
    if node.str()?.starts_with("ws://") || node.str()?.starts_with("wss://") {
        return Err(node
            .error("a step names a path, not a host")
            .help("leave the host to the target, and start with `/`"));
    }
    let send = match fields.one_of(&["send", "send_file"])? {
        Some(("send_file", file)) => Some(Body::File(suite_file(file)?)),
        Some((_, message)) => Some(match Data::parse(message)? {
            Data::Text(text) => Body::Text(text),
            data => Body::Json(data),
        }),
        None => None,
    };
    if send.is_some() {
        refuse_repeating(fields)?;
    }
    let handshake = Request {
        call: Call::Http { method: "get", path: path(node)?, body: None },
        query: fields.optional("query", Text::pairs)?.unwrap_or_default(),
        headers: header_pairs(fields)?,
        follow: false,
    };
    let listening = Listening::parse(fields, "receive")?.unwrap_or_default();
    let turn =
        SocketTurn { handshake, send, listening: Listening { close: fields.flag("close")?, ..listening } };
    let label = format!("websocket {}", node.str()?);
    Ok(vec![reader.step(fields, FurtherAction::WebSocket(turn).into_action(), label, source.actor)?])
}

impl Facts for SocketTurn {
    fn traits(&self) -> Traits {
        Traits::REQUEST
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        self.send.is_none()
    }

    fn subject(&self) -> Option<Subject<'_>> {
        self.handshake.subject()
    }

    fn texts(&self) -> Vec<&Text> {
        self.handshake.texts().into_iter().chain(self.send.iter().flat_map(Body::texts)).collect()
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        self.handshake
            .named_values()
            .into_iter()
            .chain(self.send.iter().flat_map(Body::named_values))
            .collect()
    }

    fn files(&self) -> Vec<&Path> {
        self.send.iter().filter_map(Body::file).collect()
    }
}

impl Step {
    /// What it takes from a stream of server-sent events, if it is a request with `events`.
    pub fn events(&self) -> Option<Listening> {
        let text = |key| yardstick_golden::value::text_of(self.definition.get(key)?);
        Some(Listening {
            count: text("events")?.parse().ok()?,
            quiet: text("quiet").and_then(|text| parse_duration(&text).ok()),
            keep_alives: self.definition["keep_alives"] == true,
            close: self.definition["close"] == true,
        })
    }
}
