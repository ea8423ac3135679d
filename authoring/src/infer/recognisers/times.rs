//! What a written time means.

use yardstick_golden::Basis;
use yardstick_golden::time::{Anchor, Calendar, Found, Offset, Shift, Time, Zone};

use super::days::{self, months_between, sent_offsets, working_days};
use super::written::{DAY, Written, formats};
use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::{Memory, Remark};
use crate::infer::stretch::Stretch;
use crate::infer::tokens::Look;

/// How far from its window the first pass may find a time, in milliseconds: databases round where others truncate.
const SLACK: i64 = 500;

/// One zone for each common pair of offsets in winter and in summer.
const SUMMER_TIMES: [&str; 14] = [
    "Europe/London",
    "Europe/Berlin",
    "Europe/Athens",
    "America/St_Johns",
    "America/Halifax",
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "America/Los_Angeles",
    "America/Anchorage",
    "America/Santiago",
    "Australia/Adelaide",
    "Australia/Sydney",
    "Pacific/Auckland",
];

const NOW: Shift = Shift::Moment(Offset { months: 0, seconds: 0 });

const fn clock(why: &'static str) -> Support {
    Support::new(Strength::Clock, Basis::Clock, why)
}

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let may_be_unix = *stretch.look == Look::Number && stretch.text().len() >= 8;
    if *stretch.look != Look::Time && !may_be_unix {
        return vec![];
    }
    let formats = formats(stretch, memory);
    let in_zone = |zone: &Zone| -> Vec<_> {
        formats.iter().filter_map(|format| Written::new(stretch, format.clone(), zone)).collect()
    };
    let mut found: Vec<_> =
        in_zone(stretch.context.zone).iter().flat_map(|it| meanings(it, memory)).collect();
    if found.is_empty() && stretch.saw_another_day() && !stretch.values.is_constant() {
        let local = SUMMER_TIMES.into_iter().filter_map(Zone::parse).flat_map(|zone| in_zone(&zone));
        let local: Vec<_> = local.filter(|written| written.stamp.has_clock()).collect();
        let now = local.iter().find_map(|written| anchored(written, written.time(Anchor::Now, NOW)));
        if let Some(time) =
            now.or_else(|| local.iter().find_map(|it| at_a_distance(it, 60).into_iter().next()))
        {
            memory.remark(Remark::Zone(time.zone.to_string()), stretch.context.facts.index, stretch.path);
            let why = "its offset changed with the season as this zone's does, and others' do too";
            found = Support { basis: Basis::Guessed, ..clock(why) }.of([time]);
        }
    }
    if stretch.rule() == Some(&yardstick_golden::RuleKind::Time) {
        found
            .iter_mut()
            .for_each(|it| it.support = Support::new(Strength::Rule, Basis::Rule, "a rule says so"));
    }
    found
}

fn meanings(written: &Written, memory: &mut Memory) -> Vec<Candidate> {
    if !written.stamp.has_clock() {
        return days::candidates(written);
    }
    let (stretch, is_constant) = (written.stretch, written.is_constant() && !written.is_ruled());
    let fixed_day = typed_day(written);
    if let Some(now) = anchored(written, written.time(Anchor::Now, NOW)) {
        let or_literal = is_constant && (!written.stamp.has_date() || written.is_typed());
        let support = clock("it lies in this part of the run, by the target's clock");
        return Support { or_literal, ..support }.of([now].into_iter().chain(fixed_day));
    } else if fixed_day.is_some() {
        let support = clock("it is a day that the suite sent, at the time of day of the run");
        return Support { or_literal: is_constant && (written.is_round() || written.is_typed()), ..support }
            .of(fixed_day);
    } else if written.is_typed() && sent_offsets(written).is_empty() {
        return vec![];
    }
    let mut found = Vec::new();
    if written.is_round() {
        found = days::candidates(written);
        if found.iter().all(|candidate| candidate.support.strength == Strength::Guess) {
            found.extend(on_the_hour(written));
        }
        if found.iter().any(|candidate| candidate.support.strength == Strength::Clock) {
            return found;
        }
    }
    // Passes are seconds apart, so a time to the second that they agree on does not follow the clock.
    let was_there = !stretch.context.facts.suite_writes && stretch.values.stayed_again();
    let stands_still = is_constant && written.has_seconds() && (stretch.context.is_calibrated() || was_there);
    if !stands_still && written.stamp.has_date() {
        let support = clock("it lies a round distance from this part of the run");
        let may_be_fixed = is_constant && (written.is_round() || !written.has_seconds());
        let support = if may_be_fixed { Support::guess(support.why).or_literal() } else { support };
        found.extend(support.of(at_a_distance(written, finest_unit(written))));
    }
    if found.is_empty() && !(is_constant && written.is_round()) {
        before_the_run(written, memory)
    } else {
        found
    }
}

/// `time`, anchored to the part of the run that the first pass points to, or to all of it if another pass needs that.
fn anchored(written: &Written, time: Time) -> Option<Time> {
    let (timeline, facts) = (written.stretch.timeline(), written.stretch.context.facts);
    let at = |anchor| Time { anchor, ..time.clone() };
    let miss = |anchor| at(anchor).miss(&written.stamp, timeline).unwrap_or(i64::MAX);
    if miss(Anchor::Run) > SLACK {
        return None;
    }
    let (now, seed) = (miss(Anchor::Now), if facts.has_seed { miss(Anchor::Seed) } else { i64::MAX });
    // Whether a whole second begins inside this test is luck, and must not change how it is frozen.
    let may_be_earlier = facts.may_see_earlier_tests
        && time.shift == NOW
        && (written.span.start < timeline.now.start || written.span.end > written.span.start);
    let anchor = match () {
        () if facts.in_seed => Anchor::Now,
        // A time without seconds may be any earlier test's.
        () if !written.has_seconds() => Anchor::Run,
        () if now <= SLACK && now < seed && !may_be_earlier => Anchor::Now,
        () if seed <= SLACK && seed < now => Anchor::Seed,
        () => Anchor::Run,
    };
    [anchor, Anchor::Run].map(at).into_iter().find(|time| written.holds(time))
}

/// The reading "a day that the suite typed, at the run's time of day", in whatever zone makes that so.
fn typed_day(written: &Written) -> Option<Time> {
    let date = written.civil.date();
    let is_day = |found: &Found| {
        let civil = found.stamp.span(&written.zone, None).and_then(|span| written.zone.civil(span.start));
        !found.stamp.has_clock() && civil.is_some_and(|civil| civil.date() == date)
    };
    if !written.stamp.has_date() || !written.stretch.context.sending.literal_times.iter().any(is_day) {
        return None;
    }
    let is_local = written.stamp.offset.is_none() && written.stamp.unix.is_none() && !written.is_constant();
    let others = (-12..=14).filter(|_| is_local).map(|hours| Zone::fixed(hours * 3600));
    let time = written.time(Anchor::Now, Shift::FixedDay(date));
    [written.zone.clone()]
        .into_iter()
        .chain(others)
        .find_map(|zone| anchored(written, Time { zone, ..time.clone() }))
}

/// The finest unit, in seconds, in which the distance of this time from the run can be believed.
fn finest_unit(written: &Written) -> i64 {
    let (stretch, timeline) = (written.stretch, written.stretch.timeline());
    let vocabulary = stretch.context.vocabulary;
    let is_earlier = written.span.start <= timeline.seed.start;
    let is_past_event =
        vocabulary.is_record_time(stretch.place.key) || vocabulary.is_start_time(stretch.place.key);
    let is_within_the_hour = !is_earlier && (written.span.start - timeline.now.end).abs() <= 3_660_000;
    match (stretch.values.has_moved() || written.is_ruled(), written.has_seconds()) {
        (true, true) if !is_earlier => 1,
        (true, true) if !is_past_event => 60,
        (true, false) if stretch.saw_another_day() => 60,
        (_, true) if is_within_the_hour => 60,
        _ => 900,
    }
}

/// Readings by the roundest offset, no finer than `finest` seconds, that leads here from the run.
fn at_a_distance(written: &Written, finest: i64) -> Vec<Time> {
    let timeline = written.stretch.timeline();
    let units = [DAY, 3600, 900, 60, 100, 10, 5, 1].into_iter().filter(|unit| *unit >= finest);
    let mut readings = units
        .flat_map(|unit| [timeline.now.end, timeline.seed.end].map(|from| (unit, from)))
        .map(|(unit, from)| {
            let distance = (written.span.start.midpoint(written.span.end) - from) as f64 / 1000.0;
            let seconds = (distance / unit as f64).round() as i64 * unit;
            // No app chooses 9 minutes and 55 seconds: that is a round offset from some other moment.
            let is_chosen = unit >= 60 || seconds.abs() <= 180;
            // An old constant is always some number of quarter hours away, give or take its precision.
            let is_near = seconds.abs() <= 7 * DAY || !written.is_constant();
            match seconds {
                0 => vec![],
                _ if seconds % DAY == 0 => whole_days_away(written, seconds),
                _ if written.is_ruled() || (is_chosen && is_near) => {
                    anchored(written, written.time(Anchor::Now, Shift::Moment(Offset::seconds(seconds))))
                        .into_iter()
                        .collect()
                }
                _ => vec![],
            }
        });
    readings.find(|times| !times.is_empty()).unwrap_or_default()
}

/// The run's time of day on a day that is `seconds` away: so many days or months on, or a fixed one.
fn whole_days_away(written: &Written, seconds: i64) -> Vec<Time> {
    let Some(today) = written.now().map(|now| now.date()) else { return vec![] };
    let (date, sent) = (written.civil.date(), sent_offsets(written));
    let offsets = [Offset::seconds(seconds)].into_iter().chain(months_between(today, date));
    let shifts: Vec<_> = match sent.is_empty() {
        true => offsets.map(Shift::Moment).chain([Shift::FixedDay(date)]).collect(),
        false => sent.into_iter().map(Shift::Moment).collect(),
    };
    let times: Vec<_> =
        shifts.into_iter().filter_map(|it| anchored(written, written.time(Anchor::Now, it))).collect();
    if !times.is_empty() {
        return times;
    }
    let working = working_days(today, date).map(|count| written.time(Anchor::Now, NOW).with_calendar(count));
    working.and_then(|time| anchored(written, time)).into_iter().collect()
}

/// The reading "the next full hour", and its like.
fn on_the_hour(written: &Written) -> Vec<Candidate> {
    let from_slot = |minutes| {
        let slot = Calendar::SlotStart(minutes);
        let seconds = written.civil.duration_since(slot.apply(written.now()?)?).as_secs();
        Some((
            seconds,
            written.time(Anchor::Run, Shift::Moment(Offset::seconds(seconds))).with_calendar(slot),
        ))
    };
    if written.is_constant() {
        let next =
            from_slot(60).filter(|(seconds, _)| written.stamp.has_date() && [0, 3600].contains(seconds));
        let why = "it is this hour or the next, and may be fixed or not; a moved clock would tell";
        return Support::guess(why).or_literal().of(next.map(|(_, time)| time));
    }
    let times = [60, 30, 15].into_iter().filter_map(from_slot).map(|(_, time)| time);
    clock("it kept to the full hour, or a part of one, when the clock was moved")
        .of(times.filter(|it| written.holds(it)))
}

/// The reading "some time at which this instance was set up".
fn before_the_run(written: &Written, memory: &mut Memory) -> Vec<Candidate> {
    let (stretch, context) = (written.stretch, written.stretch.context);
    let age = stretch.timeline().seed.start - written.span.start;
    let is_named = context.vocabulary.is_record_time(stretch.place.key);
    // A form may show the time of day apart from its date.
    if age < 0 || !(written.stamp.has_date() || (written.has_seconds() && is_named)) {
        return vec![];
    }
    let time = written.time(Anchor::Before, NOW);
    // Any ten random digits read as a Unix time, so changing between passes is not enough for one.
    let is_recent = age < 2 * DAY * 1000;
    let has_changed = !written.is_constant() && (is_named || is_recent || written.stamp.unix.is_none());
    if !written.holds(&time) {
        vec![]
    } else if has_changed || written.is_ruled() {
        Support::new(Strength::Named, Basis::Varied, "it lies before the run, and differs between instances")
            .of([time])
    } else if is_recent && context.may_be_instances_own() {
        Support::guess("it lies just before the run, as the time does at which an instance is set up")
            .of([time])
    } else {
        if context.facts.suite_writes && (is_recent || (is_named && age < 400 * DAY * 1000)) {
            memory.remark(Remark::Constant("the time of an installation"), context.facts.index, stretch.path);
        }
        vec![]
    }
}
