//! Checksums of what the suite sent, where that differs from run to run.

use yardstick_golden::{Basis, Checksum, Part, Reading, Template};

use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::Memory;
use crate::infer::sample::Sample;
use crate::infer::stretch::Stretch;

const SENT: Support =
    Support::new(Strength::Certain, Basis::Sent, "it is the checksum of a text that the suite sent");

pub(super) fn recognise(stretch: &Stretch, _: &mut Memory) -> Vec<Candidate> {
    let Some(function) = Checksum::with_length(stretch.text().len()) else { return vec![] };
    let gives_it = |text: &&Template| {
        let mut passes = stretch.values.passes.iter();
        passes.all(|(sample, value)| filled(text, sample).is_some_and(|text| function.of(&text) == *value))
    };
    let text = stretch.context.sending.templates.iter().find(gives_it);
    SENT.of(text.map(|text| Reading::symbol(function.symbol(text))))
}

fn filled(text: &Template, sample: &Sample) -> Option<String> {
    let part = |part: &Part| match part {
        Part::Text(text) => Some(text.clone()),
        Part::Hole(hole) => sample.value(hole.definite()?.as_symbol()?).map(String::from),
    };
    text.parts().iter().map(part).collect()
}
