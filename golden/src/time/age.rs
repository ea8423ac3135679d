//! Ages in words, such as "3 minutes ago" and `<15m`.

use jiff::civil::Date;

use super::{Timeline, Zone};
use crate::value::run_length;

const UNITS: [(&[&str], i64); 7] = [
    (&["seconds", "second", "secs", "sec", "s"], 1),
    (&["months", "month", "mo"], 30 * 86_400),
    (&["minutes", "minute", "mins", "min", "m"], 60),
    (&["hours", "hour", "hrs", "hr", "h"], 3600),
    (&["days", "day", "d"], 86_400),
    (&["weeks", "week", "w"], 7 * 86_400),
    (&["years", "year", "yr", "y"], 365 * 86_400),
];
const JUST_NOW: [&str; 6] =
    ["just now", "a few seconds ago", "moments ago", "a moment ago", "seconds ago", "right now"];

/// An age as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// The least age that is written so, in seconds; negative for the future.
    pub seconds: i64,
    /// The size of its unit in seconds.
    pub unit: i64,
    pub length: usize,
}

impl Phrase {
    /// Reads an age from the beginning of `text`.
    pub fn read(text: &str) -> Option<Phrase> {
        let after = |text, words: &[&str]| {
            words.iter().find_map(|word| {
                let (head, rest) = str::split_at_checked(text, word.len())?;
                head.eq_ignore_ascii_case(word).then_some(rest)
            })
        };
        let phrase = |seconds, unit, rest: &str| {
            let ends = !rest.starts_with(|c: char| c.is_alphanumeric());
            ends.then_some(Phrase { seconds, unit, length: text.len() - rest.len() })
        };
        if let Some(rest) = after(text, &JUST_NOW) {
            return phrase(0, 1, rest);
        }
        let future = after(text, &["in "]);
        let rest = future.unwrap_or(text);
        let (under, bare) = (after(rest, &["less than ", "< ", "<"]), rest.starts_with('<'));
        let rest = under.or_else(|| after(rest, &["about ", "almost ", "over "])).unwrap_or(rest);
        let (count, rest) = match run_length(rest, |byte| byte.is_ascii_digit()) {
            0 => (1, after(rest, &["a ", "an "])?),
            digits => {
                (i64::from(rest[..digits].parse::<u16>().ok()?), rest[digits..].trim_start_matches(' '))
            }
        };
        let (rest, unit) = UNITS.iter().find_map(|(names, size)| Some((after(rest, names)?, *size)))?;
        let seconds = if under.is_some() { 0 } else { count * unit };
        match (after(rest, &[" ago"]), after(rest, &[" from now"])) {
            (Some(rest), _) => phrase(seconds, unit, rest),
            (_, Some(rest)) => phrase(-seconds, unit, rest),
            _ if future.is_some() => phrase(-seconds, unit, rest),
            _ if bare => phrase(0, unit, rest),
            _ => None,
        }
    }
}

/// What an age in words counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Age {
    /// Something that this run made.
    Run,
    /// A fixed day, give or take the phrase's unit.
    Since(Date),
    /// The instance's installation.
    Any,
}

impl Age {
    /// The length of the phrase at the beginning of `text`, if it tells this age.
    pub fn length(self, text: &str, timeline: &Timeline) -> Option<usize> {
        let phrase = Phrase::read(text)?;
        let holds = match self {
            Age::Any => phrase.seconds >= 0,
            Age::Run => {
                let elapsed = (timeline.now.end - timeline.seed.start + timeline.tolerance) / 1000;
                // Apps round to the nearest unit, and some never say less than one minute.
                (0..=elapsed + (phrase.unit / 2).max(phrase.unit.min(60))).contains(&phrase.seconds)
            }
            Age::Since(day) => {
                let elapsed = (timeline.now.end - Zone::UTC.millis(day.into())?) / 1000;
                (elapsed - phrase.seconds).abs() <= 2 * phrase.unit + 86_400
            }
        };
        holds.then_some(phrase.length)
    }
}
