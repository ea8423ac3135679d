//! The response mutants that survive, grouped by what lets them pass.

use serde_json::Value;
use yardstick_golden::{Hole, Path, Rule, RuleKind};
use yardstick_guards::ACCEPTED_FILE;
use yardstick_history::{Excused, Survivor};
use yardstick_runtime::Secrets;
use yardstick_suite::{MutantKind, Step, Suite};

use super::excuse::{Excuse, excuse};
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
    /// Its one reading is a guess.
    Guess,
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

impl<'s> SurvivorGroups<'s> {
    /// `has_accepted` says that `observation` passes only by an accepted difference.
    pub fn new(suite: &'s Suite, step: &'s Step, observation: &Value, has_accepted: bool) -> Self {
        let loosening = suite.rules_of(step).filter(|rule| rule.kind != RuleKind::Literal);
        let rules = loosening.map(|rule| (rule, rule.locate(observation))).collect();
        SurvivorGroups { rules, has_accepted, found: Vec::new() }
    }

    /// Notes that the mutant of `site` was not noticed, or counts it in `excused`. It changed `path`, and with
    /// that the text of `holes`.
    pub fn add(
        &mut self,
        site: &Site,
        path: &Path,
        operator: Operator,
        holes: &[Hole],
        excused: &mut Excused,
    ) {
        let explains = |(rule, places): &&(&Rule, Vec<Path>)| match rule.kind {
            RuleKind::Unordered => operator == Operator::SwapRows && places.contains(&site.path),
            // A wildcard also selects a key that was not there.
            RuleKind::Ignore if operator == Operator::AddKey => places.iter().any(|place| {
                path.0.starts_with(&place.0) || place.0.split_last().is_some_and(|it| it.1 == site.path.0)
            }),
            _ => places.iter().any(|place| path.0.starts_with(&place.0)),
        };
        let rule = self.rules.iter().find(explains);
        match excuse(site, operator, holes, self.has_accepted).filter(|_| rule.is_none()) {
            Some(Excuse::Varied) => return excused.varied += 1,
            Some(Excuse::Assumed) => return excused.assumed += 1,
            None => {}
        }
        let is_ambiguous = match holes {
            [] => site.patterns.iter().any(|pattern| has_ambiguous_hole(pattern)),
            _ => holes.iter().any(|hole| hole.definite().is_none()),
        };
        let cause = match rule {
            Some((rule, _)) => Cause::Rule(rule),
            None if is_ambiguous => Cause::Ambiguous,
            None if holes.iter().any(Hole::is_guess) => Cause::Guess,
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
                Cause::Guess => (
                    "a guess".to_owned(),
                    "`yardstick explain --unsure` lists it; bind the value, or record with `--start` and a store, so that an experiment settles it; if it is a constant, say so in a `literal` rule"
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
    use yardstick_golden::{Learned, Matcher};

    use super::*;
    use crate::testing::{in_scene, pattern, suite};

    /// What is reported, and how many mutants are excused as varied and as assumed, if `operator` turns `$.a` from
    /// the first of `values` into the second. It is `frozen` so, in a step with these `rules`.
    fn judged(rules: &str, frozen: Value, operator: Operator, values: Value) -> (Vec<String>, [usize; 2]) {
        let (suite, frozen) = (suite(&format!("[{{ get: /a, rules: [{rules}] }}]")), pattern(frozen));
        let (path, mut excused) = (Path([Path::of("body").0, Path::of("a").0].concat()), Excused::default());
        let holes = in_scene(|scene| {
            Matcher::changed_holes(&frozen, &values[0], &values[1], scene, &Learned::default())
        });
        let mut groups =
            SurvivorGroups::new(&suite, &suite.tests[0].steps[0], &json!({"body": {"a": 1}}), false);
        groups.add(
            &Site { path: path.clone(), patterns: vec![&frozen] },
            &path,
            operator,
            &holes,
            &mut excused,
        );
        let survivors = groups.survivors(0, &Secrets::default());
        (survivors.into_iter().map(|survivor| survivor.what).collect(), [excused.varied, excused.assumed])
    }

    fn reported(rules: &str, frozen: Value, operator: Operator) -> Vec<String> {
        judged(rules, frozen, operator, json!([1, 2])).0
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

    #[test]
    fn another_value_is_excused_by_the_basis_of_its_hole() {
        let with = |basis: &str| {
            judged("", format!("${{task#1 as number{basis}}}").into(), Operator::Value, json!([1, 2]))
        };
        for basis in ["; coloured", "; seen to vary", "; clock"] {
            assert_eq!(with(basis), (vec![], [1, 0]), "{basis}");
        }
        assert_eq!(with(""), (vec![], [0, 1]));
        assert_eq!(with("; guessed"), (vec!["a guess lets another value pass, at $.a".to_owned()], [0, 0]));
        assert_eq!(with("; bound").0.len(), 1);
    }

    #[test]
    fn a_hole_that_varies_excuses_neither_its_neighbour_nor_that_of_another_row() {
        let text = json!("${any integer; seen to vary} ms, ${any integer; guessed} rows");
        let count = |frozen: &Value, values| judged("", frozen.clone(), Operator::Value, values).0.len();
        assert_eq!(count(&text, json!(["5 ms, 7 rows", "6 ms, 7 rows"])), 0);
        assert_eq!(count(&text, json!(["5 ms, 7 rows", "5 ms, 8 rows"])), 1);
        let rows = json!({"${unordered}": ["a ${task#1; coloured}", "b ${task#2; guessed}"]});
        assert_eq!(count(&rows, json!([["b 2", "a 1"], ["b 2", "a 3"]])), 0);
        assert_eq!(count(&rows, json!([["b 2", "a 1"], ["b 3", "a 1"]])), 1);
    }

    #[test]
    fn rows_of_a_fixed_list_may_trade_only_what_was_seen_to_vary() {
        let swapped =
            |hole: &str| judged("", json!([hole, hole]), Operator::SwapRows, json!([[1, 2], [2, 1]]));
        assert_eq!(swapped("${any integer as number; seen to vary}"), (vec![], [1, 0]));
        assert_eq!(
            swapped("${any integer as number; guessed}").0,
            ["a guess lets two swapped rows pass, at $.a"]
        );
    }
}
