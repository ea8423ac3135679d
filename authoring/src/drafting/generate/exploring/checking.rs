//! Running the drafts as they will be written, and leaving out what `record` would refuse.

use std::collections::BTreeSet;

use yardstick_runtime::TargetError;
use yardstick_suite::SuiteFiles;

use super::draft::{Draft, Spelled};
use super::explorer::Explorer;
use super::output::{files, id_of};
use crate::drafting::generate::error::GenerateError;
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::bench::State;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::recording::{Blamed, record};
use crate::record::{Progress, TICK};

/// How often the drafts are cut down and recorded again.
const MAX_ROUNDS: usize = 4;
/// A suite is tidy if at most one in so many of the tests that make things has no clean-up.
const LITTER_RARITY: usize = 4;
const UNSTEADY: &str = "its replies differ from one instance, order or day to the next";

/// A draft that has run in its place among the others.
struct Checked {
    draft: Draft,
    digests: Vec<u64>,
    /// It left a thing behind.
    litters: bool,
    /// It left one of a sort that the app can remove.
    forgets: bool,
    /// It flips something that outlasts its things.
    flips: bool,
}

impl Explorer<'_> {
    /// Runs `draft`, and takes out the read-backs and removals that fail. Gives a digest of each reply that is left,
    /// or `None` if it cannot run.
    async fn run(&mut self, draft: &mut Draft) -> Option<Vec<u64>> {
        let Spelled { steps, cleanup } = draft.spelled(&self.world);
        let (first_read_back, mut digests, mut failed) =
            (steps.len() - draft.read_backs.len(), Some(Vec::new()), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            let reply = self.bench.send(step).await;
            let is_sound = !reply.failed && !reply.is_crash();
            digests.iter_mut().filter(|_| is_sound).for_each(|all| all.push(reply.digest()));
            if index >= first_read_back {
                failed.push(!is_sound);
            } else if !reply.is_accepted {
                tracing::debug!("{} fails at {}", draft.name, serde_json::Value::from(step.0.clone()));
                digests = None;
                break;
            }
        }
        let mut failed = failed.into_iter();
        draft.read_backs.retain(|_| failed.next() != Some(true));
        for (index, calls) in cleanup {
            for call in &calls {
                if !self.bench.send(call).await.is_accepted {
                    draft.failed_removals.insert(index);
                    break;
                }
            }
        }
        self.bench.close(&[]).await;
        digests
    }

    /// Runs `draft` again, and takes out the read-backs that no longer have their `digests`. False if another step differs.
    async fn runs_as_before(&mut self, draft: &mut Draft, digests: &[u64]) -> bool {
        let Some(now) = self.run(draft).await.filter(|now| now.len() == digests.len()) else { return false };
        let first = digests.len().saturating_sub(draft.read_backs.len());
        let mut is_same = now[first..].iter().zip(&digests[first..]).map(|(new, old)| new == old);
        draft.read_backs.retain(|_| is_same.next() == Some(true));
        now[..first] == digests[..first]
    }

    /// Whether each run of `draft` takes back what the one before has left in the stores, as a link does that reverses a
    /// person's sort order. It has just run and left `state`, which is kept up to date.
    async fn flips(&mut self, draft: &Draft, state: &mut State) -> bool {
        let first = state.clone();
        self.run(&mut draft.clone()).await;
        *state = self.bench.stored_state().await;
        let changed = self.bench.changes(&first, state);
        if changed.is_empty() {
            return false;
        }
        self.run(&mut draft.clone()).await;
        *state = self.bench.stored_state().await;
        !changed.is_subset(&self.bench.changes(&first, state))
    }

    /// The numbers of those `drafts` that have left a thing behind which the other writes see, or the reads if it
    /// hung on a duplicate. All have just run. `None` if so many do that it makes no difference.
    async fn seen_litterers(&mut self, drafts: &[Checked]) -> Option<BTreeSet<usize>> {
        let (litterers, mut others): (Vec<_>, Vec<_>) =
            drafts.iter().filter(|it| it.draft.is_write || it.litters).partition(|it| it.litters);
        let mut seen = BTreeSet::new();
        if litterers.is_empty() || litterers.len() * (LITTER_RARITY - 1) > others.len() {
            return None;
        }
        if litterers.iter().any(|it| it.forgets && it.draft.has_offspring) {
            others.extend(drafts.iter().filter(|it| !it.draft.is_write && !it.litters));
        }
        let names = |Checked { draft: litterer, .. }: &Checked| {
            let (copies, number) = (self.world.copies(litterer.number), litterer.number);
            let own = move |label: String| Some((copies.in_text(&label), number)).filter(|it| it.0 != label);
            litterer.labels().into_iter().filter_map(own)
        };
        let names: Vec<_> = litterers.into_iter().flat_map(names).collect();
        for Checked { draft, .. } in others {
            for step in &draft.spelled(&self.world).steps {
                let text = self.bench.send(step).await.text().to_lowercase();
                seen.extend(names.iter().filter(|(name, _)| text.contains(name)).map(|(_, number)| number));
            }
            self.clean_up(draft).await;
        }
        Some(seen)
    }

    /// Runs `drafts` in their order on a fresh instance. A read of the seed that the writes change joins the snapshot,
    /// or is left out if the seed was given. So is a form that only shows what they change.
    pub async fn run_all(&mut self, drafts: &mut Vec<Draft>) -> Result<(), TargetError> {
        self.start_afresh(self.world.is_seed).await?;
        (self.report)(Stage::Pass("checking", drafts.len()));
        let (mut kept, mut state) = (Vec::new(), self.bench.stored_state().await);
        for mut draft in std::mem::take(drafts) {
            (self.report)(Stage::Probe(&draft.name));
            let (digests, after) = (self.run(&mut draft).await, self.bench.stored_state().await);
            let changes = self.bench.changes(&std::mem::replace(&mut state, after), &state);
            let rows = || changes.iter().filter(|it| it.column.is_none()).map(|it| &it.table);
            let forgets = rows().any(|table| self.world.can_remove(table));
            let litters = rows().any(|table| self.world.things.iter().any(|it| it.sort == *table));
            let may_flip = draft.is_write && draft.undoing.is_empty() && !changes.is_empty() && !litters;
            let flips = may_flip && digests.is_some() && self.flips(&draft, &mut state).await;
            match digests {
                Some(digests) => kept.push(Checked { draft, digests, litters, forgets, flips }),
                None => self.leave_out(&draft.operation, "it failed when it was sent again"),
            }
        }
        // One stray thing shows in every list of its sort, and would cost all the tests that read one.
        let (writes, forgetful) =
            (kept.iter().filter(|it| it.draft.is_write).count(), kept.iter().filter(|it| it.forgets).count());
        let seen = self.seen_litterers(&kept).await;
        let count = kept.len();
        kept.retain(|Checked { draft, forgets, flips, .. }| {
            let is_seen = seen.as_ref().map(|seen| seen.contains(&draft.number));
            // The app may keep what hung on a duplicate that is gone, and never show it.
            let is_orphan = draft.has_offspring && is_seen == Some(false);
            let reason = if *flips {
                "it flips a setting that outlasts its things, so other tests would depend on how often it ran"
            } else if *forgets && !is_orphan && forgetful * LITTER_RARITY <= writes {
                "it leaves a thing behind that its clean-up cannot name"
            } else if is_seen == Some(true) {
                "other tests would see the thing that it leaves, which the app cannot remove"
            } else {
                return true;
            };
            self.leave_out(&draft.name, reason);
            false
        });
        if kept.len() < count && !self.world.is_seed && self.bench.target.renews() {
            // What those left would cost every read that shows it.
            drafts.extend(kept.into_iter().map(|it| it.draft));
            return Box::pin(self.run_all(drafts)).await;
        }
        // A history may keep one entry for each second.
        tokio::time::sleep(TICK).await;
        for Checked { mut draft, digests, .. } in kept {
            let has_no_copy = || self.world.setup(draft.labels()).iter().all(|it| !it.can_be_copied);
            let is_shared =
                if draft.is_write { draft.labels().is_empty() } else { self.world.is_seed || has_no_copy() };
            let is_disturbed =
                is_shared && !draft.is_flow() && !self.runs_as_before(&mut draft, &digests).await;
            if is_disturbed && (draft.is_write || !self.world.is_seed) {
                self.leave_out(&draft.name, "what it shows depends on the tests before it");
                continue;
            }
            draft.is_in_snapshot = is_disturbed;
            drafts.push(draft);
        }
        Ok(())
    }

    /// Takes out what is `blamed`: a thing of the seed with all that needs it, a read-back, or else a whole draft.
    fn cut(&mut self, drafts: &mut Vec<Draft>, blamed: &Blamed) {
        let (none, mut lost, mut step) = (BTreeSet::new(), BTreeSet::new(), 0);
        let steps_of = |id: &str| blamed.get(id).unwrap_or(&none);
        for thing in self.world.things.clone().iter().filter(|_| blamed.contains_key("seed")) {
            let own = step + 1..step + 1 + thing.calls.len();
            step += thing.calls.len();
            if steps_of("seed").range(own).next().is_some() {
                lost.extend(self.world.forget(&thing.label));
            }
        }
        let mut snapshot_step = 0;
        for mut draft in std::mem::take(drafts) {
            snapshot_step += usize::from(draft.is_in_snapshot);
            let is_steady = match blamed.get(&id_of(&draft)) {
                _ if !draft.labels().is_disjoint(&lost) => false,
                _ if draft.is_in_snapshot => !steps_of("snapshot").contains(&snapshot_step),
                Some(steps) => {
                    let mut number = draft.spelled(&self.world).steps.len() - draft.read_backs.len();
                    let is_in_read_backs = steps.first().is_some_and(|first| *first > number);
                    // A stranger's step may go on from the one before, as in a login.
                    let mut has_lost_the_stranger = false;
                    draft.read_backs.retain(|call| {
                        number += 1;
                        let is_strangers = call.actor() == "anonymous";
                        let is_lost = steps.contains(&number) || (is_strangers && has_lost_the_stranger);
                        has_lost_the_stranger |= is_lost && is_strangers;
                        !is_lost
                    });
                    is_in_read_backs
                }
                None => true,
            };
            if is_steady { drafts.push(draft) } else { self.leave_out(&draft.operation, UNSTEADY) }
        }
    }

    /// Records `drafts` on trial among the files of `base`, until all that are left can be recorded.
    pub async fn rehearse(
        &mut self,
        drafts: &mut Vec<Draft>,
        base: &SuiteFiles,
        default: &str,
    ) -> Result<(), GenerateError> {
        self.bench.leave().await;
        // With a sink, a recording waits after each test for what may come.
        let mut reads = drafts.iter().flat_map(|draft| &draft.read_backs);
        self.bench.target.set_mail_sink(reads.any(|call| *call == Call::taking_mail()));
        let mut doubtful: Vec<_> = drafts.iter().map(id_of).collect();
        let makers: Vec<_> =
            drafts.iter().filter(|draft| draft.is_write && !draft.needs.is_empty()).collect();
        let litters = |draft: &&&Draft| {
            draft.removes.is_none() && draft.spelled(&self.world).cleanup.iter().all(|it| it.1.is_empty())
        };
        // Where many tests leave things behind, one that passes only in file order is worth the passes that show it.
        let is_tidy = makers.iter().filter(litters).count() * 2 * LITTER_RARITY <= makers.len();
        for round in 1..=MAX_ROUNDS {
            let mut all = base.clone();
            for (path, file) in files(&self.world, drafts, default, false).map_err(GenerateError::invalid)? {
                all.put(&path, &file);
            }
            let suite = all.load().map_err(GenerateError::Invalid)?;
            let report = &mut *self.report;
            let mut tell = |progress: Progress| match progress {
                Progress::Pass(_, tests) => report(Stage::Pass("recording on trial", tests)),
                Progress::Test(test) => report(Stage::Probe(test)),
            };
            doubtful.push("snapshot".to_owned());
            doubtful.retain(|id| suite.tests.iter().any(|test| test.id == *id));
            if doubtful.is_empty() {
                break;
            }
            let trial =
                Box::pin(record(&suite, &mut self.bench.target, doubtful.clone(), is_tidy, &mut tell)).await;
            let trial = trial.map_err(|reason| {
                GenerateError::Target(format!("the drafts cannot be recorded: {reason}"))
            })?;
            let is_given_seed_to_blame =
                !self.world.is_seed && ["seed", "snapshot"].iter().any(|id| trial.blamed.contains_key(*id));
            if is_given_seed_to_blame || (round == MAX_ROUNDS && !trial.unproven.is_empty()) {
                return Err(GenerateError::Target(
                    "the drafts cannot be recorded, since the seed or the snapshot is not steady\n  help: `--verbose` shows where".to_owned(),
                ));
            }
            self.cut(drafts, &trial.blamed);
            // Taking reads away changes nothing for the other steps, so that needs no further round.
            if trial.unproven.is_empty() {
                break;
            }
        }
        Ok(())
    }
}
