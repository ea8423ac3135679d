//! Bringing a step's pattern and its observation together, as far as the entries allow.
//!
//! The matcher then judges the two as ever.

use std::mem::discriminant;

use serde_json::Value;
use yardstick_golden::time::Zone;
use yardstick_golden::value::KIND_KEY;
use yardstick_golden::{Learned, Matcher, Pattern, Scene, Segment};
use yardstick_suite::glob_matches;
use yardstick_vocabulary::Vocabulary;

use super::Scope;
use super::column::{Column, replace};
use super::entry::{Change, Entry};
use super::leaves::{has_form, id_as_number, id_as_string, in_frozen_form, is_token, with_links, with_words};
use super::place::is_at;

/// What both sides have in place of an opaque token.
const OPAQUE: &str = "(an opaque token)";

/// Translates one step.
pub(crate) struct Translator<'t> {
    pub scope: &'t Scope<'t>,
    pub scene: &'t Scene<'t>,
    /// Nothing is added to it.
    pub learned: &'t mut Learned,
    pub vocabulary: &'t Vocabulary,
    pub zone: &'t Zone,
    /// The golden has each URL's query in the order of its names.
    pub has_sorted_queries: bool,
}

fn below(here: &[Segment], segment: Segment) -> Vec<Segment> {
    let is = |key: &String, name| key == name;
    match (here, &segment) {
        // A further page, and a read for an item, are replies of their own.
        ([Segment::Key(part)], Segment::Each) if is(part, "pages") => vec![],
        ([Segment::Key(part), Segment::Each], _) if is(part, "each") => vec![],
        _ => [here, &[segment]].concat(),
    }
}

impl Translator<'_> {
    /// Changes both as the entries say, and tells whether any entry was needed.
    pub fn translate(&mut self, pattern: &mut Pattern, observation: &mut Value) -> bool {
        let sort_of_body = |pattern: &Pattern| pattern.get("body").map(discriminant);
        let before = sort_of_body(pattern);
        let is_changed = self.walk(&[], Column { patterns: vec![pattern], values: vec![observation] });
        // A body that has become another thing is read as another kind.
        if sort_of_body(pattern) != before
            && let Some(kind) = pattern.child_mut(&Segment::Key(KIND_KEY.to_owned()))
        {
            *kind = Pattern::literal(&observation[KIND_KEY]);
        }
        is_changed
    }

    fn walk(&mut self, here: &[Segment], mut column: Column) -> bool {
        if column.patterns.is_empty() || column.values.is_empty() {
            return false;
        }
        let mut is_changed = self.restore_links(here, &mut column);
        // A key that has moved is neither gone nor new, so moves come first.
        let (moves, others): (Vec<&Entry>, _) =
            self.scope.0.iter().partition(|it| matches!(it.change, Change::Key(_)));
        for entry in moves.into_iter().chain(others) {
            if self.apply(&entry.change, here, &mut column) {
                entry.note_need();
                is_changed = true;
            }
        }
        for (segment, child) in column.children() {
            is_changed |= self.walk(&below(here, segment), child);
        }
        is_changed
    }

    fn apply(&mut self, change: &Change, here: &[Segment], column: &mut Column) -> bool {
        let key = here.iter().rev().find_map(|it| if let Segment::Key(key) = it { Some(key) } else { None });
        let is_named_id = || key.is_some_and(|key| self.vocabulary.is_id(key));
        match change {
            Change::Value { at, from, to } => is_at(at.as_ref(), here) && column.translate_value(from, to),
            Change::IdsAsStrings(at) => {
                is_at(at.as_ref(), here)
                    && column.has_turned(Value::is_number, Value::is_string)
                    && replace(&mut column.patterns, |pattern| id_as_string(pattern, is_named_id()))
            }
            Change::IdsAsNumbers(at) => {
                is_at(at.as_ref(), here)
                    && column.has_turned(Value::is_string, Value::is_number)
                    && replace(&mut column.patterns, |pattern| id_as_number(pattern, is_named_id()))
            }
            Change::Times(at) => is_at(at.as_ref(), here) && self.restore_times(column),
            Change::Key(key) => {
                key.follow(here, &mut column.patterns, &column.values, &|it| self.is_gone(it))
            }
            Change::New(place, only) => column.drop_new_keys(here, place, only.as_ref(), self.vocabulary),
            Change::Gone(place) => column.allow_missing(here, place),
            Change::Opaque(place) => place.covers(here) && self.blur_tokens(column),
            Change::Text { at, from, to } => {
                is_at(at.as_ref(), here) && self.rewrite(column, |text| with_words(text, to, from))
            }
            Change::ErrorBody { status, body } => {
                here.is_empty() && self.free_error_body(status, body, column)
            }
            Change::Url { .. } => false,
        }
    }

    /// Whether an entry says that the key at `path` is gone.
    fn is_gone(&self, path: &[Segment]) -> bool {
        let says_so = |entry: &&&Entry| matches!(&entry.change, Change::Gone(place) if place.covers(path));
        self.scope.0.iter().find(says_so).inspect(|entry| entry.note_need()).is_some()
    }

    fn fits_any(&mut self, patterns: &[&mut Pattern], value: &Value) -> bool {
        patterns.iter().any(|pattern| Matcher::fits(pattern, value, self.scene, self.learned))
    }

    /// Replaces each string that `restored` gives anew, unless it fits as it is.
    fn rewrite(&mut self, column: &mut Column, mut restored: impl FnMut(&str) -> Option<String>) -> bool {
        let mut is_changed = false;
        for value in &mut column.values {
            if let Some(text) = value.as_str().and_then(&mut restored)
                && !self.fits_any(&column.patterns, value)
            {
                (**value, is_changed) = (text.into(), true);
            }
        }
        is_changed
    }

    fn restore_links(&mut self, here: &[Segment], column: &mut Column) -> bool {
        let (scope, origin, is_sorted) = (self.scope, self.scene.origin, self.has_sorted_queries);
        if here.is_empty() || !scope.0.iter().any(|entry| matches!(entry.change, Change::Url { .. })) {
            return false;
        }
        let mut used = Vec::new();
        let mut old_url = |url: &str| {
            scope.0.iter().find_map(|entry| match &entry.change {
                Change::Url { from, to } => to.moved_to(from, url, is_sorted).inspect(|_| used.push(*entry)),
                _ => None,
            })
        };
        let is_changed = self
            .rewrite(column, |text| Some(with_links(text, origin, &mut old_url)).filter(|old| old != text));
        if is_changed {
            used.into_iter().for_each(Entry::note_need);
        }
        is_changed
    }

    fn restore_times(&mut self, column: &mut Column) -> bool {
        let mut is_changed = false;
        for value in &mut column.values {
            let Some(seen) = value.as_str().filter(|text| text.starts_with(|c: char| c.is_ascii_digit()))
            else {
                continue;
            };
            if self.fits_any(&column.patterns, value) {
                continue;
            }
            let restored = column.patterns.iter().find_map(|pattern| {
                let restored = Value::from(in_frozen_form(seen, pattern, self.zone)?);
                Matcher::fits(pattern, &restored, self.scene, self.learned).then_some(restored)
            });
            if let Some(restored) = restored {
                (**value, is_changed) = (restored, true);
            }
        }
        is_changed
    }

    fn blur_tokens(&mut self, column: &mut Column) -> bool {
        if column.values.iter().all(|value| self.fits_any(&column.patterns, value)) {
            return false;
        }
        let marker = Value::from(OPAQUE);
        let is_text = |pattern: &Pattern| match pattern {
            Pattern::Text(template) => template.as_literal() != Some(""),
            other => matches!(other, Pattern::Encoded(..)),
        };
        let is_changed = replace(&mut column.patterns, |it| is_text(it).then(|| Pattern::literal(&marker)));
        for value in column.values.iter_mut().filter(|it| is_changed && it.as_str().is_some_and(is_token)) {
            **value = marker.clone();
        }
        is_changed
    }

    /// Frees the body and the media type of an error, if the rewrite's body has the `form`.
    fn free_error_body(&mut self, status: &str, form: &Value, column: &mut Column) -> bool {
        let ([pattern], [reply]) = (column.patterns.as_mut_slice(), column.values.as_mut_slice()) else {
            return false;
        };
        let is_error = matches!(pattern.get("status"), Some(Pattern::Scalar(it)) if glob_matches(status, &it.to_string()));
        let is_same = |part| match (pattern.get(part), reply.get(part)) {
            (Some(frozen), Some(seen)) => Matcher::fits(frozen, seen, self.scene, self.learned),
            (frozen, seen) => frozen.is_none() && seen.is_none(),
        };
        // Text that was sent and came back as markup is a flaw, whatever the error's form.
        let has_markup = reply["body"].get("sent_as_markup").is_some();
        if !is_error
            || has_markup
            || ["body", KIND_KEY].into_iter().all(is_same)
            || !has_form(form, reply.get("body").unwrap_or(&"".into()))
        {
            return false;
        }
        for path in [&["body"][..], &[KIND_KEY], &["charset"], &["headers", "content-type"]] {
            let segments = path.iter().map(|key| Segment::Key((*key).to_owned())).collect();
            match (pattern.at_mut(&yardstick_golden::Path(segments)), reply.as_object_mut()) {
                (Some(frozen), _) => *frozen = Pattern::Ignored,
                (None, Some(parts)) if path.len() == 1 => drop(parts.shift_remove(path[0])),
                _ => {}
            }
        }
        true
    }
}
