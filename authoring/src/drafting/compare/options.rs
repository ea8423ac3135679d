//! What `compare` is asked for, and what comes of it.

use std::time::Duration;

use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_runtime::Report;
use yardstick_suite::{Shard, glob_matches};

use super::latency::Latency;
use super::sides::FOUND_FOLDER;

/// What to compare, and for how long. With neither limit, it ends after the suite's own tests.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// Globs for the ids of the tests to start from. None means all that `compare` did not write.
    pub only: Vec<String>,
    /// Decides the sequences.
    pub seed: u64,
    /// About how long to take.
    pub time_limit: Option<Duration>,
    /// How many sequences to make, after the suite's own tests.
    pub sequences: Option<usize>,
    /// How many times as long as the legacy app the rewrite may take over an operation.
    pub max_slowdown: Option<f64>,
    /// Start sequences only with this part of the tests and operations.
    pub shard: Option<Shard>,
    /// The chosen tests are known to pass on the rewrite. So it is no error if its seed fails, or if none of them can
    /// be compared.
    pub is_half_built: bool,
}

impl CompareOptions {
    /// Whether sequences may start from the test with this `id`, in one shard or another.
    pub fn starts_from(&self, id: &str) -> bool {
        match self.only.as_slice() {
            _ if id.starts_with(AMPLIFIED_FOLDER) => false,
            // What one run has found does not change the sequences of the next.
            [] => !id.starts_with(FOUND_FOLDER),
            globs => globs.iter().any(|glob| glob_matches(glob, id)),
        }
    }
}

/// What a comparison has found. Nothing is written yet.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Compared {
    /// A result for each probe that was found, and for each test of the suite whose sequences showed nothing.
    pub report: Report,
    /// The path and the text of each probe that was found.
    pub probes: Vec<(String, String)>,
    /// How many sequences both sides ran, and how many steps those had.
    pub sequences: usize,
    /// See [`sequences`](Self::sequences).
    pub steps: usize,
    /// How many sequences were left out, since the legacy app did not repeat itself in them.
    pub unsteady: usize,
    /// How many were left out since they could not clean up after themselves.
    pub untidy: usize,
    /// How many differences did not come again.
    pub unconfirmed: usize,
    /// Each operation that both sides answered alike, the one that has slowed most first.
    pub latencies: Vec<Latency>,
}
