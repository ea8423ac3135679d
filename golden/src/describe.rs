//! Patterns and values in words, for the person who must mend a difference.

use serde_json::Value;

use crate::time::{Age, Anchor, Calendar, Offset, Period, Shift, Time, scan};
use crate::value::{is_digits, text_of};
use crate::{Alphabet, Encoding, Form, Hole, Part, Pattern, Reading, Scene, Shape, Symbol, Template};

/// The most characters of one value that a difference quotes.
const EXCERPT: usize = 2000;

pub(crate) fn excerpt(text: String) -> String {
    shortened(text, EXCERPT)
}

/// `value` as JSON, cut to the length that a difference quotes.
pub(crate) fn quoted(value: &Value) -> String {
    excerpt(value.to_string())
}

/// `text` cut to at most `most` characters and an ellipsis. The cut falls before a token, since half of one
/// cannot be recognised, and so could not be hidden later.
pub fn shortened(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        let whole = text[..end].trim_end_matches(|c: char| !c.is_whitespace() && !"\"<>".contains(c)).len();
        let word =
            text[..end].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c)).len();
        text.truncate([whole, word].into_iter().find(|start| end - start <= 200).unwrap_or(end));
        text.push('…');
    }
    text
}

fn shape_in_words(shape: Shape) -> String {
    match shape {
        Shape::Integer => "an integer".into(),
        Shape::Number => "a number".into(),
        Shape::Uuid { upper } => format!("a UUID in {} case", if upper { "upper" } else { "lower" }),
        Shape::PasswordHash => "a salted password hash".into(),
        Shape::Cursor => "a cursor in base64".into(),
        Shape::Text => "some text".into(),
        Shape::Run { alphabet, min, max } => {
            let characters = match alphabet {
                Alphabet::Digits => "digits",
                Alphabet::Hex => "hex digits",
                Alphabet::UpperHex => "upper-case hex digits",
                Alphabet::Token => "base64 characters",
            };
            if min == max {
                format!("{min} random {characters}")
            } else {
                format!("{min} to {max} random {characters}")
            }
        }
    }
}

fn offset_in_words(offset: Offset) -> String {
    offset.to_string().replace('+', " + ").replace('-', " - ")
}

fn time_in_words(time: &Time) -> String {
    let moment = match time.anchor {
        Anchor::Now => "now",
        Anchor::Seed => "the time of the seed",
        Anchor::Run => "a time during the run",
        Anchor::Before => "a time before the run",
    };
    let day = if time.anchor == Anchor::Seed { "the day of the seed" } else { "today" };
    let when = match time.shift {
        Shift::Moment(offset) | Shift::Day(offset, _) if let Some(calendar) = time.calendar() => {
            match calendar {
                Calendar::WorkingDays(_) => format!("{day} {calendar}"),
                start => format!("the {start}{}", offset_in_words(offset)),
            }
        }
        Shift::Moment(offset) => format!("{moment}{}", offset_in_words(offset)),
        Shift::Day(offset, jiff::civil::Time::MIN) => format!("{day}{}", offset_in_words(offset)),
        Shift::Day(offset, at) => format!("{day}{} at {at}", offset_in_words(offset)),
        Shift::Start(Period::Month, offset, _) => {
            format!("the start of this month{}", offset_in_words(offset))
        }
        Shift::Start(Period::Year, offset, _) => format!("the start of this year{}", offset_in_words(offset)),
        Shift::FixedDay(date) => format!("{date} at the time of day of {moment}"),
    };
    let zone = if time.zone == crate::time::Zone::UTC { String::new() } else { format!(" ({})", time.zone) };
    match time.format.unix_name() {
        Some(name) => format!("{when}, in {}{zone}", name.replace("unix", "Unix")),
        None if let Some(language) = time.format.language() => {
            format!("{when}, as {} in the language `{language}`{zone}", time.format)
        }
        None => format!("{when}, as {}{zone}", time.format),
    }
}

/// What a reading means, in words.
pub fn describe_reading(reading: &Reading) -> String {
    match reading {
        Reading::Literal(text) if Shape::Number.fits(text) => text.clone(),
        Reading::Literal(text) => Value::from(text.as_str()).to_string(),
        Reading::Symbol { symbol, shape, form } => match shape {
            Some(shape) if *shape != Shape::Integer => format!("{symbol} ({}){form}", shape_in_words(*shape)),
            _ if symbol.is_given() || matches!(form, Form::First(_) | Form::Last(_)) => {
                format!("{symbol}{form}")
            }
            _ => format!("the id of {symbol}{form}"),
        },
        Reading::Origin(part, form) => {
            format!("the target's own {}{form}", <&str>::from(part))
        }
        Reading::Time(time) => time_in_words(time),
        Reading::Elapsed { anchor, millis, from } => format!(
            "{}at most the {} since the {} began",
            from.map(|from| format!("{from} less ")).unwrap_or_default(),
            if *millis { "milliseconds" } else { "seconds" },
            if *anchor == Anchor::Now { "test" } else { "seed" },
        ),
        Reading::Age(Age::Run) => "an age no longer than the run".into(),
        Reading::Age(Age::Any) => "an age in words".into(),
        Reading::Age(Age::Since(day)) => format!("the time since {day}, in words"),
        Reading::Any(shape) => shape_in_words(*shape),
    }
}

/// Puts patterns and values in words with what one instance has bound.
pub(crate) struct Describer<'d> {
    pub scene: &'d Scene<'d>,
    pub learned: &'d crate::Learned,
}

impl Describer<'_> {
    /// The value that a reading stands for here, unless it is random and so may be a secret.
    fn value(&self, reading: &Reading) -> Option<String> {
        match reading {
            Reading::Symbol { symbol, form, .. } => {
                let value = self.learned.value(self.scene, symbol)?;
                (is_digits(&value) && !symbol.is_given()).then(|| form.apply(&value).into_owned())
            }
            Reading::Origin(part, form) => Some(form.apply(self.scene.origin.get(*part)).into_owned()),
            _ => None,
        }
    }

    /// Each reading of `hole`, with its value where that is known.
    pub fn hole(&self, hole: &Hole) -> String {
        let reading = |reading| match self.value(reading) {
            Some(value) => format!("{} ({value})", describe_reading(reading)),
            None => describe_reading(reading),
        };
        hole.readings.iter().map(reading).collect::<Vec<_>>().join(", or ")
    }

    /// The template with the values that are known filled in.
    pub fn filled(&self, template: &Template) -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Hole(hole) => {
                hole.definite().and_then(|only| self.value(only)).unwrap_or_else(|| format!("${{{hole}}}"))
            }
        };
        template.parts().iter().map(part).collect()
    }

    /// What `pattern` asks for.
    pub fn expected(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Number(hole) => self.hole(hole),
            Pattern::Text(template) => match template.as_hole() {
                Some(hole) => self.hole(hole),
                None => quoted(&self.filled(template).into()),
            },
            Pattern::Encoded(encoding, inner) => {
                let wrapper = match encoding {
                    Encoding::Json => "JSON in a string",
                    Encoding::Base64 => "base64",
                    Encoding::Jwt => "a JWT",
                };
                format!("{wrapper}: {}", self.expected(inner))
            }
            Pattern::Typed(json_type) => format!("any {}", json_type.name()),
            _ => quoted(&pattern.view()),
        }
    }

    /// `value`, and what it seems to be. `text` is the part of it from where `hole` was expected.
    pub fn diagnosed(&self, value: &Value, hole: &Hole, text: &str) -> String {
        if value == text
            && hole.definite().and_then(Reading::as_symbol).is_some_and(Symbol::is_sealed)
            && !text.is_empty()
        {
            return format!("another value ({} characters, hidden)", text.len());
        }
        match hole.readings.iter().find_map(|reading| self.diagnose(reading, text)) {
            Some(diagnosis) => format!("{}, {diagnosis}", quoted(value)),
            None => quoted(value),
        }
    }

    /// What the beginning of `text` seems to be, given that it is not `reading`.
    fn diagnose(&self, reading: &Reading, text: &str) -> Option<String> {
        match reading {
            Reading::Symbol { shape: Some(Shape::Run { alphabet, min, max }), .. }
            | Reading::Any(Shape::Run { alphabet, min, max }) => {
                let length = crate::value::run_length(text, |byte| alphabet.contains(byte));
                let counted =
                    *alphabet == Alphabet::Token || !text[length..].starts_with(char::is_alphanumeric);
                (counted && !(*min..=*max).contains(&length))
                    .then(|| format!("which has {length} such characters"))
            }
            Reading::Symbol { symbol, .. } => {
                let id = &text[..*Shape::Integer.lengths(text).first()?];
                self.owner(id, symbol).map(|other| {
                    format!(
                        "{}the id of {other}",
                        if other.kind() == symbol.kind() { "" } else { "which equals " }
                    )
                })
            }
            Reading::Origin(..) => Some("which points to another host".to_owned()),
            Reading::Time(time) => self.diagnose_time(time, text),
            _ => None,
        }
    }

    /// Another symbol with this value, of the expected kind if there is one.
    fn owner(&self, value: &str, expected: &Symbol) -> Option<&Symbol> {
        let bound = self.scene.local.iter().chain(self.scene.global);
        let owners =
            bound.filter(|(symbol, bound)| *symbol != expected && text_of(bound).as_deref() == Some(value));
        owners.map(|(symbol, _)| symbol).min_by_key(|symbol| symbol.kind() != expected.kind())
    }

    fn diagnose_time(&self, time: &Time, text: &str) -> Option<String> {
        let timeline = &self.scene.timeline;
        let found = scan(text).into_iter().next()?;
        let same_format = time.format.read(text).is_some_and(|(_, length)| length >= found.length);
        let zone = found.stamp.offset.map_or_else(|| time.zone.clone(), crate::time::Zone::fixed);
        let respelled = Time { format: found.format.clone(), zone, ..time.clone() };
        if respelled.length(text, timeline).is_some() {
            return Some(match found.format.unix_name() {
                Some(name)
                    if time.shift == Shift::Moment(Offset::default()) && time.anchor == Anchor::Now =>
                {
                    format!("which is now in {}", name.trim_start_matches("unix "))
                }
                Some(name) => format!("which is the right time in {}", name.replace("unix", "Unix")),
                None if same_format => "which is the right time in another zone".to_owned(),
                None => "which is the right time in another format".to_owned(),
            });
        }
        let span = found.stamp.span(&time.zone, Some(timeline.now.end))?;
        let unit = if found.stamp.has_clock() { 60_000 } else { 86_400_000 };
        let distance =
            if found.stamp.has_clock() { span.start + unit / 2 } else { span.end } - timeline.now.end;
        let offset = Offset::seconds(distance.div_euclid(unit) * unit / 1000);
        Some(format!(
            "which is {}{}",
            if found.stamp.has_clock() { "now" } else { "today" },
            offset_in_words(offset)
        ))
    }
}

impl Encoding {
    /// What to say of a string that is not wrapped in this way.
    pub(crate) fn failure(self) -> &'static str {
        match self {
            Encoding::Json => "which holds no JSON",
            Encoding::Base64 => "which is not base64 text",
            Encoding::Jwt => "which is no JWT",
        }
    }
}
