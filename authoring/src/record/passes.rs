//! The passes of one recording, and how goldens fare against them.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::{Evidence, Golden};
use yardstick_runtime::{Judge, Judged, TestResult, Verdict};
use yardstick_suite::{Layer, Piece, Step, Suite, Test};
use yardstick_vocabulary::Vocabulary;

use super::pass::Pass;
use crate::infer::{Survey, Trust};

/// Goldens by test id.
pub(super) type Goldens = BTreeMap<String, Golden>;

#[derive(Debug)]
pub(super) struct Passes<'p> {
    pub suite: &'p Suite,
    pub vocabulary: Vocabulary,
    /// The tests that get a golden: the seed if it has steps, then the others in file order.
    pub tests: Vec<&'p Test>,
    /// Those that a golden must match. The first is plain and in file order.
    pub all: Vec<Pass>,
    /// Tests that ran a second time on the first pass's instance, each as far as it went as it had before.
    pub again: Option<Pass>,
    pub level: Evidence,
    /// The ids of the tests that misbehave with coloured ids, and so have a plain pass in place of that one.
    pub uncoloured: BTreeSet<String>,
}

impl Passes<'_> {
    pub fn first(&self) -> &Pass {
        &self.all[0]
    }

    pub fn writes(&self, step: &Step) -> bool {
        !step.is_read_in(&self.vocabulary)
    }

    pub fn test_writes(&self, test: &Test) -> bool {
        test.steps.iter().chain(&test.finally).any(|step| self.writes(step))
    }

    pub fn suite_writes(&self) -> bool {
        self.suite.all_tests().any(|test| self.test_writes(test))
    }

    /// Whether every test of the suite gets a golden.
    pub fn is_whole(&self) -> bool {
        self.tests.iter().filter(|test| test.layer != Layer::Seed).count() == self.suite.tests.len()
    }

    /// Whether `pass` shows a coloured id.
    pub fn shows_colours(pass: &Pass) -> bool {
        let mut survey = Survey::default();
        pass.samples().for_each(|sample| survey.add_colours(&sample));
        !survey.generated.is_empty()
    }

    pub fn survey(&self) -> Survey {
        let (mut survey, first) = (Survey::default(), self.first());
        let coloured = self.all.iter().filter(|pass| !pass.palette.is_empty());
        coloured.flat_map(Pass::samples).for_each(|sample| survey.add_colours(&sample));
        first.samples().for_each(|sample| survey.add_binds(&sample, &self.vocabulary));
        if !self.suite_writes() {
            first.samples().for_each(|sample| survey.add_rows(&sample, &self.vocabulary));
        }
        for sent in first.steps().flat_map(|step| &step.sent) {
            if let [Piece::Symbol(symbol)] = sent.text.pieces.as_slice()
                && self.vocabulary.subject(&sent.name).is_some()
            {
                survey.add_sent(&sent.name, symbol);
            }
        }
        for other in self.all[1..].iter().filter(|pass| pass.trust == Trust::Full) {
            for (id, run) in &other.runs {
                for index in 0..run.steps.len() {
                    if let Some((own, other)) = first.sample(0, id, index).zip(other.sample(1, id, index)) {
                        survey.add_pair(own.observation, other.observation);
                    }
                }
            }
        }
        survey
    }

    /// Judges each test that `pass` ran and `goldens` has, in file order.
    pub fn judge(&self, goldens: &Goldens, pass: &Pass) -> BTreeMap<String, Judged> {
        let mut judge = Judge::new(self.suite, &pass.origin);
        let judged = |test: &&Test| {
            let (golden, run) = (goldens.get(&test.id)?, pass.runs.get(&test.id)?);
            Some((test.id.clone(), judge.judge(test, golden, run, &pass.global, &pass.secrets)))
        };
        self.tests.iter().filter_map(judged).collect()
    }

    /// The results of the tests in `pass` that do not match `goldens`.
    pub fn differing(&self, goldens: &Goldens, pass: &Pass) -> Vec<TestResult> {
        let results = self.judge(goldens, pass).into_values().map(|judged| judged.result);
        results.filter(|result| result.verdict != Verdict::Pass).collect()
    }

    /// For each test that one of `passes` does not match, its result in the first such pass.
    pub fn differing_in(&self, goldens: &Goldens, passes: &[Pass]) -> Vec<TestResult> {
        let mut results: Vec<_> = passes.iter().flat_map(|pass| self.differing(goldens, pass)).collect();
        let mut seen = BTreeSet::new();
        results.retain(|result| seen.insert(result.id.clone()));
        results
    }

    /// The same for all passes of the recording.
    pub fn unstable(&self, goldens: &Goldens) -> Vec<TestResult> {
        self.differing_in(goldens, &self.all)
    }

    /// Drops from `goldens` each reading that `pass` rules out in a test that it otherwise matches.
    pub fn narrow(&self, goldens: &mut Goldens, pass: &Pass) {
        for (id, judged) in self.judge(goldens, pass) {
            let Some(golden) = goldens.get_mut(&id).filter(|_| judged.result.verdict == Verdict::Pass) else {
                continue;
            };
            for (step, judgement) in golden.steps.iter_mut().zip(&judged.judgements) {
                judgement.iter().for_each(|judgement| judgement.narrow(&mut step.pattern));
            }
        }
    }

    /// Notes in `goldens` the symbols that share a value in `pass`, as an id does that is used again.
    pub fn allow_collisions(&self, goldens: &mut Goldens, pass: &Pass) {
        for (id, judged) in self.judge(goldens, pass) {
            let Some(golden) = goldens.get_mut(&id) else { continue };
            golden.may_equal.extend(judged.judgements.into_iter().flatten().flat_map(|it| it.collisions));
            golden.may_equal.sort();
            golden.may_equal.dedup();
        }
    }
}

/// Whether one of `results` is of the test `id`.
pub(super) fn includes(results: &[TestResult], id: &str) -> bool {
    results.iter().any(|result| result.id == id)
}

/// `tests` without those that come after the last of `suspects`, and so cannot be why one differs.
pub(super) fn up_to_the_last<'t>(tests: &[&'t Test], suspects: &[TestResult]) -> Vec<&'t Test> {
    let last = tests.iter().rposition(|test| test.is_shared() || includes(suspects, &test.id));
    tests[..last.map_or(0, |last| last + 1)].to_vec()
}

/// Whether two results are of one test, and differ at one of the same places.
pub(super) fn differ_alike(a: &TestResult, b: &TestResult) -> bool {
    let places = |result: &TestResult| -> BTreeSet<_> {
        result
            .findings
            .iter()
            .map(|finding| (finding.step_number, finding.difference.path.general()))
            .collect()
    };
    a.id == b.id && !places(a).is_disjoint(&places(b))
}

/// Whether `result` is the seed's or the snapshot's.
pub(super) fn is_shared(result: &TestResult) -> bool {
    result.id == "seed" || result.id == "snapshot"
}

/// Where a test first differs, in brackets.
pub(super) fn first_place(result: &TestResult) -> String {
    let first = result.findings.first();
    first
        .map(|finding| format!(" ({} differs at {})", finding.at, finding.difference.path))
        .unwrap_or_default()
}
