//! Links with a key of their own, which one write hands out and another may withdraw.

use serde_json::Value;

use super::draft::Draft;
use super::explorer::Explorer;
use super::labels::original;
use super::offer::Offer;

/// How many of the shared links of a page are opened after each write that it offers.
const MAX_LINKS: usize = 3;

/// Tells the other `offers` of one page about its shared links, and lets them bind the keys of those.
pub(super) fn note_shared_links(offers: &mut [Offer]) {
    let links: Vec<_> = offers.iter().filter(|it| it.is_a_shared_link()).take(MAX_LINKS).cloned().collect();
    for (offer, link) in (0..offers.len()).flat_map(|at| links.iter().map(move |link| (at, link))) {
        let offer = &mut offers[offer];
        let binds = link.before.last().and_then(|page| page.0.get("bind")).and_then(Value::as_object);
        if offer.is_a_shared_link() || offer.before.len() != link.before.len() || !offer.may_withdraw() {
            continue;
        }
        for (symbol, source) in binds.into_iter().flatten() {
            if let Some(page) = offer.before.last_mut() {
                *page = page.adding("bind", symbol, source.clone()).unwrap_or_else(|| page.clone());
            }
        }
        offer.shared_links.push(link.call.clone());
    }
}

impl Offer {
    /// Whether it only switches something, as a button or a form of options does.
    fn may_withdraw(&self) -> bool {
        !self.inputs.iter().any(|input| input.is_text())
    }
}

impl Explorer<'_> {
    /// Adds to `draft` those shared links of `offer` that the app refuses since that was taken.
    pub async fn open_withdrawn_links(&mut self, offer: &Offer, draft: &mut Draft) {
        for link in &offer.shared_links {
            let reply = self.bench.send(link).await;
            let is_withdrawn = !reply.failed && !reply.is_crash() && reply.status / 100 != 2;
            draft.read_backs.extend(is_withdrawn.then(|| original(link)));
        }
    }
}
