//! The checks that hold one value against others in its test. Only holes with a basis take part, so a golden of
//! format 1 gives the verdicts that it always gave.

use std::collections::HashSet;

use super::Matcher;
use super::learned::Moment;
use crate::time::{Tie, instant_of};
use crate::{Basis, Hole, Path, Reading, Shape, Symbol};

/// What one hole matched, as far as these checks need it.
pub(super) enum Related {
    /// The id of a thing, which no other thing of its kind has.
    Id(Symbol),
    /// A random value, with its symbol if it has one.
    Random(Option<Symbol>, String),
    Time(Tie, String),
}

impl Related {
    pub fn of(hole: &Hole, text: &str) -> Option<Related> {
        let basis = hole.basis()?;
        let is_random = |shape: &Shape| matches!(shape, Shape::Run { .. } | Shape::Uuid { .. });
        match hole.definite()? {
            Reading::Time(time) => Some(Related::Time(time.tie()?.clone(), text.to_owned())),
            Reading::Any(shape) if is_random(shape) => Some(Related::Random(None, text.to_owned())),
            Reading::Symbol { symbol, shape: Some(shape), .. } if is_random(shape) => {
                Some(Related::Random(Some(symbol.clone()), text.to_owned()))
            }
            // The kind `id` says nothing about which table a value is from.
            Reading::Symbol { symbol, .. } if basis != Basis::Guessed && symbol.kind() != "id" => {
                Some(Related::Id(symbol.clone()))
            }
            _ => None,
        }
    }
}

/// Whether `text` has too few different characters to have come by chance, as `00000000` has.
fn is_filler(text: &str) -> bool {
    let different = text.bytes().filter(u8::is_ascii_alphanumeric).collect::<HashSet<_>>().len();
    (text.len() >= 8 && different <= 1) || (text.len() >= 24 && different <= 3)
}

impl Matcher<'_, '_> {
    pub(super) fn check_relations(&mut self, all: Vec<(Related, Path)>, may_equal: &[Symbol]) {
        self.solver.learned.moments.values_mut().for_each(|moment| moment.is_in_latest_step = false);
        for (related, path) in all {
            match related {
                Related::Id(symbol) if may_equal.contains(&symbol) || symbol.is_given() => {}
                Related::Id(symbol) => self.check_own_id(symbol, path),
                Related::Random(_, text) if is_filler(&text) => {
                    self.report_in_words(path, "a random value".into(), "a value that is not random".into())
                }
                Related::Random(Some(symbol), text) if symbol.is_fresh() && !may_equal.contains(&symbol) => {
                    self.judgement.fresh.push((symbol, text, path))
                }
                Related::Random(..) => {}
                Related::Time(tie, text) => self.check_tie(tie, text, path),
            }
        }
    }

    /// Two things that were made apart have two ids, also where no one response shows both.
    fn check_own_id(&mut self, symbol: Symbol, path: Path) {
        let Some(value) = self.solver.value_of(&symbol).map(String::from) else { return };
        let key = (symbol.kind().to_owned(), value.clone());
        let owner = self.solver.learned.ids.entry(key).or_insert_with(|| symbol.clone()).clone();
        if owner != symbol && !self.judgement.collisions.contains(&symbol) {
            self.report_in_words(
                path,
                format!("{symbol}, with a value of its own"),
                format!("{value}, the id of {owner}"),
            );
            self.judgement.collisions.extend([owner, symbol]);
        }
    }

    fn check_tie(&mut self, Tie { name, after }: Tie, text: String, path: Path) {
        let moments = &mut self.solver.learned.moments;
        let problem = match (moments.get(&name), after.and_then(|after| moments.get(&after))) {
            (Some(known), _) => (known.text != text).then(|| format!("{}, as it was before", known.text)),
            (None, Some(earlier)) => {
                let order =
                    instant_of(&text).zip(instant_of(&earlier.text)).map(|(own, other)| own.cmp(&other));
                let is_wrong = order.is_some_and(|order| order.is_lt() || (order.is_eq() && earlier.is_past));
                is_wrong.then(|| format!("a time after {}, which it was before", earlier.text))
            }
            (None, None) => None,
        };
        let new = || Moment { text: text.clone(), is_past: false, is_in_latest_step: true };
        moments.entry(name).or_insert_with(new).is_in_latest_step = true;
        if let Some(expected) = problem {
            self.report_in_words(path, expected, text);
        }
    }
}
