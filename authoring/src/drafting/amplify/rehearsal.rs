//! Recording the drafts on trial, so that those which are written can be recorded with no rule.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;
use yardstick_guards::Violation;
use yardstick_runtime::{Target, TestResult};
use yardstick_suite::{Location, Selection, Suite, Test, golden_file};

use super::catalog::Catalog;
use super::crew::Crew;
use super::draft::Draft;
use super::options::{AmplifyError, Stage};
use super::output::{id_of, suite_with};
use crate::record::{Experiment, Progress, RecordError, RecordOptions, RecordPlan, record_with};

/// How often the drafts that were cut down are recorded again.
const MAX_ROUNDS: usize = 3;

/// The tests that cannot be recorded, with the numbers of the steps that are to blame.
type Blamed = BTreeMap<String, BTreeSet<usize>>;

struct Trial {
    blamed: Blamed,
    /// The other tests, if a guard ended the recording before they had shown that they are steady.
    unproven: Vec<String>,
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

/// Records the tests of `ids`, and writes nothing.
async fn record(
    suite: &Suite,
    target: &mut Target<'_>,
    ids: Vec<String>,
    report: &dyn Fn(Stage),
) -> Result<Trial, AmplifyError> {
    let options = RecordOptions {
        selection: Selection { ids: Some(ids.into_iter().collect()), ..Selection::default() },
        ..RecordOptions::default()
    };
    let plan = RecordPlan {
        keep_going: true,
        skipped: vec![Experiment::Repeat, Experiment::Pause, Experiment::Clock],
    };
    let mut progress = |progress: Progress| match progress {
        Progress::Pass(_, tests) => report(Stage::Pass("recording on trial", tests)),
        Progress::Test(test) => report(Stage::Item(test)),
    };
    let blame =
        |result: &TestResult| (result.id.clone(), result.findings.iter().map(|it| it.step_number).collect());
    let blaming =
        |results: &[TestResult]| Trial { blamed: results.iter().map(blame).collect(), unproven: Vec::new() };
    let tests = || suite.tests.iter().filter(|test| options.selection.includes(test));
    match record_with(suite, target, &options, &plan, &mut progress).await {
        Ok(recording) => Ok(blaming(recording.left_out())),
        Err(RecordError::Failed(results) | RecordError::Unstable(results)) => Ok(blaming(&results)),
        Err(RecordError::Guards(violations)) => {
            let blamed: Blamed =
                tests().filter_map(|test| Some((test.id.clone(), violating(test, &violations)?))).collect();
            let first = violations.first().map_or("", |violation| &violation.message);
            if blamed.is_empty() {
                return Err(AmplifyError::Target(first.to_owned()));
            }
            tracing::debug!("a guard ended the trial: {first}");
            let unproven = tests().filter(|test| !blamed.contains_key(&test.id));
            Ok(Trial { unproven: unproven.map(|test| test.id.clone()).collect(), blamed })
        }
        Err(error) => Err(AmplifyError::Target(error.to_string())),
    }
}

/// Takes out of `drafts` the checks whose replies differ from one instance or order to the next. Gives their number.
pub(super) async fn rehearse(
    suite: &Suite,
    catalog: &Catalog,
    crew: &mut Crew<'_, '_>,
    drafts: &mut Vec<Draft>,
) -> Result<usize, AmplifyError> {
    if !crew.benches.iter().all(|bench| bench.target.renews()) {
        return Err(AmplifyError::Target("the target gives no fresh instances".to_owned()));
    }
    for bench in &mut crew.benches {
        bench.leave().await;
    }
    let count = |drafts: &[Draft]| drafts.iter().map(|draft| draft.checks.len()).sum::<usize>();
    let (before, mut doubtful) = (count(drafts), drafts.iter().map(id_of).collect::<Vec<_>>());
    let is_untidy = catalog.is_untidy();
    for round in 1..=MAX_ROUNDS {
        let trial = suite_with(suite, catalog, drafts)?;
        // What tests leave behind shows only when all of them run on one instance.
        let lanes = if is_untidy { 1 } else { crew.benches.len().min(doubtful.len()) };
        let others = trial.tests.iter().filter(|_| is_untidy).map(|test| test.id.clone());
        let ids: Vec<_> =
            doubtful.iter().cloned().chain(others).collect::<BTreeSet<_>>().into_iter().collect();
        let report = crew.report;
        let silent: &dyn Fn(Stage) = &|_| ();
        let runs = crew.benches.iter_mut().take(lanes).enumerate().map(|(lane, bench)| {
            let ids = ids.iter().skip(lane).step_by(lanes).cloned().collect();
            Box::pin(record(&trial, &mut bench.target, ids, if lane == 0 { report } else { silent }))
        });
        let mut blamed = Blamed::new();
        doubtful.clear();
        for trial in try_join_all(runs).await? {
            blamed.extend(trial.blamed);
            doubtful.extend(trial.unproven);
        }
        drafts.retain_mut(|draft| {
            let Some((id, steps)) = blamed.get_key_value(&id_of(draft)) else { return true };
            tracing::debug!("{id} is unsteady at steps {steps:?}");
            let checks: Option<BTreeSet<_>> =
                steps.iter().map(|step| draft.check_at(step.checked_sub(1)?)).collect();
            let Some(checks) = checks.filter(|checks| !checks.is_empty() && round < MAX_ROUNDS) else {
                return false;
            };
            draft.retain(|index| !checks.contains(&index));
            doubtful.extend(draft.has_attempts().then(|| id.clone()));
            draft.has_attempts()
        });
        if doubtful.is_empty() {
            break;
        }
    }
    Ok(before - count(drafts))
}
