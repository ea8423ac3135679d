//! Making batch after batch of sequences, and following up each cause that is new.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use yardstick_runtime::Finding;

use super::cause::{Cause, causes, look_of};
use super::latency::Stopwatch;
use super::options::{CompareOptions, Compared};
use super::shrink::{Find, shrink, statuses};
use super::sides::{Sides, Tried};
use crate::drafting::amplify::{AmplifyError, Stage, Wanderer};
use crate::drafting::trying::sequence::Sequence;

/// How many sequences share an instance.
const BATCH: usize = 40;
/// A batch takes about this many times as long to run on both sides as to make.
const COST_OF_A_BATCH: u32 = 4;
/// One cause is polished for this fraction of the time limit, or else for the least time.
const SHRINKINGS: u32 = 80;
const LEAST_SHRINKING: Duration = Duration::from_secs(15);
/// The search ends with so many finds.
const MAX_FINDS: usize = 50;
/// How many causes are followed up after the time is up, as long as none has held.
const MAX_LATE: usize = 3;
/// How many causes of one batch may fail to show alone, once there is a find. A rewrite that wrongly accepts a write
/// keeps the thing, which then shows in every read of the batch.
const MAX_MISSES: usize = 2;

const NOT_FRESH: &str = "the legacy app has kept what a request made, and cannot be made fresh, so the two apps no longer hold the same data\n  help: give `--legacy-start CMD`, or `--legacy-url` with `--legacy-reset CMD`";

pub(super) struct Search<'a, 's> {
    pub sides: &'a mut Sides<'s>,
    pub wanderer: &'a mut Wanderer<'s>,
    pub options: &'a CompareOptions,
    pub deadline: Option<Instant>,
    pub report: &'a dyn Fn(Stage),
    pub found: Found,
}

/// What a search comes to.
#[derive(Default)]
pub(super) struct Found {
    pub finds: Vec<Find>,
    /// Only its counts are filled in.
    pub counts: Compared,
    pub stopwatch: Stopwatch,
    /// The ids of the tests that the compared steps stem from.
    pub sources: BTreeSet<String>,
    /// The causes that there was no time or room to follow up.
    pub unexamined: BTreeSet<Cause>,
    /// The ids of tests whose steps showed a cause that got no find of their own, each with that cause.
    shared: BTreeSet<(String, Cause)>,
    pub differs_from_the_start: bool,
    /// Why a sequence had no verdict, if one had none.
    pub reason: Option<String>,
    /// How many sequences were made after the suite's own tests.
    made: usize,
    /// For each cause that did not show alone, how often that was, and the first batch in which to try it again.
    misses: BTreeMap<Cause, (u32, usize)>,
}

impl Found {
    fn knows(&self, cause: &Cause) -> bool {
        self.finds.iter().flat_map(|find| &find.causes).any(|known| known.covers(cause))
    }

    /// The cause of a find that stands for `suspect`: its own, or one that looked the same on another page.
    fn standing_for(&self, suspect: &Find) -> Option<Cause> {
        let alike = || self.finds.iter().find(|find| find.look.is_some() && find.look == suspect.look);
        if self.knows(&suspect.cause) { Some(suspect) } else { alike() }.map(|find| find.cause.clone())
    }

    /// Whether no step that stems from the test `id` shows a find's cause, or one that was not followed up.
    pub fn clears(&self, id: &str) -> bool {
        let mut own = self.finds.iter().filter_map(|find| find.sequence.links.last());
        let is_open = |cause| self.knows(cause) || self.unexamined.contains(cause);
        !own.any(|link| link.source == id)
            && !self.shared.iter().any(|(source, cause)| source == id && is_open(cause))
    }

    /// The index of the suspect to try next. It is of an operation with the fewest finds. Writes come before reads,
    /// which may only show what another sequence's write has left, and then steps with no twist before the others.
    fn most_promising(&self, suspects: &[Find]) -> Option<usize> {
        let rank = |index: &usize| {
            let last = suspects[*index].sequence.links.last()?;
            let found = self.finds.iter().filter_map(|find| find.sequence.links.last());
            let finds = found.filter(|link| link.operation == last.operation).count();
            Some((finds, !last.is_write, last.departure.is_some()))
        };
        (0..suspects.len()).min_by_key(rank)
    }

    /// Counts `sequence`, and gives a suspect for each cause in it.
    fn take(&mut self, mut sequence: Sequence, tried: &Tried) -> Vec<Find> {
        self.stopwatch.add(&sequence, tried);
        if tried.result.findings.is_empty() && tried.result.reason.is_some() {
            self.reason.clone_from(&tried.result.reason);
            return Vec::new();
        }
        self.counts.sequences += 1;
        self.counts.steps += tried.on_rewrite.steps.len();
        for (link, status) in sequence.links.iter_mut().zip(statuses(&tried.on_legacy)) {
            link.status = status;
            self.sources.insert(link.source.clone());
        }
        let failed_cleanups = tried.on_legacy.failed_cleanups.len();
        let suspect = |(finding, cause): (&Finding, _)| Find {
            sequence: sequence.through(finding.step_number - 1),
            look: look_of(finding, &tried.on_legacy),
            cause,
            causes: Vec::new(),
            failed_cleanups,
        };
        causes(&sequence, &tried.result).into_iter().map(suspect).collect()
    }
}

impl Search<'_, '_> {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// When to stop polishing the cause that is taken up now, so that the others get their turn.
    fn end_of_shrinking(&self) -> Option<Instant> {
        let share = (self.options.time_limit? / SHRINKINGS).max(LEAST_SHRINKING);
        Instant::now().checked_add(share).min(self.deadline)
    }

    fn wants_new_ones(&self) -> bool {
        let is_endless = self.options.sequences.is_none() && self.options.time_limit.is_some();
        let is_wanted = is_endless || self.found.made < self.options.sequences.unwrap_or(0);
        is_wanted && self.wanderer.can_wander()
    }

    fn has_more(&self) -> bool {
        self.wanderer.has_retellings() || self.wants_new_ones()
    }

    /// Makes as many sequences as a batch holds, or as there is time to run.
    async fn make_batch(&mut self) -> Result<Vec<Sequence>, AmplifyError> {
        let (began, mut sequences) = (Instant::now(), Vec::new());
        (self.report)(Stage::Pass("comparing", BATCH));
        for _ in 0..BATCH {
            let end = began + began.elapsed() * COST_OF_A_BATCH;
            if !self.has_more() || (!sequences.is_empty() && self.deadline.is_some_and(|it| end >= it)) {
                break;
            }
            (self.report)(Stage::Item(&format!("{} found", self.found.finds.len())));
            let is_retelling = self.wanderer.is_retelling() || !self.wants_new_ones();
            self.found.made += usize::from(!is_retelling);
            match self.wanderer.next(is_retelling).await? {
                Some(sequence) => sequences.push(sequence),
                None => self.found.counts.untidy += usize::from(self.wanderer.bench.is_dirty),
            }
            if self.wanderer.bench.is_dirty && !self.sides.legacy.renews() {
                return Err(AmplifyError::Target(NOT_FRESH.to_owned()));
            }
        }
        self.wanderer.bench.leave().await;
        Ok(sequences)
    }

    /// Tries each of `suspects` alone, unless its cause is known. `batch` counts the batches.
    async fn follow_up(&mut self, mut suspects: Vec<Find>, batch: usize) -> Result<(), AmplifyError> {
        (self.report)(Stage::Pass("shrinking", suspects.len()));
        let (mut late, mut missed) = (0, 0);
        while let Some(index) = self.found.most_promising(&suspects) {
            let suspect = suspects.remove(index);
            (self.report)(Stage::Item(suspect.sequence.links.last().map_or("", |link| &link.operation)));
            let cause = suspect.cause.clone();
            let (misses, due) = self.found.misses.get(&cause).copied().unwrap_or_default();
            let source = suspect.sequence.links.last().map(|link| link.source.clone());
            if let Some(known) = self.found.standing_for(&suspect) {
                self.found.shared.extend(source.map(|source| (source, known)));
                continue;
            } else if batch < due {
                continue;
            }
            late += usize::from(self.is_late());
            let is_enough =
                if self.found.finds.is_empty() { late > MAX_LATE } else { late > 0 || missed >= MAX_MISSES };
            if is_enough || self.found.finds.len() >= MAX_FINDS {
                self.found.shared.extend(source.map(|source| (source, cause.clone())));
                self.found.unexamined.insert(cause);
                continue;
            }
            match Box::pin(shrink(self.sides, suspect, self.end_of_shrinking())).await? {
                Some(find) if self.found.knows(&find.cause) => {}
                Some(find) => self.found.finds.push(find),
                None => {
                    missed += 1;
                    tracing::debug!("it does not come again: {cause:?}");
                    self.found.misses.insert(cause, (misses + 1, batch + 2usize.saturating_pow(misses)));
                }
            }
        }
        Ok(())
    }

    pub async fn run(mut self) -> Result<Found, AmplifyError> {
        for number in 0.. {
            if !self.has_more() || (number > 0 && self.is_late()) || self.found.finds.len() >= MAX_FINDS {
                break;
            }
            let sequences = self.make_batch().await?;
            let batch = self.sides.run(&sequences).await?;
            self.found.differs_from_the_start |= batch.differs_from_the_start;
            self.found.counts.unsteady += batch.unsteady;
            if batch.is_blocked && !self.options.is_half_built {
                break;
            }
            let mut suspects = Vec::new();
            for (sequence, tried) in sequences.into_iter().zip(batch.tried) {
                suspects.extend(tried.map(|tried| self.found.take(sequence, &tried)).unwrap_or_default());
            }
            self.follow_up(suspects, number).await?;
        }
        let mut found = self.found;
        let unexamined = std::mem::take(&mut found.unexamined).into_iter();
        found.unexamined = unexamined.filter(|cause| !found.knows(cause)).collect();
        found.counts.unconfirmed = found.misses.keys().filter(|cause| !found.knows(cause)).count();
        Ok(found)
    }
}
