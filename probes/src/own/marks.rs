//! The texts and ids by which a row shows that the suite made it.

use serde_json::{Map, Value};
use yardstick_golden::value::{each_scalar, is_digits, text_of};
use yardstick_vocabulary::{Vocabulary, singular, words};

/// A shorter text would be found in other people's rows too.
const SHORTEST_TEXT: usize = 3;
/// An id that is at least this long, and no number, is no other thing's.
const SHORTEST_KEY: usize = 12;
/// The most texts and ids that are known at once. The seed's come first, and stay.
const MAX_MARKS: usize = 2000;

/// What the seed and the running test have written and made.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    texts: Vec<String>,
    /// The same as they were sent.
    wholes: Vec<String>,
    /// Each id with the kind of its thing.
    ids: Vec<(String, String)>,
}

impl Marks {
    /// Notes a text that no one else is likely to write. An app may respell its punctuation, or take it for markup, so
    /// the mark is its longest stretch of plain words.
    pub fn add_text(&mut self, text: &str) {
        let is_address = text.contains('@') && !text.contains(' ');
        let stretches = text.split(|c: char| !is_address && !c.is_alphanumeric() && !" -_".contains(c));
        let longest = stretches.map(|it| it.trim_matches([' ', '-', '_'])).max_by_key(|it| it.len());
        let mark = crate::body::squeeze(longest.unwrap_or_default());
        let is_telling = mark.chars().count() >= SHORTEST_TEXT && (!is_digits(&mark) || mark.len() > 6);
        if self.wholes.len() < MAX_MARKS && !self.wholes.iter().any(|it| it == text.trim()) {
            self.wholes.push(text.trim().to_owned());
        }
        if is_telling && self.texts.len() < MAX_MARKS && !self.texts.contains(&mark) {
            self.texts.push(mark);
        }
    }

    /// Notes the id of a thing of this `kind` that the suite made.
    pub fn add_id(&mut self, kind: &str, id: &Value) {
        let Some(id) = text_of(id).filter(|_| self.ids.len() < MAX_MARKS) else { return };
        self.ids.push((kind.to_owned(), id.into_owned()));
    }

    /// Whether `text` has one of the texts as whole words, or a long id.
    pub(crate) fn are_in(&self, text: &str) -> bool {
        let is_apart = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric());
        let keys =
            self.ids.iter().map(|(_, id)| id).filter(|id| id.len() >= SHORTEST_KEY && !id.contains(' '));
        self.texts.iter().chain(keys).any(|mark| {
            text.match_indices(mark).any(|(at, _)| {
                is_apart(text[..at].chars().next_back()) && is_apart(text[at + mark.len()..].chars().next())
            })
        })
    }

    /// Whether the field `key` holds the id of a thing that the suite made. A number says so only together with a name:
    /// the field's, or for a bare `id` one of the words that its row is `about`.
    fn holds_an_id(&self, key: &str, value: &Value, about: &str, vocabulary: &Vocabulary) -> bool {
        let Some(text) = text_of(value) else { return false };
        self.ids.iter().filter(|(_, id)| *id == text).any(|(kind, _)| match vocabulary.subject(key) {
            Some(subject) => vocabulary.means(&subject, kind),
            None => words(about).iter().any(|word| vocabulary.means(&singular(word), kind)),
        })
    }

    /// Whether `value` has a mark anywhere. It stands under the key, or is the reply to the step, that is called `about`.
    pub(crate) fn are_anywhere_in(&self, value: &Value, about: &str, vocabulary: &Vocabulary) -> bool {
        match value {
            Value::String(text) => self.are_in(text),
            Value::Array(items) => items.iter().any(|item| self.are_anywhere_in(item, about, vocabulary)),
            Value::Object(map) => map.iter().any(|(key, item)| {
                let inner = if vocabulary.is_wrapper(key) { about } else { key };
                self.holds_an_id(key, item, about, vocabulary)
                    || self.are_anywhere_in(item, inner, vocabulary)
            }),
            _ => false,
        }
    }

    /// Whether `row` is of a sort that the suite has made and bound, is none of those, and has its words only among others.
    pub(crate) fn only_quote(&self, row: &Value, about: &str, vocabulary: &Vocabulary) -> bool {
        let is_of_its_sort =
            |kind: &str| words(about).iter().any(|word| vocabulary.means(&singular(word), kind));
        let mut is_own = row.get("id").is_none() || !self.ids.iter().any(|(kind, _)| is_of_its_sort(kind));
        each_scalar(row, "", &mut |key, value| {
            is_own |= self.holds_an_id(key, value, about, vocabulary)
                || value.as_str().is_some_and(|text| self.wholes.iter().any(|it| it == text.trim()));
        });
        !is_own
    }

    /// Whether `object` is a thing with an id that has a mark outside its lists.
    pub(crate) fn own(&self, object: &Map<String, Value>, about: &str, vocabulary: &Vocabulary) -> bool {
        let is_marked = |(key, item): (&String, &Value)| {
            self.holds_an_id(key, item, about, vocabulary)
                || (!item.is_array() && self.are_anywhere_in(item, key, vocabulary))
        };
        object.keys().any(|key| vocabulary.is_id(key) && vocabulary.subject(key).is_none())
            && object.iter().any(is_marked)
    }
}
