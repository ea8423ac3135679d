//! Trying the mutants of one test.

use std::time::Instant;

use yardstick_golden::Golden;
use yardstick_history::Unrun;
use yardstick_runtime::{Intercept, TestResult, TestRun, Verdict, proceed};
use yardstick_suite::{Layer, MutantKind, Test};

use crate::live::{self, Mutant, Outcome};
use crate::sandbox::{Sandbox, SetupError, TestJudge};
use crate::{MutateOptions, Tally, response};

const NEEDS_FRESH: &str = "give `--start CMD` or `--reset CMD`, so that each mutant gets a fresh instance";

/// One test's control run, which has no mutant, and then a run for each of its live mutants.
pub(crate) struct Trial<'t, 's> {
    sandbox: &'t mut Sandbox<'s>,
    test: &'t Test,
    golden: &'t Golden,
    options: &'t MutateOptions,
    tally: Tally,
    /// The test was seen to write.
    writes: bool,
}

impl<'t, 's> Trial<'t, 's> {
    pub fn new(
        sandbox: &'t mut Sandbox<'s>,
        test: &'t Test,
        golden: &'t Golden,
        options: &'t MutateOptions,
    ) -> Self {
        Trial { sandbox, test, golden, options, tally: Tally::default(), writes: false }
    }

    /// What became of the mutants, or the result of the test if it does not pass as it is.
    pub async fn run(mut self) -> Result<Result<Tally, TestResult>, SetupError> {
        let (suite, test) = (self.sandbox.suite, self.test);
        // The seed has no live mutants: every test builds on it, and none has to read it back.
        let is_live = test.layer != Layer::Seed
            && self.options.kinds.iter().any(|kind| kind.is_live())
            && live::may_have_mutants(suite, test);
        let wants_fresh = test.layer == Layer::Snapshot || (is_live && !self.options.reuse);
        self.sandbox.prepare(wants_fresh).await?;
        let mut was_used = self.sandbox.is_used();
        // Hiding an element changes nothing in the app, so those mutants are tried during the control run.
        // If that disturbs the page, as when a menu closes, the control is run again without them.
        let hides = is_live && test.layer == Layer::Flow && self.options.kinds.contains(&MutantKind::Hide);
        let (mut result, mut control) = self.control(is_live, hides).await;
        let may_pass_afresh = hides || (was_used && self.sandbox.target.has_fresh());
        if result.verdict == Verdict::Differs && may_pass_afresh {
            self.sandbox.prepare(true).await?;
            was_used = self.sandbox.is_used();
            (result, control) = self.control(is_live, false).await;
        }
        if result.verdict != Verdict::Pass {
            return Ok(Err(result));
        }
        let mutants = live::mutants(suite, self.sandbox.vocabulary, test, &control);
        let changed_nothing = mutants.is_empty() && test.steps.iter().all(|step| step.is_read());
        self.sandbox.set_used(was_used || !changed_nothing);
        self.writes =
            mutants.iter().any(|it| matches!(it.survivor.kind, MutantKind::Drop | MutantKind::Swallow));
        for mutant in mutants.iter().filter(|mutant| self.options.kinds.contains(&mutant.survivor.kind)) {
            let outcome = match mutant.outcome_when_hidden(&control) {
                Some(outcome) => outcome,
                None => self.outcome(mutant, &control).await,
            };
            let survivor = mutant.survivor.clone();
            match outcome {
                Outcome::Killed => self.tally.kill(survivor.kind),
                Outcome::Survived => self.tally.proof.survivors.push(survivor),
                // A waiver excuses it either way, and the test's results must not wait for it.
                Outcome::Unrun(_) if survivor.waiver(test).is_some() => {
                    self.tally.proof.survivors.push(survivor)
                }
                Outcome::Unrun(reason) => self.tally.unrun.push(Unrun { mutant: survivor, reason }),
            }
        }
        self.tally.proof.survivors.sort_by_key(|survivor| (survivor.step, survivor.kind));
        Ok(Ok(self.tally))
    }

    /// Runs the test as it is, and tries its response mutants if it passes.
    async fn control(&mut self, studies: bool, hides: bool) -> (TestResult, TestRun) {
        let mut hook = |_: &Test, _| if studies { Intercept::Study { hides } } else { Intercept::Proceed };
        let mut examine = |judge: &mut TestJudge, run: &mut TestRun| {
            if self.options.kinds.contains(&MutantKind::Response) {
                let began = Instant::now();
                response::mutate(judge, run, &mut self.tally);
                self.tally.matching = began.elapsed();
            }
        };
        self.sandbox.run(self.test, self.golden, &mut hook, &mut examine).await
    }

    /// Tries a live mutant, on a used instance if that is allowed or there is no other.
    async fn outcome(&mut self, mutant: &Mutant, control: &TestRun) -> Outcome {
        if (self.options.reuse && !self.golden.needs_file_order) || !self.sandbox.target.has_fresh() {
            let outcome = self.on_used(mutant, control).await;
            // What the test left behind may stand in for a write that was dropped.
            if outcome == Outcome::Killed || !self.sandbox.target.has_fresh() {
                return outcome;
            }
        }
        // An instance that fails to start or to be seeded once may well do so the next time.
        let mut outcome = self.on_fresh(mutant, control).await;
        if matches!(outcome, Outcome::Unrun(_)) && self.sandbox.target.has_fresh() {
            outcome = self.on_fresh(mutant, control).await;
        }
        outcome
    }

    async fn run_mutant(&mut self, mutant: &Mutant, control: &TestRun) -> Outcome {
        let mut hook = |_: &Test, index| mutant.intercept(index, control);
        let (result, run) = self.sandbox.run(self.test, self.golden, &mut hook, &mut |_, _| {}).await;
        mutant.outcome(&run, &result)
    }

    async fn on_fresh(&mut self, mutant: &Mutant, control: &TestRun) -> Outcome {
        match self.sandbox.prepare(true).await {
            Ok(()) => self.run_mutant(mutant, control).await,
            Err(SetupError::Target(error)) => Outcome::Unrun(error.to_string()),
            Err(SetupError::Seed(_)) => Outcome::Unrun("the seed did not pass on its instance".to_owned()),
        }
    }

    /// On an instance where the test has just passed, a kill counts only if the test then passes again. That
    /// shows that the mutant made the difference, and that it left nothing behind.
    async fn on_used(&mut self, mutant: &Mutant, control: &TestRun) -> Outcome {
        if !self.tally.unrun.is_empty() && !self.passes().await {
            return Outcome::Unrun(format!("the test no longer passes on this instance; {NEEDS_FRESH}"));
        }
        let is_read_later = self.test.steps[mutant.index() + 1..].iter().any(|step| step.is_read());
        match self.run_mutant(mutant, control).await {
            Outcome::Killed if !self.passes().await => {
                Outcome::Unrun(format!("the test does not pass twice on one instance; {NEEDS_FRESH}"))
            }
            Outcome::Survived if is_read_later && self.test.finally.is_empty() && self.writes => {
                Outcome::Unrun(format!(
                    "it went unnoticed, but the test has no `finally`, so its earlier run may be why; {NEEDS_FRESH}"
                ))
            }
            Outcome::Unrun(reason) => Outcome::Unrun(format!("{reason}; {NEEDS_FRESH}")),
            outcome => outcome,
        }
    }

    async fn passes(&mut self) -> bool {
        self.sandbox.run(self.test, self.golden, &mut proceed, &mut |_, _| {}).await.0.verdict
            == Verdict::Pass
    }
}
