//! Ending a replay at its first failure.

use std::collections::{BTreeSet, HashMap};

use yardstick_suite::{Layer, Test};

use crate::{TestResult, Verdict};

/// Which failure ends a replay, and which tests run first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FailFast {
    /// The ids of the tests to run before the others, as far as file order allows.
    pub first: Vec<String>,
    /// With this, only the failure of one of these tests ends the run.
    pub decisive: Option<BTreeSet<String>>,
}

impl FailFast {
    fn is_decisive(&self, id: &str) -> bool {
        self.decisive.as_ref().is_none_or(|ids| ids.contains(id))
    }

    pub(crate) fn is_ended_by(&self, result: &TestResult) -> bool {
        matches!(result.verdict, Verdict::Differs | Verdict::Blocked) && self.is_decisive(&result.id)
    }

    /// Sorts `tests`, which pass in any order.
    pub(crate) fn sort(&self, tests: &mut [&Test]) {
        let places: HashMap<_, _> = self.first.iter().enumerate().rev().map(|(at, id)| (id, at)).collect();
        tests.sort_by_cached_key(|test| {
            let place = places.get(&test.id).copied().unwrap_or(usize::MAX);
            (test.layer != Layer::Snapshot, !self.is_decisive(&test.id), place)
        });
    }
}
