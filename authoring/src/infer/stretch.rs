//! One value, or one piece of a text, as every sample has it.

use yardstick_golden::time::Timeline;
use yardstick_golden::{Path, Reading, RuleKind, Symbol};

use super::context::Context;
use super::place::Place;
use super::sample::Seen;
use super::tokens::Look;

/// The same place of the same kind of response, in any test.
pub(super) type Site = (String, Path, String);

/// What a recogniser is asked about.
pub(super) struct Stretch<'s> {
    pub context: &'s Context<'s>,
    pub values: &'s Seen<'s, &'s str>,
    pub look: &'s Look,
    pub place: Place<'s>,
    /// Of the leaf that holds it.
    pub path: &'s Path,
}

impl<'s> Stretch<'s> {
    /// As the first pass has it.
    pub fn text(&self) -> &'s str {
        self.values.first()
    }

    /// Of the first pass.
    pub fn timeline(&self) -> &'s Timeline {
        &self.values.first_sample().timeline
    }

    pub fn rule(&self) -> Option<&RuleKind> {
        self.context.rule_at(self.path)
    }

    pub fn site(&self) -> Site {
        let before = self.place.before;
        let lead = &before[before.ceil_char_boundary(before.len().saturating_sub(12))..];
        (self.context.facts.resource.clone(), self.path.general(), lead.to_owned())
    }

    pub fn in_body(&self) -> bool {
        self.path.keys().any(|key| key == "body")
    }

    /// Whether the suite spells it out, under its name.
    pub fn is_typed(&self) -> bool {
        self.context.sending.typed(self.place.key, self.text())
    }

    /// Whether some pass saw it on another day, by the clock that wrote it.
    pub fn saw_another_day(&self) -> bool {
        !self.context.facts.in_browser && self.values.passes.iter().any(|(sample, _)| sample.is_moved)
    }

    /// Whether a reading of the clock holds in every pass.
    pub fn follows(&self, reading: &Reading) -> bool {
        let mut passes = self.values.passes.iter();
        passes.all(|(sample, text)| reading.clock_length(text, &sample.timeline) == Some(text.len()))
    }

    /// The symbol that a step binds from this very place.
    pub fn bound_here(&self) -> Option<&'s Symbol> {
        let mut bound = self.values.first_sample().bound.iter();
        bound.find(|(.., place)| place.as_ref() == Some(self.path)).map(|(symbol, ..)| symbol)
    }
}

impl<'s> Seen<'s, &str> {
    /// The bound symbols that have these values in every pass.
    pub fn bound(&self) -> Vec<&'s Symbol> {
        let has = |symbol: &&Symbol| {
            self.passes.iter().all(|(sample, value)| sample.value(symbol).as_deref() == Some(value))
        };
        let equal = self.first_sample().symbols_with(self.first());
        equal.filter(|symbol| !symbol.is_given()).filter(has).collect()
    }

    /// Whether it and `symbol` parted when the test ran again.
    pub fn parted_from(&self, symbol: &Symbol) -> bool {
        self.again.is_some_and(|(sample, value)| sample.value(symbol).is_some_and(|own| own != value))
    }
}
