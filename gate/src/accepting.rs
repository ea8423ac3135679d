//! Accepting the differences of the last run.

use std::io;

use yardstick_guards::Accepted;
use yardstick_history::{InferAccepted, LastDifference, LastRun};
use yardstick_suite::Suite;

use crate::GateError;

/// The last run and the suite's accepted differences, which change together.
#[derive(Debug)]
pub struct Accepting<'s> {
    suite: &'s Suite,
    last: LastRun,
    accepted: Accepted,
}

/// A chosen difference that could not be accepted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The difference.
    pub difference: LastDifference,
    /// The run's values for its test are missing or out of date, so another replay may help.
    pub needs_replay: bool,
}

impl<'s> Accepting<'s> {
    /// Reads the last run, and has `infer` find the accepted value of each difference from what the run kept.
    pub fn open(suite: &'s Suite, infer: InferAccepted) -> Result<Self, GateError> {
        let mut last = LastRun::load(suite).ok_or(GateError::NoReplay)?;
        let accepted = Accepted::load(&suite.root)?;
        last.infer_accepted(suite, infer);
        Ok(Accepting { suite, last, accepted })
    }

    /// The last run, without the differences that have been accepted since.
    pub fn last(&self) -> &LastRun {
        &self.last
    }

    /// Accepts each difference for which `is_chosen` holds, given its test's id. Gives how many were accepted,
    /// and those that could not be.
    pub fn accept(
        &mut self,
        reason: &str,
        is_chosen: impl Fn(&str, &LastDifference) -> bool,
    ) -> io::Result<(usize, Vec<Refusal>)> {
        let mut refusals = Vec::new();
        for test in &self.last.tests {
            let refused = test.differences.iter().filter(|it| it.pin.is_none() && is_chosen(&test.id, it));
            let needs_replay = self.last.values().lacks(&test.id);
            refusals
                .extend(refused.map(|difference| Refusal { difference: difference.clone(), needs_replay }));
        }
        let mut entries = Vec::new();
        for test in &mut self.last.tests {
            let taken = test.differences.extract_if(.., |it| it.pin.is_some() && is_chosen(&test.id, it));
            entries.extend(taken.filter_map(|difference| difference.pin));
        }
        let count = entries.len();
        if count > 0 {
            // An entry whose value no longer holds gives way to the new one at its place.
            let replaced: Vec<_> =
                self.last.stale.extract_if(.., |old| entries.iter().any(|new| new.is_at(old))).collect();
            self.accepted.add(reason.trim(), entries, &replaced);
            self.save()?;
        }
        Ok((count, refusals))
    }

    /// Removes the entries that the last run found stale, and gives their number.
    pub fn prune(&mut self) -> io::Result<usize> {
        let stale = std::mem::take(&mut self.last.stale);
        if !stale.is_empty() {
            self.accepted.remove(&stale);
            self.save()?;
        }
        Ok(stale.len())
    }

    fn save(&self) -> io::Result<()> {
        self.accepted.write(&self.suite.root)?;
        self.last.save(self.suite)
    }
}
