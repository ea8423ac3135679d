//! Telling a token from words by its look. The answer must be the same for every token that one app draws.

use std::collections::HashSet;

/// The fewest characters of a token against forgery.
const SHORTEST_TOKEN: usize = 8;
/// The fewest characters in a row that make a cookie's value a token.
const SHORTEST_OPAQUE: usize = 16;

/// Whether `text` is words and small numbers, as `dark-blue-2` is.
pub(crate) fn is_words(text: &str) -> bool {
    let is_word = |word: &str| {
        let is_hex = word.len() >= SHORTEST_TOKEN && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_letters = word.chars().all(char::is_alphabetic)
            && (!word.chars().skip(1).any(char::is_uppercase) || !word.chars().any(char::is_lowercase));
        let is_number = word.len() < SHORTEST_TOKEN && word.bytes().all(|byte| byte.is_ascii_digit());
        is_number || (is_letters && !is_hex && word.len() < SHORTEST_OPAQUE)
    };
    text.split(|c: char| !c.is_alphanumeric()).all(is_word)
}

/// What is frozen in place of a token whose length and alphabet are each framework's own.
pub(crate) fn look_of(token: &str) -> &'static str {
    if token.is_empty() {
        "(empty)"
    } else if is_token(token) {
        "(random)"
    } else {
        "(not random)"
    }
}

/// Whether `text` could have been drawn at random.
pub(crate) fn is_token(text: &str) -> bool {
    let different = text.chars().filter(char::is_ascii_alphanumeric).collect::<HashSet<_>>().len();
    let is_phrase = text.len() >= 12 && is_words(text);
    text.len() >= SHORTEST_TOKEN && different > 2 && !is_phrase && !is_nothing(text)
}

/// What a template prints for a variable that is not set, or that it did not fill in.
pub(crate) fn is_nothing(token: &str) -> bool {
    ["undefined", "null", "None", "nil"].contains(&token) || token.contains(['{', '<', ' '])
}

/// Whether `value` holds a token, and not only what a person could read.
pub(crate) fn is_opaque(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric() && !"-_+/".contains(c));
    runs.any(|run| run.len() >= SHORTEST_OPAQUE && !is_words(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filler_or_a_word_is_no_token() {
        for token in ["0000000000000000", "abc", "undefined", "static-csrf-token", "{{ token }}"] {
            assert_eq!(look_of(token), "(not random)", "{token}");
        }
        for token in ["5f4dcc3b5a", "abcdefabcd", "1234567890", "Zk3p-Q81_xLm0aVt7RwY=="] {
            assert_eq!(look_of(token), "(random)", "{token}");
        }
    }

    #[test]
    fn a_long_readable_value_is_not_opaque() {
        assert!(
            !is_opaque("my-project-2024-report") && !is_opaque("Europe/Amsterdam") && !is_opaque("12,13,14")
        );
        assert!(is_opaque("7|9f86d081884c7d65") && is_opaque("0b9d1c7e-11aa-4a5e-8f0c-6d2f3a4b5c6d"));
    }
}
