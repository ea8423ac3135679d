//! Lining up lists that differ, so that one missing row is one difference.

use serde_json::Value;

use super::Matcher;
use super::lists::Pairing;
use crate::value::same;
use crate::{DifferenceKind, Pattern};

/// The most pairs of leftover rows that are compared for likeness.
const MAX_PAIRS: usize = 250_000;

/// How many literal leaves of `pattern` `value` has too, and how many there are.
fn likeness(pattern: &Pattern, value: Option<&Value>) -> (usize, usize) {
    let add = |a: (usize, usize), b: (usize, usize)| (a.0 + b.0, a.1 + b.1);
    match pattern {
        Pattern::Scalar(expected) => (usize::from(value.is_some_and(|value| same(expected, value))), 1),
        Pattern::Text(template) => match template.as_literal() {
            // Text tells rows apart better than flags and counts do.
            Some(text) => (3 * usize::from(value.and_then(Value::as_str) == Some(text)), 3),
            None => (0, 0),
        },
        Pattern::Map { entries, .. } => {
            let entry = |(key, child): &(crate::Template, _)| {
                likeness(child, value.zip(key.as_literal()).and_then(|(v, k)| v.get(k)))
            };
            entries.iter().map(entry).fold((0, 0), add)
        }
        Pattern::List(items, _) => items
            .iter()
            .enumerate()
            .map(|(i, item)| likeness(item, value.and_then(|value| value.get(i))))
            .fold((0, 0), add),
        _ => (0, 0),
    }
}

/// Whether `value` has every literal of `pattern`, and so differs from it only in ids and times.
pub(super) fn is_twin(pattern: &Pattern, value: &Value) -> bool {
    let (shared, all) = likeness(pattern, Some(value));
    shared == all && all >= 3
}

/// Marks the longest run of partners that are in ascending order.
fn longest_ascending(pairing: &Pairing) -> Vec<bool> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; pairing.len()];
    for item in (0..pairing.len()).filter(|item| pairing[*item].is_some()) {
        let place = tails.partition_point(|tail| pairing[*tail] < pairing[item]);
        previous[item] = place.checked_sub(1).map(|place| tails[place]);
        if place == tails.len() { tails.push(item) } else { tails[place] = item }
    }
    let mut in_order = vec![false; pairing.len()];
    std::iter::successors(tails.last().copied(), |item| previous[*item])
        .for_each(|item| in_order[item] = true);
    in_order
}

impl<'p> Matcher<'_, 'p> {
    /// Reports how an ordered list that does not match differs. Always `false`.
    pub(super) fn misaligned(&mut self, items: &'p [Pattern], values: &[Value]) -> bool {
        let (reported, over_budget) = (self.judgement.differences.len(), self.over_budget.take());
        let (buckets, in_place) = (self.buckets(items, values, false), self.pair_in_place(items, values));
        let mut pairing = self.pair_greedily(items, values, &buckets, in_place);
        // The list is known to differ, so running out of budget here costs only a tidy report.
        self.over_budget = over_budget;
        self.pair_the_similar(items, values, &mut pairing);
        let in_order = longest_ascending(&pairing);
        if pairing.iter().zip(&in_order).any(|(partner, in_order)| partner.is_some() && !in_order) {
            let mut moved: Vec<_> =
                pairing.iter().enumerate().filter_map(|(item, row)| Some(((*row)?, item))).collect();
            let listed = |rows: &[(usize, usize)]| {
                let shown: Vec<_> = rows.iter().take(20).map(|(_, item)| item.to_string()).collect();
                format!("rows in the order {}{}", shown.join(", "), if rows.len() > 20 { ", …" } else { "" })
            };
            let expected = listed(&moved);
            moved.sort_unstable();
            let order: Value = moved.iter().map(|(_, item)| *item).collect();
            self.differ(DifferenceKind::Order, None, Some(&order), |_| (expected, listed(&moved)));
        }
        self.compare_rows(items, values, &pairing, true);
        if self.judgement.differences.len() == reported {
            self.differ(DifferenceKind::Order, None, None, |_| {
                ("the recorded rows".to_owned(), "other rows".to_owned())
            });
        }
        false
    }

    /// Pairs the rows that match where they stand: all such in lists of one length, else those at both ends.
    fn pair_in_place(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        let mut pairing = vec![None; items.len()];
        let mut pair = |item: usize, row: usize| {
            pairing[item] = self.trial(|matcher| matcher.walk(&items[item], &values[row])).then_some(row);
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

    /// Pairs leftover rows that are alike, so that a changed field is reported and not two whole rows.
    pub(super) fn pair_the_similar(&mut self, items: &[Pattern], values: &[Value], pairing: &mut Pairing) {
        let mut taken = vec![false; values.len()];
        pairing.iter().flatten().for_each(|row| taken[*row] = true);
        let lone_items: Vec<_> = (0..items.len()).filter(|item| pairing[*item].is_none()).collect();
        let lone_rows: Vec<_> = (0..values.len()).filter(|row| !taken[*row]).collect();
        let mut candidates = Vec::new();
        if lone_items.len() * lone_rows.len() <= MAX_PAIRS {
            for (item, row) in
                lone_items.iter().flat_map(|item| lone_rows.iter().map(move |row| (*item, *row)))
            {
                let (shared, all) = likeness(&items[item], Some(&values[row]));
                if shared * 2 > all {
                    candidates.push(((all - shared) * 1000 / all, item.abs_diff(row), item, row));
                }
            }
            candidates.sort_unstable();
        }
        let mut candidates: Vec<_> = candidates.into_iter().map(|(_, _, item, row)| (item, row)).collect();
        // What is left is paired by position, where it stands at the same distance from either end.
        candidates.extend(lone_items.iter().map(|item| (*item, *item)));
        candidates.extend(
            lone_items
                .iter()
                .filter_map(|item| Some((*item, (item + values.len()).checked_sub(items.len())?))),
        );
        for (item, row) in candidates {
            if pairing[item].is_none() && taken.get(row) == Some(&false) {
                (pairing[item], taken[row]) = (Some(row), true);
            }
        }
    }
}
