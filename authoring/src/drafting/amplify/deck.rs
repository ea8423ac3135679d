//! For each request of the suite, what `compare` has yet to try with it.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::catalog::{Catalog, Operation};
use super::subject::Subject;
use super::twists::{Twist, twists};

/// How many requests with different fields or callers stand for one operation.
const MAX_SHAPES: usize = 4;
/// How many things are made to see how a list orders them, and to fill more than a page.
const FEW_ROWS: usize = 4;
pub(super) const MANY_ROWS: usize = 32;
/// How much one theme's open work can add to the chance that a deck is chosen.
const MAX_WEIGHT: usize = 12;

/// What a sequence is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Theme {
    /// The request with one twist after another.
    Twists,
    /// The write, and then the other operations on the same things.
    Order,
    /// The request with the ids of things that somebody else has made.
    Whose,
    /// So many things made by the request, and then the reads that may list them.
    Rows(usize),
}

/// Things to try, each once.
#[derive(Debug)]
pub(super) struct Pile<T> {
    /// The last is tried first.
    left: Vec<T>,
    /// Those that were refused after something else had changed the thing, which may have been the reason.
    again: Vec<T>,
}

impl<T> Pile<T> {
    fn of(left: Vec<T>) -> Self {
        Pile { left, again: Vec::new() }
    }

    fn len(&self) -> usize {
        self.left.len() + self.again.len()
    }

    /// The next one. `is_untouched` says that nothing has changed the thing yet.
    pub fn draw(&mut self, is_untouched: bool) -> Option<T> {
        if is_untouched { self.again.pop().or_else(|| self.left.pop()) } else { self.left.pop() }
    }

    pub fn put_back(&mut self, item: T) {
        self.again.push(item);
    }
}

pub(super) struct Deck {
    pub operation: Operation,
    pub subject: Subject,
    /// Every twist that it can be given.
    pub all: Vec<Twist>,
    /// For a write, the decks that are about the same sorts of thing. Those about its own thing come first.
    pub related: Vec<usize>,
    pub twists: Pile<Twist>,
    /// The related reads and writes that have not come after it yet.
    pub reads: Pile<usize>,
    pub writes: Pile<usize>,
    /// The themes that take one sequence each.
    once: Vec<Theme>,
    /// Rises with each reply of a new sort, and falls with any other.
    pub interest: usize,
}

impl Deck {
    /// The themes with open work, each with its weight.
    pub fn due(&self) -> Vec<(Theme, usize)> {
        let piles =
            [(Theme::Twists, self.twists.len()), (Theme::Order, self.reads.len() + self.writes.len())];
        let open = piles.into_iter().filter(|(_, left)| *left > 0);
        let open = open.map(|(theme, left)| (theme, left.min(MAX_WEIGHT) + self.interest));
        open.chain(self.once.iter().map(|theme| (*theme, MAX_WEIGHT / 4))).collect()
    }

    pub fn begin(&mut self, theme: Theme) {
        self.once.retain(|it| *it != theme);
    }

    /// Drops all open work, since its request can no longer be reached.
    pub fn give_up(&mut self) {
        (self.twists, self.reads, self.writes) = (Pile::of(vec![]), Pile::of(vec![]), Pile::of(vec![]));
        self.once.clear();
    }
}

/// The operations that may be tried, each also in the other shapes in which the suite's tests send it.
fn shapes(catalog: &Catalog) -> Vec<Operation> {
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
    operations
}

/// A deck for each shape. None has open work until [`deal`] gives it some.
pub(super) fn decks(catalog: &Catalog) -> Vec<Deck> {
    let deck = |operation: Operation| {
        let subject = Subject::of(catalog, &operation);
        let (all, related, once) = (twists(catalog, &subject), Vec::new(), Vec::new());
        let (twists, reads, writes) = (Pile::of(vec![]), Pile::of(vec![]), Pile::of(vec![]));
        Deck { operation, subject, all, related, twists, reads, writes, once, interest: 0 }
    };
    let mut decks: Vec<_> = shapes(catalog).into_iter().map(deck).collect();
    let sorts = |handles: Vec<String>| -> BTreeSet<String> {
        let things = handles.iter().filter(|it| !catalog.vocabulary.is_csrf(catalog.sort_of(it)));
        things.map(|it| catalog.sort_of(it).to_owned()).collect()
    };
    let needs: Vec<_> =
        decks.iter().map(|it| (it.subject.is_write, sorts(catalog.handles(&it.subject.call)))).collect();
    for deck in decks.iter_mut().filter(|deck| deck.subject.is_write) {
        let (call, trace) = (&deck.subject.call, &catalog.traces[deck.operation.trace]);
        let made: Vec<_> = deck.subject.binds().cloned().collect();
        let own = sorts(if made.is_empty() { catalog.handles(call) } else { made });
        let before = trace.leading_to(deck.operation.index).into_iter().map(|it| &it.call);
        let around = sorts(before.chain([call]).flat_map(|it| catalog.handles(it)).collect());
        let rank = |(is_write, needs): &(bool, BTreeSet<String>)| match is_write {
            _ if !needs.is_disjoint(&own) => Some(0),
            false if !needs.is_disjoint(&around) => Some(1),
            false if needs.is_empty() => Some(2),
            _ => None,
        };
        deck.related = (0..needs.len()).filter(|other| rank(&needs[*other]).is_some()).collect();
        deck.related.sort_by_key(|other| rank(&needs[*other]));
    }
    decks
}

/// Gives open work to the decks whose operation `is_mine`. Each twist goes to only one shape of its operation.
pub(super) fn deal(catalog: &Catalog, decks: &mut [Deck], is_mine: &dyn Fn(&str) -> bool, random: &mut Rng) {
    let writes: Vec<_> = decks.iter().map(|deck| deck.subject.is_write).collect();
    let mut order: Vec<_> = (0..decks.len()).filter(|it| is_mine(&decks[*it].subject.name)).collect();
    random.shuffle(&mut order);
    let (mut dealt, mut operations) = (BTreeSet::new(), BTreeSet::new());
    for number in order {
        let deck = &mut decks[number];
        let (name, call) = (&deck.subject.name, &deck.subject.call);
        let key = |twist: &Twist| (name.clone(), twist.key(call));
        let mut twists: Vec<_> = deck.all.iter().filter(|it| !dealt.contains(&key(it))).cloned().collect();
        dealt.extend(twists.iter().map(key));
        random.shuffle(&mut twists);
        deck.twists = Pile::of(twists);

        let (is_first, makes) = (operations.insert(name.clone()), deck.subject.binds().next().is_some());
        if is_first || !makes {
            let (mut later, reads): (Vec<_>, _) = deck.related.iter().rev().partition(|it| writes[**it]);
            random.shuffle(&mut later);
            (deck.reads, deck.writes) = (Pile::of(reads), Pile::of(later));
        }
        if is_first && !catalog.handles(call).is_empty() {
            deck.once.push(Theme::Whose);
        }
        if is_first
            && makes
            && deck.subject.is_write
            && (!deck.subject.undo.is_empty() || catalog.is_untidy())
        {
            deck.once.extend([Theme::Rows(FEW_ROWS), Theme::Rows(MANY_ROWS)]);
        }
    }
}
