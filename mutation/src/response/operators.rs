//! The mistakes that rewrites make, as changes to one node of an observation.

use std::ops::Range;

use serde_json::{Value, json};
use yardstick_golden::time::scan;
use yardstick_golden::value::{run_length, text_of};
use yardstick_golden::{Reading, Scene, Segment, Shape};

use super::edit::Edit;

/// How many numbers, times and lines of one text are changed.
const PER_TEXT: usize = 3;
const TWO_HOURS: i64 = 7200;

/// A kind of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Value,
    Blank,
    Type,
    DropKey,
    AddKey,
    DropRow,
    AddRow,
    SwapRows,
    SwapIds,
    Unit,
    Zone,
    Shorten,
    Host,
    /// The value stays as it is on an instance with other ids, on another day.
    HardCode,
}

impl Operator {
    /// How a report names it.
    pub fn words(self) -> &'static str {
        match self {
            Operator::Value => "another value",
            Operator::Blank => "a blank",
            Operator::Type => "another type",
            Operator::DropKey => "a dropped key",
            Operator::AddKey => "an added key",
            Operator::DropRow => "a dropped row",
            Operator::AddRow => "an added row",
            Operator::SwapRows => "two swapped rows",
            Operator::SwapIds => "another thing's id",
            Operator::Unit => "another unit of time",
            Operator::Zone => "another zone or date",
            Operator::Shorten => "a shorter token",
            Operator::Host => "another host",
            Operator::HardCode => "a hard-coded value",
        }
    }
}

/// The mutants of a list or a map, each with the place in it that is changed.
pub(super) fn of_container(value: &Value, is_open: bool) -> Vec<(Operator, Option<Segment>, Edit)> {
    let mut mutants = Vec::new();
    match value {
        Value::Object(map) if !is_open => {
            let key = (1..).map(|n| "extra".repeat(n)).find(|key| !map.contains_key(key));
            mutants.push((Operator::AddKey, key.map(Segment::Key), Edit::Insert(1.into())));
            if map.is_empty() {
                mutants.push((Operator::Type, None, Edit::Replace(json!([]))));
            }
        }
        Value::Array(rows) => {
            let at = |index| Some(Segment::Index(index));
            mutants.push((
                Operator::AddRow,
                at(rows.len()),
                Edit::Insert(rows.last().cloned().unwrap_or(json!({}))),
            ));
            mutants.push(match rows.len() {
                0 => (Operator::Type, None, Edit::Replace(json!({}))),
                all => (Operator::DropRow, at(all / 2), Edit::Remove),
            });
            let other = rows.iter().rposition(|row| *row != rows[0]);
            mutants.extend(other.map(|other| (Operator::SwapRows, at(0), Edit::Swap(other))));
        }
        _ => {}
    }
    mutants
}

/// What a leaf is replaced with. `readings` are those that the golden has for it.
pub(super) fn of_leaf(value: &Value, readings: &[&Reading], scene: &Scene) -> Vec<(Operator, Value)> {
    let text = text_of(value).unwrap_or_default();
    let mut changed = Vec::new();
    let other_type = match value {
        Value::Bool(flag) => {
            return vec![(Operator::Value, (!flag).into()), (Operator::Type, u8::from(*flag).into())];
        }
        Value::Number(_) => Value::from(&*text),
        Value::String(_) => {
            changed.push((Operator::Blank, if text.is_empty() { "x" } else { "" }.to_owned()));
            text.parse().map_or(Value::Null, Value::Number)
        }
        _ => return vec![(Operator::Type, "".into())],
    };
    let mut volatile = times(&text, readings, &mut changed);
    volatile.extend(token(&text, readings, &mut changed));
    changed.extend(other_ids(&text, readings, scene).map(|text| (Operator::SwapIds, text)));
    if readings.iter().any(|reading| matches!(reading, Reading::Origin(..))) {
        let host = text
            .find("://")
            .map(|at| at + 3..at + 3 + run_length(&text[at + 3..], |byte| !b":/".contains(&byte)));
        changed.extend(host.map(|host| (Operator::Host, replaced(&text, host, "legacy.example"))));
    }
    changed.extend(values(&text, &volatile).into_iter().map(|text| (Operator::Value, text)));
    let typed = |(operator, text): (Operator, String)| match value {
        Value::Number(_) => Some((operator, Value::Number(text.parse().ok()?))),
        _ => Some((operator, text.into())),
    };
    let changed = changed.into_iter().filter(|(_, new)| *new != text).filter_map(typed);
    changed.chain([(Operator::Type, other_type)]).collect()
}

/// `text` with `new` in place of `range`.
fn replaced(text: &str, range: Range<usize>, new: &str) -> String {
    [&text[..range.start], new, &text[range.end..]].concat()
}

/// The longest runs of bytes that pass `test`.
fn runs(text: &str, test: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in text.as_bytes().chunk_by(|a, b| test(*a) == test(*b)) {
        if test(run[0]) {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}

/// A few of `items`, spread from the first to the last.
fn spread<T: Clone>(items: &[T]) -> Vec<T> {
    match items.len() {
        0..=PER_TEXT => items.to_vec(),
        all => (0..PER_TEXT).map(|n| items[n * (all - 1) / (PER_TEXT - 1)].clone()).collect(),
    }
}

/// `text` with the digits at `range` raised, at the same width.
fn raised(text: &str, range: Range<usize>, by: i128) -> Option<String> {
    let number = Some(&text[range.clone()])
        .filter(|digits| digits.len() < 40)?
        .parse::<i128>()
        .ok()?
        .checked_add(by)?;
    Some(replaced(text, range.clone(), &format!("{number:00$}", range.len())))
}

/// Adds another zone and another unit for each time in `text`, and says where the times are.
fn times(text: &str, readings: &[&Reading], changed: &mut Vec<(Operator, String)>) -> Vec<Range<usize>> {
    let formats = || {
        readings.iter().filter_map(|it| if let Reading::Time(time) = it { Some(&time.format) } else { None })
    };
    let mut places: Vec<Range<usize>> = Vec::new();
    if formats().next().is_none() {
        return places;
    }
    for word in runs(text, |byte| byte.is_ascii_alphanumeric()) {
        let (start, rest) = (word.start, &text[word.start..]);
        if places.last().is_some_and(|place| place.contains(&start)) {
            continue;
        }
        let is_unix = formats().any(|format| format.unix_name().is_some())
            && [10, 13, 16, 19].contains(&run_length(rest, |byte| byte.is_ascii_digit()));
        let length = if is_unix {
            Some(run_length(rest, |byte| byte.is_ascii_digit()))
        } else {
            let own = formats().filter(|format| format.unix_name().is_none());
            own.filter_map(|format| Some(format.read(rest)?.1))
                .chain(scan(rest).iter().map(|it| it.length))
                .max()
        };
        let Some(place) = length.map(|length| start..start + length) else { continue };
        places.push(place.clone());
        if places.len() > PER_TEXT {
            continue;
        } else if is_unix {
            let ticks = i128::from(TWO_HOURS) * 10_i128.pow(place.len() as u32 - 10);
            changed.extend(raised(text, place.clone(), ticks).map(|text| (Operator::Zone, text)));
            let unit = if place.len() == 10 {
                (place.end..place.end, "000")
            } else {
                (place.end - 3..place.end, "")
            };
            changed.push((Operator::Unit, replaced(text, unit.0, unit.1)));
            continue;
        }
        let numbers = runs(&text[place.clone()], |byte| byte.is_ascii_digit());
        let mut numbers = numbers.into_iter().map(|run| start + run.start..start + run.end);
        // Late in the day, two hours on would wrap around to the past.
        let hour = numbers
            .clone()
            .find(|run| text[run.end..].starts_with(':'))
            .filter(|run| &text[run.clone()] < "22");
        let moved = hour.map(|hour| (hour, 2)).or_else(|| Some((numbers.find(|run| run.len() == 4)?, 1)));
        changed.extend(moved.and_then(|(run, by)| raised(text, run, by)).map(|text| (Operator::Zone, text)));
        changed.push((Operator::Unit, replaced(text, place, "1700000000")));
    }
    places
}

/// Adds `text` with its random value cut in half and with another one, and says where that value is.
fn token(text: &str, readings: &[&Reading], changed: &mut Vec<(Operator, String)>) -> Option<Range<usize>> {
    let shape = |reading: &&Reading| match reading {
        Reading::Symbol { shape, .. } => *shape,
        Reading::Any(shape) => Some(*shape),
        _ => None,
    };
    readings.iter().filter_map(shape).find(|shape| Shape::is_random(*shape))?;
    let words = runs(text, |byte| byte.is_ascii_alphanumeric());
    let longest = words.into_iter().max_by_key(Range::len).filter(|word| word.len() >= 8)?;
    changed.push((Operator::Shorten, replaced(text, longest.start + longest.len() / 2..longest.end, "")));
    // A character of the value itself is sure to be in its alphabet.
    let last = longest.end - 1..longest.end;
    let other = text[longest.clone()].matches(|_| true).find(|character| **character != text[last.clone()]);
    changed.extend(other.map(|other| (Operator::Value, replaced(text, last, other))));
    Some(longest)
}

/// `text` with a bound id replaced by that of another thing of its kind.
fn other_ids(text: &str, readings: &[&Reading], scene: &Scene) -> Option<String> {
    let bound = || scene.local.iter().chain(scene.global).filter(|(symbol, _)| !symbol.is_given());
    readings.iter().filter_map(|reading| reading.as_symbol()).find_map(|symbol| {
        let own = text_of(bound().find(|(known, _)| *known == symbol)?.1)?;
        let mut others = bound().filter(|(other, _)| other.kind() == symbol.kind());
        let other = others.find_map(|(_, value)| text_of(value).filter(|other| *other != own))?;
        let words = runs(text, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
        Some(replaced(text, words.into_iter().find(|word| text[word.clone()] == *own)?, &other))
    })
}

/// `text` with one number raised, or with one word of a line spelled otherwise, outside `volatile`.
fn values(text: &str, volatile: &[Range<usize>]) -> Vec<String> {
    let is_free = |run: &Range<usize>| !volatile.iter().any(|it| it.start < run.end && run.start < it.end);
    let words: Vec<_> = runs(text, |byte| byte.is_ascii_alphanumeric()).into_iter().filter(is_free).collect();
    let (numbers, mut words): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| text[word.clone()].bytes().all(|byte| byte.is_ascii_digit()));
    words.dedup_by(|word, earlier| !text[earlier.end..word.start].contains('\n'));
    let respelled = |word: Range<usize>| {
        replaced(text, word.start..word.start + 1, if text[word].starts_with('z') { "y" } else { "z" })
    };
    let numbers = spread(&numbers).into_iter().filter_map(|number| raised(text, number, 1));
    let changed: Vec<_> = numbers.chain(spread(&words).into_iter().map(respelled)).collect();
    if changed.is_empty() && volatile.is_empty() && !text.is_empty() {
        vec![format!("{text}z")]
    } else {
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{in_scene, pattern};

    /// What `operator` makes of `value`, where the golden has `frozen`.
    fn made(operator: Operator, frozen: &str, value: Value) -> Vec<Value> {
        let pattern = pattern(frozen.into());
        let readings: Vec<_> = pattern.own_holes().into_iter().flat_map(|hole| &hole.readings).collect();
        let all = in_scene(|scene| of_leaf(&value, &readings, scene));
        all.into_iter().filter(|(own, _)| *own == operator).map(|(_, value)| value).collect()
    }

    #[test]
    fn a_number_is_raised_and_one_word_of_each_line_is_respelled() {
        assert_eq!(made(Operator::Value, "", json!(9)), [10]);
        assert_eq!(
            made(Operator::Value, "", json!("to do 007\nzoo")),
            ["to do 008\nzoo", "zo do 007\nzoo", "to do 007\nyoo"]
        );
        assert_eq!(made(Operator::Value, "", json!("é")), ["éz"]);
    }

    #[test]
    fn a_type_changes_as_it_does_between_languages() {
        assert_eq!(made(Operator::Type, "", json!(7)), ["7"]);
        assert_eq!(made(Operator::Type, "", json!("7")), [7]);
        assert_eq!(made(Operator::Type, "", json!(true)), [1]);
        assert_eq!(made(Operator::Type, "", json!(null)), [""]);
    }

    #[test]
    fn a_time_gets_another_zone_and_unit_and_is_not_changed_digit_by_digit() {
        let (unix, seconds) = ("${now, unix seconds as number}", json!(1_800_000_000));
        assert_eq!(made(Operator::Zone, unix, seconds.clone()), [1_800_007_200]);
        assert_eq!(made(Operator::Unit, unix, seconds.clone()), [1_800_000_000_000_i64]);
        assert!(made(Operator::Value, unix, seconds).is_empty());
        let civil = |time: &str| made(Operator::Zone, "${now, '%Y-%m-%d %H:%M'}", time.into());
        assert_eq!(civil("2026-03-10 09:30"), ["2026-03-10 11:30"]);
        assert_eq!(civil("2026-03-10 23:30"), ["2027-03-10 23:30"]);
    }

    #[test]
    fn a_link_gets_another_host_another_id_and_half_its_token() {
        let link = |operator| {
            made(operator, "${origin}/${user:ann}/${key#1, 12 hex}", json!("http://app:80/7/0123456789ab"))
        };
        assert_eq!(link(Operator::Host), ["http://legacy.example:80/7/0123456789ab"]);
        assert_eq!(link(Operator::SwapIds), ["http://app:80/8/0123456789ab"]);
        assert_eq!(link(Operator::Shorten), ["http://app:80/7/012345"]);
        assert!(link(Operator::Value).contains(&json!("http://app:80/7/0123456789a0")));
    }

    #[test]
    fn rows_are_swapped_only_if_they_differ() {
        let swaps =
            |rows| of_container(&rows, false).iter().any(|(operator, ..)| *operator == Operator::SwapRows);
        assert!(swaps(json!([1, 1, 2])));
        assert!(!swaps(json!([1, 1])) && !swaps(json!([])));
    }
}
