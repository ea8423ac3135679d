//! Comparing an observation with its pattern.
//!
//! The work has two halves. The [`Solver`] answers whether a value fits a pattern, learns symbols as it
//! goes, and can take that back; it pairs rows and keys, and never reports. The [`Matcher`] walks the
//! observation once, asks the solver what belongs to what, and reports each difference.

mod alignment;
mod buckets;
mod changes;
mod columns;
mod holes;
mod judgement;
mod keys;
mod learned;
mod location;
mod order;
mod other_pairings;
mod pairing;
#[cfg(test)]
mod properties;
mod prose;
mod relations;
mod solver;
mod templates;
#[cfg(test)]
mod tests;
mod walk;

use serde_json::Value;

pub use self::judgement::{Judgement, OverBudget};
pub use self::learned::{Learned, Scene};
pub(crate) use self::location::Spot;
use self::location::Step;
use self::other_pairings::{Pairings, may_pair_anew, pair_anew};
use self::solver::Solver;
use crate::describe::{Describer, excerpt};
use crate::{Difference, DifferenceKind, Path, Pattern, Sides, Symbol};

/// The most differences that one step reports.
const MAX_DIFFERENCES: usize = 1000;

/// Compares one observation with its pattern.
pub struct Matcher<'m, 'p> {
    solver: Solver<'m, 'p>,
    judgement: Judgement,
    /// What the holes matched, for the checks that need the whole observation.
    notes: holes::Notes,
    pairings: Pairings,
    /// How many lists in any order the walk has met.
    unordered_lists: usize,
}

impl std::fmt::Debug for Matcher<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Matcher").finish_non_exhaustive()
    }
}

impl<'m, 'p> Matcher<'m, 'p> {
    /// Whether each leaf of `value` matches. It stops at the first that does not, and learns nothing. What
    /// only a whole observation shows, such as two things with one id, is left to [`judge`](Self::judge).
    pub fn fits(pattern: &'p Pattern, value: &Value, scene: &'m Scene<'m>, learned: &'m mut Learned) -> bool {
        Solver::new(pattern, scene, learned).would_fit(pattern, value)
    }

    /// Lists the differences between `observation` and `pattern`, and adds the symbols that it finds to
    /// `learned`. Two symbols of one kind must have two values, unless one of them is in `may_equal`.
    pub fn judge(
        pattern: &'p Pattern,
        observation: &Value,
        scene: &'m Scene<'m>,
        learned: &'m mut Learned,
        may_equal: &[Symbol],
    ) -> Result<Judgement, OverBudget> {
        let before = pattern.any(&mut may_pair_anew).then(|| learned.clone());
        let judgement = Matcher::new(pattern, scene, learned).judge_whole(pattern, observation, may_equal)?;
        if !judgement.differences.is_empty()
            && let Some(before) = before
            && let Some((judgement, after)) = pair_anew(pattern, observation, scene, &before, may_equal)
        {
            *learned = after;
            return Ok(judgement);
        }
        Ok(judgement)
    }

    /// Walks `observation`, and then makes the checks that need all of it.
    fn judge_whole(
        &mut self,
        pattern: &'p Pattern,
        observation: &Value,
        may_equal: &[Symbol],
    ) -> Result<Judgement, OverBudget> {
        self.compare(pattern, observation);
        if let Some(path) = self.solver.over_budget.take() {
            return Err(OverBudget { path });
        }
        self.check_notes(may_equal);
        // A wrong status explains the rest, so it comes first.
        let status = Path::of("status");
        self.judgement.differences.sort_by_key(|difference| difference.path != status);
        Ok(std::mem::take(&mut self.judgement))
    }

    fn new(pattern: &'p Pattern, scene: &'m Scene<'m>, learned: &'m mut Learned) -> Self {
        Matcher {
            solver: Solver::new(pattern, scene, learned),
            judgement: Judgement::default(),
            notes: holes::Notes::default(),
            pairings: Pairings::First,
            unordered_lists: 0,
        }
    }

    /// Runs `inner` one step further down.
    fn at(&mut self, step: Step<'p>, inner: impl FnOnce(&mut Self)) {
        self.solver.here.push(step);
        inner(self);
        self.solver.here.pop();
    }

    /// Reports a difference at the current place. `words` gives what was expected and what came.
    fn report(
        &mut self,
        kind: DifferenceKind,
        frozen: Option<&Pattern>,
        seen: Option<&Value>,
        words: impl FnOnce(&Describer) -> (String, String),
    ) {
        let count = self.judgement.differences.len();
        if count < MAX_DIFFERENCES {
            let (path, (expected, actual)) = (self.solver.here.path(), words(&self.solver.describer()));
            let sides = Sides { frozen: frozen.map(Pattern::to_json), seen: seen.cloned() };
            let sides = (frozen.is_some() || seen.is_some()).then(|| sides.into());
            self.judgement.spots.extend(self.solver.here.spot().map(|spot| (count, spot)));
            self.judgement.differences.push(Difference { path, kind, expected, actual, sides });
        } else if count == MAX_DIFFERENCES {
            // It has no sides, so accepting all the others does not let the rest through.
            self.report_in_words(
                self.solver.here.path(),
                format!("at most the limit of {MAX_DIFFERENCES} differences in one step"),
                "more from here on; a rule can free many rows at once".into(),
            );
        }
    }

    /// Says which `items` of the current list or text the latest difference is about.
    fn narrow_spot(&mut self, items: std::ops::Range<usize>) {
        let latest = self.judgement.differences.len().saturating_sub(1);
        if let Some(spot) = self.judgement.spots.get_mut(&latest) {
            spot.items.get_or_insert(items);
        }
    }

    fn report_missing(&mut self, pattern: &Pattern) {
        self.report(DifferenceKind::Missing, Some(pattern), None, |words| {
            (words.expected(pattern), "nothing".to_owned())
        });
    }

    /// Reports a difference that no single value shows, and that therefore cannot be accepted.
    fn report_in_words(&mut self, path: Path, expected: String, actual: String) {
        let difference = Difference::in_words(path, DifferenceKind::Changed, expected, excerpt(actual));
        self.judgement.differences.push(difference);
    }
}
