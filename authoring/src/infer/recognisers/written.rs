//! One way to read a stretch as a time.

use jiff::civil::DateTime;
use yardstick_golden::time::{Anchor, Format, Found, Shift, Stamp, Time, Window, Zone, scan_any_language};
use yardstick_golden::{Reading, RuleKind};

use crate::infer::memory::Memory;
use crate::infer::sample::Seen;
use crate::infer::stretch::Stretch;

pub(super) const DAY: i64 = 86_400;

/// A stretch, in one format and zone.
#[derive(Clone)]
pub(super) struct Written<'w> {
    pub stretch: &'w Stretch<'w>,
    pub format: Format,
    pub zone: Zone,
    /// What the first pass says.
    pub stamp: Stamp,
    pub span: Window,
    pub civil: DateTime,
}

impl<'w> Written<'w> {
    /// Reads `stretch` in `zone`, unless it states another.
    pub fn new(stretch: &'w Stretch<'w>, format: Format, zone: &Zone) -> Option<Self> {
        let (stamp, _) = format.read(stretch.text())?;
        let now = stretch.timeline().now.end;
        let is_utc = ["Z", "UTC", "GMT", "UTC %Y"].iter().any(|ending| format.as_str().ends_with(ending));
        let zone = match stamp.offset {
            Some(offset) if !zone.agrees_with(&stamp, stamp.span(zone, Some(now))?.start) => {
                Zone::fixed(offset)
            }
            None if is_utc => Zone::UTC,
            _ => zone.clone(),
        };
        let span = stamp.span(&zone, Some(now))?;
        Some(Written { stretch, civil: zone.civil(span.start)?, format, zone, stamp, span })
    }

    pub fn time(&self, anchor: Anchor, shift: Shift) -> Time {
        Time { anchor, shift, format: self.format.clone(), zone: self.zone.clone() }
    }

    /// Whether every pass agrees with `time`.
    pub fn holds(&self, time: &Time) -> bool {
        self.stretch.follows(&Reading::Time(time.clone().into()))
    }

    /// What the target's clock showed at the end of the step, in the first pass.
    pub fn now(&self) -> Option<DateTime> {
        self.zone.civil(self.stretch.timeline().now.end)
    }

    pub fn is_constant(&self) -> bool {
        self.stretch.values.is_constant()
    }

    /// Whether a rule says that it is a time.
    pub fn is_ruled(&self) -> bool {
        self.stretch.rule() == Some(&RuleKind::Time)
    }

    pub fn has_seconds(&self) -> bool {
        self.span.end - self.span.start < 1000
    }

    /// Whether its time of day looks chosen by someone, and not read from a clock.
    pub fn is_round(&self) -> bool {
        let time = self.civil.time();
        (time.minute() % 15 == 0 && time.second() == 0 && time.millisecond() == 0)
            || (time.minute() == 59 && (time.second() == 59 || !self.has_seconds()))
    }

    /// Whether the suite spells out this very time.
    pub fn is_typed(&self) -> bool {
        let is_it = |found: &Found| {
            let is_as_fine = found.stamp.has_clock() || self.is_round() || !self.stamp.has_clock();
            let span = found.stamp.span(&self.zone, Some(self.span.start));
            is_as_fine
                && found.stamp.has_date() == self.stamp.has_date()
                && span.is_some_and(|it| it.gap(self.span) == 0)
        };
        self.is_constant() && !self.is_ruled() && self.stretch.context.sending.literal_times.iter().any(is_it)
    }
}

/// The formats in which every pass reads as a time, each as exact as the samples allow.
pub(super) fn formats(stretch: &Stretch, memory: &mut Memory) -> Vec<Format> {
    let mut texts: Vec<_> = stretch.values.passes.iter().map(|(_, text)| *text).collect();
    texts.dedup();
    let found = texts
        .into_iter()
        .flat_map(|text| scan_any_language(text).into_iter().filter(|it| it.length == text.len()));
    let mut formats = Vec::new();
    for format in found.filter_map(|found| settle(&found.format, stretch, memory)) {
        if !formats.contains(&format) {
            formats.push(format);
        }
    }
    // "April" is many languages' word. English puts no dot after a day.
    if formats.iter().any(|format| format.language().is_none() && !format.as_str().contains("d. ")) {
        formats.retain(|format| format.language().is_none());
    }
    formats
}

fn reads_all(format: &Format, texts: &Seen<&str>) -> bool {
    texts.each(|text| format.read(text).is_some_and(|(_, length)| length == text.len()))
}

/// Whether some sample's fraction is shorter than `format` says, as where trailing zeros are left off.
fn is_trimmed(format: &Format, texts: &Seen<&str>) -> bool {
    let Some(width) = [3, 6, 9].into_iter().find(|width| format.as_str().contains(&format!("%.{width}f")))
    else {
        return false;
    };
    let has_width = |text: &str| {
        text.split('.').skip(1).any(|it| it.bytes().take_while(u8::is_ascii_digit).count() == width)
    };
    !texts.all().all(|(_, text)| has_width(text))
}

fn settle(found: &Format, stretch: &Stretch, memory: &mut Memory) -> Option<Format> {
    let (texts, mut format) = (stretch.values, found.clone());
    let replaced =
        |format: &Format, old: &str, new: &str| format.with_directives(format.as_str().replace(old, new));
    if is_trimmed(&format, texts) {
        memory.lessons.trimmed.insert(stretch.site());
    }
    if format.as_str().contains("%.") && memory.lessons.trimmed.contains(&stretch.site()) {
        format =
            ["%.3f", "%.6f", "%.9f"].iter().fold(format, |format, fixed| replaced(&format, fixed, "%.f"));
    } else if format.as_str().contains("%S") && memory.lessons.trimmed.contains(&stretch.site()) {
        format = replaced(&format, "%S", "%S%.f");
    }
    if format.as_str().contains("%Y-%m-%d") || format.as_str().contains("GMT") {
        format =
            Some(replaced(&format, "%?H", "%H")).filter(|padded| reads_all(padded, texts)).unwrap_or(format);
    }
    for field in ["m", "d", "H", "I"] {
        let [padded, bare] =
            ["%", "%-"].map(|flag| replaced(&format, &format!("%?{field}"), &format!("{flag}{field}")));
        match (reads_all(&padded, texts), reads_all(&bare, texts)) {
            (true, false) => format = padded,
            (false, true) => format = bare,
            _ => {}
        }
    }
    reads_all(&format, texts).then_some(format)
}
