//! What surrounds a value.

use std::ops::Range;

use serde_json::{Map, Value};
use yardstick_vocabulary::{Vocabulary, is_plural};

use super::field::{Field, field};

/// The key that a number before `ms` is read under.
pub(super) const TIMING_KEY: &str = "took_ms";

/// The names and neighbours of one value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place<'p> {
    /// The nearest key, or in a text the word before it.
    pub key: &'p str,
    /// What the object that holds the key is called: by the key above it, or by the request.
    pub owner: &'p str,
    /// The object that holds the key.
    pub siblings: Option<&'p Map<String, Value>>,
    /// That object is a row of a list, or all of a body.
    pub in_row: bool,
    /// Some object around it has an id, or is an item of a list.
    pub is_below_a_row: bool,
    /// Some object around it has an id, and is an item of a list.
    pub is_below_a_listed_row: bool,
    /// It is an item of a list under the key, or in a text it follows a mark that names one thing.
    pub in_list: bool,
    /// It is only a part of a string.
    pub in_text: bool,
    /// The text of its string that comes before it.
    pub before: &'p str,
    /// It lies inside a value that this step binds.
    pub is_bound: bool,
    /// It lies inside a code that is named as an id, as in `"order_id": "A-7"`.
    pub is_in_an_id: bool,
    /// It lies inside a string that wraps it, such as a cursor.
    pub is_wrapped: bool,
    /// Its list, object or text also holds a year near this one, as a date in parts does.
    pub near_a_year: bool,
    /// It is itself a key, with this value.
    pub key_of: Option<&'p Value>,
}

impl<'p> Place<'p> {
    pub fn field(&self) -> Field {
        field(self.key, self.siblings)
    }

    /// Whether a number here counts or measures. `pages: 4` does, and `/pages/4` names one.
    pub fn is_amount(&self, vocabulary: &Vocabulary) -> bool {
        let names_one = self.in_text && self.in_list && (is_plural(self.key) || self.before.ends_with('#'));
        vocabulary.is_amount(self.key) && !names_one
    }

    /// The place of the stretch `range` of a `text` that stands here. A number is named by the word before
    /// it, and anything else only by a parameter's name.
    pub fn within(self, text: &'p str, range: &Range<usize>, is_number: bool) -> Place<'p> {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let (name, names_one) = name_before(before);
        let is_timing =
            after.trim_start().strip_prefix("ms").is_some_and(|it| !it.starts_with(char::is_alphabetic));
        // As in `· 1 comment`.
        let is_count =
            !names_one && after.strip_prefix(' ').is_some_and(|it| it.starts_with(char::is_lowercase));
        let inner = Place { before, in_text: true, in_list: names_one, key_of: None, ..self };
        let key = match name {
            _ if is_number && is_timing => TIMING_KEY,
            "" if is_number && !before.is_empty() && is_count => "count",
            "" if is_number && !before.is_empty() => "",
            name if !name.is_empty() && (is_number || before.ends_with('=')) => name,
            _ => return inner,
        };
        Place { key, siblings: None, in_row: false, ..inner }
    }
}

/// The name that a stretch of text is given by what comes before it, as in `task_id=`, `/tasks/` or
/// `Task #`; and whether the marks between say that it names one thing and counts nothing.
fn name_before(before: &str) -> (&str, bool) {
    let gap = before
        .trim_end_matches("%2F")
        .trim_end_matches("%3D")
        .trim_end_matches(['=', '/', '#', '-', ':', ' ', '"', '[', '_']);
    let marks = &before[gap.len()..];
    let start = gap.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_').len();
    (if marks.len() <= 3 { &gap[start..] } else { "" }, marks.contains(['/', '#', '-', '%']))
}
