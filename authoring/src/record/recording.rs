//! What a recording comes to.

use std::collections::BTreeMap;

use yardstick_golden::{Evidence, Golden};
use yardstick_guards::Violation;
use yardstick_runtime::{TestResult, TestRun};

use super::reasons::Reasons;
use super::tables::StoreUse;

/// A recording that is ready to be written.
#[derive(Debug)]
pub struct Recording {
    /// In file order.
    pub goldens: Vec<Golden>,
    /// Its calibration level.
    pub evidence: Evidence,
    /// Whether a further pass, in another order, matched the goldens.
    pub replayed: bool,
    /// What may trouble a later replay.
    pub warnings: Vec<String>,
    /// By the store's name.
    pub stores: BTreeMap<String, StoreUse>,
    /// What each test did in the first pass, by its id.
    pub runs: BTreeMap<String, TestRun>,
    /// By test id.
    pub(super) reasons: BTreeMap<String, Reasons>,
    pub(super) left_out: Vec<TestResult>,
    /// The leaks that an impatient plan went on past.
    pub(crate) violations: Vec<Violation>,
    pub(super) moved_the_clock: bool,
}

impl Recording {
    /// The tests that failed or were unstable, and have no new golden. Only a plan that keeps going leaves any.
    pub fn left_out(&self) -> &[TestResult] {
        &self.left_out
    }

    /// Whether a pass ran with the target's clock on another day.
    pub fn moved_the_clock(&self) -> bool {
        self.moved_the_clock
    }
}
