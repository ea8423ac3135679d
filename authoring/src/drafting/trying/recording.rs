//! Recording drafts on trial, to find the steps that `record` would refuse.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::{DifferenceKind, Golden, Path, Reading};
use yardstick_guards::Violation;
use yardstick_runtime::{Finding, Target, TestResult};
use yardstick_suite::{Location, Selection, Suite, Test, golden_file};

use crate::record::{Experiment, Progress, RecordError, RecordOptions, RecordPlan, record_with};

/// The tests that cannot be recorded, with the numbers of the steps that are to blame.
pub(crate) type Blamed = BTreeMap<String, BTreeSet<usize>>;

/// How a recording on trial went.
pub(crate) struct Trial {
    pub blamed: Blamed,
    /// The other tests with noise, such as the size of a database, which may grow past what was seen.
    pub noisy: Blamed,
    /// The blamed tests in which a step could not be done.
    pub broken: Vec<String>,
    /// The other tests, if a guard ended the recording before they had shown that they are steady.
    pub unproven: Vec<String>,
    /// What would have been written.
    pub goldens: Vec<Golden>,
}

/// The numbers of the steps of `test` at which `violations` point. `None` if none points at it or its golden.
fn violating(test: &Test, violations: &[Violation]) -> Option<BTreeSet<usize>> {
    let is_named = |at: &Location| violations.iter().any(|violation| violation.at == *at);
    let steps =
        test.steps.iter().zip(1..).filter(|(step, _)| step.texts().iter().any(|text| is_named(&text.at)));
    let steps: BTreeSet<_> = steps.map(|(_, number)| number).collect();
    let is_in_its_golden = violations.iter().any(|violation| *violation.at.file == golden_file(&test.id));
    (is_in_its_golden || !steps.is_empty()).then_some(steps)
}

/// The numbers of the steps of `test` for which `golden` has noise. `None` if there are none.
fn with_noise(test: &Test, golden: &Golden) -> Option<BTreeSet<usize>> {
    let mut numbers = BTreeSet::new();
    for ((_, number), frozen) in test.steps.iter().zip(1..).filter(|it| it.0.is_frozen()).zip(&golden.steps) {
        frozen.pattern.walk(&mut Path::default(), &mut |_, pattern| {
            let mut readings = pattern.own_holes().into_iter().filter_map(|hole| hole.definite());
            numbers.extend(readings.any(Reading::is_noise).then_some(number));
        });
    }
    (!numbers.is_empty()).then_some(numbers)
}

/// Records the tests of `ids`, and writes nothing. The error says why no test is to blame.
pub(crate) async fn record(
    suite: &Suite,
    target: &mut Target<'_>,
    ids: Vec<String>,
    is_impatient: bool,
    progress: &mut dyn FnMut(Progress),
) -> Result<Trial, String> {
    record_without(vec![Experiment::Repeat], suite, target, ids, is_impatient, progress).await
}

/// The same, with every experiment but those that are `skipped`.
pub(crate) async fn record_without(
    skipped: Vec<Experiment>,
    suite: &Suite,
    target: &mut Target<'_>,
    ids: Vec<String>,
    is_impatient: bool,
    progress: &mut dyn FnMut(Progress),
) -> Result<Trial, String> {
    let options = RecordOptions {
        selection: Selection { ids: Some(ids.into_iter().collect()), ..Selection::default() },
        ..RecordOptions::default()
    };
    let plan = RecordPlan { keep_going: true, skipped, is_impatient, ..RecordPlan::default() };
    let tests = || suite.tests.iter().filter(|test| options.selection.includes(test));
    let blame = |results: &[TestResult], violations: &[Violation]| {
        let mut blamed: Blamed = tests()
            .chain([&suite.seed])
            .filter_map(|test| Some((test.id.clone(), violating(test, violations)?)))
            .collect();
        for result in results {
            blamed
                .entry(result.id.clone())
                .or_default()
                .extend(result.findings.iter().map(|it| it.step_number));
            for Finding { step_number, difference, .. } in result.findings.iter().take(1) {
                tracing::debug!("{} differs at step {step_number}: {difference:?}", result.id);
            }
        }
        violations.iter().for_each(|violation| tracing::debug!("{}: {}", violation.at, violation.message));
        blamed
    };
    let has_failed =
        |it: &&TestResult| it.findings.iter().any(|it| it.difference.kind == DifferenceKind::Failed);
    let (mut broken, mut noisy, mut goldens) = (Vec::new(), Blamed::new(), Vec::new());
    let (blamed, has_ended_early) = match record_with(suite, target, &options, &plan, progress).await {
        Ok(recording) => {
            broken.extend(recording.left_out().iter().filter(has_failed).map(|it| it.id.clone()));
            for golden in &recording.goldens {
                let steps = tests().find(|test| test.id == golden.test).and_then(|it| with_noise(it, golden));
                noisy.extend(steps.map(|steps| (golden.test.clone(), steps)));
            }
            let blamed = blame(recording.left_out(), &recording.violations);
            goldens = recording.goldens;
            (blamed, false)
        }
        Err(RecordError::Guards(violations)) => match blame(&[], &violations) {
            blamed if !blamed.is_empty() => (blamed, true),
            _ => return Err(violations.first().map(|it| it.message.clone()).unwrap_or_default()),
        },
        // Only the seed and the snapshot end a recording that is to keep going.
        Err(RecordError::Failed(results) | RecordError::Unstable(results)) => (blame(&results, &[]), true),
        Err(error) => return Err(error.to_string()),
    };
    let unproven = tests().filter(|test| has_ended_early && !blamed.contains_key(&test.id));
    Ok(Trial { unproven: unproven.map(|test| test.id.clone()).collect(), noisy, broken, blamed, goldens })
}
