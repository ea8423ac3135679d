//! How a step takes a symbol's value from its response.

use std::fmt;

use regex::Regex;
use yardstick_golden::{JsonPath, Symbol};

use crate::text::bindable;
use crate::{Location, Node, SuiteError, Text};

/// Where a value is read.
#[derive(Clone, Debug)]
pub enum Source {
    /// A JSONPath into the body. It may hold symbols, as in a filter.
    Path(Text),
    /// The key under which a JSONPath's match stands.
    Key(Text),
    /// The header with this name, which is in lower case.
    Header(String),
    /// The cookie with this name.
    Cookie(String),
    /// A form field, or a `<meta>` tag, of an HTML page.
    Field(String),
    /// The body as text.
    Body,
}

/// One symbol that a step binds.
#[derive(Clone, Debug)]
pub struct Bind {
    /// The symbol that gets the value.
    pub symbol: Symbol,
    /// Where the value is read.
    pub source: Source,
    /// Narrows the value to this expression's first group, or to its match.
    pub regex: Option<Regex>,
    /// Where it is written.
    pub at: Location,
}

/// Reads a JSONPath that may hold symbols.
pub(crate) fn json_path(node: &Node) -> Result<Text, SuiteError> {
    let text = Text::parse(node)?;
    let sample: String = text
        .pieces
        .iter()
        .map(|piece| if let crate::Piece::Literal(text) = piece { text.as_str() } else { "1" })
        .collect();
    JsonPath::parse(&sample).map_err(|message| node.error(message))?;
    Ok(text)
}

impl Bind {
    pub(crate) fn parse_all(node: &Node) -> Result<Vec<Bind>, SuiteError> {
        node.entries()?.iter().map(|(name, source)| Bind::parse(name, source)).collect()
    }

    fn parse(name: &Node, node: &Node) -> Result<Bind, SuiteError> {
        const SOURCES: [&str; 5] = ["path", "key", "header", "cookie", "field"];
        let (symbol, at) = (bindable(name)?, name.at.clone());
        if !node.is_map() {
            return Ok(Bind { symbol, source: Source::Path(json_path(node)?), regex: None, at });
        }
        let fields = node.fields("a bind", &[&SOURCES[..], &["regex"]].concat())?;
        let regex = fields.optional("regex", |node| {
            Regex::new(node.str()?).map_err(|error| {
                let text = error.to_string();
                node.error(format!(
                    "this is not a regular expression: {}",
                    text.rsplit("error: ").next().unwrap_or(&text)
                ))
            })
        })?;
        let source = match fields.one_of(&SOURCES)? {
            Some(("path", node)) => Source::Path(json_path(node)?),
            Some(("key", node)) => Source::Key(json_path(node)?),
            Some(("header", node)) => Source::Header(node.str()?.to_ascii_lowercase()),
            Some(("cookie", node)) => Source::Cookie(node.str()?.to_owned()),
            Some((_, node)) => Source::Field(node.str()?.to_owned()),
            None if regex.is_some() => Source::Body,
            None => {
                return Err(node
                    .error("this bind reads nothing")
                    .help("give it `path`, `key`, `header`, `cookie`, `field` or `regex`"));
            }
        };
        Ok(Bind { symbol, source, regex, at })
    }

    /// The JSONPath that it reads, if any.
    pub fn path(&self) -> Option<&Text> {
        match &self.source {
            Source::Path(path) | Source::Key(path) => Some(path),
            _ => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::Path(path) => f.write_str(&path.source),
            Source::Key(path) => write!(f, "the key of {}", path.source),
            Source::Header(name) => write!(f, "the header {name}"),
            Source::Cookie(name) => write!(f, "the cookie {name}"),
            Source::Field(name) => write!(f, "the form field {name}"),
            Source::Body => f.write_str("the body"),
        }
    }
}
