//! What follows the clock and is no written time: ages in words, and the numbers of today's date.

use jiff::civil;
use yardstick_golden::time::{Age, Anchor, Format, Offset, Phrase, Shift, Time, Zone};
use yardstick_golden::{Hole, Reading};

use super::times::DAY;
use super::{Inference, Place, Seen, is_constant, names};

impl Inference<'_> {
    /// This year's number, as in a copyright line or an invoice's number; or this month's or day's, if so named.
    pub(super) fn part_of_today(&self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let (first, words) = (texts[0].1, names::words(place.key));
        let format = match words.last().map(String::as_str) {
            _ if first.len() == 4 && (place.in_text || names::has_word(place.key, &["year"])) => "%Y",
            _ if words.iter().any(|word| word == "per") => return None,
            Some("month") => "%?m",
            Some("day") => "%?d",
            _ => return None,
        };
        let shift = Shift::Day(Offset::default(), civil::Time::MIN);
        let time = Time { anchor: Anchor::Run, shift, format: Format::new(format), zone: self.zone.clone() };
        let reading = Reading::Time(time.into());
        (!self.sending.typed(place.key, first) && self.holds_by_the_clock(&reading, texts)).then(|| {
            Hole::new(
                vec![Reading::Literal(first.to_owned()), reading],
                "it is a part of today's date, and may be fixed or not",
            )
        })
    }

    /// The meanings of an age in words.
    pub(super) fn age(&self, texts: &Seen<&str>) -> Option<Hole> {
        let (first, timeline) = (texts[0].1, self.samples[0].timeline());
        let phrase = Phrase::read(first)?;
        // A stopwatch that stands still shows a length, such as a film's, and no age.
        let stands_still = is_constant(texts) && (phrase.is_bare || Phrase::read_stopwatch(first).is_some());
        let is_young = self.holds_by_the_clock(&Reading::Age(Age::Run), texts);
        if stands_still
            && phrase.seconds > 2
            && !(phrase.is_bare && phrase.unit == 1 && is_young && !self.is_calibrated())
        {
            return None;
        }
        let since = Zone::UTC.civil(timeline.now.end - phrase.seconds * 1000)?.date();
        let (age, why) = match phrase.seconds {
            _ if is_young => (Age::Run, "it is an age no longer than the run"),
            0..DAY => (Age::Any, "it is an age that goes back to before the run"),
            _ if phrase.seconds.abs() >= DAY => {
                (Age::Since(since), "it is an age that may count from a fixed day")
            }
            _ => return None,
        };
        // `<15m` is a band and not a count, and an offset from today reads the same every day.
        let or_literal = is_constant(texts) && (matches!(age, Age::Since(_)) || first.starts_with('<'));
        let literal = or_literal.then(|| Reading::Literal(first.to_owned()));
        Some(Hole::new(literal.into_iter().chain([Reading::Age(age)]).collect(), why))
    }
}
