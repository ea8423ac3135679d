//! How other crates follow a replay.

use yardstick_golden::Golden;
use yardstick_suite::Test;

use crate::{Review, TestResult, TestRun};

/// Something that happened in a replay.
#[derive(Clone, Copy, Debug)]
pub enum Event<'e> {
    /// This many tests will run.
    Planned(usize),
    /// A test begins.
    Started(&'e Test),
    /// The golden that a test is judged by, for guards to look at.
    Loaded(&'e Test, &'e Golden),
    /// What a selected test did.
    Ran(&'e Test, &'e TestRun),
}

/// Follows a replay, and cannot change its results. `()` is the observer that does nothing.
pub trait Observer {
    /// Called for one event at a time. The test that the event is about waits until the call ends.
    fn observe(&mut self, event: Event<'_>) -> impl Future<Output = ()>;
}

impl Observer for () {
    async fn observe(&mut self, _: Event<'_>) {}
}

/// Sees each result before it counts, and may take accepted differences out of it.
pub trait Reviewer {
    /// Called after each attempt at a test, before its clean-up.
    fn review(&mut self, review: &Review, result: &mut TestResult);
}
