//! The numbers in a request that measure something.

use yardstick_golden::value::is_digits;
use yardstick_vocabulary::Vocabulary;

use super::edit::typed_like;
use crate::drafting::trying::call::{Call, Slot};

/// Whether `slot` holds an amount of something. Below 2, a number may well be a flag.
pub(super) fn is_a_quantity(slot: &Slot, vocabulary: &Vocabulary) -> bool {
    let is_a_code = slot.name.is_empty() || vocabulary.is_id(&slot.name) || vocabulary.is_choice(&slot.name);
    slot.is_in_body() && !is_a_code && slot.text().parse().is_ok_and(|number: f64| number >= 2.0)
}

/// The fields in which `call` sends a whole number of something.
pub(super) fn quantities(call: &Call, vocabulary: &Vocabulary) -> impl Iterator<Item = Slot> {
    call.slots().into_iter().filter(|slot| is_a_quantity(slot, vocabulary) && is_digits(&slot.text()))
}

/// `call` with hundredths in each amount that has a fraction, so that a share of it must be rounded.
pub(super) fn with_odd_cents(call: &Call) -> Call {
    call.slots().into_iter().filter(Slot::is_in_body).fold(call.clone(), |call, slot| {
        let text = slot.text();
        let whole = text.split_once('.').filter(|(a, b)| is_digits(a) && is_digits(b) && b.len() <= 2);
        let odd = whole.and_then(|(whole, _)| serde_json::from_str(&format!("{whole}.57")).ok());
        odd.map_or(call.clone(), |odd| call.with(&slot, typed_like(&slot, odd)))
    })
}
