//! What a step does, as a plain value: one variant for each kind of step.

use std::time::Duration;

use serde_json::Value;

use super::yaml::{MapWriter, Yaml};
use super::{BodySpec, BrowserSpec, JsonTemplate, Pairs, RequestSpec, Template};

use crate::{Channel, Node, SuiteError};

/// What a step does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ActionSpec {
    /// Sends an HTTP request.
    Request(Box<RequestSpec>),
    /// Acts in a browser.
    Browser(Box<BrowserSpec>),
    /// Runs a query on a store.
    Sql {
        /// The query, with a `?` for each argument.
        text: String,
        /// The arguments.
        args: Vec<JsonTemplate>,
        /// The store's name, if the suite has several.
        store: Option<String>,
    },
    /// Reads whole tables of a store.
    Table {
        /// The tables' names.
        tables: Vec<String>,
        /// The store's name, if the suite has several.
        store: Option<String>,
    },
    /// Takes the messages that the app has sent.
    Received {
        /// The sink that they came to.
        channel: Channel,
        /// How many a recording waits for.
        count: Option<usize>,
        /// How long the sink must stay silent before no more are expected.
        quiet: Option<Duration>,
        /// A key that requests may be signed with.
        secret: Option<Template>,
    },
    /// Says how the HTTP sink answers.
    Reply {
        /// The requests that get this answer, such as `POST /charges/*`.
        request: Template,
        /// The status, if it is not 200.
        status: Option<usize>,
        /// The answer's headers.
        headers: Pairs,
        /// The answer's body.
        body: Option<BodySpec>,
    },
    /// Runs a console command.
    Command {
        /// The command's name in the suite's settings.
        name: String,
        /// Its arguments.
        args: Vec<Template>,
        /// What it reads from its standard input.
        stdin: Option<Template>,
    },
    /// Calls a gRPC method.
    #[non_exhaustive]
    Grpc {
        /// The method's whole name.
        method: String,
        /// The one message that it sends.
        message: Option<JsonTemplate>,
        /// The list of messages that it sends.
        messages: Option<JsonTemplate>,
        /// Metadata that is sent besides the identity's.
        metadata: Pairs,
        /// How many messages it takes from a stream that it leaves open.
        receive: Option<usize>,
        /// How long it goes on taking further ones.
        quiet: Option<Duration>,
    },
    /// Sends and receives on a WebSocket.
    #[non_exhaustive]
    WebSocket {
        /// The path under the base URL.
        path: Template,
        /// Parameters that are added to the URL.
        query: Pairs,
        /// Headers of the handshake.
        headers: Pairs,
        /// A text, or JSON, to send.
        send: Option<JsonTemplate>,
        /// A file of the suite to send as a binary message.
        send_file: Option<String>,
        /// How many messages it takes.
        receive: Option<usize>,
        /// How long it goes on taking further ones.
        quiet: Option<Duration>,
        /// Whether keep-alives count as messages.
        keep_alives: bool,
        /// Whether it then closes the socket.
        close: bool,
    },
    /// Publishes a message to a queue.
    #[non_exhaustive]
    Publish {
        /// The queue's name in the suite's settings.
        queue: String,
        /// The message's body.
        body: Option<BodySpec>,
        /// Its routing key.
        routing_key: Option<Template>,
        /// Its headers.
        headers: Option<JsonTemplate>,
        /// Its properties.
        properties: Option<JsonTemplate>,
    },
    /// Takes the messages that the app has published to a queue.
    #[non_exhaustive]
    Queued {
        /// The queue's name in the suite's settings.
        queue: String,
        /// How many a recording waits for.
        count: Option<usize>,
        /// How long the queue must stay silent before no more are expected.
        quiet: Option<Duration>,
    },
    /// Reads files that the app has written.
    #[non_exhaustive]
    Files {
        /// Their path, which may hold `*`.
        pattern: Template,
        /// How many it waits for.
        count: Option<usize>,
    },
    /// Stands for the steps of a fragment. Each of the step's binds has an output's name as its path.
    Use {
        /// The fragment's name.
        fragment: String,
        /// The value of each of its inputs.
        inputs: Vec<(String, JsonTemplate)>,
    },
}

impl ActionSpec {
    pub(crate) fn write(&self, map: MapWriter) -> MapWriter {
        match self {
            Self::Request(request) => request.write(map),
            Self::Browser(step) => step.write(map),
            Self::Sql { text, args, store } => map.put("sql", text).put("args", args).put("store", store),
            Self::Table { tables, store } => map.put_one_or_many("table", tables).put("store", store),
            Self::Received { channel, count, quiet, secret } => {
                map.put("received", channel).put("count", count).put("quiet", quiet).put("secret", secret)
            }
            Self::Reply { request, status, headers, body } => BodySpec::write(
                body.as_ref(),
                map.put("reply", request).put("status", status).put("headers", headers),
            ),
            Self::Command { name, args, stdin } => {
                map.put("command", name).put("args", args).put("stdin", stdin)
            }
            Self::Grpc { method, message, messages, metadata, receive, quiet } => map
                .put("grpc", method)
                .put("message", message)
                .put("messages", messages)
                .put("metadata", metadata)
                .put("receive", receive)
                .put("quiet", quiet),
            Self::WebSocket { path, query, headers, send, send_file, receive, quiet, keep_alives, close } => {
                map.put("websocket", path)
                    .put("query", query)
                    .put("headers", headers)
                    .put("send", send)
                    .put("send_file", send_file)
                    .put("receive", receive)
                    .put("quiet", quiet)
                    .put("keep_alives", keep_alives)
                    .put("close", close)
            }
            Self::Publish { queue, body, routing_key, headers, properties } => {
                BodySpec::write(body.as_ref(), map.put("publish", queue))
                    .put("routing_key", routing_key)
                    .put("headers", headers)
                    .put("properties", properties)
            }
            Self::Queued { queue, count, quiet } => {
                map.put_value("received", "queue").put("from", queue).put("count", count).put("quiet", quiet)
            }
            Self::Files { pattern, count } => map.put("files", pattern).put("count", count),
            Self::Use { fragment, inputs } => map.put("use", fragment).put("with", inputs),
        }
    }
}

impl Yaml for Channel {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        Channel::parse(node)
    }

    fn write(&self) -> Value {
        self.name().into()
    }
}
