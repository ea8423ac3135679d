//! Proving that tests can fail, by breaking their world at the boundary.
//!
//! Response mutants change what a test observed, and need only the matcher. Live mutants drop a write or
//! spoil a flow's step, through the runner's hook. A test that passes all the same is weak.

#![warn(missing_docs)]

mod advice;
mod campaign;
mod deprecated;
mod live;
mod response;
mod sandbox;
#[cfg(test)]
mod testing;
mod trial;
mod writes;

use std::time::Duration;

use yardstick_history::{Excused, Proof, Unrun};
use yardstick_suite::{MutantKind, Selection};

pub use campaign::{Progress, try_mutants};
pub use deprecated::*;

/// How [`try_mutants`] runs.
#[derive(Clone, Debug)]
pub struct MutateOptions {
    /// The tests to try.
    pub selection: Selection,
    /// The kinds of mutant to try, each at most once. Results are stored only for a run of all kinds.
    pub kinds: Vec<MutantKind>,
    /// Try tests again even if they have current results.
    pub again: bool,
    /// Keep an instance for as long as the unmutated test passes on it.
    pub reuse: bool,
    /// How many tests are tried at once, each on instances of its own.
    pub jobs: usize,
    /// Show the browser's window.
    pub headed: bool,
}

/// What has become of one test's mutants so far.
#[derive(Debug, Default)]
struct Tally {
    /// The mutants that were killed, and those that survived.
    proof: Proof,
    /// The mutants that the legacy app might have given itself.
    excused: Excused,
    /// The mutants that could not be tried.
    unrun: Vec<Unrun>,
    /// How long its response mutants took.
    matching: Duration,
}

impl Tally {
    fn kill(&mut self, kind: MutantKind) {
        *self.proof.killed.entry(kind.name().to_owned()).or_default() += 1;
    }
}
