//! How far each test has come, step by step and aspect by aspect, and how much each difference weighs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use yardstick_golden::{Aspect, Contract, DifferenceKind, Layout, MismatchKind, Path, Pattern, Severity};
use yardstick_runtime::{Failure, Finding, Report, TestResult, Verdict};
use yardstick_suite::{Suite, Test};

use crate::Weight;

/// What matches in one step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matched {
    /// All of it.
    Wholly,
    /// These aspects, of those that its golden has. It is empty for a step that did not run, or had another outcome.
    In(BTreeSet<Aspect>),
}

impl Matched {
    const NOTHING: Matched = Matched::In(BTreeSet::new());

    /// Whether it has all that `other` has.
    pub fn includes(&self, other: &Matched) -> bool {
        match (self, other) {
            (Matched::Wholly, _) => true,
            (Matched::In(_), Matched::Wholly) => false,
            (Matched::In(own), Matched::In(others)) => own.is_superset(others),
        }
    }

    /// All that either has.
    #[must_use]
    pub fn union(&self, other: &Matched) -> Matched {
        match (self, other) {
            (Matched::In(own), Matched::In(others)) => Matched::In(own | others),
            _ => Matched::Wholly,
        }
    }
}

/// One step of a test that did not pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StepProgress {
    /// Its label, and its number among the steps with that label if it is not the first.
    pub name: String,
    /// What matches in it.
    pub matched: Matched,
    /// Every write before it was taken or refused as on the legacy app, so its match is no accident of a state
    /// that mending the rewrite will change.
    pub is_sound: bool,
}

/// How far one test has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestProgress {
    /// How many steps it has.
    pub steps: usize,
    /// How many of them match wholly.
    pub matching: usize,
    /// How many did not run, since an earlier one or the seed failed.
    pub not_run: usize,
    /// Each step, if the test differs. It is not stored.
    #[serde(skip)]
    pub by_step: Vec<StepProgress>,
    /// By the line and the path of each difference.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    weights: BTreeMap<String, Weight>,
}

/// The name of the step with this `index`, counted from 0, that tells it from the others of its test.
pub fn step_name(test: &Test, index: usize, label: &str) -> String {
    match test.steps.iter().take(index).filter(|step| step.label == label).count() {
        0 => label.to_owned(),
        earlier => format!("{label} ({})", earlier + 1),
    }
}

fn frozen_status(step: Option<&Pattern>) -> Option<u16> {
    let Pattern::Scalar(status) = step?.get("status")? else { return None };
    status.as_u64()?.try_into().ok()
}

/// The status that the target gave, if `finding` is about that.
fn other_status(Finding { difference, .. }: &Finding) -> Option<u16> {
    (difference.mismatch().kind == MismatchKind::Status).then(|| difference.actual.parse().ok()).flatten()
}

fn is_failure(finding: &Finding) -> bool {
    finding.difference.kind == DifferenceKind::Failed
}

fn is_crash(finding: &Finding) -> bool {
    let (expected, actual) = (finding.difference.expected.clone(), String::new());
    other_status(finding).is_some_and(|status| status >= 500)
        || (is_failure(finding) && Failure::Target { expected, actual }.is_unanswered())
}

fn aspect_of(finding: &Finding, step: Option<&Pattern>) -> Aspect {
    match step {
        Some(step) if !is_failure(finding) => {
            Aspect::at(step, &finding.difference.path, &finding.difference.kind)
        }
        _ => Aspect::Outcome,
    }
}

/// The aspects that `step` has, and that no finding touches. A finding touches all that is frozen below it.
fn matching_aspects(step: &Pattern, findings: &[&Finding], contract: &Contract) -> BTreeSet<Aspect> {
    let places: BTreeSet<_> = findings.iter().map(|finding| finding.difference.path.general()).collect();
    let mut differing: BTreeSet<_> = findings.iter().map(|finding| aspect_of(finding, Some(step))).collect();
    let mut present = BTreeSet::new();
    step.walk(&mut Path::default(), &mut |path, pattern| {
        if !matches!(pattern, Pattern::Map { .. } | Pattern::Ignored) {
            let (aspect, general) = (Aspect::at(step, path, &DifferenceKind::Changed), path.general());
            present.insert(aspect);
            if (0..=general.0.len()).any(|length| places.contains(&Path(general.0[..length].to_vec()))) {
                differing.insert(aspect);
            }
        }
    });
    present.retain(|aspect| !differing.contains(aspect) && contract.severity(*aspect) == Severity::Gate);
    present
}

impl TestProgress {
    /// The progress of each test of `report`, by its id.
    pub fn of_all(suite: &Suite, report: &Report) -> BTreeMap<String, TestProgress> {
        let tests: HashMap<_, _> = suite.all_tests().map(|test| (test.id.as_str(), test)).collect();
        let mut blocked = HashMap::<usize, usize>::new();
        for result in &report.tests {
            if let (Some(blocker), Some(test)) = (&result.blocked_by, tests.get(result.id.as_str())) {
                *blocked.entry(blocker.at.line).or_default() += test.steps.len();
            }
        }
        let progress = |result: &TestResult| match (tests.get(result.id.as_str()), result.verdict) {
            (Some(test), Verdict::Differs) => TestProgress::of_differing(suite, test, result, &blocked),
            (test, verdict) => {
                let steps = test.map_or(1, |test| test.steps.len());
                let if_it = |wanted| if verdict == wanted { steps } else { 0 };
                let aspect = if result.id == Layout::TEST { Aspect::Layout } else { Aspect::Data };
                TestProgress {
                    steps,
                    matching: if_it(Verdict::Pass),
                    not_run: if_it(Verdict::Blocked),
                    by_step: Vec::new(),
                    weights: result.findings.iter().map(|it| (key_of(it), Weight::of(aspect))).collect(),
                }
            }
        };
        report.tests.iter().map(|result| (result.id.clone(), progress(result))).collect()
    }

    /// `blocked` has, by the line of a step of the seed, how many steps of other tests it keeps from running.
    fn of_differing(
        suite: &Suite,
        test: &Test,
        result: &TestResult,
        blocked: &HashMap<usize, usize>,
    ) -> Self {
        let (golden, contract, vocabulary) = (suite.golden(test).ok(), suite.contract(), suite.vocabulary());
        let mut patterns = golden.iter().flat_map(|golden| &golden.steps).map(|step| &step.pattern);
        // A test that has a reason stopped somewhere after its last difference.
        let stop = result
            .findings
            .iter()
            .find(|it| is_failure(it))
            .or(result.reason.as_ref().and(result.findings.last()));
        let ran = stop.map_or(test.steps.len(), |finding| finding.step_number);
        let is_seed = test.id == suite.seed.id;
        // The seed goes on after a failure, as far as its symbols allow.
        let not_run = if is_seed { 0 } else { test.steps.len().saturating_sub(ran) };
        let mut progress = TestProgress { steps: test.steps.len(), not_run, ..TestProgress::default() };
        let mut is_sound = true;
        for (index, step) in test.steps.iter().enumerate() {
            let pattern = if step.is_frozen() { patterns.next() } else { None };
            let findings: Vec<_> = result.findings.iter().filter(|it| it.step_number == index + 1).collect();
            let has_failed = findings.iter().any(|it| is_failure(it));
            let status = findings.iter().find_map(|it| other_status(it));
            let matched = match pattern {
                _ if index >= ran || has_failed || status.is_some() => Matched::NOTHING,
                _ if findings.is_empty() => Matched::Wholly,
                Some(pattern) => Matched::In(matching_aspects(pattern, &findings, &contract)),
                None => Matched::NOTHING,
            };
            progress.matching += usize::from(matched == Matched::Wholly);
            progress.by_step.push(StepProgress {
                name: step_name(test, index, &step.label),
                matched,
                is_sound,
            });

            let legacy_status = frozen_status(pattern);
            let is_taken_otherwise =
                status.zip(legacy_status).is_some_and(|(is, was)| (is < 400) != (was < 400));
            is_sound &= step.is_read_in(&vocabulary) || !is_taken_otherwise;
            let steps_stopped = match has_failed {
                true if is_seed => blocked.get(&step.at.line).copied().unwrap_or(0),
                true => not_run,
                false => 0,
            };
            let is_crash = findings.iter().any(|it| is_crash(it));
            for finding in findings {
                let own = Weight::of(aspect_of(finding, pattern));
                let weight = if is_failure(finding) || other_status(finding).is_some() {
                    Weight { is_crash, steps_stopped, ..own }
                } else {
                    own
                };
                progress.weights.entry(key_of(finding)).or_insert(Weight { legacy_status, ..weight });
            }
        }
        progress
    }

    /// The weight of the difference at `path` of the step at `line`.
    pub fn weight(&self, line: usize, path: &str) -> Weight {
        self.weights.get(&format!("{line} {path}")).copied().unwrap_or_default()
    }
}

fn key_of(finding: &Finding) -> String {
    format!("{} {}", finding.at.line, finding.difference.path)
}
