//! The state of a recording, and the moves that all its stages make.

use yardstick_golden::Symbols;
use yardstick_runtime::{Instance, RunError, Runner, Target, TestResult};
use yardstick_suite::{Layer, Test};

use super::draft::Draft;
use super::options::{Experiment, Progress, RecordError, RecordOptions, RecordPlan};
use super::pass::{self, Pass, PassOptions, Ticks};
use super::passes::{Passes, includes, is_shared};
use crate::infer::Trust;

pub(super) struct Recorder<'r, 't> {
    pub target: &'r mut Target<'t>,
    /// Those of the further jobs.
    pub spares: &'r mut [Target<'t>],
    pub environment: Symbols,
    pub options: &'r RecordOptions,
    pub plan: &'r RecordPlan,
    /// The tests that run after the seed, in file order. One that is left out still runs, since others may need it.
    pub running: Vec<&'r Test>,
    pub passes: Passes<'r>,
    /// Where the clock ticks in a pass that tries that.
    pub ticks: Ticks,
    pub left_out: Vec<TestResult>,
    pub warnings: Vec<String>,
    pub progress: &'r mut dyn FnMut(Progress),
}

impl<'r> Recorder<'r, '_> {
    pub fn tries(&self, experiment: Experiment) -> bool {
        !self.plan.skipped.contains(&experiment)
    }

    /// The snapshot and the tests that `is_wanted`, which then run without the others.
    pub fn alone(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&'r Test> {
        self.running
            .iter()
            .copied()
            .filter(|test| test.layer == Layer::Snapshot || is_wanted(&test.id))
            .collect()
    }

    /// A runner on `instance`, for a pass over `tests` that has this `purpose`.
    pub fn runner_on(&mut self, instance: Instance, purpose: &str, tests: &[&Test]) -> Runner<'r> {
        (self.progress)(Progress::Pass(purpose, tests.len() + 1));
        Runner::new(self.passes.suite, instance, &self.environment)
            .gathering_evidence()
            .headed(self.options.headed)
    }

    /// The same, on a fresh instance.
    pub async fn runner(&mut self, purpose: &str, tests: &[&Test]) -> Result<Runner<'r>, RunError> {
        let instance = self.target.fresh().await?;
        Ok(self.runner_on(instance, purpose, tests))
    }

    /// Runs the seed and `tests`, and ends the runner.
    pub async fn pass(&mut self, mut runner: Runner<'r>, tests: &[&Test], options: PassOptions<'_>) -> Pass {
        let all = [&[&self.passes.suite.seed], tests].concat();
        let options = PassOptions { first: self.passes.all.first(), ..options };
        let pass = pass::run(&mut runner, &all, options, self.progress).await;
        runner.finish().await;
        Pass { is_whole: tests.len() == self.running.len(), ..pass }
    }

    /// Runs the seed and `tests` on a fresh instance, as a replay of `draft` would.
    pub async fn replay(&mut self, purpose: &str, tests: &[&Test], draft: &Draft) -> Result<Pass, RunError> {
        let runner = self.runner(purpose, tests).await?;
        Ok(self
            .pass(runner, tests, PassOptions { goldens: Some(&draft.goldens), ..PassOptions::default() })
            .await)
    }

    /// A draft from the passes so far, and the tests in it that not all of them match.
    pub fn draft(&self) -> (Draft, Vec<TestResult>) {
        let draft = Draft::of(&self.passes);
        let unstable = self.passes.unstable(&draft.goldens);
        (draft, unstable)
    }

    /// A draft that every pass matches.
    pub fn stable_draft(&mut self) -> Result<Draft, RecordError> {
        let (mut draft, unstable) = self.draft();
        draft.goldens.retain(|id, _| !includes(&unstable, id));
        self.give_up(unstable, RecordError::Unstable)?;
        Ok(draft)
    }

    /// Takes the `parts` of a pass as a further sample of each test that can then still be drafted. Gives the results
    /// of the others.
    pub fn try_pass(&mut self, draft: &mut Draft, parts: &[Pass], trust: Trust) -> Vec<TestResult> {
        let (mut refused, count) = (Vec::new(), self.passes.all.len());
        // Leaving one test out can unsettle another, but rarely does.
        for _ in 0..3 {
            let samples = parts.iter().map(|part| Pass { trust, ..part.only(|id| !includes(&refused, id)) });
            self.passes.all.extend(samples);
            let (new, unstable) = self.draft();
            if unstable.is_empty() {
                *draft = new;
                break;
            }
            self.passes.all.truncate(count);
            refused.extend(unstable);
        }
        self.passes.differing_in(&draft.goldens, parts)
    }

    /// Ends the recording with `error` for these tests, or leaves them out if the plan is to keep going. It cannot
    /// go on without the seed or the snapshot.
    pub fn give_up(
        &mut self,
        mut results: Vec<TestResult>,
        error: fn(Vec<TestResult>) -> RecordError,
    ) -> Result<(), RecordError> {
        results.iter_mut().for_each(|result| result.notes.extend(self.failed_cleanup_before(&result.id)));
        let is_needed = |result: &TestResult| !self.plan.keep_going || is_shared(result);
        if results.iter().any(is_needed) {
            return Err(error(results));
        }
        self.passes.tests.retain(|test| !includes(&results, &test.id));
        self.left_out.extend(results);
        Ok(())
    }

    /// Names the first clean-up that failed before the test `id`.
    fn failed_cleanup_before(&self, id: &str) -> Option<String> {
        self.running.iter().take_while(|test| test.id != id).filter(|_| id != "seed").find_map(|test| {
            let (at, problem) = self.passes.first().runs.get(&test.id)?.failed_cleanups.first()?;
            Some(format!(
                "this may follow from the clean-up of `{}`, which failed at {at}: {problem}",
                test.id
            ))
        })
    }
}
