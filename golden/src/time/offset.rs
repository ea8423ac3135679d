//! Distances on the calendar and the clock.

use std::fmt;

use jiff::Span;
use jiff::civil::DateTime;

/// A distance in calendar months and in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    /// Calendar months, which are added first.
    pub months: i32,
    /// Seconds; a day counts 86,400.
    pub seconds: i64,
}

impl Offset {
    const UNITS: [(&str, i64); 4] = [("d", 86_400), ("h", 3600), ("m", 60), ("s", 1)];

    /// An offset with no months.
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
