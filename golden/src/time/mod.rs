//! Times as meanings: anchored to the part of the run that made them, by the target's clock.

mod age;
mod format;
mod scan;
mod zone;

use std::fmt;

use jiff::Span;
use jiff::civil::{self, Date, DateTime};

pub use age::{Age, Phrase};
pub use format::{Format, Stamp};
pub use scan::{Found, instant_of, scan};
pub use zone::Zone;

/// A stretch of time, in milliseconds since 1970, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub start: i64,
    pub end: i64,
}

impl Window {
    /// How far apart two windows are; 0 if they overlap.
    pub fn gap(self, other: Window) -> i64 {
        self.start.saturating_sub(other.end).max(other.start.saturating_sub(self.end)).max(0)
    }
}

/// When the parts of a run happened, by the target's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timeline {
    pub seed: Window,
    /// From the start of this test to the end of this step.
    pub now: Window,
    /// How far outside its window a time may lie, in milliseconds.
    pub tolerance: i64,
}

/// The part of a run that made a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// This test.
    Now,
    Seed,
    /// The seed or any test so far.
    Run,
    /// The instance's installation: any time this century, up to the seed.
    Before,
}

impl Anchor {
    /// Each anchor's name as a moment, and as a day.
    pub(crate) const NAMES: [(Anchor, &str, &str); 4] = [
        (Anchor::Now, "now", "test day"),
        (Anchor::Seed, "seed", "seed day"),
        (Anchor::Run, "run", "today"),
        (Anchor::Before, "before", "before day"),
    ];

    pub fn window(self, timeline: &Timeline) -> Window {
        match self {
            Anchor::Now => timeline.now,
            Anchor::Seed => timeline.seed,
            Anchor::Run => Window { start: timeline.seed.start, end: timeline.now.end },
            Anchor::Before => Window { start: 1_000_000_000_000, end: timeline.seed.start },
        }
    }
}

/// A distance in calendar months and in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    pub months: i32,
    pub seconds: i64,
}

impl Offset {
    const UNITS: [(&str, i64); 4] = [("d", 86_400), ("h", 3600), ("m", 60), ("s", 1)];

    pub fn seconds(seconds: i64) -> Self {
        Offset { months: 0, seconds }
    }

    /// Parses `+1mo-2d+3h`; the units are `y`, `mo`, `w`, `d`, `h`, `m` and `s`.
    pub fn parse(text: &str) -> Option<Offset> {
        let text = text.replace(' ', "");
        let (mut offset, mut rest) = (Offset::default(), text.as_str());
        while !rest.is_empty() {
            let digits =
                1 + crate::value::run_length(rest.strip_prefix(['+', '-'])?, |byte| byte.is_ascii_digit());
            let end = digits + crate::value::run_length(&rest[digits..], |byte| byte.is_ascii_alphabetic());
            let count =
                rest[..digits].parse::<i32>().ok().filter(|count| count.unsigned_abs() < 100_000_000)?;
            match &rest[digits..end] {
                "y" => offset.months = offset.months.checked_add(count * 12)?,
                "mo" => offset.months = offset.months.checked_add(count)?,
                "w" => offset.seconds += i64::from(count) * 7 * 86_400,
                unit => {
                    offset.seconds += i64::from(count) * Self::UNITS.iter().find(|known| known.0 == unit)?.1
                }
            }
            rest = &rest[end..];
        }
        Some(offset)
    }

    /// `from` moved by this offset. A day that the month lacks becomes its last, or with `spill` runs on
    /// into the next month: date libraries disagree on 31 January plus a month.
    pub fn after(self, from: DateTime, spill: bool) -> Option<DateTime> {
        let moved = from.checked_add(Span::new().try_months(self.months).ok()?).ok()?;
        let spilled = if spill { i64::from(from.day() - moved.day()) * 86_400 } else { 0 };
        moved.checked_add(jiff::SignedDuration::from_secs(self.seconds + spilled)).ok()
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.months != 0 {
            write!(f, "{:+}mo", self.months)?;
        }
        let mut rest = self.seconds;
        for (unit, size) in Self::UNITS {
            if rest / size != 0 {
                write!(f, "{:+}{unit}", rest / size)?;
            }
            rest %= size;
        }
        Ok(())
    }
}

/// How a time follows from its anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    /// That moment, plus an offset.
    Moment(Offset),
    /// Its day plus days or months, at a fixed time of day.
    Day(Offset, civil::Time),
    /// The first day of its month or year plus days or months, at a fixed time of day.
    Start(Period, Offset, civil::Time),
    /// A fixed day, at its time of day.
    FixedDay(Date),
}

impl Shift {
    fn is_by_days(self) -> bool {
        matches!(self, Shift::Day(..) | Shift::Start(..))
    }
}

/// A stretch of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    Month,
    Year,
}

impl Period {
    pub(crate) const NAMES: [(Period, &str); 2] =
        [(Period::Month, "month start"), (Period::Year, "year start")];

    /// Its first day, if it holds `day`.
    pub fn start(self, day: Date) -> Date {
        match self {
            Period::Month => day.first_of_month(),
            Period::Year => day.first_of_year(),
        }
    }
}

/// What a time means, and how it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Time {
    pub anchor: Anchor,
    pub shift: Shift,
    pub format: Format,
    pub zone: Zone,
}

impl Time {
    /// How many milliseconds `stamp` lies outside what this time allows, before any tolerance. `None` if
    /// it is no time in this zone at all.
    pub fn miss(&self, stamp: &Stamp, timeline: &Timeline) -> Option<i64> {
        let misses = self.expected(timeline).into_iter().flat_map(|window| {
            [window.start, window.end].map(|near| {
                let span = stamp.span(&self.zone, Some(near))?;
                self.zone.agrees_with(stamp, span.start).then(|| span.gap(window))
            })
        });
        misses.flatten().min()
    }

    /// The length of the time at the beginning of `text`, if it has this meaning and format.
    pub fn length(&self, text: &str, timeline: &Timeline) -> Option<usize> {
        let (stamp, length) = self.format.read(text)?;
        // A day's fixed time is exact; the tolerance has already gone into which days are possible.
        let tolerance = if self.shift.is_by_days() { 0 } else { timeline.tolerance };
        (self.miss(&stamp, timeline)? <= tolerance).then_some(length)
    }

    /// The stretches in which this time may lie.
    fn expected(&self, timeline: &Timeline) -> Vec<Window> {
        let anchor = self.anchor.window(timeline);
        let between = |start: Option<DateTime>, end: Option<DateTime>| {
            Some(Window { start: self.zone.millis(start?)?, end: self.zone.millis(end?)? })
        };
        let slack = if self.shift.is_by_days() { timeline.tolerance } else { 0 };
        let ends = self.zone.civil(anchor.start - slack).zip(self.zone.civil(anchor.end + slack));
        let Some((start, end)) = ends else { return vec![] };
        let windows = match self.shift {
            Shift::Moment(offset) if offset == Offset::default() => return vec![anchor],
            Shift::Moment(offset) => {
                let by_calendar = |spill| between(offset.after(start, spill), offset.after(end, spill));
                let millis = offset.seconds.saturating_mul(1000);
                let by_clock = Window { start: anchor.start + millis, end: anchor.end + millis };
                // Clamping to a month's last day can put the end of a window that crosses midnight before its start.
                let ordered = |window: Window| {
                    let length = anchor.end - anchor.start;
                    let halves = [(window.start, window.start + length), (window.end - length, window.end)];
                    halves.map(|(start, end)| Some(Window { start, end }))
                };
                let mut all = vec![(offset.months == 0).then_some(by_clock)];
                all.extend([false, true].into_iter().filter_map(by_calendar).flat_map(ordered));
                all
            }
            Shift::Day(offset, at) => [(start, false), (start, true), (end, false), (end, true)]
                .map(|(day, spill)| offset.after(day.date().to_datetime(at), spill))
                .map(|moment| between(moment, moment))
                .to_vec(),
            Shift::Start(period, offset, at) => [start, end]
                .map(|day| offset.after(period.start(day.date()).to_datetime(at), false))
                .map(|moment| between(moment, moment))
                .to_vec(),
            Shift::FixedDay(day) => {
                let on = |time| Some(day.to_datetime(time));
                if start.date() == end.date() {
                    vec![between(on(start.time()), on(end.time()))]
                } else {
                    vec![
                        between(on(start.time()), on(civil::Time::MAX)),
                        between(on(civil::Time::MIN), on(end.time())),
                    ]
                }
            }
        };
        windows.into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(shift: Shift, format: &str, text: &str, from: &str, to: &str) -> bool {
        let millis = |text: &str| text.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let now = Window { start: millis(from), end: millis(to) };
        let time = Time { anchor: Anchor::Now, shift, format: Format::new(format), zone: Zone::UTC };
        time.length(text, &Timeline { seed: now, now, tolerance: 2000 }) == Some(text.len())
    }

    #[test]
    fn a_run_that_crosses_midnight_allows_both_days() {
        let (from, to) = ("2026-12-31T23:59:50Z", "2027-01-01T00:00:10Z");
        let in_30_days = Shift::Day(Offset::seconds(30 * 86_400), civil::Time::MIN);
        for (text, expected) in
            [("2027-01-29", false), ("2027-01-30", true), ("2027-01-31", true), ("2027-02-01", false)]
        {
            assert_eq!(holds(in_30_days, "%Y-%m-%d", text, from, to), expected, "{text}");
        }
        let fixed = Shift::FixedDay(civil::date(2030, 5, 1));
        for (text, expected) in
            [("2030-05-01 23:59", true), ("2030-05-01 00:00", true), ("2030-05-01 12:00", false)]
        {
            assert_eq!(holds(fixed, "%Y-%m-%d %H:%M", text, from, to), expected, "{text}");
        }
    }

    #[test]
    fn a_month_after_the_31st_may_clamp_or_spill() {
        let month = Shift::Day(Offset { months: 1, seconds: 0 }, civil::Time::MIN);
        let at = "2027-01-31T12:00:00Z";
        for (text, expected) in [("2027-02-28", true), ("2027-03-03", true), ("2027-03-02", false)] {
            assert_eq!(holds(month, "%Y-%m-%d", text, at, at), expected, "{text}");
        }
    }

    #[test]
    fn the_hour_that_autumn_repeats_is_now_both_times() {
        let (format, zone) = (Format::new("%Y-%m-%d %H:%M:%S"), Zone::parse("Europe/Berlin").unwrap());
        let time = Time { anchor: Anchor::Now, shift: Shift::Moment(Offset::default()), format, zone };
        for (at, holds) in [("00:30", true), ("01:00", false), ("01:30", true)] {
            let millis = format!("2026-10-25T{at}:00Z").parse::<jiff::Timestamp>().unwrap().as_millisecond();
            let now = Window { start: millis, end: millis };
            let length = time.length("2026-10-25 02:30:00", &Timeline { seed: now, now, tolerance: 2000 });
            assert_eq!(length.is_some(), holds, "{at}");
        }
    }

    #[test]
    fn precision_and_zone_are_part_of_a_time() {
        let (now, at) = (Shift::Moment(Offset::default()), "2026-12-25T08:00:00Z");
        let format = "%Y-%m-%dT%H:%M:%S%.3f%:z";
        assert!(holds(now, format, "2026-12-25T08:00:01.250+00:00", at, at));
        assert!(!holds(now, format, "2026-12-25T08:00:01+00:00", at, at));
        assert!(!holds(now, format, "2026-12-25T08:00:01.250123+00:00", at, at));
        assert!(!holds(now, format, "2026-12-25T10:00:01.250+02:00", at, at));
    }
}
