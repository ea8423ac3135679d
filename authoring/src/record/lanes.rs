//! Sharing the tests of a pass among several instances.
//!
//! Each instance runs the seed, the snapshot and its share, and yields a pass of its own. That is evidence only where
//! the tests do not depend on each other, so whoever asks goes back to one instance if anything then differs.

use std::cell::RefCell;
use std::cmp::Reverse;

use futures_util::future::try_join_all;
use yardstick_runtime::{RunError, Runner, Target};
use yardstick_suite::Test;

use super::calendar::AnotherDay;
use super::options::Progress;
use super::pass::{self, Pass, PassOptions, TICK, Ticks};
use super::passes::Goldens;
use super::recorder::Recorder;
use super::stores::colour_stores;

/// How a shared pass is to be run.
#[derive(Debug, Default)]
pub(super) struct Sharing<'s> {
    pub is_coloured: bool,
    pub ticks: Ticks,
    /// Wait as a replay of these would.
    pub goldens: Option<&'s Goldens>,
    pub day: Option<AnotherDay>,
}

/// How many milliseconds `test` is likely to take.
fn cost(recorder: &Recorder, test: &Test) -> i64 {
    let steps = recorder.passes.first().runs.get(&test.id).map_or(&[][..], |run| &run.steps);
    let span = steps.first().zip(steps.last()).map(|(a, b)| b.timeline.now.end - a.timeline.now.start);
    1 + span.unwrap_or(0) + 1000 * recorder.ticks.get(&test.id).map_or(0, |ticks| ticks.len() as i64)
}

/// Shares of `tests` that take about as long, each in the order of `tests`.
fn deal<'t>(recorder: &Recorder, tests: &[&'t Test]) -> Vec<Vec<&'t Test>> {
    let mut costs: Vec<_> = tests.iter().map(|test| cost(recorder, test)).enumerate().collect();
    costs.sort_by_key(|(_, cost)| Reverse(*cost));
    let mut shares = vec![(0, Vec::new()); tests.len().min(1 + recorder.spares.len())];
    for (index, cost) in costs {
        if let Some((load, share)) = shares.iter_mut().min_by_key(|(load, _)| *load) {
            *load += cost;
            share.push(index);
        }
    }
    let in_order = |(_, mut share): (i64, Vec<usize>)| {
        share.sort_unstable();
        share.into_iter().map(|index| tests[index]).collect()
    };
    shares.into_iter().map(in_order).collect()
}

/// Runs `tests` on all the instances that the recording has. `None` if it has one, if they are too few to share, or
/// if the app does not take to another day as it should.
pub(super) async fn run(
    recorder: &mut Recorder<'_, '_>,
    purpose: &str,
    tests: &[&Test],
    sharing: Sharing<'_>,
) -> Result<Option<Vec<Pass>>, RunError> {
    let (shared, own): (Vec<&Test>, Vec<&Test>) = tests.iter().partition(|test| test.is_shared());
    let (alone, others): (Vec<&Test>, Vec<&Test>) = own.into_iter().partition(|test| test.is_alone);
    let shares = deal(recorder, &others);
    if shares.len() < 2 {
        return Ok(None);
    }
    let Recorder { target, spares, environment, options, passes, progress, warnings, .. } = recorder;
    let (suite, sharing) = (passes.suite, &sharing);
    let repeats = (shares.len() + usize::from(!alone.is_empty())) * (1 + shared.len());
    let purpose = format!("{purpose}, on {} instances", shares.len());
    progress(Progress::Pass(&purpose, others.len() + alone.len() + repeats));
    let (progress, warnings) = (RefCell::new(progress), RefCell::new(warnings));

    let lane = async |target: &mut Target<'_>, share: &[&Test]| {
        let moved = match &sharing.day {
            Some(day) => match day.instance(target).await {
                Ok(moved) => moved,
                Err(_) => return Ok(None),
            },
            None => None,
        };
        let instance = if let Some(instance) = moved { instance } else { target.fresh().await? };
        let day = sharing.day.as_ref().filter(|day| day.is_shown_by(&instance));
        let mut how = PassOptions {
            ticks: sharing.ticks.clone(),
            goldens: sharing.goldens,
            first: passes.all.first(),
            ..PassOptions::default()
        };
        if sharing.is_coloured {
            let ((palette, mut notes), mut warnings) =
                (colour_stores(suite, &instance).await, warnings.borrow_mut());
            notes.retain(|note| !warnings.contains(note));
            warnings.extend(notes);
            how.palette = palette;
        }
        // Even the last step of the pass before must lie a whole second back.
        tokio::time::sleep(TICK).await;
        let mut runner =
            Runner::new(suite, instance, environment).gathering_evidence().headed(options.headed);
        let all = [&[&suite.seed], &shared[..], share].concat();
        let pass = pass::run(&mut runner, &all, how, &mut |event| progress.borrow_mut()(event)).await;
        runner.finish().await;
        let is_sound = day.is_none_or(|day| day.doubt(&pass, &all).is_none());
        Ok::<_, RunError>(is_sound.then(|| Pass { is_moved: day.is_some(), ..pass }))
    };
    let targets = [&mut **target].into_iter().chain(spares.iter_mut());
    let mut all =
        try_join_all(targets.zip(&shares).map(|(target, share)| Box::pin(lane(target, share)))).await?;
    if !alone.is_empty() {
        all.push(lane(target, &alone).await?);
    }
    Ok(all.into_iter().collect::<Option<_>>().map(with_all_messages))
}

/// Lets the first of `passes` speak for all about the messages that no step took.
fn with_all_messages(mut passes: Vec<Pass>) -> Vec<Pass> {
    let unawaited = passes.iter().flat_map(|pass| pass.unawaited.clone()).collect();
    if let Some(first) = passes.first_mut() {
        (first.unawaited, first.is_whole) = (unawaited, true);
    }
    passes
}
