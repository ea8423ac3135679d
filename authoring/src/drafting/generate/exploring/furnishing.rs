//! Opening pages and making things in turn, until neither brings anything new.

use std::collections::BTreeSet;

use yardstick_runtime::TargetError;

use super::explorer::Explorer;
use super::offer::{Intent, Offer};
use super::procedures::Procedure;
use super::world::Thing;

/// How often things are made by what links and listings offer, and then by all else.
const FIRST_ROUNDS: usize = 7;
const LAST_ROUNDS: usize = 3;

/// What the inventories list.
#[derive(Clone, Copy)]
pub(super) struct Listed<'l> {
    pub procedures: &'l [Procedure],
    pub journeys: &'l [Procedure],
}

impl Explorer<'_> {
    /// Opens every known page again, and then what is `listed` and can now be asked for.
    async fn open_all(&mut self, listed: Listed<'_>) -> Result<(), TargetError> {
        let deadline = self.halve_the_time();
        self.crawl(0).await?;
        let count = self.pages.len();
        self.offer_procedures(listed.procedures, |intent| intent != Intent::Change);
        self.offer_procedures(listed.journeys, |_| true);
        self.crawl(count).await?;
        self.deadline = deadline;
        Ok(())
    }

    /// Makes things and opens the pages that they bring, for at most so many `rounds`.
    async fn grow(
        &mut self,
        listed: Listed<'_>,
        rounds: usize,
        made: &mut Vec<(Offer, Thing)>,
    ) -> Result<(), TargetError> {
        self.open_all(listed).await?;
        for _ in 0..rounds {
            let things = self.world.things.len();
            // A listed call is the shortest way to a thing, and the first thing of a kind is the one that tests copy.
            self.writes.sort_by_key(|offer| !offer.before.is_empty());
            made.extend(self.make_things(made).await?);
            if self.world.things.len() == things {
                break;
            }
            self.open_all(listed).await?;
        }
        Ok(())
    }

    /// Fills the world. Gives the offers that made a thing.
    pub async fn furnish(&mut self, listed: Listed<'_>) -> Result<Vec<(Offer, Thing)>, TargetError> {
        let mut made = Vec::new();
        self.spares_the_seed = !self.world.is_seed;
        self.grow(listed, FIRST_ROUNDS, &mut made).await?;
        (self.spares_the_seed, self.for_scripts) = (false, Some(BTreeSet::new()));
        // A form that was refused for one thing may work for another.
        self.taken.values_mut().filter(|it| !it.has_own && !it.has_shared).for_each(|it| it.count = 0);
        self.compare_siblings().await;
        self.grow(listed, LAST_ROUNDS, &mut made).await?;
        self.offer_procedures(listed.procedures, |intent| matches!(intent, Intent::Make | Intent::Change));
        Ok(made)
    }
}
