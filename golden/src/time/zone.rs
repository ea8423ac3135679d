//! Time zones, and the span of time that a written time stands for.

use std::fmt;

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, Timestamp};

use super::{Stamp, Window};

/// The zone in which a time is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone(TimeZone);

impl Zone {
    /// Coordinated Universal Time.
    pub const UTC: Zone = Zone(TimeZone::UTC);

    /// A zone that is always `seconds` east of UTC.
    pub fn fixed(seconds: i32) -> Zone {
        Offset::from_seconds(seconds).map_or(Zone::UTC, |offset| Zone(TimeZone::fixed(offset)))
    }

    /// A zone by its IANA name, or an offset such as `+02:00`.
    pub fn parse(name: &str) -> Option<Zone> {
        match super::Format::new("%:z").read(name) {
            Some((stamp, length)) if length == name.len() => stamp.offset.map(Zone::fixed),
            _ if name == "UTC" => Some(Zone::UTC),
            _ => TimeZone::get(name).ok().map(Zone),
        }
    }

    /// The zone as `jiff` has it.
    pub fn time_zone(&self) -> &TimeZone {
        &self.0
    }

    /// What a clock in this zone shows at `millis`.
    pub fn civil(&self, millis: i64) -> Option<DateTime> {
        Some(self.0.to_datetime(Timestamp::from_millisecond(millis).ok()?))
    }

    /// When a clock in this zone shows `civil`.
    pub fn millis(&self, civil: DateTime) -> Option<i64> {
        Some(self.0.to_timestamp(civil).ok()?.as_millisecond())
    }

    /// The same, but of the hour that a clock shows twice in autumn, the one nearer to `near`.
    fn millis_near(&self, civil: DateTime, near: Option<i64>) -> Option<i64> {
        let ambiguous = self.0.to_ambiguous_timestamp(civil);
        let [first, last] =
            [ambiguous.compatible(), ambiguous.later()].map(|it| it.ok().map(Timestamp::as_millisecond));
        [first?, last?].into_iter().min_by_key(|millis| near.map(|near| millis.abs_diff(near)))
    }

    /// Whether the offset or abbreviation that `stamp` states, if any, is this zone's at `millis`.
    pub fn agrees_with(&self, stamp: &Stamp, millis: i64) -> bool {
        let Ok(instant) = Timestamp::from_millisecond(millis) else { return false };
        let info = self.0.to_offset_info(instant);
        stamp.offset.is_none_or(|offset| offset == info.offset().seconds())
            && stamp.abbreviation.as_deref().is_none_or(|name| name == info.abbreviation())
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = self.0.iana_name() {
            return f.write_str(name);
        }
        let minutes = self.0.to_fixed_offset().map_or(0, |offset| offset.seconds() / 60);
        write!(
            f,
            "{}{:02}:{:02}",
            if minutes < 0 { '-' } else { '+' },
            minutes.abs() / 60,
            minutes.abs() % 60
        )
    }
}

impl Stamp {
    pub(super) fn is_valid(&self) -> bool {
        match self.unix {
            Some(seconds) => (1_000_000_000..4_200_000_000).contains(&seconds),
            None => {
                Date::new(self.year.unwrap_or(2024), self.month.unwrap_or(1), self.day.unwrap_or(1)).is_ok()
            }
        }
    }

    /// Whether it names a time of day.
    pub fn has_clock(&self) -> bool {
        self.unix.is_some() || self.hour.is_some()
    }

    /// Whether it names a year, a month and a day.
    pub fn has_date(&self) -> bool {
        self.unix.is_some() || (self.year.is_some() && self.day.is_some())
    }

    /// The moments that are written this way: a second, a minute, a day. A missing year or date is taken
    /// from `near`.
    pub fn span(&self, zone: &Zone, near: Option<i64>) -> Option<Window> {
        // A fraction of exactly 0 comes from a clock that counts whole seconds.
        let fraction = self.nanosecond.filter(|nanos| *nanos != 0).map(|nanos| i64::from(nanos) / 1_000_000);
        if let Some(seconds) = self.unix {
            let start = seconds.checked_mul(1000)?.checked_add(fraction.unwrap_or(0))?;
            return Some(Window { start, end: start.checked_add(if fraction.is_some() { 0 } else { 999 })? });
        }
        let zone = self.offset.map_or_else(|| zone.clone(), Zone::fixed);
        let today = || near.and_then(|millis| zone.civil(millis));
        let date = match (self.year, self.month) {
            (None, None) => today().and_then(|today| {
                Date::new(today.year(), today.month(), self.day.unwrap_or(today.day())).ok()
            })?,
            (year, month) => {
                Date::new(year.or_else(|| Some(today()?.year()))?, month.unwrap_or(1), self.day.unwrap_or(1))
                    .ok()?
            }
        };
        if self.weekday.is_some_and(|weekday| weekday != date.weekday().to_monday_zero_offset()) {
            return None;
        }
        let civil = date.at(self.hour.unwrap_or(0), self.minute.unwrap_or(0), self.second.unwrap_or(0), 0);
        let start = zone.millis_near(civil, near)? + fraction.unwrap_or(0);
        let next = |span: Span| zone.millis(civil.checked_add(span).ok()?);
        let end = match self {
            Stamp { nanosecond: Some(1..), .. } => start + 1,
            Stamp { second: Some(_), .. } => start + 1000,
            Stamp { minute: Some(_), .. } => start + 60_000,
            Stamp { day: Some(_), .. } => next(Span::new().days(1))?,
            Stamp { month: Some(_), .. } => next(Span::new().months(1))?,
            _ => next(Span::new().years(1))?,
        };
        Some(Window { start, end: end - 1 })
    }
}
