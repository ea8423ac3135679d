//! Locators as plain values.

use serde_json::Value;

use super::Template;
use super::yaml::{MapReader, MapWriter, Yaml};
use crate::{Node, Nth, SuiteError};

/// Something on a page, named by what a person sees.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocatorSpec {
    /// What it looks for.
    pub by: BySpec,
    /// What a match must have inside it.
    pub containing: Option<ContainingSpec>,
    /// The heading of the table column that a match stands in.
    pub column: Option<Template>,
    /// What a match must stand inside.
    pub within: Option<Box<LocatorSpec>>,
    /// The frame whose document is searched.
    pub frame: Option<Box<LocatorSpec>>,
    /// Which of several matches is meant.
    pub nth: Option<Nth>,
    /// Why only `nth` tells the matches apart.
    pub reason: Option<String>,
}

/// What a locator looks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BySpec {
    /// An element with an ARIA role.
    Role {
        /// The role, such as `button`.
        role: String,
        /// The element's accessible name.
        name: Option<Template>,
    },
    /// A field with this label.
    Label(Template),
    /// An element with this text.
    Text(Template),
    /// A field with this placeholder.
    Placeholder(Template),
    /// An element with this title.
    Title(Template),
    /// An element with this test id.
    TestId(Template),
}

/// What a locator's match must have inside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContainingSpec {
    /// These words.
    Words(Template),
    /// A match of this locator.
    Match(Box<LocatorSpec>),
}

impl LocatorSpec {
    /// A locator that nothing narrows.
    pub fn new(by: BySpec) -> Self {
        LocatorSpec { by, containing: None, column: None, within: None, frame: None, nth: None, reason: None }
    }

    /// Reads the JSON equivalent of a locator, in whose strings `${…}` is a reference.
    pub fn from_value(value: &Value) -> Result<Self, SuiteError> {
        Self::read_value("a locator", value)
    }
}

impl BySpec {
    fn read(map: &mut MapReader) -> Result<Self, SuiteError> {
        Ok(match map.one_of(&["role", "label", "text", "placeholder", "title", "test_id"])? {
            Some("label") => BySpec::Label(map.get("label")?),
            Some("text") => BySpec::Text(map.get("text")?),
            Some("placeholder") => BySpec::Placeholder(map.get("placeholder")?),
            Some("title") => BySpec::Title(map.get("title")?),
            Some("test_id") => BySpec::TestId(map.get("test_id")?),
            _ => BySpec::Role { role: map.get("role")?, name: map.get("name")? },
        })
    }

    fn write(&self, map: MapWriter) -> MapWriter {
        match self {
            BySpec::Role { role, name } => map.put("role", role).put("name", name),
            BySpec::Label(text) => map.put("label", text),
            BySpec::Text(text) => map.put("text", text),
            BySpec::Placeholder(text) => map.put("placeholder", text),
            BySpec::Title(text) => map.put("title", text),
            BySpec::TestId(text) => map.put("test_id", text),
        }
    }
}

/// A frame is given by a locator, or by its name alone.
fn read_frame(node: &Node) -> Result<Box<LocatorSpec>, SuiteError> {
    if node.is_map() {
        return Yaml::read(node);
    }
    Ok(LocatorSpec::new(BySpec::Role { role: "iframe".to_owned(), name: Yaml::read(node)? }).into())
}

impl Yaml for LocatorSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "a locator", |map| {
            Ok(LocatorSpec {
                by: BySpec::read(map)?,
                containing: map.get("containing")?,
                column: map.get("column")?,
                within: map.get("within")?,
                frame: map.node("frame").map(read_frame).transpose()?,
                nth: map.get("nth")?,
                reason: map.get("reason")?,
            })
        })
    }

    fn write(&self) -> Value {
        self.by
            .write(MapWriter::default())
            .put("containing", &self.containing)
            .put("column", &self.column)
            .put("within", &self.within)
            .put("frame", &self.frame)
            .put("nth", &self.nth)
            .put("reason", &self.reason)
            .finish()
    }
}

impl Yaml for ContainingSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        if node.is_map() {
            Yaml::read(node).map(ContainingSpec::Match)
        } else {
            Yaml::read(node).map(ContainingSpec::Words)
        }
    }

    fn write(&self) -> Value {
        match self {
            ContainingSpec::Words(text) => text.write(),
            ContainingSpec::Match(locator) => locator.write(),
        }
    }
}

impl Yaml for Nth {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        Nth::parse(node)
    }

    fn write(&self) -> Value {
        match self {
            Nth::Number(number) => number.write(),
            Nth::Last => "last".into(),
        }
    }
}
