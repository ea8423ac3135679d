//! What is known of the past: the git repository, and the results that earlier runs stored.
//!
//! This crate reads and writes. The verdicts on what it reads are in `yardstick-guards`.

#![warn(missing_docs)]

mod accepted;
mod files;
mod git;
mod kept;
mod last_run;
mod mutated;
mod mutation_results;
mod progress;
mod proof;
mod recorded_from;
mod row_names;
mod signature;
mod stand_ins;
mod stored_path;
mod uncommittable;
mod weight;

pub use accepted::AcceptedDifference;
pub use files::write_whole;
pub use git::{GitError, Repository, revision};
pub use kept::{InferAccepted, KEPT_BYTES, KeptValues};
pub use last_run::{Group, LastDifference, LastRun, LastTest, RunDetails};
pub use mutated::{Mutated, MutatedTest, Unrun};
pub use mutation_results::{MutationResults, PROOF_FILE};
pub use progress::{Matched, StepProgress, TestProgress, step_name};
pub use proof::{Excused, ExcusedByTest, Proof, Score, Survivor};
pub use recorded_from::{RECORDED_FROM_FILE, ReplayedTarget, recorded_from};
pub use row_names::with_row_names;
pub use signature::{signature, steady};
pub use stored_path::{StoredKind, StoredPath};
pub use weight::Weight;
