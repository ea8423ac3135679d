//! One step of a test.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use yardstick_golden::Rule;
use yardstick_vocabulary::Vocabulary;

use crate::{Action, Actor, Bind, Channel, Location, Subject, Text};

/// Repeat a read until a JSONPath selects something.
#[derive(Clone, Debug)]
pub struct Until {
    /// The JSONPath.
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
    Count {
        /// The parameter's name.
        param: String,
        /// The JSONPath of a page's list, unless it is to be found among the lists in the body.
        rows: Option<Text>,
    },
    /// By setting a query parameter to the value at `from`.
    Cursor {
        /// The parameter's name.
        param: String,
        /// The JSONPath of its next value.
        from: Text,
    },
}

/// Reads to make for each item of a list.
#[derive(Clone, Debug)]
pub struct Each {
    /// The symbols that take one value for each item.
    pub binds: Vec<Bind>,
    /// The reads.
    pub steps: Vec<Step>,
}

/// One step that is checked and can run. [`StepSpec`](crate::spec::StepSpec) is the form that code builds.
#[derive(Clone, Debug)]
pub struct Step {
    /// Where it is written.
    pub at: Location,
    /// What the step is, in one line.
    pub label: String,
    /// Who it acts as.
    pub actor: Actor,
    /// What it does.
    pub action: Action,
    /// The symbols that it binds.
    pub binds: Vec<Bind>,
    /// The rules on its observation, besides the suite's.
    pub rules: Vec<Rule>,
    /// Why its mutants may survive.
    pub waivers: Vec<crate::Waiver>,
    /// The condition until which it is repeated.
    pub until: Option<Until>,
    /// How long a response, or an `until`, may take.
    pub timeout: Option<Duration>,
    /// How it gets the further pages of a list.
    pub pages: Option<Pages>,
    /// The reads that it makes for each item of a list.
    pub each: Option<Each>,
    /// What was written, without the keys that cannot change an observation.
    pub definition: Value,
}

impl Step {
    /// Whether its observation goes into the golden.
    pub fn is_frozen(&self) -> bool {
        self.action.facts().traits().is_frozen
    }

    /// Whether it says something about the app, by a frozen observation or by a condition of its own.
    pub fn is_check(&self) -> bool {
        self.action.facts().traits().is_check
    }

    /// Whether it cannot even change a store by the way, as a request can by touching a session.
    pub fn only_looks(&self) -> bool {
        self.action.facts().traits().only_looks
    }

    /// Whether the target's clock must reach another second before it is sent.
    pub fn awaits_a_tick(&self) -> bool {
        self.definition["tick"] == true
    }

    /// Whether it is done as some identity.
    pub fn has_actor(&self) -> bool {
        self.action.facts().traits().login.is_some()
    }

    /// The sink that it takes messages from, or sets a reply of.
    pub fn sink(&self) -> Option<Channel> {
        self.action.facts().traits().sink
    }

    /// What it is about, if its text says so.
    pub fn subject(&self) -> Option<Subject<'_>> {
        self.action.facts().subject()
    }

    /// Whether it looks as if it changes nothing, where names are in English.
    pub fn is_read(&self) -> bool {
        self.is_read_in(Vocabulary::english())
    }

    /// Whether it looks as if it changes nothing, by the words of `vocabulary`.
    pub fn is_read_in(&self, vocabulary: &Vocabulary) -> bool {
        self.action.facts().is_read(vocabulary)
    }

    /// The texts that must be filled before it can be sent.
    pub fn texts(&self) -> Vec<&Text> {
        let mut texts = self.action.facts().texts();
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
        self.action.facts().named_values()
    }

    /// The files of the suite that it sends.
    pub fn files(&self) -> Vec<&Path> {
        self.action.facts().files()
    }

    /// This step, and those that it makes for each item.
    pub fn with_inner(&self) -> Vec<&Step> {
        [self]
            .into_iter()
            .chain(self.each.iter().flat_map(|each| &each.steps).flat_map(Step::with_inner))
            .collect()
    }
}
