//! Recording the drafts on trial, so that those which are written can be recorded with no rule.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use yardstick_runtime::{Target, TestResult};
use yardstick_suite::{Selection, Suite};

use super::catalog::Catalog;
use super::crew::Crew;
use super::draft::Draft;
use super::options::{AmplifyError, Stage};
use super::output::{id_of, suite_with};
use crate::record::{Experiment, Progress, RecordError, RecordOptions, RecordPlan, record_with};

/// How often the drafts that were cut down are recorded again.
const MAX_ROUNDS: usize = 3;

/// The tests of `ids` that cannot be recorded, with the numbers of the steps that are to blame.
async fn record(
    suite: &Suite,
    target: &mut Target<'_>,
    ids: Vec<String>,
    report: &dyn Fn(Stage),
) -> Result<Vec<(String, BTreeSet<usize>)>, AmplifyError> {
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
    match record_with(suite, target, &options, &plan, &mut progress).await {
        Ok(recording) => Ok(recording.left_out().iter().map(blame).collect()),
        Err(RecordError::Failed(results) | RecordError::Unstable(results)) => {
            Ok(results.iter().map(blame).collect())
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
    for round in 1..=MAX_ROUNDS {
        let trial = suite_with(suite, catalog, drafts)?;
        // What tests leave behind shows only when all of them run on one instance.
        let lanes = if catalog.is_untidy() { 1 } else { crew.benches.len().min(doubtful.len()) };
        let others = trial.tests.iter().filter(|_| catalog.is_untidy()).map(|test| test.id.clone());
        let ids: Vec<_> =
            doubtful.iter().cloned().chain(others).collect::<BTreeSet<_>>().into_iter().collect();
        let (report, silent): (&dyn Fn(Stage), &dyn Fn(Stage)) = (crew.report, &|_| ());
        let runs = crew.benches.iter_mut().take(lanes).enumerate().map(|(lane, bench)| {
            let ids = ids.iter().skip(lane).step_by(lanes).cloned().collect();
            Box::pin(record(&trial, &mut bench.target, ids, if lane == 0 { report } else { silent }))
        });
        let blamed: Vec<_> = try_join_all(runs).await?.into_iter().flatten().collect();
        doubtful.clear();
        drafts.retain_mut(|draft| {
            let Some((id, steps)) = blamed.iter().find(|(id, _)| *id == id_of(draft)) else { return true };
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
