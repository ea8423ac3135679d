//! Finding the reads that show a write, and the offers that only a write leads to.

use std::collections::BTreeSet;

use yardstick_inventory::is_routing;

use super::adoption::is_fleeting;
use super::attempt::Deed;
use super::draft::Draft;
use super::explorer::{Explorer, Page};
use super::labels::{Copies, has_label, labels_in, original, original_text};
use super::nouns::nouns;
use super::offer::{Intent, Offer};
use super::world::Thing;
use crate::drafting::trying::call::{Call, kind};
use crate::drafting::trying::reply::Reply;

/// How many of the world's reads are looked at for one that shows a write, and how many read-backs are kept.
const MAX_CANDIDATES: usize = 6;
pub(super) const MAX_READ_BACKS: usize = 2;
/// How many writes may follow each other in a test, and how many pages that only a write leads to are opened.
const MAX_DEPTH: usize = 4;
const MAX_NEW_PAGES: usize = 3;

/// One write that is being tried.
pub(super) struct Experiment {
    /// About the copies.
    pub offer: Offer,
    pub copies: Copies,
    /// The reads that may show it, each with what it gave before.
    pub watchers: Vec<(Call, Reply)>,
}

impl Explorer<'_> {
    /// The world's reads about the things with `labels`, those first whose names are most like `name`.
    fn reads_near(&self, name: &str, labels: &BTreeSet<String>, is_api: bool) -> Vec<Call> {
        let nouns = |name: &str| {
            let mut all = nouns(name.split_once(' ').map_or(name, |(_, address)| address));
            all.retain(|word| !is_routing(word));
            all
        };
        let own: BTreeSet<_> =
            self.world.lineage(labels.clone()).iter().map(|thing| thing.label.clone()).collect();
        let open = self.pages.iter().filter(|page| page.is_open && page.offer.referrer.is_none() == is_api);
        let mut near = Vec::new();
        for Offer { name: other, call, .. } in open.map(|page| &page.offer) {
            let about = labels_in([call]);
            let (shared, all) = (nouns(name).intersection(&nouns(other)).count(), nouns(other).len());
            if about.is_subset(&own) && (shared > 0 || !about.is_empty()) {
                near.push((std::cmp::Reverse(2 * shared + about.intersection(labels).count()), all, call));
            }
        }
        near.sort_by_key(|(score, length, _)| (*score, *length));
        near.into_iter().take(MAX_CANDIDATES).map(|(.., call)| call.clone()).collect()
    }

    /// The reads that may show what `offer` does to the things with `labels`.
    pub fn watchers(&self, offer: &Offer, labels: &BTreeSet<String>) -> Vec<Call> {
        let own =
            offer.page().filter(|_| offer.depth == 0).into_iter().chain(&offer.referrer).map(Call::bare);
        let mut near = self.reads_near(&offer.name, labels, offer.before.is_empty());
        near.retain(|call| own.clone().all(|it| it != *call));
        let near = near.into_iter().take(if offer.before.is_empty() { MAX_CANDIDATES } else { 1 });
        let known: BTreeSet<_> =
            self.world.lineage(labels.clone()).iter().map(|it| it.label.clone()).collect();
        let mut calls = Vec::new();
        for call in own.chain(near).filter(|call| labels_in([call]).is_subset(&known)) {
            calls.extend((!calls.contains(&call)).then_some(call));
        }
        calls
    }

    /// Gathers the offers in `reply`, which the last of `trail` got after a write, and opens some of its new pages.
    async fn go_on(&mut self, offer: &Offer, reply: &Reply, trail: &[Call], next: &mut Vec<Offer>) {
        if offer.depth + 1 >= MAX_DEPTH {
            return;
        }
        let (mut waiting, mut opened) =
            (self.offers_in(reply, trail.to_vec(), offer.referrer.clone(), offer.depth + 1), 0);
        while let Some(mut new) = waiting.pop() {
            // A write on the page must be about the test's own things, or go on with its form.
            let address = new.address();
            let is_made = |symbol: &String| has_label(symbol) && !is_fleeting(kind(symbol));
            let is_a_sequel =
                address.len() > 1 && address.iter().rev().skip(1).any(|call| call.method() != Some("get"));
            let is_new_page = new.intent == Intent::Read;
            // A link with a key of its own, as to a thing that has just been shared, is about that thing.
            if !(is_a_sequel
                || (new.is_a_shared_link()
                    && self.world.subject(&trail.iter().map(original).collect::<Vec<_>>()).is_some())
                || is_new_page
                // Only the write leads to its page, as a full cart leads to the checkout.
                || (new.intent == Intent::Make && new.before.len() > trail.len())
                || self.world.subject(&address).is_some()
                || new.call.symbols().iter().any(is_made))
            {
                continue;
            }
            if is_new_page && opened < MAX_NEW_PAGES {
                opened += 1;
                let page = self.bench.send(&new.call).await;
                let offers = self.offers_in(&page, new.calls().cloned().collect(), None, offer.depth + 1);
                waiting.extend(offers.into_iter().filter(|_| page.is_accepted));
            }
            new.intent = if new.intent == Intent::Make { Intent::Make } else { Intent::Change };
            (new.is_a_branch, new.contents) = (offer.is_a_branch, offer.contents.clone());
            self.sequels.insert(new.key.clone());
            next.push(new.mapped(original, original_text));
        }
    }

    /// Gathers what the page of `subject` offers each user after `deed`, if that has only changed its state.
    pub async fn look_as_others(
        &mut self,
        Experiment { offer, copies, .. }: &Experiment,
        deed: &Deed,
        subject: Option<&Thing>,
        next: &mut Vec<Offer>,
    ) {
        let moves_on = offer.inputs.is_empty()
            && deed.has_effect != Some(false)
            && !offer.deletes(&self.bench.vocabulary);
        let Some(subject) = subject.filter(|_| moves_on && self.users.len() > 1) else { return };
        let is_its_page = |page: &&Page| {
            let is_about_it =
                self.world.subject([&page.offer.call]).is_some_and(|it| it.label == subject.label);
            page.is_open && page.shows_its_thing && page.offer.call.method().is_some() && is_about_it
        };
        let Some(page) = self.pages.iter().find(is_its_page).map(|it| copies.apply(&it.offer.call)) else {
            return;
        };
        for theirs in self.users.clone().into_iter().map(|user| page.having("as", user)) {
            let reply = self.bench.send(&theirs).await;
            if reply.is_accepted {
                self.go_on(offer, &reply, &[&deed.calls[..], &[theirs]].concat(), next).await;
            }
        }
    }

    /// Fills `draft` with the steps of `deed` and the reads that show it. Gives the offers that those lead to.
    pub async fn read_back(&mut self, experiment: &Experiment, deed: &Deed, draft: &mut Draft) -> Vec<Offer> {
        let (offer, mut trail, mut next) = (&experiment.offer, deed.calls.clone(), Vec::new());
        match self.follow(&deed.reply, &mut trail).await {
            Some(mut landing) => {
                landing.list_all_options();
                self.go_on(offer, &landing, &trail, &mut next).await;
            }
            None if deed.reply.is_page() => self.go_on(offer, &deed.reply, &trail, &mut next).await,
            None => {}
        }
        for (call, before) in &experiment.watchers {
            let mut after = self.bench.send(call).await;
            let is_news = after.digest() != before.digest() && !after.failed && !after.is_crash();
            if is_news
                && draft.read_backs.len() < MAX_READ_BACKS
                && trail.last().map(Call::bare).as_ref() != Some(call)
            {
                draft.read_backs.push(original(call));
                after.list_all_options();
                self.go_on(offer, &after, &[&trail[..], std::slice::from_ref(call)].concat(), &mut next)
                    .await;
            }
        }
        self.open_withdrawn_links(offer, draft).await;
        draft.calls = trail.iter().map(original).collect();
        next
    }
}
