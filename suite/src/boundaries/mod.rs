//! The kinds of step. Each boundary has one module, which reads its steps and states their [`Facts`].

pub(crate) mod browser;
pub(crate) mod command;
pub(crate) mod files;
pub(crate) mod further;
pub(crate) mod grpc;
pub(crate) mod http;
pub(crate) mod queues;
pub(crate) mod sinks;
pub(crate) mod stores;
pub(crate) mod streams;

use crate::facts::Facts;
use crate::spec::{ActionSpec, MapReader};
use crate::step_reader::StepReader;
use crate::{
    Actor, BrowserStep, Invocation, Node, Query, Received, Request, SetReply, Step, SuiteError, fragment,
    suggestion,
};

/// Every kind of step that a file may hold.
const KINDS: &[StepKind] = &[
    http::REQUEST,
    stores::SQL,
    stores::TABLE,
    fragment::USE,
    sinks::RECEIVED,
    sinks::REPLY,
    command::COMMAND,
    grpc::GRPC,
    streams::WEBSOCKET,
    queues::PUBLISH,
    files::FILES,
    browser::GESTURE,
];

/// What a step does. Some kinds have no variant here, so ask [`Step::further`] first.
#[derive(Clone, Debug)]
pub enum Action {
    /// Sends an HTTP request.
    Request(Box<Request>),
    /// Reads a store.
    Query {
        /// The store's name.
        store: String,
        /// What is read.
        query: Query,
    },
    /// Acts in a browser.
    Browser(Box<BrowserStep>),
    /// Takes the messages that the app has sent.
    Received(Received),
    /// Says how the HTTP sink answers.
    Reply(Box<SetReply>),
    /// Runs a console command.
    Command(Invocation),
}

impl Action {
    pub(crate) fn facts(&self) -> &dyn Facts {
        if let Some(further) = self.further() {
            return further.facts();
        }
        match self {
            Action::Request(request) => &**request,
            Action::Query { query, .. } => query,
            Action::Browser(step) => &**step,
            Action::Received(received) => received,
            Action::Reply(reply) => &**reply,
            Action::Command(invocation) => invocation,
        }
    }
}

/// One step of a file, whose kind is known and whose keys are yet to be read.
#[derive(Clone, Copy)]
pub(crate) struct StepSource<'n> {
    /// The key that names its kind.
    pub verb: &'static str,
    /// The whole step.
    pub node: &'n Node,
    /// Who its `as` names, or else who its test acts as.
    pub actor: &'n Actor,
}

/// How one kind of step is read from a file.
pub(crate) struct StepKind {
    /// The keys that make a step one of this kind.
    pub verbs: &'static [&'static str],
    /// Checks the step, and gives the runnable steps that it stands for.
    pub read: fn(&StepReader, StepSource) -> Result<Vec<Step>, SuiteError>,
    /// Reads the step's own keys, given its verb, as a plain value.
    pub read_spec: fn(&'static str, &mut MapReader) -> Result<ActionSpec, SuiteError>,
}

impl StepKind {
    /// The kind of the step `node`, and its verb.
    pub fn of(node: &Node) -> Result<(&'static StepKind, &'static str), SuiteError> {
        let entries = node.entries().map_err(|_| node.expected("a step, such as `get: /path`"))?;
        let all = || KINDS.iter().flat_map(|kind| kind.verbs.iter().map(move |verb| (kind, *verb)));
        let mut found =
            entries.iter().filter_map(|(key, _)| Some((all().find(|(_, verb)| *verb == key.key())?, key)));
        match (found.next(), found.next(), entries.first()) {
            (Some(((_, first), _)), Some(((_, second), key)), _) => Err(key
                .error(format!("one step has both `{first}` and `{second}`"))
                .help("start each step with `- `")),
            (Some((only, _)), None, _) => Ok(only),
            (None, _, Some((key, _))) => Err(key
                .error(format!("`{}` is not a kind of step", key.key()))
                .help(suggestion(key.key(), all().map(|(_, verb)| verb)))),
            (None, _, None) => {
                Err(node.error("this step is empty").help("remove it, or write one such as `get: /path`"))
            }
        }
    }
}
