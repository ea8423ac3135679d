//! Why a leaf was frozen as it was.

use yardstick_golden::{Basis, Evidence, Golden, Hole, Order, Path, Pattern, Reading, describe_reading};
use yardstick_suite::{Step, Suite, Test};

use super::reasons;

/// One leaf of a golden, in words.
#[derive(Clone, Debug)]
pub struct Explanation<'s> {
    /// The step that gave it.
    pub step: &'s Step,
    /// Its place in the observation.
    pub path: String,
    /// As the golden spells it.
    pub frozen: String,
    /// It is frozen as it was.
    pub is_literal: bool,
    /// It is a guess, has several readings, or is noise.
    pub is_unsure: bool,
    /// What each hole or order means, and why.
    pub meanings: Vec<(String, String)>,
}

/// Whether `hole` is a guess, has several readings, or is noise.
pub(super) fn is_unsure(hole: &Hole) -> bool {
    hole.is_guess() || hole.definite().is_some_and(Reading::is_noise)
}

/// Why `hole` is there. `known` are the reasons that `record` gave for the holes of its leaf.
fn reason(hole: &Hole, known: Option<String>) -> String {
    let Some(basis) = hole.basis() else {
        return "a golden of format 1 does not say why; record it again".to_owned();
    };
    let usual = match basis {
        _ if hole.definite().is_none() => "no experiment told these readings apart",
        Basis::Bound => "it had this symbol's value in every pass",
        Basis::Sent => "it came from the run itself",
        Basis::Coloured => "it moved into its table's range when ids were coloured",
        Basis::Varied => "it changed between passes, or when its test ran again",
        Basis::Clock => "it followed the target's clock",
        Basis::Rule => "a rule says so",
        Basis::Constant => "it never changed, and is a secret",
        _ => "no experiment could tell",
    };
    format!("{} ({})", known.as_deref().unwrap_or(usual), basis.name())
}

/// Every leaf of `golden`, and every list whose order is not fixed.
pub fn explain<'s>(suite: &'s Suite, test: &'s Test, golden: &Golden) -> Vec<Explanation<'s>> {
    let reasons = reasons::load(suite, &test.id);
    let unchanged = match golden.evidence {
        Evidence::OneInstance => {
            "nothing suggested another reading; one instance cannot show what differs between instances"
        }
        Evidence::FreshInstances => "it was the same on every fresh instance",
        Evidence::ColouredIds => "it was the same on every fresh instance, also with coloured ids",
    };
    let mut explanations = Vec::new();
    for (step, frozen) in test.frozen_steps().zip(&golden.steps) {
        let view = frozen.pattern.view();
        let ruled: Vec<_> = suite
            .rules_of(step)
            .flat_map(|rule| rule.locate(&view).into_iter().map(move |path| (path, rule)))
            .collect();
        frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
            let rule = ruled
                .iter()
                .find(|(place, _)| path.0.starts_with(&place.0))
                .map(|(_, rule)| format!("the rule `{rule}`: {}", rule.reason));
            let hole = |hole: &Hole| {
                let known = reasons
                    .get(&reasons::place(&step.label, path))
                    .map(|whys| whys.iter().cloned().collect::<Vec<_>>().join("; or "));
                let meaning = hole.readings.iter().map(describe_reading).collect::<Vec<_>>().join(", or ");
                (meaning, reason(hole, known))
            };
            let because = |meaning: &str, why: &str| {
                vec![(meaning.to_owned(), rule.clone().unwrap_or_else(|| why.to_owned()))]
            };
            let mut meanings: Vec<_> = pattern.own_holes().into_iter().map(hole).collect();
            let is_literal = meanings.is_empty()
                && matches!(pattern, Pattern::Scalar(_) | Pattern::Text(_) | Pattern::Prose(_));
            match pattern {
                _ if is_literal => meanings = because("this literal", unchanged),
                Pattern::Typed(_) | Pattern::Ignored => {
                    meanings = because("not compared by value", "a rule says so")
                }
                Pattern::List(_, Order::Free) => {
                    meanings = because(
                        "these rows in any order",
                        "a query has no ORDER BY, or the rows changed places between passes",
                    )
                }
                Pattern::List(_, Order::Among) => {
                    meanings = because("these rows, among others", "a rule says so")
                }
                Pattern::List(_, Order::SortedBy { key, .. }) => {
                    meanings = because(
                        &format!("these rows sorted by {key}"),
                        "their order followed that field, which is volatile",
                    )
                }
                _ => {}
            }
            let is_unsure = pattern.own_holes().into_iter().any(is_unsure);
            let frozen = match pattern {
                Pattern::List(..) => "[…]".to_owned(),
                Pattern::Map { .. } => "{…}".to_owned(),
                Pattern::Prose(_) => "the page's text".to_owned(),
                leaf => leaf.to_json().to_string(),
            };
            explanations.extend((!meanings.is_empty()).then(|| Explanation {
                step,
                path: path.to_string(),
                frozen,
                is_literal,
                is_unsure,
                meanings,
            }));
        });
    }
    explanations
}
