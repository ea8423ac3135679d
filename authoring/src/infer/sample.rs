//! What inference is given: one observation from each pass.

use std::borrow::Cow;

use serde_json::Value;
use yardstick_golden::time::Timeline;
use yardstick_golden::value::text_of;
use yardstick_golden::{Origin, Path, Symbol, Symbols};

use super::palette::Palette;

/// What a change that only one sample shows may be put down to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Trust {
    /// The pass ran as the first did, so a change that nothing explains is noise.
    #[default]
    Full,
    /// It ran in another order or on another day. A change must have a meaning, such as an id's or a date's.
    Trial,
    /// It ran on another day, and that is known to be all that makes it differ.
    Calendar,
}

/// One pass's view of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample<'s> {
    /// Tells the passes apart.
    pub pass: usize,
    pub observation: &'s Value,
    pub origin: &'s Origin,
    /// The symbols of the environment and the seed.
    pub global: &'s Symbols,
    /// The test's symbols.
    pub local: &'s Symbols,
    /// What this step bound, each with its place in the observation if it has one.
    pub bound: &'s [(Symbol, Value, Option<Path>)],
    pub timeline: Timeline,
    pub palette: &'s Palette,
    pub trust: Trust,
    /// The target's clock was moved to another day.
    pub is_moved: bool,
    /// It is the first pass once more, with what its reads gave when they were asked again.
    pub is_echo: bool,
    /// The target's clock was left to tick right after this step.
    pub ticked: bool,
}

impl<'s> Sample<'s> {
    pub fn value(&self, symbol: &Symbol) -> Option<Cow<'s, str>> {
        text_of(self.local.get(symbol).or_else(|| self.global.get(symbol))?)
    }

    /// Those of its [`symbols`](Self::symbols) that have the value `text`.
    pub fn symbols_with(&self, text: &str) -> impl Iterator<Item = &'s Symbol> {
        let number = text.parse::<u64>().ok();
        let has_it = move |(_, value): &(&Symbol, &Value)| match value.as_u64() {
            Some(own) => Some(own) == number && text_of(value).as_deref() == Some(text),
            None => text_of(value).as_deref() == Some(text),
        };
        let (local, global) = (self.local, self.global.iter().filter(has_it));
        let global = global.filter(move |(symbol, _)| !local.contains_key(symbol));
        global.chain(local.iter().filter(has_it)).map(|(symbol, _)| symbol)
    }

    /// The seed's symbols, then the test's.
    pub fn symbols(&self) -> impl Iterator<Item = &'s Symbol> + use<'s> {
        let local = self.local;
        self.global.keys().filter(|symbol| !local.contains_key(symbol)).chain(local.keys())
    }
}

/// What the samples have at one place.
#[derive(Clone, Debug)]
pub(super) struct Seen<'s, T> {
    /// From the passes that a golden must match. The first pass's comes first.
    pub passes: Vec<(&'s Sample<'s>, T)>,
    /// From running the test again on the first instance. No golden must match it: it only shows what moves.
    pub again: Option<(&'s Sample<'s>, T)>,
}

impl<'s, T> Seen<'s, T> {
    /// What `part` makes of each, leaving out the samples for which it has nothing. It must have something for
    /// the first.
    pub fn filter_map<'t, U>(&'t self, mut part: impl FnMut(&'t T) -> Option<U>) -> Seen<'s, U> {
        let mut each = |(sample, value): &'t (&'s Sample<'s>, T)| Some((*sample, part(value)?));
        Seen {
            passes: self.passes.iter().filter_map(&mut each).collect(),
            again: self.again.as_ref().and_then(each),
        }
    }

    pub fn map<'t, U>(&'t self, mut part: impl FnMut(&'t T) -> U) -> Seen<'s, U> {
        self.filter_map(|value| Some(part(value)))
    }

    /// The passes, and then the second run.
    pub fn all(&self) -> impl Iterator<Item = &(&'s Sample<'s>, T)> {
        self.passes.iter().chain(&self.again)
    }

    pub fn first_sample(&self) -> &'s Sample<'s> {
        self.passes[0].0
    }
}

impl<T: Copy> Seen<'_, T> {
    pub fn first(&self) -> T {
        self.passes[0].1
    }

    /// Whether `test` holds in every pass.
    pub fn each(&self, test: impl Fn(T) -> bool) -> bool {
        self.passes.iter().all(|(_, value)| test(*value))
    }
}

impl<T: Copy + PartialEq> Seen<'_, T> {
    /// Whether every pass has the same.
    pub fn is_constant(&self) -> bool {
        self.each(|value| value == self.first())
    }

    /// Whether a pass of this kind has something else than the first.
    pub fn varies_in(&self, trust: Trust) -> bool {
        self.passes.iter().any(|(sample, value)| sample.trust == trust && *value != self.first())
    }

    /// Whether it changed when the test ran again.
    pub fn moved_again(&self) -> bool {
        self.again.is_some_and(|(_, value)| value != self.first())
    }

    /// Whether it stayed as it was when the test ran again.
    pub fn stayed_again(&self) -> bool {
        self.again.is_some_and(|(_, value)| value == self.first())
    }

    /// Whether any experiment changed it.
    pub fn has_moved(&self) -> bool {
        !self.is_constant() || self.moved_again()
    }
}
