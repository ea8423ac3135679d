//! Symbols for generated values that no step bound.
//!
//! They get provisional numbers here. Their lasting names depend on the finished patterns, and on the
//! goldens that are there already.

use std::collections::HashMap;

use yardstick_golden::{Path, Pattern, Reading, Symbol};

use super::Seen;

#[derive(Debug)]
struct Entry {
    symbol: Symbol,
    /// Its values in the samples after the first.
    others: Vec<String>,
    /// `None` for the seed's.
    era: Option<(usize, usize)>,
}

#[derive(Debug, Default)]
pub(crate) struct Namer {
    /// By their value in the first sample.
    entries: HashMap<String, Vec<Entry>>,
    values: HashMap<Symbol, String>,
    /// The random values that this test can see, with their values in each sample.
    randoms: Vec<(Symbol, Vec<(usize, String)>)>,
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

    /// The symbols that have these values already.
    pub(super) fn known<'n>(&'n self, values: &'n Seen<&str>) -> impl Iterator<Item = &'n Symbol> {
        let fits = move |entry: &&Entry| {
            let is_current = entry.era.is_none()
                || entry.era == self.era
                || (entry.symbol.kind() == "random"
                    && entry.era.map(|era| era.0) == self.era.map(|era| era.0));
            // Where some pass is no evidence for one of the two, only the second samples line up.
            let compared = if entry.others.len() + 1 == values.len() { values.len() } else { 1 };
            is_current
                && entry
                    .others
                    .iter()
                    .zip(&values[1..])
                    .take(compared)
                    .all(|(known, (_, value))| known == value)
        };
        self.entries.get(values[0].1).into_iter().flatten().filter(fits).map(|entry| &entry.symbol)
    }

    /// The symbol of this kind with these values.
    pub(super) fn name(&mut self, kind: &str, values: &Seen<&str>) -> Symbol {
        let symbol = Symbol::generated(kind, self.values.len() + 1, self.era.is_none());
        if let Some(known) = self.known(values).find(|known| known.kind() == symbol.kind()) {
            return known.clone();
        }
        let entry = Entry {
            symbol: symbol.clone(),
            others: values[1..].iter().map(|(_, value)| (*value).to_owned()).collect(),
            era: self.era,
        };
        let (alike, test) =
            (self.entries.entry(values[0].1.to_owned()).or_default(), self.era.map(|era| era.0));
        // Those of earlier tests are never asked for again.
        alike.retain(|earlier| earlier.era.is_none_or(|era| Some(era.0) == test));
        alike.push(entry);
        self.values.insert(symbol.clone(), values[0].1.to_owned());
        // Pieces of random values are looked for among the first few only, so that long lists stay linear.
        if kind == "random" && self.randoms.len() < 2000 {
            self.randoms.push((
                symbol.clone(),
                values.iter().map(|(sample, value)| (*sample, (*value).to_owned())).collect(),
            ));
        }
        symbol
    }

    /// How many symbols it has given out.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn randoms(&self) -> &[(Symbol, Vec<(usize, String)>)] {
        &self.randoms
    }

    /// A provisional symbol's value in the first sample.
    pub fn value(&self, symbol: &Symbol) -> Option<&str> {
        self.values.get(symbol).map(String::as_str)
    }
}

/// A pattern's text without the numbers of provisional symbols, to sort rows by.
pub(super) fn nameless(pattern: &Pattern) -> String {
    let mut pattern = pattern.clone();
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
        pattern.edit_own_holes(|_, hole| {
            for reading in &mut hole.readings {
                if let Reading::Symbol { symbol, .. } = reading
                    && symbol.is_generated()
                {
                    *symbol = Symbol::generated(symbol.kind(), 0, false);
                }
            }
        });
    });
    pattern.to_json().to_string()
}
