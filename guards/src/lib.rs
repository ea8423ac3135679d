//! Verdicts on a suite and its results. A guard fails a run whose behaviour matched.

mod accepted;
mod account;
mod coverage;
mod evidence;
mod files;
mod git;
mod last_run;
mod leaks;
mod mutated;
mod proof;
mod ratchet;
mod signature;
mod violation;
mod weakening;
mod witness;

pub use accepted::{ACCEPTED_FILE, Acceptance, Accepted, Pardons, Pin};
pub use account::Account;
pub use coverage::{TrafficReader, false_denials, gaps};
pub use evidence::{Rewrite, RunEvidence, revision, seal, suite_digest, unpinned};
pub use files::write_whole;
pub use git::{GitError, Repository};
pub use last_run::{Group, LastDifference, LastRun, LastTest};
pub use leaks::{Leak, LeakGuard, LeakKind};
pub use mutated::{Mutated, MutatedTest, Unrun};
pub use proof::{PROOF_FILE, Proof, Proofs, Score, Survivor, weak_tests};
pub use ratchet::{RATCHET_FILE, Ratchet, RatchetStanding};
pub use signature::{signature, steady};
pub use violation::Violation;
pub use weakening::{WeakeningError, weakenings};
pub use witness::Witnesses;
