//! Running a suite against its goldens, with one worker or several.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use futures_util::future::join_all;
use tokio::sync::RwLock;
use yardstick_golden::{Golden, Origin, Scene, Symbols};
use yardstick_suite::{Selection, Suite, Test};

use crate::goldens::Goldens;
use crate::schedule::{Schedule, plan};
use crate::worker::Worker;
use crate::{Report, RunError, Runner, Secrets, Target, TargetError, TestResult, TestRun, Verdict, schema};

#[derive(Clone, Debug, Default)]
pub struct ReplayOptions {
    pub selection: Selection,
    /// Show the browser's window.
    pub headed: bool,
    /// How many tests may run at once; 0 counts as 1.
    pub jobs: usize,
}

/// What a test did, with all that it is judged by.
#[derive(Clone, Copy, Debug)]
pub struct Review<'r> {
    pub test: &'r Test,
    pub run: &'r TestRun,
    pub origin: &'r Origin,
    pub global: &'r Symbols,
    pub secrets: &'r Secrets,
}

impl Runner<'_> {
    /// `run` of `test`, with what this runner knows.
    pub fn review<'r>(&'r self, test: &'r Test, run: &'r TestRun) -> Review<'r> {
        Review { test, run, origin: &self.instance.origin, global: &self.global, secrets: self.secrets() }
    }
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

/// Whoever follows a replay.
pub(crate) struct Audience<'a> {
    pub on_event: &'a mut dyn FnMut(Event),
    pub review: &'a mut dyn FnMut(&Review, &mut TestResult),
}

/// What the workers of one replay share.
pub(crate) struct Shared<'r, 'a> {
    pub suite: &'r Suite,
    pub options: &'r ReplayOptions,
    pub environment: Symbols,
    pub audience: RefCell<Audience<'a>>,
    pub goldens: RefCell<Goldens>,
    /// A test that runs alone holds it for writing.
    pub floor: RwLock<()>,
    schedule: RefCell<Schedule<'r>>,
}

/// Runs tests on one instance until none are left. Up to `jobs` quiet ones overlap there.
async fn work<'r>(
    shared: &Shared<'r, '_>,
    number: usize,
    mut target: Target<'_>,
    jobs: usize,
) -> Result<Report, TargetError> {
    let instance = target.fresh().await.inspect_err(|_| shared.schedule.borrow_mut().abandon())?;
    let (mut worker, mut helpers) = (Worker::new(shared, instance, number == 0), Vec::new());
    let snapshot = shared.schedule.borrow().snapshot;
    for test in [&shared.suite.seed].into_iter().chain(snapshot) {
        worker.take(test).await;
    }
    let next = || Some(shared.schedule.borrow_mut().next(number, jobs > 1)).filter(|batch| !batch.is_empty());
    while let Some(batch) = next() {
        helpers.extend((helpers.len() + 1..jobs.min(batch.len())).map(|_| worker.helper()));
        let batch = RefCell::<VecDeque<_>>::new(batch);
        let next = || batch.borrow_mut().pop_front();
        let drain = async |worker: &mut Worker| {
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
    if number == 0 && shared.options.selection.takes_the_schema() {
        worker.report.tests.extend(schema::compare(shared.suite, worker.runner.instance()).await);
    }
    let failed = worker.runner.finish().await.into_iter();
    let warnings = failed.map(|(at, problem)| format!("the seed's clean-up failed at {at}: {problem}"));
    worker.report.warnings.extend(warnings);
    Ok(worker.report)
}

/// Replays the selected tests on fresh instances of `target`. `review` may take accepted differences out
/// of each result.
pub async fn replay(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &ReplayOptions,
    on_event: &mut dyn FnMut(Event),
    review: &mut dyn FnMut(&Review, &mut TestResult),
) -> Result<Report, RunError> {
    let (selection, jobs) = (&options.selection, options.jobs.max(1));
    if let Some(problem) = selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem));
    }
    let (began, tests) = (Instant::now(), plan(suite, selection));
    let all = || [&suite.seed].into_iter().chain(tests.iter().copied());
    let environment = Runner::environment(suite, all())?;
    let targets = target.split(jobs.min(tests.len()))?;
    on_event(Event::Planned(tests.len() + 1));
    let judged = tests.iter().copied().filter(|test| selection.includes(test) && !test.is_shared());
    let shared = Shared {
        goldens: Goldens::read_ahead(suite, judged).into(),
        schedule: Schedule::new(suite, selection, &tests, targets.len()).into(),
        audience: Audience { on_event, review }.into(),
        floor: RwLock::new(()),
        environment,
        suite,
        options,
    };
    let jobs_each = jobs / targets.len();
    let workers =
        targets.into_iter().enumerate().map(|(number, target)| work(&shared, number, target, jobs_each));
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
