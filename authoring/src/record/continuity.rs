//! Keeping goldens steady from one recording to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use yardstick_golden::{Basis, Golden, Hole, Order, Path, Pattern, Reading, Symbol};
use yardstick_runtime::Judged;
use yardstick_suite::Suite;

use crate::infer::Namer;

/// Gives generated symbols their lasting names.
///
/// A test's own are numbered as they come. The seed's are shared with goldens that may not be recorded
/// now, so each keeps the name that its value had, and a new one gets a number that no golden uses.
#[derive(Debug)]
pub(crate) struct Names {
    /// The seed's old names, by kind and by their value in the first pass.
    by_value: HashMap<(String, String), Symbol>,
    /// The highest number in use for each kind.
    highest: HashMap<String, usize>,
    /// From provisional names to lasting ones.
    settled: HashMap<Symbol, Symbol>,
}

impl Names {
    /// `old` is how the old goldens fared against the first pass.
    pub fn new(suite: &Suite, old: &BTreeMap<String, Judged>) -> Names {
        let (mut by_value, mut highest) = (HashMap::new(), HashMap::new());
        for (symbol, value) in
            old.values().flat_map(|judged| judged.learned.iter()).filter(|(symbol, _)| symbol.is_of_seed())
        {
            let known = by_value
                .entry((symbol.kind().to_owned(), value.to_owned()))
                .or_insert_with(|| symbol.clone());
            *known = known.clone().min(symbol.clone());
        }
        for golden in suite.all_tests().filter_map(|test| suite.stored_golden(test).ok()) {
            for symbol in golden
                .steps
                .iter()
                .flat_map(|step| step.pattern.symbols())
                .filter(|symbol| symbol.is_of_seed())
            {
                let number = highest.entry(symbol.kind().to_owned()).or_default();
                *number = symbol.number().unwrap_or(0).max(*number);
            }
        }
        Names { by_value, highest, settled: HashMap::new() }
    }

    pub fn settle(&mut self, golden: &mut Golden, namer: &Namer) {
        let mut own: HashMap<String, usize> = HashMap::new();
        let mut rename = |provisional: &Symbol| {
            let (kind, of_seed) = (provisional.kind().to_owned(), provisional.is_of_seed());
            let name = || {
                let old = namer
                    .value(provisional)
                    .filter(|_| of_seed)
                    .and_then(|value| self.by_value.remove(&(kind.clone(), value.to_owned())));
                old.unwrap_or_else(|| {
                    let number =
                        if of_seed { &mut self.highest } else { &mut own }.entry(kind.clone()).or_default();
                    *number += 1;
                    Symbol::generated(&kind, *number, of_seed)
                })
            };
            self.settled.entry(provisional.clone()).or_insert_with(name).clone()
        };
        for step in &mut golden.steps {
            step.pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
                pattern.edit_own_holes(|_, hole| {
                    for reading in &mut hole.readings {
                        if let Reading::Symbol { symbol, .. } = reading
                            && symbol.is_generated()
                        {
                            *symbol = rename(symbol);
                        }
                    }
                });
            });
        }
    }
}

/// Whether an old golden that still matches says as much as the new one.
pub(crate) fn is_worth_keeping(old: &Golden, new: &Golden) -> bool {
    let bound = |golden: &Golden| -> BTreeSet<Symbol> {
        golden
            .steps
            .iter()
            .flat_map(|step| step.pattern.symbols())
            .filter(|symbol| !symbol.is_generated())
            .cloned()
            .collect()
    };
    let labels = |golden: &Golden| golden.steps.iter().map(|step| step.label.clone()).collect::<Vec<_>>();
    // The new golden is not yet narrowed by the pass in another order, so only its sure symbols count.
    let mut sure = HashSet::new();
    for step in &new.steps {
        step.pattern.walk(&mut Path::default(), &mut |_, pattern| {
            sure.extend(pattern.own_holes().into_iter().filter_map(|hole| hole.definite()?.as_symbol()))
        });
    }
    let known = bound(old);
    let count = |golden: &Golden, test: fn(&&Hole) -> bool| {
        let mut count = 0;
        for step in &golden.steps {
            step.pattern.walk(&mut Path::default(), &mut |_, it| {
                count += it.own_holes().iter().filter(|h| test(h)).count()
            });
        }
        count
    };
    let guesses = |golden| count(golden, |hole| hole.is_guess());
    let knows_as_much =
        old.evidence > new.evidence || (old.evidence == new.evidence && guesses(old) <= guesses(new));
    old.format() == new.format()
        && knows_as_much
        && old.ticks().len() >= new.ticks().len()
        && old.rules == new.rules
        && labels(old) == labels(new)
        && sure.iter().all(|symbol| symbol.is_generated() || known.contains(symbol))
}

/// Settles each time that `new` reads in several ways, where an earlier day has left `old` with one of them.
fn settle_times(old: &Pattern, new: &mut Pattern) {
    let known = old.own_holes();
    if known.len() != new.own_holes().len() {
        return;
    }
    let mut known = known.into_iter();
    new.edit_own_holes(|_, hole| {
        if let Some(time @ Reading::Time(_)) = known.next().and_then(Hole::definite)
            && hole.readings.contains(time)
        {
            hole.readings.retain(|reading| reading == time);
        }
    });
}

/// Keeps the noise and the free orders that an old recording saw, and that this one may have missed by luck. Keeps out
/// the readings of times that it ruled out.
pub(crate) fn carry_over(old: &Golden, new: &mut Golden) {
    if old.rules != new.rules {
        return;
    }
    for (old, new) in old.steps.iter().zip(&mut new.steps) {
        old.pattern.walk(&mut Path::default(), &mut |path, old| {
            if !old.own_holes().is_empty()
                && let Some(new) = new.pattern.at_mut(path)
            {
                settle_times(old, new);
            }
            let is_noise =
                matches!(old, Pattern::Number(hole) if hole.basis() == Some(Basis::Varied) && hole.definite().is_some_and(Reading::is_noise));
            if !is_noise && !matches!(old, Pattern::List(_, Order::Free)) {
                return;
            }
            match (old, new.pattern.at_mut(path)) {
                (Pattern::Number(_), Some(new @ Pattern::Scalar(serde_json::Value::Number(_)))) => {
                    *new = old.clone()
                }
                (Pattern::List(..), Some(Pattern::List(_, order @ Order::Fixed))) => *order = Order::Free,
                _ => {}
            }
        });
    }
}
