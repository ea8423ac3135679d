//! The format of the golden that a store is read for.

/// Goldens of format 1 keep their verdicts, so they are read as the first release read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    First,
    Current,
}
