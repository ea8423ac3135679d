//! Trying each write on a private copy of the things that it needs.

use std::collections::{BTreeSet, VecDeque};

use yardstick_runtime::TargetError;
use yardstick_vocabulary::{singular, words};

use super::adoption::is_fleeting;
use super::attempt::Deed;
use super::draft::Draft;
use super::explorer::{Explorer, Page};
use super::labels::{Copies, has_label, labels_in, labels_in_text, original, original_text};
use super::offer::{Intent, Offer};
use super::world::{Remover, Thing};
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::call::{Call, kind};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::sources::from_the_other_end;

/// How many of the world's reads are looked at for one that shows a write, and how many read-backs are kept.
const MAX_CANDIDATES: usize = 6;
const MAX_READ_BACKS: usize = 2;
/// How many writes may follow each other in a test, and how many pages that only a write leads to are opened.
const MAX_DEPTH: usize = 4;
const MAX_NEW_PAGES: usize = 3;
/// The most writes that get a test.
const MAX_WRITES: usize = 1500;

/// One write that is being tried.
struct Experiment {
    /// About the copies.
    offer: Offer,
    copies: Copies,
    /// The reads that may show it, each with what it gave before.
    watchers: Vec<(Call, Reply)>,
}

impl Explorer<'_> {
    /// A draft for `offer`, with no steps yet.
    pub fn draft_for(&self, offer: &Offer, number: usize) -> Draft {
        let vocabulary = &self.bench.vocabulary;
        let is_telling = |word: &String| {
            !vocabulary.is_route_filler(word) && !yardstick_inventory::is_routing(word) && word.is_ascii()
        };
        let by_name = || words(&offer.name).into_iter().skip(1).find(is_telling).map(|word| singular(&word));
        let group =
            self.world.subject(&offer.address()).and_then(Thing::kind).map(str::to_owned).or_else(by_name);
        let is_a_caption = !offer.title.is_empty() && offer.title.len() <= 40 && !has_label(&offer.title);
        let is_steady = is_a_caption && !offer.title.contains(|c: char| c.is_ascii_digit());
        let name =
            if is_steady { format!("{} ({})", offer.operation(), offer.title) } else { offer.operation() };
        let group = group.filter(|it| it.is_ascii()).unwrap_or_else(|| "home".to_owned());
        Draft { name, group, number, operation: offer.operation(), ..Draft::default() }
    }

    /// Makes the copies of the things with `labels`. False if that fails, or a copy's id is its original's.
    async fn make_copies(&mut self, labels: BTreeSet<String>, copies: &Copies) -> bool {
        let things: Vec<_> =
            self.world.lineage(labels).into_iter().filter(|it| it.can_be_copied).cloned().collect();
        for thing in things {
            for call in thing.calls.iter().map(|call| copies.apply(call)) {
                if !self.bench.send(&call).await.is_accepted {
                    return false;
                }
                self.locals.extend(call.binds().cloned());
            }
            let Some(symbol) = thing.symbol.as_ref().filter(|_| thing.maker.is_some()) else { continue };
            if self.bench.value(symbol) == self.bench.value(&copies.in_text(symbol)) {
                // While a list had one row, it did not show at which end a new one comes.
                let original = self.world.things.iter_mut().find(|it| it.label == thing.label);
                let last =
                    original.and_then(|it| it.calls.last_mut()).and_then(|call| call.0.get_mut("bind"));
                last.and_then(|binds| binds.get_mut(symbol)).into_iter().for_each(from_the_other_end);
                return false;
            }
        }
        true
    }

    /// The world's reads about the things with `labels`, those first whose names are most like `name`.
    fn reads_near(&self, name: &str, labels: &BTreeSet<String>, is_api: bool) -> Vec<Call> {
        let nouns =
            |name: &str| words(name).iter().skip(1).map(|word| singular(word)).collect::<BTreeSet<_>>();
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
    fn watchers(&self, offer: &Offer, labels: &BTreeSet<String>) -> Vec<Call> {
        let own =
            offer.page().filter(|_| offer.depth == 0).into_iter().chain(&offer.referrer).map(Call::bare);
        let near = self.reads_near(&offer.name, labels, offer.before.is_empty());
        let near = near.into_iter().take(if offer.before.is_empty() { MAX_CANDIDATES } else { 1 });
        let known: BTreeSet<_> =
            self.world.lineage(labels.clone()).iter().map(|it| it.label.clone()).collect();
        let mut calls = Vec::new();
        for call in own.chain(near).filter(|call| labels_in([call]).is_subset(&known)) {
            calls.extend((!calls.contains(&call)).then_some(call));
        }
        calls
    }

    /// Removes the copies of `draft` as far as that is known to work, and ends the session.
    async fn clean_up(&mut self, draft: &Draft) {
        let cleanup = draft.spelled(&self.world).cleanup;
        self.bench.close(&cleanup.into_iter().flat_map(|(_, calls)| calls).collect::<Vec<_>>()).await;
        self.locals.clear();
    }

    /// Makes the copies for `draft`, which gets another number if the first try has left some behind.
    async fn set_up(&mut self, draft: &mut Draft, labels: &BTreeSet<String>) -> Option<Copies> {
        for _ in 0..2 {
            let copies = self.world.copies(draft.number);
            if self.make_copies(labels.clone(), &copies).await {
                return Some(copies);
            }
            self.bench.close(&[]).await;
            self.locals.clear();
            draft.number += MAX_WRITES + 1;
        }
        self.errors
            .insert(draft.operation.clone(), "the things that it needs cannot be made twice".to_owned());
        None
    }

    /// The draft that makes `thing` once more, and reads it back.
    async fn make_again(&mut self, offer: &Offer, thing: &Thing, number: usize) -> Option<Draft> {
        let labels = BTreeSet::from([thing.label.clone()]);
        let mut draft = Draft { needs: labels.clone(), is_write: true, ..self.draft_for(offer, number) };
        draft.group = thing.kind().filter(|it| it.is_ascii()).map_or(draft.group, str::to_owned);
        let copies = self.set_up(&mut draft, &labels).await?;
        let last = thing.calls.last().map(Call::bare);
        for call in self.watchers(offer, &labels).into_iter().filter(|call| Some(call) != last.as_ref()) {
            let reply = self.bench.send(&copies.apply(&call)).await;
            let shows_it = reply.is_accepted && reply.text().contains(&copies.in_text(&thing.label));
            draft.read_backs.extend((shows_it && draft.read_backs.len() < MAX_READ_BACKS).then_some(call));
        }
        self.clean_up(&draft).await;
        Some(draft)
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
            if !(is_a_sequel
                || is_new_page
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
            next.push(new.mapped(original, original_text));
        }
    }

    /// Fills `draft` with the steps of `deed` and the reads that show it. Gives the offers that those lead to.
    async fn read_back(&mut self, experiment: &Experiment, deed: &Deed, draft: &mut Draft) -> Vec<Offer> {
        let (offer, mut trail, mut next) = (&experiment.offer, deed.calls.clone(), Vec::new());
        match self.follow(&deed.reply, &mut trail).await {
            Some(landing) => self.go_on(offer, &landing, &trail, &mut next).await,
            None if deed.reply.is_page() && !draft.is_flow() => {
                self.go_on(offer, &deed.reply, &trail, &mut next).await
            }
            None => {}
        }
        for (call, before) in &experiment.watchers {
            let after = self.bench.send(call).await;
            let is_news = after.digest() != before.digest() && !after.failed && !after.is_crash();
            if is_news
                && draft.read_backs.len() < MAX_READ_BACKS
                && trail.last().map(Call::bare).as_ref() != Some(call)
            {
                draft.read_backs.push(original(call));
                self.go_on(offer, &after, &[&trail[..], std::slice::from_ref(call)].concat(), &mut next)
                    .await;
            }
        }
        draft.calls.splice(..0, trail.iter().map(original));
        next
    }

    /// Notes the steps of `deed` as a way to remove things, if the copy of `subject` is gone since.
    async fn look_for_removal(
        &mut self,
        experiment: &Experiment,
        deed: &Deed,
        subject: &Thing,
        draft: &mut Draft,
    ) {
        let (Experiment { offer, copies, .. }, vocabulary) = (experiment, &self.bench.vocabulary);
        let deletes = offer.deletes(vocabulary);
        if subject.maker.is_none() || !(deletes || vocabulary.is_unsafe_link(&offer.words())) {
            return;
        }
        let is_about_it = |page: &&Page| {
            page.shows_its_thing
                && self.world.subject([&page.offer.call]).is_some_and(|it| it.label == subject.label)
        };
        let open = self.pages.iter().filter(|page| page.is_open).filter(is_about_it);
        let views: Vec<_> = open.take(2).map(|page| copies.apply(&page.offer.call)).collect();
        let mut is_gone = deletes || !views.is_empty();
        for view in views {
            let reply = self.bench.send(&view).await;
            is_gone &= !reply.is_accepted || !reply.shows(&copies.in_text(&subject.label));
        }
        if is_gone {
            let calls = deed.calls.iter().map(original).collect();
            self.world.learn_remover(&subject.sort, Remover { label: subject.label.clone(), calls, deletes });
            draft.removes = deletes.then(|| subject.label.clone());
        }
    }

    /// Whether each watcher shows what it did before, in a new session.
    async fn is_as_before(&mut self, experiment: &Experiment) -> bool {
        self.bench.close(&[]).await;
        for (call, before) in &experiment.watchers {
            if self.bench.send(call).await.digest() != before.digest() {
                return false;
            }
        }
        true
    }

    /// Puts back what `deed` changed of the shared things: by its form's old values, or by sending it again.
    async fn undo(&mut self, experiment: &Experiment, deed: &Deed, draft: &mut Draft) -> bool {
        if deed.has_effect == Some(false) || self.is_as_before(experiment).await {
            return true;
        }
        self.bench.close(&deed.undoing).await;
        draft.undoing = deed.undoing.iter().map(original).collect();
        // A page that keeps a history of edits never looks as it did, but its form does.
        let Some(page) = experiment.watchers.first().filter(|_| !experiment.offer.inputs.is_empty()) else {
            return self.is_as_before(experiment).await;
        };
        let label = |reply: &Reply| {
            labels_in_text(&original_text(&reply.observation["body"]["forms"].to_string()))
                .collect::<Vec<_>>()
        };
        let after = self.bench.send(&page.0).await;
        after.is_accepted && deed.undoing != deed.calls && label(&after) == label(&page.1)
    }

    /// The thing that `offer` changes, if a test has its own. What follows a write is about the things of that write.
    fn subject_of(&self, offer: &Offer) -> Option<&Thing> {
        self.world
            .subject(&offer.address())
            .or_else(|| self.world.subject(offer.calls()).filter(|_| offer.depth > 0))
    }

    /// Tries `offer`. Gives its draft, and the offers that it leads to.
    async fn act(
        &mut self,
        offer: &Offer,
        number: usize,
    ) -> Result<Option<(Draft, Vec<Offer>)>, TargetError> {
        let (labels, subject) =
            (self.world.with_relations(offer.labels(), &offer.name), self.subject_of(offer).cloned());
        let mut draft = Draft { is_write: true, needs: labels.clone(), ..self.draft_for(offer, number) };
        let Some(copies) = self.set_up(&mut draft, &labels).await else { return Ok(None) };
        let mut watchers = Vec::new();
        for call in self.watchers(offer, &labels).iter().map(|call| copies.apply(call)) {
            watchers.push((call.clone(), self.bench.send(&call).await));
        }
        let offer = offer.mapped(|call| copies.apply(call), |text| copies.in_text(text));
        let (label, experiment) =
            (copies.in_text(&self.world.new_label()), Experiment { offer, copies, watchers });
        let Some(deed) =
            self.attempt(&experiment.offer, &label).await.filter(|deed| deed.reply.response().is_some())
        else {
            draft.calls = experiment.offer.calls().map(original).collect();
            self.clean_up(&draft).await;
            return Ok(None);
        };
        if deed.calls.iter().any(|call| call.0.contains_key("click")) {
            draft
                .calls
                .push(Call::default().having("snapshot", "page").having("as", experiment.offer.call.actor()));
            draft.calls.splice(..0, deed.calls.iter().map(original));
        }
        let next =
            if draft.is_flow() { Vec::new() } else { self.read_back(&experiment, &deed, &mut draft).await };
        let is_undone = match &subject {
            Some(subject) => {
                self.look_for_removal(&experiment, &deed, subject, &mut draft).await;
                true
            }
            None => self.undo(&experiment, &deed, &mut draft).await,
        };
        self.clean_up(&Draft { undoing: Vec::new(), ..draft.clone() }).await;
        let is_healthy = self.is_healthy(subject.is_some().then(|| experiment.offer.call.actor())).await;
        if is_healthy && is_undone {
            return Ok(Some((draft, next)));
        }
        let reason = if is_healthy {
            "what it changes for all tests could not be put back"
        } else {
            "it locked the suite out, or broke the instance"
        };
        self.leave_out(&draft.name, reason);
        self.start_afresh(true).await?;
        Ok(None)
    }

    /// Whether `offer` is worth a try. One about the shared things is not, if another like it is about a copy.
    fn is_worth_trying(&mut self, offer: &Offer) -> bool {
        if self.subject_of(offer).is_some() {
            return true;
        }
        let reason = match self.taken.get(&offer.key) {
            Some(taken) if taken.has_own => return false,
            _ if offer.deletes(&self.bench.vocabulary) && offer.depth == 0 => {
                "it would remove what the explorer did not make"
            }
            _ if !self.bench.target.renews() => {
                "it changes what all tests share, and the target gives no fresh instance"
            }
            _ => return true,
        };
        self.leave_out(&offer.name, reason);
        false
    }

    /// A draft for each write that works, and for each offer that has `made` a thing. Removals come first, so that
    /// the others can clean up.
    pub async fn try_writes(&mut self, made: &[(Offer, Thing)]) -> Result<Vec<Draft>, TargetError> {
        let mut offers = std::mem::take(&mut self.writes);
        let vocabulary = &self.bench.vocabulary;
        offers.sort_by_cached_key(|offer| {
            (
                !offer.deletes(vocabulary),
                !vocabulary.is_unsafe_link(&offer.words()),
                self.world.lineage(offer.labels()).len(),
            )
        });
        (self.report)(Stage::Pass("trying writes", offers.len() + made.len()));
        let (mut offers, mut drafts, mut number) = (VecDeque::from(offers), Vec::new(), 0);
        while let Some(offer) = offers.pop_front() {
            if self.is_out_of_time() || number >= MAX_WRITES {
                self.leave_out(&offer.name, "a limit was reached before its turn");
            } else if self.is_worth_trying(&offer) {
                (self.report)(Stage::Probe(&offer.name));
                number += 1;
                let Some((draft, next)) = Box::pin(self.act(&offer, number)).await? else { continue };
                next.into_iter().for_each(|offer| offers.push_front(offer));
                drafts.push(draft);
            }
        }
        for (offer, thing) in made.iter().filter(|(_, thing)| thing.can_be_copied) {
            (self.report)(Stage::Probe(&offer.name));
            number += 1;
            drafts.extend(self.make_again(offer, thing, number).await);
        }
        Ok(drafts)
    }
}
