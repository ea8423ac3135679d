//! Taking other people's rows out of a reply, before it is frozen or compared.
//!
//! What stays depends only on the reply and on what the suite has sent, so a busy instance and a fresh one give the same.

mod marks;

use serde_json::{Map, Value};
use yardstick_golden::value::{KIND_KEY, PROSE_KEY, is_digits, parse_json, text_of};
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
    pub is_refusal: bool,
    pub is_xml: bool,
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

    /// Takes the names and texts that the suite did not write out of what surrounds a list.
    fn strip_words(&self, map: &mut Map<String, Value>) {
        let words = self.vocabulary;
        let is_written = |key: &str| words.is_naming(key) || words.is_prose(key) || words.is_email(key);
        map.retain(|key, item| !is_written(key) || item.as_str().is_none_or(|text| self.marks.are_in(text)));
        map.values_mut()
            .filter_map(Value::as_object_mut)
            .filter(|it| !it.contains_key(PROSE_KEY))
            .for_each(|it| self.strip_words(it));
    }

    fn is_own_row(&self, row: &Value, about: &str) -> bool {
        self.marks.are_anywhere_in(row, about, self.vocabulary)
            && !self.marks.only_quote(row, about, self.vocabulary)
    }

    /// A shared row may be there only for what it lists.
    fn sift_within(&mut self, row: &mut Value, about: &str) {
        if row.as_object().is_some_and(|it| it.values().any(Value::is_array)) {
            self.sift(row, about);
        }
    }

    /// Keeps the lines and the parts that have a mark, of HTML that stands inside another format.
    fn sift_markup(&mut self, page: &mut Map<String, Value>) {
        page.retain(|key, part| match part {
            Value::String(text) if key == PROSE_KEY => {
                let (own, others): (Vec<_>, Vec<_>) = text.lines().partition(|line| self.marks.are_in(line));
                self.left_out += others.len();
                *text = own.join("\n");
                true
            }
            Value::Array(items) => {
                items.retain(|item| self.marks.are_anywhere_in(item, key, self.vocabulary));
                !items.is_empty()
            }
            _ => false,
        });
    }

    /// Keeps the suite's rows in each list outside the suite's own things. Says whether there was a list.
    fn sift(&mut self, value: &mut Value, about: &str) -> bool {
        match value {
            Value::Array(rows) => {
                let count = rows.len();
                // A refusal's list of complaints is about the request.
                rows.retain(|row| {
                    self.is_own_row(row, about) || (self.is_refusal && row.get("id").is_none())
                });
                self.left_out += count - rows.len();
                rows.iter_mut().for_each(|row| self.sift_within(row, about));
                !self.is_refusal
            }
            Value::Object(page) if page.contains_key(PROSE_KEY) => {
                self.sift_markup(page);
                false
            }
            Value::Object(map) if self.marks.own(map, about, self.vocabulary) => false,
            Value::Object(map) if is_keyed_by_id(map) => {
                let count = map.len();
                map.retain(|_, row| self.is_own_row(row, about));
                self.left_out += count - map.len();
                map.values_mut().for_each(|row| self.sift_within(row, about));
                true
            }
            Value::Object(map) => {
                let mut has_list = self.is_xml && !self.is_refusal;
                for (key, item) in map.iter_mut() {
                    has_list |= self.sift(item, if self.vocabulary.is_wrapper(key) { about } else { key });
                }
                if self.is_xml {
                    // An element is a list only where it repeats.
                    map.retain(|_, item| item.as_array().is_none_or(|rows| !rows.is_empty()));
                    map.values_mut().for_each(unwrap_single);
                }
                if has_list {
                    self.strip_words(map);
                    self.strip_paging(value);
                }
                has_list
            }
            Value::String(text) => edit_wrapped(text, |inner| self.sift(inner, about)).unwrap_or(false),
            _ => false,
        }
    }

    fn is_marked(&self, value: &Value) -> bool {
        self.marks.are_anywhere_in(value, self.label, self.vocabulary)
    }

    /// Sifts the observation of one reply. A page is sifted as it is read.
    pub fn reply(&mut self, observation: &mut Value) {
        self.is_refusal = observation["status"].as_u64().is_some_and(|status| status >= 400);
        self.is_xml = observation[KIND_KEY] == "xml";
        let is_text = observation[KIND_KEY] == "text";
        // A snapshot is sifted already.
        let Some(body) = observation.get_mut("body").filter(|it| it.get(PROSE_KEY).is_none()) else { return };
        let has_list = self.sift(body, self.label);
        if is_text {
            unwrap_single(body);
        }
        if has_list && let Some(Value::Object(headers)) = observation.get_mut("headers") {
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

/// Whether `map` is a list whose keys are the ids of its rows.
fn is_keyed_by_id(map: &Map<String, Value>) -> bool {
    let is_id = |key: &str, row: &Value| {
        is_digits(key) || text_of(&row["id"]).as_deref() == Some(key) || crate::tokens::is_opaque(key)
    };
    !map.is_empty() && map.iter().all(|(key, row)| row.is_object() && is_id(key, row))
}

fn unwrap_single(value: &mut Value) {
    if let Some([only]) = value.as_array_mut().map(Vec::as_mut_slice) {
        *value = only.take();
    }
}

/// Lets `edit` change the JSON list or object that `text` holds, if it holds one.
fn edit_wrapped<T>(text: &mut String, edit: impl FnOnce(&mut Value) -> T) -> Option<T> {
    let whole = parse_json(Some(&*text).filter(|it| it.trim_start().starts_with(['[', '{']))?).ok()?;
    let mut inner = whole.clone();
    let result = edit(&mut inner);
    if inner != whole {
        *text = inner.to_string();
    }
    Some(result)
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

/// Hides what each field whose name `is_masked` holds in `value`, unless that is nothing or the suite wrote it.
pub(crate) fn mask(value: &mut Value, marks: &Marks, is_masked: &dyn Fn(&str) -> bool) {
    match value {
        Value::String(text) => _ = edit_wrapped(text, |inner| mask(inner, marks, is_masked)),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, marks, is_masked)),
        Value::Object(map) => {
            for (key, item) in map {
                if !is_masked(key) {
                    mask(item, marks, is_masked);
                } else if !item.is_null()
                    && !text_of(item).is_some_and(|text| text.is_empty() || marks.are_in(&text))
                {
                    *item = MASKED.into();
                }
            }
        }
        _ => {}
    }
}
