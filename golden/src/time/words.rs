//! Times that are written as their distance from now: "in 5 minutes", "vor 3 Tagen".

use super::age::Phrase;
use super::format::Format;
use super::language::{continues_a_word, endings_after};
use crate::value::run_length;

/// No phrase has more bytes than this before its number.
const LONGEST_OPENING: usize = 20;

impl Phrase {
    /// Each way to read a phrase at the beginning of `text`, with its format. The longest comes first, and
    /// English before any other language.
    pub fn find(text: &str) -> Vec<(Format, Phrase)> {
        let english = Phrase::read(text).map(|phrase| (Format::words(None), phrase));
        let mut found: Vec<_> = english.into_iter().chain(in_other_languages(text)).collect();
        found.sort_by_key(|(_, phrase)| std::cmp::Reverse(phrase.length));
        found
    }
}

fn in_other_languages(text: &str) -> Vec<(Format, Phrase)> {
    let Some(start) = text.bytes().take(LONGEST_OPENING).position(|byte| byte.is_ascii_digit()) else {
        return vec![];
    };
    let (digits, after) = text[start..].split_at(run_length(&text[start..], |byte| byte.is_ascii_digit()));
    let Ok(count) = digits.parse::<u16>() else { return vec![] };
    let after = after.trim_start_matches([' ', '\u{a0}', '\u{202f}']);
    let mut found = Vec::new();
    for ending in endings_after(&text[..start]) {
        let Some((written, rest)) = after.split_at_checked(ending.text.len()) else { continue };
        if written.chars().flat_map(char::to_lowercase).eq(ending.text.chars())
            && !rest.starts_with(continues_a_word)
        {
            let (seconds, length) = (i64::from(count) * ending.unit, text.len() - rest.len());
            let phrase = Phrase { seconds, unit: ending.unit.abs(), length, is_bare: false };
            found.push((Format::words(Some(ending.language)), phrase));
        }
    }
    found
}

/// The length of the phrase at the beginning of `text`, if it is in the language of `format` and tells a
/// distance from `least` to `most` seconds ahead. Apps round to their unit in either direction.
pub(super) fn length(format: &Format, text: &str, least: i64, most: i64) -> Option<usize> {
    let (_, phrase) = Phrase::find(text).into_iter().find(|(own, _)| own.language() == format.language())?;
    let ahead = -phrase.seconds;
    let is_on_its_side = ahead == 0 || (ahead > 0) == (most > 0);
    (is_on_its_side && ahead > least - phrase.unit && ahead < most + phrase.unit).then_some(phrase.length)
}
