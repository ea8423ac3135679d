//! Running a suite against its goldens, with one worker or several.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use futures_util::future::join_all;
use tokio::sync::{Mutex, RwLock};
use yardstick_golden::{Origin, Scene, Symbols};
use yardstick_suite::{Selection, Suite, Test};

use crate::goldens::Goldens;
use crate::layout::{self, Layouts};
use crate::schedule::{Schedule, chained, plan};
use crate::worker::Worker;
use crate::{
    CutOver, Event, FailFast, Intended, Observer, Report, Reviewer, RunError, Runner, Secrets, Target,
    TargetError, TestRun, Verdict, schema,
};

/// Which tests a replay runs, and how.
#[derive(Clone, Debug, Default)]
pub struct ReplayOptions {
    /// The tests to judge.
    pub selection: Selection,
    /// Show the browser's window.
    pub headed: bool,
    /// How many tests may run at once; 0 counts as 1.
    pub jobs: usize,
}

/// What a replay knows of the rewrite, beside its address.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RewriteOptions {
    /// How it differs on purpose.
    pub intended: Intended,
    /// With this, the seed runs on the legacy app, whose data the rewrite then takes over.
    pub cut_over: Option<CutOver>,
    /// With this, no test begins once it is known to be broken.
    pub fail_fast: Option<FailFast>,
}

/// What a test did, with all that it is judged by.
#[derive(Clone, Copy, Debug)]
pub struct Review<'r> {
    /// The test.
    pub test: &'r Test,
    /// What its steps did.
    pub run: &'r TestRun,
    /// The address of the instance that it ran on.
    pub origin: &'r Origin,
    /// The symbols that every test can use: the environment's, and those bound by the seed.
    pub global: &'r Symbols,
    /// The values that must not be shown.
    pub secrets: &'r Secrets,
}

impl Runner<'_> {
    /// `run` of `test`, with what this runner knows.
    pub fn review<'r>(&'r self, test: &'r Test, run: &'r TestRun) -> Review<'r> {
        Review { test, run, origin: &self.instance().origin, global: self.global(), secrets: self.secrets() }
    }
}

impl Review<'_> {
    /// What was known at the step with this index, counted from 0.
    pub fn scene(&self, step: usize) -> Scene<'_> {
        let step = &self.run.steps[step];
        Scene { origin: self.origin, global: self.global, local: &step.symbols, timeline: step.timeline }
    }
}

/// What the workers of one replay share.
pub(crate) struct ReplayState<'r, O> {
    pub suite: &'r Suite,
    pub options: &'r ReplayOptions,
    pub rewrite: &'r RewriteOptions,
    pub environment: Symbols,
    pub observer: Mutex<&'r mut O>,
    pub reviewer: RefCell<&'r mut dyn Reviewer>,
    pub goldens: RefCell<Goldens>,
    pub layouts: Option<Layouts>,
    /// Every running test holds this lock. One that must run alone holds it for writing.
    pub running: RwLock<()>,
    /// A failure has ended the run.
    pub has_failed: Cell<bool>,
    schedule: RefCell<Schedule<'r>>,
}

/// Runs tests on one instance until none are left. Up to `jobs` tests that only read run at once.
async fn work<O: Observer>(
    state: &ReplayState<'_, O>,
    number: usize,
    mut target: Target<'_>,
    jobs: usize,
) -> Result<Report, TargetError> {
    let abandon = |_: &TargetError| state.schedule.borrow_mut().abandon();
    let instance = match &state.rewrite.cut_over {
        Some(cut_over) => Target::new(state.suite, cut_over.legacy.clone())?.fresh().await,
        None => target.fresh().await,
    };
    let (mut worker, mut helpers) =
        (Worker::new(state, instance.inspect_err(abandon)?, number == 0), Vec::new());
    if let Some(cut_over) = &state.rewrite.cut_over {
        worker.take(&state.suite.seed).await;
        worker.cut_over(cut_over, &mut target).await.inspect_err(abandon)?;
    } else {
        worker.expect(&state.rewrite.intended);
        worker.take(&state.suite.seed).await;
    }
    let snapshot = state.schedule.borrow().snapshot;
    if let Some(snapshot) = snapshot {
        worker.take(snapshot).await;
    }
    let next = || Some(state.schedule.borrow_mut().next(number, jobs > 1)).filter(|batch| !batch.is_empty());
    while let Some(batch) = next() {
        helpers.extend((helpers.len() + 1..jobs.min(batch.len())).map(|_| worker.helper()));
        let batch = RefCell::<VecDeque<_>>::new(batch);
        let next = || batch.borrow_mut().pop_front();
        let drain = async |worker: &mut Worker<O>| {
            while let Some(test) = next() {
                worker.take(test).await;
            }
        };
        join_all([&mut worker].into_iter().chain(&mut helpers).map(&drain)).await;
    }
    for helper in helpers {
        worker.report.absorb(helper.dismiss().await);
    }
    worker.runner.await_stragglers(&mut worker.report.tests).await;
    if number == 0 && state.options.selection.takes_the_schema() {
        worker.report.tests.extend(schema::compare(state.suite, worker.runner.instance()).await);
    }
    let failed = worker.runner.finish().await.into_iter();
    let warnings = failed.map(|(at, problem)| format!("the seed's clean-up failed at {at}: {problem}"));
    worker.report.warnings.extend(warnings);
    Ok(worker.report)
}

/// Replays the selected tests on fresh instances of `target`, and judges each by its golden.
pub async fn replay_suite(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &ReplayOptions,
    rewrite: &RewriteOptions,
    observer: &mut impl Observer,
    reviewer: &mut dyn Reviewer,
) -> Result<Report, RunError> {
    // There is one legacy app to take over from.
    let (selection, jobs) =
        (&options.selection, if rewrite.cut_over.is_some() { 1 } else { options.jobs.max(1) });
    if let Some(problem) = selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem));
    }
    let (began, mut tests) = (Instant::now(), plan(suite, selection));
    if let Some(fail_fast) = &rewrite.fail_fast {
        fail_fast.sort(&mut tests[chained(suite, selection)..]);
    }
    if rewrite.cut_over.is_some() && tests.is_empty() {
        let problem = "a cut-over runs the seed on the legacy app, and no test is left for the rewrite";
        return Err(RunError::NothingSelected(problem.to_owned()));
    }
    let all = || [&suite.seed].into_iter().chain(tests.iter().copied());
    let environment = Runner::environment(suite, all())?;
    let targets = target.split(jobs.min(tests.len()))?;
    observer.observe(Event::Planned(tests.len() + 1)).await;
    let judged = tests.iter().copied().filter(|test| selection.includes(test) && !test.is_shared());
    let state = ReplayState {
        goldens: Goldens::read_ahead(suite, judged).into(),
        schedule: Schedule::new(suite, selection, &tests, targets.len()).into(),
        layouts: Layouts::of(suite),
        observer: Mutex::new(observer),
        reviewer: RefCell::new(reviewer),
        running: RwLock::new(()),
        has_failed: Cell::new(false),
        environment,
        suite,
        options,
        rewrite,
    };
    let jobs_each = jobs / targets.len();
    let workers =
        targets.into_iter().enumerate().map(|(number, target)| work(&state, number, target, jobs_each));
    let mut report = Report { is_shard: selection.shard.is_some(), ..Report::default() };
    for part in join_all(workers).await {
        report.absorb(part?);
    }
    report.settle(suite);
    Ok(Report { duration: began.elapsed(), ..report })
}

impl Report {
    /// Takes in what another worker or shard found. Call [`settle`](Self::settle) after the last.
    pub fn absorb(&mut self, part: Report) {
        self.tests.extend(part.tests);
        self.warnings.extend(part.warnings);
        self.diagnosis = self.diagnosis.take().or(part.diagnosis);
        self.duration = self.duration.max(part.duration);
    }

    /// Puts the results in the suite's order. Of a test that ran on several instances, the worst counts.
    pub fn settle(&mut self, suite: &Suite) {
        layout::unite(&mut self.tests);
        let places: HashMap<_, _> = suite.all_tests().map(|test| test.id.as_str()).zip(0..).collect();
        let severity = [Verdict::Differs, Verdict::Blocked, Verdict::NoVerdict, Verdict::Pass];
        self.tests.sort_by_cached_key(|result| {
            let place = places.get(result.id.as_str()).copied().unwrap_or(usize::MAX);
            (place, severity.iter().position(|verdict| *verdict == result.verdict))
        });
        self.tests.dedup_by(|later, first| later.id == first.id);
        let mut seen = std::collections::HashSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
    }
}
