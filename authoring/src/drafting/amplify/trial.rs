//! Challenging one operation in its scene, and sorting the attempts by what they did.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::{Attempt, forgery, who, whose};
use super::callers::as_identity;
use super::control::Control;
use super::draft::{Check, Concern, Expected, Harvest, named};
use super::marks::{is_unescaped, searching_for_marks, shows_a_mark};
use super::options::AmplifyError;
use super::set::Set;
use super::spans::postponed;
use super::subject::Subject;
use crate::drafting::trying::call::{Call, person};
use crate::drafting::trying::reply::Reply;

/// How many reads are searched for an operation's marked text, and how many of those that show it are kept.
const MAX_SEARCHED: usize = 16;
const MAX_SHOWINGS: usize = 3;
/// How many instances the forgeries of one operation, and its attempts on another's things, may spoil.
pub(super) const MAX_SPOILED: usize = 2;
/// How many tests an operation gets whose every success needs a set-up of its own.
const MAX_SINGLE_TESTS: usize = 3;

/// How far apart the dates of two attempts lie, where the app refuses the same twice. Their weekdays stay.
const DAYS_APART: i64 = 7 * 15;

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
    /// Those that need one too, and are kept however many there are: they go up to a limit, or make another choice.
    pub essential: Vec<Check>,
    /// One that takes the messages which it causes.
    pub with_messages: Option<Check>,
}

pub(super) struct Trial<'t, 'a, 's> {
    pub set: &'t mut Set<'a, 's>,
    pub subject: &'t Subject,
    pub control: Control,
    pub harvest: &'t mut Harvest,
}

impl Trial<'_, '_, '_> {
    pub fn is_success(&self, reply: &Reply) -> bool {
        !reply.failed && reply.outcome == self.control.outcome
    }

    /// Makes `attempt` in the set as it stands. `None` if it cannot be sent, or crashes the app.
    pub async fn make(&mut self, attempt: &Attempt) -> Option<Tried> {
        let subject = self.subject;
        let number = self.set.number();
        let apart = subject.apart(&attempt.call, number, self.control.needs_new_names);
        let days = if self.control.needs_new_dates { DAYS_APART * number as i64 } else { 0 };
        let call = named(
            &postponed(&apart.apply(&attempt.call), days),
            attempt.challenge,
            &subject.name,
            &attempt.manner,
        );
        for call in &attempt.before {
            self.set.send(call).await.is_accepted.then_some(())?;
        }
        let (reply, has_effect) = if subject.is_write {
            self.set.watch(&call).await
        } else {
            (self.set.send(&call).await, Some(false))
        };
        let has_effect = has_effect.unwrap_or_else(|| self.is_success(&reply));
        let mut check = Check::of(attempt.before.iter().cloned());
        check.expected = Some(Expected {
            step: check.calls.len(),
            outcome: reply.outcome.clone(),
            is_accepted: reply.is_accepted,
            has_effect,
        });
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
            let read = viewer.or_else(|| self.control.watcher.clone());
            check.calls.extend(read.map_or_else(|| self.control.tables.clone(), |read| vec![read]));
        }
        if reply.is_crash() {
            self.harvest.note(Concern::Crash, &subject.name, &attempt.manner);
        }
        (reply.status != 0 && !reply.is_crash()).then_some(Tried { check, reply, has_effect })
    }

    /// The read that shows the operation's effect on the twin.
    pub fn twin_watcher(&self) -> Option<Call> {
        let watcher = self.set.twin.renaming.apply(self.control.watcher.as_ref()?);
        self.set.twin.is_needed_by(&watcher).then_some(watcher)
    }

    /// Makes every attempt. What is the same for all operations of an app is tried only on one that `is_sample`.
    pub async fn run(&mut self, is_sample: bool, random: &mut fastrand::Rng) -> Result<Sorted, AmplifyError> {
        let (subject, mut sorted) = (self.subject, Sorted::default());
        let as_it_is = Attempt::new(Challenge::State, "as its page offers it", subject.call.clone());
        let admits_another = self.callers(who(self.set, subject, is_sample), &mut sorted).await?;
        let is_shown = admits_another && self.set.scene.setup.is_empty();
        if subject.is_new && !subject.is_write && !is_shown && self.set.raise(false).await? {
            sorted.quiet.extend(self.make(&as_it_is).await.map(|tried| tried.check));
        }
        let spoiled = self.set.spoiled;
        for attempt in [forgery(self.set, subject, is_sample), whose(self.set, subject)].concat() {
            if self.set.spoiled >= spoiled + MAX_SPOILED {
                break;
            }
            match self.make_afresh(&attempt).await? {
                Some(tried) if !tried.has_effect => sorted.quiet.push(tried.check),
                Some(tried) if attempt.challenge == Challenge::Whose => self.keep(tried.check, &mut sorted),
                _ => {}
            }
        }
        if self.control.is_contained {
            self.until_refused(&mut sorted).await?;
            self.twice(&mut sorted).await?;
            self.odd_values(&mut sorted, random).await?;
            self.text(&mut sorted).await?;
            if sorted.chain.len() > 1 {
                sorted.chain.extend(self.control.tables.iter().map(|table| Check::of([table.clone()])));
            }
        } else if subject.binds().next().is_some() && self.set.bench.target.renews() {
            self.refusals(&mut sorted).await?;
        }
        if subject.is_write && !sorted.quiet.is_empty() {
            let needs_twin =
                sorted.quiet.iter().flat_map(|it| &it.calls).any(|call| self.set.twin.is_needed_by(call));
            let watchers =
                self.control.watcher.clone().into_iter().chain(self.twin_watcher().filter(|_| needs_twin));
            let mut reads: Vec<_> = watchers.collect();
            if reads.len() < 1 + usize::from(needs_twin) {
                reads.extend(self.control.tables.clone());
            }
            sorted.quiet.extend(reads.into_iter().map(|read| Check::of([read])));
        }
        sorted.single.truncate(MAX_SINGLE_TESTS);
        Ok(sorted)
    }

    pub fn keep(&self, check: Check, sorted: &mut Sorted) {
        if self.control.is_single { sorted.single.push(check) } else { sorted.chain.push(check) }
    }

    /// Makes `attempt` in an untouched set. `None` also if the clean-up does not undo it.
    pub async fn make_afresh(&mut self, attempt: &Attempt) -> Result<Option<Tried>, AmplifyError> {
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

    /// Keeps every refusal, and of those who get through, the ones that the suite shows to do least. Says whether
    /// anybody did.
    async fn callers(
        &mut self,
        mut attempts: Vec<Attempt>,
        sorted: &mut Sorted,
    ) -> Result<bool, AmplifyError> {
        let (cast, mut done, mut admitted) = (&self.set.catalog.cast, BTreeSet::new(), Vec::new());
        // Whoever gets through then costs a fresh instance, so those with the fewest rights go first.
        let (spoils, spoiled) = (!self.control.is_contained, self.set.spoiled);
        if spoils {
            attempts.reverse();
        }
        for attempt in attempts {
            if spoils && self.set.spoiled > spoiled {
                break;
            }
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
        let is_open = least.is_some();
        // A read may show each caller something else.
        let differs = |tried: &Tried| !tried.reply.is_page() && tried.reply.digest() != self.control.digest;
        let mut digests: BTreeSet<_> = least.iter().map(|tried| tried.reply.digest()).collect();
        admitted
            .retain(|tried| !self.subject.is_write && differs(tried) && digests.insert(tried.reply.digest()));
        for tried in admitted.into_iter().chain(least) {
            if tried.has_effect { self.keep(tried.check, sorted) } else { sorted.quiet.push(tried.check) }
        }
        Ok(is_open)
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
            sorted.with_messages = Some(with_messages).filter(|it| it.calls.len() > tried.check.calls.len());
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
