//! What recognisers offer.

use yardstick_golden::time::Time;
use yardstick_golden::{Basis, Form, Reading, Shape, Symbol};

/// How well a meaning is supported, from the weakest up. The resolver keeps the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// It equals an id, and nothing else speaks for that.
    Coincidence,
    /// It never changed, and no experiment could have changed it.
    Guess,
    /// It changed, and only its type is left.
    Noise,
    /// It changed, and kept a shape.
    Shape,
    /// It changed as a part of a date would, which a small number can do by chance.
    DatePart,
    /// It changed, and its name or place picks this meaning.
    Named,
    /// It has a symbol's value in every sample.
    Symbol,
    /// It kept its distance from the target's clock.
    Clock,
    /// Nothing else could have given it.
    Certain,
    Rule,
}

/// A reading, or the wish for a symbol that the resolver names if the candidate wins.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Reading(Reading),
    Generated { kind: String, shape: Option<Shape>, form: Form },
}

impl From<Reading> for Meaning {
    fn from(reading: Reading) -> Self {
        Meaning::Reading(reading)
    }
}

impl From<Time> for Meaning {
    fn from(time: Time) -> Self {
        Reading::Time(time.into()).into()
    }
}

impl Meaning {
    pub fn symbol(symbol: &Symbol, shape: Option<Shape>, form: Form) -> Self {
        Reading::Symbol { symbol: symbol.clone(), shape, form }.into()
    }
}

/// One meaning that a stretch may have.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub meaning: Meaning,
    pub support: Support,
}

/// Why a meaning is offered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Support {
    pub strength: Strength,
    pub basis: Basis,
    /// In words, for `explain`.
    pub why: &'static str,
    /// It stands only beside the literal, which may as well be what is meant.
    pub or_literal: bool,
    /// It stands although a moved clock left the value alone, since the app may have a second clock.
    pub outlasts_the_move: bool,
}

impl Support {
    pub const fn new(strength: Strength, basis: Basis, why: &'static str) -> Self {
        Support { strength, basis, why, or_literal: false, outlasts_the_move: false }
    }

    pub const fn guess(why: &'static str) -> Self {
        Support::new(Strength::Guess, Basis::Guessed, why)
    }

    pub const fn or_literal(self) -> Self {
        Support { or_literal: true, ..self }
    }

    /// A candidate for each of `meanings`.
    pub fn of<M: Into<Meaning>>(self, meanings: impl IntoIterator<Item = M>) -> Vec<Candidate> {
        meanings.into_iter().map(|meaning| Candidate { meaning: meaning.into(), support: self }).collect()
    }
}
