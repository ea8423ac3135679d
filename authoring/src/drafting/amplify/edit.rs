//! One change to a request.

use serde_json::Value;
use yardstick_golden::value::text_of;

use crate::drafting::trying::call::{Call, Slot};

/// A field with its new value, or with none to leave it out.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub slot: Slot,
    pub value: Option<Value>,
}

impl Edit {
    /// `call` with this edit.
    pub fn made_to(&self, call: &Call) -> Call {
        match &self.value {
            None => call.without(&self.slot).unwrap_or_else(|| call.clone()),
            Some(value) => call.setting(&self.slot, value.clone()),
        }
    }

    /// Whether it only gives the text another case, or spaces around it.
    pub fn respells(&self) -> bool {
        let new = self.value.as_ref().and_then(Value::as_str).map(|it| it.trim().to_lowercase());
        new.is_some_and(|new| !new.is_empty() && new == self.slot.text().to_lowercase())
    }
}

/// `call` with all of `edits`.
pub(super) fn edited<'e>(call: &Call, edits: impl DoubleEndedIterator<Item = &'e Edit>) -> Call {
    // From the last to the first, since only the last of a list can be left out.
    edits.rev().fold(call.clone(), |call, edit| edit.made_to(&call))
}

/// What a form or a path would send for `value`, or else `value` itself.
pub(super) fn typed_like(slot: &Slot, value: Value) -> Value {
    if slot.value.is_string() { text_of(&value).map_or(value.clone(), |text| text.into()) } else { value }
}
