//! Taking other people's rows out of a reply, before it is frozen or compared.
//!
//! What stays depends only on the reply and on what the suite has sent, so a busy instance and a fresh one give the same.

mod marks;

use serde_json::Value;
use yardstick_golden::value::{KIND_KEY, PROSE_KEY, text_of};
use yardstick_vocabulary::{Vocabulary, words};

pub use self::marks::Marks;

/// What stands for the value of a masked field.
const MASKED: &str = "(masked)";

/// What was done to one reply.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sifted {
    /// How many rows, or parts of a page, were taken out.
    pub left_out: usize,
    /// It has a body, and nothing in that shows that the suite made it.
    pub has_nothing_own: bool,
}

/// Sifts the replies to one step.
pub(crate) struct Sieve<'s> {
    pub marks: &'s Marks,
    pub vocabulary: &'s Vocabulary,
    /// The step's label, which says what sort of rows it lists.
    pub label: &'s str,
    pub left_out: usize,
}

impl Sieve<'_> {
    /// Whether a field or a header says how long a list is, or where it goes on.
    fn is_about_paging(&self, name: &str) -> bool {
        let (vocabulary, words) = (self.vocabulary, words(name));
        let is_position = ["pages", "last", "previous", "prev", "more", "pagination", "from", "to"];
        vocabulary.is_count(name)
            || vocabulary.is_cursor(name) && !vocabulary.is_secret(name)
            || words.iter().any(|word| is_position.contains(&word.as_str()))
    }

    /// Takes the counts out of what surrounds a list.
    fn strip_paging(&self, value: &mut Value) {
        if let Value::Object(map) = value {
            map.retain(|key, item| item.is_array() || !self.is_about_paging(key));
            map.values_mut().for_each(|item| self.strip_paging(item));
        }
    }

    /// Keeps the suite's rows in each list outside the suite's own things. Says whether there was a list.
    fn sift(&mut self, value: &mut Value, about: &str) -> bool {
        match value {
            Value::Array(rows) => {
                let count = rows.len();
                rows.retain(|row| self.marks.are_anywhere_in(row, about, self.vocabulary));
                self.left_out += count - rows.len();
                // A shared row may be there only for what it lists.
                let has_lists =
                    |row: &Value| row.as_object().is_some_and(|it| it.values().any(Value::is_array));
                rows.iter_mut().filter(|row| has_lists(row)).for_each(|row| _ = self.sift(row, about));
                true
            }
            Value::Object(map)
                if map.contains_key(PROSE_KEY) || self.marks.own(map, about, self.vocabulary) =>
            {
                false
            }
            Value::Object(map) => {
                let mut has_list = false;
                for (key, item) in map.iter_mut() {
                    has_list |= self.sift(item, if self.vocabulary.is_wrapper(key) { about } else { key });
                }
                if has_list {
                    self.strip_paging(value);
                }
                has_list
            }
            _ => false,
        }
    }

    fn is_marked(&self, value: &Value) -> bool {
        self.marks.are_anywhere_in(value, self.label, self.vocabulary)
    }

    /// Sifts the observation of one reply. A page is sifted as it is read.
    pub fn reply(&mut self, observation: &mut Value) {
        // Its refusal is about the request, and lists no rows.
        let is_refusal = observation["status"].as_u64().is_some_and(|status| status >= 400);
        let is_text = observation[KIND_KEY] == "text" && !observation["body"].is_array();
        let Some(body) = observation.get_mut("body").filter(|_| !is_refusal && !is_text) else { return };
        if self.sift(body, self.label)
            && let Some(Value::Object(headers)) = observation.get_mut("headers")
        {
            headers.retain(|name, _| {
                name != "link"
                    && name != "content-range"
                    && !self.is_about_paging(name)
                    && !name.ends_with("pages")
            });
        }
    }

    /// Puts the rows of a list's further pages on its first, since other people's rows decide where a page ends. Of the
    /// reads for its items, those about the suite's rows stay.
    pub fn walked(&mut self, observation: &mut Value) {
        let Value::Object(parts) = observation else { return };
        if let Some(Value::Array(items)) = parts.get_mut("each") {
            items.retain(|item| self.is_marked(item));
        }
        if let Some(Value::Array(pages)) = parts.shift_remove("pages") {
            for mut page in pages.into_iter().filter(|page| self.is_marked(&page["body"])) {
                parts.get_mut("body").into_iter().for_each(|body| append(body, page["body"].take()));
            }
        }
    }

    pub fn result(&self, observation: &Value) -> Sifted {
        let is_success = observation["status"].as_u64().is_none_or(|status| status < 300);
        let body = observation.get("body").filter(|body| is_success && (body.is_object() || body.is_array()));
        Sifted { left_out: self.left_out, has_nothing_own: body.is_some_and(|body| !self.is_marked(body)) }
    }
}

/// Adds the rows and the text of a further page to those of the `first`.
fn append(first: &mut Value, further: Value) {
    match (first, further) {
        (Value::Array(rows), Value::Array(more)) => rows.extend(more),
        (Value::Object(own), Value::Object(more)) => {
            for (key, value) in more {
                match (own.get_mut(&key), value) {
                    (Some(Value::String(text)), Value::String(more)) if key == PROSE_KEY => {
                        *text = format!("{text}\n{more}").trim().to_owned();
                    }
                    (Some(known), value) => append(known, value),
                    (None, value) => drop(own.insert(key, value)),
                }
            }
        }
        _ => {}
    }
}

/// Hides what each field whose name `is_masked` holds in `value`, unless the suite wrote that.
pub(crate) fn mask(value: &mut Value, marks: &Marks, is_masked: &dyn Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, marks, is_masked)),
        Value::Object(map) => {
            for (key, item) in map {
                if !is_masked(key) {
                    mask(item, marks, is_masked);
                } else if !text_of(item).is_some_and(|text| marks.are_in(&text)) {
                    *item = MASKED.into();
                }
            }
        }
        _ => {}
    }
}
