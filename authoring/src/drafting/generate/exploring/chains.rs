//! Giving the seed the things that only a chain of writes makes, such as an order, so that reads have some to show.

use std::collections::BTreeSet;

use yardstick_runtime::TargetError;

use super::explorer::Explorer;
use super::offer::Offer;

/// How many such things the seed gets.
const MAX_CHAINS: usize = 4;

impl Explorer<'_> {
    /// `offer` after the steps that make further things for it, since it may change those.
    fn on_further_things(&mut self, offer: &Offer) -> Offer {
        let setup = self.world.setup(offer.labels()).into_iter().flat_map(|thing| thing.calls.clone());
        let before = setup.chain(offer.before.clone()).collect();
        let offer = Offer { before, contents: BTreeSet::new(), ..offer.clone() };
        let mut labels = offer.labels();
        labels.retain(|label| self.world.thing(label).is_none_or(|it| it.can_be_copied));
        labels.iter().fold(offer, |offer, old| offer.relabelled(old, &self.world.new_label()))
    }

    /// Takes the chains for the seed, and opens the pages of what they make.
    pub async fn seed_the_chains(&mut self) -> Result<(), TargetError> {
        let chains = std::mem::take(&mut self.chains);
        if chains.is_empty() || !self.world.is_seed || !self.bench.target.renews() || self.is_out_of_time() {
            return Ok(());
        }
        self.start_afresh(true).await?;
        self.taken.retain(|key, _| !(self.sequels.contains(key) && key.starts_with("GET ")));
        let (count, errors) = (self.pages.len(), self.errors.clone());
        for offer in chains.iter().take(MAX_CHAINS) {
            let (offer, label) = (self.on_further_things(offer), self.world.new_label());
            let made = self.make(&offer, &label).await?;
            // Tests make their own by the chain.
            self.world
                .things
                .iter_mut()
                .filter(|it| it.label == label)
                .for_each(|it| it.can_be_copied = false);
            if made.is_none_or(|thing| thing.symbol.is_none()) {
                self.world.forget(&label);
                self.start_afresh(true).await?;
            }
        }
        self.errors = errors;
        self.crawl(count).await
    }
}
