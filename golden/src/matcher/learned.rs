//! The values that symbols have on one instance.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::time::Timeline;
use crate::value::text_of;
use crate::{Checksum, Origin, Part, Symbol, Symbols};

/// What is known of one instance at one step, before its observation is read.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'s> {
    /// The instance's address.
    pub origin: &'s Origin,
    /// Symbols that every test can use: the environment's, and those bound by the seed.
    pub global: &'s Symbols,
    /// Symbols bound by this test.
    pub local: &'s Symbols,
    /// When the seed and this test ran.
    pub timeline: Timeline,
}

/// The values of the symbols that no step binds. Each takes its value where the matcher first meets it.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    pub(super) values: HashMap<Symbol, String>,
    /// For each random value, the first symbol that had it.
    pub(super) randoms: HashMap<String, Symbol>,
    /// For each kind and id, the first symbol of this test that had it.
    pub(super) ids: HashMap<(String, String), Symbol>,
    /// The tied times of this test, by name.
    pub(super) moments: HashMap<Symbol, Moment>,
}

/// A tied time, as it first showed.
#[derive(Clone, Debug)]
pub(super) struct Moment {
    pub text: String,
    /// The clock has ticked since it was last seen to stand, so a time that replaces it is a later one.
    pub is_past: bool,
    pub is_in_latest_step: bool,
}

impl Learned {
    /// Notes that the target's clock ticked right after the observation that was matched last.
    pub fn note_tick(&mut self) {
        self.moments.values_mut().for_each(|moment| moment.is_past |= moment.is_in_latest_step);
    }

    /// The value of `symbol`, whether it is bound or learned.
    pub(crate) fn value<'v>(&'v self, scene: &Scene<'v>, symbol: &Symbol) -> Option<Cow<'v, str>> {
        match scene.local.get(symbol).or_else(|| scene.global.get(symbol)) {
            Some(value) => text_of(value),
            None => {
                self.values.get(symbol).map(Cow::from).or_else(|| self.checksum(scene, symbol).map(Cow::from))
            }
        }
    }

    fn checksum(&self, scene: &Scene, symbol: &Symbol) -> Option<String> {
        let (function, text) = Checksum::parse(symbol)?;
        let filled = |part: &Part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Hole(hole) => self.value(scene, hole.definite()?.as_symbol()?).map(String::from),
        };
        Some(function.of(&text.parts().iter().map(filled).collect::<Option<String>>()?))
    }

    /// Each symbol that took its value from an observation.
    pub fn iter(&self) -> impl Iterator<Item = (&Symbol, &str)> {
        self.values.iter().map(|(symbol, value)| (symbol, value.as_str()))
    }

    /// Removes and returns the values that were seen in place of environment variables, so that the caller
    /// can check them against the environment.
    pub fn take_variables(&mut self) -> Vec<(Symbol, String)> {
        self.values.extract_if(|symbol, _| symbol.variable().is_some()).collect()
    }

    /// Keeps only the seed's symbols, which every test shares.
    pub fn of_seed(mut self) -> Learned {
        self.values.retain(|symbol, _| symbol.is_of_seed());
        self.ids.clear();
        self.moments.clear();
        self.randoms.retain(|_, symbol| symbol.is_of_seed() || !symbol.is_generated());
        self
    }
}
