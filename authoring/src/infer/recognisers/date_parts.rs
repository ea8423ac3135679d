//! A part of a date that stands alone: a year in a footer, a day in a form's field, the name of a weekday.

use jiff::civil;
use yardstick_golden::time::{Anchor, Format, Offset, Period, Shift, Time, name_formats};
use yardstick_golden::value::is_digits;
use yardstick_golden::{Basis, Reading};
use yardstick_vocabulary::words;

use super::written::DAY;
use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::Memory;
use crate::infer::sample::Trust;
use crate::infer::stretch::Stretch;
use crate::infer::tokens::Look;

const MOVED: Support = Support::new(
    Strength::DatePart,
    Basis::Clock,
    "it changed as this part of the date did when the clock was moved",
);

const MAY_BE_CHANCE: Support = Support::new(
    Strength::DatePart,
    Basis::Guessed,
    "it changed as this part of another day's date did, which a small number can do by chance",
);

/// Several fields that are written as one number.
const JOINED: [&str; 3] = ["%Y%m", "%y%m%d", "%y%m"];

/// The fields that a number can be, by their `strftime` letters, the likeliest first.
const NUMBERS: [char; 10] = ['Y', 'd', 'm', 'H', 'y', 'V', 'j', 'M', 'I', 'q'];

pub(super) fn recognise(stretch: &Stretch, _: &mut Memory) -> Vec<Candidate> {
    let is_moved =
        |(sample, value): &(&crate::infer::Sample, &str)| sample.is_moved && *value != stretch.text();
    if !matches!(stretch.look, Look::Number | Look::Word) || stretch.is_typed() {
        vec![]
    } else if stretch.values.passes.iter().any(is_moved) {
        let (distance, parts) = that_moved(stretch);
        (if distance == 0 || has_a_hint(stretch) { MOVED } else { MAY_BE_CHANCE }).of(parts)
    } else if stretch.saw_another_day() {
        vec![]
    } else {
        let guess =
            Support::guess("it is a part of today's date, and may be fixed or not; a moved clock would tell");
        let support = if stretch.values.is_constant() {
            guess.or_literal()
        } else {
            Support { strength: MOVED.strength, ..guess }
        };
        support.of(hinted_formats(stretch).into_iter().map(|format| part(stretch, format, 0)))
    }
}

/// The part of the date that lies `distance` of its own units from now.
fn part(stretch: &Stretch, format: Format, distance: i32) -> Time {
    let (midnight, days) = (civil::Time::MIN, Offset::seconds(i64::from(distance) * DAY));
    let months = |months| Offset { months, seconds: 0 };
    let shift = match format.as_str().chars().last() {
        Some('H') => Shift::Moment(Offset::seconds(i64::from(distance) * 3600)),
        Some('I' | 'M' | 'p' | 'P') => Shift::Moment(Offset::default()),
        Some('Y' | 'y') if distance != 0 => Shift::Start(Period::Year, months(12 * distance), midnight),
        Some('m' | 'B' | 'b') if distance != 0 => Shift::Start(Period::Month, months(distance), midnight),
        _ => Shift::Day(days, midnight),
    };
    Time { anchor: Anchor::Run, shift, format, zone: stretch.context.zone.clone() }
}

/// The formats of a number as the field `letter`, with the padding that the samples show.
fn number_format(stretch: &Stretch, letter: char) -> Format {
    let is_padded = !stretch.values.each(|value| !value.starts_with('0') || value == "0");
    let flag = match letter {
        'Y' | 'y' | 'q' => "",
        _ if is_padded => "",
        _ if stretch.values.each(|value| value.len() > 1) => "?",
        _ => "-",
    };
    Format::new(format!("%{flag}{letter}"))
}

/// Whether more than its value says that it is a part of a date. Any small number is some day's.
fn has_a_hint(stretch: &Stretch) -> bool {
    let text = stretch.text();
    !is_digits(text) || text.len() == 4 || stretch.place.near_a_year || !hinted_formats(stretch).is_empty()
}

/// The nearest parts of a date that every pass agrees with, and how far from now they lie.
fn that_moved(stretch: &Stretch) -> (i32, Vec<Time>) {
    let is_number = is_digits(stretch.text());
    let formats = match stretch.text() {
        _ if is_number => {
            let alone = NUMBERS.map(|letter| number_format(stretch, letter));
            alone.into_iter().chain(JOINED.map(Format::new)).collect()
        }
        "AM" | "PM" => vec![Format::new("%p")],
        "am" | "pm" => vec![Format::new("%P")],
        name => name_formats(name),
    };
    let is_an_hour = hinted_formats(stretch).iter().any(|format| format.as_str().ends_with('H'));
    let may_be_far = has_a_hint(stretch) || stretch.values.varies_in(Trust::Calendar);
    for distance in 0..=if may_be_far { 100 } else { 0 } {
        let in_reach = formats.iter().filter(|format| distance <= reach(format, is_an_hour));
        let both_ways =
            in_reach.flat_map(|format| [distance, -distance].map(|it| part(stretch, format.clone(), it)));
        let mut holding: Vec<_> =
            both_ways.filter(|time| stretch.follows(&Reading::Time(time.clone().into()))).collect();
        if let Some(first) = holding.first().cloned() {
            holding.retain(|time| {
                time.format == first.format || (!is_number && first.format.language().is_some())
            });
            return (distance, holding);
        }
    }
    (0, vec![])
}

/// How many of its units a part is looked for on either side of today.
fn reach(format: &Format, is_an_hour: bool) -> i32 {
    match format.as_str().chars().last() {
        Some('H') if is_an_hour => 12,
        _ if is_an_hour => 0,
        Some('Y') => 100,
        Some('d') => 31,
        Some('m' | 'B' | 'b') => 6,
        Some('A' | 'a') => 3,
        _ => 0,
    }
}

/// The parts of a date that the name, the neighbours or the look of a value speak for.
fn hinted_formats(stretch: &Stretch) -> Vec<Format> {
    let (text, place) = (stretch.text(), stretch.place);
    if !is_digits(text) {
        let may_be_name = text.chars().count() >= 5 && text.starts_with(char::is_uppercase) && !place.in_text;
        let names = if may_be_name { name_formats(text) } else { vec![] };
        return names.into_iter().filter(|format| format.as_str().ends_with(['A', 'B'])).take(1).collect();
    } else if text.len() == 6 && place.in_text {
        return ["%Y%m", "%y%m%d"].map(Format::new).into();
    } else if text.len() > 4 {
        return vec![];
    }
    let words = words(place.key);
    let letters: &[char] = match words.last().map(String::as_str) {
        _ if text.len() == 4 && (place.in_text || place.near_a_year) => &['Y'],
        _ if words.iter().any(|word| word == "per") => &[],
        Some("year") => &['Y'],
        Some("month") => &['m'],
        Some("day") => &['d'],
        Some("hour") => &['H'],
        Some("minute") => &['M'],
        _ if place.near_a_year && place.in_list && !place.in_text => &['m', 'd'],
        _ => &[],
    };
    letters.iter().map(|letter| number_format(stretch, *letter)).collect()
}
