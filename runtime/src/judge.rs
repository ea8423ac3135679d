//! Comparing what a test did with its golden.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;
use yardstick_golden::value::KIND_KEY;
use yardstick_golden::{
    Aspect, Contract, Difference, DifferenceKind, Golden, Judgement, Learned, Matcher, Origin, OverBudget,
    Path, Pattern, RuleKind, Scene, Segment, Severity, Symbols,
};
use yardstick_suite::{Layer, Step, Suite, Test};

use crate::added_headers::added_headers;
use crate::intended::Translator;
use crate::moved_session::changed_flags;
use crate::{Failure, Finding, Intended, Review, Secrets, StepRun, TestResult, TestRun, Verdict};

/// The verdict on one test, and what the matcher found out on the way.
#[derive(Debug)]
pub struct Judged {
    /// The verdict, with its differences.
    pub result: TestResult,
    /// For each frozen step, in order; `None` for one that gave no observation.
    pub judgements: Vec<Option<Judgement>>,
    /// The symbols that took their values in this test, or in the seed.
    pub learned: Learned,
}

/// Judges the tests of one run on one instance. The seed and the snapshot must come first.
#[derive(Clone, Debug)]
pub struct Judge<'s> {
    suite: &'s Suite,
    pub(crate) origin: Origin,
    pub(crate) intended: Intended,
    contract: Contract,
    /// The values of the seed's unbound symbols. Only the seed and the snapshot add to it, so that a verdict
    /// depends on no other test. Without the snapshot, its symbols are tied only within each test.
    seed_symbols: Learned,
    /// The tokens that the app should make anew each time, each with the id of the first test that got it.
    fresh_tokens: HashMap<String, String>,
}

impl<'s> Judge<'s> {
    /// A judge for the instance at `origin`.
    pub fn new(suite: &'s Suite, origin: &Origin) -> Self {
        Judge {
            suite,
            origin: origin.clone(),
            intended: Intended::default(),
            contract: suite.contract(),
            seed_symbols: Learned::default(),
            fresh_tokens: HashMap::new(),
        }
    }

    /// Allows the differences that the target has on purpose.
    pub fn expecting(self, intended: &Intended) -> Self {
        Judge { intended: intended.clone(), ..self }
    }

    /// The values of the seed's unbound symbols, as far as they have shown.
    pub fn shared(&self) -> &Learned {
        &self.seed_symbols
    }

    /// The verdict on a run by its failed steps alone, for when there is no golden yet.
    pub fn failures(test: &Test, run: &TestRun, secrets: &Secrets) -> TestResult {
        let mut result = TestResult {
            artifacts: run.artifacts.clone(),
            notes: run.notes.clone(),
            ..TestResult::new(test, Verdict::Pass)
        };
        for (index, done) in run.steps.iter().enumerate() {
            add_step(&mut result, test, index, done, vec![], secrets);
        }
        result
    }

    /// The result of [`judge`](Self::judge) alone.
    pub fn verdict(&mut self, review: &Review, golden: &Golden) -> TestResult {
        self.judge(review.test, golden, review.run, review.global, review.secrets).result
    }

    /// Compares `run` with `golden`. `global` has the symbols that every test can use.
    pub fn judge(
        &mut self,
        test: &Test,
        golden: &Golden,
        run: &TestRun,
        global: &Symbols,
        secrets: &Secrets,
    ) -> Judged {
        let mut result = TestResult { duration: run.duration, ..TestResult::new(test, Verdict::Pass) };
        let (mut learned, mut judgements) = (self.seed_symbols.clone(), Vec::new());
        let mut patterns = golden.steps.iter();
        for (index, (step, done)) in test.steps.iter().zip(&run.steps).enumerate() {
            let mut differences = Vec::new();
            if done.follows_a_tick() && index > 0 && test.steps[index - 1].is_frozen() {
                learned.note_tick();
            }
            if step.is_frozen()
                && let Some(frozen) = patterns.next()
            {
                let scene =
                    Scene { origin: &self.origin, global, local: &done.symbols, timeline: done.timeline };
                let matched = done.observation.as_deref().map(|seen| {
                    self.match_step((test, step), seen, &frozen.pattern, &scene, &mut learned, golden)
                });
                let mut judgement = match matched.transpose() {
                    Ok(matched) => matched.map(|(judgement, intended)| {
                        result.accepted += intended;
                        judgement
                    }),
                    Err(error) => {
                        result.reason = Some(format!("{}: {error}", step.at));
                        None
                    }
                };
                if let Some(judgement) = &mut judgement {
                    self.check_freshness(test, judgement);
                    differences = self.weigh(judgement, &frozen.pattern, &mut result, secrets);
                }
                judgements.push(judgement);
            }
            differences.extend(check_variables(&mut learned, step, &mut result));
            if done.has_messages {
                differences.iter_mut().for_each(crate::boundaries::sinks::reword);
            }
            if index + 1 == run.steps.len() {
                differences.extend(run.unexpected.iter().cloned());
            }
            add_step(&mut result, test, index, done, differences, secrets);
        }
        if test.is_shared() {
            self.seed_symbols = learned.clone().of_seed();
        }
        Judged { result, judgements, learned }
    }

    /// Adds a difference for each token that should be new, and that an earlier test got already.
    fn check_freshness(&mut self, test: &Test, judgement: &mut Judgement) {
        for (symbol, token, path) in judgement.fresh_tokens().to_vec() {
            let first = self.fresh_tokens.entry(token).or_insert_with(|| test.id.clone());
            if *first != test.id {
                let (expected, actual) = ("a new token".to_owned(), format!("the one that `{first}` got"));
                judgement.differences.push(Difference::in_words(
                    path,
                    DifferenceKind::Changed,
                    expected,
                    actual,
                ));
                judgement.collisions.push(symbol);
            }
        }
    }

    /// Matches a step's observation, without the keys that rules ignore. If it differs, it is matched again as
    /// the intended differences translate it. Gives the number of differences that they account for too.
    fn match_step(
        &self,
        (test, step): (&Test, &Step),
        observation: &Value,
        pattern: &Pattern,
        scene: &Scene,
        learned: &mut Learned,
        golden: &Golden,
    ) -> Result<(Judgement, usize), OverBudget> {
        let mut observation = Cow::Borrowed(observation);
        for rule in self.suite.rules_of(step).filter(|rule| rule.kind == RuleKind::Ignore) {
            rule.strip(observation.to_mut());
        }
        let judge = |pattern: &Pattern, observation: &Value, learned: &mut Learned| {
            let mut judgement = Matcher::judge(pattern, observation, scene, learned, &golden.may_equal)?;
            judgement.differences.extend(added_headers(pattern, observation));
            judgement.differences.extend(changed_flags(golden, pattern, observation));
            Ok(judgement)
        };
        let scope = self.intended.of_step(&test.id, &step.label);
        let before = (!scope.is_empty()).then(|| learned.clone());
        let plain = judge(pattern, &observation, learned)?;
        let Some(mut before) = before.filter(|_| !plain.differences.is_empty()) else {
            return Ok((plain, 0));
        };

        let mut translator = Translator {
            scope: &scope,
            scene,
            learned: &mut before,
            vocabulary: &self.suite.vocabulary(),
            zone: &self.suite.config.zone,
            has_sorted_queries: pattern.get(KIND_KEY).is_some(),
        };
        let mut pattern = pattern.clone();
        if !translator.translate(&mut pattern, observation.to_mut()) {
            return Ok((plain, 0));
        }
        *learned = before;
        let translated = judge(&pattern, &observation, learned)?;
        let intended = plain.differences.len().saturating_sub(translated.differences.len());
        Ok((translated, intended))
    }

    /// The differences of one step that fail it. Those that the contract only notes go into `result`.
    fn weigh(
        &self,
        judgement: &Judgement,
        pattern: &Pattern,
        result: &mut TestResult,
        secrets: &Secrets,
    ) -> Vec<Difference> {
        let mut gating = Vec::new();
        for difference in judgement.differences.iter().cloned() {
            let aspect = Aspect::of(pattern, &difference.path, &difference.kind);
            match aspect.map(|aspect| (aspect, self.contract.severity(aspect))) {
                Some((aspect, Severity::Note)) => result.note(aspect, difference, secrets),
                Some((_, Severity::Off)) => {}
                _ => gating.push(difference),
            }
        }
        // A body that is gone, or is another altogether, says all that its kind and a lost media type would.
        if pattern.get(KIND_KEY).is_some() && gating.iter().any(|it| it.path == Path::of("body")) {
            gating.retain(|difference| !follows_from_another_body(difference));
        }
        // What the limit left out might have gated.
        if gating.is_empty() && judgement.is_cut_short() {
            gating.clone_from(&judgement.differences);
        }
        gating
    }
}

fn follows_from_another_body(difference: &Difference) -> bool {
    match difference.path.to_string().as_str() {
        KIND_KEY => true,
        "headers.content-type" => difference.kind == DifferenceKind::Missing,
        _ => false,
    }
}

/// Checks what a step showed in place of environment variables that the run did not give. The differences
/// have no sides, since a variable may be a secret. A variable that is not set leaves the test with no verdict.
fn check_variables(learned: &mut Learned, step: &Step, result: &mut TestResult) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (symbol, seen) in learned.take_variables() {
        match std::env::var(symbol.variable().unwrap_or_default()) {
            Ok(value) if value == seen => {}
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
    differences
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
    let secrets = secrets.with_those_shown(done.observation.as_deref(), &differences);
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
