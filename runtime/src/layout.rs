//! Moving the differences in a layout from the tests whose pages showed them to the test `layout`.

use std::collections::HashSet;

use yardstick_golden::{Aspect, Difference, Golden, Layout, Severity, blurred};
use yardstick_suite::{Suite, Test};

use crate::{Finding, Judged, Review, Reviewer, TestResult, TestRun, Verdict};

/// A word that is this long may be a token, and so does not tell two differences apart.
const MIN_TOKEN_LENGTH: usize = 20;

/// The layouts of a suite that has some.
#[derive(Debug)]
pub(crate) struct Layouts {
    all: Vec<Layout>,
    test: Test,
    severity: Severity,
}

/// What one page of a test showed of its layout.
#[derive(Debug)]
pub(crate) struct Sighting {
    /// The index of its step.
    step: usize,
    findings: Vec<Finding>,
}

impl Layouts {
    pub fn of(suite: &Suite) -> Option<Layouts> {
        let all = suite.layouts();
        if all.is_empty() {
            return None;
        }
        Some(Layouts { all, test: suite.layout_test()?, severity: suite.contract().severity(Aspect::Layout) })
    }

    /// Takes the layouts' findings out of `judged`. It gives a sighting for the test's first page that has a
    /// layout, and for each further one that differs in it.
    pub fn take(&self, test: &Test, golden: &Golden, judged: &mut Judged) -> Vec<Sighting> {
        let (mut sightings, result) = (Vec::new(), &mut judged.result);
        let frozen = test.steps.iter().enumerate().filter(|(_, step)| step.is_frozen());
        for (((index, step), page), judgement) in frozen.zip(&golden.steps).zip(&judged.judgements) {
            let Some(judgement) = judgement else { continue };
            if judgement.differences.is_empty() && !sightings.is_empty() {
                continue;
            }
            let Some(layout) = Layout::best_for(&page.pattern, &self.all, &step.layout_name()) else {
                continue;
            };
            let mut findings = Vec::new();
            for (owned, is_owned) in judgement.differences.iter().zip(layout.owns(&page.pattern, judgement)) {
                let is_it = |Finding { step_number, difference, .. }: &Finding| {
                    *step_number == index + 1
                        && (&difference.path, &difference.sides) == (&owned.path, &owned.sides)
                };
                if is_owned && let Some(position) = result.findings.iter().position(is_it) {
                    let finding = result.findings.remove(position);
                    findings.push(Finding { step_number: 1, step: Layout::TEST.to_owned(), ..finding });
                }
            }
            sightings.push(Sighting { step: index, findings });
        }
        if result.verdict == Verdict::Differs && result.findings.is_empty() {
            result.verdict = if result.reason.is_some() { Verdict::NoVerdict } else { Verdict::Pass };
        }
        sightings
    }

    /// The result of the test `layout` on one page, as `reviewer` leaves it. `review` is of the page's test.
    pub fn result(&self, sighting: Sighting, review: &Review, reviewer: &mut dyn Reviewer) -> TestResult {
        let mut result = TestResult::new(&self.test, Verdict::Pass);
        for finding in sighting.findings {
            match self.severity {
                Severity::Off => {}
                Severity::Note => result.note(Aspect::Layout, finding.difference, review.secrets),
                _ => {
                    result.verdict = Verdict::Differs;
                    result.findings.push(finding);
                }
            }
        }
        let run = TestRun { steps: vec![review.run.steps[sighting.step].clone()], ..TestRun::default() };
        reviewer.review(&Review { test: &self.test, run: &run, ..*review }, &mut result);
        result
    }
}

/// What is the same for one change, whichever page and session showed it.
fn change(difference: &Difference) -> (String, [String; 2]) {
    let without_tokens = |words: String| {
        let words = words.split(|c: char| !c.is_alphanumeric() && !"-_%+".contains(c));
        blurred(&words.filter(|word| word.len() < MIN_TOKEN_LENGTH).collect::<Vec<_>>().join(" "))
    };
    (difference.path.general().to_string(), difference.own_words().map(without_tokens))
}

/// Makes one result of all those of the test `layout`, with each change once, from the first page that showed it.
pub(crate) fn unite(results: &mut Vec<TestResult>) {
    let mut parts = results.extract_if(.., |result| result.id == Layout::TEST);
    let Some(mut united) = parts.next() else { return };
    for part in parts {
        united.accepted = united.accepted.max(part.accepted);
        for note in part.noted() {
            if !united.noted().any(|known| known.place == note.place) {
                united.notes.push(note.to_string());
            }
        }
        united.findings.extend(part.findings);
    }
    united.findings.sort_by(|a, b| a.at.cmp(&b.at));
    let mut known = HashSet::new();
    united.findings.retain(|finding| known.insert(change(&finding.difference)));
    let verdict = if united.findings.is_empty() { Verdict::Pass } else { Verdict::Differs };
    results.push(TestResult { verdict, ..united });
}
