//! Matching lists: in order, sorted by a field, or as multisets.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::{Matcher, Step};
use crate::value::{compare_keys, text_of};
use crate::{DifferenceKind, Order, Pattern, Reading};

/// For each expected row, the actual row that it was paired with.
pub(super) type Pairing = Vec<Option<usize>>;

/// The actual rows that could be each expected row, judged by the leaves whose values are known.
pub(super) struct Buckets {
    of_item: Vec<usize>,
    rows: Vec<Vec<usize>>,
}

impl<'p> Matcher<'_, 'p> {
    pub(super) fn list(&mut self, items: &'p [Pattern], order: &Order, values: &[Value]) -> bool {
        if self.in_trial && *order != Order::Among && items.len() != values.len() {
            return false;
        }
        if *order == Order::Fixed {
            let in_order =
                |matcher: &mut Self| items.iter().zip(values).all(|(item, value)| matcher.walk(item, value));
            if self.in_trial {
                return in_order(self);
            }
            let mark = self.trail.len();
            let pairing = if items.len() == values.len() && (items.len() == 1 || self.trial(in_order)) {
                (0..items.len()).map(Some).collect()
            } else {
                self.undo(mark);
                return self.misaligned(items, values);
            };
            return self.compare_rows(items, values, &pairing, true);
        }
        let mut pairing = self.pair_in_any_order(items, values);
        let matched = if self.in_trial {
            pairing.iter().all(Option::is_some)
        } else {
            self.pair_the_similar(items, values, &mut pairing);
            self.compare_rows(items, values, &pairing, *order != Order::Among)
        };
        match order {
            Order::SortedBy { key, descending } => self.check_sorted(values, key, *descending) && matched,
            _ => matched,
        }
    }

    /// Walks each pair, and reports the rows that have no partner.
    pub(super) fn compare_rows(
        &mut self,
        items: &'p [Pattern],
        values: &[Value],
        pairing: &Pairing,
        closed: bool,
    ) -> bool {
        let mut matched = true;
        let mut paired = vec![false; values.len()];
        for (index, (item, partner)) in items.iter().zip(pairing).enumerate() {
            matched &= match *partner {
                Some(row) => {
                    paired[row] = true;
                    self.at(Step::Index(row), |matcher| matcher.walk(item, &values[row]))
                }
                None => self.at(Step::Index(index), |matcher| matcher.missing(item)),
            };
        }
        for (row, value) in
            values.iter().enumerate().filter(|(row, _)| closed && !paired[*row]).take(super::MAX_DIFFERENCES)
        {
            let is_twin = items.iter().take(200).any(|item| super::alignment::is_twin(item, value));
            let kind = if is_twin { DifferenceKind::Twin } else { DifferenceKind::Extra };
            matched = self.at(Step::Index(row), |matcher| {
                matcher.differ(kind, None, Some(value), |words| {
                    ("no such row".to_owned(), words.actual(value, None))
                })
            });
        }
        matched
    }

    fn check_sorted(&mut self, values: &[Value], key: &str, descending: bool) -> bool {
        let wrong = if descending { Ordering::Less } else { Ordering::Greater };
        let keys: Vec<_> = values.iter().filter_map(|row| row.get(key)).collect();
        let Some(pair) = keys.windows(2).find(|pair| compare_keys(pair[0], pair[1]) == Some(wrong)) else {
            return true;
        };
        let direction = if descending { "descending" } else { "ascending" };
        self.differ(DifferenceKind::Order, None, None, |_| {
            (format!("rows sorted by {key}, {direction}"), format!("{} before {}", pair[0], pair[1]))
        })
    }

    /// Pairs as many rows as match exactly, and keeps what those pairs teach.
    fn pair_in_any_order(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        let buckets = self.buckets(items, values);
        let mark = self.trail.len();
        let greedy = self.pair_greedily(items, values, &buckets, vec![None; items.len()]);
        if greedy.iter().all(Option::is_some) {
            return greedy;
        }
        // An early row may have taken the only partner of a later one. Searching is futile if a row has none.
        self.undo(mark);
        let mut demand = vec![0; buckets.rows.len()];
        buckets.of_item.iter().for_each(|bucket| demand[*bucket] += 1);
        let possible = demand.iter().zip(&buckets.rows).all(|(demand, rows)| *demand <= rows.len())
            && (0..items.len()).filter(|item| greedy[*item].is_none()).all(|item| {
                buckets.rows[buckets.of_item[item]]
                    .iter()
                    .any(|row| self.spend() && self.would_match(&items[item], &values[*row]))
            })
            && self.each_row_is_wanted(items, values, &greedy);
        if possible && let Some(pairing) = self.backtrack(items, values, &buckets) {
            return pairing;
        }
        self.pair_greedily(items, values, &buckets, vec![None; items.len()])
    }

    /// Whether each row that is left over could be some expected row, as it must if none is to spare.
    fn each_row_is_wanted(&mut self, items: &'p [Pattern], values: &[Value], pairing: &Pairing) -> bool {
        let paired: HashSet<_> = pairing.iter().flatten().collect();
        let mut left_over = (0..values.len()).filter(|row| !paired.contains(row));
        items.len() < values.len()
            || left_over
                .all(|row| items.iter().any(|item| self.spend() && self.would_match(item, &values[row])))
    }

    fn spend(&mut self) -> bool {
        if self.tries_left == 0 {
            self.over_budget = self.over_budget.take().or_else(|| Some(self.path()));
            return false;
        }
        self.tries_left -= 1;
        true
    }

    /// Gives each expected row that `pairing` leaves alone the first free row that matches it.
    pub(super) fn pair_greedily(
        &mut self,
        items: &'p [Pattern],
        values: &[Value],
        buckets: &Buckets,
        mut pairing: Pairing,
    ) -> Pairing {
        let taken: HashSet<_> = pairing.iter().flatten().copied().collect();
        let free = |rows: &Vec<usize>| rows.iter().copied().filter(|row| !taken.contains(row)).collect();
        let mut free: Vec<VecDeque<_>> = buckets.rows.iter().map(free).collect();
        self.tries_left += 2 * items.len();
        for ((item, bucket), partner) in items.iter().zip(&buckets.of_item).zip(&mut pairing) {
            if partner.is_none() {
                let rows = &mut free[*bucket];
                let position = rows
                    .iter()
                    .position(|row| self.spend() && self.trial(|matcher| matcher.walk(item, &values[*row])));
                *partner = position.and_then(|position| rows.remove(position));
            }
        }
        pairing
    }

    fn backtrack(&mut self, items: &'p [Pattern], values: &[Value], buckets: &Buckets) -> Option<Pairing> {
        let start = self.trail.len();
        let mut taken = vec![false; values.len()];
        // For each row paired so far: its place in its bucket, and the trail's length before it.
        let mut chosen: Vec<(usize, usize)> = Vec::new();
        let mut from = 0;
        while let Some(item) = items.get(chosen.len()) {
            let (rows, mark) = (&buckets.rows[buckets.of_item[chosen.len()]], self.trail.len());
            let place = (from..rows.len()).find(|place| {
                !taken[rows[*place]]
                    && self.spend()
                    && self.trial(|matcher| matcher.walk(item, &values[rows[*place]]))
            });
            if let Some(place) = place {
                (taken[rows[place]], from) = (true, 0);
                chosen.push((place, mark));
                continue;
            }
            let Some((place, mark)) = chosen.pop().filter(|_| self.over_budget.is_none()) else {
                self.undo(start);
                return None;
            };
            (taken[buckets.rows[buckets.of_item[chosen.len()]][place]], from) = (false, place + 1);
            self.undo(mark);
        }
        Some(
            chosen
                .iter()
                .zip(&buckets.of_item)
                .map(|((place, _), bucket)| Some(buckets.rows[*bucket][*place]))
                .collect(),
        )
    }

    /// The text that a leaf must have, if that is known already.
    fn known_text<'k>(&'k self, pattern: &'k Pattern) -> Option<Cow<'k, str>> {
        let hole = match pattern {
            Pattern::Scalar(value) => return Some(bucket_text(value)),
            Pattern::Text(template) if template.as_literal().is_some() => {
                return template.as_literal().map(Cow::from);
            }
            Pattern::Text(template) => template.as_hole()?,
            Pattern::Number(hole) => hole,
            _ => return None,
        };
        match hole.definite()? {
            Reading::Symbol { symbol, form: crate::Form::Plain, .. } => {
                self.learned.value(self.scene, symbol)
            }
            _ => None,
        }
    }

    pub(super) fn buckets(&self, items: &[Pattern], values: &[Value]) -> Buckets {
        fn leaf<'p>(pattern: &'p Pattern, keys: &[&str]) -> Option<&'p Pattern> {
            keys.iter().try_fold(pattern, |pattern, key| pattern.get(key))
        }
        let mut columns = Vec::new();
        items.iter().take(1).for_each(|first| leaf_keys(first, &mut Vec::new(), &mut columns));
        columns.retain(|keys| {
            items.iter().all(|item| leaf(item, keys).is_some_and(|leaf| self.known_text(leaf).is_some()))
        });
        let mut numbers = HashMap::new();
        let bucket = |item| {
            let key: Vec<_> =
                columns.iter().map(|keys| leaf(item, keys).and_then(|leaf| self.known_text(leaf))).collect();
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        let of_item = items.iter().map(bucket).collect();
        let mut rows = vec![Vec::new(); numbers.len()];
        for (row, value) in values.iter().enumerate() {
            let text =
                |keys: &Vec<&str>| keys.iter().try_fold(value, |value, key| value.get(key)).map(bucket_text);
            if let Some(bucket) = numbers.get(&columns.iter().map(text).collect::<Vec<_>>()) {
                rows[*bucket].push(row);
            }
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
