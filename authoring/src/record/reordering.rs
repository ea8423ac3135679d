//! The last stage of a recording: replaying the draft in another order, and finding out why it differs.

use std::collections::BTreeSet;

use yardstick_golden::time::Anchor;
use yardstick_golden::{Golden, Path, Reading};
use yardstick_runtime::{Finding, TestResult};
use yardstick_suite::Test;

use super::calendar::{self, AnotherDay};
use super::draft::Draft;
use super::lanes::{self, Sharing};
use super::options::RecordError;
use super::pass::Pass;
use super::passes::{differ_alike, first_place, includes, is_shared, up_to_the_last};
use super::recorder::Recorder;
use super::warnings::first_few;
use crate::infer::{Question, Trust};

/// The most passes that are added to find out why a test differs.
const EXTRA_PASSES: usize = 5;
/// The most passes over the tests whose lists may be sorted by a random id.
const ORDER_PASSES: usize = 3;

const REORDERED: &str = "replaying in another order";

/// Replays the draft in another order, and says whether there was an instance left for that.
///
/// A test that differs there needs file order if it differs in the same way twice and passes in file
/// order. Otherwise it differed by chance, and that pass is one more sample of it.
pub(super) async fn run(recorder: &mut Recorder<'_, '_>, draft: &mut Draft) -> Result<bool, RecordError> {
    if !recorder.target.has_fresh() {
        return Ok(false);
    }
    let mut tests = another_order(recorder);
    let sharing =
        Sharing { goldens: Some(&draft.goldens), day: AnotherDay::of(recorder), ..Sharing::default() };
    let parts = lanes::run(recorder, REORDERED, &tests, sharing).await?.unwrap_or_default();
    if !parts.is_empty() {
        // Sharing may have put a test between two that belong together, so only one instance can tell why it differs.
        let suspects = recorder.try_pass(draft, &parts, Trust::Trial);
        tests = if suspects.is_empty() { Vec::new() } else { up_to_the_last(&tests, &suspects) };
    }
    let trial = match tests.is_empty() && !parts.is_empty() {
        true => None,
        false => Some(on_one_instance(recorder, draft, &tests).await?),
    };
    settle_orders(recorder, draft).await?;
    let mut stage = Reordering { recorder, draft, passes_left: EXTRA_PASSES };
    let ordered = match &trial {
        Some(trial) => stage.explain(trial).await?,
        None => Vec::new(),
    };
    for pass in parts.iter().chain(&trial) {
        stage.recorder.passes.narrow(&mut stage.draft.goldens, pass);
    }
    stage.mark_ordered(&ordered);
    Ok(true)
}

/// Replays `tests`, on another day if that can be had, and takes that as a further sample.
async fn on_one_instance(
    recorder: &mut Recorder<'_, '_>,
    draft: &mut Draft,
    tests: &[&Test],
) -> Result<Pass, RecordError> {
    let mut trial = calendar::replay(recorder, REORDERED, tests, draft).await?;
    let suspects = recorder.try_pass(draft, std::slice::from_ref(&trial), Trust::Trial);
    if trial.is_moved && !suspects.is_empty() {
        calendar::blame(recorder, draft, &mut trial, suspects).await?;
    }
    Ok(trial)
}

/// Replays in another order before anything is drafted, and gives up on each test that then differs, for any reason.
/// That takes one inference in place of several, and tells nothing of why.
pub(super) async fn run_impatiently(recorder: &mut Recorder<'_, '_>) -> Result<Draft, RecordError> {
    let tests = another_order(recorder);
    let trial = calendar::replay(recorder, REORDERED, &tests, &Draft::default()).await?;
    recorder.passes.all.push(Pass { trust: Trust::Trial, ..trial });
    recorder.stable_draft()
}

/// The snapshot, then the tests that only read, and then the others backwards. So each reader runs as it would
/// alone, and each writer without the writers that came before it.
fn another_order<'r>(recorder: &Recorder<'r, '_>) -> Vec<&'r Test> {
    let (readers, writers): (Vec<&Test>, Vec<&Test>) =
        recorder.running.iter().partition(|test| test.is_shared() || !recorder.passes.test_writes(test));
    readers.into_iter().chain(writers.into_iter().rev()).collect()
}

/// Takes more samples of the lists that may be sorted by a random id.
async fn settle_orders(recorder: &mut Recorder<'_, '_>, draft: &mut Draft) -> Result<(), RecordError> {
    for _ in 0..ORDER_PASSES {
        let asks = |test: &&&Test| draft.questions(test).any(|question| *question == Question::Order);
        let asking: BTreeSet<_> =
            recorder.passes.tests.iter().filter(asks).map(|test| test.id.as_str()).collect();
        if asking.is_empty() || !recorder.target.has_fresh() {
            break;
        }
        let tests = recorder.alone(|id| asking.contains(id));
        let pass = recorder.replay("calibrating the order of lists", &tests, draft).await?;
        recorder.try_pass(draft, &[pass.only(|id| asking.contains(id))], Trust::Trial);
    }
    Ok(())
}

struct Reordering<'a, 'r, 't> {
    recorder: &'a mut Recorder<'r, 't>,
    draft: &'a mut Draft,
    passes_left: usize,
}

impl Reordering<'_, '_, '_> {
    fn may_run_again(&mut self) -> bool {
        let may = self.passes_left > 0 && self.recorder.target.has_fresh();
        self.passes_left = self.passes_left.saturating_sub(1);
        may
    }

    fn differing(&self, pass: &Pass) -> Vec<TestResult> {
        self.recorder.passes.differing(&self.draft.goldens, pass)
    }

    /// Takes `passes` as further samples, and drafts the goldens anew.
    fn learn(&mut self, passes: impl IntoIterator<Item = Pass>) -> Result<(), RecordError> {
        self.recorder.passes.all.extend(passes);
        *self.draft = self.recorder.stable_draft()?;
        Ok(())
    }

    /// Runs passes until each test that differs in `trial` is known to need file order, or differs no more. Gives the
    /// results of those that need it.
    async fn explain(&mut self, trial: &Pass) -> Result<Vec<TestResult>, RecordError> {
        let (mut ordered, mut latest) = (BTreeSet::new(), None);
        loop {
            let reordered = latest.as_ref().unwrap_or(trial);
            let (marked, open): (Vec<_>, Vec<_>) =
                self.differing(reordered).into_iter().partition(|suspect| ordered.contains(&suspect.id));
            if open.is_empty() || !self.may_run_again() {
                self.recorder.give_up(open, RecordError::Unstable)?;
                latest.iter().for_each(|pass| self.recorder.passes.narrow(&mut self.draft.goldens, pass));
                return Ok(marked);
            }
            let tests = up_to_the_last(&self.recorder.running, &open);
            let forward = self.recorder.replay("replaying in file order", &tests, self.draft).await?;
            if self.differing(&forward).is_empty() {
                let (second, steady) = self.reorder_again(reordered, &[marked, open].concat()).await?;
                (latest, ordered) = (Some(second), steady);
            } else {
                self.learn([forward])?;
            }
        }
    }

    /// Gives a second pass in the other order, and the ids of the `suspects` that differed alike in both.
    async fn reorder_again(
        &mut self,
        first: &Pass,
        suspects: &[TestResult],
    ) -> Result<(Pass, BTreeSet<String>), RecordError> {
        // With no instance left to ask again, passing in file order has to be enough.
        let second = if self.may_run_again() {
            let tests = up_to_the_last(&another_order(self.recorder), suspects);
            self.recorder.replay(&format!("{REORDERED} again"), &tests, self.draft).await?
        } else {
            first.clone()
        };
        let again = self.differing(&second);
        let is_steady =
            |suspect: &&TestResult| !is_shared(suspect) && again.iter().any(|it| differ_alike(suspect, it));
        let ordered: BTreeSet<_> =
            suspects.iter().filter(is_steady).map(|suspect| suspect.id.clone()).collect();
        let by_chance = |id: &str| !ordered.contains(id) && (includes(suspects, id) || includes(&again, id));
        let samples = [first.only(by_chance), second.only(by_chance)];
        if !samples[1].runs.is_empty() {
            self.learn(samples)?;
        }
        Ok((second, ordered))
    }

    fn mark_ordered(&mut self, ordered: &[TestResult]) {
        let is_whole = self.recorder.passes.is_whole();
        for (id, golden) in &mut self.draft.goldens {
            // A part of the suite cannot show that a test has stopped needing the rest.
            golden.needs_file_order = includes(ordered, id) || (golden.needs_file_order && !is_whole);
            if golden.needs_file_order {
                widen_to_the_run(golden);
            }
        }
        let warnings = ordered.iter().map(|result| {
            let values = result.findings.first().map(|Finding { difference, .. }| {
                format!(
                    " In another order it gave {:.80} for {:.80}.",
                    difference.actual, difference.expected
                )
            });
            format!(
                "`{}` passes only in file order{}, so the tests before it always run too.{} \
                 It needs or sees what another test leaves behind; let each make and clean up its own data",
                result.id,
                first_place(result),
                values.unwrap_or_default()
            )
        });
        let what = "tests pass only in file order; their goldens have `needs_file_order`";
        self.recorder.warnings.extend(first_few(warnings.collect(), what));
        let (all, running) = (&self.recorder.passes.suite.tests, &self.recorder.running);
        let in_order = all.iter().zip(running).take_while(|(own, ran)| own.id == ran.id).count();
        let bereft = all[in_order..].iter().filter(|test| includes(ordered, &test.id));
        self.recorder.warnings.extend(bereft.map(|test| {
            format!(
                "`{}` was recorded without some of the tests before it, so a replay may differ; record it again \
                 with `--only`, which now runs those too",
                test.id
            )
        }));
    }
}

/// A test that needs the ones before it may see their times, which a fast recording cannot tell from its own.
fn widen_to_the_run(golden: &mut Golden) {
    for step in &mut golden.steps {
        step.pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
            pattern.edit_own_holes(|_, hole| {
                for reading in &mut hole.readings {
                    if let Reading::Time(time) = reading
                        && time.anchor == Anchor::Now
                    {
                        time.anchor = Anchor::Run;
                    }
                }
            });
        });
    }
}
