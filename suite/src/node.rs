//! The tree that both YAML and TOML are read into, in which every value knows its line.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::Value;

use crate::{Fields, Location, SuiteError};

/// A value in a suite's file.
#[derive(Clone, Debug)]
pub struct Node {
    /// Where it is written.
    pub at: Location,
    /// What it holds.
    pub kind: NodeKind,
}

/// The three shapes that a [`Node`] can have.
#[derive(Clone, Debug)]
pub enum NodeKind {
    /// The text as it was written, and for `null`, a boolean or a number its value.
    Scalar(String, Option<Value>),
    /// A list.
    List(Vec<Node>),
    /// Keys are always scalars, and are read as strings.
    Map(Vec<(Node, Node)>),
}

/// Parses `500ms`, `10s`, `2m`, or a bare number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit {
        "" => Some("s"),
        "ms" | "s" | "m" | "h" => Some(unit),
        _ => None,
    };
    // jiff takes no `.5`, and at most nine decimals.
    let spelled =
        number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| format!("{number:.9}{unit}"));
    spelled
        .and_then(|spelled| spelled.parse::<SignedDuration>().ok())
        .filter(|duration| *duration <= SignedDuration::from_hours(24))
        .and_then(|duration| duration.try_into().ok())
        .ok_or_else(|| format!("`{text}` is not a duration of at most a day, such as `500ms`, `10s` or `2m`"))
}

impl Node {
    /// An error at this value.
    pub fn error(&self, message: impl Into<String>) -> SuiteError {
        self.at.error(message)
    }

    /// An error that says what was expected here, and what is here instead.
    pub fn expected(&self, what: &str) -> SuiteError {
        let found = match &self.kind {
            NodeKind::Scalar(_, Some(Value::Null)) => "nothing",
            NodeKind::Scalar(_, Some(Value::Bool(_))) => "a boolean",
            NodeKind::Scalar(_, Some(_)) => "a number",
            NodeKind::Scalar(_, None) => "text",
            NodeKind::List(_) => "a list",
            NodeKind::Map(_) => "a mapping",
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Whether it is `null`, or a key with nothing after it.
    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Scalar(_, Some(Value::Null)))
    }

    /// Whether it is a mapping.
    pub fn is_map(&self) -> bool {
        matches!(self.kind, NodeKind::Map(_))
    }

    /// A scalar as it was written, so that `012` and `1.10` keep their digits.
    pub fn str(&self) -> Result<&str, SuiteError> {
        match &self.kind {
            NodeKind::Scalar(text, _) if !self.is_null() => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    /// Text that says something, as a name or a reason must.
    pub fn words(&self, what: &str) -> Result<&str, SuiteError> {
        let text = if self.is_null() { "" } else { self.str()?.trim() };
        if text.is_empty() { Err(self.error(format!("{what} is blank"))) } else { Ok(text) }
    }

    /// The text of a map's key.
    pub fn key(&self) -> &str {
        if let NodeKind::Scalar(text, _) = &self.kind { text } else { "" }
    }

    /// The value, which must be `true` or `false`.
    pub fn bool(&self) -> Result<bool, SuiteError> {
        match &self.kind {
            NodeKind::Scalar(_, Some(Value::Bool(value))) => Ok(*value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// The value, which must be a whole number that is not negative.
    pub fn count(&self) -> Result<usize, SuiteError> {
        self.str().ok().and_then(|text| text.parse().ok()).ok_or_else(|| self.expected("a whole number"))
    }

    /// The value, which must be a duration that [`parse_duration`] reads.
    pub fn duration(&self) -> Result<Duration, SuiteError> {
        parse_duration(self.str()?).map_err(|message| self.error(message))
    }

    /// The items of a list. A key with nothing after it is an empty list.
    pub fn list(&self) -> Result<&[Node], SuiteError> {
        match &self.kind {
            NodeKind::List(items) => Ok(items),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.expected("a list").help("start each item with `- `")),
        }
    }

    /// The items of a list, or this one value.
    pub fn one_or_many(&self) -> &[Node] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// The keys and values of a mapping. A key with nothing after it is an empty mapping.
    pub fn entries(&self) -> Result<&[(Node, Node)], SuiteError> {
        match &self.kind {
            NodeKind::Map(entries) => Ok(entries),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.expected("a mapping")),
        }
    }

    /// The entries of a mapping that may have only the `known` keys. `what` names it in errors.
    pub fn fields(&self, what: &str, known: &[&str]) -> Result<Fields<'_>, SuiteError> {
        Fields::new(self, what, known)
    }

    /// The value under `key`, if this is a mapping that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().ok()?.iter().find(|(name, _)| name.key() == key).map(|(_, value)| value)
    }

    /// The node as JSON with sorted keys, so that layout and key order do not change a digest.
    pub fn to_json(&self) -> Value {
        let mut value = self.to_ordered_json();
        value.sort_all_objects();
        value
    }

    /// The node as JSON, with keys in the order in which they are written.
    pub(crate) fn to_ordered_json(&self) -> Value {
        match &self.kind {
            NodeKind::Scalar(text, value) => value.clone().unwrap_or_else(|| text.as_str().into()),
            NodeKind::List(items) => items.iter().map(Node::to_ordered_json).collect(),
            NodeKind::Map(entries) => {
                entries.iter().map(|(key, value)| (key.key(), value.to_ordered_json())).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::parse_duration;

    #[test]
    fn a_duration_is_one_number_with_one_unit_or_none() {
        for (text, millis) in
            [("500ms", 500), ("10", 10_000), (".5s", 500), ("1.5 m", 90_000), ("24h", 86_400_000), ("0", 0)]
        {
            assert_eq!(parse_duration(text).map(|duration| duration.as_millis()), Ok(millis), "{text}");
        }
        for text in ["", "s", "-1s", "25h", "1d", "1m30s", "2 minutes", "1e3", "NaN"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
