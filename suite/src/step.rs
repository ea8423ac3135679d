//! One step of a test.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use yardstick_golden::Rule;

use crate::{Actor, Bind, Body, BrowserStep, Data, Invocation, Location, Received, Request, SetReply, Text};

/// A read of a store.
#[derive(Clone, Debug)]
pub enum Query {
    Sql { text: String, args: Vec<Data> },
    Table(String),
}

#[derive(Clone, Debug)]
pub enum Action {
    Request(Box<Request>),
    /// `store` is the store's name.
    Query {
        store: String,
        query: Query,
    },
    Browser(Box<BrowserStep>),
    Received(Received),
    Reply(Box<SetReply>),
    Command(Invocation),
}

/// Repeat a read until a JSONPath selects something.
#[derive(Clone, Debug)]
pub struct Until {
    pub path: Text,
}

/// How to get the next page of a list.
#[derive(Clone, Debug)]
pub enum Pages {
    /// By the `Link` header's `next`.
    Link,
    /// By the URL at this JSONPath.
    Next(Text),
    /// By counting a query parameter up, until the list at `rows` is empty.
    Count { param: String, rows: Option<Text> },
    /// By setting a query parameter to the value at `from`.
    Cursor { param: String, from: Text },
}

/// Reads to make for each item of a list.
#[derive(Clone, Debug)]
pub struct Each {
    /// Each selects one value for each item.
    pub binds: Vec<Bind>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub at: Location,
    /// What the step is, in one line.
    pub label: String,
    pub actor: Actor,
    pub action: Action,
    pub binds: Vec<Bind>,
    pub rules: Vec<Rule>,
    pub waivers: Vec<crate::Waiver>,
    pub until: Option<Until>,
    /// How long a response, or an `until`, may take.
    pub timeout: Option<Duration>,
    pub pages: Option<Pages>,
    pub each: Option<Each>,
    /// What was written, without the keys that cannot change an observation.
    pub definition: Value,
}

impl Step {
    /// Whether its observation goes into the golden.
    pub fn is_frozen(&self) -> bool {
        !matches!(self.action, Action::Reply(_)) && self.browser().is_none_or(BrowserStep::is_frozen)
    }

    /// Whether it is done as some identity.
    pub fn has_actor(&self) -> bool {
        matches!(self.action, Action::Request(_) | Action::Browser(_))
    }

    /// What it asks for, if it is a request.
    pub fn call(&self) -> Option<&crate::Call> {
        if let Action::Request(request) = &self.action { Some(&request.call) } else { None }
    }

    /// What it does in the browser, if it is a browser step.
    pub fn browser(&self) -> Option<&BrowserStep> {
        match &self.action {
            Action::Browser(step) => Some(step),
            _ => None,
        }
    }

    /// Whether it looks as if it changes nothing.
    pub fn is_read(&self) -> bool {
        match &self.action {
            Action::Request(request) => request.is_read(),
            Action::Browser(step) => step.is_read(),
            Action::Query { .. } | Action::Received(_) | Action::Reply(_) => true,
            Action::Command(_) => false,
        }
    }

    /// The texts that must be filled before it can be sent.
    pub fn texts(&self) -> Vec<&Text> {
        let mut texts = match &self.action {
            Action::Request(request) => request.texts(),
            Action::Browser(step) => step.texts(),
            Action::Query { query: Query::Sql { args, .. }, .. } => {
                args.iter().flat_map(Data::texts).collect()
            }
            Action::Query { .. } => vec![],
            Action::Received(received) => received.secret.iter().collect(),
            Action::Reply(reply) => reply.texts(),
            Action::Command(invocation) => invocation.args.iter().chain(&invocation.stdin).collect(),
        };
        texts.extend(self.until.iter().map(|until| &until.path));
        texts.extend(self.pages.iter().filter_map(|pages| match pages {
            Pages::Link => None,
            Pages::Next(path) | Pages::Cursor { from: path, .. } => Some(path),
            Pages::Count { rows, .. } => rows.as_ref(),
        }));
        texts
    }

    /// Each value that it sends, with the name that it is sent under.
    pub fn named_values(&self) -> Vec<(String, Text)> {
        match &self.action {
            Action::Request(request) => request.named_values(),
            Action::Browser(step) => step.named_values(),
            Action::Query { query, .. } => {
                let mut found = Vec::new();
                if let Query::Sql { args, .. } = query {
                    args.iter().for_each(|arg| arg.named_values("", &mut found));
                }
                found
            }
            Action::Command(invocation) => invocation.named_values(),
            Action::Reply(reply) => {
                let mut found = Vec::new();
                if let Some(Body::Json(data)) = &reply.body {
                    data.named_values("", &mut found);
                }
                found
            }
            Action::Received(_) => vec![],
        }
    }

    /// The files of the suite that it sends.
    pub fn files(&self) -> Vec<&Path> {
        match &self.action {
            Action::Request(request) => request.files(),
            Action::Browser(step) => step.files(),
            Action::Reply(reply) => match &reply.body {
                Some(Body::File(file)) => vec![file],
                _ => vec![],
            },
            Action::Query { .. } | Action::Received(_) | Action::Command(_) => vec![],
        }
    }

    /// This step, and those that it makes for each item.
    pub fn with_inner(&self) -> Vec<&Step> {
        [self]
            .into_iter()
            .chain(self.each.iter().flat_map(|each| &each.steps).flat_map(Step::with_inner))
            .collect()
    }
}
