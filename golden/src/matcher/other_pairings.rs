//! Pairing like rows in other ways, when an observation does not match.
//!
//! The solver takes the first pairing in which each row fits. The rest of the observation may need another: a
//! later field names one of the rows, or two ids that must differ have taken one value. Only holes with a basis
//! get this second chance, so a golden of format 1 gives the verdicts that it always gave.

use serde_json::Value;

use super::pairing::Pairing;
use super::solver::Solver;
use super::{Judgement, Learned, Matcher, Scene};
use crate::{Order, Pattern, Symbol};

/// How many other pairings are judged for one observation. Each changes one list.
const MAX_PAIRINGS: usize = 120;
/// A longer list keeps its first pairing.
const MAX_ROWS: usize = 50;
/// How many rows the search for other pairings may try in one list.
const MAX_TRIES: usize = 5000;

/// What a walk does about the pairings of unordered lists, which it numbers as it meets them.
pub(super) enum Pairings {
    /// It takes the solver's.
    First,
    /// It also collects those of each list that has several.
    Collect(Vec<(usize, Pairing)>),
    /// It takes this one for the list with this number.
    Use(usize, Pairing),
}

/// Whether `pattern` is a list whose pairing can matter to the rest of an observation.
pub(super) fn may_pair_anew(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::List(items, order) if *order != Order::Fixed && have_a_choice(items))
}

fn have_a_choice(items: &[Pattern]) -> bool {
    let mut has_basis = |pattern: &Pattern| pattern.own_holes().iter().any(|hole| hole.basis().is_some());
    items.len() <= MAX_ROWS && items.iter().any(|item| item.any(&mut has_basis))
}

/// A judgement with no difference under another pairing, and what is learned by it.
pub(super) fn pair_anew(
    pattern: &Pattern,
    observation: &Value,
    scene: &Scene,
    learned: &Learned,
    may_equal: &[Symbol],
) -> Option<(Judgement, Learned)> {
    let walk = |pairings| {
        let mut learned = learned.clone();
        let mut matcher = Matcher { pairings, ..Matcher::new(pattern, scene, &mut learned) };
        let judgement = matcher.judge_whole(pattern, observation, may_equal).ok()?;
        let pairings = matcher.pairings;
        Some((judgement, learned, pairings))
    };
    let (_, _, Pairings::Collect(all)) = walk(Pairings::Collect(Vec::new()))? else { return None };
    let judged = all.into_iter().filter_map(|(list, pairing)| walk(Pairings::Use(list, pairing)));
    judged.map(|(judgement, learned, _)| (judgement, learned)).find(|(it, _)| it.differences.is_empty())
}

impl<'p> Matcher<'_, 'p> {
    /// The pairing for the next unordered list of the walk.
    pub(super) fn pair(&mut self, items: &'p [Pattern], values: &[Value]) -> Pairing {
        self.unordered_lists += 1;
        match &mut self.pairings {
            Pairings::Use(list, pairing) if *list == self.unordered_lists => return pairing.clone(),
            Pairings::Collect(all) if values.len() <= MAX_ROWS && have_a_choice(items) => {
                let mut search = Search { values, chosen: Vec::new(), found: Vec::new(), tries: 0 };
                search.pair(&mut self.solver, items);
                if search.found.len() > 1 {
                    all.extend(search.found.into_iter().map(|pairing| (self.unordered_lists, pairing)));
                    all.truncate(MAX_PAIRINGS);
                }
            }
            _ => {}
        }
        self.solver.pair_in_any_order(items, values)
    }
}

/// The state of a search for all pairings of one list.
struct Search<'v> {
    values: &'v [Value],
    /// The rows of the items that are paired so far.
    chosen: Pairing,
    found: Vec<Pairing>,
    tries: usize,
}

impl Search<'_> {
    /// Pairs the remaining `items` in each way, and learns nothing.
    fn pair<'p>(&mut self, solver: &mut Solver<'_, 'p>, items: &'p [Pattern]) {
        let Some((item, others)) = items.split_first() else { return self.found.push(self.chosen.clone()) };
        let mut tried = Vec::new();
        for (row, value) in self.values.iter().enumerate() {
            if self.tries >= MAX_TRIES || self.found.len() >= MAX_PAIRINGS {
                return;
            } else if self.chosen.contains(&Some(row)) || tried.contains(&value) {
                continue;
            }
            tried.push(value);
            self.tries += 1;
            self.chosen.push(Some(row));
            solver.peek(|solver| {
                if solver.fits(item, value) {
                    self.pair(solver, others);
                }
            });
            self.chosen.pop();
        }
    }
}
