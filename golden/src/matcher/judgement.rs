//! What the matcher gives back.

use std::collections::HashMap;

use super::Spot;
use super::solver::BUDGET;
use crate::{Difference, Hole, Path, Pattern, Symbol, Template};

/// The search for an order of a list's rows ran out of budget, so there is no verdict.
#[derive(Debug, thiserror::Error)]
#[error(
    "matching the rows of {path} in any order ran out of its budget of {BUDGET} tries; give the read an order"
)]
pub struct OverBudget {
    /// The list.
    pub path: Path,
}

/// Names one hole of a pattern.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct HolePlace {
    /// At each level from the root, the position of the row or entry that leads to it.
    pub positions: Vec<usize>,
    /// Which line of a page's text, or which key of a map, holds it; 0 in a string or a number.
    pub template: usize,
    /// Which hole of that template it is.
    pub hole: usize,
}

/// The result of matching one observation.
#[derive(Debug, Default)]
pub struct Judgement {
    /// Empty if the observation matches. A wrong status comes first.
    pub differences: Vec<Difference>,
    /// The symbols that had the value of another; each has a difference too.
    pub collisions: Vec<Symbol>,
    /// For each ambiguous hole that matched, which of its readings held.
    pub(super) held: HashMap<HolePlace, Vec<bool>>,
    /// By the number of each difference in the body, where it is. A wrong status moves those numbers.
    pub(super) spots: HashMap<usize, Spot>,
    pub(super) fresh: Vec<(Symbol, String, Path)>,
}

impl Judgement {
    pub(crate) fn spot(&self, difference: usize) -> Option<&Spot> {
        self.spots.get(&difference)
    }

    /// Whether the step had more differences than are reported, so that some of any aspect may be left out.
    pub fn is_cut_short(&self) -> bool {
        self.differences.len() > super::MAX_DIFFERENCES
    }

    /// The tokens in the observation that the app makes anew each time, each with its value and place. No
    /// other test may get one of them.
    pub fn fresh_tokens(&self) -> &[(Symbol, String, Path)] {
        &self.fresh
    }

    /// Drops the readings that did not hold from `pattern`, which must equal the one that was judged.
    pub fn narrow(&self, pattern: &mut Pattern) {
        if !self.held.is_empty() {
            self.narrow_at(pattern, &mut Vec::new());
        }
    }

    fn narrow_at(&self, pattern: &mut Pattern, positions: &mut Vec<usize>) {
        match pattern {
            Pattern::Number(_) | Pattern::Text(_) => {
                pattern.edit_own_holes(|number, hole| self.narrow_hole(hole, positions, 0, number));
            }
            Pattern::Prose(lines) => self.narrow_templates(lines.iter_mut(), positions),
            Pattern::List(items, _) => self.narrow_children(items.iter_mut(), positions),
            Pattern::Map { entries, .. } => {
                self.narrow_templates(entries.iter_mut().map(|(key, _)| key), positions);
                self.narrow_children(entries.iter_mut().map(|(_, child)| child), positions);
            }
            Pattern::Encoded(_, inner) | Pattern::Optional(inner) => self.narrow_at(inner, positions),
            Pattern::Scalar(_) | Pattern::Typed(_) | Pattern::Ignored => {}
        }
    }

    fn narrow_children<'p>(
        &self,
        children: impl Iterator<Item = &'p mut Pattern>,
        positions: &mut Vec<usize>,
    ) {
        for (position, child) in children.enumerate() {
            positions.push(position);
            self.narrow_at(child, positions);
            positions.pop();
        }
    }

    fn narrow_templates<'p>(&self, templates: impl Iterator<Item = &'p mut Template>, positions: &[usize]) {
        for (position, template) in templates.enumerate() {
            template.edit_holes(|number, hole| self.narrow_hole(hole, positions, position, number));
        }
    }

    fn narrow_hole(&self, hole: &mut Hole, positions: &[usize], template: usize, number: usize) {
        if let Some(held) =
            self.held.get(&HolePlace { positions: positions.to_vec(), template, hole: number })
        {
            let mut held = held.iter();
            hole.readings.retain(|_| held.next().is_none_or(|held| *held));
        }
    }
}
