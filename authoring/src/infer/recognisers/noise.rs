//! Values that change, and that nothing explains.

use yardstick_golden::{Alphabet, Basis, Reading, Shape};

use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::{Memory, Remark};
use crate::infer::place::TIMING_KEY;
use crate::infer::sample::Trust;
use crate::infer::stretch::Stretch;

const fn varied(why: &'static str) -> Support {
    Support::new(Strength::Noise, Basis::Varied, why)
}

/// The resolver tells the user where this is all that is left.
pub(in crate::infer) const BY_THE_CALENDAR: Support = Support::new(
    Strength::Noise,
    Basis::Guessed,
    "it changed when the target's clock was moved, in a way that fits no reading",
);

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let values = stretch.values;
    let shape =
        [Shape::Integer, Shape::Number].into_iter().find(|shape| values.each(|value| shape.fits(value)));
    if shape.is_some() && stretch.context.vocabulary.is_timing(stretch.place.key) {
        return timing(stretch, memory);
    }
    match shape {
        Some(Shape::Integer)
            if values.varies_in(Trust::Full)
                && let Some(digits) = countdown(stretch) =>
        {
            varied("it is a time to live that changed a little between passes").of([Reading::Any(digits)])
        }
        Some(shape) if values.varies_in(Trust::Full) => {
            varied("it changed between passes, and nothing explains how").of([Reading::Any(shape)])
        }
        _ if values.varies_in(Trust::Calendar) && !values.varies_in(Trust::Full) => {
            BY_THE_CALENDAR.of([Reading::Any(shape.unwrap_or(Shape::Text))])
        }
        _ => vec![],
    }
}

/// A measure of the server's speed often comes out the same by luck, so one that changes anywhere is noise everywhere.
fn timing(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let name = format!("{} {}", stretch.place.key, stretch.site().2);
    if stretch.values.has_moved() {
        memory.lessons.timings.insert(name);
    } else if stretch.context.facts.is_all_there_is {
        return Support::guess("it is named like a measure of the server's speed")
            .of([Reading::Any(Shape::Number)]);
    } else if !memory.lessons.timings.contains(&name) || stretch.is_typed() {
        let is_short = stretch.text().parse().is_ok_and(|value: f64| value < 100.0);
        let (vocabulary, key) = (stretch.context.vocabulary, stretch.place.key);
        let is_set = stretch.is_typed() || vocabulary.is_long_unit(key) || vocabulary.is_setting(key);
        if is_short && !is_set && key != TIMING_KEY {
            memory.remark(Remark::Constant("a timing"), stretch.context.facts.index, stretch.path);
        }
        return vec![];
    }
    varied("it is named like a measure of the server's speed, and was seen to change")
        .of([Reading::Any(Shape::Number)])
}

/// For a time to live that stayed within a tenth, the numbers from half of it to twice it, by their digits.
fn countdown(stretch: &Stretch) -> Option<Shape> {
    let numbers =
        stretch.values.passes.iter().map(|(_, value)| value.parse().ok()).collect::<Option<Vec<u32>>>()?;
    let (least, most) = (u64::from(*numbers.iter().min()?), u64::from(*numbers.iter().max()?));
    let digits = |number: u64| number.to_string().len();
    (stretch.context.vocabulary.is_countdown(stretch.place.key)
        && least >= 30
        && (most - least) * 10 <= least)
        .then(|| Shape::Run { alphabet: Alphabet::Digits, min: digits(least / 2), max: digits(most * 2) })
}
