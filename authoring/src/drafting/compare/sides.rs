//! Running the same sequences on the legacy app and on the rewrite, and judging the one by the other.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::{Golden, Symbols};
use yardstick_runtime::{
    Failure, Intended, Judge, Runner, Target, TargetError, TestResult, TestRun, proceed,
};
use yardstick_suite::{Layer, Suite, SuiteError, Test, TestBuilder};

use super::allowances::Allowances;
use crate::drafting::amplify::AmplifyError;
use crate::drafting::trying::sequence::Sequence;
use crate::record::sketch;

/// Where the probes for what `compare` finds belong, from the suite's folder.
pub(super) const FOUND_FOLDER: &str = "probes/found/";

pub(super) struct Sides<'s> {
    pub suite: &'s Suite,
    pub legacy: Target<'s>,
    pub rewrite: Target<'s>,
    pub environment: Symbols,
    pub allowances: Allowances<'s>,
}

/// What one sequence did on both sides.
pub(super) struct Tried {
    pub result: TestResult,
    pub on_legacy: TestRun,
    pub on_rewrite: TestRun,
}

#[derive(Default)]
pub(super) struct Batch {
    /// For each sequence. `None` if the legacy app did not repeat itself, or the rewrite had stopped answering.
    pub tried: Vec<Option<Tried>>,
    /// How many of them the legacy app did not repeat itself in.
    pub unsteady: usize,
    /// The seed or the snapshot differs.
    pub differs_from_the_start: bool,
    /// A step of the seed failed on the rewrite.
    pub is_blocked: bool,
}

pub(super) fn invalid(error: SuiteError) -> AmplifyError {
    AmplifyError::Invalid(error.to_string())
}

/// The seed and the snapshot, which come before all other tests.
pub(super) fn shared_tests(suite: &Suite) -> Vec<&Test> {
    [&suite.seed].into_iter().chain(suite.tests.iter().filter(|test| test.layer == Layer::Snapshot)).collect()
}

impl Sides<'_> {
    /// Runs `tests` of `suite` on a fresh rewrite, and judges those that have one of `goldens`. It ends when the
    /// rewrite stops answering.
    pub async fn replay(
        &mut self,
        suite: &Suite,
        tests: &[&Test],
        goldens: &BTreeMap<String, Golden>,
        intended: &Intended,
    ) -> Result<BTreeMap<String, (TestResult, TestRun)>, TargetError> {
        let instance = self.rewrite.fresh().await?;
        let mut judge = Judge::new(suite, &instance.origin).expecting(intended);
        // With no golden on disk to say how many messages will come, it waits for them as a recording does.
        let mut runner =
            Runner::new(suite, instance, &self.environment).gathering_evidence().expecting(intended);
        let mut results = BTreeMap::new();
        for test in tests {
            let golden = goldens.get(&test.id);
            golden.into_iter().for_each(|golden| runner.prepare_for(test, golden));
            let mut run = runner.run_steps(test, &mut proceed).await;
            let result = golden.map(|golden| {
                let review = runner.review(test, &run);
                let judged = judge.judge(test, golden, &run, review.global, review.secrets);
                self.allowances.apply(&review, golden, judged)
            });
            runner.end(test, &mut run, false).await;
            let is_dead = run.steps.iter().flat_map(|step| &step.failure).any(Failure::is_unanswered);
            results.extend(result.map(|result| (test.id.clone(), (result, run))));
            if is_dead {
                break;
            }
        }
        runner.finish().await;
        Ok(results)
    }

    /// Runs `sequences` one after another, on two fresh instances of the legacy app and then on one of the rewrite.
    pub async fn run(&mut self, sequences: &[Sequence]) -> Result<Batch, AmplifyError> {
        let (suite, builder) = (self.suite, TestBuilder::without_fragments(self.suite));
        let build = |(number, sequence): (usize, &Sequence)| {
            let spec = sequence.spec(&format!("sequence {}", number + 1)).ok()?;
            let test = builder.test(&format!("{FOUND_FOLDER}on trial.yaml"), &spec, &BTreeSet::new());
            let test = test.inspect_err(|error| tracing::debug!("no test: {}", error.message)).ok()?;
            // A step that stands for several would shift the findings of those after it.
            (test.steps.len() == sequence.links.len()).then_some(test)
        };
        let built: Vec<_> = sequences.iter().enumerate().map(build).collect();
        let shared = shared_tests(suite);
        let tests: Vec<_> = shared.iter().copied().chain(built.iter().flatten()).collect();
        let mut sketched = Box::pin(sketch(suite, &mut self.legacy, &self.environment, &tests)).await?;
        let unsteady = built.iter().flatten().filter(|test| !sketched.goldens.contains_key(&test.id)).count();
        if sketched.goldens.is_empty() {
            return Ok(Batch { tried: built.iter().map(|_| None).collect(), unsteady, ..Batch::default() });
        }

        let heirs = built.iter().zip(sequences).filter_map(|(test, it)| Some((test.as_ref()?, it)));
        let intended = self.allowances.intended(&heirs.collect::<Vec<_>>()).map_err(invalid)?;
        let mut results = Box::pin(self.replay(suite, &tests, &sketched.goldens, &intended)).await?;
        let differs =
            |test: &&Test| results.get(&test.id).is_some_and(|(result, _)| !result.findings.is_empty());
        let differs_from_the_start = shared.iter().any(differs);
        let seeded = results.get(&suite.seed.id).into_iter().flat_map(|(_, run)| &run.steps);
        let is_blocked = seeded.filter(|step| step.failure.is_some()).count() > 0;
        let tried = |test: &Option<Test>| {
            let (id, (result, on_rewrite)) = results.remove_entry(&test.as_ref()?.id)?;
            Some(Tried { result, on_rewrite, on_legacy: sketched.runs.remove(&id)? })
        };
        Ok(Batch { tried: built.iter().map(tried).collect(), unsteady, differs_from_the_start, is_blocked })
    }
}
