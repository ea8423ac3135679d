//! Forms that act on the rows which are ticked in a list.

use serde_json::Value;
use yardstick_runtime::TargetError;
use yardstick_vocabulary::Vocabulary;

use super::explorer::Explorer;
use super::forms::choose_anew;
use super::input::Input;
use super::labels::{has_label, labels_in, relabelled};
use super::leads::Lead;
use super::offer::Offer;
use super::world::Thing;
use crate::drafting::trying::call::reference;

/// A box that is named for a thing, as `remove[ann]` is, if `lead` removes the rows that are ticked.
pub(super) fn box_of_a_row(lead: &Lead, vocabulary: &Vocabulary) -> Option<Input> {
    let form = lead.form.filter(|_| vocabulary.is_delete(lead.title))?;
    form.inputs(vocabulary).into_iter().find(|input| input.has_boxes && has_label(input.name()))
}

impl Explorer<'_> {
    /// The thing of the world that `input` has a box for.
    fn row_of(&self, input: &Input) -> Option<&Thing> {
        let is_its = |symbol: &String| input.choices.first() == Some(&reference(symbol).into());
        let made = self.world.things.iter().filter(|it| it.maker.is_some() && it.can_be_copied);
        made.filter(|_| input.has_boxes).find(|thing| thing.symbol.iter().any(is_its))
    }

    /// Makes a second thing in the way of `thing`, and gives its symbol.
    async fn make_another(&mut self, thing: &Thing) -> Result<Option<String>, TargetError> {
        let mut new = thing.clone();
        for old in labels_in(&thing.calls) {
            if old == thing.label || self.world.thing(&old).is_none() {
                let label = self.world.new_label();
                new.calls = new.calls.iter().map(|call| relabelled(call, &old, &label)).collect();
                new.symbol = new.symbol.map(|symbol| symbol.replace(&old, &label));
                new.label = new.label.replace(&old, &label);
            }
        }
        for call in &new.calls {
            if !self.bench.send(call).await.is_accepted {
                return self.start_afresh(true).await.map(|()| None);
            }
            self.bench.keep_binds(call);
        }
        self.bench.close(&[]).await;
        self.world.things.push(new.clone());
        Ok(new.symbol)
    }

    /// `offer` with two rows ticked, if it has boxes for rows and no text. One row would hide a loop that ends early.
    pub async fn with_two_rows(&mut self, mut offer: Offer) -> Result<Offer, TargetError> {
        let found =
            offer.inputs.iter().enumerate().find_map(|(at, input)| Some((at, self.row_of(input)?.clone())));
        let Some((at, thing)) =
            found.filter(|_| !offer.inputs.iter().any(Input::is_text) && self.bench.target.renews())
        else {
            return Ok(offer);
        };
        offer.has_ticked_rows = true;
        let (boxes, second) = (offer.inputs.remove(at), self.make_another(&thing).await?);
        let rows: Value = thing.symbol.iter().chain(&second).map(|symbol| reference(symbol)).collect();
        if let Value::Object(body) = offer.call.0.entry(offer.body).or_insert_with(|| serde_json::json!({})) {
            body.insert(boxes.name().to_owned(), rows);
        }
        offer.inputs.iter_mut().for_each(|input| input.is_changed = false);
        choose_anew(&mut offer.inputs);
        Ok(offer)
    }
}
