//! The aspects that frozen values belong to, and how much a difference in each one weighs.

use std::collections::BTreeMap;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::value::KIND_KEY;
use crate::{DifferenceKind, Path, Pattern, Segment};

/// What sort of thing a frozen value is to those who use the app.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Aspect {
    /// The status, a redirect's target, and side effects.
    Outcome,
    /// The values in bodies and documents.
    Data,
    /// What keeps users and their data safe.
    Security,
    /// What a link, a form or a button would send, and what it allows.
    Controls,
    /// What most pages share.
    Layout,
    /// Emphasis, images, the `<head>` and other attributes.
    Presentation,
    /// What a framework happens to emit, and no user depends on.
    Habits,
}

/// What a difference in an aspect does to a run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Nothing.
    Off,
    /// It is reported once, and fails nothing.
    Note,
    /// It fails its test.
    Gate,
}

/// The severity of each aspect. By default habits are noted, and all else gates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract(BTreeMap<Aspect, Severity>);

impl Contract {
    /// Gives `aspect` this severity.
    pub fn set(&mut self, aspect: Aspect, severity: Severity) {
        self.0.insert(aspect, severity);
    }

    /// The severity of `aspect`.
    pub fn severity(&self, aspect: Aspect) -> Severity {
        let default = if aspect == Aspect::Habits { Severity::Note } else { Severity::Gate };
        self.0.get(&aspect).copied().unwrap_or(default)
    }

    /// Whether another value at `path` would fail the step whose pattern is `step`.
    pub fn gates(&self, step: &Pattern, path: &Path) -> bool {
        Aspect::of(step, path, &DifferenceKind::Changed).is_none_or(|it| self.severity(it) == Severity::Gate)
    }
}

/// The parts of a page that are no data, by their keys.
const PAGE_PARTS: &[(&str, Aspect)] = &[
    ("attributes", Aspect::Presentation),
    ("controls", Aspect::Controls),
    ("emphasis", Aspect::Presentation),
    ("forms", Aspect::Controls),
    ("frames", Aspect::Security),
    ("head", Aspect::Presentation),
    ("htmx", Aspect::Controls),
    ("images", Aspect::Presentation),
    ("links", Aspect::Controls),
    ("outside_forms", Aspect::Controls),
    ("refresh", Aspect::Outcome),
    ("title", Aspect::Presentation),
];

/// The beginnings of the names of the headers that protect a reply.
const SECURITY_HEADERS: [&str; 16] = [
    "access-control-",
    "cache-control",
    "clear-site-data",
    "content-disposition",
    "content-security-policy",
    "cross-origin-",
    "expires",
    "feature-policy",
    "permissions-policy",
    "referrer-policy",
    "refresh",
    "strict-transport-security",
    "vary",
    "www-authenticate",
    "x-content-type-options",
    "x-frame-options",
];

impl Aspect {
    /// Every aspect.
    pub const ALL: &[Aspect] = Aspect::VARIANTS;

    /// The aspect of a difference of this `kind` at `path`, in the step whose pattern is `step`. `None` for a step
    /// of format 1, in which every difference gates.
    pub fn of(step: &Pattern, path: &Path, kind: &DifferenceKind) -> Option<Aspect> {
        step.get(KIND_KEY).map(|_| Aspect::at(step, path, kind))
    }

    /// The same for a step of either format. All of a body is data in format 1.
    pub fn at(step: &Pattern, path: &Path, kind: &DifferenceKind) -> Aspect {
        let (reply, inside) = innermost_reply(step, &path.0);
        let keys: Vec<_> = inside.iter().map(key_of).collect();
        let text = |part| match reply.get(part) {
            Some(Pattern::Text(template)) => template.as_literal().unwrap_or(""),
            _ => "",
        };
        let is_missing = *kind == DifferenceKind::Missing;
        match (keys.as_slice(), text(KIND_KEY)) {
            (["status" | "redirects", ..], _) | (["headers", "location", ..], _) => Aspect::Outcome,
            (["habits", ..], _) => Aspect::Habits,
            (["headers", name, ..], _) if SECURITY_HEADERS.iter().any(|start| name.starts_with(start)) => {
                Aspect::Security
            }
            // Frameworks start and renew sessions when they please, but signing in and out must show.
            (["session"], _) if text("session").starts_with("closed") => Aspect::Outcome,
            (["session"], _) if text("session") == "opened" && is_missing => Aspect::Outcome,
            (["session"] | ["session_cookie"], _) => Aspect::Habits,
            (["cookies"] | ["cookies", _], _) => Aspect::Outcome,
            (["cookies", _, "value", ..], _) => Aspect::Data,
            (["cookies" | "session_cookie", ..], _) => Aspect::Security,
            // A page that goes out with a redirect is one that the redirect was meant to withhold.
            ([KIND_KEY], "redirect") => Aspect::Security,
            ([KIND_KEY], "redirect with content") => Aspect::Habits,
            (["body", inner @ ..], _) if inner.contains(&"sent_as_markup") => Aspect::Security,
            (["body", part, ..], "html" | "page") => {
                PAGE_PARTS.iter().find(|(key, _)| key == part).map_or(Aspect::Data, |(_, aspect)| *aspect)
            }
            (_, "messages") => Aspect::Outcome,
            _ => Aspect::Data,
        }
    }
}

impl Severity {
    /// Every severity.
    pub const ALL: &[Severity] = Severity::VARIANTS;
}

/// A segment's key; empty for a row.
fn key_of(segment: &Segment) -> &str {
    if let Segment::Key(key) = segment { key } else { "" }
}

/// The reply that `path` leads into, which may be a further page or a read for an item, and the rest of the path.
fn innermost_reply<'p, 's>(step: &'p Pattern, path: &'s [Segment]) -> (&'p Pattern, &'s [Segment]) {
    let row = |part: &str, index: &usize| match step.get(part)? {
        Pattern::List(rows, _) => rows.get(*index).or(rows.first()),
        _ => None,
    };
    let inner = match path {
        [Segment::Key(part), Segment::Index(index), rest @ ..] if part == "pages" => {
            row(part, index).map(|page| (page, rest))
        }
        [Segment::Key(part), Segment::Index(index), Segment::Key(read), rest @ ..] if part == "each" => {
            row(part, index).and_then(|item| item.get(read)).map(|reply| (reply, rest))
        }
        _ => None,
    };
    inner.map_or((step, path), |(reply, rest)| innermost_reply(reply, rest))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn aspect(step: Value, path: &str) -> Option<Aspect> {
        let segment = |piece: &str| piece.parse().map_or(Segment::Key(piece.to_owned()), Segment::Index);
        Aspect::of(
            &Pattern::literal(&step),
            &Path(path.split('.').map(segment).collect()),
            &DifferenceKind::Changed,
        )
    }

    #[test]
    fn a_key_of_a_json_body_is_data_whatever_it_is_called() {
        assert_eq!(aspect(json!({"kind": "html"}), "body.images.0"), Some(Aspect::Presentation));
        for path in ["body.images.0", "body.habits", "body.status", "body.headers.vary"] {
            assert_eq!(aspect(json!({"kind": "json"}), path), Some(Aspect::Data));
        }
    }

    #[test]
    fn a_further_page_and_a_read_for_an_item_go_by_their_own_kind() {
        let step =
            json!({"kind": "json", "pages": [{"kind": "json"}], "each": [{"get /a": {"kind": "html"}}]});
        assert_eq!(aspect(step.clone(), "pages.0.habits.headers"), Some(Aspect::Habits));
        assert_eq!(aspect(step, "each.0.get /a.body.links"), Some(Aspect::Controls));
    }

    #[test]
    fn a_step_of_format_1_has_no_aspects() {
        assert_eq!(aspect(json!({"status": 200}), "headers.pragma"), None);
    }
}
