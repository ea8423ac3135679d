//! What the rest of yardstick knows about a step, whatever its kind.

use std::path::Path;

use yardstick_vocabulary::Vocabulary;

use crate::{Channel, Text};

/// The questions that every kind of step answers. None has a default, so a new kind decides each one.
pub(crate) trait Facts {
    /// The answers that need no looking at the step's texts.
    fn traits(&self) -> Traits;

    /// Whether it looks as if it changes nothing in the app. Reads may overlap with other tests, and mutation
    /// drops only writes.
    fn is_read(&self, vocabulary: &Vocabulary) -> bool;

    /// What it is about, if its text says so. Inference names the ids in its observation after that.
    fn subject(&self) -> Option<Subject<'_>>;

    /// Every text that is filled in before it runs. Their symbols must be bound.
    fn texts(&self) -> Vec<&Text>;

    /// Each value that it sends, with the name that it is sent under. Inference looks for them in observations.
    fn named_values(&self) -> Vec<(String, Text)>;

    /// The files of the suite that it sends. Their content is part of its test's digest.
    fn files(&self) -> Vec<&Path>;
}

/// The plain facts of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    /// Its observation goes into the golden.
    pub is_frozen: bool,
    /// It says something about the app, by a frozen observation or by a condition of its own.
    pub is_check: bool,
    /// It cannot even change a store by the way, as a request can by touching a session.
    pub only_looks: bool,
    /// How its identity signs in first. `None` if it acts as nobody.
    pub login: Option<Login>,
    /// The sink that it needs. Such a step never overlaps with another test.
    pub sink: Option<Channel>,
}

impl Traits {
    /// Those of a step that sends a request as an identity, and freezes the reply.
    pub const REQUEST: Self =
        Self { is_frozen: true, is_check: true, only_looks: false, login: Some(Login::Requests), sink: None };
}

/// Which of an identity's logins a step needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Login {
    /// Its `login`, and its credentials.
    Requests,
    /// Its `browser_login`, if it has one.
    Browser,
}

/// What a step is about, as its text spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject<'s> {
    /// A path, perhaps with a query.
    Path(&'s str),
    /// The name of a procedure, such as `getTaskById`.
    Procedure(&'s str),
    /// The name of a collection of things, such as a table.
    Collection(&'s str),
}
