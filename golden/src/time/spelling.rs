//! How a time is written in a golden file, as in `today+30d at 23:59:59, '%d. %B %Y', language de`.

use std::fmt;

use jiff::civil;

use super::calendar::Calendar;
use super::format::Format;
use super::language;
use super::meaning::{Period, Shift, Time};
use super::offset::Offset;
use super::tie::Tie;
use super::timeline::Anchor;
use super::zone::Zone;
use crate::Symbol;
use crate::spelling::{quoted, unquoted};

const IN_WORDS: &str = "in words";

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (base, offset, at) = match self.shift {
            Shift::Moment(offset) => (self.anchor.name().to_owned(), offset, civil::Time::MIN),
            Shift::Day(offset, at) => (self.anchor.day_name().to_owned(), offset, at),
            Shift::Start(period, offset, at) => (period.start_name().to_owned(), offset, at),
            Shift::FixedDay(date) => {
                (format!("{date} at {}", self.anchor.name()), Offset::default(), civil::Time::MIN)
            }
        };
        match self.calendar() {
            None => write!(f, "{base}{offset}")?,
            Some(days @ Calendar::WorkingDays(_)) => write!(f, "{base}{days}")?,
            Some(start) => write!(f, "{start}{offset}")?,
        }
        if at != civil::Time::MIN {
            write!(f, " at {at}")?;
        }
        match self.format.unix_name() {
            Some(name) => write!(f, ", {name}")?,
            None if self.format.is_words() => write!(f, ", {IN_WORDS}")?,
            None => write!(f, ", {}", quoted(self.format.as_str()))?,
        }
        if let Some(language) = self.format.language() {
            write!(f, ", language {language}")?;
        }
        if self.zone != Zone::UTC {
            write!(f, ", in {}", self.zone)?;
        }
        match self.tie() {
            Some(Tie { name, after: Some(after) }) => write!(f, ", called {name} after {after}"),
            Some(Tie { name, after: None }) => write!(f, ", called {name}"),
            None => Ok(()),
        }
    }
}

impl Time {
    /// Reads a time from what comes before its first comma, and the pieces after that.
    pub(crate) fn parse(head: &str, modifiers: &[&str]) -> Option<Time> {
        let (anchor, shift, calendar) = parse_head(head)?;
        let (format, modifiers) = modifiers.split_first()?;
        let (mut language, mut zone, mut tie) = (None, Zone::UTC, None);
        for modifier in modifiers {
            match modifier.split(' ').collect::<Vec<_>>()[..] {
                ["language", code] => language = Some(language::known(code)?),
                ["in", name] => zone = Zone::parse(name)?,
                ["called", name] => tie = Some(Tie::new(Symbol::new(name), None)),
                ["called", name, "after", old] => {
                    tie = Some(Tie::new(Symbol::new(name), Some(Symbol::new(old))))
                }
                _ => return None,
            }
        }
        let mut format = match Format::from_unix_name(format) {
            Some(unix) => unix,
            None if *format == IN_WORDS => Format::words(language),
            None => Format::in_language(unquoted(format)?, language),
        };
        (format.calendar, format.tie) = (calendar, tie.map(Box::new));
        Some(Time { anchor, shift, format, zone })
    }
}

fn parse_head(head: &str) -> Option<(Anchor, Shift, Option<Calendar>)> {
    let (when, at) = head.split_once(" at ").map_or((head, None), |(when, at)| (when, Some(at)));
    if let Ok(date) = when.parse() {
        return Some((Anchor::parse(at?)?, Shift::FixedDay(date), None));
    }
    let (name, offset) = when.split_at(when.find(['+', '-']).unwrap_or(when.len()));
    let (offset, calendar) = match offset.strip_suffix(" working days") {
        Some(count) => (Offset::default(), Some(Calendar::WorkingDays(count.parse().ok()?))),
        None => (Offset::parse(offset)?, Calendar::parse_start(name)),
    };
    let clock = at.unwrap_or("00:00").parse().ok()?;
    let day = Anchor::ALL.into_iter().find(|anchor| anchor.day_name() == name);
    let period = [Period::Month, Period::Year].into_iter().find(|period| period.start_name() == name);
    let (anchor, shift) = match (day, period, calendar) {
        (Some(anchor), ..) => (anchor, Shift::Day(offset, clock)),
        (_, Some(period), None) => (Anchor::Run, Shift::Start(period, offset, clock)),
        (.., Some(Calendar::WeekStart(_) | Calendar::QuarterStart)) => {
            (Anchor::Run, Shift::Day(offset, clock))
        }
        _ if at.is_some() => return None,
        (.., Some(Calendar::SlotStart(_))) => (Anchor::Run, Shift::Moment(offset)),
        _ => (Anchor::parse(name)?, Shift::Moment(offset)),
    };
    Some((anchor, shift, calendar))
}
