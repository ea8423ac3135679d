//! Cutting a sequence down to the fewest steps and the plainest values that still show a cause.

use std::time::Instant;

use serde_json::Value;
use yardstick_runtime::TestRun;

use super::cause::{Cause, causes};
use super::sides::Sides;
use crate::drafting::amplify::AmplifyError;
use crate::drafting::trying::call::{Call, Slot};
use crate::drafting::trying::sequence::Sequence;

/// How many variants with fewer steps, and how many with plainer values, are tried for one cause.
const MAX_CUTS: usize = 14;
const MAX_SIMPLIFICATIONS: usize = 4;

/// A sequence whose last step shows `cause`.
#[derive(Clone, Debug)]
pub(super) struct Find {
    pub sequence: Sequence,
    pub cause: Cause,
    /// All that its last step shows.
    pub causes: Vec<Cause>,
    /// How the difference looked where it was first seen, if that was in a page.
    pub look: Option<String>,
    /// How many steps of its clean-up the legacy app refuses.
    pub failed_cleanups: usize,
}

/// The status of each step of `run`.
pub(super) fn statuses(run: &TestRun) -> impl Iterator<Item = Value> {
    run.steps
        .iter()
        .map(|step| step.observation.as_deref().map_or(Value::Null, |seen| seen["status"].clone()))
}

struct Shrinker<'a, 's> {
    sides: &'a mut Sides<'s>,
    best: Find,
    deadline: Option<Instant>,
}

/// Whether another step of `sequence` than the one with this `index` sends the text of `slot`, as to name a thing.
fn is_needed_elsewhere(sequence: &Sequence, index: usize, slot: &Slot) -> bool {
    let others =
        sequence.links.iter().enumerate().filter(|(own, _)| *own != index).map(|(_, link)| &link.call);
    let mut sent = others.chain(&sequence.cleanup).flat_map(Call::slots);
    slot.is_literal() && slot.value.is_string() && sent.any(|other| other.value == slot.value)
}

/// `sequence` with the step of this `index` as its test sends it.
fn without_departure(sequence: &Sequence, index: usize) -> Option<Sequence> {
    let mut plainer = sequence.clone();
    let link = &mut plainer.links[index];
    let plain = link.departure.take()?.plain;
    let (own, kept) = (std::mem::replace(&mut link.call, plain).slots(), link.call.slots());
    let is_lost = |slot: &Slot| !kept.contains(slot) && is_needed_elsewhere(sequence, index, slot);
    (!own.iter().any(is_lost)).then_some(plainer)
}

/// `sequence` without one of the fields of the step with this `index`.
fn without_field(sequence: &Sequence, index: usize, slot: &Slot) -> Option<Sequence> {
    let mut plainer = sequence.clone();
    plainer.links[index].call = sequence.links[index].call.without(slot)?;
    (!is_needed_elsewhere(sequence, index, slot)).then_some(plainer)
}

impl Shrinker<'_, '_> {
    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Runs `variant` alone on fresh instances, and keeps it if it shows the cause. The legacy app must fare as
    /// before, or the clean-up would not fit.
    async fn try_out(&mut self, variant: Sequence) -> Result<bool, AmplifyError> {
        let batch = self.sides.run(std::slice::from_ref(&variant)).await?;
        let Some(Some(tried)) = batch.tried.into_iter().next() else { return Ok(false) };
        let last = causes(&variant, &tried.result)
            .into_iter()
            .filter(|(it, _)| it.step_number == variant.links.len());
        let shown: Vec<_> = last.map(|(_, cause)| cause).collect();
        let is_as_before = statuses(&tried.on_legacy)
            .eq(variant.links.iter().map(|link| link.status.clone()))
            && tried.on_legacy.failed_cleanups.len() <= self.best.failed_cleanups;
        // What a plainer request no longer shows would need a probe of its own.
        let is_simplified = variant.links.len() == self.best.sequence.links.len();
        let is_shown = |old: &Cause| shown.iter().any(|cause| cause.covers(old));
        let is_as_good = is_as_before && (!is_simplified || self.best.causes.iter().all(is_shown));
        let cause = shown.iter().find(|cause| is_as_good && cause.covers(&self.best.cause)).cloned();
        let Some(cause) = cause else { return Ok(false) };
        (self.best.sequence, self.best.cause, self.best.causes) = (variant, cause, shown);
        Ok(true)
    }

    /// Takes out steps. False if the cause does not show even with all of them.
    async fn cut(&mut self) -> Result<bool, AmplifyError> {
        let whole = self.best.sequence.clone();
        let is_write = |index: usize| whole.links[index].is_write;
        let has_effect =
            |index: usize| is_write(index) && whole.links[index].status.as_u64().is_none_or(|it| it < 400);
        let least = whole.keeping(|_| false);
        let fewest = least.links.len();
        if self.try_out(least).await? {
            return Ok(true);
        } else if fewest == whole.links.len() || !self.try_out(whole.clone()).await? {
            return Ok(false);
        }
        let last = whole.links.len() - 1;
        let latest_effect = (0..last).rfind(|index| has_effect(*index));
        // An earlier request of the same operation may have filled a cache.
        let is_alike = |index: usize| whole.links[index].operation == whole.links[last].operation;
        let mut variants = vec![
            whole.keeping(|index| Some(index) == latest_effect),
            whole.keeping(has_effect),
            whole.keeping(|index| has_effect(index) || is_alike(index)),
            whole.keeping(is_write),
        ];
        variants.dedup_by_key(|variant| variant.links.len());
        for variant in variants {
            if (fewest + 1..self.best.sequence.links.len()).contains(&variant.links.len()) {
                self.try_out(variant).await?;
            }
        }
        self.cut_stretches(fewest).await?;
        Ok(true)
    }

    /// Takes out stretches of steps, from half of them down to single ones. It is known that the `fewest` do not do.
    async fn cut_stretches(&mut self, fewest: usize) -> Result<(), AmplifyError> {
        let (mut cuts, mut width) = (0, self.best.sequence.links.len());
        while width > 1 {
            let spare = self.best.sequence.links.len().saturating_sub(fewest);
            width = (width.min(spare) / 2).max(1);
            let mut end = self.best.sequence.links.len() - 1;
            while end > 0 && cuts < MAX_CUTS && self.has_time() {
                let (stretch, length) = (end.saturating_sub(width)..end, self.best.sequence.links.len());
                let variant = self.best.sequence.keeping(|own| !stretch.contains(&own));
                if (fewest + 1..length).contains(&variant.links.len()) {
                    cuts += 1;
                    self.try_out(variant).await?;
                }
                end = stretch.start;
            }
        }
        Ok(())
    }

    /// Gives steps the values of their tests again, and leaves out fields.
    async fn simplify(&mut self) -> Result<(), AmplifyError> {
        let (links, mut tries) = (self.best.sequence.links.clone(), 0);
        let departures = (0..links.len()).map(|index| (index, None));
        let is_spare = |slot: &Slot| {
            (slot.is_in_body() || slot.is_under("query")) && slot.symbol().is_none() && !slot.is_routing()
        };
        let fields = links.iter().enumerate().rev().flat_map(|(index, link)| {
            link.call.slots().into_iter().rev().filter(is_spare).map(move |slot| (index, Some(slot)))
        });
        for (index, slot) in departures.chain(fields) {
            let variant = match &slot {
                None => without_departure(&self.best.sequence, index),
                Some(slot) => without_field(&self.best.sequence, index, slot),
            };
            if let Some(variant) = variant.filter(|_| tries < MAX_SIMPLIFICATIONS && self.has_time()) {
                tries += 1;
                self.try_out(variant).await?;
            }
        }
        Ok(())
    }
}

/// The least of `find` that shows its cause on fresh instances. `None` if even all of it does not. After the
/// `deadline` it takes out no single steps and no values.
pub(super) async fn shrink(
    sides: &mut Sides<'_>,
    find: Find,
    deadline: Option<Instant>,
) -> Result<Option<Find>, AmplifyError> {
    let mut shrinker = Shrinker { sides, best: find, deadline };
    if !shrinker.cut().await? {
        return Ok(None);
    }
    shrinker.simplify().await?;
    Ok(Some(shrinker.best))
}
