//! Text and JSON as a suite spells them: with `${…}` references, and `$${` for a literal `${`.

use serde_json::{Number, Value};

use super::Yaml;
use crate::{Node, NodeKind, SuiteError};

/// A text that may hold references.
///
/// There is no conversion from `&str`, so that a caller always says whether `${` starts a reference.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Template {
    source: String,
    /// It is a number or a boolean, and is written without quotes.
    is_bare: bool,
}

impl Template {
    /// A text that is sent exactly as it is, whatever it holds.
    pub fn literal(text: &str) -> Self {
        Template::source(text.replace("${", "$${"))
    }

    /// A text in which `${…}` is a reference.
    pub fn source(source: impl Into<String>) -> Self {
        Template { source: source.into(), is_bare: false }
    }

    /// A reference to `symbol`, such as `task:Launch`.
    pub fn symbol(symbol: &str) -> Self {
        Template::source(format!("${{{symbol}}}"))
    }

    /// A number, which is written without quotes.
    pub fn number(number: impl Into<Number>) -> Self {
        Template { source: number.into().to_string(), is_bare: true }
    }

    /// The text as a suite spells it.
    pub fn as_source(&self) -> &str {
        &self.source
    }

    /// The text as a suite spells it, for putting it into a longer one.
    pub fn into_source(self) -> String {
        self.source
    }
}

impl From<bool> for Template {
    fn from(flag: bool) -> Self {
        Template { source: flag.to_string(), is_bare: true }
    }
}

impl Yaml for Template {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        let source = node.str()?.to_owned();
        // `007` is a number to YAML, but only quotes keep its digits.
        let spelled_as_json = match &node.kind {
            NodeKind::Scalar(_, value) => value.as_ref().map(Value::to_string),
            NodeKind::List(_) | NodeKind::Map(_) => None,
        };
        Ok(Template { is_bare: spelled_as_json.as_ref() == Some(&source), source })
    }

    fn write(&self) -> Value {
        match self.source.parse() {
            Ok(value) if self.is_bare => value,
            _ => self.source.as_str().into(),
        }
    }
}

/// JSON whose strings and keys may hold references.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JsonTemplate(Value);

impl JsonTemplate {
    /// JSON that is sent exactly as it is, whatever its strings hold.
    pub fn literal(value: &Value) -> Self {
        JsonTemplate(map_strings(value, &|text| Template::literal(text).source.into()))
    }

    /// JSON in whose strings and keys `${…}` is a reference.
    pub fn source(value: Value) -> Self {
        JsonTemplate(value)
    }

    /// The JSON as a suite spells it.
    pub fn as_source(&self) -> &Value {
        &self.0
    }

    /// The JSON as a suite spells it, for changing it in place.
    pub fn as_source_mut(&mut self) -> &mut Value {
        &mut self.0
    }
}

impl From<Template> for JsonTemplate {
    fn from(text: Template) -> Self {
        JsonTemplate(text.write())
    }
}

impl Yaml for JsonTemplate {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        Ok(JsonTemplate(node.to_ordered_json()))
    }

    fn write(&self) -> Value {
        self.0.clone()
    }
}

/// `value` with `change` applied to each string and each key.
pub(super) fn map_strings(value: &Value, change: &dyn Fn(&str) -> Value) -> Value {
    let key = |key: &str| match change(key) {
        Value::String(text) => text,
        other => other.to_string(),
    };
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(map) => {
            map.iter().map(|(name, inner)| (key(name), map_strings(inner, change))).collect()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

/// The names and values of a query, a form or headers. A name may have several values, which stay together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairs<T = Template>(Vec<(Template, T)>);

impl<T> Pairs<T> {
    /// Adds a value, after any that `name` has already.
    pub fn push(&mut self, name: Template, value: T) {
        let name = Template::source(name.source);
        let last = self.0.iter().rposition(|(known, _)| *known == name);
        self.0.insert(last.map_or(self.0.len(), |last| last + 1), (name, value));
    }

    /// Makes `value` the only value of `name`, which keeps its place.
    pub fn set(&mut self, name: Template, value: T) {
        let name = Template::source(name.source);
        let place = self.0.iter().position(|(known, _)| *known == name).unwrap_or(self.0.len());
        self.remove(&name.source);
        self.0.insert(place, (name, value));
    }

    /// Removes every value of the name that is spelled `name`, and says whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|(known, _)| known.source != name);
        self.0.len() < before
    }

    /// The first value of the name that is spelled `name`.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.iter().find(|(known, _)| known.source == name).map(|(_, value)| value)
    }

    /// Each name and value, in the order in which they are sent.
    pub fn iter(&self) -> impl Iterator<Item = (&Template, &T)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Pairs {
    /// Reads the JSON equivalent of a query, a form or headers, in whose strings `${…}` is a reference.
    pub fn from_value(value: &Value) -> Result<Self, SuiteError> {
        Self::read_value("names and values", value)
    }
}

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Pairs(Vec::new())
    }
}

impl<T> FromIterator<(Template, T)> for Pairs<T> {
    fn from_iter<I: IntoIterator<Item = (Template, T)>>(items: I) -> Self {
        let mut pairs = Pairs::default();
        items.into_iter().for_each(|(name, value)| pairs.push(name, value));
        pairs
    }
}

impl<T: Yaml + From<Template>> Yaml for Pairs<T> {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        let mut pairs = Vec::new();
        for (key, values) in node.entries()? {
            if values.is_null() {
                pairs.push((Template::source(key.key()), Template::default().into()));
            }
            for value in values.one_or_many() {
                pairs.push((Template::source(key.key()), T::read(value)?));
            }
        }
        Ok(Pairs(pairs))
    }

    fn write(&self) -> Value {
        let entry = |group: &[(Template, T)]| match group {
            [(name, value)] => (name.source.clone(), value.write()),
            _ => (group[0].0.source.clone(), group.iter().map(|(_, value)| value.write()).collect()),
        };
        self.0.chunk_by(|a, b| a.0 == b.0).map(entry).collect()
    }

    fn when_missing() -> Option<Self> {
        Some(Pairs::default())
    }
}
