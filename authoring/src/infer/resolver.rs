//! Choosing among the meanings that the recognisers offer.

use yardstick_golden::{Basis, Form, Hole, Reading};

use super::candidate::{Candidate, Meaning};
use super::memory::{Memory, Remark};
use super::recognisers;
use super::stretch::Stretch;

/// The hole for `stretch`: its strongest candidates that every pass agrees with. `None` leaves it literal.
pub(super) fn resolve(stretch: &Stretch, memory: &mut Memory) -> Option<Hole> {
    let mut candidates: Vec<_> =
        recognisers::ALL.iter().flat_map(|recognise| recognise(stretch, memory)).collect();
    candidates.retain(|candidate| stands(candidate, stretch));
    let strongest = candidates.iter().map(|candidate| candidate.support.strength).max()?;
    candidates.retain(|candidate| candidate.support.strength == strongest);

    let mut readings = Vec::new();
    for Candidate { meaning, .. } in &candidates {
        let reading = named(meaning, stretch, memory);
        if !readings.contains(&reading) {
            readings.push(reading);
        }
    }
    if stretch.values.is_constant() && candidates.iter().any(|candidate| candidate.support.or_literal) {
        let after_symbols =
            readings.iter().take_while(|reading| reading.class() != yardstick_golden::Class::Time);
        readings.insert(after_symbols.count(), Reading::Literal(stretch.text().to_owned()));
    }
    let support = candidates[0].support;
    if support == recognisers::BY_THE_CALENDAR {
        memory.remark(Remark::Calendar, stretch.context.facts.index, stretch.path);
    }
    let place = (stretch.context.facts.index, stretch.path.general());
    memory.notes.reasons.entry(place).or_default().insert(support.why);
    Some(Hole::resting_on(if readings.len() > 1 { Basis::Guessed } else { support.basis }, readings))
}

/// Whether the samples leave `candidate` standing.
fn stands(Candidate { meaning, support }: &Candidate, stretch: &Stretch) -> bool {
    match meaning {
        _ if support.outlasts_the_move => stretch.values.is_constant(),
        Meaning::Reading(Reading::Any(shape)) | Meaning::Generated { shape: Some(shape), .. } => {
            stretch.values.each(|value| shape.fits(value))
        }
        Meaning::Reading(reading @ (Reading::Time(_) | Reading::Age(_) | Reading::Elapsed { .. })) => {
            stretch.follows(reading)
        }
        // A symbol or an address is only ever offered for its own value.
        Meaning::Reading(_) | Meaning::Generated { .. } => true,
    }
}

fn named(meaning: &Meaning, stretch: &Stretch, memory: &mut Memory) -> Reading {
    match meaning {
        Meaning::Reading(reading) => reading.clone(),
        Meaning::Generated { kind, shape, form } => {
            let is_padded = matches!(form, Form::Padded(_));
            let values =
                stretch.values.map(|text| if is_padded { text.trim_start_matches('0') } else { text });
            Reading::Symbol { symbol: memory.namer.name(kind, &values), shape: *shape, form: *form }
        }
    }
}
