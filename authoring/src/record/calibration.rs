//! The second pass, with coloured ids and ticks; and what is done when it differs from the first.

use std::collections::BTreeSet;

use yardstick_golden::Evidence;
use yardstick_guards::Account;
use yardstick_runtime::{RunError, TestResult};
use yardstick_suite::Test;

use super::draft::Draft;
use super::lanes::{self, Sharing};
use super::options::RecordError;
use super::pass::{Pass, PassOptions, TICK};
use super::passes::{Passes, differ_alike, first_place, includes, is_shared};
use super::recorder::Recorder;
use super::{stores, typed_ids};
use crate::infer::Trust;

/// How often a test that differs runs again. One that differs by chance soon stops doing so.
const CONFIRMATIONS: usize = 2;

/// If more than one test in so many has noise after a shared pass, a whole pass costs less than recording them alone.
const NOISE_RARITY: usize = 4;

const CALIBRATING: &str = "calibrating";

/// Makes the second pass if there is an instance for it, and drafts the goldens.
pub(super) async fn run(recorder: &mut Recorder<'_, '_>, echo: Option<Pass>) -> Result<Draft, RecordError> {
    if let Some(draft) = on_several_instances(recorder, echo.as_ref()).await? {
        return Ok(draft);
    }
    second_pass(recorder, echo).await?;
    let (draft, unstable) = recorder.draft();
    let typed = typed_ids::find(&recorder.passes, &draft.survey);
    if !typed.is_empty() {
        return Err(RecordError::Guards(typed));
    }
    match confirm(recorder, draft, unstable).await? {
        Confirmed::Stable(draft) => return Ok(*draft),
        Confirmed::ByColours(suspects) if recorder.target.has_fresh() => {
            without_colours(recorder, &suspects).await?;
        }
        Confirmed::ByColours(_) | Confirmed::Unstable => {}
    }
    recorder.stable_draft()
}

/// The draft from a second pass that is shared among instances. `None` if a test then differs, or has noise that it
/// lacks alone. Either may come from the tests that it did or did not follow there.
async fn on_several_instances(
    recorder: &mut Recorder<'_, '_>,
    echo: Option<&Pass>,
) -> Result<Option<Draft>, RunError> {
    let (tests, level) = (recorder.running.clone(), recorder.passes.level);
    let sharing = Sharing {
        is_coloured: !recorder.options.no_colour,
        ticks: recorder.ticks.clone(),
        ..Sharing::default()
    };
    let Some(parts) = lanes::run(recorder, CALIBRATING, &tests, sharing).await? else { return Ok(None) };
    recorder.passes.level = level_of(&parts);
    recorder.passes.all.extend(parts.into_iter().chain(echo.cloned()));
    let (draft, unstable) = recorder.draft();
    if typed_ids::find(&recorder.passes, &draft.survey).is_empty()
        && let Confirmed::Stable(draft) = confirm(recorder, draft, unstable).await?
    {
        let has_noise =
            |id: &&str| draft.goldens.get(*id).is_some_and(|golden| Account::of(golden).noise > 0);
        let own = tests.iter().filter(|test| !test.is_shared());
        let noisy: BTreeSet<_> = own.map(|test| test.id.as_str()).filter(has_noise).collect();
        if noisy.is_empty()
            || (noisy.len() * NOISE_RARITY <= tests.len() && are_as_noisy_alone(recorder, &noisy).await?)
        {
            return Ok(Some(*draft));
        }
        tracing::debug!("calibrating again on one instance, for noise in {noisy:?}");
    }
    recorder.passes.all.truncate(1);
    recorder.passes.level = level;
    Ok(None)
}

/// Whether the tests with these `ids`, recorded without the others, get goldens that every pass so far matches.
async fn are_as_noisy_alone(recorder: &mut Recorder<'_, '_>, ids: &BTreeSet<&str>) -> Result<bool, RunError> {
    let (tests, mut all) = (recorder.alone(|id| ids.contains(id)), Vec::new());
    for colours in [false, !recorder.options.no_colour] {
        all.push(with_ticks(recorder, "running what has noise alone", &tests, colours).await?);
    }
    let passes = &recorder.passes;
    let has_run = |id: &str| all.iter().all(|pass| pass.runs.contains_key(id));
    if !ids.iter().all(|id| has_run(id)) {
        return Ok(false);
    }
    let alone = Passes {
        suite: passes.suite,
        vocabulary: passes.vocabulary.clone(),
        tests: passes.tests.iter().copied().filter(|test| has_run(&test.id)).collect(),
        level: level_of(&all),
        all,
        again: None,
        uncoloured: BTreeSet::new(),
    };
    let differing = alone.differing_in(&Draft::of(&alone).goldens, &passes.all);
    Ok(!ids.iter().any(|id| includes(&differing, id)))
}

/// What became of the tests that differed in the second pass.
enum Confirmed {
    Stable(Box<Draft>),
    /// These differ with coloured ids every time.
    ByColours(Vec<TestResult>),
    Unstable,
}

/// Runs the `suspects` of `draft` again, until a draft matches every pass.
async fn confirm(
    recorder: &mut Recorder<'_, '_>,
    draft: Draft,
    mut suspects: Vec<TestResult>,
) -> Result<Confirmed, RunError> {
    if suspects.is_empty() {
        return Ok(Confirmed::Stable(draft.into()));
    }
    let was_coloured = recorder.passes.all.get(1).is_some_and(|second| !second.palette.is_empty());
    let mut blames_colours = was_coloured;
    for _ in 0..CONFIRMATIONS {
        if !recorder.target.has_fresh() {
            break;
        }
        let tests = recorder.alone(|id| includes(&suspects, id));
        let pass = with_ticks(recorder, "trying what differed again", &tests, was_coloured).await?;
        // Two samples may not show that a short value is random.
        recorder.passes.all.push(Pass { trust: Trust::Trial, ..pass.only(|id| includes(&suspects, id)) });
        let (new, unstable) = recorder.draft();
        if unstable.is_empty() {
            return Ok(Confirmed::Stable(new.into()));
        }
        let settled = |id: &str| includes(&suspects, id) && !includes(&unstable, id);
        recorder.passes.all.last_mut().into_iter().for_each(|last| last.runs.retain(|id, _| settled(id)));
        suspects.retain(|suspect| includes(&unstable, &suspect.id));
        let again = recorder.passes.differing(&draft.goldens, &pass);
        blames_colours &= suspects.iter().all(|suspect| includes(&again, &suspect.id));
    }
    Ok(if blames_colours { Confirmed::ByColours(suspects) } else { Confirmed::Unstable })
}

/// The evidence that the `parts` of a second pass give.
fn level_of(parts: &[Pass]) -> Evidence {
    if parts.iter().any(Passes::shows_colours) { Evidence::ColouredIds } else { Evidence::FreshInstances }
}

/// Adds the second pass if there is an instance for it, and then the `echo` of the first.
pub(super) async fn second_pass(recorder: &mut Recorder<'_, '_>, echo: Option<Pass>) -> Result<(), RunError> {
    if recorder.target.has_fresh() {
        let (tests, colours) = (recorder.running.clone(), !recorder.options.no_colour);
        let second = with_ticks(recorder, CALIBRATING, &tests, colours).await?;
        recorder.passes.level = level_of(std::slice::from_ref(&second));
        recorder.passes.all.push(second);
    }
    recorder.passes.all.extend(echo);
    Ok(())
}

/// A pass over `tests` in which the clock ticks, and ids are coloured if `colours`.
async fn with_ticks(
    recorder: &mut Recorder<'_, '_>,
    purpose: &str,
    tests: &[&Test],
    colours: bool,
) -> Result<Pass, RunError> {
    let runner = recorder.runner(purpose, tests).await?;
    let mut options = PassOptions { ticks: recorder.ticks.clone(), ..PassOptions::default() };
    if colours {
        let (palette, notes) = stores::colour_stores(recorder.passes.suite, runner.instance()).await;
        let new: Vec<_> = notes.into_iter().filter(|note| !recorder.warnings.contains(note)).collect();
        recorder.warnings.extend(new);
        options.palette = palette;
    }
    // Even the last step of the pass before must lie a whole second back.
    tokio::time::sleep(TICK).await;
    Ok(recorder.pass(runner, tests, options).await)
}

/// Puts a plain pass in place of the coloured one: for the `suspects`, which differ with colours every time, or
/// else for all tests.
async fn without_colours(recorder: &mut Recorder<'_, '_>, suspects: &[TestResult]) -> Result<(), RunError> {
    if !suspects.iter().any(is_shared) {
        let tests = recorder.alone(|id| includes(suspects, id));
        let plain = with_ticks(recorder, "trying it without coloured ids", &tests, false).await?;
        let passes = &mut recorder.passes;
        passes.all[1].runs.retain(|id, _| !includes(suspects, id));
        passes.all.insert(2, plain.only(|id| includes(suspects, id)));
        passes.uncoloured.extend(suspects.iter().map(|suspect| suspect.id.clone()));
        if !Passes::shows_colours(&passes.all[1]) {
            passes.level = Evidence::FreshInstances;
        }
        let (_, unstable) = recorder.draft();
        let is_as_before = |one: &TestResult| suspects.iter().any(|other| differ_alike(one, other));
        if unstable.iter().all(is_as_before) || !recorder.target.has_fresh() {
            let cured = suspects.iter().filter(|suspect| !includes(&unstable, &suspect.id));
            recorder.warnings.extend(cured.map(|suspect| blame(suspect, "that test")));
            return Ok(());
        }
        // They differ in another way, as tests do that need the ones before them.
        recorder.passes.all.remove(2);
    }
    let tests = recorder.running.clone();
    recorder.passes.all[1] = with_ticks(recorder, "calibrating without coloured ids", &tests, false).await?;
    recorder.passes.level = Evidence::FreshInstances;
    recorder.warnings.extend(suspects.first().map(|example| blame(example, "it")));
    Ok(())
}

fn blame(suspect: &TestResult, scope: &str) -> String {
    format!(
        "the app behaves differently with coloured ids, as in `{}`{}, so {scope} was calibrated without them; \
         see that the step sends the right kind of id, since on a fresh database a wrong one works by luck",
        suspect.id,
        first_place(suspect)
    )
}
