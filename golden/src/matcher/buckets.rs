//! Narrowing down which actual rows each expected row could be, so that pairing them takes linear time.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::Matcher;
use crate::value::text_of;
use crate::{Form, Hole, Part, Pattern, Reading};

/// How many different sets of known leaves the rows are sorted by. Each costs a pass over them.
const MOST_MASKS: usize = 16;

/// The actual rows that could be each expected row, judged by the leaves whose values are known. A row may
/// be in several buckets.
pub(super) struct Buckets {
    pub of_item: Vec<usize>,
    pub rows: Vec<Vec<usize>>,
}

impl Matcher<'_, '_> {
    /// The text that a leaf must have, if that is known already. With `hopes`, a hole with several readings
    /// is taken to have its literal one.
    fn known_text<'k>(&'k self, pattern: &'k Pattern, hopes: bool) -> Option<Cow<'k, str>> {
        let filled = |hole: &'k Hole| match hole.definite() {
            Some(Reading::Symbol { symbol, form: Form::Plain, .. }) => self.learned.value(self.scene, symbol),
            _ => hole.readings.iter().filter(|_| hopes).find_map(|reading| match reading {
                Reading::Literal(text) => Some(text.into()),
                _ => None,
            }),
        };
        let part = |part: &'k Part| match part {
            Part::Text(text) => Some(text.into()),
            Part::Hole(hole) => filled(hole),
        };
        match pattern {
            Pattern::Scalar(value) => Some(bucket_text(value)),
            Pattern::Number(hole) => filled(hole),
            Pattern::Text(template) => match template.parts() {
                [only] => part(only),
                parts => parts.iter().map(part).collect::<Option<String>>().map(Cow::from),
            },
            _ => None,
        }
    }

    /// With `hopes`, the buckets may lack a row that would match.
    pub(super) fn buckets(&self, items: &[Pattern], values: &[Value], hopes: bool) -> Buckets {
        let mut columns = Vec::new();
        items.iter().take(1).for_each(|first| leaf_keys(first, &mut Vec::new(), &mut columns));
        let known = |item| {
            let leaf =
                |keys: &Vec<&str>| keys.iter().try_fold(item, |pattern: &Pattern, key| pattern.get(key));
            columns.iter().map(|keys| self.known_text(leaf(keys)?, hopes)).collect::<Vec<_>>()
        };
        let mut keys: Vec<_> = items.iter().map(known).collect();
        let in_all: Vec<_> =
            (0..columns.len()).map(|column| keys.iter().all(|key| key[column].is_some())).collect();
        let mut masks = Vec::<Vec<bool>>::new();
        for key in &mut keys {
            let mask = |key: &[Option<_>]| key.iter().map(Option::is_some).collect::<Vec<_>>();
            if masks.len() >= MOST_MASKS && !masks.contains(&mask(key)) {
                key.iter_mut()
                    .zip(&in_all)
                    .filter(|(_, in_all)| !**in_all)
                    .for_each(|(text, _)| *text = None);
            }
            let mask = mask(key);
            masks.extend((!masks.contains(&mask)).then_some(mask));
        }
        let mut numbers = HashMap::new();
        let number = |key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        let of_item = keys.into_iter().map(number).collect();
        let mut rows = vec![Vec::new(); numbers.len()];
        for (row, value) in values.iter().enumerate() {
            let text = |(keys, is_known): (&Vec<&str>, &bool)| match is_known {
                true => keys.iter().try_fold(value, |value, key| value.get(key)).map(bucket_text).map(Some),
                false => Some(None),
            };
            let keys = masks
                .iter()
                .filter_map(|mask| columns.iter().zip(mask).map(text).collect::<Option<Vec<_>>>());
            keys.filter_map(|key| numbers.get(&key).copied()).for_each(|bucket| rows[bucket].push(row));
        }
        Buckets { of_item, rows }
    }
}

fn bucket_text(value: &Value) -> Cow<'_, str> {
    text_of(value).unwrap_or(Cow::Borrowed(if *value == true { "true" } else { "" }))
}

/// Collects the keys that lead to each leaf of `pattern` through maps alone.
fn leaf_keys<'p>(pattern: &'p Pattern, here: &mut Vec<&'p str>, all: &mut Vec<Vec<&'p str>>) {
    let Pattern::Map { entries, .. } = pattern else { return all.push(here.clone()) };
    for (key, child) in entries {
        if let Some(key) = key.as_literal() {
            here.push(key);
            leaf_keys(child, here, all);
            here.pop();
        }
    }
}
