//! The last stage of a recording: replaying the draft in another order, and finding out why it differs.

use std::collections::BTreeSet;

use yardstick_golden::time::Anchor;
use yardstick_golden::{Evidence, Golden, Path, Reading};
use yardstick_runtime::TestResult;

use super::{RecordError, Recorder, first_place};
use crate::record::draft::Draft;
use crate::record::pass::Pass;

/// The most passes that are added to settle what the first three left open.
const MAX_EXTRA_PASSES: usize = 5;
/// How many of those may go to lists that might be sorted by a random id.
const MAX_DOUBT_PASSES: usize = 3;

/// Whether two results are of one test, and differ at one of the same places.
pub(super) fn differ_alike(a: &TestResult, b: &TestResult) -> bool {
    let places = |result: &TestResult| -> BTreeSet<_> {
        result
            .findings
            .iter()
            .map(|finding| (finding.step_number, finding.difference.path.general()))
            .collect()
    };
    a.id == b.id && !places(a).is_disjoint(&places(b))
}

impl Recorder<'_, '_> {
    fn may_run_again(&mut self) -> bool {
        self.extra_passes += 1;
        self.extra_passes <= MAX_EXTRA_PASSES && self.target.has_fresh()
    }

    /// Takes `passes` as further evidence, and drafts the goldens anew.
    fn learn(
        &mut self,
        draft: &mut Draft,
        passes: impl IntoIterator<Item = Pass>,
    ) -> Result<(), RecordError> {
        self.material.passes.extend(passes);
        *draft = self.stable_draft()?;
        Ok(())
    }

    /// Replays the draft in reverse order, and says whether there was an instance left for that.
    ///
    /// A test that differs there needs file order if it differs in the same way twice and passes in file
    /// order. Otherwise it differed by chance, and that pass is more evidence about it.
    pub(super) async fn replay(&mut self, draft: &mut Draft) -> Result<bool, RecordError> {
        while draft.doubts > 0
            && self.material.evidence > Evidence::OneInstance
            && self.extra_passes < MAX_DOUBT_PASSES
            && self.may_run_again()
        {
            let pass = self.plain_pass("calibrating the order of lists", false).await?;
            self.learn(draft, [pass])?;
        }
        if !self.target.has_fresh() {
            return Ok(false);
        }
        let mut reversed = self.plain_pass("replaying in another order", true).await?;
        let mut ordered = BTreeSet::new();
        loop {
            let suspects = self.differing(&draft.goldens, &reversed);
            if suspects.iter().all(|suspect| ordered.contains(&suspect.id)) {
                self.material.narrow(&mut draft.goldens, &reversed);
                self.mark_ordered(draft, &suspects);
                return Ok(true);
            } else if !self.may_run_again() {
                return Err(RecordError::Unstable(suspects));
            }
            let forward = self.plain_pass("replaying in file order", false).await?;
            if self.differing(&draft.goldens, &forward).is_empty() {
                (reversed, ordered) = self.reverse_again(draft, reversed, &suspects).await?;
            } else {
                self.learn(draft, [forward])?;
            }
        }
    }

    /// Gives a second pass in reverse order, and the ids of the `suspects` that differed alike in both.
    async fn reverse_again(
        &mut self,
        draft: &mut Draft,
        first: Pass,
        suspects: &[TestResult],
    ) -> Result<(Pass, BTreeSet<String>), RecordError> {
        // With no instance left to ask again, passing in file order has to be enough.
        let second = if self.may_run_again() {
            self.plain_pass("replaying in another order again", true).await?
        } else {
            first.clone()
        };
        let again = self.differing(&draft.goldens, &second);
        let is_moved = |result: &&TestResult| result.id != "seed" && result.id != "snapshot";
        let steady = suspects
            .iter()
            .filter(is_moved)
            .filter(|suspect| again.iter().any(|other| differ_alike(suspect, other)));
        let ordered: BTreeSet<_> = steady.map(|suspect| suspect.id.clone()).collect();
        let by_chance = |id: &String| {
            !ordered.contains(id) && suspects.iter().chain(&again).any(|result| result.id == *id)
        };
        let mut evidence = [first, second.clone()];
        evidence.iter_mut().for_each(|pass| pass.runs.retain(|id, _| by_chance(id)));
        if !evidence[0].runs.is_empty() {
            self.learn(draft, evidence)?;
        }
        Ok((second, ordered))
    }

    fn mark_ordered(&mut self, draft: &mut Draft, ordered: &[TestResult]) {
        let is_whole = self.material.is_whole();
        for (id, golden) in &mut draft.goldens {
            // A part of the suite cannot show that a test has stopped needing the rest.
            golden.needs_file_order =
                ordered.iter().any(|result| result.id == *id) || (golden.needs_file_order && !is_whole);
            if golden.needs_file_order {
                widen_to_the_run(golden);
            }
        }
        self.warnings.extend(ordered.iter().map(|result| {
            format!(
                "`{}` passes only in file order{}, so the tests before it always run too; \
                 let each test make and clean up its own data",
                result.id,
                first_place(result)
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
