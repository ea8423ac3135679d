//! Places in an observation, and the JSONPath queries that users write to name them.

use std::collections::HashSet;
use std::fmt;

use jsonpath_rust::parser::{model::JpQuery, parse_json_path};
use jsonpath_rust::query::js_path_process;
use serde_json::Value;

use crate::region::{PagePart, Region};

/// One step down a tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// The value under a key of an object.
    Key(String),
    /// A row of a list, counted from 0.
    Index(usize),
    /// Any row of a list.
    Each,
}

/// A place in an observation. A body shows as JSONPath's `$`, so a path can be pasted into a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Segment>);

impl Path {
    /// The path of one top-level part of an observation, such as `status`.
    pub fn of(key: &str) -> Self {
        Path(vec![Segment::Key(key.to_owned())])
    }

    /// This path with every index replaced by "any row".
    pub fn general(&self) -> Path {
        let general = |segment: &Segment| match segment {
            Segment::Key(key) if !key.contains("${") => segment.clone(),
            _ => Segment::Each,
        };
        Path(self.0.iter().map(general).collect())
    }

    /// The keys along the path, nearest first.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().rev().filter_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            _ => None,
        })
    }

    /// The value at this path.
    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Key(key) => value.get(key),
            Segment::Index(index) => value.get(index),
            Segment::Each => None,
        })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut in_body = false;
        for (position, segment) in self.0.iter().enumerate() {
            let plain = |key: &str| {
                key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || (c == '-' && !in_body))
            };
            match segment {
                Segment::Key(key) if key == "body" && !in_body => {
                    f.write_str(if position == 0 { "$" } else { " $" })?;
                    in_body = true;
                }
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) if plain(key) => write!(f, ".{key}")?,
                Segment::Key(key) => write!(f, "['{}']", key.replace('\\', "\\\\").replace('\'', "\\'"))?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Each => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

/// A parsed JSONPath query (RFC 9535).
#[derive(Clone, Debug, PartialEq)]
pub struct JsonPath {
    source: String,
    /// `None` if it selects a part of a page.
    query: Option<JpQuery>,
    part: Option<PagePart>,
}

impl JsonPath {
    /// Parses a query. The error says what is wrong.
    pub fn parse(source: &str) -> Result<Self, String> {
        if !source.starts_with('$') {
            return Err(format!("a JSONPath starts with `$`, as in `$.{source}`"));
        }
        // The parser recurses, and takes exponential time, on nested brackets.
        if source.matches(['(', '[']).count() > 24 || source.matches('(').count() > 8 {
            return Err("this JSONPath nests too deeply".to_owned());
        }
        let query = parse_json_path(source).map_err(|_| {
            format!("`{source}` is not a JSONPath; write it like `$.items[0].id`, `$['a-b']` or `$[?@.name=='x'].id`")
        })?;
        Ok(JsonPath { source: source.to_owned(), query: Some(query), part: None })
    }

    /// What a rule has for a path if it selects each line of a page's text that holds `words`.
    pub fn lines(words: &str) -> Self {
        JsonPath {
            source: format!("line {words:?}"),
            query: None,
            part: Some(PagePart::Lines(words.to_owned())),
        }
    }

    /// What a rule has for a path if it selects a region of a page.
    pub fn region(region: Region) -> Self {
        JsonPath { source: region.to_string(), query: None, part: Some(PagePart::Region(region)) }
    }

    pub(crate) fn part_of_page(&self) -> Option<&PagePart> {
        self.part.as_ref()
    }

    /// The values that the query selects.
    pub fn select<'v>(&self, root: &'v Value) -> Vec<&'v Value> {
        let Some(query) = &self.query else { return vec![] };
        js_path_process(query, root).unwrap_or_default().into_iter().map(|found| found.val).collect()
    }

    /// The places that the query selects, in document order.
    pub fn locate(&self, root: &Value) -> Vec<Path> {
        // The query gives references to values, and no structured paths, so the walk looks for those values.
        fn walk(value: &Value, wanted: &HashSet<*const Value>, here: &mut Path, found: &mut Vec<Path>) {
            if wanted.contains(&std::ptr::from_ref(value)) {
                found.push(here.clone());
            }
            let mut descend = |segment, child| {
                here.0.push(segment);
                walk(child, wanted, here, found);
                here.0.pop();
            };
            match value {
                Value::Array(items) => {
                    items.iter().enumerate().for_each(|(i, v)| descend(Segment::Index(i), v))
                }
                Value::Object(map) => map.iter().for_each(|(key, v)| descend(Segment::Key(key.clone()), v)),
                _ => {}
            }
        }
        let wanted: HashSet<_> = self.select(root).into_iter().map(std::ptr::from_ref).collect();
        let mut found = Vec::new();
        if !wanted.is_empty() {
            walk(root, &wanted, &mut Path::default(), &mut found);
        }
        found
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source)
    }
}
