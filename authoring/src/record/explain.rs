//! Why a leaf was frozen as it was.
//!
//! A golden holds no run metadata, so the evidence is kept in the suite's output folder. Where that is
//! missing, as in a fresh checkout, the reason is the one that goes with the reading.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use yardstick_golden::{Evidence, Golden, Hole, Order, Path, Pattern, Reading, describe_reading};
use yardstick_suite::{OUTPUT_DIR, Step, Suite, Test, golden_file};

use crate::Recording;

/// One leaf of a golden, in words.
#[derive(Clone, Debug)]
pub struct Explanation<'s> {
    pub step: &'s Step,
    pub path: String,
    /// As the golden spells it.
    pub frozen: String,
    pub is_literal: bool,
    /// It is ambiguous, or noise.
    pub is_unsure: bool,
    /// What each hole or order means, and why.
    pub meanings: Vec<(String, String)>,
}

/// Reasons by step, path and reading.
pub(crate) type Reasons = BTreeMap<String, BTreeSet<String>>;

fn evidence_file(suite: &Suite, test: &str) -> PathBuf {
    suite.root.join(OUTPUT_DIR).join("evidence").join(golden_file(test))
}

fn key(step: usize, path: &Path, hole: &Hole) -> String {
    format!(
        "{step} {} {:?}",
        path.general(),
        hole.readings.iter().map(Reading::class).collect::<BTreeSet<_>>()
    )
}

pub(crate) fn reasons(golden: &Golden) -> Reasons {
    let mut reasons = Reasons::new();
    for (number, step) in golden.steps.iter().enumerate() {
        step.pattern.walk(&mut Path::default(), &mut |path, pattern| {
            for hole in pattern.own_holes() {
                reasons.entry(key(number, path, hole)).or_default().insert(hole.why.to_owned());
            }
        });
    }
    reasons
}

pub(crate) fn keep_evidence(suite: &Suite, recording: &Recording) -> std::io::Result<()> {
    for (test, reasons) in recording.goldens.iter().filter_map(|it| recording.reasons.get_key_value(&it.test))
    {
        let file = evidence_file(suite, test);
        file.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(file, serde_json::to_vec(reasons)?)?;
    }
    Ok(())
}

fn usual_reason(hole: &Hole, evidence: Evidence) -> &'static str {
    match hole.definite() {
        None => "each of these readings had evidence, and no pass ruled one out",
        Some(Reading::Symbol { shape: Some(shape), .. }) if shape.is_random() => {
            "it is random, and kept this shape"
        }
        Some(Reading::Symbol { .. }) if evidence == Evidence::ColouredIds => {
            "it had this symbol's value in every pass, also with coloured ids"
        }
        Some(Reading::Symbol { .. }) => {
            "it had this symbol's value in every pass, in a place that holds such values"
        }
        Some(Reading::Origin(..)) => "it is the target's own address",
        Some(Reading::Any(_)) => "it changes by itself, and nothing explains how",
        Some(_) => "it followed the target's clock",
    }
}

/// Every leaf of `golden`, and every list whose order is not fixed.
pub fn explain<'s>(suite: &'s Suite, test: &'s Test, golden: &Golden) -> Vec<Explanation<'s>> {
    let reasons: Reasons = std::fs::read(evidence_file(suite, &test.id))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let unchanged = match golden.evidence {
        Evidence::OneInstance => {
            "nothing suggested another reading; one instance cannot show what differs between instances"
        }
        Evidence::FreshInstances => "it was the same on every fresh instance",
        Evidence::ColouredIds => "it was the same on every fresh instance, also with coloured ids",
    };
    let mut explanations = Vec::new();
    for (number, (step, frozen)) in test.frozen_steps().zip(&golden.steps).enumerate() {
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
                    .get(&key(number, path, hole))
                    .map(|whys| whys.iter().cloned().collect::<Vec<_>>().join("; or "));
                let meaning = hole.readings.iter().map(describe_reading).collect::<Vec<_>>().join(", or ");
                (meaning, known.unwrap_or_else(|| usual_reason(hole, golden.evidence).to_owned()))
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
            let is_unsure =
                pattern.own_holes().iter().any(|hole| hole.definite().is_none_or(Reading::is_noise));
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
