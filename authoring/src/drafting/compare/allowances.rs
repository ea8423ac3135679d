//! What the suite allows a rewrite, carried over from its own tests to new ones.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use yardstick_golden::{Aspect, Golden, Layout, Severity};
use yardstick_guards::{Accepted, AcceptedFilter};
use yardstick_history::{AcceptedDifference, step_name, with_row_names};
use yardstick_runtime::{Finding, Intended, Judged, Review, TestResult, Verdict};
use yardstick_suite::{Call, Step, Suite, SuiteError, Test, glob_matches};

use crate::drafting::trying::sequence::Sequence;

/// An accepted difference, with the step that it was accepted for. One in a layout has no step.
struct Pin<'s> {
    entry: AcceptedDifference,
    step: Option<&'s Step>,
}

pub(crate) struct Allowances<'s> {
    intended: Intended,
    pins: Vec<Pin<'s>>,
    /// The file of accepted differences, with no entry in it.
    blank: Accepted,
    /// The suite's layouts, if a difference in them fails nothing.
    free_layouts: Vec<Layout>,
}

/// The label that `step` would have with no name.
fn plain_label(step: &Step) -> String {
    match step.call() {
        Some(Call::Http { method, path, .. }) => format!("{method} {}", path.source),
        Some(Call::Rpc { method, .. }) => format!("rpc {}", method.source),
        Some(Call::Graphql { query, .. }) => format!("graphql {}", query.source),
        Some(Call::Submit { form, .. }) => format!("submit {}", form.source),
        None => step.label.clone(),
    }
}

/// Adds to the globs under `key` of `entry` each name among `heirs` that has a forebear which they match.
fn widen<'h>(entry: &mut Value, key: &str, heirs: impl Iterator<Item = (&'h str, String)>) {
    let Some(given) = entry.get_mut(key) else { return };
    let globs = given.as_array().cloned().unwrap_or_else(|| vec![given.clone()]);
    let is_meant = |name: &str| globs.iter().filter_map(Value::as_str).any(|glob| glob_matches(glob, name));
    let more: BTreeSet<_> = heirs.filter(|(_, forebear)| is_meant(forebear)).map(|(name, _)| name).collect();
    *given = globs.iter().cloned().chain(more.into_iter().map(Value::from)).collect();
}

/// What `step` asks for, whichever things it is about.
fn request_of(step: &Step) -> String {
    let text = plain_label(step);
    let general = |segment| if str::contains(segment, "${") { "{}" } else { segment };
    text.split('?').next().unwrap_or_default().split('/').map(general).collect::<Vec<_>>().join("/")
}

impl Pin<'_> {
    /// Whether it speaks of `step`. A status is often a matter of who asks, so that must be the same too.
    fn is_about(&self, step: &Step) -> bool {
        self.step.is_none_or(|own| {
            request_of(own) == request_of(step)
                && (self.entry.path != "status" || own.actor.name == step.actor.name)
        })
    }
}

/// The path of `finding` with its rows named, as an entry may have it.
fn named_path(finding: &Finding, review: &Review, golden: &Golden) -> Option<String> {
    let index = finding.step_number - 1;
    let frozen = golden.steps.get(review.test.steps[..index].iter().filter(|it| it.is_frozen()).count())?;
    let seen = review.run.steps.get(index)?.observation.as_deref()?;
    Some(with_row_names(&finding.difference.path, &frozen.pattern, seen))
}

impl<'s> Allowances<'s> {
    pub fn load(suite: &'s Suite) -> Result<Self, SuiteError> {
        let mut blank = Accepted::load(&suite.root)?;
        let pin = |entry: AcceptedDifference| {
            if entry.test == Layout::TEST {
                return Some(Pin { entry, step: None });
            }
            let test = suite.all_tests().find(|test| test.id == entry.test)?;
            let mut steps = test.steps.iter().enumerate();
            let (_, step) = steps.find(|(index, step)| step_name(test, *index, &step.label) == entry.step)?;
            Some(Pin { entry, step: Some(step) })
        };
        let entries = std::mem::take(&mut blank.accepted).into_iter().flat_map(|it| it.differences);
        let is_gated = suite.contract().severity(Aspect::Layout) == Severity::Gate;
        Ok(Allowances {
            intended: Intended::load(&suite.root)?,
            pins: entries.filter_map(pin).collect(),
            free_layouts: if is_gated { Vec::new() } else { suite.layouts() },
            blank,
        })
    }

    /// The intended differences for `tests`, each of which is made of its sequence. An entry for some tests also holds
    /// for what stems from them, and one for some steps also where a new step has a name.
    pub fn intended(&self, tests: &[(&Test, &Sequence)]) -> Result<Intended, SuiteError> {
        let mut entries = Vec::new();
        for own in self.intended.iter() {
            let mut entry = own.definition.clone();
            entry["reason"] = own.reason.into();
            let sources = tests.iter().flat_map(|(test, sequence)| {
                sequence.links.iter().map(|link| (test.id.as_str(), link.source.clone()))
            });
            widen(&mut entry, "only", sources);
            let steps = tests.iter().flat_map(|(test, _)| &test.steps);
            widen(&mut entry, "step", steps.map(|step| (step.label.as_str(), plain_label(step))));
            entries.push(entry);
        }
        Intended::parse(&format!("{:#}", json!({ "intended": entries })))
    }

    /// The result of `judged`, without what is accepted for the same request elsewhere or lies in a free layout.
    pub fn apply(&self, review: &Review, golden: &Golden, mut judged: Judged) -> TestResult {
        self.free_the_layouts(review, golden, &mut judged);
        let (mut result, mut entries) = (judged.result, Vec::new());
        for finding in result.findings.iter().filter(|_| !self.pins.is_empty()) {
            let Some(place) = AcceptedDifference::place(review.test, finding) else { continue };
            let (step, named) =
                (&review.test.steps[finding.step_number - 1], named_path(finding, review, golden));
            let is_here =
                |pin: &&Pin| pin.entry.path == place.path || Some(&pin.entry.path) == named.as_ref();
            for Pin { entry, .. } in self.pins.iter().filter(is_here).filter(|pin| pin.is_about(step)) {
                let (legacy, rewrite) = (entry.legacy.clone(), entry.rewrite.clone());
                entries.push(AcceptedDifference { legacy, rewrite, ..place.clone() });
            }
        }
        let mut accepted = self.blank.clone();
        accepted.add("accepted for the same request", entries, &[]);
        AcceptedFilter::new(&accepted).apply(review, &mut result);
        result
    }

    fn free_the_layouts(&self, review: &Review, golden: &Golden, judged: &mut Judged) {
        let steps = review.test.steps.iter().zip(1..).filter(|(step, _)| step.is_frozen());
        let result = &mut judged.result;
        for (((step, number), page), judgement) in steps.zip(&golden.steps).zip(&judged.judgements) {
            let layout = Layout::best_for(&page.pattern, &self.free_layouts, &step.layout_name());
            let Some((layout, judgement)) = layout.zip(judgement.as_ref()) else { continue };
            let owned = judgement.differences.iter().zip(layout.owns(&page.pattern, judgement));
            for (owned, _) in owned.filter(|(_, is_owned)| *is_owned) {
                result.findings.retain(|Finding { step_number, difference, .. }| {
                    (*step_number, &difference.path, &difference.sides) != (number, &owned.path, &owned.sides)
                });
            }
        }
        if result.verdict == Verdict::Differs && result.findings.is_empty() {
            result.verdict = if result.reason.is_some() { Verdict::NoVerdict } else { Verdict::Pass };
        }
    }
}
