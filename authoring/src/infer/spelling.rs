//! What the letters of a word say about whether someone chose it.

use yardstick_golden::value::{is_digits, run_length};
use yardstick_golden::{Alphabet, Shape};
use yardstick_vocabulary::{Vocabulary, words};

/// A longer run with no dot or space in it is most likely a file's content.
pub(super) const LONG_RUN: usize = 1024;

/// Whether one word, seen once, is more likely random than written by someone.
pub(super) fn looks_random(word: &str) -> bool {
    let changes = |class: fn(&u8) -> u8| {
        word.as_bytes()
            .windows(2)
            .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1]))
            .count()
    };
    let to_digits = changes(|byte| u8::from(byte.is_ascii_digit()));
    let any = changes(|byte| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase()));
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.len() >= 16
        && ((is_hex && to_digits > 0) || to_digits >= 4 || (any * 10 >= word.len() * 4 && any >= 7))
}

/// Whether a word has a digit, or capitals inside it beside small letters.
pub(super) fn is_scrambled(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        || (word.chars().skip(1).any(char::is_uppercase) && word.contains(char::is_lowercase))
}

/// Whether a shorter word, seen once under the name `key`, may be made up.
pub(super) fn may_be_made_up(word: &str, key: &str, vocabulary: &Vocabulary) -> bool {
    let is_mixed = !is_digits(word) && word.contains(|c: char| c.is_ascii_digit());
    let has_many_capitals = word.bytes().skip(1).any(|byte| byte.is_ascii_lowercase())
        && word.bytes().filter(u8::is_ascii_uppercase).count() * 4 >= word.len();
    // `NotFound` and `ERR40012` are codes that someone chose.
    let is_camel = || !is_mixed && words(word).iter().all(|word| word.len() >= 2 && is_speakable(word));
    let is_chosen = || {
        vocabulary.is_choice(key) || (vocabulary.is_amount(key) && (is_camel() || word.starts_with("ERR")))
    };
    word.len() >= 8 && (is_mixed || has_many_capitals) && vocabulary.is_random(key) && !is_chosen()
}

/// Whether a run of letters has its vowels as a word does.
pub(super) fn is_speakable(word: &str) -> bool {
    let consonants = || word.split(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (consonants().count() - 1) * 4 >= word.len()
        && consonants().all(|run| run.len() <= 3)
}

/// Whether a word is base64 for readable text with a number in it.
pub(super) fn is_cursor(word: &str) -> bool {
    word.chars().skip(1).any(|c| c.is_ascii_uppercase()) && Shape::Cursor.fits(word)
}

/// Whether a key is a field's name, as against a value in a key's place.
pub(super) fn is_identifier(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    digits == 0 || (digits * 8 <= key.len() && !key.contains(['/', '#', ' ']))
}

/// Whether `texts` are made-up passwords: of one length, with marks in places of their own, and little in common.
pub(super) fn are_passwords(texts: &[&str]) -> bool {
    let [first, others @ ..] = texts else { return false };
    let marks = |text: &str| -> Vec<_> {
        text.bytes().enumerate().filter(|(_, byte)| !Alphabet::Token.contains(*byte)).collect()
    };
    let is_apart =
        |other: &&str| first.bytes().zip(other.bytes()).filter(|(a, b)| a == b).count() * 3 <= first.len();
    let is_one_word =
        |text: &&str| text.len() == first.len() && text.bytes().all(|byte| byte.is_ascii_graphic());
    (8..=128).contains(&first.len())
        && texts.iter().all(is_one_word)
        && texts.iter().any(|text| is_scrambled(text))
        && others.iter().all(is_apart)
        && others.iter().any(|other| marks(other) != marks(first))
}

/// The letters of `word` before its first digits, those digits, and the rest.
pub(super) fn split_word(word: &str) -> (&str, &str, &str) {
    let (prefix, rest) = word.split_at(run_length(word, |byte| byte.is_ascii_alphabetic()));
    let (digits, suffix) = rest.split_at(run_length(rest, |byte| byte.is_ascii_digit()));
    (prefix, digits, suffix)
}
