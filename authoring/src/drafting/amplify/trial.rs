//! Challenging one operation in its scene, and sorting the attempts by what they did.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::{Attempt, as_identity, forgery, who, whose};
use super::call::Call;
use super::cast::person;
use super::draft::{Check, Concern, Harvest, named};
use super::marks::{is_unescaped, searching_for_marks, shows_a_mark};
use super::options::AmplifyError;
use super::reply::Reply;
use super::set::Set;
use super::subject::Subject;
use super::values::{Edit, edited, edits};

/// How many reads are looked at for one that shows an operation's effect.
const MAX_CANDIDATES: usize = 12;
/// How many reads are searched for an operation's marked text, and how many of those that show it are kept.
const MAX_SEARCHED: usize = 30;
const MAX_SHOWINGS: usize = 4;
/// How many attempts with odd values are kept for a read, and for a write that refuses them.
const MAX_ODD_READS: usize = 3;
const MAX_ODD_REFUSALS: usize = 20;
/// How many tests an operation gets whose every success needs a set-up of its own.
const MAX_SINGLE_TESTS: usize = 3;

/// What an operation does when it is sent as its test sends it.
#[derive(Clone, Debug, Default)]
pub(super) struct Control {
    pub outcome: String,
    digest: u64,
    /// A read that shows its effect, and works without it too.
    pub watcher: Option<Call>,
    /// A read of the thing that it makes.
    viewer: Option<Call>,
    /// It works once in a set-up.
    is_single: bool,
    needs_new_names: bool,
    /// The clean-up undoes it.
    pub is_contained: bool,
}

/// An attempt that has been made.
pub(super) struct Tried {
    pub check: Check,
    pub reply: Reply,
    pub has_effect: bool,
}

/// The attempts at one operation that are worth a place in a test.
#[derive(Debug, Default)]
pub(super) struct Sorted {
    /// Those that change nothing, with a read that says so.
    pub quiet: Vec<Check>,
    /// Those that can follow each other in one set-up.
    pub chain: Vec<Check>,
    /// Those that each need a set-up of their own.
    pub single: Vec<Check>,
}

pub(super) struct Trial<'t, 'a, 's> {
    pub set: &'t mut Set<'a, 's>,
    pub subject: &'t Subject,
    pub control: Control,
    pub harvest: &'t mut Harvest,
}

impl Trial<'_, '_, '_> {
    /// Sends the operation as it is, to learn its [`Control`]. False if it does not work here.
    pub async fn calibrate(&mut self) -> Result<bool, AmplifyError> {
        let (subject, catalog) = (self.subject, self.set.catalog);
        if !self.set.raise(false).await? {
            return Ok(false);
        }
        let own: Vec<_> =
            catalog.handles(&subject.call).into_iter().rev().chain(self.set.scene.own(catalog)).collect();
        let near = catalog.reads_near(&subject.name, &own).into_iter().map(|(_, call)| call);
        let written = subject
            .reads
            .iter()
            .filter(|call| call.symbols().iter().all(|it| own.contains(it) || catalog.is_global(call, it)));
        let candidates = written.cloned().chain(near).filter(|_| subject.is_write).take(MAX_CANDIDATES);
        let mut earlier = Vec::new();
        for call in candidates.collect::<Vec<_>>() {
            earlier.push((self.set.send(&call).await, call));
        }
        let reply = self.set.send(&subject.call).await;
        self.control = Control {
            digest: reply.digest(),
            outcome: reply.outcome,
            is_contained: true,
            ..Control::default()
        };
        if !subject.is_write || !reply.is_accepted {
            return Ok(reply.is_accepted);
        }
        self.set.is_touched = true;
        for finder in &subject.finders {
            self.set.send(finder).await;
        }
        self.set.pending.extend(subject.undo.iter().rev().cloned());
        self.choose_reads(earlier, &own).await;
        self.repeat().await;
        self.control.is_contained = self.set.strike().await;
        Ok(true)
    }

    /// Picks the reads that show most of what was sent, at the least cost.
    async fn choose_reads(&mut self, earlier: Vec<(Reply, Call)>, own: &[String]) {
        let (subject, catalog) = (self.subject, self.set.catalog);
        let slots = subject.call.slots();
        let merit = |call: &Call, reply: &Reply| {
            let text = reply.text();
            let shown = slots.iter().filter(|it| {
                it.is_in_body()
                    && (text.contains(&format!("\"{}\"", it.name))
                        || (it.text().len() > 3 && text.contains(&it.text())))
            });
            (call.is_request(), shown.count(), !reply.is_page(), std::cmp::Reverse(text.len() / 2000))
        };
        let mut best = None;
        for (before, call) in earlier.into_iter().filter(|(before, _)| before.status < 400 && !before.failed)
        {
            let after = self.set.send(&call).await;
            let merit = merit(&call, &after).max(merit(&call, &before));
            if after.digest() != before.digest() && !after.is_crash() && best.is_none_or(|best| merit > best)
            {
                (best, self.control.watcher) = (Some(merit), Some(call));
            }
        }
        let made: Vec<_> = subject.binds().cloned().collect();
        let viewers = catalog.reads_near(&subject.name, &[made.clone(), own.to_vec()].concat());
        let is_viewer = |call: &Call| call.symbols().iter().any(|it| made.contains(it));
        for call in viewers.into_iter().map(|(_, call)| call).filter(is_viewer).take(MAX_CANDIDATES / 3) {
            let reply = self.set.send(&call).await;
            let merit = merit(&call, &reply);
            if reply.is_accepted && best.is_none_or(|best| merit > best) {
                (best, self.control.viewer) = (Some(merit), Some(call));
            }
        }
    }

    /// Finds out whether the operation works again, as it is or under a new name.
    async fn repeat(&mut self) {
        let again = Attempt::new(Challenge::State, "again", self.subject.call.clone());
        self.control.is_single = true;
        for needs_new_names in [false, true] {
            if self.set.catalog.is_delete(&again.call) || (needs_new_names && self.subject.names.is_empty()) {
                return;
            }
            self.control.needs_new_names = needs_new_names;
            if self.make(&again).await.is_some_and(|tried| {
                self.is_success(&tried.reply)
                    && (tried.has_effect
                        || self.subject.names.is_empty()
                        || self.set.catalog.vocabulary.is_update(&self.subject.name))
            }) {
                self.control.is_single = false;
                return;
            }
        }
        (self.control.needs_new_names, self.control.is_single) =
            (false, self.subject.names.is_empty() || !self.subject.undo.is_empty());
    }

    fn is_success(&self, reply: &Reply) -> bool {
        reply.is_accepted && reply.outcome == self.control.outcome
    }

    /// Makes `attempt` in the set as it stands. `None` if it cannot be sent, or crashes the app.
    pub async fn make(&mut self, attempt: &Attempt) -> Option<Tried> {
        let subject = self.subject;
        let apart = subject.apart(&attempt.call, self.set.number(), self.control.needs_new_names);
        let call = named(&apart.apply(&attempt.call), attempt.challenge, &subject.name, &attempt.manner);
        for call in &attempt.before {
            self.set.send(call).await.is_accepted.then_some(())?;
        }
        let sees_stores = subject.is_write && self.set.bench.sees_stores();
        let before = if sees_stores { self.set.bench.stored_state().await } else { Default::default() };
        let reply = self.set.send(&call).await;
        let has_effect = if sees_stores {
            let after = self.set.bench.stored_state().await;
            !self.set.bench.changes(&before, &after).is_empty()
        } else {
            subject.is_write && self.is_success(&reply)
        };
        let mut check = Check::of(attempt.before.iter().cloned());
        self.set.is_touched |= has_effect;
        let mut is_found = has_effect && !reply.failed;
        check.calls.push(if is_found { call } else { call.lacking(&["bind", "until"]) });
        for finder in apart.apply_all(&subject.finders) {
            is_found = is_found && !self.set.send(&finder).await.failed;
            check.calls.extend(is_found.then_some(finder));
        }
        if has_effect {
            check.cleanup = apart.apply_all(&subject.undo);
            self.set.pending.extend(check.cleanup.iter().rev().cloned());
        }
        if has_effect || (self.set.is_touched && self.is_success(&reply)) {
            let viewer = self.control.viewer.as_ref().filter(|_| is_found).map(|viewer| apart.apply(viewer));
            check.calls.extend(viewer.or_else(|| self.control.watcher.clone()));
        }
        if reply.is_crash() {
            self.harvest.note(Concern::Crash, &subject.name, &attempt.manner);
        }
        (reply.status != 0 && !reply.is_crash()).then_some(Tried { check, reply, has_effect })
    }

    /// The read that shows the operation's effect on the twin.
    fn twin_watcher(&self) -> Option<Call> {
        let watcher = self.set.twin.renaming.apply(self.control.watcher.as_ref()?);
        self.set.twin.is_needed_by(&watcher).then_some(watcher)
    }

    /// Makes every attempt. What is the same for all operations of an app is tried only on one that `is_sample`.
    pub async fn run(&mut self, is_sample: bool, random: &mut fastrand::Rng) -> Result<Sorted, AmplifyError> {
        let (subject, mut sorted) = (self.subject, Sorted::default());
        let as_it_is = Attempt::new(Challenge::State, "as its page offers it", subject.call.clone());
        if subject.is_new && !subject.is_write && self.set.raise(false).await? {
            sorted.quiet.extend(self.make(&as_it_is).await.map(|tried| tried.check));
        }
        self.callers(who(self.set, subject, is_sample), &mut sorted).await?;
        for attempt in [forgery(self.set, subject, is_sample), whose(self.set, subject)].concat() {
            match self.make_afresh(&attempt).await? {
                Some(tried) if !tried.has_effect => sorted.quiet.push(tried.check),
                Some(tried) if attempt.challenge == Challenge::Whose => self.keep(tried.check, &mut sorted),
                _ => {}
            }
        }
        if self.control.is_contained {
            self.twice(&mut sorted).await?;
            self.odd_values(&mut sorted, random).await?;
            self.text(&mut sorted).await?;
        }
        if subject.is_write && !sorted.quiet.is_empty() {
            let needs_twin =
                sorted.quiet.iter().flat_map(|it| &it.calls).any(|call| self.set.twin.is_needed_by(call));
            let watchers =
                self.control.watcher.clone().into_iter().chain(self.twin_watcher().filter(|_| needs_twin));
            sorted.quiet.extend(watchers.map(|watcher| Check::of([watcher])));
        }
        sorted.single.truncate(MAX_SINGLE_TESTS);
        Ok(sorted)
    }

    fn keep(&self, check: Check, sorted: &mut Sorted) {
        if self.control.is_single { sorted.single.push(check) } else { sorted.chain.push(check) }
    }

    /// Makes `attempt` in an untouched set. `None` also if the clean-up does not undo it.
    async fn make_afresh(&mut self, attempt: &Attempt) -> Result<Option<Tried>, AmplifyError> {
        let needs_twin = self.set.twin.is_needed_by(&attempt.call);
        if !self.set.raise(needs_twin).await? {
            return Ok(None);
        }
        let Some(mut tried) = self.make(attempt).await else { return Ok(None) };
        if !tried.has_effect {
            return Ok(Some(tried));
        }
        tried.check.calls.extend(self.twin_watcher().filter(|_| needs_twin));
        if attempt.is_illicit && tried.reply.is_accepted {
            let concern =
                if attempt.challenge == Challenge::Forgery { Concern::Forged } else { Concern::LetIn };
            self.harvest.note(concern, &self.subject.name, &attempt.manner);
        }
        // What another caller has made, perhaps only that caller can remove.
        let is_foreign = attempt.call.actor() != self.subject.call.actor() && !attempt.is_illicit;
        for call in tried.check.cleanup.iter_mut().filter(|_| is_foreign) {
            let theirs = as_identity(self.set.catalog, call, attempt.call.actor());
            if !self.set.send(call).await.is_accepted && self.set.send(&theirs).await.is_accepted {
                *call = theirs;
            }
        }
        Ok(self.set.strike().await.then_some(tried))
    }

    /// Keeps every refusal, and of those who get through, the ones that the suite shows to do least.
    async fn callers(&mut self, attempts: Vec<Attempt>, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        let (cast, mut done, mut admitted) = (&self.set.catalog.cast, BTreeSet::new(), Vec::new());
        for attempt in attempts {
            // Somebody who has no account may do anything or nothing, and may leave a mess when it is anything.
            let is_account = attempt.is_illicit || cast.symbol_of(person(attempt.call.actor())).is_some();
            let is_wanted =
                is_account || self.set.catalog.people.iter().all(|name| cast.symbol_of(name).is_none());
            if done.contains(&attempt.manner)
                || (!is_wanted && self.subject.is_write && !self.control.is_contained)
            {
                continue;
            }
            let Some(tried) = self.make_afresh(&attempt).await? else { continue };
            done.insert(attempt.manner);
            if !tried.has_effect && (self.subject.is_write || !self.is_success(&tried.reply)) {
                sorted.quiet.push(tried.check);
            } else if is_wanted {
                admitted.push(tried);
            }
        }
        let least = admitted.pop();
        // A read may show each caller something else.
        let differs = |tried: &Tried| !tried.reply.is_page() && tried.reply.digest() != self.control.digest;
        let mut digests: BTreeSet<_> = least.iter().map(|tried| tried.reply.digest()).collect();
        admitted
            .retain(|tried| !self.subject.is_write && differs(tried) && digests.insert(tried.reply.digest()));
        for tried in admitted.into_iter().chain(least) {
            if tried.has_effect { self.keep(tried.check, sorted) } else { sorted.quiet.push(tried.check) }
        }
        Ok(())
    }

    /// The operation, and then the same again: a duplicate, a second closing, or the removal of what is gone.
    async fn twice(&mut self, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        if !self.subject.is_write || !self.set.raise(false).await? {
            return Ok(());
        }
        let (needs_new_names, mut both) =
            (std::mem::take(&mut self.control.needs_new_names), Check::default());
        for manner in ["once", "a second time"] {
            let Some(tried) =
                self.make(&Attempt::new(Challenge::State, manner, self.subject.call.clone())).await
            else {
                break;
            };
            let is_unread = !tried.has_effect && !self.is_success(&tried.reply);
            both.calls.extend(
                tried.check.calls.into_iter().chain(self.control.watcher.clone().filter(|_| is_unread)),
            );
            both.cleanup.extend(tried.check.cleanup);
        }
        self.control.needs_new_names = needs_new_names;
        if self.control.is_single {
            sorted.single.insert(0, both)
        } else {
            sorted.chain.insert(0, both)
        }
        Ok(())
    }

    async fn edit(&mut self, word: &str, edits: &[&Edit]) -> Result<Option<Tried>, AmplifyError> {
        if self.control.is_single && !self.set.raise(false).await? {
            return Ok(None);
        }
        let titles: Vec<_> = edits.iter().map(|edit| edit.slot.title()).collect();
        let fields = if titles.len() > 3 { format!("{} fields", titles.len()) } else { titles.join(", ") };
        let call = edited(&self.subject.call, edits.iter().copied());
        Ok(self.make(&Attempt::new(Challenge::Values, format!("with {fields} {word}"), call)).await)
    }

    /// Tries odd values field by field. Those that the app takes are then sent together, to need one read.
    async fn odd_values(
        &mut self,
        sorted: &mut Sorted,
        random: &mut fastrand::Rng,
    ) -> Result<(), AmplifyError> {
        let (mut refusals, mut seen) = (Vec::new(), BTreeSet::from([self.control.digest]));
        for (word, edits) in edits(self.set.catalog, self.subject) {
            let mut taken = Vec::new();
            for edit in &edits {
                let Some(tried) = self.edit(&word, &[edit]).await? else { continue };
                let is_new = seen.insert(tried.reply.digest());
                if self.subject.is_write && (tried.has_effect || self.is_success(&tried.reply)) {
                    taken.push((edit, tried));
                } else if self.subject.is_write || is_new {
                    // What is checked on purpose comes first: a reply of its own, and no mere complaint of a type.
                    let is_plain =
                        edit.slot.is_literal() && edit.value.as_ref().is_some_and(|it| !it.is_array());
                    refusals.push(((!is_plain, !is_new, random.u32(..)), refusals.len(), tried.check));
                }
            }
            let edits: Vec<_> = taken.iter().map(|(edit, _)| *edit).collect();
            let together = if edits.len() > 1 { self.edit(&word, &edits).await? } else { None };
            let together = together.filter(|tried| tried.has_effect || self.is_success(&tried.reply));
            if let Some(tried) = together.or_else(|| taken.pop().map(|(_, tried)| tried)) {
                self.keep(tried.check, sorted);
            }
        }
        refusals.sort_by_key(|(rank, ..)| *rank);
        refusals.truncate(if self.subject.is_write { MAX_ODD_REFUSALS } else { MAX_ODD_READS });
        refusals.sort_by_key(|(_, order, _)| *order);
        sorted.quiet.extend(refusals.into_iter().map(|(.., check)| check));
        Ok(())
    }

    /// Sends marked text, and follows it to the reads that show it.
    async fn text(&mut self, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        let (subject, catalog) = (self.subject, self.set.catalog);
        for call in subject.marked(&catalog.vocabulary) {
            if !self.set.raise(false).await? {
                break;
            }
            let Some(mut tried) = self.make(&Attempt::new(Challenge::Text, "with marked text", call)).await
            else {
                continue;
            };
            if is_unescaped(&tried.reply) {
                self.harvest.note(Concern::Unescaped, &subject.name, "with marked text");
            }
            if !tried.has_effect {
                // A form that comes back with an error shows the text too.
                if shows_a_mark(&tried.reply) || !subject.is_write {
                    sorted.quiet.push(tried.check);
                }
                if subject.is_write { continue } else { break }
            }
            let mut with_messages = tried.check.clone();
            for message in &subject.messages {
                let reply = self.set.send(message).await;
                with_messages.calls.extend((!reply.failed && shows_a_mark(&reply)).then(|| message.clone()));
            }
            // In a test of its own, the messages of no other attempt come before its own.
            if with_messages.calls.len() > tried.check.calls.len() {
                sorted.single.insert(0, with_messages);
            }
            let made = tried.check.calls.iter().flat_map(Call::binds).cloned();
            let own: Vec<_> =
                made.chain(catalog.handles(&subject.call)).chain(self.set.scene.own(catalog)).collect();
            let mut showings = Vec::new();
            for (name, read) in catalog.reads_near(&subject.name, &own).into_iter().take(MAX_SEARCHED) {
                let read = searching_for_marks(&read, &catalog.vocabulary);
                let reply = self.set.send(&read).await;
                let manner = format!("after {} with marked text", subject.name);
                if is_unescaped(&reply) {
                    self.harvest.note(Concern::Unescaped, name, &manner);
                }
                if reply.is_accepted && shows_a_mark(&reply) && read.method().is_some() {
                    showings.push(named(&read, Challenge::Text, name, &manner));
                }
            }
            tried.check.calls.extend(showings.into_iter().take(MAX_SHOWINGS));
            if self.control.is_single {
                sorted.single.insert(0, tried.check)
            } else {
                sorted.chain.push(tried.check)
            }
            break;
        }
        Ok(())
    }
}
