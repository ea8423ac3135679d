//! The first pass, and the experiments that need no other instance.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_guards::Witnesses;
use yardstick_runtime::{Judge, Runner, StepRun, Verdict};
use yardstick_suite::Test;

use super::draft::Draft;
use super::options::{Experiment, Progress, RecordError};
use super::pass::{self, Pass, PassOptions, TICK};
use super::recorder::Recorder;
use super::tables::{StoreUse, TableWatch};
use super::{echo, stores, ticks};
use crate::infer::Question;

/// So many tests run again for the sake of one kind of token. Two would show a rewrite's constant.
const TESTS_FOR_A_TOKEN: usize = 3;

/// What the first instance showed, beside its pass.
pub(super) struct FirstInstance {
    /// What became of each store, by its name.
    pub stores: BTreeMap<String, StoreUse>,
    /// The first pass as its reads were when asked again, if that changed any.
    pub echo: Option<Pass>,
}

pub(super) async fn run(recorder: &mut Recorder<'_, '_>) -> Result<FirstInstance, RecordError> {
    let tests = recorder.running.clone();
    let mut runner = recorder.runner("recording", &tests).await?;
    let mut watch = TableWatch::start(runner.instance()).await;
    recorder.warnings.extend(watch.warnings());
    let options = PassOptions { is_spaced: true, watch: Some(&mut watch), ..PassOptions::default() };
    let with_seed = [&[&recorder.passes.suite.seed], &tests[..]].concat();
    let first = pass::run(&mut runner, &with_seed, options, recorder.progress).await;
    let stores = watch.finish().await;
    let results = with_seed
        .iter()
        .filter_map(|test| Some(Judge::failures(test, first.runs.get(&test.id)?, &first.secrets)));
    let failed = results.filter(|result| result.verdict != Verdict::Pass).collect();
    recorder.passes.all.push(Pass { is_whole: true, ..first });

    let checked = recorder.give_up(failed, RecordError::Failed).and_then(|()| check_witnesses(recorder));
    let mut echo = None;
    if checked.is_ok() {
        echo = echo::echo(&mut runner, recorder.passes.first()).await;
        let has_questions = recorder.tries(Experiment::Pause) || recorder.tries(Experiment::Repeat);
        let sketch = if has_questions { Draft::sketch(&recorder.passes) } else { Draft::default() };
        if recorder.tries(Experiment::Pause) {
            recorder.ticks = ticks::plan(&recorder.passes, &sketch);
        }
        if recorder.tries(Experiment::Repeat) {
            recorder.passes.again = repeat(recorder, &mut runner, &sketch).await;
        }
    }
    let problems = runner.finish().await.into_iter();
    recorder.warnings.extend(problems.map(|(at, problem)| format!("{at}: this clean-up failed: {problem}")));
    checked.map(|()| FirstInstance { stores, echo })
}

/// Each `absent` step needs a witness, in the first pass or in the golden of a test that it left out.
fn check_witnesses(recorder: &Recorder) -> Result<(), RecordError> {
    let (passes, mut witnesses) = (&recorder.passes, Witnesses::default());
    for test in &passes.suite.tests {
        match passes.first().runs.get(&test.id) {
            Some(run) => witnesses.add(&run.witnessed),
            None => passes.suite.golden(test).iter().for_each(|golden| witnesses.add(&golden.witnesses)),
        }
    }
    let lacking = witnesses.lacking(passes.tests.iter().copied());
    if lacking.is_empty() { Ok(()) } else { Err(RecordError::Guards(lacking)) }
}

/// The ids of the first few `tests` that are given each kind of token.
fn given_a_token<'t>(tests: &[&'t Test], sketch: &Draft) -> BTreeSet<&'t str> {
    let mut askers = BTreeMap::<_, Vec<_>>::new();
    for test in tests {
        for question in sketch.questions(test) {
            if let Question::Freshness { topic } = question {
                askers.entry(topic).or_default().push(test.id.as_str());
            }
        }
    }
    askers.into_values().flat_map(|tests| tests.into_iter().take(TESTS_FOR_A_TOKEN)).collect()
}

/// Runs tests a second time on the same instance. A generated id or token then moves, and `country_id: 47` does not.
///
/// Only those run that no later pass will tell as much about: all of them if there is no other instance, those that
/// write if ids will not be coloured, and else those that are given a token.
async fn repeat(recorder: &mut Recorder<'_, '_>, runner: &mut Runner<'_>, sketch: &Draft) -> Option<Pass> {
    let (passes, is_last) = (&recorder.passes, !recorder.target.has_fresh());
    let will_colour =
        !recorder.options.no_colour && !stores::writable(passes.suite, runner.instance()).0.is_empty();
    let given_a_token = given_a_token(&passes.tests, sketch);
    let has_more_to_tell = |test: &&Test| {
        is_last || (!will_colour && passes.test_writes(test)) || given_a_token.contains(test.id.as_str())
    };
    let tests: Vec<_> =
        passes.tests.iter().copied().filter(|test| test.id != "seed").filter(has_more_to_tell).collect();
    if tests.is_empty() {
        return None;
    }
    (recorder.progress)(Progress::Pass("running tests again on the same instance", tests.len()));
    tokio::time::sleep(TICK).await;
    let ticks = if is_last { recorder.ticks.clone() } else { Default::default() };
    let options =
        PassOptions { is_repeat: true, ticks, first: Some(passes.first()), ..PassOptions::default() };
    let mut again = pass::run(runner, &tests, options, recorder.progress).await;
    // From a step that fares otherwise, as with a name that is taken now, the test is another one.
    for (id, run) in &mut again.runs {
        let status = |step: &StepRun| step.observation.as_deref().map(|seen| seen["status"].clone());
        let is_as_before =
            |(own, first): &(&StepRun, &StepRun)| own.failure.is_none() && status(own) == status(first);
        let alike = run.steps.iter().zip(&passes.first().runs[id].steps).take_while(is_as_before).count();
        run.steps.truncate(alike);
    }
    Some(again)
}
