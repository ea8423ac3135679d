//! When the coloured pass differs from the first: whether the colours are to blame, and for which tests.

use yardstick_golden::Evidence;
use yardstick_runtime::{RunError, TestResult};
use yardstick_suite::Layer;

use super::reordering::differ_alike;
use super::{RecordError, Recorder, first_place};
use crate::infer::Survey;
use crate::record::draft::Draft;
use crate::record::pass::{self, Manner, Pass};

/// How often a test must differ again with colours. One that differs by chance soon stops doing so.
const CONFIRMATIONS: usize = 2;

impl Recorder<'_, '_> {
    /// Drafts the `suspects` without colours if they differ with them every time, and never without.
    pub(super) async fn suspect_colours(
        &mut self,
        draft: &Draft,
        suspects: Vec<TestResult>,
    ) -> Result<Draft, RecordError> {
        for _ in 0..CONFIRMATIONS {
            if !self.target.has_fresh() {
                break;
            }
            let pass = self.pass_of(&suspects, true).await?;
            let again = self.differing(&draft.goldens, &pass);
            if !suspects.iter().all(|suspect| again.iter().any(|other| other.id == suspect.id)) {
                return Err(RecordError::Unstable(suspects));
            }
        }
        let is_shared = |suspect: &TestResult| suspect.id == "seed" || suspect.id == "snapshot";
        if !suspects.iter().any(is_shared) && self.target.has_fresh() {
            let mut plain = self.pass_of(&suspects, false).await?;
            let ids: Vec<_> = suspects.iter().map(|suspect| suspect.id.clone()).collect();
            plain.runs.retain(|id, _| ids.contains(id));
            self.material.passes[1].runs.retain(|id, _| !ids.contains(id));
            self.material.passes.insert(2, plain);
            self.material.uncoloured.extend(ids);
            if Survey::of(&[&self.material.passes[1]]).generated.is_empty() {
                self.material.evidence = Evidence::FreshInstances;
            }
            let (draft, unstable) = self.draft();
            if unstable.is_empty() {
                self.warnings.extend(suspects.iter().map(|suspect| blame(suspect, "that test")));
                return Ok(draft);
            } else if unstable.iter().any(|one| suspects.iter().any(|other| differ_alike(one, other))) {
                return Err(RecordError::Unstable(unstable));
            }
            // They differ in another way, as tests do that need the ones before them.
            self.material.passes.remove(2);
        }
        if !self.target.has_fresh() {
            return Err(RecordError::Unstable(suspects));
        }
        let runner = self.runner("calibrating without coloured ids").await?;
        self.material.passes[1] = self.second_pass(runner, Default::default()).await;
        self.material.evidence = Evidence::FreshInstances;
        self.warnings.extend(suspects.first().map(|example| blame(example, "it")));
        self.stable_draft()
    }

    /// A pass like the second, over the seed and the `suspects` alone.
    async fn pass_of(&mut self, suspects: &[TestResult], coloured: bool) -> Result<Pass, RunError> {
        let suite = self.material.suite;
        let mut tests = self.order(false);
        tests
            .retain(|test| test.layer != Layer::Seed && suspects.iter().any(|suspect| suspect.id == test.id));
        let purpose = if coloured { "trying what differed again" } else { "trying it without coloured ids" };
        let mut runner = self.runner(purpose).await?;
        let palette =
            if coloured { pass::colour_stores(suite, runner.instance()).await.0 } else { Default::default() };
        let ticks = pass::ticks(suite, &tests, &self.material.passes[0]);
        let manner = Manner { ticks, palette, ..Manner::default() };
        let pass = pass::run(&mut runner, suite, &tests, manner, self.progress).await;
        runner.finish().await;
        Ok(pass)
    }
}

fn blame(suspect: &TestResult, scope: &str) -> String {
    format!(
        "the app behaves differently with coloured ids, as in `{}`{}, so {scope} was calibrated without them; \
         see that the step sends the right kind of id, since on a fresh database a wrong one works by luck",
        suspect.id,
        first_place(suspect)
    )
}
