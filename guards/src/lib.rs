//! Verdicts on a suite and its results. A guard fails a run whose behaviour matched.

#![warn(missing_docs)]

mod accepted;
mod account;
mod coverage;
mod deprecated;
mod evidence;
#[cfg(test)]
mod fixture;
mod guesses;
mod held_steps;
mod leaks;
mod pin;
mod proof;
mod ratchet;
mod seal;
mod trend;
mod violation;
mod weakening;
mod witness;

pub use accepted::{ACCEPTED_FILE, Acceptance, Accepted, AcceptedFilter};
pub use account::Account;
pub use coverage::{TrafficReader, false_denials, gaps};
pub use deprecated::*;
pub use evidence::{Rewrite, RunEvidence};
pub use guesses::{guesses, too_many_guesses};
pub use held_steps::HeldSteps;
pub use leaks::{Leak, LeakGuard, LeakKind};
pub use pin::{suite_digest, unpinned};
pub use proof::{Proofs, weak_tests};
pub use ratchet::{RATCHET_FILE, Ratchet, RatchetStanding};
pub use seal::{is_sealed, seal};
pub use trend::{TrendPoint, trend};
pub use violation::Violation;
pub use weakening::{WeakeningError, weakenings};
pub use witness::Witnesses;
