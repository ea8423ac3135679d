//! The kinds of step, and the verbs that name them.

use strum::VariantArray;

use crate::{Node, SuiteError, browser, request, suggestion};

/// A kind of step, as a file spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum StepKind {
    Request,
    Sql,
    Table,
    Use,
    Received,
    Reply,
    Command,
    Browser,
}

impl StepKind {
    /// The keys that make a step one of this kind.
    fn verbs(self) -> &'static [&'static str] {
        match self {
            StepKind::Request => &request::VERBS,
            StepKind::Sql => &["sql"],
            StepKind::Table => &["table"],
            StepKind::Use => &["use"],
            StepKind::Received => &["received"],
            StepKind::Reply => &["reply"],
            StepKind::Command => &["command"],
            StepKind::Browser => &browser::VERBS,
        }
    }

    /// The kind of the step `node`, and its verb.
    pub fn of(node: &Node) -> Result<(StepKind, &'static str), SuiteError> {
        let entries = node.entries().map_err(|_| node.expected("a step, such as `get: /path`"))?;
        let all = || Self::VARIANTS.iter().flat_map(|kind| kind.verbs().iter().map(|verb| (*kind, *verb)));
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
