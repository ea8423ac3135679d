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
    /// How many bytes it takes.
    pub length: usize,
    /// It is a length of time with no word such as "ago", which may stand outside its link.
    pub is_bare: bool,
}

impl Phrase {
    /// Reads a stopwatch, such as "1 hour, 0 minutes, 5 seconds", from the beginning of `text`.
    pub fn read_stopwatch(text: &str) -> Option<Phrase> {
        let (mut rest, mut seconds, mut last) = (text, 0, i64::MAX);
        loop {
            let (count, after) = rest.split_at(run_length(rest, |byte| byte.is_ascii_digit()));
            let count = i64::from(count.parse::<u16>().ok()?);
            let after = after.strip_prefix(' ').unwrap_or(after);
            let (name, after) = after.split_at(run_length(after, |byte| byte.is_ascii_alphabetic()));
            let unit = UNITS.iter().find(|(names, size)| names.contains(&name) && *size < last)?.1;
            seconds += count * unit;
            if unit == 1 {
                let is_whole = last < i64::MAX && !after.starts_with(char::is_alphanumeric);
                let after = after.strip_prefix(" ago").unwrap_or(after);
                return is_whole.then_some(Phrase {
                    seconds,
                    unit,
                    length: text.len() - after.len(),
                    is_bare: false,
                });
            }
            let after = after.strip_prefix(',').unwrap_or(after).strip_prefix(' ')?;
            (rest, last) = (after.strip_prefix("and ").unwrap_or(after), unit);
        }
    }

    /// Reads an age from the beginning of `text`.
    pub fn read(text: &str) -> Option<Phrase> {
        if let Some(stopwatch) = Self::read_stopwatch(text) {
            return Some(stopwatch);
        }
        let after = |text, words: &[&str]| {
            words.iter().find_map(|word| {
                let (head, rest) = str::split_at_checked(text, word.len())?;
                head.eq_ignore_ascii_case(word).then_some(rest)
            })
        };
        let phrase = |seconds, unit, rest: &str| {
            let ends = !rest.starts_with(|c: char| c.is_alphanumeric());
            ends.then_some(Phrase { seconds, unit, length: text.len() - rest.len(), is_bare: false })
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
        let is_spelled =
            text.starts_with(|c: char| c.is_ascii_digit()) && after(rest, &["second", "minute"]).is_some();
        let (rest, unit) = UNITS.iter().find_map(|(names, size)| Some((after(rest, names)?, *size)))?;
        let seconds = if under.is_some() { 0 } else { count * unit };
        match (after(rest, &[" ago"]), after(rest, &[" from now"])) {
            (Some(rest), _) => phrase(seconds, unit, rest),
            (_, Some(rest)) => phrase(-seconds, unit, rest),
            _ if future.is_some() => phrase(-seconds, unit, rest),
            _ if bare => phrase(0, unit, rest),
            _ if is_spelled => phrase(seconds, unit, rest).map(|it| Phrase { is_bare: true, ..it }),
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
