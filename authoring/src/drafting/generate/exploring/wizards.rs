//! Forms that only lead to another form, which depends on what was chosen in the first.

use super::attempt::Deed;
use super::explorer::Explorer;
use super::input::Sort;
use super::leads::leads;
use super::offer::Offer;

/// Whether `deed` has done nothing but give a page.
pub(super) fn is_a_step(deed: &Deed) -> bool {
    deed.has_effect != Some(true) && deed.reply.status == 200 && deed.reply.is_page()
}

/// `offer` with each other option of its only field, if `deed` has led to a further form among the `next` offers.
pub(super) fn branches(offer: &Offer, deed: &Deed, next: &[Offer]) -> Vec<Offer> {
    let goes_on =
        next.iter().any(|it| it.call.method() != Some("get") && it.before.len() == deed.calls.len());
    let [input] = offer.inputs.as_slice() else { return Vec::new() };
    if offer.is_a_branch || input.sort != Sort::Choice || !is_a_step(deed) || !goes_on {
        return Vec::new();
    }
    input.choices.iter().skip(1).map(|option| offer.on_option(input, option)).collect()
}

impl Explorer<'_> {
    /// Lets the forms that `deed` has led to be taken once more, if it is on another branch than they were taken on.
    pub fn reopen_forms(&mut self, offer: &Offer, deed: &Deed) {
        let Some(response) = deed.reply.response().filter(|_| offer.is_a_branch && is_a_step(deed)) else {
            return;
        };
        let (origin, vocabulary) = (self.bench.origin(), &self.bench.vocabulary);
        for lead in leads(&deed.reply.observation["body"], response, vocabulary) {
            let Some(name) = lead.form.and_then(|_| lead.name(&origin)) else { continue };
            let key = lead.key(&name, vocabulary);
            if self.sequels.contains(&key) {
                self.taken.remove(&key);
            }
        }
    }
}
