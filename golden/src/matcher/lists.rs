//! Matching lists: in order, sorted by a field, or as multisets.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::buckets::Buckets;
use super::{Matcher, Step};
use crate::value::compare_keys;
use crate::{DifferenceKind, Order, Pattern};

/// So many rows with no partner can each be held against all others.
const FEW: usize = 8;

/// For each expected row, the actual row that it was paired with.
pub(super) type Pairing = Vec<Option<usize>>;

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
            let was_known = self.is_known_to_match;
            if items.len() != values.len() || !(was_known || items.len() == 1 || self.trial(in_order)) {
                return self.misaligned(items, values);
            }
            let pairing = (0..items.len()).map(Some).collect();
            let walk = |matcher: &mut Self| matcher.compare_rows(items, values, &pairing, true);
            return self.knowing(was_known || items.len() > 1, walk);
        }
        let mut pairing = self.pair_in_any_order(items, values);
        let matched = if self.in_trial {
            pairing.iter().all(Option::is_some)
        } else {
            self.pair_the_similar(items, values, &mut pairing);
            self.knowing(false, |matcher| {
                matcher.compare_rows(items, values, &pairing, *order != Order::Among)
            })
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
        for (row, value) in values
            .iter()
            .enumerate()
            .filter(|(row, _)| closed && !paired[*row])
            .take(super::MAX_DIFFERENCES + 1)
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
        let (mark, unpaired) = (self.trail.len(), || vec![None; items.len()]);
        // Where a value may be a constant or an id, it is nearly always as it was. That is quick to try.
        let hopeful = self.buckets(items, values, true);
        let hoped = self.pair_greedily(items, values, &hopeful, unpaired());
        let left = hoped.iter().filter(|partner| partner.is_none()).count();
        if left == 0 {
            return hoped;
        }
        self.undo(mark);
        let buckets = self.buckets(items, values, false);
        if left <= FEW && !self.may_pair(items, values, &buckets, &hoped) {
            return self.pair_greedily(items, values, &hopeful, unpaired());
        }
        let greedy = self.pair_greedily(items, values, &buckets, unpaired());
        if greedy.iter().all(Option::is_some) {
            return greedy;
        }
        // An early row may have taken the only partner of a later one.
        self.undo(mark);
        if self.may_pair(items, values, &buckets, &greedy)
            && let Some(pairing) = self.backtrack(items, values, &buckets)
        {
            return pairing;
        }
        self.pair_greedily(items, values, &buckets, unpaired())
    }

    /// Whether a search might find what `pairing` missed. It is futile if a row has no partner at all.
    fn may_pair(
        &mut self,
        items: &'p [Pattern],
        values: &[Value],
        buckets: &Buckets,
        pairing: &Pairing,
    ) -> bool {
        let mut demand = vec![0; buckets.rows.len()];
        buckets.of_item.iter().for_each(|bucket| demand[*bucket] += 1);
        demand.iter().zip(&buckets.rows).all(|(demand, rows)| *demand <= rows.len())
            && (0..items.len()).filter(|item| pairing[*item].is_none()).all(|item| {
                buckets.rows[buckets.of_item[item]]
                    .iter()
                    .any(|row| self.spend() && self.would_match(&items[item], &values[*row]))
            })
            && self.each_row_is_wanted(items, values, pairing)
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
        let mut taken: HashSet<_> = pairing.iter().flatten().copied().collect();
        let mut free: Vec<_> = buckets.rows.iter().cloned().map(VecDeque::from).collect();
        self.tries_left += 2 * items.len();
        // A row of which little is known must not take the only partner of another.
        let mut lone: Vec<_> = (0..items.len()).filter(|item| pairing[*item].is_none()).collect();
        lone.sort_by_key(|item| buckets.rows[buckets.of_item[*item]].len());
        for item in lone {
            let rows = &mut free[buckets.of_item[item]];
            while rows.pop_front_if(|row| taken.contains(row)).is_some() {}
            let position = rows.iter().position(|row| {
                !taken.contains(row)
                    && self.spend()
                    && self.trial(|matcher| matcher.walk(&items[item], &values[*row]))
            });
            pairing[item] = position.and_then(|position| rows.remove(position));
            taken.extend(pairing[item]);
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
}
