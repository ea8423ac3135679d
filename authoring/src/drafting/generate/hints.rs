//! What the user knows and the spec does not say.

use std::path::Path;

use serde_json::{Map, Value};
use yardstick_suite::{
    Location, Node, NodeKind, SuiteError, glob_matches, parse_yaml, read_text, suggestion,
};

use super::catalog::Catalog;

/// The path of the hints, from the suite's folder.
pub const HINTS_FILE: &str = "hints.yaml";

/// Values and permissions that the suite's owner gives to `generate`.
#[derive(Debug, Default)]
pub struct Hints {
    /// Values for every operation, by the name of a field or a parameter.
    values: Map<String, Value>,
    /// The same, for the operations that a glob matches.
    operations: Vec<(String, Map<String, Value>)>,
    /// Globs of the operations that are tried even though they look risky.
    allowed: Vec<String>,
    /// Globs of the operations and pages that the explorer leaves alone.
    skipped: Vec<String>,
    /// Each glob and each kind after `${new:`, to be checked against the spec.
    globs: Vec<(String, Location)>,
    kinds: Vec<(String, Location)>,
}

/// The kind and the field in a value such as `${new:task.title}`.
pub(super) fn reference(value: &str) -> Option<(&str, Option<&str>)> {
    let inner = value.strip_prefix("${new:")?.strip_suffix('}')?;
    Some(inner.split_once('.').map_or((inner, None), |(kind, field)| (kind, Some(field))))
}

impl Hints {
    /// The suite's hints, which are empty if it has no such file.
    pub fn load(root: &Path) -> Result<Hints, SuiteError> {
        match read_text(&root.join(HINTS_FILE)) {
            Ok(text) => Hints::parse(&parse_yaml(HINTS_FILE, &text)?),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Hints::default()),
            Err(error) => Err(Location::file(HINTS_FILE).error(format!("cannot read this file: {error}"))),
        }
    }

    fn parse(node: &Node) -> Result<Hints, SuiteError> {
        let fields = node.fields("a file of hints", &["values", "operations", "allow", "skip"])?;
        let mut hints = Hints::default();
        hints.values = hints.read_values(fields.entries("values")?)?;
        for (glob, values) in fields.entries("operations")? {
            let values = hints.read_values(values.entries()?)?;
            hints.operations.push((glob.key().to_owned(), values));
            hints.globs.push((glob.key().to_owned(), glob.at.clone()));
        }
        for glob in fields.get("allow").map_or(&[][..], Node::one_or_many) {
            hints.allowed.push(glob.words("the operation")?.to_owned());
            hints.globs.push((glob.words("the operation")?.to_owned(), glob.at.clone()));
        }
        for glob in fields.get("skip").map_or(&[][..], Node::one_or_many) {
            hints.skipped.push(glob.words("the operation")?.to_owned());
        }
        Ok(hints)
    }

    fn read_values(&mut self, entries: &[(Node, Node)]) -> Result<Map<String, Value>, SuiteError> {
        entries.iter().try_for_each(|(_, value)| self.note_references(value))?;
        Ok(entries.iter().map(|(name, value)| (name.key().to_owned(), value.to_json())).collect())
    }

    fn note_references(&mut self, node: &Node) -> Result<(), SuiteError> {
        match &node.kind {
            NodeKind::List(items) => items.iter().try_for_each(|item| self.note_references(item))?,
            NodeKind::Map(entries) => entries.iter().try_for_each(|(_, it)| self.note_references(it))?,
            NodeKind::Scalar(text, _) => match reference(text) {
                Some((kind, _)) => self.kinds.push((kind.to_owned(), node.at.clone())),
                None if text.contains("${new:") => {
                    return Err(node
                        .error("`${new:…}` must be the whole value")
                        .help("remove the text around it"));
                }
                None => drop(yardstick_suite::Text::from_source(text, &node.at)?),
            },
        }
        Ok(())
    }

    /// Refuses a hint that could never apply.
    pub(super) fn check(&self, catalog: &Catalog) -> Result<(), SuiteError> {
        let all = &catalog.endpoints;
        if let Some((glob, at)) =
            self.globs.iter().find(|(glob, _)| !all.iter().any(|it| glob_matches(glob, &it.id)))
        {
            return Err(at
                .error(format!("`{glob}` matches no operation"))
                .help("write it as inventory/api.yaml does, with `*` for any part, as in `POST */tasks`"));
        }
        let is_made = |kind: &str| all.iter().take(2).any(|it| !catalog.makers_of(kind, it).is_empty());
        let Some((kind, at)) = self.kinds.iter().find(|(kind, _)| !is_made(kind)) else { return Ok(()) };
        let nouns: Vec<_> =
            (0..all.len()).filter(|at| catalog.is_maker(*at)).map(|at| all[at].noun.clone()).collect();
        Err(at
            .error(format!("no operation makes a `{kind}`"))
            .help(suggestion(kind, nouns.iter().map(String::as_str))))
    }

    /// The values that are given for `operation` in particular. A later hint overrules an earlier one.
    pub(super) fn own(&self, operation: &str) -> Map<String, Value> {
        let matching = self.operations.iter().filter(|(glob, _)| glob_matches(glob, operation));
        matching.flat_map(|(_, values)| values.clone()).collect()
    }

    pub(super) fn value(&self, operation: &str, name: &str) -> Option<Value> {
        self.own(operation).remove(name).or_else(|| self.values.get(name).cloned())
    }

    pub(super) fn allows(&self, operation: &str) -> bool {
        self.allowed.iter().any(|glob| glob_matches(glob, operation))
    }

    pub(super) fn skips(&self, operation: &str) -> bool {
        self.skipped.iter().any(|glob| glob_matches(glob, operation))
    }
}
