//! A name that is the same for differences with one cause.

use super::{Mismatch, MismatchKind};
use crate::{Difference, Segment, digest};

/// `text` with `0` for each number, and without the names of its symbols: `task:A (12)` gives `task (0)`.
pub fn blurred(text: &str) -> String {
    let (mut blurred, mut in_name) = (String::new(), false);
    for c in text.chars() {
        let starts_name = c == ':' && blurred.ends_with(char::is_alphabetic);
        in_name = starts_name || (in_name && (c.is_alphanumeric() || c == '_'));
        match c {
            _ if in_name => {}
            '0'..='9' if blurred.ends_with('0') => {}
            '0'..='9' => blurred.push('0'),
            _ => blurred.push(c),
        }
    }
    blurred
}

impl Mismatch {
    /// Equal for differences that one change would probably mend. Where that is in doubt they stay apart,
    /// since a report shows only one of a group. `difference` is the one that this mismatch is of, and `step`
    /// is the label of its step.
    ///
    /// Values enter by the difference's words, in which secrets are hidden. The words are compared, not read.
    pub fn signature(&self, step: &str, difference: &Difference) -> String {
        let path = difference.path.general();
        // A field has one cause wherever it appears. A row has no name, so it goes by its step and its list.
        let field = match path.0.last() {
            Some(Segment::Key(key)) => key.clone(),
            _ => format!("{} {path}", blurred(step)),
        };
        let [expected, actual] = difference.own_words();
        let exactly = |place| vec![place, expected.clone(), actual.clone()];
        let roughly = |place| vec![place, blurred(&expected), blurred(&actual)];
        let details = match (&self.kind, self.literal) {
            (MismatchKind::Status, _) => exactly(blurred(step)),
            (MismatchKind::Failure, _) => roughly(blurred(step)),
            (MismatchKind::TimeFormat { .. } | MismatchKind::ForeignHost, _) => vec![],
            (MismatchKind::MissingKey | MismatchKind::ExtraKey, _)
            | (MismatchKind::RepeatedRow | MismatchKind::Order, _) => vec![field],
            (MismatchKind::Type(_), Some(frozen)) => vec![field, frozen.name().to_owned()],
            (MismatchKind::MissingRow | MismatchKind::ExtraRow, _) | (_, None) => roughly(field),
            (_, Some(_)) => exactly(field),
        };
        digest(format!("{:?} {details:?}", self.kind))
    }
}
