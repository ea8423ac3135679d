//! A seeded instance to run tests on, renewed as far as the target allows.

use yardstick_golden::{Golden, Symbols};
use yardstick_guards::AcceptedFilter;
use yardstick_runtime::{
    Hook, Judge, KeptBrowser, Runner, Target, TargetError, TestResult, TestRun, Verdict, proceed,
};
use yardstick_suite::{Layer, Suite, Test};
use yardstick_vocabulary::Vocabulary;

/// All that it takes to judge a run of one test.
pub(crate) struct TestJudge<'j> {
    pub suite: &'j Suite,
    pub test: &'j Test,
    pub golden: &'j Golden,
    pub runner: &'j Runner<'j>,
    /// The judge as it was before the test.
    pub before: Judge<'j>,
    accepted: &'j mut AcceptedFilter,
}

impl TestJudge<'_> {
    /// The verdict on `run`, without the accepted differences.
    pub fn verdict(&mut self, run: &TestRun) -> TestResult {
        let review = self.runner.review(self.test, run);
        let mut result = self.before.clone().verdict(&review, self.golden);
        self.accepted.apply(&review, &mut result);
        result
    }
}

/// Why there is no instance to run a test on.
#[derive(Debug)]
pub(crate) enum SetupError {
    /// The target could not be started or reset.
    Target(TargetError),
    /// The seed did not pass.
    Seed(Box<TestResult>),
}

/// An instance on which the seed has passed.
struct Seeded<'s> {
    runner: Runner<'s>,
    judge: Judge<'s>,
    /// The seed's run and the judge from before it, until someone asks for them.
    seed: Option<(TestRun, Judge<'s>)>,
    /// How many of the suite's tests, from the first on, have run here in their order.
    in_order: usize,
    is_used: bool,
}

/// Where one worker runs its tests.
pub(crate) struct Sandbox<'s> {
    pub suite: &'s Suite,
    pub target: Target<'s>,
    pub environment: &'s Symbols,
    pub vocabulary: &'s Vocabulary,
    pub seed: Option<&'s Golden>,
    pub headed: bool,
    accepted: AcceptedFilter,
    seeded: Option<Seeded<'s>>,
}

impl<'s> Sandbox<'s> {
    pub fn new(campaign: &'s crate::campaign::Campaign<'s>, target: Target<'s>) -> Self {
        Sandbox {
            suite: campaign.suite,
            environment: &campaign.environment,
            vocabulary: &campaign.vocabulary,
            seed: campaign.seed.as_ref(),
            headed: campaign.options.headed,
            accepted: AcceptedFilter::new(&campaign.accepted),
            seeded: None,
            target,
        }
    }

    /// Whether something has run here that may have changed it.
    pub fn is_used(&self) -> bool {
        self.seeded.as_ref().is_some_and(|seeded| seeded.is_used)
    }

    pub fn set_used(&mut self, is_used: bool) {
        if let Some(seeded) = &mut self.seeded {
            seeded.is_used = is_used;
        }
    }

    /// Makes sure that there is a seeded instance. With `fresh`, a used one is replaced if the target can do that.
    pub async fn prepare(&mut self, fresh: bool) -> Result<(), SetupError> {
        let should_renew = fresh && self.is_used() && self.target.has_fresh();
        if self.seeded.is_some() && !should_renew {
            return Ok(());
        }
        let browser = match self.seeded.take() {
            Some(Seeded { runner, .. }) => runner.leave(!self.target.renews()).await,
            None => KeptBrowser::default(),
        };
        let instance = self.target.fresh().await.map_err(SetupError::Target)?;
        let judge = Judge::new(self.suite, &instance.origin);
        let mut runner =
            Runner::new(self.suite, instance, self.environment).headed(self.headed).with(browser);
        let run = runner.run(&self.suite.seed, &mut proceed).await;
        let mut seeded = Seeded { judge: judge.clone(), runner, seed: None, in_order: 0, is_used: false };
        if let Some(golden) = self.seed {
            let result = seeded.judge(&self.suite.seed, golden, &run, &mut self.accepted);
            if result.verdict != Verdict::Pass {
                seeded.runner.finish().await;
                return Err(SetupError::Seed(result.into()));
            }
        }
        self.seeded = Some(Seeded { seed: Some((run, judge)), ..seeded });
        Ok(())
    }

    /// Runs and judges `test` on the prepared instance. If it passes, `examine` sees the run before its clean-up.
    pub async fn run(
        &mut self,
        test: &Test,
        golden: &Golden,
        hook: Hook<'_>,
        examine: &mut dyn FnMut(&mut TestJudge, &mut TestRun),
    ) -> (TestResult, TestRun) {
        let (suite, accepted) = (self.suite, &mut self.accepted);
        let Some(seeded) = &mut self.seeded else {
            return (TestResult::new(test, Verdict::NoVerdict), TestRun::default());
        };
        if test.layer == Layer::Seed
            && let Some((mut run, judge)) = seeded.seed.take()
        {
            examine(
                &mut TestJudge { suite, test, golden, runner: &seeded.runner, before: judge, accepted },
                &mut run,
            );
            return (TestResult::new(test, Verdict::Pass), run);
        }
        let place = suite.tests.iter().position(|known| known.id == test.id).unwrap_or(0);
        if golden.needs_file_order {
            for earlier in suite.tests.get(seeded.in_order..place).unwrap_or_default() {
                seeded.runner.run(earlier, &mut proceed).await;
            }
        }
        if golden.needs_file_order || seeded.in_order == place {
            seeded.in_order = place + 1;
        }
        seeded.is_used = true;
        let (mut run, judge) = (seeded.runner.run_steps(test, hook).await, seeded.judge.clone());
        let result = seeded.judge(test, golden, &run, accepted);
        if result.verdict == Verdict::Pass {
            examine(
                &mut TestJudge { suite, test, golden, runner: &seeded.runner, before: judge, accepted },
                &mut run,
            );
        }
        seeded.runner.end(test, &mut run, false).await;
        (result, run)
    }

    pub async fn close(self) {
        if let Some(mut seeded) = self.seeded {
            seeded.runner.finish().await;
        }
    }
}

impl Seeded<'_> {
    fn judge(
        &mut self,
        test: &Test,
        golden: &Golden,
        run: &TestRun,
        accepted: &mut AcceptedFilter,
    ) -> TestResult {
        let review = self.runner.review(test, run);
        let mut result = self.judge.verdict(&review, golden);
        accepted.apply(&review, &mut result);
        result
    }
}
