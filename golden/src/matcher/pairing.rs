//! Pairing the rows of a list that may come in any order.
//!
//! An *item* is a row of the pattern, and a *row* is one of the observation.

use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::buckets::{Ambiguous, Buckets};
use super::solver::{Checkpoint, Solver};
use crate::Pattern;
use crate::value::compare_keys;

/// Up to this many items with no partner are cheap to try against every row.
const FEW: usize = 8;

/// For each item, the row that it was paired with.
pub(super) type Pairing = Vec<Option<usize>>;

/// The values of `key` in the first two neighbouring rows that are not sorted by it.
pub(super) fn first_out_of_order<'v>(
    rows: &'v [Value],
    key: &str,
    descending: bool,
) -> Option<[&'v Value; 2]> {
    let wrong = if descending { Ordering::Less } else { Ordering::Greater };
    let keys: Vec<_> = rows.iter().filter_map(|row| row.get(key)).collect();
    keys.windows(2).map(|pair| [pair[0], pair[1]]).find(|[a, b]| compare_keys(a, b) == Some(wrong))
}

impl<'p> Solver<'_, 'p> {
    /// Pairs as many items as fit a row, and keeps the symbols that those pairs teach.
    pub fn pair_in_any_order(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        let (start, unpaired) = (self.checkpoint(), || vec![None; items.len()]);
        // A value that may be a constant or an id is nearly always as it was recorded. Assuming so keeps the
        // buckets small.
        let narrow = self.buckets(items, values, Ambiguous::AsRecorded);
        let first_try = self.pair_greedily(items, values, &narrow, unpaired());
        let left = first_try.iter().filter(|partner| partner.is_none()).count();
        if left == 0 {
            return first_try;
        }
        self.undo(start);
        let buckets = self.buckets(items, values, Ambiguous::Unknown);
        if left <= FEW && !self.may_pair_all(items, values, &buckets, &first_try) {
            return self.pair_greedily(items, values, &narrow, unpaired());
        }
        let greedy = self.pair_greedily(items, values, &buckets, unpaired());
        if greedy.iter().all(Option::is_some) {
            return greedy;
        }
        // An early item may have taken the only partner of a later one.
        self.undo(start);
        if self.may_pair_all(items, values, &buckets, &greedy)
            && let Some(pairing) = self.backtrack(items, values, &buckets)
        {
            return pairing;
        }
        self.pair_greedily(items, values, &buckets, unpaired())
    }

    /// Whether a search might pair what `pairing` left alone. It cannot if an item or a row fits nothing.
    fn may_pair_all(
        &mut self,
        items: &'p [Pattern],
        values: &[Value],
        buckets: &Buckets,
        pairing: &Pairing,
    ) -> bool {
        let mut lone_items = (0..items.len()).filter(|item| pairing[*item].is_none());
        let paired: HashSet<_> = pairing.iter().flatten().collect();
        let mut lone_rows = (0..values.len()).filter(|row| !paired.contains(row));
        let has_rows_to_spare = items.len() < values.len();
        let mut would_fit =
            |item: usize, row: usize| self.spend_a_try() && self.would_fit(&items[item], &values[row]);
        buckets.have_enough_rows()
            && lone_items.all(|item| buckets.rows_for(item).iter().any(|row| would_fit(item, *row)))
            && (has_rows_to_spare || lone_rows.all(|row| (0..items.len()).any(|item| would_fit(item, row))))
    }

    /// Takes one try from the budget, and says whether there was one.
    fn spend_a_try(&mut self) -> bool {
        if self.tries_left == 0 {
            self.over_budget.get_or_insert_with(|| self.here.path());
            return false;
        }
        self.tries_left -= 1;
        true
    }

    /// Gives each item that `pairing` leaves alone the first free row that fits it.
    pub fn pair_greedily(
        &mut self,
        items: &'p [Pattern],
        values: &[Value],
        buckets: &Buckets,
        mut pairing: Pairing,
    ) -> Pairing {
        let mut taken: HashSet<_> = pairing.iter().flatten().copied().collect();
        let mut free: Vec<_> = buckets.rows.iter().cloned().map(VecDeque::from).collect();
        self.tries_left += 2 * items.len();
        // Items with few candidates go first, so that a vague one does not take the only partner of another.
        let mut lone: Vec<_> = (0..items.len()).filter(|item| pairing[*item].is_none()).collect();
        lone.sort_by_key(|item| buckets.rows_for(*item).len());
        for item in lone {
            let rows = &mut free[buckets.of_item[item]];
            while rows.pop_front_if(|row| taken.contains(row)).is_some() {}
            let position = rows.iter().position(|row| {
                !taken.contains(row) && self.spend_a_try() && self.fits(&items[item], &values[*row])
            });
            pairing[item] = position.and_then(|position| rows.remove(position));
            taken.extend(pairing[item]);
        }
        pairing
    }

    /// Searches depth first for a pairing of all items, within the budget.
    fn backtrack(&mut self, items: &'p [Pattern], values: &[Value], buckets: &Buckets) -> Option<Pairing> {
        struct Choice {
            row: usize,
            /// The row's position among the item's candidates.
            candidate: usize,
            before: Checkpoint,
        }
        let start = self.checkpoint();
        let mut taken = vec![false; values.len()];
        let mut choices: Vec<Choice> = Vec::new();
        let mut next_candidate = 0;
        while let Some(item) = items.get(choices.len()) {
            let (rows, before) = (buckets.rows_for(choices.len()), self.checkpoint());
            let mut candidates = rows.iter().copied().enumerate().skip(next_candidate);
            let found = candidates
                .find(|(_, row)| !taken[*row] && self.spend_a_try() && self.fits(item, &values[*row]));
            if let Some((candidate, row)) = found {
                taken[row] = true;
                next_candidate = 0;
                choices.push(Choice { row, candidate, before });
            } else if self.over_budget.is_none()
                && let Some(last) = choices.pop()
            {
                taken[last.row] = false;
                next_candidate = last.candidate + 1;
                self.undo(last.before);
            } else {
                self.undo(start);
                return None;
            }
        }
        Some(choices.iter().map(|choice| Some(choice.row)).collect())
    }
}
