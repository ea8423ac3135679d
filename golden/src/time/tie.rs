//! How one time of a test stands to another.

use crate::Symbol;

/// Names one value of a row's time, such as its `updated_at` before the first edit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tie {
    /// Times with one name are written alike, wherever they come in the test.
    pub name: Symbol,
    /// The value that this one replaced, and that it must come after.
    pub after: Option<Symbol>,
}

impl Tie {
    /// The time called `name`, which comes later than `after`.
    pub fn new(name: Symbol, after: Option<Symbol>) -> Self {
        Tie { name, after }
    }
}
