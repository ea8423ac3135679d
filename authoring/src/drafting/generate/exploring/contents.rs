//! Trying a write on a thing with its contents. An empty one may not be approved, and has no total to get wrong.

use std::collections::BTreeSet;

use yardstick_runtime::TargetError;

use super::acting::Tried;
use super::explorer::Explorer;
use super::offer::Offer;

/// The most things that a test makes to fill the one that it is about, and how many any test can afford.
const MAX_CONTENTS: usize = 20;
const FEW_CONTENTS: usize = 3;

type Outcome = Result<Option<Tried>, TargetError>;

impl Explorer<'_> {
    /// `offer` about a copy of the fullest such thing, with all that hangs on that. `None` if nothing does.
    fn with_contents(&self, offer: &Offer) -> Option<Offer> {
        let subject = self.subject_of(offer).filter(|_| offer.contents.is_empty() && !offer.is_a_branch)?;
        let fullest = self.world.only_thing(offer.calls()).map_or(subject, |it| self.world.fullest(it));
        let contents = self.world.contents(fullest).filter(|it| it.can_be_copied).take(MAX_CONTENTS);
        let contents: BTreeSet<_> = contents.map(|it| it.label.clone()).collect();
        (!contents.is_empty()).then(|| Offer { contents, ..offer.relabelled(&subject.label, &fullest.label) })
    }

    async fn act_as_next(&mut self, offer: &Offer, number: &mut usize) -> Outcome {
        *number += 1;
        Box::pin(self.act(offer, *number)).await
    }

    /// Tries `offer` with few contents, or else with none, and the other way if that does not do. `number` counts tries.
    pub async fn act_with_contents(&mut self, offer: &Offer, number: &mut usize) -> Outcome {
        let Some(full) = self.with_contents(offer) else { return self.act_as_next(offer, number).await };
        let size = |offer: &Offer| self.world.setup(offer.labels()).len();
        let has_few = size(&full) <= size(offer) + FEW_CONTENTS;
        let (first, second) = if has_few { (&full, offer) } else { (offer, &full) };
        let left_out = self.left_out.len();
        let outcome = self.act_as_next(first, number).await?;
        let will_do = match &outcome {
            Some(tried) if has_few => !(tried.lingers && tried.draft.removes.is_some()),
            Some(tried) => !tried.needs_contents,
            None => self.left_out.len() > left_out,
        };
        if will_do {
            return Ok(outcome);
        }
        let (errors, left_out) = (self.errors.clone(), self.left_out.clone());
        // A report on so much may count the seconds that making it took, and the seed has as much for its page.
        let is_worth_it = |tried: &Tried| has_few || tried.needs_contents || !tried.is_idle;
        let Some(mut tried) = self.act_as_next(second, number).await?.filter(is_worth_it) else {
            (self.errors, self.left_out) = (errors, left_out);
            return Ok(outcome);
        };
        tried.next.extend(outcome.into_iter().flat_map(|first| first.next));
        Ok(Some(tried))
    }
}
