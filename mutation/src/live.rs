//! The mutants that need the target: dropped writes, and those of flows.

use std::time::Duration;

use yardstick_golden::DifferenceKind;
use yardstick_history::Survivor;
use yardstick_runtime::{Intercept, TestResult, TestRun, Verdict};
use yardstick_suite::{Gesture, MutantKind, Step, Suite, Test};

use crate::advice;
use crate::writes::Writes;

/// After the mutated step, a wait may take this many times as long as it did, and at least `LEAST_WAIT`.
/// Most flow mutants die by a time-out, and a suite's own is set for the worst of days.
const SLOWDOWN: u32 = 5;
const LEAST_WAIT: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(crate) struct Mutant {
    /// How it is reported if it survives.
    pub survivor: Survivor,
    intercept: Intercept,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Fate {
    Killed,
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
pub(crate) fn mutants(suite: &Suite, test: &Test, run: &TestRun) -> Vec<Mutant> {
    let (writes, mut mutants) = (Writes::of(test, &run.steps), Vec::new());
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

    /// The fate of a hidden check, if `run` tried that.
    pub fn fate_when_hidden(&self, run: &TestRun) -> Option<Fate> {
        let study = run.steps.get(self.index())?.study.as_ref()?;
        study.held_hidden.map(|held| if held { Fate::Survived } else { Fate::Killed })
    }

    /// Only a difference that the mutant can have caused is a kill.
    pub fn fate(&self, run: &TestRun, result: &TestResult) -> Fate {
        let first = result.findings.iter().min_by_key(|finding| finding.step_number);
        match (self.fate_when_hidden(run), first) {
            (_, Some(first)) if first.step_number <= self.index() => {
                Fate::Unrun(format!("the test differed before it, at {}", first.at))
            }
            (Some(fate), _) => fate,
            (_, Some(first))
                if first.difference.kind == DifferenceKind::Failed
                    && first.difference.expected == "a response" =>
            {
                Fate::Unrun(format!("{} got no response: {}", first.at, first.difference.actual))
            }
            // A played-back step that fails was not answered as it had been.
            (_, Some(first)) if run.steps.get(first.step_number - 1).is_some_and(|step| step.is_made_up) => {
                Fate::Unrun(format!("its reply could not be played back: {}", first.difference.actual))
            }
            (_, Some(_)) if self.survivor.kind != MutantKind::Hide => Fate::Killed,
            _ if result.verdict == Verdict::Pass => Fate::Survived,
            _ => Fate::Unrun(
                result.reason.clone().unwrap_or_else(|| "the check failed before it was hidden".to_owned()),
            ),
        }
    }
}
