//! The meanings that a volatile value can have.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::time::{Age, Anchor, Time, Timeline};
use crate::{OriginPart, Shape, Symbol};

/// One meaning of a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Exactly this text.
    Literal(String),
    /// The value of a symbol, which may have to keep a shape.
    Symbol {
        /// The symbol.
        symbol: Symbol,
        /// What its value must look like.
        shape: Option<Shape>,
        /// How the value is written here.
        form: Form,
    },
    /// A piece of the instance's own address.
    Origin(OriginPart, Form),
    /// A time, relative to the run.
    Time(Box<Time>),
    /// At most the time since the anchor began, or, with `from`, that much less than a number.
    Elapsed {
        /// What the time is counted from: the test or the seed.
        anchor: Anchor,
        /// Whether it counts milliseconds, and not seconds.
        millis: bool,
        /// The number that it counts down from.
        from: Option<i64>,
    },
    /// An age in words.
    Age(Age),
    /// Noise: anything of this shape.
    Any(Shape),
}

/// A family of readings, of which one must hold for all rows of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// A constant.
    Literal,
    /// A symbol of this kind.
    Symbol(String),
    /// A piece of the instance's address.
    Origin,
    /// Anything that follows the clock.
    Time,
    /// Anything of some shape.
    Noise,
}

impl Reading {
    /// The value of `symbol` as it is.
    pub fn symbol(symbol: Symbol) -> Self {
        Reading::Symbol { symbol, shape: None, form: Form::Plain }
    }

    /// The family that it belongs to.
    pub fn class(&self) -> Class {
        match self {
            Reading::Literal(_) => Class::Literal,
            Reading::Symbol { symbol, .. } => Class::Symbol(symbol.kind().to_owned()),
            Reading::Origin(..) => Class::Origin,
            Reading::Time(_) | Reading::Elapsed { .. } | Reading::Age(_) => Class::Time,
            Reading::Any(_) => Class::Noise,
        }
    }

    /// Whether it checks no more than a value's type.
    pub fn is_noise(&self) -> bool {
        matches!(self, Reading::Any(Shape::Integer | Shape::Number | Shape::Text))
    }

    /// The symbol that this reading names, if any.
    pub fn as_symbol(&self) -> Option<&Symbol> {
        match self {
            Reading::Symbol { symbol, .. } => Some(symbol),
            _ => None,
        }
    }

    /// For a reading that depends only on the clock, the length of what it accepts at the start of `text`.
    pub fn clock_length(&self, text: &str, timeline: &Timeline) -> Option<usize> {
        match self {
            Reading::Time(time) => time.length(text, timeline),
            Reading::Age(age) => age.length(text, timeline),
            Reading::Elapsed { anchor, millis, from } => {
                let length = *Shape::Number.lengths(text).first()?;
                let value: f64 = text[..length].parse().ok()?;
                let passed = from.map_or(value, |from| from as f64 - value);
                // A clock that counts whole seconds can tick once in the shortest of tests.
                let limit = (timeline.now.end - anchor.window(timeline).start) / 1000 + 1;
                (0.0..=(limit * if *millis { 1000 } else { 1 }) as f64).contains(&passed).then_some(length)
            }
            _ => None,
        }
    }
}

/// How a known value is written at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// As it is.
    Plain,
    /// With leading zeros, to this width.
    Padded(usize),
    /// Percent-encoded.
    Encoded,
    /// Only its first characters.
    First(usize),
    /// Only its last characters.
    Last(usize),
    /// In upper case.
    Upper,
}

impl Form {
    /// Every way to write `value` in this form. Forms, paths and scripts each escape a few marks their own way.
    pub fn spellings(self, value: &str) -> Vec<Cow<'_, str>> {
        let usual = self.apply(value);
        if self != Form::Encoded || !value.contains([' ', '*', '~', '!', '\'', '(', ')']) {
            return vec![usual];
        }
        let in_form = usual.replace("%20", "+");
        let marks = [("%21", "!"), ("%2A", "*"), ("%27", "'"), ("%28", "("), ("%29", ")")];
        let in_script =
            marks.iter().fold(usual.to_string(), |text, (escape, mark)| text.replace(escape, mark));
        let others = [
            in_form.replace('~', "%7E").replace("%2A", "*"),
            in_form.replace('~', "%7E"),
            in_form,
            in_script,
        ];
        [usual].into_iter().chain(others.map(Cow::from)).collect()
    }

    /// `value` in this form.
    pub fn apply(self, value: &str) -> Cow<'_, str> {
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        match self {
            Form::Plain => value.into(),
            Form::Padded(width) => ("0".repeat(width.min(64).saturating_sub(value.len())) + value).into(),
            Form::Encoded => utf8_percent_encode(value, RESERVED).into(),
            Form::First(count) => value.get(..count).unwrap_or(value).into(),
            Form::Last(count) => value.get(value.len().saturating_sub(count)..).unwrap_or(value).into(),
            Form::Upper => value.to_uppercase().into(),
        }
    }
}
