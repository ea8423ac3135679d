//! The further thing that a write makes without being given a name for it, such as a duplicate.

use std::collections::BTreeSet;

use yardstick_golden::value::text_of;

use super::attempt::Deed;
use super::explorer::Explorer;
use super::labels::original_text;
use super::making::NewId;
use super::offer::Offer;
use crate::drafting::trying::call::Call;

impl Explorer<'_> {
    /// Lets `deed` bind under `label` the further thing that it has made, as a duplicate is. Gives the steps that
    /// remove that, in a test that has the things with `labels`.
    pub fn bind_offspring(
        &mut self,
        offer: &Offer,
        deed: &mut Deed,
        label: &str,
        labels: &BTreeSet<String>,
    ) -> Option<Vec<Call>> {
        (deed.has_effect == Some(true) && !deed.reply.is_page()).then_some(())?;
        let NewId { value, bind, .. } = self.new_id(offer, &deed.reply, label)?;
        let id = text_of(&value)?;
        self.known().symbols.iter().all(|(_, known)| *known != id).then_some(())?;
        let (symbol, removal) =
            self.world.removal_of_another(&self.table_of(&value)?, &original_text(label), labels)?;
        let (symbol, last) = (symbol.replace(&original_text(label), label), deed.calls.last_mut()?);
        *last = last.adding("bind", &symbol, bind)?;
        self.bench.define(&symbol, value.clone());
        self.locals.push(symbol);
        Some(removal)
    }
}
