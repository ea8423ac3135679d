//! A test in the making.

use std::collections::BTreeSet;

use yardstick_inventory::is_routing;
use yardstick_vocabulary::{singular, words};

use super::explorer::Explorer;
use super::labels::{has_label, labels_in};
use super::offer::Offer;
use super::world::{Thing, World};
use crate::drafting::trying::call::Call;

/// Its steps name the world's things. [`Draft::spelled`] gives those that name its own copies.
#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub name: String,
    /// The stem of its file's name.
    pub group: String,
    /// Tells its copies from those of other tests.
    pub number: usize,
    /// The operation that it is about.
    pub operation: String,
    /// The labels of the things that it makes first, beside those that its steps name.
    pub needs: BTreeSet<String>,
    pub calls: Vec<Call>,
    /// The reads that show what it did. It can do without each.
    pub read_backs: Vec<Call>,
    /// The steps that put back what it changed of the shared things, or remove a duplicate that it made.
    pub undoing: Vec<Call>,
    /// The label of the thing that its own steps remove.
    pub removes: Option<String>,
    /// The removals in its clean-up that fail, by their index.
    pub failed_removals: BTreeSet<usize>,
    pub is_write: bool,
    /// Other tests change what it reads, so it is part of the snapshot.
    pub is_in_snapshot: bool,
    /// It makes a further thing that it was given no name for, such as a duplicate, and removes that.
    pub has_offspring: bool,
}

/// A draft's steps as its file has them.
pub(super) struct Spelled {
    pub steps: Vec<Call>,
    /// Each removal, with its index.
    pub cleanup: Vec<(usize, Vec<Call>)>,
}

impl Draft {
    pub fn labels(&self) -> BTreeSet<String> {
        labels_in(self.calls.iter().chain(&self.read_backs)).into_iter().chain(self.needs.clone()).collect()
    }

    pub fn is_flow(&self) -> bool {
        self.calls.iter().any(|call| call.0.contains_key("goto"))
    }

    pub fn spelled(&self, world: &World) -> Spelled {
        let own = self.calls.iter().chain(&self.read_backs);
        if world.is_seed && !self.is_write {
            return Spelled { steps: own.cloned().collect(), cleanup: Vec::new() };
        }
        let (things, copies) = (world.setup(self.labels()), world.copies(self.number));
        let steps = things.iter().flat_map(|thing| &thing.calls).chain(own).map(|call| copies.apply(call));
        let removals =
            [self.undoing.clone()].into_iter().chain(world.cleanup(&things, self.removes.as_deref()));
        let removals =
            removals.map(|calls| calls.iter().map(|call| copies.apply(call)).collect()).enumerate();
        Spelled {
            steps: steps.collect(),
            cleanup: removals.filter(|(index, _)| !self.failed_removals.contains(index)).collect(),
        }
    }
}

impl Explorer<'_> {
    /// A draft for `offer`, with no steps yet.
    pub fn draft_for(&self, offer: &Offer, number: usize) -> Draft {
        let vocabulary = &self.bench.vocabulary;
        let is_telling =
            |word: &String| !vocabulary.is_route_filler(word) && !is_routing(word) && word.is_ascii();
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
}
