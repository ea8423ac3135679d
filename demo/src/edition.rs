//! The three editions of the app.

use std::error::Error;
use std::fmt;
use std::str::FromStr;

/// An edition of the task board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Edition {
    /// The original.
    Legacy,
    /// A rewrite that behaves the same, with other ids, JSON layout and markup, and another framework's habits.
    Faithful,
    /// The faithful rewrite with [`BUGS`](crate::BUGS) in it.
    Buggy,
}

impl Edition {
    pub(crate) fn is_rewrite(self) -> bool {
        self != Self::Legacy
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Legacy => "legacy",
            Self::Faithful => "faithful",
            Self::Buggy => "buggy",
        })
    }
}

impl FromStr for Edition {
    type Err = UnknownEdition;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "legacy" => Ok(Self::Legacy),
            "faithful" => Ok(Self::Faithful),
            "buggy" => Ok(Self::Buggy),
            _ => Err(UnknownEdition(name.to_owned())),
        }
    }
}

/// A name that is not an [`Edition`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownEdition(String);

impl fmt::Display for UnknownEdition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no edition `{}`; choose legacy, faithful or buggy", self.0)
    }
}

impl Error for UnknownEdition {}
