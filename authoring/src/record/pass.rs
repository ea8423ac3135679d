//! One pass of the suite over one instance.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use yardstick_golden::{Golden, Origin, Symbols};
use yardstick_runtime::{Intercept, Runner, Secrets, StepRun, TestRun, Unawaited};
use yardstick_suite::{Layer, Test};

use super::options::Progress;
use super::tables::TableWatch;
use crate::infer::{Palette, Sample, Trust};

/// Long enough for a clock that counts whole seconds to tick.
pub(crate) const TICK: Duration = Duration::from_millis(1100);

/// How long a test that runs a second time waits for a condition. The first time may have used it up.
const PATIENCE: Duration = Duration::from_secs(3);

/// For each test id, the steps before which the target's clock must tick.
pub(super) type Ticks = HashMap<String, BTreeSet<usize>>;

/// What one pass yielded.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub origin: Origin,
    pub global: Symbols,
    pub secrets: Secrets,
    /// Empty unless ids were coloured.
    pub palette: Palette,
    /// By test id. A test for which the pass is no evidence is taken out.
    pub runs: BTreeMap<String, TestRun>,
    pub unawaited: Unawaited,
    pub trust: Trust,
    /// The target's clock was on another day.
    pub is_moved: bool,
    /// It is a copy of the first pass, with what reads gave when they were asked again.
    pub is_echo: bool,
    /// `unawaited` is of every test that is being recorded.
    pub is_whole: bool,
}

impl Pass {
    pub fn steps(&self) -> impl Iterator<Item = &StepRun> {
        self.runs.values().flat_map(|run| &run.steps)
    }

    /// What the step with this `index` of `test` observed, if anything. `number` tells the pass from others.
    pub fn sample(&self, number: usize, test: &str, index: usize) -> Option<Sample<'_>> {
        let steps = &self.runs.get(test)?.steps;
        let step = steps.get(index)?;
        Some(Sample {
            pass: number,
            observation: step.observation.as_deref()?,
            origin: &self.origin,
            global: &self.global,
            local: &step.symbols,
            bound: &step.bound,
            timeline: step.timeline,
            palette: &self.palette,
            trust: self.trust,
            is_moved: self.is_moved,
            is_echo: self.is_echo,
            ticked: steps.get(index + 1).is_some_and(StepRun::follows_a_tick),
        })
    }

    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        self.runs
            .iter()
            .flat_map(|(id, run)| (0..run.steps.len()).filter_map(|index| self.sample(0, id, index)))
    }

    /// The same pass, as evidence only for the tests that `is_kept`.
    pub fn only(&self, is_kept: impl Fn(&str) -> bool) -> Pass {
        let mut pass = self.clone();
        pass.runs.retain(|id, _| is_kept(id));
        pass
    }
}

/// How a pass is to be run.
#[derive(Debug, Default)]
pub(super) struct PassOptions<'p> {
    pub watch: Option<&'p mut TableWatch>,
    /// Leave gaps around the seed, so that its times can be told from the installation's and the tests'.
    pub is_spaced: bool,
    /// The tests have run on this instance before.
    pub is_repeat: bool,
    /// End without waiting for the messages that no step takes.
    pub is_brief: bool,
    pub ticks: Ticks,
    /// Wait as a replay of these would.
    pub goldens: Option<&'p BTreeMap<String, Golden>>,
    pub palette: Palette,
    /// An observation that is the same as this pass's is not kept twice.
    pub first: Option<&'p Pass>,
}

/// Runs `tests`, and leaves the runner open for more questions. A seed that fails ends the pass.
pub(super) async fn run(
    runner: &mut Runner<'_>,
    tests: &[&Test],
    mut options: PassOptions<'_>,
    progress: &mut dyn FnMut(Progress),
) -> Pass {
    let mut runs = BTreeMap::new();
    let mut hook = |test: &Test, step: usize| match options.ticks.get(&test.id) {
        Some(steps) if steps.contains(&step) => Intercept::Pause(Duration::from_secs(1)),
        _ if options.is_repeat => Intercept::Hurry(PATIENCE),
        _ => Intercept::Proceed,
    };
    for test in tests {
        progress(Progress::Test(&test.id));
        let is_seed = test.layer == Layer::Seed;
        if options.is_spaced && is_seed {
            tokio::time::sleep(TICK + TICK / 2).await;
        }
        if let Some(golden) = options.goldens.and_then(|goldens| goldens.get(&test.id)) {
            runner.prepare_for(test, golden);
        }
        let mut run = runner.run_steps(test, &mut hook).await;
        let failed = run.steps.iter().any(|step| step.failure.is_some());
        if let Some(watch) = &mut options.watch {
            watch.look().await;
        }
        runner.end(test, &mut run, failed && !options.is_repeat).await;
        if options.is_spaced {
            runner.let_messages_come().await;
        }
        let earlier =
            options.first.and_then(|first| first.runs.get(&test.id)).map_or(&[][..], |run| &run.steps);
        for (step, earlier) in run.steps.iter_mut().zip(earlier) {
            if step.observation == earlier.observation {
                step.observation.clone_from(&earlier.observation);
            }
        }
        runs.insert(test.id.clone(), run);
        if is_seed && failed {
            break;
        } else if options.is_spaced && is_seed && !test.steps.is_empty() {
            tokio::time::sleep(2 * TICK).await;
        }
    }
    Pass {
        unawaited: if options.is_brief { Unawaited::new() } else { runner.unawaited().await },
        origin: runner.instance().origin.clone(),
        global: runner.global().clone(),
        secrets: runner.secrets().clone(),
        palette: options.palette,
        runs,
        trust: Trust::Full,
        is_moved: false,
        is_echo: false,
        is_whole: false,
    }
}
