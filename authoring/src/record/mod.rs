//! Recording: the passes, in order, and what is done when they disagree.

pub mod colour;
mod colouring;
mod continuity;
mod draft;
mod echo;
mod explain;
mod install_ids;
pub(crate) mod pass;
mod pins;
mod reordering;
mod tables;
mod traffic;
mod typed_ids;
mod unawaited;
mod warnings;
mod writing;

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::time::Anchor;
use yardstick_golden::{Evidence, Golden, Symbols};
use yardstick_guards::{LeakGuard, Violation, Witnesses};
use yardstick_runtime::{Finding, Judge, RunError, Runner, Target, TestResult, TestRun, Verdict};
use yardstick_suite::{Layer, Selection, Suite, Test};

pub use explain::{Explanation, explain};
pub use pins::pins;
pub use tables::StoreUse;
pub use writing::Change;

use crate::record::draft::{Draft, Goldens, Material};
use crate::record::pass::{Manner, Pass, TICK};
use crate::record::tables::TableWatch;

/// What a recording tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'p> {
    /// A pass begins, for this purpose and over this many tests.
    Pass(&'p str, usize),
    Test(&'p str),
}

#[derive(Clone, Debug, Default)]
pub struct RecordOptions {
    pub selection: Selection,
    /// Leave every store as it is.
    pub no_colour: bool,
    /// Show the browser's window.
    pub headed: bool,
}

/// Why a recording must not be written.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("some steps failed on the app that is being recorded")]
    Failed(Vec<TestResult>),
    #[error("some tests give different results from one fresh instance to the next")]
    Unstable(Vec<TestResult>),
    #[error("a guard failed")]
    Guards(Vec<Violation>),
}

/// A recording that is ready to be written.
#[derive(Debug)]
pub struct Recording {
    /// In file order.
    pub goldens: Vec<Golden>,
    pub evidence: Evidence,
    /// Whether a further pass, in another order, bore the goldens out.
    pub replayed: bool,
    pub warnings: Vec<String>,
    pub(crate) reasons: BTreeMap<String, crate::record::explain::Reasons>,
    /// By the store's name.
    pub stores: BTreeMap<String, StoreUse>,
    /// What each test did in the first pass, by its id.
    pub runs: BTreeMap<String, TestRun>,
}

struct Recorder<'r, 't> {
    target: &'r mut Target<'t>,
    environment: Symbols,
    material: Material<'r>,
    warnings: Vec<String>,
    extra_passes: usize,
    headed: bool,
    progress: &'r mut dyn FnMut(Progress),
}

/// Records the selected tests, calibrating as far as `target` allows. Nothing is written.
pub async fn record(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &RecordOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Recording, RecordError> {
    if let Some(problem) = options.selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem).into());
    }
    let mut planned = yardstick_runtime::plan(suite, &options.selection);
    // Without the snapshot, a test would take the seed's generated values for its own.
    let is_snapshot = |test: &&Test| test.layer == Layer::Snapshot;
    if !planned.iter().any(is_snapshot) {
        planned.splice(..0, suite.tests.iter().filter(is_snapshot));
    }
    let tests: Vec<_> =
        [&suite.seed].into_iter().filter(|seed| !seed.steps.is_empty()).chain(planned).collect();
    let environment =
        Runner::environment(suite, tests.iter().copied().chain([&suite.seed])).map_err(RunError::from)?;
    let material = Material {
        suite,
        tests,
        passes: Vec::new(),
        evidence: Evidence::OneInstance,
        uncoloured: BTreeSet::new(),
    };
    let mut recorder = Recorder {
        target,
        environment,
        material,
        warnings: Vec::new(),
        extra_passes: 0,
        headed: options.headed,
        progress,
    };

    let (stores, echo) = recorder.first_pass().await?;
    let mut draft =
        recorder.calibrate(echo, !options.no_colour).await.map_err(|error| recorder.with_causes(error))?;
    let replayed = recorder.replay(&mut draft).await.map_err(|error| recorder.with_causes(error))?;
    let Recorder { material, mut warnings, .. } = recorder;
    warnings.extend(warnings::find(&material, &draft.goldens));
    warnings.extend(crate::record::unawaited::list(&material, &mut draft.goldens));
    let mut guard = LeakGuard::new(suite).during(
        &material.passes[0].origin,
        &material.passes[0].secrets.values(),
        run_window(&material.passes[0]),
    );
    material
        .tests
        .iter()
        .filter_map(|test| Some((test, draft.goldens.get(&test.id)?)))
        .for_each(|(test, golden)| guard.inspect(test, golden));
    let leaks = guard.finish();
    if !leaks.is_empty() {
        return Err(RecordError::Guards(leaks.into_iter().map(Violation::from).collect()));
    }
    for (id, golden) in &mut draft.goldens {
        golden.witnesses = material.passes[0]
            .runs
            .get(id)
            .into_iter()
            .flat_map(|run| run.witnessed.iter().cloned())
            .collect();
    }
    let written =
        material.tests.iter().filter(|test| test.layer == Layer::Seed || options.selection.includes(test));
    let goldens = written.filter_map(|test| draft.goldens.remove(&test.id)).collect();
    let runs = material.passes.into_iter().next().map(|first| first.runs).unwrap_or_default();
    Ok(Recording {
        goldens,
        evidence: material.evidence,
        replayed,
        warnings,
        reasons: draft.reasons,
        stores,
        runs,
    })
}

/// Where a test first differs, in brackets.
fn first_place(result: &TestResult) -> String {
    let place = |finding: &Finding| format!(" ({} differs at {})", finding.at, finding.difference.path);
    result.findings.first().map(place).unwrap_or_default()
}

fn run_window(pass: &Pass) -> yardstick_golden::time::Window {
    pass.steps()
        .map(|step| Anchor::Run.window(&step.timeline))
        .max_by_key(|window| window.end)
        .unwrap_or_default()
}

impl<'r> Recorder<'r, '_> {
    /// The tests after the seed: in file order, or else with the snapshot first and the rest reversed.
    fn order(&self, reversed: bool) -> Vec<&'r Test> {
        let mut tests: Vec<_> =
            self.material.tests.iter().copied().filter(|test| test.layer != Layer::Seed).collect();
        let fixed = usize::from(tests.first().is_some_and(|test| test.layer == Layer::Snapshot));
        if reversed {
            tests[fixed..].reverse();
        }
        tests
    }

    async fn runner(&mut self, purpose: &str) -> Result<Runner<'r>, RunError> {
        let tests = self.order(false).len() + 1;
        (self.progress)(Progress::Pass(purpose, tests));
        Ok(Runner::new(self.material.suite, self.target.fresh().await?, &self.environment)
            .gathering_evidence()
            .headed(self.headed))
    }

    async fn pass(&mut self, mut runner: Runner<'r>, reversed: bool, manner: Manner<'_>) -> Pass {
        let tests = self.order(reversed);
        let manner = Manner { first: self.material.passes.first(), ..manner };
        let pass = pass::run(&mut runner, self.material.suite, &tests, manner, self.progress).await;
        runner.finish().await;
        pass
    }

    async fn plain_pass(&mut self, purpose: &str, reversed: bool) -> Result<Pass, RunError> {
        let runner = self.runner(purpose).await?;
        Ok(self.pass(runner, reversed, Manner::default()).await)
    }

    /// Gives what became of the stores, and the first pass as its reads were when asked again.
    async fn first_pass(&mut self) -> Result<(BTreeMap<String, StoreUse>, Option<Pass>), RecordError> {
        let mut runner = self.runner("recording").await?;
        let tests = self.order(false);
        let mut watch = TableWatch::start(runner.instance()).await;
        let first = pass::run(
            &mut runner,
            self.material.suite,
            &tests,
            Manner { spaced: true, watch: Some(&mut watch), ..Manner::default() },
            self.progress,
        )
        .await;
        let (failed, stores) = (self.failures(&first), watch.finish().await);
        let echo = if failed.is_empty() { echo::echo(&mut runner, &first).await } else { None };
        self.warnings.extend(
            runner
                .finish()
                .await
                .into_iter()
                .map(|(at, problem)| format!("{at}: this clean-up failed: {problem}")),
        );
        self.material.passes.push(first);
        if !failed.is_empty() {
            return Err(self.with_causes(RecordError::Failed(failed)));
        }
        let lacking = self.witnesses().lacking(self.material.tests.iter().copied());
        if lacking.is_empty() { Ok((stores, echo)) } else { Err(RecordError::Guards(lacking)) }
    }

    /// Names, with each test of `error`, the first clean-up that failed before it.
    fn with_causes(&self, mut error: RecordError) -> RecordError {
        let (RecordError::Failed(results) | RecordError::Unstable(results)) = &mut error else {
            return error;
        };
        for result in results {
            let mut earlier = self.material.tests.iter().take_while(|test| test.id != result.id);
            result.notes.extend(earlier.find_map(|test| {
                let (at, problem) = self.material.passes[0].runs.get(&test.id)?.failed_cleanups.first()?;
                Some(format!(
                    "this may follow from the clean-up of `{}`, which failed at {at}: {problem}",
                    test.id
                ))
            }));
        }
        error
    }

    /// What the first pass witnessed, and what the goldens of the tests that it left out did.
    fn witnesses(&self) -> Witnesses {
        let (suite, first, mut witnesses) =
            (self.material.suite, &self.material.passes[0], Witnesses::default());
        for test in &suite.tests {
            match first.runs.get(&test.id) {
                Some(run) => witnesses.add(&run.witnessed),
                None => suite.golden(test).iter().for_each(|golden| witnesses.add(&golden.witnesses)),
            }
        }
        witnesses
    }

    /// The tests of `pass` in which a step did not do what it was asked.
    fn failures(&self, pass: &Pass) -> Vec<TestResult> {
        let results = self
            .material
            .tests
            .iter()
            .filter_map(|test| Some(Judge::failures(test, pass.runs.get(&test.id)?, &pass.secrets)));
        results.filter(|result| result.verdict != Verdict::Pass).collect()
    }

    /// The results of the tests in `pass` that do not bear out `goldens`.
    fn differing(&self, goldens: &Goldens, pass: &Pass) -> Vec<TestResult> {
        self.material
            .judge(goldens, pass)
            .into_values()
            .map(|judged| judged.result)
            .filter(|result| result.verdict != Verdict::Pass)
            .collect()
    }

    /// A draft from the passes so far, or the tests that not all of them bear out.
    fn draft(&self) -> (Draft, Vec<TestResult>) {
        let draft = self.material.draft();
        let mut unstable: Vec<_> =
            self.material.passes.iter().flat_map(|pass| self.differing(&draft.goldens, pass)).collect();
        let mut seen = BTreeSet::new();
        unstable.retain(|result| seen.insert(result.id.clone()));
        (draft, unstable)
    }

    fn stable_draft(&self) -> Result<Draft, RecordError> {
        match self.draft() {
            (draft, unstable) if unstable.is_empty() => Ok(draft),
            (_, unstable) => Err(RecordError::Unstable(unstable)),
        }
    }

    /// Makes the second pass if there is an instance for it, and drafts the goldens.
    async fn calibrate(&mut self, echo: Option<Pass>, may_colour: bool) -> Result<Draft, RecordError> {
        if self.target.has_fresh() {
            let runner = self.runner("calibrating").await?;
            let (palette, notes) = if may_colour {
                pass::colour_stores(self.material.suite, runner.instance()).await
            } else {
                Default::default()
            };
            self.warnings.extend(notes);
            let second = self.second_pass(runner, palette).await;
            let is_coloured = !crate::infer::Survey::of(&[&second]).generated.is_empty();
            self.material.evidence =
                if is_coloured { Evidence::ColouredIds } else { Evidence::FreshInstances };
            self.material.passes.push(second);
        }
        self.material.passes.extend(echo);
        let (draft, unstable) = self.draft();
        let typed = typed_ids::find(&self.material, &draft.survey);
        let was_coloured = self.material.passes.get(1).is_some_and(|second| !second.palette.is_empty());
        match unstable.first() {
            _ if !typed.is_empty() => {
                Err(RecordError::Guards(typed.into_iter().map(Violation::from).collect()))
            }
            None => Ok(draft),
            Some(_) if was_coloured && self.target.has_fresh() => {
                self.suspect_colours(&draft, unstable).await
            }
            Some(_) => Err(RecordError::Unstable(unstable)),
        }
    }

    async fn second_pass(&mut self, runner: Runner<'r>, palette: crate::colour::Palette) -> Pass {
        // Even the last step of the first pass must lie a whole second back.
        tokio::time::sleep(TICK).await;
        let ticks = pass::ticks(self.material.suite, &self.order(false), &self.material.passes[0]);
        self.pass(runner, false, Manner { ticks, palette, ..Manner::default() }).await
    }
}
