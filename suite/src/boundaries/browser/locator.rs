//! How a step names something on a page: by what a person sees, never by the markup.

use std::fmt;

use super::role::parse_role;
use crate::{Fields, Node, SuiteError, Text};

const KINDS: [&str; 6] = ["role", "label", "text", "placeholder", "title", "test_id"];
const NARROWINGS: [&str; 7] = ["name", "within", "containing", "column", "frame", "nth", "reason"];
const MARKUP_KEYS: [&str; 5] = ["css", "xpath", "selector", "id", "class"];
const EXAMPLE: &str =
    "write a locator such as `{ role: button, name: Save }`; `yardstick look URL` lists a page's";

/// What a locator looks for.
#[derive(Clone, Debug)]
pub enum By {
    /// An element with an ARIA role.
    Role {
        /// The role, such as `button`.
        role: &'static str,
        /// The element's accessible name.
        name: Option<Text>,
    },
    /// A field with this label.
    Label(Text),
    /// An element with this text.
    Text(Text),
    /// A field with this placeholder.
    Placeholder(Text),
    /// An element with this title.
    Title(Text),
    /// An element with this test id.
    TestId(Text),
}

/// What a match must have inside it.
#[derive(Clone, Debug)]
pub enum Containing {
    /// These words.
    Words(Text),
    /// A match of this locator.
    Match(Box<Locator>),
}

/// One of several matches, by its place in the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nth {
    /// Counted from 1.
    Number(usize),
    /// The last one.
    Last,
}

/// Something on a page, named by what a person sees.
#[derive(Clone, Debug)]
pub struct Locator {
    /// What it looks for.
    pub by: By,
    /// What a match must stand inside.
    pub within: Option<Box<Locator>>,
    /// What a match must have inside it.
    pub containing: Option<Containing>,
    /// The heading of the table column that it stands in.
    pub column: Option<Text>,
    /// The frame whose document is searched.
    pub frame: Option<Box<Locator>>,
    /// Which of several matches is meant.
    pub nth: Option<Nth>,
}

impl By {
    /// Its key in a locator, and the text that it compares.
    pub fn entry(&self) -> (&'static str, Option<&Text>) {
        match self {
            By::Role { name, .. } => ("name", name.as_ref()),
            By::Label(text) => ("label", Some(text)),
            By::Text(text) => ("text", Some(text)),
            By::Placeholder(text) => ("placeholder", Some(text)),
            By::Title(text) => ("title", Some(text)),
            By::TestId(text) => ("test_id", Some(text)),
        }
    }

    fn parse(fields: Fields) -> Result<By, SuiteError> {
        let (kind, node) = fields.one_of(&KINDS)?.ok_or_else(|| {
            fields
                .node
                .error("this locator looks for nothing")
                .help(format!("add one of: {}", KINDS.join(", ")))
        })?;
        if kind != "role"
            && let Some(name) = fields.get("name")
        {
            return Err(name.error("`name` goes only with `role`").help("remove it"));
        }
        Ok(match kind {
            "role" => By::Role { role: parse_role(node)?, name: fields.optional("name", words)? },
            "label" => By::Label(words(node)?),
            "text" => By::Text(words(node)?),
            "placeholder" => By::Placeholder(words(node)?),
            "title" => By::Title(words(node)?),
            _ => By::TestId(words(node)?),
        })
    }
}

impl Locator {
    /// Reads a locator, and refuses one that depends on markup.
    pub fn parse(node: &Node) -> Result<Locator, SuiteError> {
        if !node.is_map() {
            return Err(node.expected("a locator").help(EXAMPLE));
        }
        if let Some((key, _)) = node.entries()?.iter().find(|(key, _)| MARKUP_KEYS.contains(&key.key())) {
            return Err(key
                .error(format!("`{}` ties a flow to markup that a rewrite will not keep", key.key()))
                .help(EXAMPLE));
        }
        let fields = node.fields("a locator", &[&KINDS[..], &NARROWINGS].concat())?;
        let containing = |node: &Node| {
            Ok(if node.is_map() { Containing::Match(inner(node)?) } else { Containing::Words(words(node)?) })
        };
        Ok(Locator {
            by: By::parse(fields)?,
            within: fields.optional("within", inner)?,
            containing: fields.optional("containing", containing)?,
            column: fields.optional("column", words)?,
            frame: fields.optional("frame", frame)?,
            nth: nth(fields)?,
        })
    }

    /// This locator and all that narrow it. Where it matches, so do they.
    pub fn with_inner(&self) -> Vec<&Locator> {
        let contained = match &self.containing {
            Some(Containing::Match(locator)) => Some(locator),
            _ => None,
        };
        let inner = self.within.iter().chain(contained).chain(&self.frame);
        [self].into_iter().chain(inner.flat_map(|locator| locator.with_inner())).collect()
    }

    /// Every text in it, and in the locators that narrow it.
    pub fn texts(&self) -> Vec<&Text> {
        let mut texts = Vec::new();
        for locator in self.with_inner() {
            texts.extend(locator.by.entry().1.into_iter().chain(&locator.column));
            if let Some(Containing::Words(text)) = &locator.containing {
                texts.push(text);
            }
        }
        texts
    }

    /// `text` as a YAML scalar that is safe inside `{ }`.
    pub fn quote(text: &str) -> String {
        let plain = text.starts_with(char::is_alphabetic)
            && !text.ends_with(' ')
            && text.chars().all(|c| c.is_alphanumeric() || " _-./()".contains(c))
            && !["null", "true", "false"].contains(&text.to_lowercase().as_str());
        if plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
    }
}

fn words(node: &Node) -> Result<Text, SuiteError> {
    Text::from_source(node.words("this text")?, &node.at)
}

fn inner(node: &Node) -> Result<Box<Locator>, SuiteError> {
    match node.get("frame") {
        Some(frame) => {
            Err(frame.error("`frame` applies to a whole locator").help("move it to the outermost one"))
        }
        None => Locator::parse(node).map(Box::new),
    }
}

/// A frame is given by a locator, or by its title or name alone.
fn frame(node: &Node) -> Result<Box<Locator>, SuiteError> {
    if node.is_map() {
        return Locator::parse(node).map(Box::new);
    }
    let by = By::Role { role: "iframe", name: Some(words(node)?) };
    Ok(Box::new(Locator { by, within: None, containing: None, column: None, frame: None, nth: None }))
}

fn nth(fields: Fields) -> Result<Option<Nth>, SuiteError> {
    match (fields.get("nth"), fields.get("reason")) {
        (None, None) => Ok(None),
        (None, Some(reason)) => Err(reason
            .error("a locator's `reason` goes only with `nth`")
            .help("the reason for an `absent` stands beside the locator, not in it")),
        (Some(nth), None) => Err(nth
            .error("`nth` has no reason, and a position may point at something else in a rewrite")
            .help("narrow the locator by `within` or `containing`, or add a `reason`")),
        (Some(nth), Some(reason)) => {
            reason.words("the reason")?;
            Nth::parse(nth).map(Some)
        }
    }
}

impl Nth {
    pub(crate) fn parse(node: &Node) -> Result<Nth, SuiteError> {
        match node.count() {
            Ok(number @ 1..) => Ok(Nth::Number(number)),
            _ if node.key() == "last" => Ok(Nth::Last),
            _ => Err(node.error("`nth` is a number counted from 1, or `last`")),
        }
    }
}

/// One line, whatever the order of the keys in the source, so that it can serve as the locator's identity.
impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &Text| Locator::quote(&text.source);
        let role = if let By::Role { role, .. } = &self.by { Some((*role).to_owned()) } else { None };
        let (key, text) = self.by.entry();
        let containing = self.containing.as_ref().map(|containing| match containing {
            Containing::Words(text) => quoted(text),
            Containing::Match(locator) => locator.to_string(),
        });
        let nth = self.nth.map(|nth| match nth {
            Nth::Number(number) => number.to_string(),
            Nth::Last => "last".to_owned(),
        });
        let entries = [
            ("role", role),
            (key, text.map(quoted)),
            ("containing", containing),
            ("column", self.column.as_ref().map(quoted)),
            ("within", self.within.as_ref().map(ToString::to_string)),
            ("frame", self.frame.as_ref().map(ToString::to_string)),
            ("nth", nth),
        ];
        let entries: Vec<_> =
            entries.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))).collect();
        write!(f, "{{ {} }}", entries.join(", "))
    }
}
