//! Passes with the target's clock on another day, which show what follows the calendar.

use jiff::civil::{DateTime, Weekday, date};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use yardstick_golden::time::{Window, Zone, scan};
use yardstick_golden::value::{each_scalar, text_of};
use yardstick_runtime::{Instance, RunError, Target, TargetError, TestResult};
use yardstick_suite::{Layer, Test};

use super::draft::Draft;
use super::options::{Experiment, RecordError};
use super::pass::{Pass, PassOptions};
use super::passes::{differ_alike, first_place, includes, is_shared};
use super::recorder::Recorder;
use crate::infer::Trust;

const DAY: i64 = 86_400_000;

const CURE: &str = "send dates as `${today+30d}`, give the leaf a rule with its reason, or record with \
                    `--skip-experiment clock`";

/// A moment more than a year after `now` that shares no field with it, and so tells most meanings apart.
///
/// It lies in the other season, in another month of its quarter, and in the other half of the day. Its day is on the
/// other side of the 12th, and its weekday makes any count of working days another number of days.
fn another_day(now: DateTime) -> Option<DateTime> {
    let months: &[i8] = if (4..=10).contains(&now.month()) { &[2, 1] } else { &[7, 6, 8] };
    let weekday = match now.weekday() {
        Weekday::Saturday => Weekday::Wednesday,
        Weekday::Sunday => Weekday::Friday,
        _ => Weekday::Saturday,
    };
    let days = if now.day() > 12 { 3..=9 } else { 17..=23 };
    let earliest = now.date().checked_add(13.months()).ok()?;
    let years = earliest.year()..=earliest.year() + 2;
    let all = years.flat_map(|year| months.iter().map(move |month| (year, *month)));
    let mut all = all.flat_map(|(year, month)| days.clone().map(move |day| date(year, month, day)));
    let day = all.find(|day| {
        *day > earliest
            && day.weekday() == weekday
            && day.day() != day.month()
            && day.month() % 3 != now.month() % 3
    })?;
    let hour = if now.hour() >= 12 { 5 + now.hour() % 2 * 3 } else { 14 + now.hour() % 2 };
    let hour = if hour % 12 == now.hour() % 12 { hour + 1 } else { hour };
    Some(day.at(hour, (now.minute() + 23) % 60, now.second(), now.subsec_nanosecond()))
}

/// The day to which an instance's clock is moved.
#[derive(Debug)]
pub(super) struct AnotherDay {
    /// When the first pass ended, by its instance's clock, in milliseconds.
    recorded: i64,
    /// How many seconds ahead it lies.
    seconds: i64,
    /// When it was chosen, by this machine's clock.
    chosen: i64,
}

impl AnotherDay {
    /// `None` if the recording is not to move the clock, or cannot.
    pub fn of(recorder: &Recorder) -> Option<Self> {
        let recorded = recorder.passes.first().steps().map(|step| step.timeline.now.end).max()?;
        let now = TimeZone::UTC.to_datetime(Timestamp::from_millisecond(recorded).ok()?);
        let seconds = another_day(now)?.duration_since(now).as_secs();
        (recorder.tries(Experiment::Clock) && recorder.target.renews()).then(|| AnotherDay {
            recorded,
            seconds,
            chosen: Timestamp::now().as_millisecond(),
        })
    }

    pub fn is_shown_by(&self, instance: &Instance) -> bool {
        (instance.now() - self.recorded).abs() > 30 * DAY
    }

    /// A fresh instance that was asked to be on this day. `None` if it was started and is not, since what it starts in
    /// turn may have taken to the moved clock all the same.
    pub async fn instance(&self, target: &mut Target<'_>) -> Result<Option<Instance>, TargetError> {
        let instance = target.fresh_ahead(self.seconds).await?;
        Ok((self.is_shown_by(&instance) || !target.starts()).then_some(instance))
    }

    /// Why `pass`, which has just run `tests` on this day, is no evidence.
    pub fn doubt(&self, pass: &Pass, tests: &[&Test]) -> Option<&'static str> {
        let meanwhile = Window { start: self.chosen, end: Timestamp::now().as_millisecond() };
        if pass.runs.get("seed").is_some_and(|run| run.steps.iter().any(|step| step.failure.is_some())) {
            return Some("the seed fails with the app's clock moved");
        }
        shows_a_time_in(pass, tests, meanwhile).then_some(
            "the app takes some times from a clock that was not moved, such as a database server's",
        )
    }
}

/// Runs the seed and `tests` on another day, as a replay of `draft` would. `None` if the clock cannot be moved.
async fn try_moved(
    recorder: &mut Recorder<'_, '_>,
    purpose: &str,
    tests: &[&Test],
    draft: &Draft,
) -> Option<Pass> {
    let day = AnotherDay::of(recorder)?;
    let Ok(instance) = day.instance(recorder.target).await else {
        return give_up(recorder, "the app does not start with its clock moved");
    };
    let instance = instance?;
    let is_moved = day.is_shown_by(&instance);
    let purpose = if is_moved { format!("{purpose}, on another day") } else { purpose.to_owned() };
    let runner = recorder.runner_on(instance, &purpose, tests);
    let options = PassOptions { goldens: Some(&draft.goldens), ..PassOptions::default() };
    let pass = Pass { is_moved, ..recorder.pass(runner, tests, options).await };
    match day.doubt(&pass, tests).filter(|_| is_moved) {
        Some(problem) => give_up(recorder, problem),
        None => Some(pass),
    }
}

fn give_up(recorder: &mut Recorder, problem: &str) -> Option<Pass> {
    recorder.warnings.push(format!(
        "{problem}, so which dates follow the calendar is guessed; `--skip-experiment clock` spares the try"
    ));
    None
}

/// Whether a reply in `pass` has a time, to the second, that lies in `window`. A browser has this machine's clock.
fn shows_a_time_in(pass: &Pass, tests: &[&Test], window: Window) -> bool {
    let is_in_a_browser = |id: &str| tests.iter().any(|test| test.id == id && test.layer == Layer::Flow);
    let runs = pass.runs.iter().filter(|(id, _)| !is_in_a_browser(id));
    let mut found = false;
    for observation in runs.flat_map(|(_, run)| &run.steps).filter_map(|step| step.observation.as_deref()) {
        each_scalar(observation, "", &mut |_, leaf| {
            let spans = scan(&text_of(leaf).unwrap_or_default())
                .into_iter()
                .filter_map(|it| it.stamp.span(&Zone::UTC, None));
            found |= spans.into_iter().any(|span| span.end - span.start < 1000 && span.gap(window) == 0);
        });
    }
    found
}

/// Runs the seed and `tests` as a replay of `draft` would: on another day if the target allows.
pub(super) async fn replay(
    recorder: &mut Recorder<'_, '_>,
    purpose: &str,
    tests: &[&Test],
    draft: &Draft,
) -> Result<Pass, RunError> {
    match try_moved(recorder, purpose, tests, draft).await {
        Some(pass) => Ok(pass),
        None => recorder.replay(purpose, tests, draft).await,
    }
}

/// Finds those `suspects` that differ on another day and not today when they run alone, and lets inference loosen what
/// the calendar changes in them. Takes those in which that is not enough out of `trial`, and names them.
pub(super) async fn blame(
    recorder: &mut Recorder<'_, '_>,
    draft: &mut Draft,
    trial: &mut Pass,
    mut suspects: Vec<TestResult>,
) -> Result<(), RecordError> {
    let tests = recorder.alone(|id| includes(&suspects, id));
    let today = recorder.replay("running what differed alone", &tests, draft).await?;
    // No order explains a difference in the seed or the snapshot, so that was chance, and must not hide the calendar's part.
    let by_chance: Vec<_> =
        recorder.passes.differing(&draft.goldens, &today).into_iter().filter(is_shared).collect();
    if !by_chance.is_empty() {
        recorder.try_pass(draft, &[today.only(|id| includes(&by_chance, id))], Trust::Full);
    }
    let today = recorder.passes.differing(&draft.goldens, &today);
    suspects.retain(|suspect| !includes(&today, &suspect.id));
    // The same tests run on both days, since one may need what another leaves behind.
    let moved = match suspects.is_empty() {
        true => None,
        false => try_moved(recorder, "running what differed alone", &tests, draft).await,
    };
    let Some(moved) = moved else { return Ok(()) };
    let again = recorder.passes.differing(&draft.goldens, &moved);
    suspects.retain(|suspect| again.iter().any(|other| differ_alike(suspect, other)));
    if suspects.is_empty() {
        return Ok(());
    }
    let moved = moved.only(|id| includes(&suspects, id));
    let mut expiring = Vec::new();
    for mut result in recorder.try_pass(draft, std::slice::from_ref(&moved), Trust::Calendar) {
        trial.runs.remove(&result.id);
        let test = recorder.passes.tests.iter().find(|test| test.id == result.id);
        let has_crashed = moved.runs[&result.id].steps.iter().any(|step| {
            step.failure.is_some() || step.exchanges.iter().any(|exchange| exchange.status >= 500)
        });
        // A browser stays on this day, and not every program runs well on a false clock.
        if has_crashed || test.is_some_and(|test| test.layer == Layer::Flow || test.is_shared()) {
            recorder.warnings.push(format!(
                "`{}` fares otherwise with the app's clock moved by over a year{}, and may fail on a later day; {CURE}",
                result.id,
                first_place(&result)
            ));
        } else {
            result.notes.push(format!("this follows the calendar, and would fail on a later day; {CURE}"));
            draft.goldens.remove(&result.id);
            expiring.push(result);
        }
    }
    recorder.give_up(expiring, RecordError::Unstable)
}

#[cfg(test)]
mod tests {
    use yardstick_golden::time::Calendar;

    use super::*;

    #[test]
    fn the_other_day_shares_no_field_with_any_day_of_four_years() {
        for now in date(2027, 1, 1).at(0, 7, 0, 0).series(7.hours()).take(4 * 366 * 24 / 7) {
            let other = another_day(now).unwrap();
            for field in ["%Y", "%m", "%d", "%a", "%H", "%I", "%M", "%p"] {
                assert_ne!(
                    now.strftime(field).to_string(),
                    other.strftime(field).to_string(),
                    "{now} {other}"
                );
            }
            for count in [1, 2, 3, 5, 7, 10, 14].map(Calendar::WorkingDays) {
                let distance = |from: DateTime| count.apply(from).unwrap().duration_since(from);
                assert_ne!(distance(now), distance(other), "{now} {other} {count}");
            }
        }
    }
}
