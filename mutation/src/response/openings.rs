//! Why a response mutant survived.

use serde_json::Value;
use yardstick_golden::{Order, Path, Pattern, Reading, Rule, RuleKind};
use yardstick_guards::ACCEPTED_FILE;
use yardstick_history::Survivor;
use yardstick_runtime::Secrets;
use yardstick_suite::{MutantKind, Step, Suite};

use super::Site;
use super::operators::Operator;

#[derive(Clone, Copy, PartialEq)]
enum Cause<'s> {
    Rule(&'s Rule),
    Accepted,
    Ambiguous,
    /// The one reading that was frozen allows it.
    Wide,
}

/// The survivors that have one cause.
struct Opening<'s> {
    cause: Cause<'s>,
    /// With `[*]` for any row.
    places: Vec<Path>,
    operators: Vec<Operator>,
    count: usize,
}

/// The survivors of one step.
pub(super) struct Openings<'s> {
    /// Each rule that loosens, with the places that it selects.
    rules: Vec<(&'s Rule, Vec<Path>)>,
    has_accepted: bool,
    found: Vec<Opening<'s>>,
}

/// Whether the legacy app itself gives such a mutant on another run, so that nothing may kill it: another
/// id that nothing else names, another random value or duration, another order of rows that have none, or the
/// lack of a key that comes and goes.
fn is_equivalent(site: &Site, operator: Operator, has_accepted: bool) -> bool {
    let varies = |reading: &&Reading| match reading {
        Reading::Symbol { symbol, .. } => symbol.is_generated(),
        Reading::Any(_) | Reading::Elapsed { .. } | Reading::Age(_) => true,
        _ => false,
    };
    // Where nothing is accepted, rows trade places in a fixed list only if they differ in nothing but such values.
    let has_no_order = |pattern: &&Pattern| matches!(pattern, Pattern::List(_, order) if *order != Order::Fixed || !has_accepted);
    match operator {
        Operator::Value => site.readings().iter().any(varies),
        Operator::DropKey => site.patterns.iter().any(|pattern| matches!(pattern, Pattern::Optional(_))),
        Operator::SwapRows => site.patterns.iter().any(has_no_order),
        _ => false,
    }
}

impl<'s> Openings<'s> {
    pub fn new(suite: &'s Suite, step: &'s Step, observation: &Value, has_accepted: bool) -> Self {
        let loosening = suite.rules_of(step).filter(|rule| rule.kind != RuleKind::Literal);
        let rules = loosening.map(|rule| (rule, rule.locate(observation))).collect();
        Openings { rules, has_accepted, found: Vec::new() }
    }

    /// Notes that the mutant of `site` that changed `path` was not noticed.
    pub fn add(&mut self, site: &Site, path: &Path, operator: Operator) {
        let explains = |(rule, places): &&(&Rule, Vec<Path>)| match rule.kind {
            RuleKind::Unordered => operator == Operator::SwapRows && places.contains(&site.path),
            // A wildcard also selects a key that was not there.
            RuleKind::Ignore if operator == Operator::AddKey => places.iter().any(|place| {
                path.0.starts_with(&place.0) || place.0.split_last().is_some_and(|it| it.1 == site.path.0)
            }),
            _ => places.iter().any(|place| path.0.starts_with(&place.0)),
        };
        let is_ambiguous = |it: &&Pattern| it.own_holes().iter().any(|hole| hole.definite().is_none());
        let cause = match self.rules.iter().find(explains) {
            Some((rule, _)) => Cause::Rule(rule),
            None if is_equivalent(site, operator, self.has_accepted) => return,
            None if site.patterns.iter().any(is_ambiguous) => Cause::Ambiguous,
            None if self.has_accepted => Cause::Accepted,
            None => Cause::Wide,
        };
        let known = self.found.iter().position(|opening| opening.cause == cause).unwrap_or_else(|| {
            self.found.push(Opening { cause, places: vec![], operators: vec![], count: 0 });
            self.found.len() - 1
        });
        let (opening, place) = (&mut self.found[known], site.path.general());
        opening.count += 1;
        opening.places.extend((!opening.places.contains(&place)).then_some(place));
        opening.operators.extend((!opening.operators.contains(&operator)).then_some(operator));
    }

    /// One survivor for each cause, for the step with this `index`.
    pub fn survivors(self, index: usize, secrets: &Secrets) -> Vec<Survivor> {
        let survivor = |Opening { cause, places, operators, count }| {
            let (why, cure) = match cause {
                Cause::Rule(rule) => (
                    format!("the rule `{rule}`"),
                    "narrow the rule to the leaves that really vary, or remove it and record again".to_owned(),
                ),
                Cause::Accepted => (
                    "an accepted difference".to_owned(),
                    format!("tighten its pattern in {ACCEPTED_FILE}, or mend the rewrite and remove it"),
                ),
                Cause::Ambiguous => (
                    "a value with several readings".to_owned(),
                    "send the value, or record with `--start` and a store, to rule readings out; or say in a rule which one is meant"
                        .to_owned(),
                ),
                Cause::Wide => (
                    "a wide reading".to_owned(),
                    "`yardstick explain` tells why it was frozen so; bind the value, or name it in a rule".to_owned(),
                ),
            };
            let places = few(places.iter().map(ToString::to_string).collect());
            let operators = few(operators.iter().map(|operator| operator.words().to_owned()).collect());
            let what = secrets.hide(&format!("{why} lets {operators} pass, at {places}"));
            Survivor { kind: MutantKind::Response, step: index + 1, count, what, cure }
        };
        self.found.into_iter().map(survivor).collect()
    }
}

fn few(items: Vec<String>) -> String {
    match items.len() {
        0..=4 => items.join(", "),
        all => format!("{} and {} more", items[..3].join(", "), all - 3),
    }
}
