//! All patterns and all values at one place of a reply, whatever their rows. The matcher pairs the rows later.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use yardstick_golden::value::same;
use yardstick_golden::{Order, Pattern, Segment, Template};
use yardstick_vocabulary::Vocabulary;

use super::place::Place;
use crate::secrets::has_a_credentials_form;

/// The patterns and the values at one place.
#[derive(Default)]
pub(super) struct Column<'c> {
    pub patterns: Vec<&'c mut Pattern>,
    pub values: Vec<&'c mut Value>,
}

fn entries_of(pattern: &mut Pattern) -> &mut [(Template, Pattern)] {
    if let Pattern::Map { entries, .. } = pattern { entries } else { &mut [] }
}

/// Replaces each of `patterns` for which `changed` gives another, and says whether there was one.
pub(super) fn replace(patterns: &mut [&mut Pattern], changed: impl Fn(&Pattern) -> Option<Pattern>) -> bool {
    let replaced = patterns.iter_mut().filter_map(|pattern| changed(pattern).map(|new| **pattern = new));
    replaced.count() > 0
}

/// Whether each row stands where its item does: no constant text of an item has turned up in another row instead.
fn are_in_place(items: &[Pattern], rows: &[Value]) -> bool {
    let fields = rows.iter().filter_map(Value::as_object).flatten();
    let texts: HashSet<_> = fields.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?))).collect();
    let has_strayed = |(item, row): (&Pattern, &Value)| {
        item.own_templates().into_iter().filter_map(Template::as_literal).any(|key| {
            let Some(Pattern::Text(text)) = item.get(key) else { return false };
            text.as_literal()
                .is_some_and(|text| !text.is_empty() && row[key] != text && texts.contains(&(key, text)))
        })
    };
    items.len() == rows.len() && !items.iter().zip(rows).any(has_strayed)
}

impl<'c> Column<'c> {
    /// Whether some value is as `is_new` asks, and none as `is_old` does.
    pub fn has_turned(&self, is_old: impl Fn(&Value) -> bool, is_new: impl Fn(&Value) -> bool) -> bool {
        self.values.iter().any(|it| is_new(it)) && !self.values.iter().any(|it| is_old(it))
    }

    /// Lets `to` stand where a pattern has `from`.
    pub fn translate_value(&mut self, from: &Value, to: &Value) -> bool {
        let (old, new) = (Pattern::literal(from), Pattern::literal(to));
        if self.has_turned(|it| same(it, from), |it| same(it, to)) {
            return replace(&mut self.patterns, |pattern| (*pattern == old).then(|| new.clone()));
        }
        // Some rows still have the old value, as after a cut-over. The new one is told from it only if no row had that.
        let has = |wanted: &Pattern| self.patterns.iter().any(|pattern| **pattern == *wanted);
        if !has(&old) || has(&new) {
            return false;
        }
        self.values.iter_mut().filter(|value| same(value, to)).map(|value| **value = from.clone()).count() > 0
    }

    /// Lets the keys at `place` be missing, where a value lacks them.
    pub fn allow_missing(&mut self, here: &[Segment], place: &Place) -> bool {
        let mut is_needed = false;
        for (key, pattern) in self.patterns.iter_mut().flat_map(|pattern| entries_of(pattern)) {
            let Some(key) = key.as_literal() else { continue };
            let is_missing = || self.values.iter().any(|it| it.is_object() && it.get(key).is_none());
            let is_required = !matches!(pattern, Pattern::Optional(_) | Pattern::Ignored);
            if is_required && place.covers(&[here, &[Segment::Key(key.to_owned())]].concat()) && is_missing()
            {
                (*pattern, is_needed) = (Pattern::Optional(pattern.clone().into()), true);
            }
        }
        is_needed
    }

    /// Removes the keys at `place` that no pattern has, or with `only` those that have that value. One that holds a
    /// secret stays, unless it is named like one and `place` spells it out.
    pub fn drop_new_keys(
        &mut self,
        here: &[Segment],
        place: &Place,
        only: Option<&Value>,
        vocabulary: &Vocabulary,
    ) -> bool {
        let has_fixed_keys = |pattern: &&mut Pattern| matches!(pattern, Pattern::Map { entries, .. } if entries.iter().all(|(key, _)| key.as_literal().is_some()));
        if !self.patterns.iter().any(has_fixed_keys) {
            return false;
        }
        let is_new = |key: &str, value: &Value| {
            place.covers(&[here, &[Segment::Key(key.to_owned())]].concat())
                && self.patterns.iter().all(|pattern| pattern.get(key).is_none())
                && only.is_none_or(|only| same(only, value))
                && (place.names(key) && is_secret_or_password(key, vocabulary)
                    || !holds_a_secret(key, value, vocabulary))
        };
        let mut is_needed = false;
        for map in self.values.iter_mut().filter_map(|value| value.as_object_mut()) {
            let before = map.len();
            map.retain(|key, value| !is_new(key, value));
            is_needed |= map.len() < before;
        }
        is_needed
    }

    /// The columns one level down, each with its segment.
    pub fn children(self) -> Vec<(Segment, Column<'c>)> {
        let is_aligned = matches!(
            (self.patterns.as_slice(), self.values.as_slice()),
            ([Pattern::List(items, Order::Fixed)], [Value::Array(rows)]) if are_in_place(items, rows)
        );
        let (mut rows, mut keyed) = (Column::default(), BTreeMap::<_, Column>::new());
        for pattern in self.patterns {
            match pattern {
                Pattern::List(items, _) => rows.patterns.extend(items),
                Pattern::Map { entries, .. } => {
                    for (key, child) in entries {
                        let segment =
                            key.as_literal().map_or(Segment::Each, |key| Segment::Key(key.to_owned()));
                        let child = if let Pattern::Optional(inner) = child { &mut **inner } else { child };
                        keyed.entry(segment).or_default().patterns.push(child);
                    }
                }
                _ => {}
            }
        }
        for value in self.values {
            match value {
                Value::Array(items) => rows.values.extend(items),
                Value::Object(map) => {
                    for (key, child) in map {
                        let own = Some(Segment::Key(key.clone())).filter(|key| keyed.contains_key(key));
                        keyed.entry(own.unwrap_or(Segment::Each)).or_default().values.push(child);
                    }
                }
                _ => {}
            }
        }
        if is_aligned {
            let pair =
                |(pattern, value)| (Segment::Each, Column { patterns: vec![pattern], values: vec![value] });
            return rows.patterns.into_iter().zip(rows.values).map(pair).collect();
        }
        keyed.into_iter().chain([(Segment::Each, rows)]).collect()
    }
}

fn is_secret_or_password(key: &str, vocabulary: &Vocabulary) -> bool {
    vocabulary.is_secret(key) || vocabulary.is_password(key)
}

/// Whether `key`, or anything inside its `value`, has the name or the form of a secret.
fn holds_a_secret(key: &str, value: &Value, vocabulary: &Vocabulary) -> bool {
    let mut found = is_secret_or_password(key, vocabulary);
    yardstick_golden::value::each_scalar(value, key, &mut |key, scalar| {
        found |= is_secret_or_password(key, vocabulary) || scalar.as_str().is_some_and(has_a_credentials_form)
    });
    found
}
