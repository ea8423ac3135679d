//! How files spell the place and the kind of a difference.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_golden::{DifferenceKind, Path, Segment};

/// A path as a list: a key is a string, an index is a number, and "any row" is `null`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredPath(Vec<Value>);

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        let segment = |segment: &Segment| match segment {
            Segment::Key(key) => Value::from(key.as_str()),
            Segment::Index(index) => Value::from(*index),
            Segment::Each => Value::Null,
        };
        StoredPath(path.0.iter().map(segment).collect())
    }
}

impl From<&StoredPath> for Path {
    fn from(stored: &StoredPath) -> Self {
        let segment = |value: &Value| match value {
            Value::String(key) => Segment::Key(key.clone()),
            other => other.as_u64().map_or(Segment::Each, |index| Segment::Index(index as usize)),
        };
        Path(stored.0.iter().map(segment).collect())
    }
}

/// A kind of difference as a number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StoredKind(usize);

/// A kind's number is its place in this list, so the order must not change.
const KINDS: [DifferenceKind; 7] = [
    DifferenceKind::Changed,
    DifferenceKind::Lines,
    DifferenceKind::Missing,
    DifferenceKind::Extra,
    DifferenceKind::Twin,
    DifferenceKind::Order,
    DifferenceKind::Failed,
];

impl From<&DifferenceKind> for StoredKind {
    fn from(kind: &DifferenceKind) -> Self {
        StoredKind(KINDS.iter().position(|known| known == kind).unwrap_or(KINDS.len()))
    }
}

impl StoredKind {
    /// The kind; `None` if the number stands for none.
    pub fn get(self) -> Option<DifferenceKind> {
        KINDS.get(self.0).cloned()
    }
}
