//! Compatibility with what the first release stored. Only this file reads the words of a difference.
//!
//! That release had no [`Mismatch`], and took a difference's kind from its words. Users have stored the group
//! keys that came of it, and its shard reports hold nothing but the words. Do not change what it computes.

use yardstick_golden::{
    Difference, DifferenceKind, JsonType, Mismatch, MismatchKind, Segment, blurred, digest,
};
use yardstick_runtime::Finding;

/// The key by which `accept` names the group of `finding`.
pub(crate) fn group_key(Finding { step, difference, .. }: &Finding) -> String {
    let (kind, [expected, actual]) = (&difference.kind, &difference.own_words());
    let path = difference.path.general();
    let field = match path.0.last() {
        Some(Segment::Key(key)) => key.clone(),
        _ => format!("{} {path}", blurred(step)),
    };
    let type_name = |json_type: JsonType| match json_type {
        JsonType::List => "array".to_owned(),
        other => other.name().to_owned(),
    };
    let parts = match (kind_by_words(difference), type_by_words(expected)) {
        (MismatchKind::Status, _) => [blurred(step), expected.clone(), actual.clone()],
        (MismatchKind::Failure, _) => [blurred(step), blurred(expected), blurred(actual)],
        (MismatchKind::TimeFormat { frozen, seen }, _) => ["a time".to_owned(), frozen, seen],
        (MismatchKind::ForeignHost, _) => ["a host".to_owned(), String::new(), String::new()],
        (MismatchKind::Type(is), Some(was)) => [field, type_name(was), type_name(is)],
        (MismatchKind::Value, Some(_)) => [field, expected.clone(), actual.clone()],
        (MismatchKind::Value | MismatchKind::MissingRow | MismatchKind::ExtraRow, _) => {
            [field, blurred(expected), blurred(actual)]
        }
        _ => [field, String::new(), String::new()],
    };
    digest(format!("{kind:?} {parts:?}"))[..6].to_owned()
}

/// The mismatch of a difference in a shard report that stores none.
pub(crate) fn mismatch(difference: &Difference) -> Mismatch {
    match difference.kind {
        DifferenceKind::Lines => Mismatch::new(
            MismatchKind::Lines,
            type_by_words(&difference.expected).filter(|it| *it == JsonType::String),
        ),
        _ => Mismatch::new(kind_by_words(difference), type_by_words(&difference.expected)),
    }
}

/// The mismatch of a difference that another program made with no sides, and with a JSON value for its words.
pub(crate) fn mismatch_if_only_quoted(difference: &Difference) -> Option<Mismatch> {
    let is_quoted = || serde_json::from_str::<serde_json::Value>(&difference.expected).is_ok();
    (difference.sides.is_none() && is_quoted()).then(|| mismatch(difference))
}

fn kind_by_words(difference: &Difference) -> MismatchKind {
    let [expected, actual] = &difference.own_words();
    match difference.mismatch().kind {
        MismatchKind::Status => MismatchKind::Status,
        kind if !matches!(difference.kind, DifferenceKind::Changed | DifferenceKind::Lines) => kind,
        _ if actual.contains(", which is the right time") || actual.contains(", which is now in ") => {
            MismatchKind::TimeFormat {
                frozen: blurred(expected.split_once(", ").map_or("", |(_, format)| format)),
                seen: blurred(actual.split(", which").next().unwrap_or("")),
            }
        }
        _ if actual.ends_with(", which points to another host") => MismatchKind::ForeignHost,
        _ => match (type_by_words(expected), type_by_words(actual)) {
            (Some(was), Some(is)) if was != is => MismatchKind::Type(is),
            _ => MismatchKind::Value,
        },
    }
}

/// The type of the value that `text` quotes; `None` if it is a meaning in words.
fn type_by_words(text: &str) -> Option<JsonType> {
    match text.chars().next()? {
        '"' => Some(JsonType::String),
        '[' => Some(JsonType::List),
        '{' => Some(JsonType::Object),
        '-' | '0'..='9' if !text.contains(" random ") => Some(JsonType::Number),
        _ if text == "null" => Some(JsonType::Null),
        _ if text == "true" || text == "false" => Some(JsonType::Boolean),
        _ => None,
    }
}
