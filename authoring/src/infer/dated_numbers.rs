//! Serial numbers that begin with the date, such as `ORD202703040001`.

use yardstick_golden::Part;
use yardstick_golden::time::scan;

use super::memory::Memory;
use super::place::Place;
use super::resolver::resolve;
use super::sample::{Sample, Seen};
use super::spelling::split_word;
use super::stretch::Stretch;
use super::tokens::Look;

/// How such a number may begin, the longest first.
const BEGINNINGS: [&str; 5] = ["%Y%m%d", "%Y%m", "%y%m%d", "%Y", "%y%m"];

/// A shorter beginning is today's by chance too often, unless a moved clock changed it.
const SHORTEST_GUESS: usize = 6;

/// The parts of a word in which, after any letters, today's date is followed by any more digits.
pub(super) fn parts(stretch: &Stretch, memory: &mut Memory) -> Option<Vec<Part>> {
    let (letters, first, _) = split_word(stretch.text());
    if !matches!(stretch.look, Look::Word | Look::Number | Look::Blob) || first.len() < SHORTEST_GUESS {
        return None;
    }
    let digits = stretch.values.filter_map(|word| match split_word(word) {
        (own, digits, "") if own == letters => Some(digits),
        _ => None,
    });
    let is_a_time = scan(first).iter().any(|time| time.length == first.len());
    if (is_a_time && first.len() > 8) || digits.passes.len() < stretch.values.passes.len() {
        return None;
    }
    let length = BEGINNINGS.into_iter().find_map(|format| date_length(stretch, &digits, format))?;
    if length == first.len() && letters.is_empty() {
        return None;
    }
    let place = Place { key: "", in_text: true, in_list: false, siblings: None, ..stretch.place };
    let mut hole = |values: &Seen<&str>, place| {
        resolve(&Stretch { values, look: &Look::Number, place, ..*stretch }, memory)
    };
    let date = Place { near_a_year: true, is_bound: false, is_in_an_id: false, ..place };
    let date = hole(&digits.filter_map(|digits| digits.get(..length)), date)?;
    let serial = digits.filter_map(|digits| digits.get(length..));
    let meaning = if serial.first().is_empty() { None } else { hole(&serial, place) };
    let serial = meaning.map_or_else(|| Part::Text(serial.first().into()), Part::Hole);
    Some(vec![Part::Text(letters.into()), Part::Hole(date), serial])
}

/// The length of the date, if each pass's `digits` begin with its own day in `format`.
fn date_length(stretch: &Stretch, digits: &Seen<&str>, format: &str) -> Option<usize> {
    let today = |sample: &Sample| {
        Some(stretch.context.zone.civil(sample.timeline.now.end)?.strftime(format).to_string())
    };
    let begins_with_it =
        |(sample, digits): &(&Sample, &str)| today(sample).is_some_and(|date| digits.starts_with(&date));
    let length = today(digits.first_sample())?.len();
    let is_telling = length >= SHORTEST_GUESS || stretch.saw_another_day();
    (is_telling && digits.passes.iter().all(begins_with_it)).then_some(length)
}
