//! What a time means, and whether a text has that meaning.

use jiff::ToSpan;
use jiff::civil::{self, Date, DateTime};

use super::calendar::Calendar;
use super::format::{Format, Stamp};
use super::offset::Offset;
use super::tie::Tie;
use super::timeline::{Anchor, Timeline, Window};
use super::words;
use super::zone::Zone;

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

/// A stretch of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Period {
    /// A calendar month.
    Month,
    /// A calendar year.
    Year,
}

impl Period {
    pub(super) fn start_name(self) -> &'static str {
        match self {
            Period::Month => "month start",
            Period::Year => "year start",
        }
    }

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
    /// The part of the run that it counts from.
    pub anchor: Anchor,
    /// How it follows from that.
    pub shift: Shift,
    /// How it is written.
    pub format: Format,
    /// The zone that it is written in.
    pub zone: Zone,
}

/// Formats of one field that says too little to find a moment by. They are checked by writing the moment out.
const LONE_FIELDS: [char; 9] = ['H', 'I', 'M', 'p', 'P', 'V', 'G', 'q', 'j'];

impl Time {
    /// The turn of the calendar that comes between its anchor and its shift.
    pub fn calendar(&self) -> Option<Calendar> {
        self.format.calendar
    }

    /// The same time, counted from where `calendar` leads from its anchor.
    pub fn with_calendar(mut self, calendar: Calendar) -> Self {
        self.format.calendar = Some(calendar);
        self
    }

    /// How it stands to the test's other times.
    pub fn tie(&self) -> Option<&Tie> {
        self.format.tie.as_deref()
    }

    /// Ties it to the test's other times, or with `None` frees it from them.
    pub fn set_tie(&mut self, tie: Option<Tie>) {
        self.format.tie = tie.map(Box::new);
    }

    /// Whether it has a fixed time of day or minute, and so is exact.
    fn is_exact(&self) -> bool {
        matches!(self.shift, Shift::Day(..) | Shift::Start(..))
            || matches!(self.calendar(), Some(Calendar::SlotStart(_)))
    }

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
        if self.format.is_words() {
            return self.phrase_length(text, timeline);
        } else if let Some((flag, letter)) = self.lone_field() {
            return self.lone_field_length(flag, letter, text, timeline);
        }
        let (stamp, length) = self.format.read(text)?;
        // A day's fixed time is exact; the tolerance has already gone into which days are possible.
        let tolerance = if self.is_exact() { 0 } else { timeline.tolerance };
        (self.miss(&stamp, timeline)? <= tolerance).then_some(length)
    }

    fn phrase_length(&self, text: &str, timeline: &Timeline) -> Option<usize> {
        let earliest = self.expected(timeline).into_iter().map(|window| window.start).min()?;
        let least = (earliest - timeline.now.end - timeline.tolerance) / 1000;
        // What the run made is never further ahead than it was set.
        let most = match self.shift {
            Shift::Moment(Offset { months: 0, seconds }) => seconds,
            _ => (earliest - timeline.seed.start) / 1000 + 86_400,
        };
        words::length(&self.format, text, least, most)
    }

    /// The padding flag and the letter of a format that is one of [`LONE_FIELDS`].
    fn lone_field(&self) -> Option<(&str, &str)> {
        let directive = self.format.as_str().strip_prefix('%')?;
        let flag = directive.strip_suffix(LONE_FIELDS).filter(|flag| ["", "-", "?"].contains(flag))?;
        Some(directive.split_at(flag.len()))
    }

    fn lone_field_length(&self, flag: &str, letter: &str, text: &str, timeline: &Timeline) -> Option<usize> {
        let flags = if flag == "?" { &["", "-"][..] } else { &[flag][..] };
        let slack = if self.is_exact() { 0 } else { timeline.tolerance };
        let minutes = self.expected(timeline).into_iter().flat_map(|Window { start, end }| {
            (start - slack..end + slack).step_by(60_000).take(24 * 60).chain([end + slack])
        });
        let written = minutes.filter_map(|millis| self.zone.civil(millis)).flat_map(|civil| {
            flags.iter().map(move |flag| civil.strftime(&format!("%{flag}{letter}")).to_string())
        });
        let is_whole = |length: &usize| !text[*length..].starts_with(|c: char| c.is_ascii_digit());
        written.filter(|written| text.starts_with(written)).map(|written| written.len()).find(is_whole)
    }

    /// The stretches in which this time may lie.
    fn expected(&self, timeline: &Timeline) -> Vec<Window> {
        let anchor = self.anchor.window(timeline);
        let between = |start: Option<DateTime>, end: Option<DateTime>| {
            Some(Window { start: self.zone.millis(start?)?, end: self.zone.millis(end?)? })
        };
        let slack = if self.is_exact() { timeline.tolerance } else { 0 };
        let turned = |millis| {
            let civil = self.zone.civil(millis)?;
            self.calendar().map_or(Some(civil), |calendar| calendar.apply(civil))
        };
        let Some((start, end)) = turned(anchor.start - slack).zip(turned(anchor.end + slack)) else {
            return vec![];
        };
        let windows = match self.shift {
            Shift::Moment(offset) if let Some(Calendar::SlotStart(minutes)) = self.calendar() => {
                let slots = start.series(minutes.minutes()).take_while(|slot| *slot <= end).take(24 * 4);
                slots.map(|slot| offset.after(slot, false)).map(|moment| between(moment, moment)).collect()
            }
            Shift::Moment(offset) if offset == Offset::default() && self.calendar().is_none() => {
                return vec![anchor];
            }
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
                let mut all = vec![(offset.months == 0 && self.calendar().is_none()).then_some(by_clock)];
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

    /// Whether `text` has the meaning that is spelled `hole`, in a run that takes no time.
    fn means(hole: &str, text: &str, at: &str) -> bool {
        let template = crate::Template::parse(&format!("${{{hole}}}")).unwrap();
        assert_eq!(template.to_string(), format!("${{{hole}}}"));
        let millis = at.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let now = Window { start: millis, end: millis };
        let reading = template.as_hole().unwrap().definite().unwrap();
        reading.clock_length(text, &Timeline { seed: now, now, tolerance: 2000 }) == Some(text.len())
    }

    #[test]
    fn each_turn_of_the_calendar_allows_its_own_day_and_no_other() {
        // A Thursday.
        let at = "2027-05-13T10:20:00Z";
        for (hole, right, wrong) in [
            ("week start, '%Y-%m-%d'", "2027-05-10", "2027-05-09"),
            ("Sunday week start+6d, '%Y-%m-%d'", "2027-05-15", "2027-05-16"),
            ("quarter start+3mo-1d, '%Y-%m-%d'", "2027-06-30", "2027-05-31"),
            ("today+7 working days, '%Y-%m-%d'", "2027-05-24", "2027-05-20"),
            ("now-4 working days, '%Y-%m-%d %H:%M'", "2027-05-07 10:20", "2027-05-09 10:20"),
            ("hour start+1h, '%Y-%m-%d %H:%M:%S'", "2027-05-13 11:00:00", "2027-05-13 11:20:00"),
            ("run, '%H'", "10", "11"),
            ("today, '%-V'", "19", "20"),
            ("today, '%q'", "2", "1"),
            ("today+1d, '%A', language fr", "vendredi", "jeudi"),
            ("today, '%-d. %B %Y', language de", "13. Mai 2027", "13. May 2027"),
        ] {
            assert!(means(hole, right, at) && !means(hole, wrong, at), "{hole}");
        }
    }

    #[test]
    fn a_phrase_may_be_rounded_either_way_but_keeps_its_distance_and_language() {
        let at = "2027-05-13T10:20:00Z";
        for (text, holds) in [
            ("in 5 minutes", true),
            ("in 4 minutes", true),
            ("in 3 minutes", false),
            ("in 6 minutes", false),
            ("in 5 hours", false),
            ("5 minutes ago", false),
        ] {
            assert_eq!(means("run+5m, in words", text, at), holds, "{text}");
        }
        for (text, holds) in [("vor 1 Sekunde", true), ("vor 2 Stunden", false), ("1 second ago", false)] {
            assert_eq!(means("run, in words, language de", text, at), holds, "{text}");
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
