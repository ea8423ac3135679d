//! The steps `publish` and `received: queue`, and the settings under `[queues]`.

use std::path::Path;
use std::time::Duration;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::{StepKind, StepSource};
use crate::config::setting;
use crate::facts::{Facts, Subject, Traits};
use crate::spec::{ActionSpec, BodySpec};
use crate::step_reader::StepReader;
use crate::{Body, Data, Fields, FurtherAction, Node, Request, Step, SuiteError, Text, suggestion};

pub(crate) const PUBLISH: StepKind = StepKind {
    verbs: &["publish"],
    read: read_publication,
    read_spec: |verb, map| {
        Ok(ActionSpec::Publish {
            queue: map.get(verb)?,
            body: BodySpec::read(map)?,
            routing_key: map.get("routing_key")?,
            headers: map.get("headers")?,
            properties: map.get("properties")?,
        })
    },
};

/// The properties that a step can give a message on RabbitMQ.
const PROPERTIES: [&str; 11] = [
    "app_id",
    "content_encoding",
    "content_type",
    "correlation_id",
    "delivery_mode",
    "expiration",
    "message_id",
    "priority",
    "reply_to",
    "timestamp",
    "type",
];
const REDIS_TYPES: [&str; 3] = ["list", "stream", "channel"];

/// A step that publishes one message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Publication {
    /// The queue's name in the suite's settings.
    pub queue: String,
    /// The message's body.
    pub body: Body,
    /// Its routing key, if that is not the queue's name.
    pub routing_key: Option<Text>,
    /// Its headers, as a mapping.
    pub headers: Option<Data>,
    /// Its properties, as a mapping.
    pub properties: Option<Data>,
}

fn read_publication(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields(&[
        "json",
        "body",
        "routing_key",
        "headers",
        "properties",
        "name",
        "timeout",
        "waive",
    ])?;
    let no_body = || source.node.error("this step has no message").help("give it `json` or `body`");
    let publication = Publication {
        queue: fields.required("publish")?.words("the queue's name")?.to_owned(),
        body: Request::body(fields)?.ok_or_else(no_body)?,
        routing_key: fields.optional("routing_key", Text::parse)?,
        headers: fields.optional("headers", |node| node.entries().and_then(|_| Data::parse(node)))?,
        properties: fields.optional("properties", |node| {
            node.fields("`properties`", &PROPERTIES).and_then(|_| Data::parse(node))
        })?,
    };
    Ok(vec![reader.step_as_nobody(source.verb, fields, FurtherAction::Publish(publication).into_action())?])
}

impl Facts for Publication {
    fn traits(&self) -> Traits {
        Traits { is_frozen: false, is_check: false, only_looks: false, login: None, sink: None }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        false
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        let beside = self.headers.iter().chain(&self.properties).flat_map(Data::texts);
        self.body.texts().into_iter().chain(&self.routing_key).chain(beside).collect()
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        let beside = self.headers.iter().chain(&self.properties).flat_map(Data::named_values);
        self.body.named_values().into_iter().chain(beside).collect()
    }

    fn files(&self) -> Vec<&Path> {
        self.body.file().into_iter().collect()
    }
}

/// A step that takes the messages which its test has caused on one queue so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueueRead {
    /// The queue's name in the suite's settings.
    pub queue: String,
    /// How many a recording waits for. Unless it is given, at least one.
    pub count: Option<usize>,
    /// How long the queue must stay silent before no more are expected.
    pub quiet: Option<Duration>,
}

/// Reads a `received: queue` step, whose `count` and `quiet` are read already.
pub(super) fn read_queued(
    reader: &StepReader,
    fields: Fields,
    (count, quiet): (Option<usize>, Option<Duration>),
) -> Result<Step, SuiteError> {
    let from = fields.required("from").map_err(|error| error.help("name the queue, as in `from: jobs`"))?;
    let queue = from.words("the queue's name")?.to_owned();
    let label = format!("received queue {queue}");
    reader.labelled_step_as_nobody(
        "received",
        label,
        fields,
        FurtherAction::Queued(QueueRead { queue, count, quiet }).into_action(),
    )
}

impl Facts for QueueRead {
    fn traits(&self) -> Traits {
        Traits { is_frozen: true, is_check: true, only_looks: false, login: None, sink: None }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        true
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        vec![]
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        vec![]
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }
}

impl Step {
    /// What it waits for, if it is a `received: queue` step.
    pub fn queued(&self) -> Option<&QueueRead> {
        if let Some(FurtherAction::Queued(read)) = self.further() { Some(read) } else { None }
    }

    /// The name of the queue that it publishes to, or takes messages from.
    pub fn queue(&self) -> Option<&str> {
        match self.further()? {
            FurtherAction::Publish(Publication { queue, .. })
            | FurtherAction::Queued(QueueRead { queue, .. }) => Some(queue),
            _ => None,
        }
    }
}

/// One queue of the app, under `[queues]`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueueSettings {
    /// The broker's URL.
    pub url: Text,
    /// What the broker calls the queue, if not as the suite does.
    pub name: Option<Text>,
    /// On RabbitMQ, the exchange that is used in place of the queue.
    pub exchange: Option<String>,
    /// The key by which that exchange is watched.
    pub binding_key: Option<String>,
    /// On Redis, whether it is a `list`, a `stream` or a `channel`.
    pub kind: Option<String>,
}

impl QueueSettings {
    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields = node.fields("a queue", &["url", "name", "exchange", "binding_key", "type"])?;
        let url = setting(Text::parse(fields.required("url")?)?)?;
        let foreign: &[&str] = match url.source.split(':').next() {
            Some("amqp") => &["type"],
            Some("redis" | "redis+unix") => &["exchange", "binding_key"],
            Some("amqps" | "rediss") => {
                return Err(url
                    .at
                    .error("a broker cannot be reached by TLS")
                    .help("give the URL of its plain port"));
            }
            _ if url.source.starts_with("${") => &[],
            _ => {
                let help = "start it with `amqp://`, `redis://` or `redis+unix://`";
                return Err(url.at.error("this is no URL of a broker").help(help));
            }
        };
        if let Some((key, node)) = foreign.iter().find_map(|key| Some((key, fields.get(key)?))) {
            return Err(node.error(format!("`{key}` means nothing on this broker")).help("remove it"));
        } else if let (None, Some(node)) = (fields.get("exchange"), fields.get("binding_key")) {
            return Err(node.error("`binding_key` goes only with `exchange`"));
        }
        let kind = fields.optional("type", |node| match node.str()? {
            word if REDIS_TYPES.contains(&word) => Ok(word.to_owned()),
            word => Err(node
                .error(format!("a queue on Redis is no `{word}`"))
                .help(suggestion(word, REDIS_TYPES))),
        })?;
        Ok(QueueSettings {
            name: fields.optional("name", |node| setting(Text::parse(node)?))?,
            exchange: fields.string("exchange")?,
            binding_key: fields.string("binding_key")?,
            url,
            kind,
        })
    }
}
