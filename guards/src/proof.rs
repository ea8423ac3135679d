//! Verdicts on mutation results: weak tests, a low score, and tests that lack results.

use yardstick_history::{Excused, MutationResults, PROOF_FILE, Proof, Score, Survivor};
use yardstick_inventory::{AMPLIFIED_FOLDER, Coverage};
use yardstick_suite::{CONFIG_FILE, Location, Suite, SuiteError, Test};

use crate::{Accepted, Violation};

/// A violation for each live survivor that is not waived, and one for a score below the suite's threshold.
pub fn weak_tests(suite: &Suite, proofs: &[(&Test, &Proof)]) -> Vec<Violation> {
    let mut found = Vec::new();
    for (test, proof) in proofs {
        let counts = |survivor: &&Survivor| survivor.kind.is_live() && survivor.waiver(test).is_none();
        found.extend(proof.survivors.iter().filter(counts).map(|survivor| Violation {
            guard: "weak",
            at: survivor.at(test).clone(),
            message: format!("`{}`: {}", test.id, survivor.what),
            cure: survivor.cure.clone(),
        }));
    }
    let scores = Score::of(proofs.iter().copied(), |_| true).percent().zip(suite.config.mutation.min_score);
    found.extend(scores.filter(|(score, least)| score < least).map(|(score, least)| Violation {
        guard: "score",
        at: Location::file(CONFIG_FILE),
        message: format!("the tests kill {score}% of their mutants, and `min_score` asks for {least}%"),
        cure: "mend the survivors that `yardstick mutate` names, or give their steps `waive: { response: <reason> }`"
            .to_owned(),
    }));
    found
}

/// The stored mutation results of one suite, and the verdicts that follow from them.
#[derive(Debug)]
pub struct Proofs<'s> {
    suite: &'s Suite,
    results: MutationResults<'s>,
}

impl<'s> Proofs<'s> {
    /// Reads the suite's mutation results; there are none if it has no such file.
    pub fn load(suite: &'s Suite) -> Result<Self, SuiteError> {
        let accepted = Accepted::load(&suite.root)?;
        Ok(Proofs { suite, results: MutationResults::load(suite, accepted.differences())? })
    }

    /// The results of `test`, unless it has changed since.
    pub fn current(&self, test: &Test) -> Option<&Proof> {
        self.results.current(test)
    }

    /// How many mutants the current results of `test` excused, if they say.
    pub fn excused(&self, test: &Test) -> Option<Excused> {
        self.results.excused(test)
    }

    /// Adds `results` to the stored ones.
    pub fn store(&self, results: &[(&Test, Proof, Option<Excused>)]) -> std::io::Result<()> {
        self.results.save(results)
    }

    /// Marks the features whose tests are all proven. Amplified tests, which mostly hold refusals, need not be.
    pub fn mark(&self, coverage: &mut Coverage) {
        if !self.results.is_empty() {
            let is_proven = |test: &&Test| self.current(test).is_some_and(|proof| proof.proves(test));
            let covering = self.suite.tests.iter().filter(|test| !test.covers.is_empty());
            let proven: std::collections::HashSet<_> =
                covering.filter(is_proven).map(|test| test.id.as_str()).collect();
            coverage.prove(|id| proven.contains(id) || id.starts_with(AMPLIFIED_FOLDER));
            for entry in coverage.sections.iter_mut().flat_map(|section| &mut section.entries) {
                entry.is_proven &= entry.tests.iter().any(|id| proven.contains(id.as_str()));
            }
        }
    }

    /// How the suite falls short, if it requires these results.
    pub fn demanded(&self) -> Vec<Violation> {
        if !self.suite.config.mutation.required {
            return vec![];
        }
        let (mut proofs, mut lacking) = (Vec::new(), Vec::new());
        for test in self.suite.all_tests().filter(|test| !test.steps.is_empty()) {
            match self.current(test) {
                Some(proof) => proofs.push((test, proof)),
                None if test.id.starts_with(AMPLIFIED_FOLDER) => {}
                None => lacking.push(test),
            }
        }
        let unproven = lacking.first().map(|first| Violation {
            guard: "unproven",
            at: first.at.clone(),
            message: match lacking.len() {
                1 => format!("`{}` has no current mutation results", first.id),
                all => format!("`{}` and {} more have no current mutation results", first.id, all - 1),
            },
            cure: format!("the suite requires them: run `yardstick mutate`, and commit {PROOF_FILE}"),
        });
        unproven.into_iter().chain(weak_tests(self.suite, &proofs)).collect()
    }
}
