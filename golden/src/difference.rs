//! What the matcher reports.

use serde_json::Value;

use crate::Path;
use crate::value::PROSE_KEY;

/// What ends a line that only shows where in a page a difference is. No line of a page ends with it.
pub(crate) const AROUND: &str = " ";

/// The sort of a difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    /// Another value or type.
    Changed,
    /// Other lines of text, which read best as a diff.
    Lines,
    /// A key or a row that the golden has, and the observation lacks.
    Missing,
    /// A key or a row that only the observation has.
    Extra,
    /// An extra row that looks like an expected one, as a second run on one instance leaves.
    Twin,
    /// The right rows in the wrong order.
    Order,
    /// The step gave nothing to compare, or nothing to bind.
    Failed,
}

/// One place where an observation breaks its pattern. `expected` and `actual` are for people; code asks
/// [`mismatch`](Self::mismatch).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Where it is.
    pub path: Path,
    /// Its sort.
    pub kind: DifferenceKind,
    /// The meaning that was frozen, in words.
    pub expected: String,
    /// What came instead, and what that seems to be.
    pub actual: String,
    /// The two sides as data. A difference that no one value shows, such as two rows with one id, has none.
    pub sides: Option<Box<Sides>>,
}

/// What was frozen at a difference's place, and what came instead. Secrets are not hidden in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    /// As a golden file spells it; `None` where the golden has nothing.
    pub frozen: Option<Value>,
    /// `None` where the observation has nothing.
    pub seen: Option<Value>,
}

impl Difference {
    /// `expected` and `actual` without the lines that only show where in a page it is. One change has the same
    /// words on every page that shows it.
    pub fn own_words(&self) -> [String; 2] {
        let is_in_prose = self.kind == DifferenceKind::Lines && self.path.keys().next() == Some(PROSE_KEY);
        let own = |words: &str| {
            words.split('\n').filter(|line| !line.ends_with(AROUND)).collect::<Vec<_>>().join("\n")
        };
        [&self.expected, &self.actual].map(|words| if is_in_prose { own(words) } else { words.clone() })
    }

    /// A difference that is known only in words.
    pub fn in_words(path: Path, kind: DifferenceKind, expected: String, actual: String) -> Self {
        Difference { path, kind, expected, actual, sides: None }
    }
}
