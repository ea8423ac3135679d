//! The symbols and names by which steps refer to things, and making a step refer to others of the same kind.

use std::collections::BTreeSet;

use super::catalog::{Catalog, given_names};
use super::renaming::Renaming;
use super::trace::{Move, Trace};
use crate::drafting::trying::call::{Call, Place, kind, person};

impl Catalog {
    /// The names that `call` gives to what it makes. A person's name is never one.
    pub fn new_names(&self, call: &Call) -> BTreeSet<String> {
        let mut names = given_names([call], &self.vocabulary);
        names.retain(|name| !self.cast.is_person(name) && !self.choices.contains(name));
        names
    }

    /// The symbols and names of the things that `call` makes or finds.
    pub fn made(&self, call: &Call) -> Vec<String> {
        call.binds().cloned().chain(self.new_names(call)).collect()
    }

    /// The symbols, and the names in its path, of the things that `call` is about.
    pub fn handles(&self, call: &Call) -> Vec<String> {
        let segments = call.slots().into_iter().filter(|slot| matches!(slot.place, Place::Segment(_)));
        let names =
            segments.map(|slot| slot.text()).filter(|it| self.names.contains(it) && !self.cast.is_person(it));
        self.things(call).into_iter().chain(names).collect()
    }

    /// The handles of `call`, the thing that it acts on before its parents. A name mostly stands for a parent.
    pub fn innermost_first(&self, call: &Call) -> Vec<String> {
        let mut handles = self.handles(call);
        handles.reverse();
        handles.sort_by_key(|handle| self.names.contains(handle));
        handles
    }

    /// What sort of thing `handle` stands for. For a name, that is the operation and field which first gave it.
    pub fn sort_of<'h>(&'h self, handle: &'h str) -> &'h str {
        self.name_givers.get(handle).map_or_else(|| kind(handle), String::as_str)
    }

    /// Whether every test has `symbol` when it sends `call`.
    pub fn is_global(&self, call: &Call, symbol: &str) -> bool {
        self.is_seeded(symbol) || self.cast.is_bound_by_login(call.actor(), symbol)
    }

    /// `call`, which needs nothing of its reply, about the first of `own` that is of each thing's sort. `None` if it
    /// needs what is neither there nor in the seed.
    pub fn retarget(&self, call: &Call, own: &[String]) -> Option<Call> {
        let call = call.lacking(&["bind", "until", "each"]);
        Some(self.retargeting(&call, own)?.apply(&call))
    }

    /// What makes `call` be about `own`, as [`retarget`](Self::retarget) does.
    pub fn retargeting(&self, call: &Call, own: &[String]) -> Option<Renaming> {
        let mut renaming = Renaming::default();
        for handle in self.handles(call).into_iter().filter(|handle| !own.contains(handle)) {
            let is_symbol = !self.names.contains(&handle);
            match own.iter().find(|it| self.sort_of(it) == self.sort_of(&handle)) {
                Some(new) if is_symbol => renaming.symbols.insert(handle, new.clone()),
                Some(new) => renaming.texts.insert(handle, new.clone()),
                None if self.is_of_the_seed(&handle) => None,
                None => return None,
            };
        }
        let call = renaming.apply(call);
        let actor = person(call.actor());
        let is_absent =
            self.cast.passing.contains(actor) && !own.iter().any(|it| self.cast.named_by(it) == Some(actor));
        let is_there = call.symbols().iter().all(|it| own.contains(it) || self.is_global(&call, it));
        (is_there && !is_absent).then_some(renaming)
    }

    /// Whether the seed has made the thing of `handle`.
    pub fn is_of_the_seed(&self, handle: &str) -> bool {
        self.is_seeded(handle) || self.seed_names.contains(handle)
    }

    /// The read `call` about the seed's things. One of the seed's people stands in for a person whom a test makes.
    pub fn about_the_seed(&self, call: &Call) -> Option<Call> {
        let (cast, mut renaming) = (&self.cast, Renaming::default());
        let people: Vec<_> = self.people.iter().filter_map(|it| Some((it, cast.symbol_of(it)?))).collect();
        if let Some((name, own)) = people.get(1).or(people.first()) {
            let is_passing =
                |symbol: &String| cast.named_by(symbol).is_some_and(|it| cast.passing.contains(it));
            renaming
                .symbols
                .extend(call.symbols().into_iter().filter(is_passing).map(|it| (it, (*own).to_owned())));
            if cast.passing.contains(person(call.actor())) {
                renaming
                    .actors
                    .insert(call.actor().to_owned(), cast.counterpart(call.actor(), name)?.to_owned());
            }
        }
        let things: Vec<_> = self.seed.iter().flat_map(|call| self.made(call)).collect();
        self.retarget(&renaming.apply(call), &things)
    }

    /// The step that deletes the thing of `handle`, if the suite has one.
    pub fn remover(&self, handle: &str) -> Option<Call> {
        self.retarget(self.removers.get(self.sort_of(handle))?, &[handle.to_owned()])
    }

    /// The step that deletes the thing of `handle`, which `maker` has made. It is the maker's own where the suite's
    /// tests leave that to whoever made such a thing.
    pub fn remover_for(&self, handle: &str, maker: &Call) -> Option<Call> {
        let (remover, operation) = (self.remover(handle)?, maker.operation(&self.names));
        let is_by_its_maker = |trace: &Trace| {
            let makes = |moved: &Move| moved.operation == operation && moved.call.actor() == remover.actor();
            trace.moves.iter().any(makes) && self.cleans_up_with(trace, &remover)
        };
        let is_alike = self.cast.has_login(maker.actor()) == self.cast.has_login(remover.actor());
        // An identity with no account of its own may remove what the others may not.
        let is_the_makers = is_alike
            && self.cast.symbol_of(person(remover.actor())).is_some()
                == self.cast.symbol_of(person(maker.actor())).is_some()
            && self.traces.iter().any(is_by_its_maker);
        Some(if is_the_makers { remover.having("as", maker.actor()) } else { remover })
    }

    /// Whether the clean-up of `trace` sends the operation of `call`.
    pub fn cleans_up_with(&self, trace: &Trace, call: &Call) -> bool {
        trace.finally.iter().any(|it| it.operation(&self.names) == call.operation(&self.names))
    }

    /// The reads that can be about `own`, those first whose names have most in common with `operation`.
    pub fn reads_near(&self, operation: &str, own: &[String]) -> Vec<(&str, Call)> {
        let words = |name: &str| -> BTreeSet<String> {
            yardstick_vocabulary::words(name)
                .iter()
                .map(|word| yardstick_vocabulary::singular(word))
                .collect()
        };
        let (wanted, all): (_, Vec<_>) =
            (words(operation), self.reads().map(|(name, _)| words(name)).collect());
        // A word that few reads have says more than one that many have.
        let weight = |word: &String| 1000 / all.iter().filter(|words| words.contains(word)).count().max(1);
        let mut reads = Vec::new();
        for ((name, call), words) in self.reads().zip(&all) {
            let Some(call) = self.retarget(call, own) else { continue };
            let handles = self.handles(&call);
            let nearest = handles.iter().filter_map(|it| own.iter().position(|own| own == it)).min();
            if nearest.is_some() || handles.is_empty() {
                let closeness = nearest.map_or(0, |at| 60 / (at + 1));
                reads.push((words.intersection(&wanted).map(weight).sum::<usize>() + closeness, name, call));
            }
        }
        reads.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
        reads.into_iter().map(|(_, name, call)| (name, call)).collect()
    }
}
