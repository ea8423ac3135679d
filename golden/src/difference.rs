//! What the matcher reports.

use crate::Path;

/// The sort of a difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    /// Another value or type.
    Changed,
    /// Other lines of text, which read best as a diff.
    Lines,
    Missing,
    Extra,
    /// An extra row that looks like an expected one, as a second run on one instance leaves.
    Twin,
    /// The right rows in the wrong order.
    Order,
    /// The step gave nothing to compare, or nothing to bind.
    Failed,
}

/// One place where an observation breaks its pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub path: Path,
    pub kind: DifferenceKind,
    /// The meaning that was frozen, in words.
    pub expected: String,
    /// What came instead, and what that seems to be.
    pub actual: String,
}
