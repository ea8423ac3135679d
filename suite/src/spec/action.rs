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
