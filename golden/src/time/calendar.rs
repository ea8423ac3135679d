//! The turns of the calendar that are no fixed distance from now.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{DateTime, Weekday};

use super::format::WEEKDAYS;

/// The names of the starts of the stretches that a day is cut into, by their length in minutes.
const SLOTS: [(i8, &str); 3] = [(60, "hour start"), (30, "half hour start"), (15, "quarter hour start")];

/// A step that is taken from a time's anchor, before its offset is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Calendar {
    /// Back to the start of a week that begins on this day.
    WeekStart(Weekday),
    /// Back to the first day of the quarter.
    QuarterStart,
    /// On or back by so many days from Monday to Friday.
    WorkingDays(i16),
    /// Back to the start of a stretch of 60, 30 or 15 minutes.
    SlotStart(i8),
}

impl Calendar {
    /// Where the step leads from `from`. Only [`SlotStart`](Self::SlotStart) changes the time of day.
    pub fn apply(self, from: DateTime) -> Option<DateTime> {
        match self {
            Calendar::WeekStart(first) => from.checked_sub(from.weekday().since(first).days()).ok(),
            Calendar::QuarterStart => {
                from.first_of_month().checked_sub(((from.month() - 1) % 3).months()).ok()
            }
            Calendar::WorkingDays(count) => {
                let (mut day, mut left) = (from, count.unsigned_abs());
                while left > 0 {
                    day = day.checked_add(count.signum().days()).ok()?;
                    left -= u16::from(!matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday));
                }
                Some(day)
            }
            Calendar::SlotStart(minutes) => {
                Some(from.date().at(from.hour(), from.minute() - from.minute().checked_rem(minutes)?, 0, 0))
            }
        }
    }

    /// Reads the name of a start, such as `quarter start`.
    pub(super) fn parse_start(name: &str) -> Option<Calendar> {
        let weeks = Weekday::Monday.cycle_forward().take(7).map(Calendar::WeekStart);
        let slots = SLOTS.map(|(minutes, _)| Calendar::SlotStart(minutes));
        weeks.chain(slots).chain([Calendar::QuarterStart]).find(|start| start.to_string() == name)
    }
}

impl fmt::Display for Calendar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Calendar::WeekStart(Weekday::Monday) => f.write_str("week start"),
            Calendar::WeekStart(day) => {
                write!(f, "{} week start", WEEKDAYS[day.to_monday_zero_offset() as usize])
            }
            Calendar::QuarterStart => f.write_str("quarter start"),
            Calendar::WorkingDays(count) => write!(f, "{count:+} working days"),
            Calendar::SlotStart(minutes) => {
                f.write_str(SLOTS.iter().find(|(known, _)| *known == minutes).map_or("", |(_, name)| name))
            }
        }
    }
}
