//! Recording: the passes, in order, and what is done when they disagree.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::time::Anchor;
use yardstick_golden::{Evidence, Golden, Path, Reading, Symbols};
use yardstick_guards::{LeakGuard, Violation, Witnesses};
use yardstick_runtime::{Judge, RunError, Runner, Target, TestResult, TestRun, Verdict};
use yardstick_suite::{Layer, Selection, Suite, Test};

use crate::draft::{Draft, Goldens, Material};
use crate::pass::{self, Manner, Pass, TICK};
use crate::tables::{StoreUse, TableWatch};
use crate::{echo, typed_ids, warnings};

/// The most passes that are added to settle what the first three left open.
const MAX_EXTRA_PASSES: usize = 5;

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
    pub(crate) inferred: Goldens,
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
    let planned = yardstick_runtime::plan(suite, &options.selection);
    let tests: Vec<_> =
        [&suite.seed].into_iter().filter(|seed| !seed.steps.is_empty()).chain(planned).collect();
    let environment =
        Runner::environment(suite, tests.iter().copied().chain([&suite.seed])).map_err(RunError::from)?;
    let material = Material { suite, tests, passes: Vec::new(), evidence: Evidence::OneInstance };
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
    let mut draft = recorder.calibrate(echo, !options.no_colour).await?;
    let replayed = recorder.target.has_fresh();
    if replayed {
        recorder.replay(&mut draft).await?;
    }
    let Recorder { material, mut warnings, .. } = recorder;
    warnings.extend(warnings::find(&material, &draft.goldens));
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
        inferred: draft.inferred,
        stores,
        runs,
    })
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
            return Err(RecordError::Failed(failed));
        }
        let lacking = self.witnesses().lacking(self.material.tests.iter().copied());
        if lacking.is_empty() { Ok((stores, echo)) } else { Err(RecordError::Guards(lacking)) }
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
            Some(example) if was_coloured && self.target.has_fresh() => {
                let runner = self.runner("calibrating without coloured ids").await?;
                self.material.passes[1] = self.second_pass(runner, Default::default()).await;
                self.material.evidence = Evidence::FreshInstances;
                let place = example
                    .findings
                    .first()
                    .map(|finding| format!(" ({}, {})", finding.at, finding.difference.path))
                    .unwrap_or_default();
                self.warnings.push(format!("the app behaves differently with coloured ids, as in `{}`{place}, so it was calibrated without them", example.id));
                self.stable_draft()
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

    fn may_run_again(&mut self) -> bool {
        self.extra_passes += 1;
        self.extra_passes <= MAX_EXTRA_PASSES && self.target.has_fresh()
    }

    /// Replays the draft in another order. A test that differs there needs file order if it differs in
    /// the same way twice and passes in file order; otherwise that pass is more evidence about it.
    async fn replay(&mut self, draft: &mut Draft) -> Result<(), RecordError> {
        while draft.doubts > 0
            && self.extra_passes < 3
            && self.may_run_again()
            && self.material.evidence > Evidence::OneInstance
        {
            let pass = self.plain_pass("calibrating the order of lists", false).await?;
            self.material.passes.push(pass);
            *draft = self.stable_draft()?;
        }
        if !self.target.has_fresh() {
            return Ok(());
        }
        let mut reversed = self.plain_pass("replaying in another order", true).await?;
        let mut suspects = self.differing(&draft.goldens, &reversed);
        let mut confirmed = BTreeSet::new();
        while suspects.iter().any(|suspect| !confirmed.contains(&suspect.id)) {
            if !self.may_run_again() {
                return Err(RecordError::Unstable(suspects));
            }
            let forward = self.plain_pass("replaying in file order", false).await?;
            if !self.differing(&draft.goldens, &forward).is_empty() {
                self.material.passes.push(forward);
                *draft = self.stable_draft()?;
                suspects = self.differing(&draft.goldens, &reversed);
                continue;
            }
            // With no instance left to ask again, passing in file order has to be enough.
            let again = if self.may_run_again() {
                self.plain_pass("replaying in another order again", true).await?
            } else {
                reversed.clone()
            };
            let places = |result: &TestResult| {
                result
                    .findings
                    .iter()
                    .map(|finding| (finding.step_number, finding.difference.path.general()))
                    .collect::<BTreeSet<_>>()
            };
            let twice = self.differing(&draft.goldens, &again);
            let is_steady = |suspect: &&TestResult| {
                twice
                    .iter()
                    .any(|other| other.id == suspect.id && !places(other).is_disjoint(&places(suspect)))
            };
            confirmed = suspects
                .iter()
                .filter(is_steady)
                .filter(|suspect| suspect.id != "seed" && suspect.id != "snapshot")
                .map(|suspect| suspect.id.clone())
                .collect();
            let chance: BTreeSet<_> = suspects
                .iter()
                .chain(&twice)
                .map(|result| result.id.clone())
                .filter(|id| !confirmed.contains(id))
                .collect();
            if !chance.is_empty() {
                for mut pass in [reversed, again.clone()] {
                    pass.runs.retain(|id, _| chance.contains(id));
                    self.material.passes.push(pass);
                }
                *draft = self.stable_draft()?;
            }
            reversed = again;
            suspects = self.differing(&draft.goldens, &reversed);
        }
        self.material.narrow(&mut draft.goldens, &reversed);
        let is_whole = self.order(false).len() == self.material.suite.tests.len();
        for (id, golden) in &mut draft.goldens {
            // A part of the suite cannot show that a test has stopped needing the rest.
            golden.needs_file_order = confirmed.contains(id) || (golden.needs_file_order && !is_whole);
            if golden.needs_file_order {
                widen_to_the_run(golden);
            }
        }
        for suspect in suspects {
            let place = suspect
                .findings
                .first()
                .map(|finding| format!(" ({} differs at {})", finding.at, finding.difference.path))
                .unwrap_or_default();
            self.warnings.push(format!("`{}` passes only in file order{place}, so the tests before it always run too; let each test make and clean up its own data", suspect.id));
        }
        Ok(())
    }
}

/// A test that needs the ones before it may see their times, which a fast recording cannot tell from its own.
fn widen_to_the_run(golden: &mut Golden) {
    for step in &mut golden.steps {
        step.pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
            pattern.edit_own_holes(|_, hole| {
                for reading in &mut hole.readings {
                    if let Reading::Time(time) = reading
                        && time.anchor == Anchor::Now
                    {
                        time.anchor = Anchor::Run;
                    }
                }
            });
        });
    }
}
