//! Symbols for generated values that no step bound.
//!
//! They get provisional numbers here. Their lasting names depend on the finished patterns, and on the
//! goldens that are there already.

use std::collections::HashMap;

use yardstick_golden::{Path, Pattern, Reading, Symbol};

use super::sample::Seen;

/// Pieces of random values are looked for among so many only, so that long lists stay linear.
const MOST_RANDOMS: usize = 2000;

/// A value in each pass, by the pass's number.
pub(super) type ByPass = Vec<(usize, String)>;

pub(super) fn by_pass(values: &Seen<&str>) -> ByPass {
    values.all().map(|(sample, value)| (sample.pass, (*value).to_owned())).collect()
}

/// Whether a symbol of this kind stands for a random value, and not for an id.
pub(super) fn is_random_kind(symbol: &Symbol) -> bool {
    matches!(symbol.kind(), "random" | "fresh")
}

#[derive(Debug)]
struct Entry {
    symbol: Symbol,
    values: ByPass,
    /// `None` for the seed's.
    era: Option<(usize, usize)>,
}

#[derive(Debug, Default)]
pub(crate) struct Namer {
    /// By their value in the first sample.
    entries: HashMap<String, Vec<Entry>>,
    values: HashMap<Symbol, String>,
    /// The random values that this test can see.
    randoms: Vec<(Symbol, ByPass)>,
    /// The test being inferred, and how many deletions it has made; `None` in the seed and the snapshot.
    era: Option<(usize, usize)>,
}

impl Namer {
    /// Starts on the test with this number, or with `None` on the seed or the snapshot.
    pub fn enter(&mut self, test: Option<usize>) {
        if self.era.map(|(test, _)| test) != test {
            self.randoms.retain(|(symbol, _)| symbol.is_of_seed());
        }
        self.era = test.map(|test| (test, 0));
    }

    /// After a deletion, an id that comes again may be another row's.
    pub fn forget_ids(&mut self) {
        self.era = self.era.map(|(test, deletions)| (test, deletions + 1));
    }

    /// The symbols that have these values already, in every pass that both were seen in.
    pub(super) fn known(&self, values: &Seen<&str>) -> Vec<&Symbol> {
        let test = self.era.map(|(test, _)| test);
        let is_current = |entry: &&Entry| match entry.era {
            None => true,
            Some((own_test, _)) if is_random_kind(&entry.symbol) => Some(own_test) == test,
            era => era == self.era,
        };
        let agrees = |entry: &&Entry| {
            let differs = |(pass, known): &(usize, String)| {
                values.all().any(|(sample, value)| sample.pass == *pass && value != known)
            };
            // The seed does not run again, so what a test's second run changed is not the seed's.
            let is_the_tests_own = entry.era.is_none() && test.is_some() && values.moved_again();
            !is_the_tests_own && !entry.values.iter().any(differs)
        };
        let alike = self.entries.get(values.first()).into_iter().flatten();
        alike.filter(is_current).filter(agrees).map(|entry| &entry.symbol).collect()
    }

    /// The symbol of this kind with these values.
    pub(super) fn name(&mut self, kind: &str, values: &Seen<&str>) -> Symbol {
        let symbol = Symbol::generated(kind, self.values.len() + 1, self.era.is_none());
        if let Some(known) = self.known(values).into_iter().find(|known| known.kind() == symbol.kind()) {
            return known.clone();
        }
        let (alike, test) =
            (self.entries.entry(values.first().to_owned()).or_default(), self.era.map(|era| era.0));
        // Those of earlier tests are never asked for again.
        alike.retain(|earlier| earlier.era.is_none_or(|era| Some(era.0) == test));
        alike.push(Entry { symbol: symbol.clone(), values: by_pass(values), era: self.era });
        self.values.insert(symbol.clone(), values.first().to_owned());
        if is_random_kind(&symbol) && self.randoms.len() < MOST_RANDOMS {
            self.randoms.push((symbol.clone(), by_pass(values)));
        }
        symbol
    }

    /// How many symbols it has given out.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn randoms(&self) -> &[(Symbol, ByPass)] {
        &self.randoms
    }

    /// A provisional symbol's value in the first sample.
    pub fn value(&self, symbol: &Symbol) -> Option<&str> {
        self.values.get(symbol).map(String::as_str)
    }
}

/// A pattern's text without its provisional names, to sort rows by.
pub(super) fn nameless(pattern: &Pattern) -> String {
    let mut pattern = pattern.clone();
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
        pattern.edit_own_holes(|_, hole| {
            for reading in &mut hole.readings {
                match reading {
                    Reading::Symbol { symbol, .. } if symbol.is_generated() => {
                        *symbol = Symbol::generated(symbol.kind(), 0, false)
                    }
                    Reading::Time(time) => time.set_tie(None),
                    _ => {}
                }
            }
        });
    });
    pattern.to_json().to_string()
}
