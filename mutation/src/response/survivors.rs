//! The response mutants that survive, grouped by what lets them pass.

use serde_json::Value;
use yardstick_golden::{Order, Path, Pattern, Reading, Rule, RuleKind};
use yardstick_guards::ACCEPTED_FILE;
use yardstick_history::Survivor;
use yardstick_runtime::Secrets;
use yardstick_suite::{MutantKind, Step, Suite};

use super::operators::Operator;
use super::sites::{Site, has_ambiguous_hole};

/// What lets a mutant pass.
#[derive(Clone, Copy, PartialEq)]
enum Cause<'s> {
    /// A rule of the suite.
    Rule(&'s Rule),
    /// An accepted difference.
    Accepted,
    /// The value has several readings.
    Ambiguous,
    /// The one reading that was frozen allows it.
    Wide,
}

/// The survivors that have one cause.
struct Group<'s> {
    cause: Cause<'s>,
    /// With `[*]` for any row.
    places: Vec<Path>,
    operators: Vec<Operator>,
    count: usize,
}

/// The survivors of one step.
pub(super) struct SurvivorGroups<'s> {
    /// Each rule that loosens, with the places that it selects.
    rules: Vec<(&'s Rule, Vec<Path>)>,
    has_accepted: bool,
    found: Vec<Group<'s>>,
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

impl<'s> SurvivorGroups<'s> {
    /// `has_accepted` says that `observation` passes only by an accepted difference.
    pub fn new(suite: &'s Suite, step: &'s Step, observation: &Value, has_accepted: bool) -> Self {
        let loosening = suite.rules_of(step).filter(|rule| rule.kind != RuleKind::Literal);
        let rules = loosening.map(|rule| (rule, rule.locate(observation))).collect();
        SurvivorGroups { rules, has_accepted, found: Vec::new() }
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
        let cause = match self.rules.iter().find(explains) {
            Some((rule, _)) => Cause::Rule(rule),
            None if is_equivalent(site, operator, self.has_accepted) => return,
            None if site.patterns.iter().any(|pattern| has_ambiguous_hole(pattern)) => Cause::Ambiguous,
            None if self.has_accepted => Cause::Accepted,
            None => Cause::Wide,
        };
        let known = self.found.iter().position(|group| group.cause == cause).unwrap_or_else(|| {
            self.found.push(Group { cause, places: vec![], operators: vec![], count: 0 });
            self.found.len() - 1
        });
        let (group, place) = (&mut self.found[known], site.path.general());
        group.count += 1;
        if !group.places.contains(&place) {
            group.places.push(place);
        }
        if !group.operators.contains(&operator) {
            group.operators.push(operator);
        }
    }

    /// One survivor for each cause, for the step with this `index`.
    pub fn survivors(self, index: usize, secrets: &Secrets) -> Vec<Survivor> {
        let survivor = |Group { cause, places, operators, count }| {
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
            let places = abridged(places.iter().map(ToString::to_string).collect());
            let operators = abridged(operators.iter().map(|operator| operator.words().to_owned()).collect());
            let what = secrets.hide(&format!("{why} lets {operators} pass, at {places}"));
            Survivor { kind: MutantKind::Response, step: index + 1, count, what, cure }
        };
        self.found.into_iter().map(survivor).collect()
    }
}

/// `items` in a list, of which a long one shows only the first three.
fn abridged(items: Vec<String>) -> String {
    match items.len() {
        0..=4 => items.join(", "),
        all => format!("{} and {} more", items[..3].join(", "), all - 3),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{pattern, suite};

    /// What is reported if `operator` survives at `$.a`, which is `frozen` so, in a step with these `rules`.
    fn reported(rules: &str, frozen: Value, operator: Operator) -> Vec<String> {
        let (suite, frozen) = (suite(&format!("[{{ get: /a, rules: [{rules}] }}]")), pattern(frozen));
        let path = Path([Path::of("body").0, Path::of("a").0].concat());
        let mut groups =
            SurvivorGroups::new(&suite, &suite.tests[0].steps[0], &json!({"body": {"a": 1}}), false);
        groups.add(&Site { path: path.clone(), patterns: vec![&frozen] }, &path, operator);
        groups.survivors(0, &Secrets::default()).into_iter().map(|survivor| survivor.what).collect()
    }

    #[test]
    fn a_survivor_is_put_down_to_the_rule_or_the_readings_that_let_it_pass() {
        assert_eq!(
            reported("{ path: $.a, match: ignore, reason: It varies }", json!("${ignored}"), Operator::Value),
            ["the rule `ignore $.a` lets another value pass, at $.a"]
        );
        assert_eq!(
            reported("", json!("${user:ann | 1 as number}"), Operator::HardCode),
            ["a value with several readings lets a hard-coded value pass, at $.a"]
        );
        assert_eq!(
            reported("", json!("${before, unix seconds as number}"), Operator::Zone),
            ["a wide reading lets another zone or date pass, at $.a"]
        );
    }

    #[test]
    fn what_the_legacy_app_itself_varies_is_no_survivor() {
        assert!(reported("", json!("${task#1 as number}"), Operator::Value).is_empty());
        assert!(reported("", json!({"${optional}": 1}), Operator::DropKey).is_empty());
        assert!(reported("", json!({"${unordered}": [1, 2]}), Operator::SwapRows).is_empty());
    }
}
