//! Reading TOML into nodes.

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Location, Node, NodeKind, SuiteError};

/// Parses one TOML document. `file` is its path from the suite's folder, for errors.
pub fn parse_toml(file: &str, text: &str) -> Result<Node, SuiteError> {
    let source = Source { file, text };
    match DeTable::parse(text) {
        Ok(table) => Ok(Node { at: source.location(0), kind: source.table(table.get_ref()) }),
        Err(error) => {
            let at = source.location(error.span().map_or(0, |span| span.start));
            Err(at
                .error(format!("this is not valid TOML: {}", error.message()))
                .help("write `key = \"value\"`, with straight quotes around text")
                .or_pasted(text))
        }
    }
}

struct Source<'s> {
    file: &'s str,
    text: &'s str,
}

impl Source<'_> {
    fn location(&self, offset: usize) -> Location {
        let before = self.text.get(..offset).unwrap_or(self.text);
        let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count()) + 1;
        Location { file: self.file.into(), line: before.matches('\n').count() + 1, column }
    }

    fn table(&self, table: &DeTable) -> NodeKind {
        let key = |key: &Spanned<std::borrow::Cow<str>>| Node {
            at: self.location(key.span().start),
            kind: NodeKind::Scalar(key.get_ref().to_string(), None),
        };
        NodeKind::Map(table.iter().map(|(name, value)| (key(name), self.node(value))).collect())
    }

    fn node(&self, value: &Spanned<DeValue>) -> Node {
        let number = |text: String| {
            NodeKind::Scalar(text.clone(), text.trim_start_matches('+').parse().ok().map(Value::Number))
        };
        let kind = match value.get_ref() {
            DeValue::String(text) => NodeKind::Scalar(text.to_string(), None),
            DeValue::Integer(integer) => number(
                i128::from_str_radix(integer.as_str(), integer.radix())
                    .map_or_else(|_| integer.to_string(), |n| n.to_string()),
            ),
            DeValue::Float(float) => number(float.as_str().to_owned()),
            DeValue::Boolean(flag) => NodeKind::Scalar(flag.to_string(), Some((*flag).into())),
            DeValue::Datetime(time) => NodeKind::Scalar(time.to_string(), None),
            DeValue::Array(items) => NodeKind::List(items.iter().map(|item| self.node(item)).collect()),
            DeValue::Table(table) => self.table(table),
        };
        Node { at: self.location(value.span().start), kind }
    }
}
