//! A test in the making.

use std::collections::BTreeSet;

use super::labels::labels_in;
use super::world::World;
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
    /// The steps that put back what it changed of the shared things.
    pub undoing: Vec<Call>,
    /// The label of the thing that its own steps remove.
    pub removes: Option<String>,
    /// The removals in its clean-up that fail, by their index.
    pub failed_removals: BTreeSet<usize>,
    pub is_write: bool,
    /// Other tests change what it reads, so it is part of the snapshot.
    pub is_in_snapshot: bool,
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
