//! Trying an operation with the odd values that `values` has for it.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::options::AmplifyError;
use super::trial::{Sorted, Trial, Tried};
use super::values::{Edit, TOO_LARGE, edited, edits, is_a_choice};

/// How many attempts with odd values are kept for a read, and for a write that refuses them.
const MAX_ODD_READS: usize = 2;
const MAX_ODD_REFUSALS: usize = 20;

impl Trial<'_, '_, '_> {
    fn is_taken(&self, tried: &Tried) -> bool {
        tried.has_effect || self.is_success(&tried.reply)
    }

    /// Finds by halving how much of the refused text of `edit` its field takes. Keeps the attempt with just so much,
    /// and gives the one with a character more.
    async fn find_limit(&mut self, edit: &Edit, sorted: &mut Sorted) -> Result<Option<Tried>, AmplifyError> {
        let text = edit.value.as_ref().and_then(|it| it.as_str());
        let Some(text) = text.filter(|it| it.bytes().all(|byte| byte.is_ascii_alphabetic())) else {
            return Ok(None);
        };
        let (mut taken, mut refused) = ((0, None), (text.len(), None));
        while taken.0 + 1 < refused.0 {
            let length = usize::midpoint(taken.0, refused.0);
            let shorter = Edit { value: Some(text[..length].into()), ..edit.clone() };
            match self.edit(&format!("of {length} characters"), &[&shorter]).await? {
                Some(tried) if self.is_taken(&tried) => taken = (length, Some(tried)),
                Some(tried) => refused = (length, Some(tried)),
                None => return Ok(None),
            }
        }
        let Some(longest) = taken.1 else { return Ok(None) };
        if !self.control.is_single {
            self.keep(longest.check, sorted);
        }
        Ok(refused.1)
    }

    async fn edit(&mut self, word: &str, edits: &[&Edit]) -> Result<Option<Tried>, AmplifyError> {
        if self.control.is_single && !self.set.raise(false).await? {
            return Ok(None);
        }
        let titles: Vec<_> = edits.iter().map(|edit| edit.slot.title()).collect();
        let fields = if titles.len() > 3 { format!("{} fields", titles.len()) } else { titles.join(", ") };
        let call = edited(&self.subject.call, edits.iter().copied());
        Ok(self.make(&Attempt::new(Challenge::Values, format!("with {fields} {word}"), call)).await)
    }

    /// Tries odd values field by field. Those that the app takes are then sent together, to need one read.
    pub async fn odd_values(
        &mut self,
        sorted: &mut Sorted,
        random: &mut fastrand::Rng,
    ) -> Result<(), AmplifyError> {
        let (mut refusals, mut seen) = (Vec::new(), BTreeSet::from([self.control.digest]));
        for (word, edits) in edits(self.set.catalog, self.subject) {
            let mut taken = Vec::new();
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
                } else if self.subject.is_write || is_new {
                    // What is checked on purpose comes first: a reply of its own, and no mere complaint of a type.
                    let is_plain =
                        edit.slot.is_literal() && edit.value.as_ref().is_some_and(|it| !it.is_array());
                    refusals.push(((!is_plain, !is_new, random.u32(..)), refusals.len(), tried.check));
                }
            }
            let edits: Vec<_> = taken.iter().map(|(edit, _)| *edit).collect();
            let together = if edits.len() > 1 { self.edit(&word, &edits).await? } else { None };
            let together = together.filter(|tried| self.is_taken(tried));
            if let Some(mut tried) = together.or_else(|| taken.pop().map(|(_, tried)| tried)) {
                let editor = self.control.editor.clone().filter(|_| is_a_choice(&word));
                tried.check.calls.extend(editor.filter(|it| !tried.check.calls.contains(it)));
                self.keep(tried.check, sorted);
            }
        }
        refusals.sort_by_key(|(rank, ..)| *rank);
        refusals.truncate(if self.subject.is_write { MAX_ODD_REFUSALS } else { MAX_ODD_READS });
        refusals.sort_by_key(|(_, order, _)| *order);
        sorted.quiet.extend(refusals.into_iter().map(|(.., check)| check));
        Ok(())
    }
}
