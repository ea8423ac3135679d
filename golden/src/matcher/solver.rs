//! Deciding whether a value fits a pattern, with no report.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::keys::{FreeKeys, symbolic_entries};
use super::location::{Location, Step};
use super::pairing::first_out_of_order;
use super::{Learned, Scene};
use crate::describe::Describer;
use crate::pixels::grids;
use crate::value::{KIND_KEY, canonical_number, same};
use crate::{JsonType, Order, Path, Pattern, Symbol, Template};

/// How many rows the search for an order may try in one step, beyond a few for each row.
pub(super) const BUDGET: usize = 2_000_000;

/// A point to which [`Solver::undo`] can go back.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint(usize);

/// Tries values against patterns. A symbol with no value takes the first that fits, until that is undone.
pub(super) struct Solver<'m, 'p> {
    pub scene: &'m Scene<'m>,
    pub learned: &'m mut Learned,
    pub here: Location<'p>,
    /// The symbols learned in this observation, in order.
    trail: Vec<Symbol>,
    pub tries_left: usize,
    /// The list at which the tries ran out.
    pub over_budget: Option<Path>,
    /// The pattern is a step of a golden of format 1, where every line break is free and differences keep their words.
    pub is_format_1: bool,
}

impl<'m, 'p> Solver<'m, 'p> {
    /// A solver for `pattern`, which is a whole step's.
    pub fn new(pattern: &Pattern, scene: &'m Scene<'m>, learned: &'m mut Learned) -> Self {
        let is_format_1 = pattern.get(KIND_KEY).is_none();
        let (here, trail) = (Location::default(), Vec::new());
        Solver { scene, learned, here, trail, tries_left: BUDGET, over_budget: None, is_format_1 }
    }

    pub fn describer(&self) -> Describer<'_> {
        Describer { scene: self.scene, learned: self.learned }
    }

    pub fn value_of(&self, symbol: &Symbol) -> Option<Cow<'_, str>> {
        self.learned.value(self.scene, symbol)
    }

    pub fn learn(&mut self, symbol: &Symbol, value: String) {
        self.learned.values.insert(symbol.clone(), value);
        self.trail.push(symbol.clone());
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.trail.len())
    }

    /// Forgets the symbols learned since `checkpoint`.
    pub fn undo(&mut self, checkpoint: Checkpoint) {
        for symbol in self.trail.drain(checkpoint.0..) {
            self.learned.values.remove(&symbol);
        }
    }

    /// Runs `inner`, and forgets what it learned unless it succeeds.
    pub fn attempt(&mut self, inner: impl FnOnce(&mut Self) -> bool) -> bool {
        let checkpoint = self.checkpoint();
        let succeeded = inner(self);
        if !succeeded {
            self.undo(checkpoint);
        }
        succeeded
    }

    /// Runs `inner`, and forgets what it learned.
    pub fn peek<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.checkpoint();
        let result = inner(self);
        self.undo(checkpoint);
        result
    }

    /// Whether `value` fits, with nothing learned.
    pub fn would_fit(&mut self, pattern: &'p Pattern, value: &Value) -> bool {
        self.peek(|solver| solver.fits(pattern, value))
    }

    /// Whether `value` fits. Its symbols are learned only if it does.
    pub fn fits(&mut self, pattern: &'p Pattern, value: &Value) -> bool {
        self.attempt(|solver| match (pattern, value) {
            (Pattern::Ignored, _) => true,
            (Pattern::Optional(inner), _) => solver.fits(inner, value),
            (Pattern::Typed(json_type), _) => *json_type == JsonType::of(value),
            (Pattern::Scalar(expected), _) => same(expected, value),
            (Pattern::Number(hole), Value::Number(number)) => {
                solver.fill(hole, &canonical_number(number.as_str()))
            }
            (Pattern::Text(template), Value::String(text))
                if let Some((frozen, seen)) = grids(template, text) =>
            {
                frozen.matches(&seen)
            }
            (Pattern::Text(template), Value::String(text)) => solver.cover(template, text).is_ok(),
            (Pattern::Prose(lines), Value::String(text)) => solver.prose_fits(lines, text),
            (Pattern::List(items, order), Value::Array(values)) => solver.list_fits(items, order, values),
            (Pattern::Map { entries, open }, Value::Object(map)) => solver.map_fits(entries, *open, map),
            (Pattern::Encoded(encoding, inner), Value::String(text)) => {
                encoding.decode(text).is_some_and(|decoded| solver.fits(inner, &decoded))
            }
            _ => false,
        })
    }

    /// Whether each row fits the one in its position, with none left over.
    pub fn rows_fit_in_order(&mut self, items: &'p [Pattern], values: &[Value]) -> bool {
        items.len() == values.len()
            && self.attempt(|solver| items.iter().zip(values).all(|(item, value)| solver.fits(item, value)))
    }

    fn list_fits(&mut self, items: &'p [Pattern], order: &Order, values: &[Value]) -> bool {
        match order {
            Order::Fixed => self.rows_fit_in_order(items, values),
            Order::Among => self.each_item_has_a_row(items, values),
            Order::Free => items.len() == values.len() && self.each_item_has_a_row(items, values),
            Order::SortedBy { key, descending } => {
                self.list_fits(items, &Order::Free, values)
                    && first_out_of_order(values, key, *descending).is_none()
            }
        }
    }

    fn each_item_has_a_row(&mut self, items: &'p [Pattern], values: &[Value]) -> bool {
        self.pair_in_any_order(items, values).iter().all(Option::is_some)
    }

    fn map_fits(&mut self, entries: &'p [(Template, Pattern)], open: bool, map: &Map<String, Value>) -> bool {
        let mut found = 0;
        for (entry, (key, pattern)) in entries.iter().enumerate() {
            let Some(name) = key.as_literal() else { continue };
            let value = map.get(name);
            found += usize::from(value.is_some());
            if !self.entry_fits(Step::Entry { entry, key }, pattern, value) {
                return false;
            }
        }
        let mut unpaired: Vec<_> = symbolic_entries(entries).collect();
        if unpaired.is_empty() {
            return open || found == map.len();
        }
        let mut free = FreeKeys::new(entries, map);
        unpaired.retain(|(_, key, pattern)| free.take_by_key_and_value(self, key, pattern).is_none());
        let the_rest_fit = unpaired.into_iter().all(|(entry, key, pattern)| {
            let value = free.take_by_key(self, key).map(|(_, value)| value);
            self.entry_fits(Step::Entry { entry, key }, pattern, value)
        });
        the_rest_fit && (open || free.remaining().next().is_none())
    }

    fn entry_fits(&mut self, step: Step<'p>, pattern: &'p Pattern, value: Option<&Value>) -> bool {
        let Some(value) = value else { return pattern.may_be_absent() };
        self.here.push(step);
        let fits = self.fits(pattern, value);
        self.here.pop();
        fits
    }
}
