//! Running and judging tests, one after another, on one instance.

use std::collections::BTreeMap;

use yardstick_golden::{Golden, Layout, Symbol};
use yardstick_suite::{GoldenProblem, Layer, Suite, Test};

use crate::causes::{Causes, USED_INSTANCE, looks_used};
use crate::pacing::needs_distance_from_the_seed;
use crate::replay::ReplayState;
use crate::{
    Blocker, CutOver, Event, Failure, Instance, Intended, Judge, Observer, Report, Runner, Target,
    TargetError, TestResult, TestRun, Verdict, proceed,
};

/// The step at the root of a symbol that the seed did not bind, and whether the target is to blame for it.
type Root = (Blocker, bool);

fn blockers(seed: &Test, run: &TestRun) -> BTreeMap<Symbol, Root> {
    let mut blockers = BTreeMap::new();
    for (step, done) in seed.steps.iter().zip(&run.steps) {
        let is_targets = !matches!(done.failure, Some(Failure::Unavailable(_) | Failure::Invalid(_)));
        let own = (Blocker { step: step.label.clone(), at: step.at.clone() }, is_targets);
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

/// Runs and judges tests on one instance.
pub(crate) struct Worker<'w, 'r, O> {
    state: &'w ReplayState<'r, O>,
    suite: &'r Suite,
    pub runner: Runner<'r>,
    judge: Judge<'r>,
    causes: Causes,
    blockers: BTreeMap<Symbol, Root>,
    pub report: Report,
    /// What the latest attempt at a test showed of the layouts.
    layout_results: Vec<TestResult>,
    /// Every worker has the seed and the snapshot, and only the first reports their events.
    is_first: bool,
}

impl<'w, 'r, O: Observer> Worker<'w, 'r, O> {
    pub fn new(state: &'w ReplayState<'r, O>, instance: Instance, is_first: bool) -> Self {
        let (suite, judge) = (state.suite, Judge::new(state.suite, &instance.origin));
        Worker {
            runner: Runner::new(suite, instance, &state.environment).headed(state.options.headed),
            causes: Causes::new(suite),
            blockers: BTreeMap::new(),
            report: Report::default(),
            layout_results: Vec::new(),
            state,
            suite,
            judge,
            is_first,
        }
    }

    /// Allows these differences from here on.
    pub fn expect(&mut self, intended: &Intended) {
        self.runner.context.intended = intended.clone();
        self.judge.intended = intended.clone();
    }

    /// Goes on with an instance of `target` that has taken over the data of this one.
    pub async fn cut_over(&mut self, cut_over: &CutOver, target: &mut Target<'_>) -> Result<(), TargetError> {
        self.runner.context.cut_over(&cut_over.command, target).await?;
        self.judge.origin = self.runner.instance().origin.clone();
        self.expect(&self.state.rewrite.intended);
        Ok(())
    }

    /// Another worker on the same, seeded instance, for tests that only read.
    pub fn helper(&self) -> Self {
        Worker {
            runner: self.runner.helper(),
            judge: self.judge.clone(),
            causes: Causes::new(self.suite),
            blockers: self.blockers.clone(),
            report: Report::default(),
            layout_results: Vec::new(),
            ..*self
        }
    }

    /// Ends a helper, which has nothing to clean up.
    pub async fn dismiss(mut self) -> Report {
        self.runner.boundaries.close().await;
        self.report
    }

    async fn notify(&self, test: &Test, event: Event<'_>) {
        if self.is_first || !test.is_shared() {
            self.state.observer.lock().await.observe(event).await;
        }
    }

    /// Runs `test`, and judges it unless it runs only for the sake of a later one.
    pub async fn take(&mut self, test: &Test) {
        let _alone = if test.is_alone { Some(self.state.running.write().await) } else { None };
        let _beside_others = if test.is_alone { None } else { Some(self.state.running.read().await) };
        if self.state.has_failed.get() {
            return;
        }
        self.notify(test, Event::Started(test)).await;
        if test.steps.is_empty()
            || (test.layer != Layer::Seed && !self.state.options.selection.includes(test))
        {
            self.runner.run(test, &mut proceed).await;
        } else {
            let result = self.test(test).await;
            if let Some(fail_fast) = &self.state.rewrite.fail_fast
                && self.layout_results.iter().chain([&result]).any(|it| fail_fast.is_ended_by(it))
            {
                self.state.has_failed.set(true);
            }
            self.report.tests.append(&mut self.layout_results);
            self.report.tests.push(result);
        }
    }

    async fn test(&mut self, test: &Test) -> TestResult {
        let pause = if test.layer == Layer::Seed { None } else { self.runner.until_apart_from_the_seed() };
        let golden = self.state.goldens.borrow_mut().take(self.suite, test);
        if let Ok(golden) = &golden {
            self.notify(test, Event::Loaded(test, golden)).await;
            let blocked = || TestResult::new(test, Verdict::Blocked);
            match self.blocker(test, golden) {
                Some((blocker, true)) => return TestResult { blocked_by: Some(blocker), ..blocked() },
                Some((blocker, false)) => {
                    return blocked()
                        .without_verdict(format!("the seed's step at {} could not run", blocker.at));
                }
                None => {}
            }
            self.runner.prepare_for(test, golden);
            if let Some(pause) = pause
                && needs_distance_from_the_seed(golden)
            {
                tokio::time::sleep(pause).await;
            }
        }
        let (mut result, mut run) = self.attempt(test, &golden).await;
        let retries = if test.layer == Layer::Flow { self.suite.config.browser.retries } else { 0 };
        for _ in 0..retries {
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
                    notes: first.chain(retried.notes.iter().cloned()).collect(),
                    artifacts: result.artifacts.clone(),
                    ..retried
                };
            }
            run = again;
        }
        if looks_used(&result, self.suite) && self.may_have_been_used_before() {
            self.report.diagnosis = Some(USED_INSTANCE.to_owned());
        }
        self.notify(test, Event::Ran(test, &run)).await;
        self.causes.follow(test, &run, &mut result);
        let failed = run
            .failed_cleanups
            .iter()
            .map(|(at, problem)| format!("the clean-up of `{}` failed at {at}: {problem}", test.id));
        self.report.warnings.extend(failed);
        result
    }

    /// Whether rows of an earlier run could explain a difference: this run did not start the instance, and no
    /// earlier test failed, which could have left rows behind.
    fn may_have_been_used_before(&self) -> bool {
        let is_harmless = |earlier: &TestResult| {
            earlier.verdict == Verdict::Pass || ["seed", Layout::TEST].contains(&earlier.id.as_str())
        };
        self.report.tests.iter().all(is_harmless) && self.runner.instance().own_folder().is_none()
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
        let review = self.runner.review(test, &run);
        let mut result = match golden {
            Ok(golden) => {
                let mut judged = self.judge.judge(test, golden, &run, review.global, review.secrets);
                if let Some(layouts) = &self.state.layouts {
                    let (sightings, mut reviewer) =
                        (layouts.take(test, golden, &mut judged), self.state.reviewer.borrow_mut());
                    self.layout_results =
                        sightings.into_iter().map(|it| layouts.result(it, &review, *reviewer)).collect();
                }
                judged.result
            }
            Err(problem) => no_golden(test, problem),
        };
        self.state.reviewer.borrow_mut().review(&review, &mut result);
        self.runner.end(test, &mut run, result.verdict == Verdict::Differs).await;
        result.artifacts = run.artifacts.clone();
        result.notes.extend(run.notes.iter().cloned());
        (result, run)
    }

    /// The seed's step that failed to bind a symbol which the test sends, or expects to see.
    fn blocker(&self, test: &Test, golden: &Golden) -> Option<Root> {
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
        needed.filter_map(|symbol| self.blockers.get(symbol)).min_by_key(|(blocker, _)| &blocker.at).cloned()
    }
}
