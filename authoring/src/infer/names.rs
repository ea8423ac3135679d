//! What the names of fields hint at. The vocabulary is plain English, and belongs to no app.

use yardstick_suite::{Step, Subject};

/// Words for a person, and for the parts that people play.
const PEOPLE: [&str; 29] = [
    "user",
    "member",
    "account",
    "person",
    "people",
    "admin",
    "me",
    "owner",
    "creator",
    "author",
    "assignee",
    "actor",
    "poster",
    "sender",
    "recipient",
    "reporter",
    "reviewer",
    "approver",
    "editor",
    "modifier",
    "manager",
    "publisher",
    "uploader",
    "by",
    "collaborator",
    "watcher",
    "follower",
    "subscriber",
    "assigned",
];
const ID_ENDINGS: [&str; 7] = ["id", "ids", "uid", "pk", "fk", "guid", "uuid"];
/// Keys that wrap a value without saying what it is.
const WRAPPERS: [&str; 16] = [
    "body",
    "data",
    "item",
    "items",
    "result",
    "results",
    "rows",
    "records",
    "node",
    "nodes",
    "edges",
    "content",
    "values",
    "pages",
    "each",
    "attributes",
];
const AMOUNTS: [&str; 42] = [
    "spent", "elapsed", "age", "duration", "seconds", "count", "total", "num", "size", "length", "page",
    "pages", "limit", "offset", "position", "order", "rank", "priority", "level", "score", "amount", "price",
    "quantity", "qty", "version", "is", "has", "nb", "max", "min", "code", "status", "state", "type", "mode",
    "enabled", "active", "width", "height", "bytes", "days", "percent",
];
/// Things that are numbered by the app's code more often than by its database.
const ENUMS: [&str; 11] =
    ["status", "state", "type", "kind", "role", "priority", "color", "colour", "level", "severity", "mode"];
/// Words for a link to some other thing, which do not say what it is.
const RELATIONS: [&str; 17] = [
    "parent", "child", "source", "target", "from", "to", "opposite", "linked", "related", "previous", "next",
    "object", "subject", "entity", "item", "ref", "resource",
];

/// The words of a name in any style, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (c.is_uppercase() && after_lower) {
            words.push(String::new());
        }
        after_lower = c.is_lowercase();
        words
            .last_mut()
            .into_iter()
            .filter(|_| c.is_alphanumeric())
            .for_each(|word| word.extend(c.to_lowercase()));
    }
    words.retain(|word| !word.is_empty());
    words
}

pub(crate) fn has_word(name: &str, wanted: &[&str]) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.as_str()))
}

pub(crate) fn singular(word: &str) -> String {
    match word.strip_suffix('s') {
        Some(stem) if stem.ends_with("ie") => format!("{}y", &stem[..stem.len() - 2]),
        Some(stem) if ["che", "sse", "xe", "she", "tuse"].iter().any(|ending| stem.ends_with(ending)) => {
            stem[..stem.len() - 1].to_owned()
        }
        Some(stem) if !stem.ends_with(['s', 'u']) && stem.len() > 1 => stem.to_owned(),
        _ => word.to_owned(),
    }
}

pub(crate) fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|word| ID_ENDINGS.contains(&word.as_str()))
}

pub(crate) fn is_plural(name: &str) -> bool {
    words(name).last().is_some_and(|word| singular(word) != *word)
}

/// What a name is about, in one singular word: `task` for `parentTaskIds`. `None` for a bare `id`.
pub(crate) fn subject(name: &str) -> Option<String> {
    words(name).iter().rev().find(|word| !ID_ENDINGS.contains(&word.as_str())).map(|word| singular(word))
}

pub(crate) fn is_person(subject: &str) -> bool {
    PEOPLE.contains(&subject)
}

/// Whether `subject` speaks of things of `kind`: by the same word, its abbreviation, or a person's role.
pub(crate) fn means(subject: &str, kind: &str) -> bool {
    let Some(kind) = self::subject(kind) else { return false };
    let abbreviates =
        |short: &str, long: &str| short.len() >= 3 && long.starts_with(short) && long.len() > 2 * short.len();
    subject == kind
        || abbreviates(subject, &kind)
        || abbreviates(&kind, subject)
        || (is_person(subject) && is_person(&kind))
}

pub(super) fn is_wrapper(key: &str) -> bool {
    WRAPPERS.contains(&key)
}

pub(super) fn is_amount(name: &str) -> bool {
    !is_id(name) && has_word(name, &AMOUNTS)
}

pub(super) fn is_enum(subject: &str) -> bool {
    ENUMS.contains(&subject)
}

pub(super) fn is_relation(subject: &str) -> bool {
    RELATIONS.contains(&subject)
}

/// Whether a key is a field's name, as against a value in a key's place.
pub(super) fn is_identifier(key: &str) -> bool {
    key.bytes().filter(u8::is_ascii_digit).count() * 8 <= key.len() && !key.contains(['/', '#', ' '])
        || !key.contains(|c: char| c.is_ascii_digit())
}

/// What a step's request is about: the last word of its path, its RPC method, or its table.
pub(crate) fn resource(step: &Step) -> String {
    let route = |path: &str| {
        let segments = path.split('?').next().unwrap_or("").rsplit('/');
        segments
            .into_iter()
            .find(|segment| segment.starts_with(char::is_alphabetic))
            .unwrap_or("")
            .split('.')
            .next()
            .unwrap_or("")
            .to_owned()
    };
    match step.subject() {
        Some(Subject::Path(path)) => route(path),
        Some(Subject::Procedure(name)) => {
            words(name).split(|word| word == "by").next().unwrap_or(&[]).join("_")
        }
        Some(Subject::Collection(name)) => name.to_owned(),

        _ => String::new(),
    }
}
