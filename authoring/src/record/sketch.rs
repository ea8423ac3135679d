//! Goldens from two quick passes, with no pause and no further experiment. They are good for finding suspects.

use std::collections::BTreeMap;

use yardstick_golden::{Evidence, Golden, Symbols};
use yardstick_runtime::{Runner, Target, TargetError, TestRun};
use yardstick_suite::{Suite, Test};

use super::draft::Draft;
use super::pass::{self, Pass, PassOptions};
use super::passes::{Passes, is_shared};
use super::stores::colour_stores;

/// What some tests did on the legacy app, by their ids.
#[derive(Debug, Default)]
pub(crate) struct Sketch {
    /// A test that failed, or that the two passes do not agree on, has none.
    pub goldens: BTreeMap<String, Golden>,
    /// The first pass.
    pub runs: BTreeMap<String, TestRun>,
}

async fn pass(
    suite: &Suite,
    target: &mut Target<'_>,
    environment: &Symbols,
    tests: &[&Test],
    is_coloured: bool,
) -> Result<Pass, TargetError> {
    let instance = target.fresh().await?;
    let mut options = PassOptions { is_brief: true, ..PassOptions::default() };
    if is_coloured {
        options.palette = colour_stores(suite, &instance).await.0;
    }
    let mut runner = Runner::new(suite, instance, environment).gathering_evidence();
    let pass = pass::run(&mut runner, tests, options, &mut |_| {}).await;
    runner.finish().await;
    Ok(pass)
}

fn has_run_through(pass: &Pass, test: &Test) -> bool {
    pass.runs.get(&test.id).is_some_and(|run| run.steps.iter().all(|step| step.failure.is_none()))
}

/// Runs `tests`, of which the seed is the first, on two fresh instances of `target`.
pub(crate) async fn sketch(
    suite: &Suite,
    target: &mut Target<'_>,
    environment: &Symbols,
    tests: &[&Test],
) -> Result<Sketch, TargetError> {
    let first = pass(suite, target, environment, tests, false).await?;
    if !tests.iter().any(|test| !test.is_shared() && has_run_through(&first, test)) {
        return Ok(Sketch { runs: first.runs, ..Sketch::default() });
    }
    let second = pass(suite, target, environment, tests, true).await?;
    let is_usable =
        |test: &&Test| !test.steps.is_empty() && [&first, &second].iter().all(|it| has_run_through(it, test));
    let passes = Passes {
        suite,
        vocabulary: suite.vocabulary(),
        tests: tests.iter().copied().filter(is_usable).collect(),
        level: if Passes::shows_colours(&second) { Evidence::ColouredIds } else { Evidence::FreshInstances },
        all: vec![first, second],
        again: None,
        uncoloured: Default::default(),
    };
    let mut goldens = Draft::of(&passes).goldens;
    // The other goldens refer to what those of the seed and the snapshot have named.
    for unstable in passes.unstable(&goldens).iter().filter(|result| !is_shared(result)) {
        goldens.remove(&unstable.id);
    }
    Ok(Sketch { goldens, runs: passes.all.into_iter().next().map(|first| first.runs).unwrap_or_default() })
}
