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
mod proof;
mod signature;
mod stand_ins;
mod stored_path;

pub use accepted::AcceptedDifference;
pub use files::write_whole;
pub use git::{GitError, Repository, revision};
pub use kept::{InferAccepted, KEPT_BYTES, KeptValues};
pub use last_run::{Group, LastDifference, LastRun, LastTest};
pub use mutated::{Mutated, MutatedTest, Unrun};
pub use mutation_results::{MutationResults, PROOF_FILE};
pub use proof::{Excused, ExcusedByTest, Proof, Score, Survivor};
pub use signature::{signature, steady};
pub use stored_path::{StoredKind, StoredPath};
