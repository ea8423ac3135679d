//! The mutants that need the target: dropped writes, and those of flows.

use std::time::Duration;

use yardstick_golden::MismatchKind;
use yardstick_history::Survivor;
use yardstick_runtime::{Failure, Finding, Intercept, StepRun, TestResult, TestRun, Verdict};
use yardstick_suite::{Gesture, MutantKind, Step, Suite, Test};
use yardstick_vocabulary::Vocabulary;

use crate::advice;
use crate::writes::Writes;

/// After the mutated step, a wait may take this many times as long as it did, and at least `LEAST_WAIT`.
/// Most flow mutants die by a time-out, and a suite's own is set for the worst of days.
const SLOWDOWN: u32 = 5;
const LEAST_WAIT: Duration = Duration::from_secs(2);

/// One way to spoil one step of a test.
#[derive(Debug)]
pub(crate) struct Mutant {
    /// How it is reported if it survives.
    pub survivor: Survivor,
    intercept: Intercept,
}

/// What became of a mutant.
#[derive(Debug, PartialEq)]
pub(crate) enum Outcome {
    /// The test noticed it.
    Killed,
    /// The test passed all the same.
    Survived,
    /// It shows nothing about the test, for this reason.
    Unrun(String),
}

/// Whether leaving it out should matter. Going to a page only shows what the actions did.
fn is_action(step: &Step) -> bool {
    step.browser().is_some_and(|step| {
        !step.is_check() && !matches!(step.gesture, Gesture::Goto(_) | Gesture::Reload | Gesture::Read(_))
    })
}

/// Whether only running `test` can tell that it has no live mutant.
pub(crate) fn may_have_mutants(suite: &Suite, test: &Test) -> bool {
    !suite.config.stores.is_empty()
        || test.steps.iter().any(|step| !step.is_read() || step.browser().is_some())
}

/// The live mutants of `test`, from a run of it that was studied.
pub(crate) fn mutants(suite: &Suite, vocabulary: &Vocabulary, test: &Test, run: &TestRun) -> Vec<Mutant> {
    let (writes, mut mutants) = (Writes::of(test, &run.steps, vocabulary), Vec::new());
    for (index, (step, done)) in test.steps.iter().zip(&run.steps).enumerate() {
        let Some(study) = &done.study else { continue };
        let changes = writes.changes(index).unwrap_or_default();
        let mut add = |kind, intercept| {
            mutants
                .push(Mutant { survivor: advice::survivor(suite, test, index, kind, &changes), intercept });
        };
        match step.browser().map(|step| &step.gesture) {
            None if writes.is_write(index) => add(MutantKind::Drop, Intercept::PlayBack(study.clone())),
            Some(Gesture::See { .. }) => add(MutantKind::Hide, Intercept::Study { hides: true }),
            Some(_) if is_action(step) => {
                add(MutantKind::Skip, Intercept::Skip);
                let requests = writes.requests(index);
                if !requests.is_empty() {
                    add(MutantKind::Swallow, Intercept::Swallow(study.clone(), requests));
                }
            }
            _ => {}
        }
    }
    mutants
}

impl Mutant {
    /// The index of the step that it spoils.
    pub fn index(&self) -> usize {
        self.survivor.step - 1
    }

    /// What to do about the step with this `index`, which `control` has studied.
    pub fn intercept(&self, index: usize, control: &TestRun) -> Intercept {
        match control.steps.get(index).and_then(|step| step.study.as_ref()) {
            _ if index == self.index() => self.intercept.clone(),
            Some(study) if index > self.index() => {
                Intercept::Hurry((study.duration * SLOWDOWN).max(LEAST_WAIT))
            }
            _ => Intercept::Proceed,
        }
    }

    /// The outcome of a hidden check, if `run` tried that.
    pub fn outcome_when_hidden(&self, run: &TestRun) -> Option<Outcome> {
        let study = run.steps.get(self.index())?.study.as_ref()?;
        study.held_hidden.map(|held| if held { Outcome::Survived } else { Outcome::Killed })
    }

    /// What the mutated `run` shows. Only a difference that the mutant can have caused is a kill.
    pub fn outcome(&self, run: &TestRun, result: &TestResult) -> Outcome {
        let first = result.findings.iter().min_by_key(|finding| finding.step_number);
        let step_of = |finding: &Finding| run.steps.get(finding.step_number - 1);
        let is_unanswered = |step: &StepRun| step.failure.as_ref().is_some_and(Failure::is_unanswered);
        match (self.outcome_when_hidden(run), first) {
            (_, Some(first)) if first.step_number <= self.index() => {
                Outcome::Unrun(format!("the test differed before it, at {}", first.at))
            }
            (Some(outcome), _) => outcome,
            (_, Some(first))
                if first.difference.mismatch().kind == MismatchKind::Failure
                    && step_of(first).is_some_and(is_unanswered) =>
            {
                Outcome::Unrun(format!("{} got no response: {}", first.at, first.difference.actual))
            }
            // A played-back step that fails was not answered as it had been.
            (_, Some(first)) if step_of(first).is_some_and(|step| step.is_made_up) => {
                Outcome::Unrun(format!("its reply could not be played back: {}", first.difference.actual))
            }
            (_, Some(_)) if self.survivor.kind != MutantKind::Hide => Outcome::Killed,
            _ if result.verdict == Verdict::Pass => Outcome::Survived,
            _ => Outcome::Unrun(
                result.reason.clone().unwrap_or_else(|| "the check failed before it was hidden".to_owned()),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use yardstick_golden::{Difference, DifferenceKind, Path};
    use yardstick_runtime::Judge;

    use super::*;
    use crate::testing::suite;

    /// The outcome of dropping the second of three steps. `spoil` changes the run, and the step with the
    /// index `differs_at` differs.
    fn outcome(differs_at: Option<usize>, spoil: impl FnOnce(&mut [StepRun])) -> Outcome {
        let suite = suite("[{ get: /a }, { post: /a }, { get: /a }]");
        let test = &suite.tests[0];
        let mut run = TestRun { steps: vec![StepRun::default(); 3], ..TestRun::default() };
        spoil(&mut run.steps);
        let mut result = Judge::failures(test, &run, &Default::default());
        if let Some(index) = differs_at {
            let difference =
                Difference::in_words(Path::of("body"), DifferenceKind::Changed, "1".into(), "2".into());
            result.findings.push(Finding::new(index, &test.steps[index], difference));
            result.verdict = Verdict::Differs;
        }
        let survivor = advice::survivor(&suite, test, 1, MutantKind::Drop, &[]);
        Mutant { survivor, intercept: Intercept::Skip }.outcome(&run, &result)
    }

    fn fails(expected: &str) -> Option<Failure> {
        Some(Failure::Target { expected: expected.to_owned(), actual: "nothing".to_owned() })
    }

    #[track_caller]
    fn assert_unrun(outcome: Outcome, words: &str) {
        assert!(matches!(&outcome, Outcome::Unrun(reason) if reason.contains(words)), "{outcome:?}");
    }

    #[test]
    fn a_later_difference_or_failure_kills_a_mutant_and_a_pass_does_not() {
        assert_eq!(outcome(Some(2), |_| {}), Outcome::Killed);
        assert_eq!(outcome(None, |steps| steps[2].failure = fails("an id to bind")), Outcome::Killed);
        assert_eq!(outcome(None, |_| {}), Outcome::Survived);
    }

    #[test]
    fn what_the_mutant_cannot_have_caused_is_no_kill() {
        assert_unrun(outcome(Some(0), |_| {}), "differed before it");
        assert_unrun(outcome(None, |steps| steps[2].failure = fails("a response")), "got no response");
        assert_unrun(outcome(Some(1), |steps| steps[1].is_made_up = true), "could not be played back");
        let no_store = Some(Failure::Unavailable("no store".to_owned()));
        assert_unrun(outcome(None, |steps| steps[2].failure = no_store), "no store");
    }
}
