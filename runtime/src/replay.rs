//! Running a suite against its goldens.

use std::collections::BTreeMap;
use std::time::Instant;

use yardstick_golden::{Golden, Origin, Scene, Symbol, Symbols};
use yardstick_suite::{GoldenProblem, Layer, Selection, Suite, Test};

use crate::causes::{Causes, USED_INSTANCE, looks_used};
use crate::{
    Blocker, Failure, Judge, Report, RunError, Runner, Target, TestResult, TestRun, Verdict, proceed, schema,
};

#[derive(Clone, Debug, Default)]
pub struct ReplayOptions {
    pub selection: Selection,
    /// Show the browser's window.
    pub headed: bool,
}

/// A test that has just been judged, with all that it was judged by.
#[derive(Clone, Copy, Debug)]
pub struct Review<'r> {
    pub test: &'r Test,
    pub run: &'r TestRun,
    pub origin: &'r Origin,
    pub global: &'r Symbols,
}

impl Review<'_> {
    /// What was known at the step with this index, counted from 0.
    pub fn scene(&self, step: usize) -> Scene<'_> {
        let step = &self.run.steps[step];
        Scene { origin: self.origin, global: self.global, local: &step.symbols, timeline: step.timeline }
    }
}

/// What a replay tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
pub enum Event<'e> {
    /// This many tests will run.
    Planned(usize),
    Started(&'e Test),
    /// The golden that a test is judged by, for guards to look at.
    Loaded(&'e Test, &'e Golden),
    /// What a selected test did.
    Ran(&'e Test, &'e TestRun),
}

/// The tests to run after the seed: those selected, and all that come before one that needs file order.
pub fn plan<'s>(suite: &'s Suite, selection: &Selection) -> Vec<&'s Test> {
    let needs_order = |test: &Test| suite.stored_golden(test).is_ok_and(|golden| golden.needs_file_order);
    let last_ordered = if selection.is_whole() {
        None
    } else {
        suite.tests.iter().rposition(|test| selection.includes(test) && needs_order(test))
    };
    let is_before = |index| last_ordered.is_some_and(|last| index < last);
    suite
        .tests
        .iter()
        .enumerate()
        .filter(|(index, test)| selection.includes(test) || is_before(*index))
        .map(|(_, test)| test)
        .collect()
}

/// For each symbol that the seed did not bind, the step at the root of that.
fn blockers(seed: &Test, run: &TestRun) -> BTreeMap<Symbol, Blocker> {
    let mut blockers = BTreeMap::new();
    for (step, done) in seed.steps.iter().zip(&run.steps) {
        let own = Blocker { step: step.label.clone(), at: step.at.clone() };
        let root = if let Some(Failure::Unbound(symbol)) = &done.failure {
            blockers.get(symbol).cloned().unwrap_or(own)
        } else {
            own
        };
        for bind in
            step.binds.iter().filter(|bind| done.bound.iter().all(|(symbol, ..)| *symbol != bind.symbol))
        {
            blockers.insert(bind.symbol.clone(), root.clone());
        }
    }
    blockers
}

/// The result of a test that has no golden to be judged by.
pub fn no_golden(test: &Test, problem: &GoldenProblem) -> TestResult {
    let reason = match problem {
        GoldenProblem::Unreadable(error) => error.to_string(),
        _ => format!("{problem}; run `yardstick record` against the legacy app"),
    };
    TestResult {
        is_invalid: matches!(problem, GoldenProblem::Unreadable(_)),
        ..TestResult::new(test, Verdict::NoVerdict).without_verdict(reason)
    }
}

/// One replay on one instance.
struct Replay<'r> {
    suite: &'r Suite,
    runner: Runner<'r>,
    judge: Judge<'r>,
    causes: Causes,
    blockers: BTreeMap<Symbol, Blocker>,
    report: Report,
    review: &'r mut dyn FnMut(&Review, &mut TestResult),
}

/// Replays the selected tests on a fresh instance of `target`. `review` may take accepted differences out
/// of each result.
pub async fn replay(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &ReplayOptions,
    on_event: &mut dyn FnMut(Event),
    review: &mut dyn FnMut(&Review, &mut TestResult),
) -> Result<Report, RunError> {
    let selection = &options.selection;
    if let Some(problem) = selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem));
    }
    let (began, tests) = (Instant::now(), plan(suite, selection));
    let environment = Runner::environment(suite, [&suite.seed].into_iter().chain(tests.iter().copied()))?;
    on_event(Event::Planned(tests.len() + 1));
    let instance = target.fresh().await?;
    let judge = Judge::new(suite, &instance.origin);
    let runner = Runner::new(suite, instance, &environment).headed(options.headed);
    let mut replay = Replay {
        suite,
        runner,
        judge,
        causes: Causes::new(suite),
        blockers: BTreeMap::new(),
        report: Report::default(),
        review,
    };
    for test in [&suite.seed].into_iter().chain(tests) {
        on_event(Event::Started(test));
        if test.steps.is_empty() || (test.layer != Layer::Seed && !selection.includes(test)) {
            replay.runner.run(test, &mut proceed).await;
            continue;
        }
        let result = replay.test(test, on_event).await;
        replay.report.tests.push(result);
    }
    replay.runner.await_stragglers(&mut replay.report.tests).await;
    if selection.is_whole()
        && let Some(result) = schema::compare(suite, replay.runner.instance()).await
    {
        replay.report.tests.push(result);
    }
    let failed = replay.runner.finish().await;
    let mut report = replay.report;
    report.warnings.extend(
        failed.into_iter().map(|(at, problem)| format!("the seed's clean-up failed at {at}: {problem}")),
    );
    report.duration = began.elapsed();
    Ok(report)
}

impl Replay<'_> {
    async fn test(&mut self, test: &Test, on_event: &mut dyn FnMut(Event)) -> TestResult {
        let golden = self.suite.golden(test);
        if let Ok(golden) = &golden {
            on_event(Event::Loaded(test, golden));
            if let Some(blocker) = self.blocker(test, golden) {
                return TestResult { blocked_by: Some(blocker), ..TestResult::new(test, Verdict::Blocked) };
            }
        }
        let (mut result, mut run) = self.attempt(test, &golden).await;
        for _ in 0..if test.layer == Layer::Flow { self.suite.config.browser.retries } else { 0 } {
            if result.verdict != Verdict::Differs {
                break;
            }
            let (retried, again) = self.attempt(test, &golden).await;
            // A flaky flow shows how it failed at first.
            if retried.verdict == Verdict::Pass {
                let first = result.findings.iter().take(1).map(|finding| {
                    format!(
                        "it passed on a retry; at first {} expected {}, but got {}",
                        finding.at, finding.difference.expected, finding.difference.actual
                    )
                });
                result = TestResult {
                    flaky: true,
                    notes: first.collect(),
                    artifacts: result.artifacts.clone(),
                    ..retried
                };
            }
            run = again;
        }
        if looks_used(&result)
            && self
                .report
                .tests
                .iter()
                .all(|earlier| earlier.verdict == Verdict::Pass || earlier.id == "seed")
            && self.runner.instance().own_folder().is_none()
        {
            self.report.diagnosis = Some(USED_INSTANCE.to_owned());
        }
        on_event(Event::Ran(test, &run));
        self.causes.follow(test, &run, &mut result);
        let failed = run
            .failed_cleanups
            .iter()
            .map(|(at, problem)| format!("the clean-up of `{}` failed at {at}: {problem}", test.id));
        self.report.warnings.extend(failed);
        result
    }

    async fn attempt(
        &mut self,
        test: &Test,
        golden: &Result<Golden, GoldenProblem>,
    ) -> (TestResult, TestRun) {
        // A test with no golden still runs, since later ones may count on what it does.
        let mut run = self.runner.run_steps(test, &mut proceed).await;
        if test.layer == Layer::Seed {
            self.blockers = blockers(test, &run);
        }
        let mut result = match golden {
            Ok(golden) => {
                self.judge.judge(test, golden, &run, self.runner.global(), self.runner.secrets()).result
            }
            Err(problem) => no_golden(test, problem),
        };
        let (origin, global) = (&self.runner.instance().origin, self.runner.global());
        (self.review)(&Review { test, run: &run, origin, global }, &mut result);
        self.runner.end(test, &mut run, result.verdict == Verdict::Differs).await;
        (result.artifacts, result.notes) = (run.artifacts.clone(), run.notes.clone());
        (result, run)
    }

    /// The seed's step that failed to bind a symbol which the test sends, or expects to see.
    fn blocker(&self, test: &Test, golden: &Golden) -> Option<Blocker> {
        if self.blockers.is_empty() {
            return None;
        }
        let mut expected = Vec::new();
        for step in &golden.steps {
            step.pattern.walk(&mut Default::default(), &mut |_, pattern| {
                expected
                    .extend(pattern.own_holes().into_iter().filter_map(|hole| hole.definite()?.as_symbol()));
            });
        }
        let is_own = |symbol: &Symbol| {
            test.steps.iter().flat_map(|step| &step.binds).any(|bind| bind.symbol == *symbol)
        };
        let needed = test.needs.iter().chain(expected.into_iter().filter(|symbol| !is_own(symbol)));
        needed.filter_map(|symbol| self.blockers.get(symbol)).min_by_key(|blocker| &blocker.at).cloned()
    }
}
