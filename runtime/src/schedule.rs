//! Which worker runs which test, so that a parallel run gives the verdicts of a serial one.

use std::collections::VecDeque;

use yardstick_suite::{Layer, Selection, Suite, Test};

/// The tests to run after the seed: those selected, and all that come before one that needs file order.
pub fn plan<'s>(suite: &'s Suite, selection: &Selection) -> Vec<&'s Test> {
    let chained = if selection.is_whole() { 0 } else { chained(suite, selection) };
    let tests = suite.tests.iter().enumerate();
    tests.filter(|(index, test)| *index < chained || selection.includes(test)).map(|(_, test)| test).collect()
}

/// How many of the suite's tests, from the first on, must run in their order on one instance.
pub(crate) fn chained(suite: &Suite, selection: &Selection) -> usize {
    let last = suite.tests.iter().rposition(|test| selection.includes(test) && suite.needs_file_order(test));
    last.map_or(0, |last| last + 1)
}

/// Whether `test` can neither disturb another on its instance, nor be disturbed by one like it.
fn only_reads(test: &Test) -> bool {
    !test.is_alone
        && test.layer != Layer::Snapshot
        && test.finally.is_empty()
        && test.all_steps().all(|step| {
            // A login is a write, and a message belongs to whichever test is running.
            step.is_read()
                && step.sink().is_none()
                && step.queue().is_none()
                && step.actor.login.is_empty()
                && step.actor.browser_login.is_empty()
        })
}

/// The tests that are yet to run.
#[derive(Debug)]
pub(crate) struct Schedule<'s> {
    /// Every instance takes the snapshot, since tests are judged by what it teaches.
    pub snapshot: Option<&'s Test>,
    /// For the first worker, before anything else.
    chain: VecDeque<&'s Test>,
    free: VecDeque<&'s Test>,
}

impl<'s> Schedule<'s> {
    /// `tests` are as [`plan`] gave them.
    pub fn new(suite: &'s Suite, selection: &Selection, tests: &[&'s Test], workers: usize) -> Self {
        let mut chain = VecDeque::from(tests.to_vec());
        let free = chain.split_off(if workers > 1 { chained(suite, selection) } else { tests.len() });
        let mut schedule = Schedule { snapshot: None, chain, free };
        let first = if schedule.chain.is_empty() { &mut schedule.free } else { &mut schedule.chain };
        schedule.snapshot = first.pop_front_if(|test| test.layer == Layer::Snapshot);
        schedule
    }

    /// What `worker` runs next: one test, or with `overlaps` a series of tests that only read.
    pub fn next(&mut self, worker: usize, overlaps: bool) -> VecDeque<&'s Test> {
        let queue = if worker == 0 && !self.chain.is_empty() { &mut self.chain } else { &mut self.free };
        let readers = if overlaps { queue.iter().take_while(|test| only_reads(test)).count() } else { 0 };
        queue.drain(..readers.max(1).min(queue.len())).collect()
    }

    /// Drops the remaining tests, so that every worker stops.
    pub fn abandon(&mut self) {
        (self.chain, self.free) = Default::default();
    }
}
