//! An endless supply of new sequences for `compare`, which favours the operations that still give new replies.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use fastrand::Rng;
use yardstick_runtime::TargetError;
use yardstick_suite::Suite;

use super::catalog::{Catalog, Operation};
use super::crew::Crew;
use super::learning::learn_from;
use super::options::{AmplifyError, Stage};
use super::renaming::Renaming;
use super::scripts::read;
use super::subject::Subject;
use super::twists::{Twist, twists};
use super::walk::Walk;
use crate::drafting::trying::bench::{Bench, Changes};
use crate::drafting::trying::sequence::Sequence;

/// How many requests with different fields or callers stand for one operation.
const MAX_SHAPES: usize = 4;
/// How many twists the first operation of a sequence gets, and how many of those may change something.
const MAX_TWISTS: usize = 12;
const MAX_CHANGES: usize = 2;
/// How many other operations follow it.
const MAX_FURTHER: usize = 6;
/// No further operation is added to a sequence of so many steps.
const MAX_STEPS: usize = 30;
/// How much likelier than one that repeats itself an operation can become.
const MAX_INTEREST: usize = 8;

/// A request of the suite, with the twists that it is yet to get.
struct Deck {
    operation: Operation,
    subject: Subject,
    all: Vec<Twist>,
    left: Vec<Twist>,
    /// Each twist has been drawn once.
    is_through: bool,
    /// Rises with each reply of a new sort, and falls with any other.
    interest: usize,
}

impl Deck {
    fn weight(&self) -> usize {
        1 + self.interest + if self.is_through { 0 } else { self.left.len() }
    }

    fn draw(&mut self, random: &mut Rng) -> Twist {
        if self.left.is_empty() {
            (self.left, self.is_through) = (self.all.clone(), true);
        }
        self.left.swap_remove(random.usize(..self.left.len()))
    }
}

/// The operations that may be tried, each also in the other shapes in which the suite's tests send it.
fn decks(catalog: &Catalog) -> Vec<Deck> {
    let mut operations = catalog.operations.clone();
    for (trace, moves) in catalog.traces[..catalog.written].iter().map(|it| &it.moves).enumerate() {
        for (index, moved) in moves.iter().enumerate().filter(|(_, it)| it.is_accepted) {
            operations.extend(moved.operation.clone().map(|name| Operation { name, trace, index }));
        }
    }
    let mut shapes = BTreeMap::<_, BTreeSet<_>>::new();
    operations.retain(|operation| {
        let (call, known) =
            (&catalog.moved(operation).call, shapes.entry(operation.name.clone()).or_default());
        let fields: BTreeSet<_> = call.slots().iter().map(|slot| format!("{:?}", slot.place)).collect();
        catalog.reason_to_skip(operation).is_none()
            && known.len() < MAX_SHAPES
            && known.insert((call.actor().to_owned(), fields))
    });
    let deck = |operation: Operation| {
        let subject = Subject::of(catalog, &operation);
        let all = twists(catalog, &subject);
        Deck { left: all.clone(), is_through: false, interest: 0, all, operation, subject }
    };
    operations.into_iter().map(deck).collect()
}

/// What a sequence may leave behind. Where the suite's tests do not clean up, that is all that they change.
fn tolerated(catalog: &Catalog) -> Changes {
    let mut changes = catalog.tolerated(&catalog.traces);
    if catalog.is_untidy() {
        let moves = catalog.traces[..catalog.written].iter().flat_map(|trace| &trace.moves);
        changes.extend(moves.flat_map(|it| &it.changes).cloned());
    }
    changes
}

/// Chooses what a walk does next.
struct Guide {
    decks: Vec<Deck>,
    /// The sorts of reply so far: the operation, the write before it, and what came.
    seen: BTreeSet<(String, Option<String>, String)>,
}

impl Guide {
    fn choose(&self, random: &mut Rng) -> usize {
        let mut rest = random.usize(..self.decks.iter().map(Deck::weight).sum::<usize>());
        let is_reached = |deck: &Deck| rest.checked_sub(deck.weight()).map(|less| rest = less).is_none();
        self.decks.iter().position(is_reached).unwrap_or(0)
    }

    /// Sends the request of the deck with this `number`. Says whether that was a write which the app took.
    async fn play(&mut self, walk: &mut Walk<'_, '_>, number: usize, twist: Twist, aim: &Renaming) -> bool {
        let (deck, catalog, before) = (&mut self.decks[number], walk.catalog, walk.latest_write());
        let source = &catalog.traces[deck.operation.trace].test;
        let Some(reply) = walk.act(&deck.subject, source, &twist, aim).await else { return false };
        let said = if reply.is_accepted { reply.outcome.clone() } else { reply.gist().to_string() };
        let is_new = self.seen.insert((deck.subject.name.clone(), before, said));
        deck.interest =
            if is_new { MAX_INTEREST.min(deck.interest + 2) } else { deck.interest.saturating_sub(1) };
        reply.is_accepted && deck.subject.is_write
    }

    /// One operation after the steps that its test sends first, and then others on the things that those made.
    async fn lead(&mut self, walk: &mut Walk<'_, '_>) {
        let first = self.choose(walk.random);
        let (catalog, index) = (walk.catalog, self.decks[first].operation.index);
        let trace = &catalog.traces[self.decks[first].operation.trace];
        walk.follow(trace.leading_to(index), &trace.finally, &trace.test).await;
        let mut changes = if catalog.is_delete(&self.decks[first].subject.call) { 1 } else { MAX_CHANGES };
        for _ in 0..MAX_TWISTS.min(self.decks[first].all.len()) {
            if changes == 0 || walk.is_over {
                break;
            }
            let twist = self.decks[first].draw(walk.random);
            changes -= usize::from(self.play(walk, first, twist, &Renaming::default()).await);
        }
        for _ in 0..walk.random.usize(..=MAX_FURTHER) {
            // Half are chosen evenly, so that an operation with few twists also comes after every other.
            let next = if walk.random.bool() {
                self.choose(walk.random)
            } else {
                walk.random.usize(..self.decks.len())
            };
            if walk.is_over || walk.len() >= MAX_STEPS {
                break;
            } else if let Some(aim) = walk.aim(&self.decks[next].subject) {
                let twist =
                    if walk.random.bool() { Twist::Plain } else { self.decks[next].draw(walk.random) };
                self.play(walk, next, twist, &aim).await;
            }
        }
    }
}

pub(crate) struct Wanderer<'s> {
    pub bench: Bench<'s>,
    /// How many tests were not learned before the time for that was up.
    pub unlearned: usize,
    catalog: Catalog,
    guide: Guide,
    random: Rng,
    /// What a sequence may leave behind, as the suite's own tests do.
    tolerated: Changes,
    default_identity: String,
    /// The tests that are yet to be told again, by their traces, and whether with fresh texts.
    retellings: Vec<(usize, bool)>,
}

impl<'s> Wanderer<'s> {
    /// Learns the operations of the tests whose id `is_chosen`, by running them on `bench` until the `deadline`.
    pub async fn learn(
        suite: &Suite,
        bench: Bench<'s>,
        is_chosen: impl Fn(&str) -> bool,
        (seed, deadline): (u64, Option<Instant>),
        report: &dyn Fn(Stage),
    ) -> Result<Self, AmplifyError> {
        let mut sources = read(suite).map_err(|error| AmplifyError::Invalid(error.to_string()))?;
        sources.scripts.retain(|script| is_chosen(&script.test));
        if !is_chosen("snapshot") {
            sources.snapshot.clear();
        }
        let mut crew = Crew { benches: vec![bench], report, deadline, unfinished: 0 };
        // With a selection, nothing is taken that would change the whole app.
        let learned = Box::pin(learn_from(suite, sources, &["*".to_owned()], &mut crew)).await;
        let mut bench = crew.benches.swap_remove(0);
        let catalog = match learned {
            Ok(catalog) => catalog,
            Err(error) => {
                bench.leave().await;
                return Err(error);
            }
        };
        bench.keep_logins(Vec::new()).await;
        let writes = |trace: usize| catalog.traces[trace].moves.iter().any(|it| it.is_write);
        let retellings = (0..catalog.written).rev().flat_map(|trace| [(trace, true), (trace, false)]);
        Ok(Wanderer {
            unlearned: crew.unfinished,
            guide: Guide { decks: decks(&catalog), seen: BTreeSet::new() },
            random: Rng::with_seed(seed),
            tolerated: if bench.target.renews() { tolerated(&catalog) } else { Changes::new() },
            default_identity: suite.config.default_actor.name.clone(),
            retellings: retellings.filter(|(trace, is_fresh)| !is_fresh || writes(*trace)).collect(),
            catalog,
            bench,
        })
    }

    /// Whether the suite's tests make no effort to clean up, so that a sequence need not.
    pub fn is_untidy(&self) -> bool {
        self.catalog.is_untidy()
    }

    /// Whether the next sequence is a test of the suite, as it is or with fresh texts. Those come first.
    pub fn is_retelling(&self) -> bool {
        !self.retellings.is_empty()
    }

    /// Whether some operation may be sent otherwise than its test does.
    pub fn can_wander(&self) -> bool {
        !self.guide.decks.is_empty()
    }

    /// The next sequence. `None` if this one came to nothing, or left something behind that other tests would see.
    pub async fn next(&mut self) -> Result<Option<Sequence>, TargetError> {
        self.bench.freshen().await?;
        let (before, retelling) = (self.bench.state().await, self.retellings.pop());
        // Some names are choices, which an app takes only as they are.
        let is_fresh = retelling.map_or_else(|| self.random.u8(..4) > 0, |(_, is_fresh)| is_fresh);
        let mut walk = Walk::new(&mut self.bench, &self.catalog, &mut self.random, is_fresh);
        match retelling.map(|(trace, _)| &self.catalog.traces[trace]) {
            Some(trace) => walk.follow(trace.moves.iter().collect(), &trace.finally, &trace.test).await,
            None if self.guide.decks.is_empty() => {}
            None => Box::pin(self.guide.lead(&mut walk)).await,
        }
        let sequence = walk.end(&self.default_identity).await;
        let has_leaked = self.bench.has_leaked(&before, &self.tolerated).await;
        Ok((!has_leaked && !sequence.links.is_empty()).then_some(sequence))
    }
}
