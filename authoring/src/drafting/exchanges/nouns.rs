//! What the name of a field, or a path, says about a value.

use yardstick_runtime::is_secret_name;

use crate::infer::names::{has_word, singular, words};

const ID_WORDS: [&str; 6] = ["id", "uid", "uuid", "guid", "pk", "gid"];
/// Ids that count within a parent. Where a thing has both, paths use this one.
const ORDINAL_WORDS: [&str; 3] = ["number", "index", "iid"];
const PEOPLE: [&str; 8] = ["owner", "assignee", "author", "creator", "member", "reviewer", "me", "account"];
const VERBS: [&str; 18] = [
    "create", "add", "new", "get", "list", "all", "update", "edit", "delete", "remove", "save", "show",
    "view", "search", "by", "api", "json", "php",
];

/// The kind of thing that a field, a route or a method is about: `task` for `/tasks/7/edit` and `taskId`.
pub(super) fn kind_in(name: &str) -> Option<String> {
    kinds_in(name).pop()
}

/// Each kind of thing that a name speaks of, in order.
pub(super) fn kinds_in(name: &str) -> Vec<String> {
    let is_noun = |word: &String| {
        word.chars().all(char::is_alphabetic)
            && !VERBS.contains(&word.as_str())
            && !ID_WORDS.contains(&word.as_str())
            && !ORDINAL_WORDS.contains(&word.as_str())
    };
    let nouns = words(name).into_iter().map(|word| singular(&word)).filter(is_noun);
    nouns.map(|noun| if PEOPLE.contains(&noun.as_str()) { "user".to_owned() } else { noun }).collect()
}

/// Whether two kinds may be one, as `repo` and `repository` are.
pub(super) fn agree(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 3 && (a.starts_with(b) || b.starts_with(a))
}

pub(super) fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|last| ID_WORDS.contains(&singular(last).as_str()))
}

pub(super) fn is_ordinal(name: &str) -> bool {
    words(name).last().is_some_and(|last| ORDINAL_WORDS.contains(&last.as_str()))
}

pub(super) fn is_csrf(name: &str) -> bool {
    let name = name.to_lowercase();
    ["csrf", "xsrf", "authenticity", "verificationtoken", "nonce"].iter().any(|word| name.contains(word))
}

pub(super) fn is_user(name: &str) -> bool {
    let names = ["user", "username", "login", "loginname", "email", "name", "account"];
    names.contains(&words(name).concat().as_str())
        || words(name).last().is_some_and(|last| last == "username")
}

pub(crate) fn is_password(name: &str) -> bool {
    let is_it = |word: &String| {
        ["passw", "passphrase"].iter().any(|part| word.contains(part))
            || ["pass", "pwd", "pw", "passcode"].contains(&word.as_str())
    };
    words(name).iter().any(is_it)
}

/// Whether a field or a header with this name holds a token or a key.
pub(crate) fn is_credential(name: &str) -> bool {
    let words = words(name);
    let last = words.last().map_or("", String::as_str);
    let is_key =
        last == "key" && words.iter().any(|word| ["access", "private", "auth"].contains(&word.as_str()));
    let describes = ["name", "type", "url", "title", "description", "label", "date", "time", "timeout"];
    !is_csrf(name)
        && !describes.contains(&last)
        && (is_secret_name(&name.to_lowercase().replace("secretar", ""))
            || is_key
            || ["auth", "jwt", "bearer"].contains(&last))
}

/// Whether a value is too odd for two parties to have thought of it apart.
pub(crate) fn is_opaque(value: &str) -> bool {
    let is_mixed = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        run.len() >= 7 && (digits >= 2 && digits < run.len() || capitals >= 4 && capitals + 4 <= run.len())
    };
    let is_uuid = value.len() == 36 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.=+/:~%|".contains(&byte))
        && !value.starts_with('/')
        && !value.contains("://")
        && (is_uuid || value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_mixed))
}

/// Whether `value`, sent under `name`, is a key though that name alone would not say so.
pub(crate) fn is_opaque_key(name: &str, value: &str) -> bool {
    let opens_nothing = ["idempotency", "project", "issue", "object", "file", "sort", "cache", "partition"];
    words(name).last().is_some_and(|last| last == "key")
        && !has_word(name, &opens_nothing)
        && is_opaque(value)
}
