//! Trying an operation with the odd values that `values` has for it.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::draft::{Check, named};
use super::edit::{Edit, edited};
use super::form_fields::{MAX_OPTIONS, is_a_checkbox};
use super::options::AmplifyError;
use super::renaming::Renaming;
use super::trial::{MAX_SPOILED, Sorted, Trial, Tried};
use super::values::{
    TOO_LARGE, edits, goes_together, is_a_choice, is_a_flip, is_a_key, is_telling, likely_refused,
};
use crate::drafting::trying::call::Call;

/// How many attempts with odd values are kept for a page, for another read, and for a write that refuses them.
const MAX_ODD_PAGES: usize = 2;
const MAX_ODD_READS: usize = 6;
const MAX_ODD_REFUSALS: usize = 32;

impl Trial<'_, '_, '_> {
    pub fn is_taken(&self, tried: &Tried) -> bool {
        tried.has_effect || self.is_success(&tried.reply)
    }

    pub async fn edit(&mut self, word: &str, edits: &[&Edit]) -> Result<Option<Tried>, AmplifyError> {
        if self.control.is_single && !self.set.raise(false).await? {
            return Ok(None);
        }
        let titles: Vec<_> = edits.iter().map(|edit| edit.slot.title()).collect();
        let fields = if titles.len() > 3 { format!("{} fields", titles.len()) } else { titles.join(", ") };
        let call = edited(&self.subject.call, edits.iter().copied());
        Ok(self.make(&Attempt::new(Challenge::Values, format!("with {fields} {word}"), call)).await)
    }

    /// Adds a read by somebody else to `check`, if what was chosen there may hide the thing from them.
    async fn add_an_onlooker(&mut self, check: &mut Check, word: &str) {
        let Some(read) = &self.control.onlooker else { return };
        let made = check.calls.iter().flat_map(Call::binds).cloned();
        let symbols = self.subject.call.binds().cloned().zip(made).collect();
        let read = Renaming { symbols, ..Renaming::default() }.apply(read);
        let (reply, operation) = (self.set.send(&read).await, read.operation(&self.set.catalog.names));
        let manner = format!("as {}, after {} with a field {word}", read.actor(), self.subject.name);
        // A flag may hide only a part of what the read shows.
        let is_hidden = (!reply.is_accepted || is_a_flip(word)) && !reply.failed && !reply.is_crash();
        check
            .calls
            .extend(operation.filter(|_| is_hidden).map(|it| named(&read, Challenge::Who, &it, &manner)));
    }

    /// Tries the odd values that are likely to be refused on an operation that nothing undoes. Each that is taken
    /// costs an instance.
    pub async fn refusals(&mut self, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        let spoiled = self.set.spoiled;
        for (word, edit) in likely_refused(self.set.catalog, self.subject).into_iter().take(MAX_ODD_REFUSALS)
        {
            if !self.set.raise(false).await? || self.set.spoiled >= spoiled + MAX_SPOILED {
                break;
            }
            let tried = self.edit(&word, &[&edit]).await?;
            sorted.quiet.extend(tried.filter(|tried| !tried.has_effect).map(|tried| tried.check));
        }
        Ok(())
    }

    /// Tries odd values field by field. Those that the app takes are then sent together, to need one read.
    pub async fn odd_values(
        &mut self,
        sorted: &mut Sorted,
        random: &mut fastrand::Rng,
    ) -> Result<(), AmplifyError> {
        let (mut refusals, mut seen) = (Vec::new(), BTreeSet::from([self.control.digest]));
        let mut all_taken = BTreeMap::new();
        for (word, edits) in edits(self.set.catalog, self.subject) {
            let (mut taken, mut refused) = (Vec::new(), Vec::new());
            for edit in &edits {
                let Some(mut tried) = self.edit(&word, &[edit]).await? else { continue };
                if word == TOO_LARGE && self.subject.is_write && !self.is_taken(&tried) {
                    tried = self.find_limit(edit, sorted).await?.unwrap_or(tried);
                }
                let is_new = seen.insert(tried.reply.digest());
                if self.subject.is_write && self.is_taken(&tried) {
                    taken.push((edit, tried));
                } else if self.set.is_touched && self.subject.is_write && edit.respells() {
                    // It may be refused as a duplicate, and then only after the attempts that made the first.
                    self.keep(tried.check, sorted);
                } else if is_a_key(&edit.slot, &self.set.catalog.vocabulary) {
                    // Its refusal may look like any other, and is all that guards the thing.
                    sorted.quiet.push(tried.check);
                } else if self.subject.is_write || is_new {
                    // What is checked on purpose comes first: a reply of its own, and no mere complaint of a type.
                    let is_plain =
                        edit.slot.is_literal() && edit.value.as_ref().is_some_and(|it| !it.is_array());
                    refused.push(edit);
                    refusals.push(((!is_plain, !is_new, random.u32(..)), refusals.len(), tried.check));
                }
            }
            if self.subject.is_write && refused.len() > 1 && goes_together(&word) {
                match self.edit(&word, &refused).await? {
                    Some(tried) if self.is_taken(&tried) => self.keep(tried.check, sorted),
                    tried => sorted.quiet.extend(tried.map(|tried| tried.check)),
                }
            }
            let edits: Vec<_> = taken.iter().map(|(edit, _)| *edit).collect();
            all_taken.insert(word.clone(), edits.iter().map(|edit| (*edit).clone()).collect());
            let together = if edits.len() > 1 { self.edit(&word, &edits).await? } else { None };
            let together = together.filter(|tried| self.is_taken(tried));
            let first = together.or_else(|| taken.pop().map(|(_, tried)| tried));
            // A box such as "add another" leads elsewhere, which it may not do beside the others.
            let mut sorts: BTreeSet<_> = first.iter().map(|tried| tried.reply.gist()).collect();
            sorts.insert(self.control.gist);
            let is_apart = |(edit, tried): &(&Edit, Tried)| {
                is_a_checkbox(self.subject, &edit.slot.name)
                    && tried.reply.outcome != self.control.outcome
                    && sorts.insert(tried.reply.gist())
            };
            let apart: Vec<_> = taken.into_iter().filter(is_apart).take(MAX_OPTIONS).collect();
            for mut tried in apart.into_iter().map(|(_, tried)| tried).chain(first) {
                if is_a_choice(&word) {
                    self.add_an_onlooker(&mut tried.check, &word).await;
                }
                let editor = self.control.editor.clone().filter(|_| is_a_choice(&word));
                tried.check.calls.extend(editor.filter(|it| !tried.check.calls.contains(it)));
                if self.control.is_single && is_telling(&word) {
                    sorted.essential.push(tried.check);
                } else {
                    self.keep(tried.check, sorted);
                }
            }
        }
        self.combine(&all_taken, sorted).await?;
        refusals.sort_by_key(|(rank, ..)| *rank);
        let most = if self.control.is_page { MAX_ODD_PAGES } else { MAX_ODD_READS };
        refusals.truncate(if self.subject.is_write { MAX_ODD_REFUSALS } else { most });
        refusals.sort_by_key(|(_, order, _)| *order);
        sorted.quiet.extend(refusals.into_iter().map(|(.., check)| check));
        Ok(())
    }
}
