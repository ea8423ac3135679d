//! Reading specs from nodes, and writing them as the JSON values that [`to_yaml`] prints.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::{Node, SuiteError, parse_yaml, to_yaml};

/// A value that has a spelling in a suite's files.
pub(crate) trait Yaml: Sized + PartialEq {
    fn read(node: &Node) -> Result<Self, SuiteError>;

    fn write(&self) -> Value;

    /// The value that a missing key stands for, and that is not written. `None` if the key is required.
    fn when_missing() -> Option<Self> {
        None
    }

    /// Reads YAML text. Errors name it as the file `name`.
    fn read_text(name: &str, text: &str) -> Result<Self, SuiteError> {
        Self::read(&parse_yaml(name, text)?)
    }

    /// Reads the JSON equivalent of YAML text.
    fn read_value(name: &str, value: &Value) -> Result<Self, SuiteError> {
        Self::read_text(name, &to_yaml(value))
    }
}

/// Reads the keys of one mapping, and remembers which ones were asked for.
pub(crate) struct MapReader<'n> {
    pub node: &'n Node,
    known: Vec<&'static str>,
}

impl<'n> MapReader<'n> {
    /// Calls `read` on the mapping `node`, and refuses any key that it did not ask for. `what` names the
    /// mapping in errors.
    pub fn read<T>(
        node: &'n Node,
        what: &str,
        read: impl FnOnce(&mut Self) -> Result<T, SuiteError>,
    ) -> Result<T, SuiteError> {
        node.entries().map_err(|_| node.expected(what))?;
        let mut map = MapReader { node, known: Vec::new() };
        let value = read(&mut map)?;
        node.fields(what, &map.known)?;
        Ok(value)
    }

    /// The node under `key`, if there is one.
    pub fn node(&mut self, key: &'static str) -> Option<&'n Node> {
        self.known.push(key);
        self.node.get(key)
    }

    /// The value under `key`.
    pub fn get<T: Yaml>(&mut self, key: &'static str) -> Result<T, SuiteError> {
        match self.node(key) {
            Some(node) => T::read(node),
            None => T::when_missing().ok_or_else(|| self.node.error(format!("`{key}` is missing here"))),
        }
    }

    /// Whichever of `keys` the mapping has. Two at once are an error.
    pub fn one_of(&self, keys: &[&'static str]) -> Result<Option<&'static str>, SuiteError> {
        Ok(crate::Fields { node: self.node }.one_of(keys)?.map(|(key, _)| key))
    }
}

/// Builds one mapping, with its keys in the order in which they are put.
#[derive(Default)]
pub(crate) struct MapWriter(Map<String, Value>);

impl MapWriter {
    /// Adds `value` under `key`, unless leaving the key out says the same.
    pub fn put<T: Yaml>(self, key: &str, value: &T) -> Self {
        if T::when_missing().as_ref() == Some(value) { self } else { self.put_value(key, value.write()) }
    }

    /// Adds `values` under `key`: one as itself, and any other number as a list.
    pub fn put_one_or_many<T: Yaml>(self, key: &str, values: &[T]) -> Self {
        match values {
            [only] => self.put_value(key, only.write()),
            _ => self.put_value(key, values.iter().map(T::write).collect::<Value>()),
        }
    }

    pub fn put_value(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    pub fn finish(self) -> Value {
        self.0.into()
    }
}

impl Yaml for String {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.str().map(str::to_owned)
    }

    fn write(&self) -> Value {
        self.as_str().into()
    }
}

impl Yaml for bool {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.bool()
    }

    fn write(&self) -> Value {
        (*self).into()
    }

    fn when_missing() -> Option<Self> {
        Some(false)
    }
}

impl Yaml for usize {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.count()
    }

    fn write(&self) -> Value {
        (*self).into()
    }
}

impl Yaml for Duration {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.duration()
    }

    fn write(&self) -> Value {
        match self.subsec_nanos() {
            0 => format!("{}s", self.as_secs()).into(),
            _ => format!("{}ms", self.as_nanos() as f64 / 1e6).into(),
        }
    }
}

impl<T: Yaml> Yaml for Option<T> {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        T::read(node).map(Some)
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }

    fn when_missing() -> Option<Self> {
        Some(None)
    }
}

impl<T: Yaml> Yaml for Box<T> {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        T::read(node).map(Box::new)
    }

    fn write(&self) -> Value {
        T::write(self)
    }
}

impl<T: Yaml> Yaml for Vec<T> {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.one_or_many().iter().map(T::read).collect()
    }

    fn write(&self) -> Value {
        self.iter().map(T::write).collect()
    }

    fn when_missing() -> Option<Self> {
        Some(Vec::new())
    }
}

/// A mapping from names to values, in the order in which it is written.
impl<T: Yaml> Yaml for Vec<(String, T)> {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        node.entries()?.iter().map(|(key, value)| Ok((key.key().to_owned(), T::read(value)?))).collect()
    }

    fn write(&self) -> Value {
        self.iter().map(|(key, value)| (key, value.write())).collect()
    }

    fn when_missing() -> Option<Self> {
        Some(Vec::new())
    }
}
