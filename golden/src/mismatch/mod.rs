//! What kind of thing differs, as data that code can read.

mod blame;
mod signature;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::signature::blurred;
use crate::{Difference, DifferenceKind, JsonType, Pattern, Segment, Sides};

/// The key under which `sides` holds a mismatch in place of values. No pattern is spelled like it.
const RESTORED: &str = "${mismatch}";

/// The kind of thing that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MismatchKind {
    /// The status of a response.
    Status,
    /// The step gave nothing to compare, or nothing to bind.
    Failure,
    /// A key that the golden has is not there.
    MissingKey,
    /// A key, or a message, that the golden does not have.
    ExtraKey,
    /// A row that the golden has is not there.
    MissingRow,
    /// A row that the golden does not have.
    ExtraRow,
    /// An extra row that equals an expected one but for its ids and times.
    RepeatedRow,
    /// The right rows in the wrong order.
    Order,
    /// Lines of text.
    Lines,
    /// A value of another JSON type, which is this one.
    Type(JsonType),
    /// Another value of the right type.
    Value,
    /// Another id or token than the symbol has.
    Symbol,
    /// A random or noisy value that lacks its shape, or a string that does not wrap what it should.
    Shape,
    /// Another time, or no time at all.
    Time,
    /// A time that is written in another format or zone. It may be the wrong time as well.
    TimeFormat {
        /// The golden's format and zone.
        frozen: String,
        /// The time that came, with `0` for each number.
        seen: String,
    },
    /// An address that is not the target's own.
    ForeignHost,
    /// No single value shows it, as when two things share one id.
    Inconsistent,
}

/// What a [`Difference`] is about. It holds no secrets, so a report may store it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The kind of thing that differs.
    pub kind: MismatchKind,
    /// The type of the golden's value, if the golden spells out all or part of it. `None` if it gives only a
    /// meaning, such as "the id of `user:alice`", or lines of text, or has nothing there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub literal: Option<JsonType>,
}

impl Mismatch {
    /// The mismatch with these fields. [`Difference::mismatch`] works them out.
    pub fn new(kind: MismatchKind, literal: Option<JsonType>) -> Self {
        Mismatch { kind, literal }
    }
}

impl Difference {
    /// What it is about, by its path, its kind and its sides.
    pub fn mismatch(&self) -> Mismatch {
        if let Some(restored) = self.restored_mismatch() {
            return restored;
        }
        let sides = self.sides.as_deref();
        let frozen = sides.and_then(|sides| Pattern::from_json(sides.frozen.as_ref()?).ok());
        let is_row = matches!(self.path.0.last(), Some(Segment::Index(_) | Segment::Each));
        let is_status = matches!(self.path.0.as_slice(), [Segment::Key(key)] if key == "status");
        let kind = match self.kind {
            DifferenceKind::Failed => MismatchKind::Failure,
            _ if is_status => MismatchKind::Status,
            DifferenceKind::Missing if is_row => MismatchKind::MissingRow,
            DifferenceKind::Missing => MismatchKind::MissingKey,
            DifferenceKind::Extra if is_row => MismatchKind::ExtraRow,
            DifferenceKind::Extra => MismatchKind::ExtraKey,
            DifferenceKind::Twin => MismatchKind::RepeatedRow,
            DifferenceKind::Order => MismatchKind::Order,
            DifferenceKind::Lines => MismatchKind::Lines,
            DifferenceKind::Changed => match (&frozen, sides.and_then(|sides| sides.seen.as_ref())) {
                (Some(frozen), Some(seen)) => blame::of_value(frozen, seen, &self.expected),
                _ => MismatchKind::Inconsistent,
            },
        };
        let literal = if kind == MismatchKind::Lines { None } else { frozen.as_ref().and_then(literal_type) };
        Mismatch { kind, literal }
    }

    /// This difference as it is read back from a report, which stores its mismatch but not its values.
    /// `sides` then holds the mismatch, and [`values`](Self::values) is `None`.
    #[must_use]
    pub fn with_mismatch(self, mismatch: &Mismatch) -> Difference {
        let sides = Sides { frozen: Some(json!({ RESTORED: mismatch })), seen: None };
        Difference { sides: Some(sides.into()), ..self }
    }

    /// Its sides, if they hold values. Only such a difference can be accepted.
    pub fn values(&self) -> Option<&Sides> {
        if self.restored_mismatch().is_some() { None } else { self.sides.as_deref() }
    }

    fn restored_mismatch(&self) -> Option<Mismatch> {
        let stored: &Value = self.sides.as_ref()?.frozen.as_ref()?.get(RESTORED)?;
        Mismatch::deserialize(stored).ok()
    }
}

fn literal_type(frozen: &Pattern) -> Option<JsonType> {
    match frozen {
        Pattern::Number(_) | Pattern::Encoded(..) | Pattern::Typed(_) => None,
        Pattern::Text(template) if template.as_hole().is_some() => None,
        _ => frozen.json_type(),
    }
}
