//! Differences that someone has accepted. The golden goes on saying what the legacy app did; an entry
//! here says what the rewrite does in its place, so that a further change still fails.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_golden::{DifferenceKind, FORMAT, Layout, Learned, Matcher, Pattern, Scene};
use yardstick_history::{AcceptedDifference, write_whole};
use yardstick_runtime::{Finding, Review, TestResult, Verdict};
use yardstick_suite::{Location, Suite, SuiteError, read_optional};

/// Where accepted differences are stored, from the suite's folder.
pub const ACCEPTED_FILE: &str = "guards/accepted.json";

/// Whether `seen` is the value that `entry` accepts.
fn holds(entry: &AcceptedDifference, seen: Option<&Value>, scene: &Scene) -> bool {
    match (entry.rewrite.as_ref().map(Pattern::from_json), seen) {
        (None, None) => true,
        (Some(Ok(pattern)), Some(seen)) => {
            Matcher::judge(&pattern, seen, scene, &mut Learned::default(), &[])
                .is_ok_and(|judgement| judgement.differences.is_empty())
        }
        _ => false,
    }
}

/// Differences that were accepted for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// Why the rewrite may differ.
    pub reason: String,
    /// Each entry accepts one difference.
    pub differences: Vec<AcceptedDifference>,
}

/// The content of [`ACCEPTED_FILE`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    format: u64,
    /// The entries, grouped by their reason.
    pub accepted: Vec<Acceptance>,
}

impl Accepted {
    /// The suite's accepted differences; none if it has no such file.
    pub fn load(root: &Path) -> Result<Accepted, SuiteError> {
        let Some(text) = read_optional(root, ACCEPTED_FILE)? else {
            return Ok(Accepted { format: FORMAT, accepted: vec![] });
        };
        let at = |line: usize| Location { line, column: 1, ..Location::file(ACCEPTED_FILE) };
        let line_of =
            |needle: &str| text.lines().position(|line| line.contains(needle)).map_or(0, |line| line + 1);
        let loaded: Accepted = serde_json::from_str(&text).map_err(|error| {
            at(error.line())
                .error(format!("this file cannot be read: {error}"))
                .help("mend it, or restore it from version control")
        })?;
        if loaded.format != FORMAT {
            return Err(
                at(line_of("\"format\"")).error("this file has a format that needs a newer yardstick")
            );
        } else if let Some(blank) =
            loaded.accepted.iter().find(|acceptance| acceptance.reason.trim().is_empty())
        {
            return Err(at(line_of(&format!("\"reason\": \"{}\"", blank.reason)))
                .error("the reason is blank")
                .help("say why the rewrite may differ here"));
        }
        let broken = loaded
            .differences()
            .find_map(|entry| Some((entry, Pattern::from_json(entry.rewrite.as_ref()?).err()?)));
        match broken {
            Some((entry, error)) => Err(at(0).error(format!(
                "the pattern for {} in `{}` cannot be read: {error}",
                entry.path, entry.test
            ))),
            None => Ok(loaded),
        }
    }

    /// Every entry, whatever its reason.
    pub fn differences(&self) -> impl Iterator<Item = &AcceptedDifference> {
        self.accepted.iter().flat_map(|acceptance| &acceptance.differences)
    }

    /// Accepts `entries` for `reason`, in place of each of `replaced`.
    pub fn add(&mut self, reason: &str, entries: Vec<AcceptedDifference>, replaced: &[AcceptedDifference]) {
        self.remove(replaced);
        match self.accepted.iter_mut().find(|acceptance| acceptance.reason == reason) {
            Some(acceptance) => acceptance.differences.extend(entries),
            None => self.accepted.push(Acceptance { reason: reason.to_owned(), differences: entries }),
        }
    }

    /// Removes one entry for each of `entries`.
    pub fn remove(&mut self, entries: &[AcceptedDifference]) {
        for entry in entries {
            let lists = self.accepted.iter_mut().map(|acceptance| &mut acceptance.differences);
            lists
                .filter_map(|list| Some((list.iter().position(|known| known == entry)?, list)))
                .take(1)
                .for_each(|(place, list)| drop(list.remove(place)));
        }
        self.accepted.retain(|acceptance| !acceptance.differences.is_empty());
    }

    /// Writes the file into the suite at `root`.
    pub fn write(&self, root: &Path) -> std::io::Result<()> {
        write_whole(&root.join(ACCEPTED_FILE), &(serde_json::to_string_pretty(self)? + "\n"))
    }
}

/// Takes the accepted differences out of each result of one run.
#[derive(Debug)]
pub struct AcceptedFilter {
    by_test: HashMap<String, Vec<AcceptedDifference>>,
    /// For each test that ran, the entries that did not apply.
    unused: HashMap<String, Vec<AcceptedDifference>>,
}

impl AcceptedFilter {
    /// A filter for the entries of `accepted`.
    pub fn new(accepted: &Accepted) -> AcceptedFilter {
        let mut by_test: HashMap<_, Vec<_>> = HashMap::new();
        accepted
            .differences()
            .for_each(|entry| by_test.entry(entry.test.clone()).or_default().push(entry.clone()));
        AcceptedFilter { by_test, unused: HashMap::new() }
    }

    /// Removes the accepted findings from `result`, and corrects its verdict.
    pub fn apply(&mut self, review: &Review, result: &mut TestResult) {
        self.apply_by_row(review, result, &|finding| finding.difference.path.general().to_string());
    }

    /// The same, where `named` gives a finding's path with its rows named. An entry that names its row accepts
    /// nothing in any other.
    pub fn apply_by_row(
        &mut self,
        review: &Review,
        result: &mut TestResult,
        named: &dyn Fn(&Finding) -> String,
    ) {
        let Some(mut unused) = self.by_test.get(&review.test.id).cloned() else { return };
        let before = result.findings.len();
        result.findings.retain(|finding| {
            let (Some(place), Some(sides)) =
                (AcceptedDifference::place(review.test, finding), &finding.difference.sides)
            else {
                return true;
            };
            let scene = review.scene(finding.step_number - 1);
            let in_its_row = AcceptedDifference { path: named(finding), ..place.clone() };
            let position = [in_its_row, place].iter().find_map(|place| {
                unused
                    .iter()
                    .position(|entry| entry.is_at(place) && holds(entry, sides.seen.as_ref(), &scene))
            });
            position.map(|position| unused.remove(position)).is_none()
        });
        result.accepted += before - result.findings.len();
        for finding in &mut result.findings {
            if let Some(entry) = AcceptedDifference::place(review.test, finding).and_then(|place| {
                let in_its_row = AcceptedDifference { path: named(finding), ..place.clone() };
                unused.iter().find(|entry| entry.is_at(&place) || entry.is_at(&in_its_row))
            }) {
                finding.difference.expected += &format!(
                    "; or as accepted, {}",
                    entry.rewrite.as_ref().map_or("nothing".to_owned(), Value::to_string)
                );
            }
        }
        if result.verdict == Verdict::Differs && result.findings.is_empty() {
            result.verdict = if result.reason.is_some() { Verdict::NoVerdict } else { Verdict::Pass };
        }
        // A test that stopped early says nothing about the entries for its later steps.
        let is_whole = result.reason.is_none()
            && result.findings.iter().all(|finding| finding.difference.kind != DifferenceKind::Failed);
        // The layout is reviewed once for each page, and any of them may need an entry.
        if let Some(earlier) = self.unused.get(Layout::TEST).filter(|_| review.test.id == Layout::TEST) {
            unused.retain(|entry| earlier.contains(entry));
        }
        self.unused.insert(review.test.id.clone(), if is_whole { unused } else { vec![] });
    }

    /// The entries that no longer apply: their test is gone, or ran and did not differ in that way.
    pub fn stale(mut self, suite: &Suite) -> Vec<AcceptedDifference> {
        suite.all_tests().for_each(|test| drop(self.by_test.remove(&test.id)));
        if self.unused.contains_key(Layout::TEST) {
            self.by_test.remove(Layout::TEST);
        }
        let mut stale: Vec<_> =
            self.unused.into_values().chain(self.by_test.into_values()).flatten().collect();
        stale.sort_by(|a, b| a.test.cmp(&b.test));
        stale
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use yardstick_golden::{Origin, Symbols};
    use yardstick_runtime::{Judge, Secrets, StepRun, TestRun};

    use super::*;
    use crate::fixture::{ONE, golden, suite};

    /// Judges `seen` against the rows `[1, 1]`, where one 2 is accepted in place of a 1. Gives the result, and the number of stale entries.
    fn judged(seen: Value) -> (TestResult, usize) {
        let (_folder, suite) = suite();
        let test = &suite.tests[0];
        let entry = AcceptedDifference {
            test: ONE.into(),
            step: test.steps[0].label.clone(),
            path: "$[*].n".into(),
            legacy: Some(json!(1)),
            rewrite: Some(json!(2)),
        };
        let mut accepted = Accepted::load(&suite.root).unwrap();
        accepted.add("meant", vec![entry], &[]);

        let mut step = StepRun::default();
        step.observation =
            Some(json!({"body": [{"name": "a", "n": seen[0]}, {"name": "b", "n": seen[1]}]}).into());
        let (run, origin) =
            (TestRun { steps: vec![step], ..TestRun::default() }, Origin::new("http", "localhost", None, ""));
        let review = Review {
            test,
            run: &run,
            origin: &origin,
            global: &Symbols::new(),
            secrets: &Secrets::default(),
        };
        let golden = golden(&suite, 0, json!([{"name": "a", "n": 1}, {"name": "b", "n": 1}]));
        let mut result = Judge::new(&suite, &origin).verdict(&review, &golden);
        let mut filter = AcceptedFilter::new(&accepted);
        filter.apply(&review, &mut result);
        (result, filter.stale(&suite).len())
    }

    #[test]
    fn the_accepted_value_passes_in_any_row() {
        for seen in [json!([2, 1]), json!([1, 2])] {
            let (result, stale) = judged(seen);
            assert_eq!((result.verdict, result.accepted, stale), (Verdict::Pass, 1, 0));
        }
    }

    #[test]
    fn one_entry_accepts_one_difference() {
        let (result, _) = judged(json!([2, 2]));
        assert_eq!((result.verdict, result.accepted, result.findings.len()), (Verdict::Differs, 1, 1));
    }

    #[test]
    fn another_value_differs_and_an_entry_that_did_not_apply_is_stale() {
        let verdict = |seen| {
            let (result, stale) = judged(seen);
            (result.verdict, stale)
        };
        assert_eq!(verdict(json!([3, 1])), (Verdict::Differs, 1));
        assert_eq!(verdict(json!([1, 1])), (Verdict::Pass, 1));
    }
}
