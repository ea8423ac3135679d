//! Trying each write on a private copy of the things that it needs.

use std::collections::{BTreeSet, VecDeque};

use yardstick_runtime::TargetError;

use super::adoption::is_fleeting;
use super::attempt::Deed;
use super::draft::Draft;
use super::explorer::Explorer;
use super::labels::{original, relabelled};
use super::offer::{Intent, Offer};
use super::read_back::{Experiment, MAX_READ_BACKS};
use super::releasing::release;
use super::wizards::{branches, is_a_step};
use super::world::Thing;
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::bench::has_rows_of;
use crate::drafting::trying::call::{Call, kind};

/// The most writes that get a test.
const MAX_WRITES: usize = 1500;

/// A write that the app took.
pub(super) struct Tried {
    pub draft: Draft,
    /// The offers that it leads to.
    pub next: Vec<Offer>,
    /// It says little about a thing that is empty.
    pub needs_contents: bool,
    /// It changed nothing, as a form for a report does.
    pub is_idle: bool,
    /// The test of the next form has it among its steps.
    pub is_subsumed: bool,
    /// One of its copies was still there after its clean-up.
    pub lingers: bool,
    /// That copy is of a sort which the app can remove.
    pub is_stuck: bool,
}

impl Explorer<'_> {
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
        draft.read_backs.extend((self.bench.waiting_mails() > 0).then(Call::taking_mail));
        self.clean_up(&draft).await;
        Some(draft)
    }

    /// The thing that `offer` changes, if a test has its own. What follows a write is about the things of that write.
    pub fn subject_of(&self, offer: &Offer) -> Option<&Thing> {
        self.world
            .subject(&offer.address())
            .or_else(|| self.world.subject(offer.calls()).filter(|_| offer.depth > 0))
    }

    /// `draft` as a read of the fullest such thing in the seed, if its `deed` only gave a file. A new copy has
    /// nothing to put in that.
    fn as_a_download(&self, draft: &Draft, deed: &Deed) -> Option<Draft> {
        let is_a_file =
            deed.reply.response()?.headers("content-disposition").any(|it| it.starts_with("attachment"));
        let calls: Vec<_> = deed.calls.iter().map(original).collect();
        let has_one_write = calls.iter().rev().skip(1).all(|call| {
            call.method() == Some("get") && call.symbols().iter().all(|it| !is_fleeting(kind(it)))
        });
        (self.world.is_seed && is_a_file && deed.has_effect == Some(false) && has_one_write).then_some(())?;
        let thing = self.world.only_thing(&calls)?;
        let fullest = &self.world.fullest(thing).label;
        let calls = calls.iter().map(|call| relabelled(call, &thing.label, fullest)).collect();
        let Draft { name, group, number, operation, .. } = draft.clone();
        Some(Draft { name, group, number, operation, calls, ..Draft::default() })
    }

    /// Tries `offer` on the copies with this `number`. `None` if it is refused or left out.
    pub async fn act(&mut self, offer: &Offer, number: usize) -> Result<Option<Tried>, TargetError> {
        let (labels, subject) =
            (self.world.with_relations(offer.labels(), &offer.name), self.subject_of(offer).cloned());
        let mut draft = Draft { is_write: true, needs: labels.clone(), ..self.draft_for(offer, number) };
        let before = self.bench.stored_state().await;
        let Some(copies) = self.set_up(&mut draft, &labels).await else { return Ok(None) };
        let mut watchers = Vec::new();
        for call in self.watchers(offer, &labels).iter().map(|call| copies.apply(call)) {
            watchers.push((call.clone(), self.bench.send(&call).await));
        }
        let (as_offered, offer) =
            (offer, offer.mapped(|call| copies.apply(call), |text| copies.in_text(text)));
        let (label, experiment) =
            (copies.in_text(&self.world.new_label()), Experiment { offer, copies, watchers });
        let mails = self.bench.waiting_mails();
        let Some(mut deed) =
            self.attempt(&experiment.offer, &label).await.filter(|deed| deed.reply.response().is_some())
        else {
            draft.calls = experiment.offer.calls().map(original).collect();
            self.clean_up(&draft).await;
            return Ok(None);
        };
        if !self.is_signed_in(experiment.offer.call.actor()).await {
            self.leave_out(&draft.name, "it ends the suite's own login");
            self.bench.close(&[]).await;
            self.clean_up(&draft).await;
            if !self.is_healthy(None).await {
                self.start_afresh(true).await?;
            }
            return Ok(None);
        }
        let is_a_listed_miss = as_offered.before.is_empty() && deed.has_effect == Some(false);
        if is_a_listed_miss && subject.is_none() && !labels.is_empty() {
            self.leave_out(
                &draft.name,
                "it changed nothing, so its id may be of another sort, and hit any row later",
            );
            self.clean_up(&draft).await;
            return Ok(None);
        }
        let mut next = Vec::new();
        let offspring =
            subject.as_ref().and_then(|_| self.bind_offspring(&experiment.offer, &mut deed, &label, &labels));
        if experiment.offer.call.0.contains_key("click") {
            let snapshot =
                Call::default().having("snapshot", "page").having("as", experiment.offer.call.actor());
            draft.calls = deed.calls.iter().map(original).chain([snapshot]).collect();
        } else {
            self.reopen_forms(as_offered, &deed);
            // The form may have other options now.
            let taken = self.is_a_move(as_offered, &deed).then(|| self.taken.remove(&as_offered.key));
            next = self.read_back(&experiment, &deed, &mut draft).await;
            if let Some(taken) = taken {
                self.taken.insert(as_offered.key.clone(), taken.unwrap_or_default());
                self.add_moves(as_offered, &deed, &mut next);
            }
            next.extend(branches(as_offered, &deed, &next));
            self.look_as_others(&experiment, &deed, subject.as_ref(), &mut next).await;
            if let Some(subject) = subject.as_ref().filter(|_| deed.has_effect != Some(false)) {
                self.sign_in_as(subject, &experiment.copies, &mut draft).await;
            }
        }
        let has_mail = self.bench.waiting_mails() > mails && !draft.is_flow();
        let mailed = if has_mail { self.read_mail(&experiment, &deed, &mut draft).await } else { Vec::new() };
        let is_undone = match &subject {
            Some(subject) => {
                self.look_for_removal(&experiment, &deed, subject, &mut draft).await;
                true
            }
            None => self.undo(&experiment, &deed, &mut draft).await,
        };
        // A test could not put back what two writes in a row change for all.
        next.retain(|_| subject.is_some() || (deed.has_effect == Some(false) && draft.undoing.is_empty()));
        next.extend(mailed);
        self.clean_up(&Draft { undoing: offspring.clone().unwrap_or_default(), ..draft.clone() }).await;
        let after = self.bench.stored_state().await;
        let left = self.bench.changes(&before, &after);
        let sorts = self.note_what_lingers(&draft, &left);
        let (lingers, is_stuck) = (!sorts.is_empty(), sorts.iter().any(|sort| self.world.can_remove(sort)));
        let is_undone = is_undone
            && match subject {
                Some(_) => !as_offered.has_ticked_rows || left.iter().all(|it| has_rows_of(&left, it)),
                // The tests of a given seed may read anything, so the explorer's own reads cannot vouch for them.
                None => self.world.is_seed || left.is_empty(),
            };
        let is_subsumed =
            as_offered.is_a_branch && is_a_step(&deed) && next.iter().any(|it| !it.inputs.is_empty());
        draft.has_offspring = offspring.is_some();
        let needs_contents = draft.has_offspring || as_offered.is_a_shared_link();
        draft.undoing.extend(offspring.unwrap_or_default());
        let is_healthy = self.is_healthy(subject.is_some().then(|| experiment.offer.call.actor())).await;
        if is_healthy && is_undone {
            let draft = self.as_a_download(&draft, &deed).unwrap_or(draft);
            let is_idle = draft.is_write && deed.has_effect == Some(false);
            return Ok(Some(Tried { draft, next, needs_contents, is_idle, is_subsumed, lingers, is_stuck }));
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
            // The seed has taken it, and nothing is known that would remove what it makes.
            _ if offer.intent == Intent::Make && offer.depth == 0 => return false,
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
        let mut stuck = BTreeSet::new();
        while let Some(mut offer) = offers.pop_front() {
            if offer.intent == Intent::Change && offer.depth == 0 && !self.is_out_of_time() {
                self.suggest_a_person(&mut offer.inputs, offer.before.last());
                offer = self.with_two_rows(offer).await?;
            }
            if let Some(limit) = self.limit_reached(number, MAX_WRITES, "writes") {
                self.leave_out(&offer.name, &limit);
            } else if self.is_worth_trying(&offer) {
                (self.report)(Stage::Probe(&offer.name));
                let Some(Tried { draft, next, is_subsumed, is_stuck, .. }) =
                    self.act_with_contents(&offer, &mut number).await?
                else {
                    continue;
                };
                // What follows would meet the thing that is left, and might take it for its own.
                if is_stuck && (offer.depth > 0 || !next.is_empty()) {
                    self.start_afresh(true).await?;
                }
                stuck.extend((is_stuck && !is_subsumed).then_some(drafts.len()));
                next.into_iter().for_each(|offer| offers.push_front(offer));
                let is_chained = offer.intent == Intent::Make && offer.depth > 0 && !offer.is_a_branch;
                self.chains.extend(is_chained.then(|| Offer { contents: draft.needs.clone(), ..offer }));
                drafts.extend((!is_subsumed).then_some(draft));
            }
        }
        release(&mut drafts, &stuck);
        for (offer, Thing { label, .. }) in made {
            let Some(thing) = self.world.thing(label).filter(|it| it.can_be_copied).cloned() else {
                continue;
            };
            (self.report)(Stage::Probe(&offer.name));
            number += 1;
            drafts.extend(self.make_again(offer, &thing, number).await);
        }
        Ok(drafts)
    }
}
