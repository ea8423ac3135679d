//! Holding what a test did against its golden.

use std::borrow::Cow;

use yardstick_golden::{
    Difference, DifferenceKind, Golden, Judgement, Learned, Matcher, Origin, Path, RuleKind, Scene, Segment,
    Symbols,
};
use yardstick_suite::{Layer, Suite, Test};

use crate::{Failure, Finding, Review, Secrets, StepRun, TestResult, TestRun, Verdict};

/// The verdict on one test, and what the matcher found out on the way.
#[derive(Debug)]
pub struct Judged {
    pub result: TestResult,
    /// For each frozen step, in order; `None` for one that gave no observation.
    pub judgements: Vec<Option<Judgement>>,
    pub learned: Learned,
}

/// Judges the tests of one run on one instance. The seed and the snapshot must come first.
#[derive(Clone, Debug)]
pub struct Judge<'s> {
    suite: &'s Suite,
    origin: Origin,
    /// The values of the seed's unbound symbols. Only the seed and the snapshot add to it, so that a verdict
    /// depends on no other test. Without the snapshot, its symbols are tied only within each test.
    shared: Learned,
}

impl<'s> Judge<'s> {
    pub fn new(suite: &'s Suite, origin: &Origin) -> Self {
        Judge { suite, origin: origin.clone(), shared: Learned::default() }
    }

    /// The values of the seed's unbound symbols, as far as they have shown.
    pub fn shared(&self) -> &Learned {
        &self.shared
    }

    /// The verdict on a run by its failed steps alone, for when there is no golden yet.
    pub fn failures(test: &Test, run: &TestRun, secrets: &Secrets) -> TestResult {
        let mut result = TestResult {
            artifacts: run.artifacts.clone(),
            notes: run.notes.clone(),
            ..TestResult::new(test, Verdict::Pass)
        };
        run.steps
            .iter()
            .enumerate()
            .for_each(|(index, done)| add_step(&mut result, test, index, done, vec![], secrets));
        result
    }

    /// The result of [`judge`](Self::judge) alone.
    pub fn verdict(&mut self, review: &Review, golden: &Golden) -> TestResult {
        self.judge(review.test, golden, review.run, review.global, review.secrets).result
    }

    pub fn judge(
        &mut self,
        test: &Test,
        golden: &Golden,
        run: &TestRun,
        global: &Symbols,
        secrets: &Secrets,
    ) -> Judged {
        let mut result = TestResult { duration: run.duration, ..TestResult::new(test, Verdict::Pass) };
        let (mut learned, mut judgements) = (self.shared.clone(), Vec::new());
        let mut patterns = golden.steps.iter();
        for (index, (step, done)) in test.steps.iter().zip(&run.steps).enumerate() {
            let mut differences = Vec::new();
            if let Some(frozen) = step.is_frozen().then(|| patterns.next()).flatten() {
                let judgement = done.observation.as_deref().and_then(|observation| {
                    let mut observation = Cow::Borrowed(observation);
                    let ignoring = self.suite.rules_of(step).filter(|rule| rule.kind == RuleKind::Ignore);
                    ignoring.for_each(|rule| rule.strip(observation.to_mut()));
                    let scene =
                        Scene { origin: &self.origin, global, local: &done.symbols, timeline: done.timeline };
                    let judged = Matcher::judge(
                        &frozen.pattern,
                        &observation,
                        &scene,
                        &mut learned,
                        &golden.may_equal,
                    );
                    judged.map_err(|error| result.reason = Some(format!("{}: {error}", step.at))).ok()
                });
                differences
                    .extend(judgement.iter().flat_map(|judgement| judgement.differences.iter().cloned()));
                judgements.push(judgement);
            }
            for (symbol, value) in learned.take_variables() {
                match std::env::var(symbol.variable().unwrap_or_default()) {
                    Ok(own) if own == value => {}
                    Ok(_) => differences.push(Difference::in_words(
                        Path::of("body"),
                        DifferenceKind::Changed,
                        format!("the value of ${{{symbol}}}"),
                        "another value".to_owned(),
                    )),
                    Err(_) => {
                        result.reason =
                            Some(format!("{}: its golden holds ${{{symbol}}}, which is not set", step.at));
                    }
                }
            }
            if done.has_messages {
                differences.iter_mut().for_each(crate::messages::reword);
            }
            if index + 1 == run.steps.len() {
                differences.extend(run.unexpected.iter().cloned());
            }
            add_step(&mut result, test, index, done, differences, secrets);
        }
        if test.is_shared() {
            self.shared = learned.clone().of_seed();
        }
        Judged { result, judgements, learned }
    }
}

/// Adds one step's differences and failure to `result`, with secrets hidden, and settles its verdict so far.
fn add_step(
    result: &mut TestResult,
    test: &Test,
    index: usize,
    done: &StepRun,
    mut differences: Vec<Difference>,
    secrets: &Secrets,
) {
    let step = &test.steps[index];
    match &done.failure {
        None => {}
        // A step of the seed that could not be sent follows from one that is reported already.
        Some(Failure::Unbound(_)) if test.layer == Layer::Seed => {}
        Some(Failure::Target { expected, actual }) => {
            let (kind, expected, actual) = (DifferenceKind::Failed, expected.clone(), actual.clone());
            differences.push(Difference::in_words(Path::of("step"), kind, expected, actual));
        }
        // A missing browser or store is no fault of this step, and is one reason for many tests.
        Some(Failure::Unavailable(reason)) => result.reason = Some(secrets.hide(reason)),
        Some(failure) => {
            result.is_invalid |= matches!(failure, Failure::Invalid(_));
            result.reason = Some(format!("{}: {}", step.at, secrets.hide(&failure.to_string())));
        }
    }
    result.findings.extend(differences.into_iter().map(|mut difference| {
        for segment in &mut difference.path.0 {
            if let Segment::Key(key) = segment {
                *key = secrets.hide(key);
            }
        }
        difference.expected = secrets.hide(&difference.expected);
        difference.actual =
            secrets.hide_value(difference.path.keys().next().unwrap_or(""), &difference.actual);
        Finding::new(index, step, difference)
    }));
    if !result.findings.is_empty() {
        result.verdict = Verdict::Differs;
    } else if result.reason.is_some() {
        result.verdict = Verdict::NoVerdict;
    }
}
