//! Which day of the calendar a date is, counted from the day of the run.

use jiff::civil::{self, Date, Weekday};
use yardstick_golden::Basis;
use yardstick_golden::time::{Anchor, Calendar, Offset, Period, Shift, Time};

use super::written::{DAY, Written};
use crate::infer::candidate::{Candidate, Strength, Support};

/// The most working days that a date is taken to lie from today.
const MOST_WORKING_DAYS: i16 = 130;

const SENT: Support =
    Support::new(Strength::Clock, Basis::Sent, "it is a date that the suite sent relative to today");
const TODAY: Support = Support::new(Strength::Clock, Basis::Clock, "it is the day of the run");
const MOVED: Support =
    Support::new(Strength::Clock, Basis::Clock, "it kept to this day when the clock was moved");
const NEAR: Support =
    Support::guess("it lies a usual distance from today, and may be fixed or not; a moved clock would tell")
        .or_literal();

/// Distances in days that an app might choose.
fn is_usual(days: i64) -> bool {
    days.abs() <= 31
        || (days % 7 == 0 && days.abs() <= 91)
        || [45, 60, 90, 100, 120, 180, 360, 365, 366, 730, 3650].contains(&days.abs())
}

pub(super) fn days_between(from: Date, to: Date) -> i64 {
    to.duration_since(from).as_secs() / DAY
}

fn month_distance(from: Date, to: Date) -> i32 {
    i32::from(to.year() - from.year()) * 12 + i32::from(to.month() - from.month())
}

/// `from` to `to` in calendar months, if they are the same day of two months.
pub(super) fn months_between(from: Date, to: Date) -> Option<Offset> {
    let reaches = |months, spill| {
        Offset { months, seconds: 0 }.after(from.into(), spill).map(|it| it.date()) == Some(to)
    };
    let distance = month_distance(from, to);
    let months = [distance, distance - 1]
        .into_iter()
        .find(|months| reaches(*months, false) || reaches(*months, true))?;
    (months != 0 && (months.abs() <= 24 || (months % 12 == 0 && months.abs() <= 1200)))
        .then_some(Offset { months, seconds: 0 })
}

/// `from` to `to` in working days, if `to` is one.
pub(super) fn working_days(from: Date, to: Date) -> Option<Calendar> {
    let days =
        i16::try_from(days_between(from, to)).ok().filter(|days| days.abs() <= 7 * MOST_WORKING_DAYS / 5)?;
    let near = days * 5 / 7;
    let counts = (near - 3..=near + 3).filter(|count| *count != 0).map(Calendar::WorkingDays);
    counts.into_iter().find(|count| count.apply(from.into()).map(|it| it.date()) == Some(to))
}

/// The offsets of the relative dates that the suite sent which lead to this day.
pub(super) fn sent_offsets(written: &Written) -> Vec<Offset> {
    let timeline = written.stretch.timeline();
    let leads_here = |offset: &Offset| {
        let reached =
            [timeline.seed.start, timeline.now.end].map(|at| offset.after(written.zone.civil(at)?, false));
        reached.into_iter().flatten().any(|reached| {
            (reached.month(), reached.day()) == (written.civil.month(), written.civil.day())
                && (!written.stamp.has_date() || reached.year() == written.civil.year())
        })
    };
    let sent = written.stretch.context.sending.dates.iter().map(|date| date.offset);
    let mut offsets: Vec<_> = sent.filter(|offset| offset.seconds % DAY == 0).filter(leads_here).collect();
    offsets.dedup();
    offsets
}

/// The meanings of a date, or of a fixed time of day on some date.
pub(super) fn candidates(written: &Written) -> Vec<Candidate> {
    let Some(today) = written.now().map(|now| now.date()) else { return vec![] };
    let at = if written.stamp.has_clock() { written.civil.time() } else { civil::Time::MIN };
    let days = Days { written, today, date: written.civil.date(), at };
    let holding =
        |times: Vec<Time>| -> Vec<_> { times.into_iter().filter(|time| written.holds(time)).collect() };
    let sent = holding(sent_offsets(written).into_iter().map(|offset| days.after(offset)).collect());
    if !sent.is_empty() {
        return Support { or_literal: written.is_typed(), ..SENT }.of(sent);
    } else if written.is_constant() && !written.is_ruled() {
        return days.that_stayed();
    }
    // The simplest meaning that every pass agrees with is the one.
    let tiers = [vec![days.plus(0)], days.by_distance(true), days.bounds(), days.by_the_calendar()];
    MOVED.of(tiers.into_iter().map(holding).find(|times| !times.is_empty()).unwrap_or_default())
}

struct Days<'d> {
    written: &'d Written<'d>,
    today: Date,
    /// The date of the first pass; the first of its month if it has no day.
    date: Date,
    at: civil::Time,
}

impl Days<'_> {
    fn after(&self, offset: Offset) -> Time {
        self.written.time(Anchor::Run, Shift::Day(offset, self.at))
    }

    fn plus(&self, days: i64) -> Time {
        self.after(Offset::seconds(days * DAY))
    }

    fn start(&self, period: Period, months: i32, days: i64) -> Time {
        self.written.time(Anchor::Run, Shift::Start(period, Offset { months, seconds: days * DAY }, self.at))
    }

    fn quarter(&self, months: i32, days: i64) -> Time {
        self.after(Offset { months, seconds: days * DAY }).with_calendar(Calendar::QuarterStart)
    }

    /// The date as so many days from the start of a week that begins on `first`.
    fn in_week(&self, first: Weekday) -> (i64, Time) {
        let days = days_between(self.today, self.date) + i64::from(self.today.weekday().since(first));
        (days, self.plus(days).with_calendar(Calendar::WeekStart(first)))
    }

    /// The date as a number of days or months from today. Unless `is_any`, only a usual number.
    fn by_distance(&self, is_any: bool) -> Vec<Time> {
        let days = days_between(self.today, self.date);
        match (self.written.stamp.year, self.written.stamp.day) {
            (_, None) => vec![self.start(Period::Month, month_distance(self.today, self.date), 0)],
            // A date with no year was read in this one, and may be in the next or the last.
            (None, _) => [0, 365, 366, -365, -366].map(|year| self.plus(days + year)).into(),
            _ => {
                let by_days = (is_any || is_usual(days)).then(|| self.plus(days));
                by_days
                    .into_iter()
                    .chain(months_between(self.today, self.date).map(|it| self.after(it)))
                    .collect()
            }
        }
    }

    /// The first and last days of this week, month, quarter and year, and the starts of those beside them.
    fn bounds(&self) -> Vec<Time> {
        let weeks = [Weekday::Monday, Weekday::Sunday].map(|first| self.in_week(first));
        let mut bounds: Vec<_> =
            weeks.into_iter().filter(|(days, _)| [0, 6].contains(days)).map(|it| it.1).collect();
        for (months, days) in [(0, 0), (1, -1), (1, 0), (-1, 0)] {
            bounds.push(self.start(Period::Month, months, days));
            bounds.push(self.start(Period::Year, 12 * months, days));
            bounds.push(self.quarter(3 * months, days));
        }
        bounds
    }

    /// Any other day of a week, a month or a year, and working days.
    fn by_the_calendar(&self) -> Vec<Time> {
        let (date, months) = (self.date, month_distance(self.today, self.date));
        let (from_start, to_end) =
            (i64::from(date.day() - 1), i64::from(date.days_in_month() - date.day()) + 1);
        let of_year = months + i32::from(self.today.month() - 1);
        let mut times = vec![
            self.start(Period::Month, months, from_start),
            self.start(Period::Year, of_year, from_start),
            self.quarter(months + i32::from((self.today.month() - 1) % 3), from_start),
        ];
        if to_end <= 3 {
            times.push(self.start(Period::Month, months + 1, -to_end));
        }
        // "Next Friday" is a week on from a Friday in one app, and that very day in another.
        let firsts = [Weekday::Monday, Weekday::Sunday, date.weekday(), date.weekday().next()];
        times.extend(firsts.map(|first| self.in_week(first).1));
        times.extend(working_days(self.today, date).map(|count| self.plus(0).with_calendar(count)));
        // An app may count from a date that it was sent.
        let sent = self.written.stretch.context.sending.dates.iter().filter(|sent| sent.offset.months != 0);
        times.extend(sent.filter_map(|sent| {
            let from = Offset { seconds: 0, ..sent.offset }.after(self.today.into(), false)?.date();
            Some(self.after(Offset { months: sent.offset.months, seconds: days_between(from, date) * DAY }))
        }));
        times
    }

    /// The meanings of a date that no pass changed.
    fn that_stayed(&self) -> Vec<Candidate> {
        let (written, stretch) = (self.written, self.written.stretch);
        let is_today = self.date == self.today || written.holds(&self.plus(0));
        let is_whole_day = written.stamp.has_date() && [0, 23].contains(&self.at.hour());
        // Among other rows, or where it was typed, today's date may be there by chance.
        let in_rows =
            stretch.path.0.iter().any(|segment| matches!(segment, yardstick_golden::Segment::Index(_)));
        if is_today && is_whole_day && !stretch.saw_another_day() && !written.is_typed() && !in_rows {
            TODAY.of([self.plus(0)])
        } else if is_today && written.stamp.has_date() && !(written.is_typed() && stretch.saw_another_day()) {
            let why = "it is today's date, and may be fixed or not; a database server has a clock of its own";
            Support { why, outlasts_the_move: true, ..NEAR }.of([self.plus(0)])
        } else if written.is_typed() || stretch.saw_another_day() {
            vec![]
        } else if written.stamp.has_date() {
            let working = working_days(self.today, self.date)
                .filter(|_| days_between(self.today, self.date).abs() <= 21);
            let working = working.map(|count| self.plus(0).with_calendar(count));
            NEAR.of(self.by_distance(false).into_iter().chain(self.bounds()).chain(working))
        } else if written.stamp.month.is_some() {
            let distances: &[i64] = if written.stamp.day.is_some() { &[0, 1, 7, 14, 30] } else { &[0] };
            NEAR.of(distances.iter().map(|days| self.plus(*days)))
        } else {
            vec![]
        }
    }
}
