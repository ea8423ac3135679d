//! The bounds that keep one bad statement or one stuck server from holding up a run.

use std::time::Duration;

/// How long a store is waited for, and how much is read from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// For reaching a server and logging in.
    pub connect: Duration,
    /// For a lock that the app holds. MySQL rounds it up to whole seconds.
    pub busy: Duration,
    /// For one statement, from its start to its last row.
    pub statement: Duration,
    /// Rows in one result. More is an error, because a cut result would compare as if it were whole.
    pub rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connect: Duration::from_secs(5),
            busy: Duration::from_secs(10),
            statement: Duration::from_secs(30),
            rows: 100_000,
        }
    }
}
