//! Choosing what a walk does next. It works through every deck before it tries anything a second time.

use std::collections::BTreeSet;

use fastrand::Rng;
use yardstick_inventory::Challenge;

use super::access::{Attempt, Neighbours, with_other_ids};
use super::catalog::Catalog;
use super::deck::{Deck, MANY_ROWS, Theme, deal, decks};
use super::paging::past_the_last_page;
use super::renaming::Renaming;
use super::scene::Scene;
use super::subject::Subject;
use super::twin::Twin;
use super::twists::Twist;
use super::walk::Walk;
use crate::drafting::trying::call::{Call, Slot, person};

/// How many twists the first operation of a sequence gets, and how many of those may change something.
const MAX_TWISTS: usize = 12;
const MAX_CHANGES: usize = 3;
/// How many related reads follow a write, and how many of them also come before it, to fill a cache.
const MAX_READS: usize = 12;
const READS_BEFORE: usize = 4;
/// How many edits follow the making of a thing with an unusual value.
const MAX_EDITS: usize = 2;
/// How many other operations follow the first.
const MAX_FURTHER: usize = 6;
/// No further operation is added to a sequence of so many steps.
const MAX_STEPS: usize = 30;
/// How much likelier than one that repeats itself an operation can become.
const MAX_INTEREST: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    NotSent,
    Refused,
    Read,
    Changed,
}

pub(super) struct Guide {
    decks: Vec<Deck>,
    /// The operations that a sequence may start with.
    own: BTreeSet<String>,
    /// The sorts of reply so far: the operation, the write before it, and what came.
    seen: BTreeSet<(String, Option<String>, String)>,
}

impl Guide {
    /// A guide whose sequences start with the operations whose name `is_mine`.
    pub fn new(catalog: &Catalog, is_mine: impl Fn(&str) -> bool) -> Self {
        let decks = decks(catalog);
        let own = decks.iter().map(|deck| deck.subject.name.clone()).filter(|it| is_mine(it)).collect();
        Guide { decks, own, seen: BTreeSet::new() }
    }

    pub fn is_idle(&self) -> bool {
        self.own.is_empty()
    }

    fn choose(&mut self, catalog: &Catalog, random: &mut Rng) -> Option<(usize, Theme)> {
        if self.decks.iter().all(|deck| deck.due().is_empty()) {
            deal(catalog, &mut self.decks, &|name| self.own.contains(name), random);
        }
        let due = self.decks.iter().enumerate().flat_map(|(number, deck)| {
            deck.due()
                .into_iter()
                .flat_map(move |(theme, weight)| std::iter::repeat_n((number, theme), weight))
        });
        random.choice(due.collect::<Vec<_>>())
    }

    /// Sends the request of the deck with this `number`.
    async fn play(
        &mut self,
        walk: &mut Walk<'_, '_>,
        number: usize,
        twist: &Twist,
        aim: &Renaming,
    ) -> Outcome {
        let (deck, catalog, before) = (&mut self.decks[number], walk.catalog, walk.latest_write());
        let source = &catalog.traces[deck.operation.trace].test;
        let Some(reply) = Box::pin(walk.act(&deck.subject, source, twist, aim)).await else {
            return Outcome::NotSent;
        };
        let said = if reply.is_accepted { reply.outcome.clone() } else { reply.gist().to_string() };
        let is_new = self.seen.insert((deck.subject.name.clone(), before, said));
        deck.interest =
            if is_new { MAX_INTEREST.min(deck.interest + 2) } else { deck.interest.saturating_sub(1) };
        match (reply.is_accepted, deck.subject.is_write) {
            (false, _) => Outcome::Refused,
            (true, false) => Outcome::Read,
            (true, true) => Outcome::Changed,
        }
    }

    /// The same, about the walk's own things.
    async fn play_aimed(&mut self, walk: &mut Walk<'_, '_>, number: usize, twist: &Twist) -> Outcome {
        match walk.aim(&self.decks[number].subject) {
            Some(aim) => self.play(walk, number, twist, &aim).await,
            None => Outcome::NotSent,
        }
    }

    /// Up to `most` of the reads that may show what the deck with this `number` wrote.
    fn related_reads(&self, number: usize, most: usize, random: &mut Rng) -> Vec<usize> {
        let reads = self.decks[number].related.iter().filter(|it| !self.decks[**it].subject.is_write);
        let mut reads: Vec<_> = reads.copied().take(3 * MAX_READS).collect();
        random.shuffle(&mut reads);
        reads.truncate(most);
        reads
    }

    async fn twists(&mut self, walk: &mut Walk<'_, '_>, number: usize) {
        let subject = &self.decks[number].subject;
        let most = if walk.catalog.is_delete(&subject.call) { 1 } else { MAX_CHANGES };
        let (makes, mut changes) = (subject.binds().next().is_some(), 0);
        for _ in 0..MAX_TWISTS {
            if changes == most || walk.is_over {
                break;
            }
            let Some(twist) = self.decks[number].twists.draw(changes == 0) else { break };
            match self.play(walk, number, &twist, &Renaming::default()).await {
                Outcome::Refused if changes > 0 && !makes => self.decks[number].twists.put_back(twist),
                Outcome::Changed => {
                    changes += 1;
                    // Each page and each export escapes text in its own way.
                    let reads = if matches!(twist, Twist::Marked) { MAX_READS } else { 1 };
                    for read in self.related_reads(number, reads, walk.random) {
                        self.play_aimed(walk, read, &Twist::Plain).await;
                    }
                    if makes && matches!(twist, Twist::Odd(..) | Twist::Fresh(_)) {
                        self.edit(walk, number).await;
                    }
                }
                _ => {}
            }
        }
    }

    /// Edits what the deck with this `number` has made. An edit that resets a field shows only on an unusual value.
    async fn edit(&mut self, walk: &mut Walk<'_, '_>, number: usize) {
        let is_an_edit = |other: &usize| {
            let Subject { call, is_write, .. } = &self.decks[*other].subject;
            let has_fields = call.slots().iter().any(Slot::is_in_body);
            *is_write && has_fields && call.binds().next().is_none() && !walk.catalog.is_delete(call)
        };
        let edits = self.decks[number].related.iter().copied().filter(is_an_edit);
        for edit in walk.random.choose_multiple(edits, MAX_EDITS) {
            self.play_aimed(walk, edit, &Twist::Plain).await;
        }
    }

    async fn order(&mut self, walk: &mut Walk<'_, '_>, number: usize) {
        let pile = &mut self.decks[number].reads;
        let reads: Vec<_> = std::iter::from_fn(|| pile.draw(true)).take(MAX_READS).collect();
        for read in reads.iter().take(READS_BEFORE) {
            self.play_aimed(walk, *read, &Twist::Plain).await;
        }
        if self.play(walk, number, &Twist::Plain, &Renaming::default()).await != Outcome::Changed {
            return self.decks[number].give_up();
        }
        for read in reads {
            self.play_aimed(walk, read, &Twist::Plain).await;
        }
        let mut is_untouched = true;
        for _ in 0..MAX_FURTHER {
            let Some(write) = self.decks[number].writes.draw(is_untouched) else { break };
            match self.play_aimed(walk, write, &Twist::Plain).await {
                Outcome::Refused | Outcome::NotSent if !is_untouched => {
                    self.decks[number].writes.put_back(write)
                }
                Outcome::Changed if walk.catalog.is_delete(&self.decks[write].subject.call) => break,
                Outcome::Changed => is_untouched = false,
                _ => {}
            }
        }
    }

    async fn whose(&mut self, walk: &mut Walk<'_, '_>, number: usize, setup: Vec<Call>) {
        let (catalog, deck) = (walk.catalog, &self.decks[number]);
        let (trace, subject) = (&catalog.traces[deck.operation.trace], deck.subject.clone());
        let (group, grants, leftovers) = Default::default();
        let (cleanup, subjects) = (trace.finally.clone(), vec![subject.clone()]);
        let scene = Scene { is_for_states: false, group, setup, grants, cleanup, leftovers, subjects };
        let others: Vec<_> = catalog.people.iter().filter(|it| *it != person(subject.call.actor())).collect();
        let maker = walk.random.choice(others).map(String::as_str);
        let twin = Box::pin(walk.raise(Twin::plan(catalog, &scene, maker), &trace.test)).await;
        let mut attempts = with_other_ids(&Neighbours { catalog, scene: &scene, twin: &twin }, &subject);
        walk.random.shuffle(&mut attempts);
        for attempt in attempts.into_iter().take(MAX_TWISTS) {
            let outcome = self.play(walk, number, &Twist::Given(attempt), &Renaming::default()).await;
            if outcome == Outcome::Changed && catalog.is_delete(&subject.call) {
                break;
            }
        }
    }

    async fn rows(&mut self, walk: &mut Walk<'_, '_>, number: usize, count: usize) {
        let fresh = self.decks[number].all.iter().filter(|it| matches!(it, Twist::Fresh(_)));
        let fresh: Vec<_> = fresh.filter(|_| count < MANY_ROWS).cloned().collect();
        walk.is_making_rows = true;
        for _ in 0..count {
            let twist = walk.random.choice(&fresh).unwrap_or(&Twist::Plain);
            let outcome = self.play(walk, number, twist, &Renaming::default()).await;
            if outcome != Outcome::Changed && matches!(twist, Twist::Plain) {
                break;
            }
        }
        walk.is_making_rows = false;
        for read in self.related_reads(number, MAX_READS, walk.random) {
            let Some(aim) = walk.aim(&self.decks[read].subject) else { continue };
            let call = aim.apply(&self.decks[read].subject.call);
            let is_about_a_row = walk.catalog.handles(&call).iter().any(|it| walk.own.last() == Some(it));
            self.play(walk, read, &Twist::Plain, &aim).await;
            for attempt in
                pages(walk.catalog, &call).into_iter().filter(|_| count == MANY_ROWS && !is_about_a_row)
            {
                self.play(walk, read, &Twist::Given(attempt), &aim).await;
            }
        }
    }

    /// Other operations on the things that the walk has made, in any order.
    async fn stray(&mut self, walk: &mut Walk<'_, '_>) {
        for _ in 0..walk.random.usize(..=MAX_FURTHER) {
            if walk.is_over || walk.len() >= MAX_STEPS {
                break;
            }
            let next = walk.random.usize(..self.decks.len());
            let twist =
                if walk.random.bool() { None } else { walk.random.choice(&self.decks[next].all).cloned() };
            self.play_aimed(walk, next, &twist.unwrap_or(Twist::Plain)).await;
        }
    }

    /// One operation after the steps that its test sends first, in the way of one theme, and then some others.
    pub async fn lead(&mut self, walk: &mut Walk<'_, '_>) {
        let catalog = walk.catalog;
        let Some((first, theme)) = self.choose(catalog, walk.random) else { return };
        self.decks[first].begin(theme);
        let operation = &self.decks[first].operation;
        let trace = &catalog.traces[operation.trace];
        let leading = trace.leading_to(operation.index);
        let setup = leading.iter().map(|it| it.call.clone()).collect();
        walk.follow(leading, &trace.finally, &trace.test).await;
        match theme {
            _ if walk.is_over => self.decks[first].give_up(),
            Theme::Twists => self.twists(walk, first).await,
            Theme::Order => self.order(walk, first).await,
            Theme::Whose => self.whose(walk, first, setup).await,
            Theme::Rows(count) => self.rows(walk, first, count).await,
        }
        self.stray(walk).await;
    }
}

/// The read `call` with the app's own page size, on its first page, on its second and past its last.
fn pages(catalog: &Catalog, call: &Call) -> Vec<Attempt> {
    let paging = call.slots().into_iter().filter(|it| catalog.vocabulary.is_paging(&it.name));
    let first = paging.rev().fold(call.bare(), |call, slot| call.without(&slot).unwrap_or(call));
    let second = first.adding("query", "page", 2).filter(|_| call.method().is_some());
    let far = past_the_last_page(&first);
    let both = [
        ("with more rows than it shows", (first != call.bare()).then_some(first)),
        ("on its second page", second),
    ];
    let attempt = |(manner, call): (&str, Option<Call>)| Some(Attempt::new(Challenge::Rows, manner, call?));
    both.into_iter().filter_map(attempt).chain(far).collect()
}
