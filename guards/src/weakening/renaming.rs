//! Whether the values that `record` named are still tied to each other as they were.

use std::collections::HashMap;

use yardstick_golden::{Order, Path, Pattern, Symbol};

/// What each generated symbol of the old goldens is called in the new ones. Its number may change.
#[derive(Default)]
pub(super) struct Renaming {
    /// By the test's id, which is empty for a symbol of the seed.
    names: HashMap<(String, Symbol), Symbol>,
}

/// The generated symbols of `pattern` in order, apart from those in rows that may have traded places.
fn generated(pattern: &Pattern) -> Vec<(Path, &Symbol)> {
    let (mut found, mut shuffled) = (Vec::new(), None::<Path>);
    pattern.walk(&mut Path::default(), &mut |path, pattern| {
        if shuffled.as_ref().is_some_and(|above| path.0.starts_with(&above.0)) {
            return;
        }
        let is_shuffled = match pattern {
            Pattern::List(rows, order) => *order != Order::Fixed && rows.len() > 1,
            Pattern::Map { .. } => pattern.own_holes().len() > 1,
            _ => false,
        };
        shuffled = is_shuffled.then(|| path.clone());
        if is_shuffled {
            return;
        }
        let holes = pattern.own_holes().into_iter();
        let symbols = holes.filter_map(|hole| hole.definite()?.as_symbol());
        found.extend(symbols.filter(|symbol| symbol.is_generated()).map(|symbol| (path.clone(), symbol)));
    });
    found
}

impl Renaming {
    /// Takes in one step of `test`, whose patterns agree but for those numbers, and gives each place where
    /// a value is no longer the one that it was elsewhere.
    pub fn follow(&mut self, test: &str, old: &Pattern, new: &Pattern) -> Vec<(Path, String)> {
        let (old, new) = (generated(old), generated(new));
        if old.len() != new.len() {
            return vec![];
        }
        let untied = |((_, was), (path, is)): (&(Path, &Symbol), &(Path, &Symbol))| {
            let scope = if was.is_of_seed() { "" } else { test };
            let known = self.names.entry((scope.to_owned(), (*was).clone())).or_insert_with(|| (*is).clone());
            (known != *is)
                .then(|| (path.clone(), format!("a loosened pattern: {known} became another value, {is}")))
        };
        old.iter().zip(&new).filter_map(untied).collect()
    }
}
