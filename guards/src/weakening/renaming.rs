//! Whether the values that `record` named are still tied to each other as they were.

use std::collections::HashMap;

use yardstick_golden::{Order, Path, Pattern, Reading, Symbol};

/// What each generated symbol and tied time of the old goldens is called in the new ones. Its number may change.
#[derive(Default)]
pub(super) struct Renaming {
    /// By the test's id, which is empty for a symbol of the seed.
    names: HashMap<(String, Symbol), Symbol>,
    /// The other way round, for ids: two things that had two must not come to share one.
    old_names: HashMap<(String, Symbol), Symbol>,
}

/// The names that a reading has room for, each if it has it.
type Names = fn(&Reading) -> Vec<Option<&Symbol>>;

fn generated(reading: &Reading) -> Vec<Option<&Symbol>> {
    reading.as_symbol().filter(|symbol| symbol.is_generated()).into_iter().map(Some).collect()
}

fn tied(reading: &Reading) -> Vec<Option<&Symbol>> {
    let Reading::Time(time) = reading else { return vec![] };
    vec![time.tie().map(|tie| &tie.name), time.tie().and_then(|tie| tie.after.as_ref())]
}

/// The `names` in `pattern` in order, apart from those in rows that may have traded places.
fn named(pattern: &Pattern, names: Names) -> Vec<(Path, Option<&Symbol>)> {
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
        let symbols = holes.filter_map(|hole| hole.definite()).flat_map(names);
        found.extend(symbols.map(|symbol| (path.clone(), symbol)));
    });
    found
}

/// How often each generated symbol of `pattern` comes, in ascending order. Rows that trade places do not change it.
fn occurrences(pattern: &Pattern) -> Vec<usize> {
    let mut counts = HashMap::<_, usize>::new();
    pattern.walk(&mut Path::default(), &mut |_, inner| {
        let readings = inner.own_holes().into_iter().filter_map(|hole| hole.definite());
        readings.flat_map(generated).for_each(|symbol| *counts.entry(symbol).or_default() += 1);
    });
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_unstable();
    counts
}

impl Renaming {
    /// Takes in one step of `test`, whose patterns agree but for those numbers, and gives each place where
    /// a value is no longer the one that it was elsewhere.
    pub fn follow(&mut self, test: &str, old: &Pattern, new: &Pattern) -> Vec<(Path, String)> {
        let mut pairs = Vec::new();
        for names in [generated, tied] {
            let (old, new) = (named(old, names), named(new, names));
            if old.len() == new.len() {
                pairs.extend(
                    old.into_iter().zip(new).filter_map(|((_, was), (path, is))| Some((path, was?, is?))),
                );
            }
        }
        let untied = |(path, was, is): &(Path, &Symbol, &Symbol)| {
            let scope = if was.is_of_seed() { "" } else { test };
            let known = self.names.entry((scope.to_owned(), (*was).clone())).or_insert_with(|| (*is).clone());
            if known != *is {
                return Some((
                    path.clone(),
                    format!("a loosened pattern: {known} became another value, {is}"),
                ));
            }
            let other =
                self.old_names.entry((scope.to_owned(), (*is).clone())).or_insert_with(|| (*was).clone());
            (other != *was && was.kind() != "at").then(|| {
                (path.clone(), format!("a loosened pattern: {other} and {was} became one value, {is}"))
            })
        };
        let mut found: Vec<_> = pairs.iter().filter_map(untied).collect();
        let (was, is) = (occurrences(old), occurrences(new));
        if found.is_empty() && was != is && was.iter().sum::<usize>() == is.iter().sum::<usize>() {
            found.push((
                Path::default(),
                "a loosened pattern: its generated values are tied in another way".to_owned(),
            ));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use yardstick_golden::time::Tie;

    use super::*;

    fn time(name: &str) -> Pattern {
        let mut time = Pattern::from_json(&"${now, unix seconds; clock}".into()).unwrap();
        time.edit_own_holes(|_, hole| {
            let [Reading::Time(time)] = &mut hole.readings[..] else { panic!("{hole}") };
            time.set_tie(Some(Tie::new(Symbol::new(name), None)));
        });
        time
    }

    #[test]
    fn a_tied_time_may_get_another_number_but_not_two() {
        let mut renaming = Renaming::default();
        let lost =
            ["at#2", "at#2", "at#3"].map(|name| renaming.follow("t", &time("at#1"), &time(name)).len());
        assert_eq!(lost, [0, 0, 1]);
    }
}
