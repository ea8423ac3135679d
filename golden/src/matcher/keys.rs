//! Pairing the keys of a pattern that have holes, such as `${user:alice}`, with the keys of an object.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::solver::Solver;
use crate::{Pattern, Template};

/// The entries whose keys have holes, each with its position.
pub(super) fn symbolic_entries(
    entries: &[(Template, Pattern)],
) -> impl Iterator<Item = (usize, &Template, &Pattern)> {
    let all = entries.iter().enumerate().map(|(entry, (key, pattern))| (entry, key, pattern));
    all.filter(|(_, key, _)| key.as_literal().is_none())
}

/// A key of an observed object, and its value.
pub(super) type Member<'v> = (&'v str, &'v Value);

/// The members of an object that no key of the pattern has claimed yet.
pub(super) struct FreeKeys<'v> {
    /// `None` where a member is taken.
    members: Vec<Option<Member<'v>>>,
    positions: HashMap<&'v str, usize>,
    /// All members before this one are taken.
    first_free: usize,
}

impl<'v> FreeKeys<'v> {
    /// The members of `map` that no literal key of `entries` names.
    pub fn new(entries: &[(Template, Pattern)], map: &'v Map<String, Value>) -> Self {
        let literal: HashSet<_> = entries.iter().filter_map(|(key, _)| key.as_literal()).collect();
        let free = || map.iter().filter(|(name, _)| !literal.contains(name.as_str()));
        FreeKeys {
            members: free().map(|(name, value)| Some((name.as_str(), value))).collect(),
            positions: free().enumerate().map(|(position, (name, _))| (name.as_str(), position)).collect(),
            first_free: 0,
        }
    }

    pub fn remaining(&self) -> impl Iterator<Item = Member<'v>> {
        self.members.iter().flatten().copied()
    }

    /// Takes a member whose key and value both fit. Try this for all keys first, so that a new symbol takes
    /// the right key.
    pub fn take_by_key_and_value<'p>(
        &mut self,
        solver: &mut Solver<'_, 'p>,
        key: &'p Template,
        pattern: &'p Pattern,
    ) -> Option<Member<'v>> {
        self.take(solver.describer().filled(key), |(name, value)| {
            solver.attempt(|solver| solver.cover(key, name).is_ok() && solver.fits(pattern, value))
        })
    }

    /// Takes a member whose key fits, whatever its value.
    pub fn take_by_key<'p>(&mut self, solver: &mut Solver<'_, 'p>, key: &'p Template) -> Option<Member<'v>> {
        self.take(solver.describer().filled(key), |(name, _)| solver.cover(key, name).is_ok())
    }

    /// Takes the first member that `fits`. The one named `likely` is tried first, which spares the search
    /// where the key's symbols are known.
    fn take(&mut self, likely: String, mut fits: impl FnMut(Member<'v>) -> bool) -> Option<Member<'v>> {
        while self.members.get(self.first_free).is_some_and(Option::is_none) {
            self.first_free += 1;
        }
        let likely = self.positions.get(likely.as_str()).copied();
        let mut candidates = likely.into_iter().chain(self.first_free..self.members.len());
        let position = candidates.find(|position| self.members[*position].is_some_and(&mut fits))?;
        self.members[position].take()
    }
}
