//! The stages of a recording, in order.

use yardstick_golden::Evidence;
use yardstick_golden::time::Anchor;
use yardstick_guards::{LeakGuard, Violation, too_many_guesses};
use yardstick_runtime::{RunError, Runner, Target};
use yardstick_suite::{Layer, Suite, Test};

use super::draft::Draft;
use super::options::{Progress, RecordError, RecordOptions, RecordPlan};
use super::passes::Passes;
use super::reasons::{self, Reasons};
use super::recorder::Recorder;
use super::recording::Recording;
use super::{calibration, first_pass, remarks, reordering, typed_ids, unawaited, warnings};
use crate::infer::Notes;

/// Records the selected tests with every experiment that `target` allows. Nothing is written.
pub async fn record(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &RecordOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<Recording, RecordError> {
    record_with(suite, target, options, &RecordPlan::default(), progress).await
}

/// Like [`record`], by `plan`.
pub async fn record_with(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &RecordOptions,
    plan: &RecordPlan,
    progress: &mut dyn FnMut(Progress),
) -> Result<Recording, RecordError> {
    if let Some(problem) = options.selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem).into());
    }
    let mut running = yardstick_runtime::plan(suite, &options.selection);
    // Without the snapshot, a test would take the seed's generated values for its own.
    let is_snapshot = |test: &&Test| test.layer == Layer::Snapshot;
    if !running.iter().any(is_snapshot) {
        running.splice(..0, suite.tests.iter().filter(is_snapshot));
    }
    let environment =
        Runner::environment(suite, running.iter().copied().chain([&suite.seed])).map_err(RunError::from)?;
    let passes = Passes {
        suite,
        vocabulary: suite.vocabulary(),
        tests: [&suite.seed]
            .into_iter()
            .filter(|seed| !seed.steps.is_empty())
            .chain(running.clone())
            .collect(),
        all: Vec::new(),
        again: None,
        level: Evidence::OneInstance,
        uncoloured: Default::default(),
    };
    let (ticks, left_out, warnings) = Default::default();
    let mut targets = if plan.jobs > 1 && target.renews() {
        target.split(plan.jobs).map_err(RunError::from)?
    } else {
        Vec::new()
    };
    let (target, spares) = targets.split_first_mut().unwrap_or((target, &mut []));
    let mut recorder = Recorder {
        target,
        spares,
        environment,
        options,
        plan,
        running,
        passes,
        ticks,
        left_out,
        warnings,
        progress,
    };

    let first = first_pass::run(&mut recorder).await?;
    let mut violations = Vec::new();
    let (mut draft, replayed) = if plan.is_impatient {
        calibration::second_pass(&mut recorder, first.echo).await?;
        violations = typed_ids::find(&recorder.passes, &recorder.passes.survey());
        (reordering::run_impatiently(&mut recorder).await?, true)
    } else {
        let mut draft = calibration::run(&mut recorder, first.echo).await?;
        let replayed = reordering::run(&mut recorder, &mut draft).await?;
        (draft, replayed)
    };

    let Recorder { passes, left_out, mut warnings, .. } = recorder;
    warnings.extend(warnings::find(&passes, &draft.goldens));
    warnings.extend(remarks::warnings(&passes, &draft));
    warnings.extend(unawaited::list(&passes, &mut draft.goldens));
    violations.extend(leaks(&passes, &draft));
    if !violations.is_empty() && !plan.is_impatient {
        return Err(RecordError::Guards(violations));
    }
    let (mut goldens, mut reasons) = (Vec::new(), std::collections::BTreeMap::new());
    for test in
        passes.tests.iter().filter(|test| test.layer == Layer::Seed || options.selection.includes(test))
    {
        let Some(mut golden) = draft.goldens.remove(&test.id) else { continue };
        golden.witnesses = passes.first().runs[&test.id].witnessed.iter().cloned().collect();
        goldens.push(golden);
        reasons.extend(draft.notes.get(&test.id).map(|notes| (test.id.clone(), in_words(test, notes))));
    }
    if let Some(violation) = too_many_guesses(suite, &goldens) {
        return Err(RecordError::Guards(vec![violation]));
    }
    warnings.extend(remarks::unsure(&passes, &goldens));
    Ok(Recording {
        goldens,
        evidence: passes.level,
        replayed,
        warnings,
        stores: first.stores,
        reasons,
        left_out,
        violations,
        moved_the_clock: passes.all.iter().any(|pass| pass.is_moved),
        runs: passes.all.into_iter().next().map(|first| first.runs).unwrap_or_default(),
    })
}

fn leaks(passes: &Passes, draft: &Draft) -> Vec<Violation> {
    let first = passes.first();
    let run = first.steps().map(|step| Anchor::Run.window(&step.timeline)).max_by_key(|window| window.end);
    let mut guard =
        LeakGuard::new(passes.suite).during(&first.origin, &first.secrets.values(), run.unwrap_or_default());
    for test in &passes.tests {
        draft.goldens.get(&test.id).into_iter().for_each(|golden| guard.inspect(test, golden));
    }
    guard.finish().into_iter().map(Violation::from).collect()
}

fn in_words(test: &Test, notes: &Notes) -> Reasons {
    let mut all = Reasons::new();
    for ((step, path), whys) in &notes.reasons {
        let place = reasons::place(&test.steps[*step].label, path);
        all.entry(place).or_default().extend(whys.iter().map(|why| (*why).to_owned()));
    }
    all
}
