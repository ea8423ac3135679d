//! The results of one run of mutants.

use std::collections::BTreeMap;
use std::time::Duration;

use yardstick_runtime::TestResult;
use yardstick_suite::{Location, MutantKind, Suite, Test};

use crate::{Proof, Score, Survivor};

/// A mutant that shows nothing about its test. It is no kill.
#[derive(Clone, Debug)]
pub struct Unrun {
    /// The mutant that could not run.
    pub mutant: Survivor,
    /// What kept it from running.
    pub reason: String,
}

/// One test, and what became of its mutants.
#[derive(Clone, Debug)]
pub struct MutatedTest<'s> {
    /// The test.
    pub test: &'s Test,
    /// The mutants that it killed, and those that survived.
    pub proof: Proof,
    /// The mutants that could not run.
    pub unrun: Vec<Unrun>,
    /// Its results are those of an earlier run.
    pub is_stored: bool,
}

/// All that one run of mutants found.
#[derive(Clone, Debug, Default)]
pub struct Mutated<'s> {
    /// The tests that were mutated, in the suite's order.
    pub tests: Vec<MutatedTest<'s>>,
    /// The tests that do not pass as they are, and so were not mutated.
    pub failed: Vec<TestResult>,
    /// What the user should know, though it fails nothing.
    pub warnings: Vec<String>,
    /// How long the run took.
    pub duration: Duration,
    /// The part of that which the response mutants took.
    pub matching: Duration,
}

impl<'s> Mutated<'s> {
    /// Each test with its results.
    pub fn proofs(&self) -> Vec<(&'s Test, &Proof)> {
        self.tests.iter().map(|it| (it.test, &it.proof)).collect()
    }

    /// Counts the mutants whose kind is `wanted`.
    pub fn score(&self, wanted: impl Fn(MutantKind) -> bool) -> Score {
        Score::of(self.proofs(), wanted)
    }

    /// The mutants that could not run. A waived one counts as a survivor.
    pub fn unrun(&self) -> impl Iterator<Item = (&'s Test, &Unrun)> {
        self.tests.iter().flat_map(|it| it.unrun.iter().map(|unrun| (it.test, unrun)))
    }

    /// A warning for each waiver that waives nothing. A fragment's step may serve many tests, so all of
    /// them must have been tried.
    pub fn stale_waivers(&self, suite: &Suite) -> Vec<String> {
        let mut is_needed = BTreeMap::<&Location, bool>::new();
        let tried: BTreeMap<_, _> = self.tests.iter().map(|it| (&it.test.id, it)).collect();
        for test in suite.all_tests() {
            for (index, step) in test.steps.iter().enumerate().filter(|(_, step)| !step.waivers.is_empty()) {
                *is_needed.entry(&step.at).or_default() |= tried.get(&test.id).is_none_or(|tried| {
                    tried
                        .proof
                        .survivors
                        .iter()
                        .any(|mutant| mutant.step == index + 1 && mutant.waiver(test).is_some())
                });
            }
        }
        let stale = is_needed.into_iter().filter(|(_, is_needed)| !is_needed);
        stale
            .map(|(at, _)| format!("{at}: this waiver is stale, since no such mutant survives; remove it"))
            .collect()
    }
}
