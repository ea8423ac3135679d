//! What the name of a field, or a path, says about a value.

use yardstick_vocabulary::{Vocabulary, singular, words};

/// The kind of thing that a field, a route or a method is about: `task` for `/tasks/7/edit` and `taskId`.
pub(super) fn kind_in(vocabulary: &Vocabulary, name: &str) -> Option<String> {
    kinds_in(vocabulary, name).pop()
}

/// Each kind of thing that a name speaks of, in order.
pub(super) fn kinds_in(vocabulary: &Vocabulary, name: &str) -> Vec<String> {
    let is_noun = |word: &String| {
        word.chars().all(char::is_alphabetic)
            && !vocabulary.is_route_filler(word)
            && !vocabulary.is_id(word)
            && !vocabulary.is_ordinal(word)
    };
    let nouns = words(name).into_iter().map(|word| singular(&word)).filter(is_noun);
    nouns.map(|noun| if vocabulary.is_user_role(&noun) { "user".to_owned() } else { noun }).collect()
}

/// Whether two kinds may be one, as `repo` and `repository` are.
pub(super) fn kinds_agree(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 3 && (a.starts_with(b) || b.starts_with(a))
}

/// Whether a field of a login says who signs in.
pub(super) fn is_user(vocabulary: &Vocabulary, name: &str) -> bool {
    vocabulary.is_login_field(name) || words(name).last().is_some_and(|last| last == "username")
}

/// Whether a value looks generated, so that two equal ones cannot be a coincidence.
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
pub(crate) fn is_opaque_key(vocabulary: &Vocabulary, name: &str, value: &str) -> bool {
    words(name).last().is_some_and(|last| last == "key") && !vocabulary.is_plain_key(name) && is_opaque(value)
}

/// Whether `value`, sent under `name`, is a long random value that identifies nothing, as a link's signature is.
pub(super) fn is_signature(vocabulary: &Vocabulary, name: &str, value: &str) -> bool {
    let Some(last) = words(name).pop().filter(|_| value.len() >= 16 && is_opaque(value)) else {
        return false;
    };
    vocabulary.is_random(&last) && !vocabulary.is_id(&last) && !vocabulary.is_code(&last)
}
