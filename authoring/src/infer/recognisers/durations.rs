//! Numbers that count the seconds since something happened in the run, or until it ends.

use yardstick_golden::time::Anchor;
use yardstick_golden::{Basis, Reading};

use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::{Memory, Question};
use crate::infer::stretch::Stretch;
use crate::infer::tokens::Look;

const ELAPSED: Support = Support::new(
    Strength::Named,
    Basis::Clock,
    "it is named like a duration, was seen to change, and is no longer than the run",
);

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let (vocabulary, key) = (stretch.context.vocabulary, stretch.place.key);
    let (Look::Number, Ok(value)) = (stretch.look, stretch.text().parse::<f64>()) else { return vec![] };
    let counts_down = value >= 30.0 && vocabulary.is_countdown(key);
    if !(counts_down || vocabulary.is_duration(key)) || vocabulary.is_timing(key) {
        return vec![];
    }
    let from = counts_down.then(|| ((value / 60.0).ceil() * 60.0) as i64);
    let reading = Reading::Elapsed { anchor: Anchor::Run, millis: vocabulary.is_milliseconds(key), from };
    let holds_again =
        stretch.values.again.is_none_or(|(it, text)| reading.clock_length(text, &it.timeline).is_some());
    if !stretch.follows(&reading) || !holds_again {
        return vec![];
    }
    let field = stretch.place.field();
    if stretch.values.has_moved() {
        memory.lessons.durations.insert(field);
    } else if stretch.is_typed() || vocabulary.is_setting(key) || vocabulary.is_long_unit(key) {
        return vec![];
    } else if !memory.lessons.durations.contains(&field) && !stretch.context.facts.is_all_there_is {
        if stretch.in_body() {
            memory.ask(Question::Wait { step: stretch.context.facts.index, topic: format!("{field:?}") });
        }
        return vec![];
    }
    ELAPSED.of([reading])
}
