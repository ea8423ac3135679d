//! What a written time means.

use jiff::civil::{self, DateTime};
use yardstick_golden::time::{Anchor, Format, Found, Offset, Period, Shift, Stamp, Time, Window, Zone, scan};
use yardstick_golden::{Hole, Reading, RuleKind};

use super::{Inference, Place, Seen, is_constant, names};

pub(super) const DAY: i64 = 86_400;
/// How far from its window the first pass may find a time: databases round where others truncate.
const SLACK: i64 = 500;

/// The days that bound this month and this year, and the start of last month: months and days from a start.
const BOUNDS: [(Period, i32, i64); 7] = [
    (Period::Month, 0, 0),
    (Period::Month, 1, -1),
    (Period::Month, 1, 0),
    (Period::Month, -1, 0),
    (Period::Year, 0, 0),
    (Period::Year, 12, -1),
    (Period::Year, 12, 0),
];

/// Distances in days that an app might choose.
fn is_usual(days: i64) -> bool {
    days.abs() <= 31
        || (days % 7 == 0 && days.abs() <= 91)
        || [45, 60, 90, 100, 120, 180, 360, 365, 366, 730, 3650].contains(&days.abs())
}

/// `from` to `to` in calendar months, if they are the same day of two months.
fn months_between(from: civil::Date, to: civil::Date) -> Option<Offset> {
    let months = i32::from(to.year() - from.year()) * 12 + i32::from(to.month() - from.month());
    let reaches = |months, spill| {
        Offset { months, seconds: 0 }.after(from.into(), spill).map(|moved| moved.date()) == Some(to)
    };
    let months =
        [months, months - 1].into_iter().find(|months| reaches(*months, false) || reaches(*months, true))?;
    (months != 0 && (months.abs() <= 24 || (months % 12 == 0 && months.abs() <= 120)))
        .then_some(Offset { months, seconds: 0 })
}

/// One way to read the time in every sample.
struct Written<'w> {
    texts: &'w Seen<&'w str>,
    format: Format,
    zone: Zone,
    /// The first sample's.
    stamp: Stamp,
    span: Window,
    civil: DateTime,
}

impl Written<'_> {
    fn time(&self, anchor: Anchor, shift: Shift) -> Time {
        Time { anchor, shift, format: self.format.clone(), zone: self.zone.clone() }
    }

    fn has_seconds(&self) -> bool {
        self.span.end - self.span.start < 1000
    }

    /// Whether its time of day looks chosen by someone, and not read from a clock.
    fn is_round(&self) -> bool {
        let time = self.civil.time();
        (time.minute() % 15 == 0 && time.second() == 0 && time.millisecond() == 0)
            || (time.minute() == 59 && (time.second() == 59 || !self.has_seconds()))
    }
}

fn reads_all(format: &str, texts: &Seen<&str>) -> bool {
    let format = Format::new(format);
    texts.iter().all(|(_, text)| format.read(text).is_some_and(|(_, length)| length == text.len()))
}

/// `format` made as exact as the samples allow, or as loose as they need.
fn settle(format: &Format, texts: &Seen<&str>) -> Option<Format> {
    let mut format = format.as_str().to_owned();
    if format.contains("%Y-%m-%d") || format.contains("GMT") {
        format =
            Some(format.replace("%?H", "%H")).filter(|padded| reads_all(padded, texts)).unwrap_or(format);
    }
    if !reads_all(&format, texts) {
        format = ["%.3f", "%.6f", "%.9f"].iter().fold(format, |format, fixed| format.replace(fixed, "%.f"));
    }
    for field in ["m", "d", "H", "I"] {
        let [padded, bare] =
            ["%", "%-"].map(|padding| format.replace(&format!("%?{field}"), &format!("{padding}{field}")));
        match (reads_all(&padded, texts), reads_all(&bare, texts)) {
            (true, false) => format = padded,
            (false, true) => format = bare,
            _ => {}
        }
    }
    reads_all(&format, texts).then(|| Format::new(format))
}

impl Inference<'_> {
    /// The meanings of `texts`, if they are a time that is not just constant.
    pub(super) fn time(&self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let founds = texts
            .iter()
            .flat_map(|(_, text)| scan(text).into_iter().filter(|found| found.length == text.len()));
        let mut formats: Vec<_> = Vec::new();
        for format in founds.filter_map(|found| settle(&found.format, texts)) {
            if !formats.contains(&format) {
                formats.push(format);
            }
        }
        let mut holes: Vec<_> = formats
            .into_iter()
            .filter_map(|format| self.meanings(&self.written(format, texts)?, place))
            .collect();
        // Of `05/01` as two dates, one that is sure of its meaning is the one with evidence.
        if holes.iter().any(|hole| hole.definite().is_some()) {
            holes.retain(|hole| hole.definite().is_some());
        }
        holes.into_iter().reduce(|mut all, hole| {
            let new: Vec<_> =
                hole.readings.into_iter().filter(|reading| !all.readings.contains(reading)).collect();
            all.readings.extend(new);
            all
        })
    }

    fn written<'w>(&self, format: Format, texts: &'w Seen<&'w str>) -> Option<Written<'w>> {
        let (stamp, _) = format.read(texts[0].1)?;
        let now = self.samples[0].timeline().now.end;
        let span = stamp.span(self.zone, Some(now))?;
        let zone = match stamp.offset {
            Some(offset) if !self.zone.agrees_with(&stamp, span.start) => Zone::fixed(offset),
            None if ["Z", "UTC", "GMT", "UTC %Y"].iter().any(|ending| format.as_str().ends_with(ending)) => {
                Zone::UTC
            }
            _ => self.zone.clone(),
        };
        let span = stamp.span(&zone, Some(now))?;
        Some(Written { texts, civil: zone.civil(span.start)?, format, zone, stamp, span })
    }

    fn meanings(&self, written: &Written, place: Place) -> Option<Hole> {
        let constant = is_constant(written.texts);
        let is_sent = |found: &Found| {
            let span = found.stamp.span(&written.zone, Some(written.span.start));
            found.stamp.has_date() == written.stamp.has_date()
                && span.is_some_and(|span| {
                    span.gap(written.span) == 0
                        && (found.stamp.has_clock() || written.is_round() || !written.stamp.has_clock())
                })
        };
        let ruled = self.direction() == Some(&RuleKind::Time);
        // A date that the suite typed is a literal, even on the one day when it is also today's.
        let typed = constant && !ruled && self.sending.literal_times.iter().any(is_sent);
        let (times, or_literal, why) = if written.stamp.has_clock() {
            self.moments(written, place, ruled)?
        } else {
            self.days(written, ruled)?
        };
        let mut readings: Vec<_> = times.into_iter().map(|time| Reading::Time(time.into())).collect();
        readings.retain(|reading| self.holds_by_the_clock(reading, written.texts));
        let is_current = written.span.gap(Anchor::Run.window(self.samples[0].timeline())) == 0
            || (written.stamp.has_clock() && self.typed_day(written).is_some());
        if readings.is_empty() || (typed && !is_current && self.sent_offsets(written).is_empty()) {
            return None;
        } else if constant && !ruled && (or_literal || typed) {
            readings.insert(0, Reading::Literal(written.texts[0].1.to_owned()));
        }
        Some(Hole::new(readings, why))
    }

    /// The offsets of the relative dates that the suite sent which lead to this day.
    fn sent_offsets(&self, written: &Written) -> Vec<Offset> {
        let on_day = |offset: &Offset| {
            let days = Offset { months: offset.months, seconds: offset.seconds };
            let now = self.samples[0].timeline().now.end;
            let reached = [self.samples[0].timeline().seed.start, now]
                .map(|millis| days.after(written.zone.civil(millis)?, false));
            reached.into_iter().flatten().any(|reached| {
                (reached.month(), reached.day()) == (written.civil.month(), written.civil.day())
                    && (!written.stamp.has_date() || reached.year() == written.civil.year())
            })
        };
        let mut offsets: Vec<_> = self.sending.dates.iter().map(|date| date.offset).filter(on_day).collect();
        offsets.dedup();
        offsets
    }

    /// The offsets in whole days or months that may lead from today to this day; `true` if it may as well be fixed.
    fn day_offsets(&self, written: &Written, any: bool) -> Option<(Vec<Offset>, bool)> {
        let today = |millis| written.zone.civil(millis).map(|civil| civil.date());
        let timeline = self.samples[0].timeline();
        let (date, now) = (written.civil.date(), today(timeline.now.end)?);
        let sent: Vec<_> =
            self.sent_offsets(written).into_iter().filter(|offset| offset.seconds % DAY == 0).collect();
        if !sent.is_empty() {
            return Some((sent, false));
        } else if !written.stamp.has_date() {
            let days: &[i64] = if written.stamp.day.is_some() { &[0, 1, 7, 14, 30] } else { &[0] };
            return Some((days.iter().map(|days| Offset::seconds(days * DAY)).collect(), true));
        } else if date == now || Some(date) == today(timeline.seed.start) {
            return Some((vec![Offset::default()], false));
        }
        let days = date.duration_since(now).as_secs() / DAY;
        let by_days = (any || is_usual(days)).then(|| Offset::seconds(days * DAY));
        Some((by_days.into_iter().chain(months_between(now, date)).collect(), true))
    }

    fn days(&self, written: &Written, ruled: bool) -> Option<(Vec<Time>, bool, &'static str)> {
        let (offsets, may_be_fixed) = self.day_offsets(written, ruled)?;
        let at = if written.stamp.has_clock() { written.civil.time() } else { civil::Time::MIN };
        let bounds = BOUNDS.into_iter().filter(|_| may_be_fixed && written.stamp.has_date());
        let bounds = bounds
            .map(|(period, months, days)| Shift::Start(period, Offset { months, seconds: days * DAY }, at));
        let shifts = offsets.into_iter().map(|offset| Shift::Day(offset, at)).chain(bounds);
        let times = shifts.map(|shift| written.time(Anchor::Run, shift)).collect();
        let why = if may_be_fixed {
            "it lies a usual distance from today, and one day's passes cannot tell that from a fixed date"
        } else {
            "it is today, or a date that the suite sent relative to today"
        };
        Some((times, may_be_fixed, why))
    }

    /// The part of the run that the first pass points to for this shift, widened if another pass needs it.
    fn anchored(&self, written: &Written, shift: Shift) -> Option<Time> {
        let timeline = self.samples[0].timeline();
        let miss = |anchor| written.time(anchor, shift).miss(&written.stamp, timeline).unwrap_or(i64::MAX);
        let (now, seed) = (miss(Anchor::Now), if self.has_seed { miss(Anchor::Seed) } else { i64::MAX });
        // Whether a whole second begins inside this test is luck, and must not change how it is frozen.
        let straddles_start = self.may_see_earlier_tests
            && shift == Shift::Moment(Offset::default())
            && (written.span.start < timeline.now.start || written.span.end > written.span.start);
        let anchor = match miss(Anchor::Run) {
            missed if missed > SLACK => return None,
            _ if self.in_seed || (now <= SLACK && now < seed && !straddles_start) => Anchor::Now,
            _ if seed <= SLACK && seed < now && written.has_seconds() => Anchor::Seed,
            _ => Anchor::Run,
        };
        // A time without seconds may be any earlier test's.
        let anchor = if written.has_seconds() || self.in_seed { anchor } else { Anchor::Run };
        let mut times = [anchor, Anchor::Run].map(|anchor| written.time(anchor, shift)).into_iter();
        times.find(|time| self.holds_by_the_clock(&Reading::Time(time.clone().into()), written.texts))
    }

    fn moments(
        &self,
        written: &Written,
        place: Place,
        ruled: bool,
    ) -> Option<(Vec<Time>, bool, &'static str)> {
        let timeline = self.samples[0].timeline();
        let constant = is_constant(written.texts);
        let fixed_day = self.typed_day(written);
        if let Some(now) = self.anchored(written, Shift::Moment(Offset::default())) {
            let why = "it lies in this part of the run, by the target's clock";
            return Some(([now].into_iter().chain(fixed_day).collect(), !written.stamp.has_date(), why));
        } else if let Some(time) = fixed_day {
            return Some((
                vec![time],
                constant && written.is_round(),
                "it is a day that the suite sent, at the time of day of the run",
            ));
        }
        // Passes are seconds apart, so a time to the second that they agree on does not follow the clock.
        let follows_the_clock = !(constant && self.is_calibrated() && written.has_seconds()) || ruled;
        let is_earlier = written.span.start <= timeline.seed.start;
        let is_bookkeeping = names::has_word(
            place.key,
            &["created", "creation", "updated", "modified", "modification", "joined", "registered", "login"],
        );
        let is_startup = names::words(place.key).concat() == "starttime"
            || names::has_word(
                place.key,
                &["started", "startup", "boot", "booted", "installed", "deployed", "built", "since"],
            );
        let mut times = Vec::new();
        if follows_the_clock && written.stamp.has_date() {
            let finest = match (constant && !ruled, written.has_seconds()) {
                (false, true) if !is_earlier => 1,
                (false, true) if !is_bookkeeping && !is_startup => 60,
                (_, true) if (written.span.start - timeline.now.end).abs() <= 3_660_000 && !is_earlier => 60,
                _ => 900,
            };
            times = self.offset_from_the_run(written, finest, ruled);
        }
        if constant && written.is_round() {
            let (days, may_be_fixed, why) = self.days(written, ruled)?;
            let is_midnight = written.civil.time() == civil::Time::MIN || written.civil.hour() == 23;
            let sent = !self.sent_offsets(written).is_empty();
            times.extend(days.into_iter().filter(|_| written.stamp.has_date()));
            return Some((times, may_be_fixed || !(is_midnight || sent), why));
        } else if !times.is_empty() {
            return Some((
                times,
                constant && !written.has_seconds(),
                "it lies a round distance from this part of the run",
            ));
        }
        let age = (timeline.seed.start - written.span.start) / 1000 / DAY;
        // Any ten random digits read as a Unix time, so changing between passes is not enough for one.
        let changes = !constant && (is_bookkeeping || written.stamp.unix.is_none());
        let is_install =
            changes || age < 2 || ruled || (!self.is_calibrated() && is_bookkeeping && age < 400);
        let why = "it lies before the run, and looks like the time at which the instance was set up";
        // A form may show the time of day apart from its date.
        let is_dated = written.stamp.has_date()
            || (written.has_seconds() && is_bookkeeping && (!constant || !self.is_calibrated()));
        (is_earlier && is_install && is_dated)
            .then(|| (vec![written.time(Anchor::Before, Shift::Moment(Offset::default()))], false, why))
    }

    /// The reading "a day that the suite typed, at the run's time of day", in whatever zone makes that so.
    fn typed_day(&self, written: &Written) -> Option<Time> {
        let date = written.civil.date();
        let is_day = |found: &Found| {
            found
                .stamp
                .span(&written.zone, None)
                .and_then(|span| written.zone.civil(span.start))
                .is_some_and(|civil| civil.date() == date)
        };
        if !written.stamp.has_date()
            || !self.sending.literal_times.iter().any(|found| !found.stamp.has_clock() && is_day(found))
        {
            return None;
        }
        self.anchored(written, Shift::FixedDay(date)).or_else(|| {
            let zones = (-12..=14).filter(|_| {
                written.stamp.offset.is_none() && written.stamp.unix.is_none() && !is_constant(written.texts)
            });
            let in_zone = |hours| Written {
                zone: Zone::fixed(hours * 3600),
                format: written.format.clone(),
                stamp: written.stamp.clone(),
                ..*written
            };
            zones.into_iter().find_map(|hours| self.anchored(&in_zone(hours), Shift::FixedDay(date)))
        })
    }

    /// Readings by the roundest offset, no finer than `finest` seconds, that leads here from the run.
    fn offset_from_the_run(&self, written: &Written, finest: i64, ruled: bool) -> Vec<Time> {
        let timeline = self.samples[0].timeline();
        let by_unit = |unit: i64| {
            [timeline.now.end, timeline.seed.end].into_iter().find_map(|from| {
                let units =
                    ((written.span.start.midpoint(written.span.end) - from) as f64 / 1000.0 / unit as f64)
                        .round() as i64;
                self.anchored(written, Shift::Moment(Offset::seconds(units * unit)))
                    // No app chooses 9 minutes and 55 seconds: that is a round offset from some other moment.
                    .filter(|_| units != 0 && (unit >= 60 || ruled || (units * unit).abs() <= 180))
                    .map(|time| (time, units * unit))
            })
        };
        let Some((time, seconds)) =
            [DAY, 3600, 900, 60, 100, 10, 5, 1].into_iter().filter(|unit| *unit >= finest).find_map(by_unit)
        else {
            return vec![];
        };
        if seconds % DAY != 0 {
            // An old constant is always some number of quarter hours away, give or take its precision.
            return if seconds.abs() <= 7 * DAY || !is_constant(written.texts) || ruled {
                vec![time]
            } else {
                vec![]
            };
        }
        let (offsets, may_be_fixed) = self.day_offsets(written, true).unwrap_or_default();
        let fixed = may_be_fixed.then_some(Shift::FixedDay(written.civil.date()));
        offsets
            .into_iter()
            .map(Shift::Moment)
            .chain(fixed)
            .map(|shift| Time { shift, ..time.clone() })
            .collect()
    }
}
