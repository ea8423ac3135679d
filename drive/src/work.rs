//! Choosing the most useful piece of work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use yardstick_history::{LastRun, LastTest, Weight};
use yardstick_inventory::{Inventory, Kind};
use yardstick_suite::Suite;

/// Something to make pass.
#[derive(Clone, Debug)]
pub struct Work {
    /// A name that stays the same from one run to the next.
    pub key: String,
    /// What cards and commits call it.
    pub title: String,
    /// What the inventory says of it.
    pub description: String,
    /// The ids of its tests that differ.
    pub tests: Vec<String>,
    /// For one step of the seed, its line.
    pub seed_line: Option<usize>,
    /// How many tests it holds back: its own, those that it blocks, and those that fail for the same causes.
    pub reach: usize,
}

impl Work {
    /// All that `last` leaves to do, the gravest first, and then the most useful. A step of the seed comes
    /// before what it blocks, and a feature stands for its tests.
    pub fn all(suite: &Suite, inventory: &Inventory, last: &LastRun) -> Vec<Work> {
        let mut all: Vec<Work> = Vec::new();
        let (seed, tests): (Vec<_>, Vec<_>) =
            last.tests.iter().filter(|test| !test.differences.is_empty()).partition(|test| test.id == "seed");
        for step in seed
            .iter()
            .flat_map(|seed| seed.differences.chunk_by(|a, b| a.line == b.line))
            .map(|differences| &differences[0])
        {
            let key = format!("the seed's step `{}` (line {})", step.step, step.line);
            let (description, reach) =
                ("Every test starts from the seed.".to_owned(), 1 + last.blocked_by(step.line));
            all.push(Work {
                title: key.clone(),
                key,
                description,
                tests: vec!["seed".to_owned()],
                seed_line: Some(step.line),
                reach,
            });
        }
        let features = inventory.list(Kind::Feature).map_or(&[][..], |list| &list.items);
        let mut by_feature: BTreeMap<_, Vec<&LastTest>> = BTreeMap::new();
        for (place, result) in tests.iter().enumerate() {
            let covers = suite.tests.iter().filter(|test| test.id == result.id).flat_map(|test| &test.covers);
            let feature =
                covers.filter_map(|(id, _)| features.iter().position(|feature| feature.id == *id)).next();
            by_feature.entry(feature.ok_or(place)).or_default().push(result);
        }
        for (feature, own) in by_feature {
            let causes: BTreeSet<_> =
                own.iter().flat_map(|test| &test.differences).map(|difference| &difference.cause).collect();
            let reach = tests
                .iter()
                .filter(|test| test.differences.iter().all(|difference| causes.contains(&difference.cause)))
                .count();
            let (key, title, description) = match feature.map(|feature| &features[feature]) {
                Ok(feature) => (
                    feature.id.clone(),
                    format!("{} ({})", feature.title, feature.id),
                    feature.description.clone(),
                ),
                Err(_) => (own[0].id.clone(), format!("`{}`", own[0].id), String::new()),
            };
            all.push(Work {
                key,
                title,
                description,
                tests: own.iter().map(|test| test.id.clone()).collect(),
                seed_line: None,
                reach,
            });
        }
        all.sort_by_cached_key(|work| {
            Reverse((work.weight(last).rank(), work.seed_line.is_some(), work.reach))
        });
        all
    }

    /// The weight of its gravest difference in `last`.
    fn weight(&self, last: &LastRun) -> Weight {
        let own = last.tests.iter().filter(|test| self.tests.contains(&test.id));
        let differences = own.flat_map(|test| test.differences.iter().map(move |it| (test, it)));
        let differences = differences.filter(|(_, it)| self.seed_line.is_none_or(|line| line == it.line));
        differences
            .map(|(test, it)| last.weight(&test.id, it.line, &it.path))
            .max_by_key(Weight::rank)
            .unwrap_or_default()
    }

    /// Whether more steps of its tests match `after` than did `before`.
    pub(crate) fn has_gained_steps(&self, before: &LastRun, after: &LastRun) -> bool {
        let matching = |last: &LastRun| -> usize {
            self.tests.iter().filter_map(|id| last.details().progress.get(id)).map(|it| it.matching).sum()
        };
        self.seed_line.is_none() && after.details().steps_gained > 0 && matching(after) > matching(before)
    }

    /// What `last` has of it: its tests, with only the differences that are its own.
    pub fn part_of(&self, last: &LastRun) -> LastRun {
        let mut part = last.clone();
        for test in &mut part.tests {
            let is_own = self.tests.contains(&test.id);
            test.differences
                .retain(|difference| is_own && self.seed_line.is_none_or(|line| line == difference.line));
        }
        part
    }

    /// Whether `last` shows progress on it: its step of the seed, or one of its tests, now passes.
    pub fn has_advanced(&self, last: &LastRun) -> bool {
        let mut own = last.tests.iter().filter(|test| self.tests.contains(&test.id));
        // The steps of the seed run in order, so one that waits for an earlier one shows no difference yet.
        let passes = |test: &LastTest, line| {
            test.verdict == "differs"
                && test.differences.iter().all(|difference| {
                    difference.line > line || (difference.line < line && difference.path != "step")
                })
        };
        own.any(|test| test.passed() || self.seed_line.is_some_and(|line| passes(test, line)))
    }

    /// The failure signatures of its tests in `last`, joined.
    pub fn signature(&self, last: &LastRun) -> String {
        last.tests
            .iter()
            .filter(|test| self.tests.contains(&test.id))
            .map(|test| test.signature.as_str())
            .collect::<Vec<_>>()
            .join("-")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A run of one test that differs at each of these lines and paths.
    fn run(id: &str, places: &[(usize, &str)]) -> LastRun {
        let difference = |(line, path): &(usize, &str)| {
            json!({
            "step": "get /", "file": "a.yaml", "line": line, "path": path,
            "expected": "1", "actual": "2", "cause": path, "title": "",
            })
        };
        let differences: Vec<_> = places.iter().map(difference).collect();
        let verdict = if places.is_empty() { "pass" } else { "differs" };
        let test = json!({
        "id": id, "verdict": verdict, "signature": "", "notes": [], "differences": differences, "again": "",
        });
        LastRun::new(vec![serde_json::from_value(test).unwrap()], vec![])
    }

    fn work(test: &str, seed_line: Option<usize>) -> Work {
        let (key, title, description) = Default::default();
        Work { key, title, description, tests: vec![test.to_owned()], seed_line, reach: 1 }
    }

    #[test]
    fn work_on_a_test_advances_only_when_that_test_passes() {
        assert!(work("a", None).has_advanced(&run("a", &[])));
        assert!(!work("a", None).has_advanced(&run("a", &[(9, "$.id")])));
        assert!(!work("a", None).has_advanced(&run("b", &[])));
    }

    #[test]
    fn a_step_of_the_seed_advances_once_it_runs_and_matches() {
        let advances = |line, path| work("seed", Some(5)).has_advanced(&run("seed", &[(line, path)]));
        assert!(advances(9, "step") && advances(2, "$.name"));
        assert!(!advances(5, "$.name"));
        assert!(!advances(2, "step"), "it did not run, since an earlier step failed");
    }

    #[test]
    fn the_part_of_a_seed_step_has_only_the_differences_of_its_line() {
        let part = work("seed", Some(5)).part_of(&run("seed", &[(2, "$.a"), (5, "$.b")]));
        assert_eq!(Vec::from_iter(part.tests[0].differences.iter().map(|it| &it.path)), ["$.b"]);
    }
}
