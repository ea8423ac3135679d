//! One new sequence in the making. Each step is tried on the legacy app, whose reply decides what can follow.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::callers::as_identity;
use super::catalog::Catalog;
use super::draft::named;
use super::marks::is_free_text;
use super::renaming::{Renaming, suffixed};
use super::subject::Subject;
use super::submitting::FormPages;
use super::trace::Move;
use super::twin::Twin;
use super::twists::{Twist, Twisted, fresh_word};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::sequence::{Departure, Link, Sequence};

/// Among how many of the reads that are nearest to a write one is chosen, and how many are.
const NEAR_READS: usize = 8;
const READS_AFTER_A_WRITE: usize = 2;
/// The numbers that are spelled with three letters.
const TAGS: std::ops::Range<usize> = 676..17_576;

pub(super) struct Walk<'w, 's> {
    pub bench: &'w mut Bench<'s>,
    pub catalog: &'w Catalog,
    pub random: &'w mut Rng,
    /// Gives the suite's texts values that no test has. It is applied last, so all else goes by the suite's own.
    fresh: Renaming,
    sequence: Sequence,
    pages: FormPages,
    /// The symbols and names of the things that it has made, the latest last.
    pub own: Vec<String>,
    /// It has deleted a thing. An app may give that id to the next one, or not, so nothing is made after that.
    has_deleted: bool,
    /// A write may have done anything, so no step can follow.
    pub is_over: bool,
    /// It makes one thing after another, each with a name of its own and with no look at it.
    pub is_making_rows: bool,
}

/// Gives each name and text in the suite's tests a further word.
fn fresh_texts(catalog: &Catalog, random: &mut Rng) -> Renaming {
    let writes = catalog.traces.iter().flat_map(|trace| &trace.moves).filter(|it| it.is_write);
    let slots = writes.flat_map(|it| it.call.slots()).filter(|it| is_free_text(it, &catalog.vocabulary));
    let texts: BTreeSet<_> = slots.map(|slot| slot.text()).chain(catalog.names.iter().cloned()).collect();
    let is_free = |text: &String| {
        !text.trim().is_empty() && !catalog.seed_names.contains(text) && !catalog.cast.is_person(text)
    };
    let (word, mut renaming) = (fresh_word(4, random), Renaming::default());
    renaming
        .texts
        .extend(texts.into_iter().filter(is_free).map(|text| (text.clone(), suffixed(&text, &word))));
    renaming
}

/// What stands for the operation of a step that is no request, such as `table tasks` or `sql`.
fn kind_of(call: &Call) -> String {
    let Some((verb, subject)) = call.0.iter().next() else { return String::new() };
    subject.as_str().filter(|it| !it.contains(' ')).map_or(verb.clone(), |it| format!("{verb} {it}"))
}

impl<'w, 's> Walk<'w, 's> {
    /// A walk with no steps. With `is_fresh`, it gives things other names than the suite does.
    pub fn new(bench: &'w mut Bench<'s>, catalog: &'w Catalog, random: &'w mut Rng, is_fresh: bool) -> Self {
        let fresh = if is_fresh { fresh_texts(catalog, random) } else { Renaming::default() };
        let (sequence, pages, own, has_deleted, is_over, is_making_rows) = Default::default();
        Walk { bench, catalog, random, fresh, sequence, pages, own, has_deleted, is_over, is_making_rows }
    }

    pub fn len(&self) -> usize {
        self.sequence.links.len()
    }

    /// The operation of the latest write.
    pub fn latest_write(&self) -> Option<String> {
        self.sequence.links.iter().rfind(|link| link.is_write).map(|link| link.operation.clone())
    }

    fn can_send(&self, call: &Call) -> bool {
        call.symbols()
            .iter()
            .all(|it| self.sequence.own_symbols.contains(it) || self.catalog.is_global(call, it))
    }

    /// Sends a step, and adds it if a test could hold it.
    async fn send(&mut self, twisted: Twisted, is_write: bool, source: &str) -> Option<Reply> {
        let mut call = self.pages.note(&self.fresh.apply(&twisted.call), &self.catalog.vocabulary);
        if let Some((page, submit)) = self.pages.submission(&call) {
            if self.sequence.links.last().is_none_or(|link| link.call.bare() != page) {
                Box::pin(self.send_plain(page, false, source)).await?;
            }
            call = submit;
        }
        if self.is_over || !self.can_send(&call) {
            return None;
        }
        let reply = self.bench.send(&call).await;
        let has_not_bound = reply.failed && reply.status != 0 && call.binds().next().is_some();
        let is_a_hole = twisted.is_illicit && reply.is_accepted;
        if reply.is_crash() || is_a_hole || (reply.failed && !has_not_bound) {
            self.is_over |= is_write && (reply.status != 0 || reply.is_unanswered);
            return None;
        } else if has_not_bound {
            call = call.lacking(&["bind", "until", "each", "pages"]);
        }
        self.sequence.own_symbols.extend(call.binds().cloned());
        if reply.is_accepted {
            self.own.extend(self.catalog.made(&twisted.call));
            self.has_deleted |= self.catalog.is_delete(&twisted.call);
        }
        let asked = twisted.departure.as_ref().map_or(&twisted.call, |it| &it.plain);
        let operation = asked.operation(&self.catalog.names).unwrap_or_else(|| kind_of(asked));
        if let Some(Departure { challenge, manner, .. }) = &twisted.departure {
            call = named(&call, *challenge, &operation, manner);
        }
        let plain = |it: Departure| {
            let plain = self.fresh.apply(&it.plain);
            Departure { plain: self.pages.submission(&plain).map_or(plain, |(_, submit)| submit), ..it }
        };
        self.sequence.links.push(Link {
            operation,
            departure: twisted.departure.map(plain),
            source: source.to_owned(),
            status: Value::Null,
            is_write,
            call,
        });
        Some(reply)
    }

    async fn send_plain(&mut self, call: Call, is_write: bool, source: &str) -> Option<Reply> {
        self.send(Twisted { call, departure: None, is_illicit: false }, is_write, source).await
    }

    /// Sends `moves` of the test `source`, whose clean-up is `finally`.
    pub async fn follow(&mut self, moves: Vec<&Move>, finally: &[Call], source: &str) {
        self.sequence.cleanup.extend_from_slice(finally);
        for moved in moves {
            let reply = self.send_plain(moved.call.clone(), moved.is_write, source).await;
            // A test with no clean-up may remove its things by later steps, which a sequence need not have.
            if moved.is_write && finally.is_empty() && reply.is_some_and(|it| it.is_accepted) {
                let removers = moved.call.binds().filter_map(|symbol| self.catalog.remover(symbol));
                self.sequence.cleanup.splice(..0, removers);
            }
        }
    }

    /// Makes as much of `twin` as can be made and removed again, and gives that. Where a copy cannot, the original
    /// stands in for it, so that the copies below it are still made.
    pub async fn raise(&mut self, mut twin: Twin, source: &str) -> Twin {
        let (catalog, mut index, mut originals) = (self.catalog, 0, Renaming::default());
        let removed: BTreeSet<_> = twin.cleanup.iter().flat_map(Call::symbols).collect();
        while let Some(call) = twin.calls.get(index).map(|call| originals.apply(call)) {
            let is_write = !call.looks_like_a_read(&catalog.vocabulary);
            let is_below = call.symbols().iter().any(|it| self.sequence.own_symbols.contains(it));
            let stays = call.binds().next().is_some() && !call.binds().any(|it| removed.contains(it));
            let may_send = !is_write || !stays || is_below || catalog.is_untidy();
            if may_send
                && self.send_plain(call.clone(), is_write, source).await.is_some_and(|it| it.is_accepted)
            {
                index += 1;
                let removers =
                    call.binds().filter(|_| is_write && stays).filter_map(|it| catalog.remover(it));
                self.sequence.cleanup.splice(..0, removers);
                continue;
            }
            let lost = twin.renaming.symbols.iter().filter(|(_, new)| call.binds().any(|it| it == *new));
            originals.symbols.extend(lost.map(|(old, new)| (new.clone(), old.clone())));
            twin.forget(index);
        }
        let own = twin.cleanup.iter().filter(|call| twin.is_needed_by(call) && self.can_send(call));
        let own: Vec<_> = own.cloned().collect();
        self.sequence.cleanup.splice(..0, own);
        twin
    }

    /// What makes `subject` be about some of the walk's own things. `None` if it needs a thing that is not there,
    /// or would change one that other tests need.
    pub fn aim(&mut self, subject: &Subject) -> Option<Renaming> {
        let (catalog, mut own) = (self.catalog, self.own.clone());
        own.reverse();
        if self.random.u8(..3) == 0 {
            self.random.shuffle(&mut own);
        }
        let aim = catalog.retargeting(&subject.call, &own)?;
        let is_about_its_own = catalog.handles(&aim.apply(&subject.call)).iter().any(|it| own.contains(it));
        let leaves_no_more =
            !subject.undo.is_empty() || (subject.binds().next().is_some() && catalog.is_untidy());
        (!subject.is_write || is_about_its_own || leaves_no_more).then_some(aim)
    }

    /// Sends `subject` with a `twist`. If that changes something, reads that may show it follow.
    pub async fn act(
        &mut self,
        subject: &Subject,
        source: &str,
        twist: &Twist,
        aim: &Renaming,
    ) -> Option<Reply> {
        if self.has_deleted && subject.binds().next().is_some() {
            return None;
        }
        let mut twisted = twist.apply(self.catalog, &aim.apply(&subject.call), self.random)?;
        let needs_new_names = self.is_making_rows || !self.fresh.texts.is_empty();
        let apart = subject.apart(&twisted.call, self.random.usize(TAGS), needs_new_names);
        twisted.call = apart.apply(&twisted.call);
        twisted.departure.iter_mut().for_each(|it| it.plain = apart.apply(&it.plain));
        let reply = self.send(twisted, subject.is_write, source).await?;
        if !subject.is_write {
            return Some(reply);
        }
        let aimed = |calls: &[Call]| aim.apply_all(&apart.apply_all(calls));
        if reply.is_accepted {
            self.sequence.cleanup.splice(..0, aimed(&subject.undo));
            let reads = if self.is_making_rows { Vec::new() } else { aimed(&subject.reads) };
            for call in [aimed(&subject.finders), aimed(&subject.messages), reads].concat() {
                let is_write = !call.looks_like_a_read(&self.catalog.vocabulary);
                self.send_plain(call, is_write, source).await;
            }
        }
        // A refusal must change nothing.
        if !self.is_making_rows && (reply.is_accepted || self.random.u8(..3) == 0) {
            self.look_around(subject, source).await;
        }
        Some(reply)
    }

    async fn look_around(&mut self, subject: &Subject, source: &str) {
        let own: Vec<_> = self.own.iter().rev().cloned().collect();
        let near = self.catalog.reads_near(&subject.name, &own).into_iter().take(NEAR_READS);
        let mut reads: Vec<_> = near.map(|(_, call)| call).chain(subject.tables.iter().cloned()).collect();
        self.random.shuffle(&mut reads);
        for call in reads.into_iter().take(READS_AFTER_A_WRITE) {
            self.send_plain(call, false, source).await;
        }
    }

    /// Sends a step of the clean-up, and gives it as somebody sends it who has the right.
    async fn undo(&mut self, call: Call, first_choice: &str) -> Call {
        if ![401, 403].contains(&self.bench.send(&call).await.status) {
            return call;
        }
        let cast = &self.catalog.cast;
        let mut others: Vec<_> =
            cast.peers(cast.has_login(call.actor())).filter(|it| *it != call.actor()).collect();
        others.sort_by_key(|identity| *identity != first_choice);
        for identity in others {
            let other = as_identity(self.catalog, &call, identity);
            if self.bench.send(&other).await.is_accepted {
                return other;
            }
        }
        call
    }

    /// Cleans up, and gives the sequence. `first_choice` removes a thing that has passed to another owner.
    pub async fn end(mut self, first_choice: &str) -> Sequence {
        let mut done = Vec::new();
        for call in self.fresh.apply_all(&std::mem::take(&mut self.sequence.cleanup)) {
            if self.can_send(&call) && !done.contains(&call) {
                done.push(call.clone());
                self.sequence.own_symbols.extend(call.binds().cloned());
                let sent = self.undo(call, first_choice).await;
                self.sequence.cleanup.push(sent);
            }
        }
        self.bench.close(&[]).await;
        self.sequence
    }
}
