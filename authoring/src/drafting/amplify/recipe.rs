//! How the seed or a test makes one thing, so that more such things can be made.

use super::catalog::{Catalog, Operation};
use super::renaming::Renaming;
use crate::drafting::trying::call::{Call, kind};

/// The most steps that are taken to belong to a thing's making after it is there.
const MAX_FOLLOWERS: usize = 2;

#[derive(Clone, Debug, Default)]
pub(super) struct Recipe {
    pub call: Call,
    /// The reads that find the thing by its name, if `call` binds nothing.
    pub finders: Vec<Call>,
    /// The writes that bring it into its usual state, such as one that publishes it.
    pub followers: Vec<Call>,
}

impl Recipe {
    /// The steps that give the thing its symbol.
    pub fn making(&self) -> impl Iterator<Item = &Call> {
        [&self.call].into_iter().chain(&self.finders)
    }

    pub fn binds(&self) -> impl Iterator<Item = &String> {
        self.making().flat_map(Call::binds)
    }

    pub fn renamed(&self, renaming: &Renaming) -> Recipe {
        Recipe {
            call: renaming.apply(&self.call),
            finders: renaming.apply_all(&self.finders),
            followers: renaming.apply_all(&self.followers),
        }
    }

    /// The same, but the thing stays as it is made.
    pub fn unfinished(&self) -> Recipe {
        Recipe { followers: Vec::new(), ..self.clone() }
    }
}

impl Catalog {
    /// The recipe that begins with `call`, which these `later` steps follow.
    pub fn recipe<'c>(&self, call: &Call, later: impl Iterator<Item = &'c Call> + Clone) -> Recipe {
        let (words, names) = (&self.vocabulary, self.new_names(call));
        let reads = later.clone().take_while(|it| it.looks_like_a_read(words));
        let finds_it = |it: &&Call| call.binds().next().is_none() && names.iter().any(|name| it.seeks(name));
        let mut recipe = Recipe {
            call: call.clone(),
            finders: reads.filter(finds_it).cloned().collect(),
            ..Recipe::default()
        };
        let own: Vec<_> = recipe.binds().cloned().chain(names).collect();
        let follows = |it: &&Call| {
            let (handles, name) = (self.handles(it), it.operation(&self.names).unwrap_or_default());
            !it.looks_like_a_read(words)
                && self.made(it).is_empty()
                && self.innermost_first(it).first().is_some_and(|thing| own.contains(thing))
                && handles.iter().all(|thing| own.contains(thing) || self.handles(call).contains(thing))
                && !it.symbols().iter().any(|symbol| self.cast.is_standing(symbol))
                && !(words.is_delete(&name) || words.is_switch_off(&name))
        };
        recipe.followers = later.filter(follows).take(MAX_FOLLOWERS).cloned().collect();
        recipe
    }

    /// How a test makes a thing of this kind out of nothing but the seed's things.
    pub fn recipe_in_tests(&self, wanted: &str) -> Option<Recipe> {
        let recipe = |operation: &Operation| {
            let (moved, later) =
                (self.moved(operation), &self.traces[operation.trace].moves[operation.index + 1..]);
            let recipe = self.recipe(&moved.call, later.iter().map(|it| &it.call)).unfinished();
            let stands_alone = moved.call.symbols().iter().all(|it| self.is_global(&moved.call, it));
            (moved.is_write && stands_alone && recipe.binds().any(|it| kind(it) == wanted)).then_some(recipe)
        };
        self.operations.iter().find_map(recipe)
    }

    /// Whether some step finds a thing by this `name`.
    pub fn is_sought(&self, name: &str) -> bool {
        let written = self.traces[..self.written].iter().flat_map(|trace| &trace.moves).map(|it| &it.call);
        let mut reads = self.seed.iter().chain(written).filter(|it| it.looks_like_a_read(&self.vocabulary));
        self.names.contains(name) && reads.any(|read| read.method().is_some() && read.seeks(name))
    }
}
