//! Which mutants the legacy app might give itself on another run, so that nothing may kill them.

use yardstick_golden::{Basis, Hole, Order, Pattern, Reading};

use super::operators::Operator;
use super::sites::Site;

/// Why a mutant that passed is no survivor. The later is the weaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Excuse {
    /// The legacy app was seen to vary there.
    Varied,
    /// The hole has no basis, and its one reading stands for something that varies.
    Assumed,
}

/// The excuse for another text in `hole`.
fn of_hole(hole: &Hole) -> Option<Excuse> {
    match (hole.basis(), hole.definite()?) {
        (Some(Basis::Coloured | Basis::Varied | Basis::Clock), _) => Some(Excuse::Varied),
        (None, Reading::Symbol { symbol, .. }) if symbol.is_generated() => Some(Excuse::Assumed),
        (None, Reading::Any(_) | Reading::Time(_) | Reading::Elapsed { .. } | Reading::Age(_)) => {
            Some(Excuse::Assumed)
        }
        _ => None,
    }
}

/// The excuse for the mutant of `site`, which changed the text of `holes`. `has_accepted` says that the step
/// passes only by an accepted difference.
pub(super) fn excuse(site: &Site, operator: Operator, holes: &[Hole], has_accepted: bool) -> Option<Excuse> {
    let has = |test: fn(&&Pattern) -> bool| site.patterns.iter().any(test);
    let of_holes =
        || holes.iter().try_fold(Excuse::Varied, |weakest, hole| Some(weakest.max(of_hole(hole)?)));
    match operator {
        Operator::Value if !holes.is_empty() => of_holes(),
        Operator::DropKey if has(|it| matches!(it, Pattern::Optional(_))) => Some(Excuse::Varied),
        Operator::SwapRows if has(|it| matches!(it, Pattern::List(_, order) if *order != Order::Fixed)) => {
            Some(Excuse::Varied)
        }
        // Rows trade places in a fixed list only if they differ in nothing but their holes and inner order.
        Operator::SwapRows if !has_accepted && has(|it| matches!(it, Pattern::List(..))) => of_holes(),
        _ => None,
    }
}
