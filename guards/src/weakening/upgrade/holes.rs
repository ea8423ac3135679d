//! Whether what two goldens say of one value can both be true of one app.

use yardstick_golden::time::{Shift, Time};
use yardstick_golden::{Class, Hole, Reading, Shape, Symbol};

/// What format 2 freezes in place of a token that is the framework's own.
const STAND_INS: [&str; 2] = ["(random)", "(the session)"];

/// The symbols of `hole` that a step binds or the run gives. Both goldens call them by one name.
pub(super) fn named(hole: &Hole) -> impl Iterator<Item = &Symbol> {
    hole.readings.iter().filter_map(Reading::as_symbol).filter(|symbol| !symbol.is_generated())
}

/// Whether `hole` may stand for several words.
pub(super) fn takes_spaces(hole: &Hole) -> bool {
    hole.readings
        .iter()
        .any(|reading| reading.class() == Class::Time || *reading == Reading::Any(Shape::Text))
}

fn shape(reading: &Reading) -> Option<Shape> {
    match reading {
        Reading::Any(shape) => Some(*shape),
        Reading::Symbol { shape: None, symbol, .. } if symbol.is_generated() => Some(Shape::Integer),
        Reading::Symbol { shape, .. } => *shape,
        _ => None,
    }
}

/// Whether `reading` might have given `text` on some instance and day.
fn might_give(reading: &Reading, text: &str) -> bool {
    match reading {
        Reading::Literal(literal) => literal == text,
        Reading::Origin(..) => false,
        Reading::Symbol { symbol, .. } if symbol.is_sealed() => symbol.unseal(text) == Some(text),
        // A phrase or a lone field, such as the hour, cannot be read without a clock.
        Reading::Time(time) if time.format.is_words() => true,
        Reading::Time(time) if time.format.as_str().len() <= 3 && text.len() <= 3 => true,
        Reading::Time(time) => time.format.read(text).is_some_and(|(_, length)| length == text.len()),
        Reading::Age(_) => true,
        Reading::Elapsed { .. } => Shape::Number.fits(text),
        Reading::Any(_) | Reading::Symbol { .. } => {
            shape(reading).map_or_else(|| !text.contains(char::is_whitespace), |shape| shape.fits(text))
        }
    }
}

/// Whether the literal `text` of the old golden may have turned out to be `new`.
pub(super) fn may_widen(text: &str, new: &Hole) -> bool {
    new.readings.iter().any(|reading| might_give(reading, text))
}

/// Whether `old` may have turned out to be the constant `text`. What a step bound never does.
pub(super) fn may_narrow(old: &Hole, text: &str) -> bool {
    let is_named = |reading: &Reading| reading.as_symbol().is_some_and(|symbol| !symbol.is_generated());
    let is_stand_in =
        STAND_INS.contains(&text) && old.readings.iter().filter_map(shape).any(Shape::is_random);
    is_stand_in || old.readings.iter().any(|reading| !is_named(reading) && might_give(reading, text))
}

/// Whether `new` may be a better reading of the value that `old` was recorded from.
pub(super) fn may_become(old: &Hole, new: &Hole) -> bool {
    if named(old).next().is_some() {
        let is_kept = named(old).any(|symbol| named(new).any(|other| other == symbol));
        let has_common_reading = old.readings.iter().any(|reading| new.readings.contains(reading));
        if is_kept || old.definite().is_some() || named(new).next().is_some() {
            return is_kept || has_common_reading;
        }
    }
    old.readings.iter().any(|old| new.readings.iter().any(|new| readings_agree(old, new)))
}

fn readings_agree(old: &Reading, new: &Reading) -> bool {
    match (old, new) {
        (Reading::Literal(text), other) | (other, Reading::Literal(text)) => might_give(other, text),
        (Reading::Time(old), Reading::Time(new)) => times_agree(old, new),
        (Reading::Origin(..), _) | (_, Reading::Origin(..)) => old.class() == new.class(),
        (Reading::Time(_), _) => new.class() == Class::Time,
        _ => shape(old).zip(shape(new)).is_none_or(|(old, new)| shapes_agree(old, new)),
    }
}

/// Experiments tell better which turn of the calendar a time follows. They change neither how it is written, nor
/// its distance from the run within a day.
fn times_agree(old: &Time, new: &Time) -> bool {
    let is_same_distance = match (old.shift, new.shift, new.calendar()) {
        (Shift::Moment(old), Shift::Moment(new), None) => (old.seconds - new.seconds) % 86_400 == 0,
        _ => true,
    };
    let unpadded = |time: &Time| time.format.as_str().replace("%-", "%").replace("%?", "%");
    let has_names =
        |time: &Time| ["%a", "%A", "%b", "%B", "%N"].iter().any(|it| time.format.as_str().contains(it));
    is_same_distance
        && (unpadded(old) == unpadded(new)
            || (has_names(old) && has_names(new))
            || is_day_and_month_swap(&unpadded(old), &unpadded(new)))
}

/// One day's date may not tell the day from the month.
fn is_day_and_month_swap(old: &str, new: &str) -> bool {
    old.replace("%d", "%m") == new.replace("%d", "%m")
}

fn shapes_agree(old: Shape, new: Shape) -> bool {
    match (old, new) {
        (Shape::Run { min, max, .. }, Shape::Run { min: least, max: most, .. }) => {
            min <= most && least <= max
        }
        (Shape::Uuid { .. } | Shape::PasswordHash, _) => old == new,
        (Shape::Run { .. }, Shape::Text) => !old.is_random(),
        (Shape::Run { min, max, .. }, Shape::Uuid { .. }) => (min..=max).contains(&36),
        (Shape::Integer | Shape::Number, Shape::Uuid { .. } | Shape::PasswordHash | Shape::Text) => false,
        _ => true,
    }
}
