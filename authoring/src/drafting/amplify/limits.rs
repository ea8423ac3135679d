//! Finding by halving how much a field takes, to try it at that limit and just past it.

use serde_json::Value;
use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::callers::as_identity;
use super::draft::{Check, Expected};
use super::edit::{Edit, typed_like};
use super::options::AmplifyError;
use super::renaming::FILLERS;
use super::trial::{Sorted, Trial, Tried};
use crate::drafting::trying::call::Slot;

impl Trial<'_, '_, '_> {
    /// Keeps the attempts with as much of the refused `edit` as its field takes, and gives the one with a little more.
    pub async fn find_limit(
        &mut self,
        edit: &Edit,
        sorted: &mut Sorted,
    ) -> Result<Option<Tried>, AmplifyError> {
        let too_much = Slot { value: edit.value.clone().unwrap_or_default(), ..edit.slot.clone() }.text();
        match (edit.slot.text().parse(), too_much.parse()) {
            (Ok(own), Ok(too_much)) => self.find_largest(edit, (own, too_much), sorted).await,
            _ if too_much.bytes().all(|it| it.is_ascii_alphabetic()) => {
                self.find_longest(edit, &too_much, sorted).await
            }
            _ => Ok(None),
        }
    }

    async fn find_longest(
        &mut self,
        edit: &Edit,
        text: &str,
        sorted: &mut Sorted,
    ) -> Result<Option<Tried>, AmplifyError> {
        let with = |text: &str| Edit { value: Some(text.into()), ..edit.clone() };
        let (mut taken, mut refused) = ((0, None), (text.len(), None));
        while taken.0 + 1 < refused.0 {
            let length = usize::midpoint(taken.0, refused.0);
            match self.edit(&format!("of {length} characters"), &[&with(&text[..length])]).await? {
                Some(tried) if self.is_taken(&tried) => taken = (length, Some(tried)),
                Some(tried) => refused = (length, Some(tried)),
                None => return Ok(None),
            }
        }
        let (length, Some(longest)) = taken else { return Ok(None) };
        if !self.control.is_single {
            // A limit in characters is easily rewritten as one in bytes.
            let accented = self
                .edit(&format!("of {length} accented letters"), &[&with(&FILLERS[1].repeat(length))])
                .await?;
            sorted.chain.extend([longest].into_iter().chain(accented).map(|tried| tried.check));
        }
        Ok(refused.1)
    }

    /// Each try begins in an untouched set-up, since the limit may be what is left of a stock.
    async fn find_largest(
        &mut self,
        edit: &Edit,
        (own, too_much): (u32, u32),
        sorted: &mut Sorted,
    ) -> Result<Option<Tried>, AmplifyError> {
        let with =
            |number: u32| Edit { value: Some(typed_like(&edit.slot, Value::from(number))), ..edit.clone() };
        let (mut taken, mut refused) = ((own, None), (too_much, None));
        while taken.0 + 1 < refused.0 && self.set.raise(false).await? {
            let number = u32::midpoint(taken.0, refused.0);
            match self.edit(&format!("at {number}"), &[&with(number)]).await? {
                Some(tried) if self.is_taken(&tried) => taken = (number, Some(tried)),
                Some(tried) => refused = (number, Some(tried)),
                None => return Ok(None),
            }
        }
        if let (number, Some(largest)) = taken {
            sorted.essential.push(largest.check);
            sorted.essential.extend(self.after_another(&with(number)).await?);
        }
        Ok(refused.1)
    }

    /// The operation with `edit`, if that is refused once somebody has used up a part of what it asks for.
    async fn after_another(&mut self, edit: &Edit) -> Result<Option<Check>, AmplifyError> {
        let (catalog, subject) = (self.set.catalog, self.subject);
        let peers = catalog.cast.peers(subject.has_session).filter(|it| *it != subject.call.actor());
        let others = peers.take(1).map(|it| as_identity(catalog, &subject.call, it));
        for first in others.chain([subject.call.clone()]).map(|call| call.bare()) {
            if !self.set.raise(false).await? {
                break;
            }
            let (reply, has_effect) = self.set.watch(&first).await;
            if !self.is_success(&reply) || has_effect == Some(false) {
                continue;
            }
            self.set.is_touched = true;
            let manner = format!("with {} at its limit, after another", edit.slot.title());
            let attempt = Attempt::new(Challenge::State, manner, edit.made_to(&subject.call));
            let Some(Tried { mut check, has_effect: false, .. }) = self.make(&attempt).await else { break };
            check.calls.insert(0, first);
            check.calls.extend(self.control.watcher.clone());
            check.expected =
                Some(Expected { step: 0, outcome: reply.outcome, is_accepted: true, has_effect: true });
            return Ok(self.set.strike().await.then_some(check));
        }
        Ok(None)
    }
}
