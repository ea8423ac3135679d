//! One test against its mutants.

use std::time::Instant;

use yardstick_golden::Golden;
use yardstick_history::Unrun;
use yardstick_runtime::{Intercept, TestResult, TestRun, Verdict, proceed};
use yardstick_suite::{Layer, MutantKind, Test};

use crate::bench::{Bench, Jury, Setback};
use crate::live::{self, Fate, Mutant};
use crate::{MutateOptions, Tally, response};

const NEEDS_FRESH: &str = "give `--start CMD` or `--reset CMD`, so that each mutant gets a fresh instance";

pub(crate) struct Trial<'t, 's> {
    bench: &'t mut Bench<'s>,
    test: &'t Test,
    golden: &'t Golden,
    options: &'t MutateOptions,
    tally: Tally,
    /// The test was seen to write.
    writes: bool,
}

impl<'t, 's> Trial<'t, 's> {
    pub fn new(
        bench: &'t mut Bench<'s>,
        test: &'t Test,
        golden: &'t Golden,
        options: &'t MutateOptions,
    ) -> Self {
        Trial { bench, test, golden, options, tally: Tally::default(), writes: false }
    }

    /// What became of the mutants, or the result of the test if it does not pass as it is.
    pub async fn run(mut self) -> Result<Result<Tally, TestResult>, Setback> {
        let (suite, test) = (self.bench.suite, self.test);
        // The seed is the ground that all tests stand on, and none of them has to read it back.
        let is_live = test.layer != Layer::Seed
            && self.options.kinds.iter().any(|kind| kind.is_live())
            && live::may_have_mutants(suite, test);
        let wants_fresh = test.layer == Layer::Snapshot || (is_live && !self.options.reuse);
        self.bench.prepare(wants_fresh).await?;
        let mut was_used = self.bench.is_used();
        // Hiding changes nothing in the app, so it is tried on the way. A page may mind, as a menu that closes does.
        let hides = is_live && test.layer == Layer::Flow && self.options.kinds.contains(&MutantKind::Hide);
        let (mut result, mut control) = self.control(is_live, hides).await;
        if result.verdict == Verdict::Differs && (hides || (was_used && self.bench.target.has_fresh())) {
            self.bench.prepare(true).await?;
            was_used = self.bench.is_used();
            (result, control) = self.control(is_live, false).await;
        }
        if result.verdict != Verdict::Pass {
            return Ok(Err(result));
        }
        let mutants = live::mutants(suite, test, &control);
        let changed_nothing = mutants.is_empty() && test.steps.iter().all(|step| step.is_read());
        self.bench.set_used(was_used || !changed_nothing);
        self.writes =
            mutants.iter().any(|it| matches!(it.survivor.kind, MutantKind::Drop | MutantKind::Swallow));
        for mutant in mutants.iter().filter(|mutant| self.options.kinds.contains(&mutant.survivor.kind)) {
            let fate = match mutant.fate_when_hidden(&control) {
                Some(fate) => fate,
                None => self.fate(mutant, &control).await,
            };
            let survivor = mutant.survivor.clone();
            match fate {
                Fate::Killed => self.tally.kill(survivor.kind),
                Fate::Survived => self.tally.proof.survivors.push(survivor),
                // A waiver excuses it either way, and the test's results must not wait for it.
                Fate::Unrun(_) if survivor.waiver(test).is_some() => {
                    self.tally.proof.survivors.push(survivor)
                }
                Fate::Unrun(reason) => self.tally.unrun.push(Unrun { mutant: survivor, reason }),
            }
        }
        self.tally.proof.survivors.sort_by_key(|survivor| (survivor.step, survivor.kind));
        Ok(Ok(self.tally))
    }

    /// Runs the test as it is, and tries its response mutants if it passes.
    async fn control(&mut self, studies: bool, hides: bool) -> (TestResult, TestRun) {
        let mut hook = |_: &Test, _| if studies { Intercept::Study { hides } } else { Intercept::Proceed };
        let mut examine = |jury: &mut Jury, run: &mut TestRun| {
            if self.options.kinds.contains(&MutantKind::Response) {
                let began = Instant::now();
                response::mutate(jury, run, &mut self.tally);
                self.tally.matching = began.elapsed();
            }
        };
        self.bench.run(self.test, self.golden, &mut hook, &mut examine).await
    }

    async fn fate(&mut self, mutant: &Mutant, control: &TestRun) -> Fate {
        if (self.options.reuse && !self.golden.needs_file_order) || !self.bench.target.has_fresh() {
            let fate = self.on_used(mutant, control).await;
            // What the test left behind may stand in for a write that was dropped.
            if fate == Fate::Killed || !self.bench.target.has_fresh() {
                return fate;
            }
        }
        // An instance that fails to start or to be seeded once may well do so the next time.
        let mut fate = self.on_fresh(mutant, control).await;
        if matches!(fate, Fate::Unrun(_)) && self.bench.target.has_fresh() {
            fate = self.on_fresh(mutant, control).await;
        }
        fate
    }

    async fn once(&mut self, mutant: &Mutant, control: &TestRun) -> Fate {
        let mut hook = |_: &Test, index| mutant.intercept(index, control);
        let (result, run) = self.bench.run(self.test, self.golden, &mut hook, &mut |_, _| {}).await;
        mutant.fate(&run, &result)
    }

    async fn on_fresh(&mut self, mutant: &Mutant, control: &TestRun) -> Fate {
        match self.bench.prepare(true).await {
            Ok(()) => self.once(mutant, control).await,
            Err(Setback::Target(error)) => Fate::Unrun(error.to_string()),
            Err(Setback::Seed(_)) => Fate::Unrun("the seed did not pass on its instance".to_owned()),
        }
    }

    /// On an instance where the test has just passed, a kill counts only if the test then passes again. That
    /// shows that the mutant made the difference, and that it left nothing behind.
    async fn on_used(&mut self, mutant: &Mutant, control: &TestRun) -> Fate {
        if !self.tally.unrun.is_empty() && !self.passes().await {
            return Fate::Unrun(format!("the test no longer passes on this instance; {NEEDS_FRESH}"));
        }
        let is_read_later = self.test.steps[mutant.index() + 1..].iter().any(|step| step.is_read());
        match self.once(mutant, control).await {
            Fate::Killed if !self.passes().await => {
                Fate::Unrun(format!("the test does not pass twice on one instance; {NEEDS_FRESH}"))
            }
            Fate::Survived if is_read_later && self.test.finally.is_empty() && self.writes => {
                Fate::Unrun(format!(
                    "it went unnoticed, but the test has no `finally`, so its earlier run may be why; {NEEDS_FRESH}"
                ))
            }
            Fate::Unrun(reason) => Fate::Unrun(format!("{reason}; {NEEDS_FRESH}")),
            fate => fate,
        }
    }

    async fn passes(&mut self) -> bool {
        self.bench.run(self.test, self.golden, &mut proceed, &mut |_, _| {}).await.0.verdict == Verdict::Pass
    }
}
