//! Narrowing down which rows each item of a list could be, so that pairing them takes linear time.
//!
//! A *column* is a leaf that rows reach through objects alone. An item's *key* is its text in each column
//! where that is known. Items with one key share a bucket, which holds the rows that have those texts.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::solver::Solver;
use crate::value::text_of;
use crate::{Form, Hole, Part, Pattern, PixelGrid, Reading};

/// How many different sets of known columns the rows are sorted by. Each costs a pass over the rows.
const MAX_MASKS: usize = 16;

/// The keys that lead from a row to one of its leaves.
type Column<'p> = Vec<&'p str>;
/// For each column, the text that a row must have there; `None` where any will do.
type Key<'k> = Vec<Option<Cow<'k, str>>>;
/// For each column, whether a key says anything about it.
type Mask = Vec<bool>;

/// What to assume of a hole with several readings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ambiguous {
    /// It has its literal reading. A bucket may then lack a row that would fit.
    AsRecorded,
    /// It may have any text.
    Unknown,
}

/// The candidate rows for each item. A row may be in several buckets.
pub(super) struct Buckets {
    /// For each item, its bucket.
    pub of_item: Vec<usize>,
    /// For each bucket, its rows.
    pub rows: Vec<Vec<usize>>,
}

impl Buckets {
    pub fn rows_for(&self, item: usize) -> &[usize] {
        &self.rows[self.of_item[item]]
    }

    /// Whether each bucket has at least as many rows as items.
    pub fn have_enough_rows(&self) -> bool {
        let mut demand = vec![0; self.rows.len()];
        for bucket in &self.of_item {
            demand[*bucket] += 1;
        }
        demand.iter().zip(&self.rows).all(|(demand, rows)| *demand <= rows.len())
    }
}

impl Solver<'_, '_> {
    pub fn buckets(&self, items: &[Pattern], values: &[Value], ambiguous: Ambiguous) -> Buckets {
        let mut columns = Vec::new();
        if let Some(first) = items.first() {
            collect_columns(first, &mut Vec::new(), &mut columns);
        }
        let mut keys: Vec<_> = items.iter().map(|item| self.key_of_item(item, &columns, ambiguous)).collect();
        let masks = limit_masks(&mut keys);

        let mut bucket_of_key = HashMap::new();
        let mut of_item = Vec::with_capacity(items.len());
        for key in keys {
            let next = bucket_of_key.len();
            of_item.push(*bucket_of_key.entry(key).or_insert(next));
        }
        let mut rows = vec![Vec::new(); bucket_of_key.len()];
        for (row, value) in values.iter().enumerate() {
            for key in masks.iter().filter_map(|mask| key_of_row(value, &columns, mask)) {
                if let Some(bucket) = bucket_of_key.get(&key) {
                    rows[*bucket].push(row);
                }
            }
        }
        Buckets { of_item, rows }
    }

    fn key_of_item<'k>(&'k self, item: &'k Pattern, columns: &[Column], ambiguous: Ambiguous) -> Key<'k> {
        let leaf = |column: &Column| column.iter().try_fold(item, |pattern, key| pattern.get(key));
        columns.iter().map(|column| self.known_text(leaf(column)?, ambiguous)).collect()
    }

    /// The text that a leaf must have, if that is known already.
    fn known_text<'k>(&'k self, leaf: &'k Pattern, ambiguous: Ambiguous) -> Option<Cow<'k, str>> {
        let of_hole = |hole: &'k Hole| match hole.definite() {
            Some(Reading::Symbol { symbol, form: Form::Plain, .. }) => self.value_of(symbol),
            _ if ambiguous == Ambiguous::Unknown => None,
            _ => hole.readings.iter().find_map(|reading| match reading {
                Reading::Literal(text) => Some(text.into()),
                _ => None,
            }),
        };
        let of_part = |part: &'k Part| match part {
            Part::Text(text) => Some(text.into()),
            Part::Hole(hole) => of_hole(hole),
        };
        match leaf {
            Pattern::Scalar(value) => Some(key_text(value)),
            Pattern::Number(hole) => of_hole(hole),
            // Pixels match within a tolerance, so their text is not known.
            Pattern::Text(template) if template.as_literal().and_then(PixelGrid::parse).is_some() => None,
            Pattern::Text(template) => match template.parts() {
                [only] => of_part(only),
                parts => parts.iter().map(of_part).collect::<Option<String>>().map(Cow::from),
            },
            _ => None,
        }
    }
}

/// The masks of `keys`. Past [`MAX_MASKS`], a key of a new mask keeps only the columns that all keys know.
fn limit_masks(keys: &mut [Key]) -> Vec<Mask> {
    let mask_of = |key: &Key| key.iter().map(Option::is_some).collect::<Mask>();
    let width = keys.first().map_or(0, Vec::len);
    let partly_known: Vec<_> =
        (0..width).filter(|column| keys.iter().any(|key| key[*column].is_none())).collect();
    let mut masks = Vec::new();
    for key in keys {
        if masks.len() >= MAX_MASKS && !masks.contains(&mask_of(key)) {
            for column in &partly_known {
                key[*column] = None;
            }
        }
        let mask = mask_of(key);
        if !masks.contains(&mask) {
            masks.push(mask);
        }
    }
    masks
}

/// The texts of `row` in the columns of `mask`; `None` if it lacks one of them.
fn key_of_row<'v>(row: &'v Value, columns: &[Column], mask: &Mask) -> Option<Key<'v>> {
    let mut key = Vec::with_capacity(columns.len());
    for (column, is_known) in columns.iter().zip(mask) {
        let leaf = || column.iter().try_fold(row, |value, key| value.get(key));
        key.push(if *is_known { Some(key_text(leaf()?)) } else { None });
    }
    Some(key)
}

/// Equal values give equal texts. Unequal ones may too, which only makes a bucket larger.
fn key_text(value: &Value) -> Cow<'_, str> {
    text_of(value).unwrap_or(Cow::Borrowed(if *value == true { "true" } else { "" }))
}

fn collect_columns<'p>(pattern: &'p Pattern, here: &mut Column<'p>, all: &mut Vec<Column<'p>>) {
    let Pattern::Map { entries, .. } = pattern else { return all.push(here.clone()) };
    for (key, child) in entries {
        if let Some(key) = key.as_literal() {
            here.push(key);
            collect_columns(child, here, all);
            here.pop();
        }
    }
}
