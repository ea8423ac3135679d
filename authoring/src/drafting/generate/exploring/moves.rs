//! Forms that are one select, such as of a thing's next state, where each option is an operation of its own.

use serde_json::Value;

use super::attempt::Deed;
use super::explorer::Explorer;
use super::input::{Input, Sort};
use super::offer::{Intent, Offer};
use super::wizards::is_a_step;

/// A select with more options, as of a time zone, only sets a value.
const MAX_OPTIONS: usize = 6;

impl Offer {
    /// Its only field, if that is a select of a few words.
    pub fn only_select(&self) -> Option<&Input> {
        let is_a_word =
            |it: &Value| it.as_str().is_some_and(|it| it.contains(char::is_alphabetic) && !it.contains("${"));
        let mut inputs = self.inputs.iter().filter(|input| !input.is_spare);
        let only = inputs.next().filter(|_| inputs.next().is_none() && self.intent == Intent::Change)?;
        (only.sort == Sort::Choice && only.choices.len() <= MAX_OPTIONS && only.choices.iter().all(is_a_word))
            .then_some(only)
    }

    /// The same offer with nothing to choose for `select` but `option`.
    pub fn on_option(&self, select: &Input, option: &Value) -> Offer {
        let input =
            Input { current: None, is_required: true, choices: vec![option.clone()], ..select.clone() };
        Offer { inputs: vec![input], is_a_branch: true, ..self.clone() }
    }
}

impl Explorer<'_> {
    /// Whether `deed` has moved a thing of its test on by the only select of `offer`.
    pub fn is_a_move(&self, offer: &Offer, deed: &Deed) -> bool {
        offer.only_select().is_some() && self.subject_of(offer).is_some() && !is_a_step(deed)
    }

    /// Adds to `next` the options of `offer` that were not tried yet, in place of the form as it stands after `deed`. Those
    /// that it has only since then come after that write.
    pub fn add_moves(&mut self, offer: &Offer, deed: &Deed, next: &mut Vec<Offer>) {
        let sent =
            offer.only_select().and_then(|select| deed.calls.last()?.0.get(offer.body)?.get(select.name()));
        self.tried_options.extend(sent.map(|option| (offer.key.clone(), option.to_string())));
        let again: Vec<_> = next.extract_if(.., |it| it.key == offer.key).collect();
        for form in [offer].into_iter().chain(&again) {
            let Some(select) = form.only_select() else { continue };
            for option in &select.choices {
                let word = option.as_str().unwrap_or_default();
                let name = format!("{} with {word}", form.name);
                if self.tried_options.insert((form.key.clone(), option.to_string()))
                    && self.may_try(&name, &name, false)
                {
                    let title = format!("{}: {word}", form.title);
                    next.push(Offer { title, ..form.on_option(select, option) });
                }
            }
        }
    }
}
