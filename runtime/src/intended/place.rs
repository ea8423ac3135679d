//! The places in a reply that an entry is about, written as reports write paths.

use std::sync::LazyLock;

use regex::Regex;
use yardstick_golden::Segment;
use yardstick_suite::{Node, SuiteError, glob_matches};

/// The most parts of one place. Each `..` multiplies the work of matching it.
const MAX_PARTS: usize = 16;

/// The parts of a reply that a place can start with, beside `$` for its body.
const ROOTS: [&str; 6] = ["headers", "cookies", "session", "session_cookie", "redirects", "charset"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Part {
    /// A key that fits this glob.
    Key(String),
    /// `[*]`: any row.
    Row,
    /// `..`: any number of levels, or none.
    Levels,
}

/// Such as `$.items[*].id`, `$..created_at` or `headers.x-*`.
#[derive(Clone, Debug)]
pub(super) struct Place(pub Vec<Part>);

fn covers(parts: &[Part], path: &[Segment]) -> bool {
    match (parts, path) {
        ([], []) => true,
        ([Part::Levels, rest @ ..], _) => (0..=path.len()).any(|skipped| covers(rest, &path[skipped..])),
        ([Part::Key(glob), rest @ ..], [Segment::Key(key), inner @ ..]) => {
            glob_matches(glob, key) && covers(rest, inner)
        }
        ([Part::Row, rest @ ..], [Segment::Each | Segment::Index(_), inner @ ..]) => covers(rest, inner),
        _ => false,
    }
}

fn parse(text: &str) -> Option<Vec<Part>> {
    static PART: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^(?<levels>\.\.)?(?:\.?(?<name>[^.\[\]\s]+)|\['(?<quoted>(?:[^'\\]|\\.)*)'\]|\[\*\])")
            .ok()
    });
    let (root, mut rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let mut parts =
        vec![Part::Key(if root == "$" { "body" } else { ROOTS.iter().find(|it| **it == root)? }.into())];
    while !rest.is_empty() {
        let found = PART.as_ref()?.captures(rest)?;
        parts.extend(found.name("levels").map(|_| Part::Levels));
        parts.push(match (found.name("name"), found.name("quoted")) {
            (Some(name), _) if root == "headers" => Part::Key(name.as_str().to_lowercase()),
            (Some(name), _) => Part::Key(name.as_str().to_owned()),
            (_, Some(quoted)) => Part::Key(quoted.as_str().replace("\\'", "'").replace("\\\\", "\\")),
            _ => Part::Row,
        });
        rest = &rest[found[0].len()..];
    }
    (parts.len() <= MAX_PARTS).then_some(parts)
}

impl Place {
    pub fn status() -> Place {
        Place(vec![Part::Key("status".to_owned())])
    }

    pub fn read(node: &Node) -> Result<Place, SuiteError> {
        let text = node.words("the place")?;
        parse(text).map(Place).ok_or_else(|| {
            node.error(format!("`{text}` is no place in a reply")).help(format!(
                "write it like `$.items[*].id`, `$..created_at` or `headers.x-total`, in at most {MAX_PARTS} parts"
            ))
        })
    }

    /// A place that names its key, so that it cannot free all that a reply holds.
    pub fn read_one_key(node: &Node) -> Result<Place, SuiteError> {
        let place = Place::read(node)?;
        let is_bare =
            |part: &Part| !matches!(part, Part::Key(key) if !key.trim_matches(['*', '?']).is_empty());
        let is_whole_part =
            matches!(place.0.as_slice(), [Part::Key(root)] if root == "body" || root == "headers");
        let last_key = place.0.iter().rfind(|part| **part != Part::Row);
        if is_whole_part || last_key.is_none_or(is_bare) {
            return Err(node
                .error("this would free everything there")
                .help("name the key, or a part of its name"));
        }
        Ok(place)
    }

    pub fn covers(&self, path: &[Segment]) -> bool {
        covers(&self.0, path)
    }

    /// Whether its last key is `key` letter for letter, and no glob that fits it.
    pub fn names(&self, key: &str) -> bool {
        matches!(self.0.last(), Some(Part::Key(own)) if own == key)
    }
}

/// Whether `path` is at `place`. With no place, that is anywhere in the body.
pub(super) fn is_at(place: Option<&Place>, path: &[Segment]) -> bool {
    place.map_or_else(|| matches!(path, [Segment::Key(root), ..] if root == "body"), |it| it.covers(path))
}
