//! Finding the formats in which a piece of text could be a time.

use super::format::{Format, Stamp, read_into};
use crate::value::run_length;

const WEEKDAYS: [&str; 5] = ["%A, ", "%A ", "%a, ", "%a ", ""];
const NUMERIC_DATES: [&str; 16] = [
    "%Y-%m-%d",
    "%Y/%?m/%?d",
    "%Y.%?m.%?d",
    "%Y_%m_%d",
    "%Y年%?m月%?d日",
    "%?m/%?d/%Y",
    "%?d/%?m/%Y",
    "%?d.%?m.%Y",
    "%?d-%?m-%Y",
    "%?m-%?d-%Y",
    "%?m/%?d/%y",
    "%?d/%?m/%y",
    "%d.%m.%y",
    "%Y%m%d",
    "%?m%%2F%?d%%2F%Y",
    "%?d%%2F%?m%%2F%Y",
];
/// Each is tried with the month's long name and its short one.
const NAMED_DATES: [&str; 14] = [
    "%B %?d, %Y",
    "%B %?d %Y",
    "%N %?d, %Y",
    "%B %-d%o, %Y",
    "%B %-d%o %Y",
    "%?d %B %Y",
    "%?d %B, %Y",
    "%?d-%B-%Y",
    "%?d/%B/%Y",
    "%?d. %B %Y",
    "%-d%o %B %Y",
    "%B %?d",
    "%?d %B",
    "%B %Y",
];
const JOINERS: [&str; 11] = ["T", " ", "+", "%%20", ", ", " at ", " - ", "_", "-", ":", ""];
pub(super) const CLOCKS: [&str; 15] = [
    "%i",
    "%?I:%M:%S %p",
    "%?I:%M:%S %P",
    "%?I:%M %p",
    "%?I:%M %P",
    "%?I:%M%p",
    "%?I:%M%P",
    "%?I:%M:%S\u{202f}%p",
    "%?I:%M\u{202f}%p",
    "%?H:%M:%S",
    "%?H:%M",
    "%H-%M-%S",
    "%H%M%S",
    "%?H%%3A%M%%3A%S",
    "%?H%%3A%M",
];
const ZONES: [&str; 11] = ["Z", "%:z", "%^z", "%z", "%#z", " %:z", " %z", " GMT%z", " UTC", " GMT", ""];

/// One way to read the beginning of a text as a time.
#[derive(Clone, Debug)]
pub struct Found {
    /// How it is written.
    pub format: Format,
    /// What it says.
    pub stamp: Stamp,
    /// How many bytes it takes.
    pub length: usize,
}

impl Found {
    /// This reading continued by `directives`, if the text goes on that way.
    pub(super) fn then(&self, directives: &str, text: &str) -> Option<Found> {
        let mut stamp = self.stamp.clone();
        let length =
            self.length + read_into(directives, self.format.language(), &text[self.length..], &mut stamp)?;
        Some(Found {
            format: self.format.with_directives(format!("{}{directives}", self.format.as_str())),
            stamp,
            length,
        })
    }

    fn first(&self, choices: &[&str], text: &str) -> Option<Found> {
        choices.iter().find_map(|directives| self.then(directives, text))
    }

    /// This reading continued by a time of day, with its fraction and zone.
    pub(super) fn then_clock(&self, clocks: &[&str], text: &str) -> Option<Found> {
        let mut found = self.first(clocks, text)?;
        if found.format.as_str().ends_with("%S") {
            found = found.first(&["%.3f", "%.6f", "%.9f"], text).unwrap_or(found);
        }
        // A bare hour offset is only believed after seconds: `09:00-10` is a range.
        let zones = ZONES.iter().filter(|zone| **zone != "%#z" || found.stamp.second.is_some());
        zones.filter_map(|zone| found.then(zone, text)).find(|found| found.ends_a_word(text))
    }

    pub(super) fn ends_a_word(&self, text: &str) -> bool {
        let rest = &text[self.length..];
        let goes_on =
            rest.strip_prefix(['.', ':']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        !goes_on && !rest.starts_with(|c: char| c.is_ascii_alphanumeric())
    }
}

/// The longest ways to read the beginning of `text` as a time. Padding is left open.
pub fn scan(text: &str) -> Vec<Found> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "ADFJMNOSTW".contains(c)) {
        return vec![];
    }
    let start = Found { format: Format::new(""), stamp: Stamp::default(), length: 0 };
    let mut all = unix(&start, text);
    if all.is_empty() {
        all = written(&start, text);
    }
    all.retain(|found| found.ends_a_word(text) && found.stamp.is_valid());
    let longest = all.iter().map(|found| found.length).max();
    all.retain(|found| Some(found.length) == longest);
    all
}

fn unix(start: &Found, text: &str) -> Vec<Found> {
    let formats: &[&str] = match run_length(text, |byte| byte.is_ascii_digit()) {
        10 => &["%s", "%s%.f"],
        13 => &["%3s", "%3s%.f"],
        16 => &["%6s"],
        19 => &["%9s"],
        _ => &[],
    };
    let mut all: Vec<_> = formats.iter().filter_map(|format| start.then(format, text)).collect();
    all.dedup_by_key(|found| found.length);
    all
}

fn written(start: &Found, text: &str) -> Vec<Found> {
    let mut all: Vec<_> = start.then_clock(&CLOCKS[..11], text).into_iter().collect();
    all.extend(start.first(&["%Y-%m", "%Y/%m"], text));
    all.extend(
        start.first(&["%a %b %e %H:%M:%S %Y", "%a %b %e %H:%M:%S UTC %Y", "%a %b %d %H:%M:%S %z %Y"], text),
    );
    let Some(start) = start.first(&WEEKDAYS, text) else { return all };
    let mut dates: Vec<_> = NUMERIC_DATES.iter().filter_map(|date| start.then(date, text)).collect();
    if text[start.length..].bytes().take(6).any(|byte| byte.is_ascii_uppercase()) {
        for date in NAMED_DATES {
            dates.extend(start.then(date, text));
            dates.extend(date.contains("%B").then(|| start.then(&date.replace("%B", "%b"), text)).flatten());
        }
    }
    for date in dates {
        let joined = JOINERS.iter().filter_map(|joiner| date.then(joiner, text));
        all.extend(joined.filter_map(|joined| joined.then_clock(&CLOCKS, text)));
        all.push(date);
    }
    all
}

/// The instant that all of `text` names, in nanoseconds, for putting times in order.
pub fn instant_of(text: &str) -> Option<i128> {
    let found = scan(text).into_iter().find(|found| found.length == text.len())?;
    let start = found.stamp.span(&super::Zone::UTC, None)?.start;
    Some(i128::from(start.div_euclid(1000)) * 1_000_000_000 + i128::from(found.stamp.nanosecond.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_spellings_are_read_whole() {
        for (text, format) in [
            ("2026-12-25T08:00:00Z", "%Y-%m-%dT%?H:%M:%SZ"),
            ("2026-12-25T08:00:00.123456+02:00", "%Y-%m-%dT%?H:%M:%S%.6f%:z"),
            ("Fri, 25 Dec 2026 08:00:00 GMT", "%a, %?d %b %Y %?H:%M:%S GMT"),
            ("12/25/2026 08:00", "%?m/%?d/%Y %?H:%M"),
            ("December 25th, 2026 at 8:00 pm", "%B %-d%o, %Y at %?I:%M %P"),
            ("Sept. 25, 2026, 5:28 p.m.", "%N %?d, %Y, %i"),
            ("Dec. 25, 2026, noon", "%N %?d, %Y, %i"),
            ("2026-12-25+08%3A00%3A00%2B02%3A00", "%Y-%m-%d+%?H%%3A%M%%3A%S%^z"),
            ("20261225T080000Z", "%Y%m%dT%H%M%SZ"),
            ("1798200000250", "%3s"),
            ("1798200000.25", "%s%.f"),
        ] {
            let found = scan(text);
            assert_eq!(found.iter().map(|found| found.format.as_str()).collect::<Vec<_>>(), [format]);
            assert_eq!(found[0].length, text.len());
        }
    }

    #[test]
    fn look_alikes_are_not_times() {
        for text in ["1.25.4", "127.0.0.1", "2026-13-45", "02/30/2026", "٢٠٢٦-١٢-٢٥", "12", "Marching"]
        {
            assert!(scan(text).is_empty(), "{text}");
        }
    }
}
