//! Lining up lists that differ, so that one missing row is one difference.

use serde_json::Value;

use super::buckets::Ambiguous;
use super::pairing::Pairing;
use super::solver::Solver;
use crate::Pattern;
use crate::value::same;

/// The most pairs of leftover rows that are compared for likeness.
const MAX_PAIRS: usize = 250_000;
/// What a literal text counts for, against 1 for a flag or a number. Text tells rows apart better.
const TEXT_WEIGHT: usize = 3;

/// The weight of a pattern's literal leaves, and of those that a value has too.
#[derive(Clone, Copy, Default)]
struct Likeness {
    shared: usize,
    total: usize,
}

impl Likeness {
    fn of(pattern: &Pattern, value: &Value) -> Likeness {
        let mut likeness = Likeness::default();
        likeness.add(pattern, Some(value));
        likeness
    }

    fn add(&mut self, pattern: &Pattern, value: Option<&Value>) {
        match pattern {
            Pattern::Scalar(expected) => self.add_leaf(1, value.is_some_and(|value| same(expected, value))),
            Pattern::Text(template) => {
                if let Some(text) = template.as_literal() {
                    self.add_leaf(TEXT_WEIGHT, value.and_then(Value::as_str) == Some(text));
                }
            }
            Pattern::Map { entries, .. } => {
                for (key, child) in entries {
                    self.add(child, key.as_literal().and_then(|key| value?.get(key)));
                }
            }
            Pattern::List(items, _) => {
                for (index, item) in items.iter().enumerate() {
                    self.add(item, value.and_then(|value| value.get(index)));
                }
            }
            _ => {}
        }
    }

    fn add_leaf(&mut self, weight: usize, is_shared: bool) {
        self.total += weight;
        if is_shared {
            self.shared += weight;
        }
    }
}

/// Whether `value` has every literal of `pattern`, and so differs from it only in ids and times.
pub(super) fn is_twin(pattern: &Pattern, value: &Value) -> bool {
    let Likeness { shared, total } = Likeness::of(pattern, value);
    shared == total && total >= TEXT_WEIGHT
}

impl<'p> Solver<'_, 'p> {
    /// Pairs the rows of an ordered list that is known to differ: those that fit where they stand, then
    /// those that fit elsewhere, then those that are alike.
    pub fn align(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        // The list is known to differ, so running out of budget here costs only a tidy report.
        let over_budget = self.over_budget.take();
        let buckets = self.buckets(items, values, Ambiguous::Unknown);
        let in_place = self.pair_in_place(items, values);
        let mut pairing = self.pair_greedily(items, values, &buckets, in_place);
        self.over_budget = over_budget;
        pair_the_similar(items, values, &mut pairing);
        pairing
    }

    /// Pairs the rows that fit where they stand: all such in lists of one length, else those at both ends.
    fn pair_in_place(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        let mut pairing = vec![None; items.len()];
        let mut pair = |item: usize, row: usize| {
            pairing[item] = self.fits(&items[item], &values[row]).then_some(row);
            pairing[item].is_some()
        };
        let shorter = items.len().min(values.len());
        let front =
            (0..shorter).take_while(|index| pair(*index, *index) || items.len() == values.len()).count();
        for back in 1..=shorter - front {
            if !pair(items.len() - back, values.len() - back) {
                break;
            }
        }
        pairing
    }
}

/// Pairs leftover rows that are alike, so that a changed field is reported and not two whole rows.
pub(super) fn pair_the_similar(items: &[Pattern], values: &[Value], pairing: &mut Pairing) {
    let mut taken = vec![false; values.len()];
    for row in pairing.iter().flatten() {
        taken[*row] = true;
    }
    let lone_items: Vec<_> = (0..items.len()).filter(|item| pairing[*item].is_none()).collect();
    let lone_rows: Vec<_> = (0..values.len()).filter(|row| !taken[*row]).collect();
    let mut alike = Vec::new();
    if lone_items.len() * lone_rows.len() <= MAX_PAIRS {
        for &item in &lone_items {
            for &row in &lone_rows {
                let Likeness { shared, total } = Likeness::of(&items[item], &values[row]);
                if shared * 2 > total {
                    let thousandths_unlike = (total - shared) * 1000 / total;
                    alike.push((thousandths_unlike, item.abs_diff(row), item, row));
                }
            }
        }
        alike.sort_unstable();
    }
    // The most alike go first. What is left is paired where it stands at the same distance from either end.
    let from_the_front = lone_items.iter().map(|&item| (item, item));
    let from_the_back =
        lone_items.iter().filter_map(|&item| Some((item, (item + values.len()).checked_sub(items.len())?)));
    let alike = alike.into_iter().map(|(_, _, item, row)| (item, row));
    for (item, row) in alike.chain(from_the_front).chain(from_the_back) {
        if pairing[item].is_none() && taken.get(row) == Some(&false) {
            pairing[item] = Some(row);
            taken[row] = true;
        }
    }
}
