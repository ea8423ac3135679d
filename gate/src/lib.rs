//! The gate as a library: replay a suite, or merge its shards, and get the verdict of every guard.
//!
//! A [`Gate`] gives one [`Outcome`](yardstick_reports::Outcome), which has the exit code and is serialised as
//! the JSON report. An [`Observer`](yardstick_runtime::Observer) can follow the run. Nothing here prints or
//! infers a pattern.

#![warn(missing_docs)]

mod accepting;
mod comparison;
mod error;
mod evidence;
mod judging;
mod merge;
mod priority;
mod proposal;
mod repeat;
mod replay;

pub use accepting::{Accepting, Choice, Refusal};
pub use error::GateError;
pub use evidence::PendingEvidence;
pub use judging::Gate;
pub use proposal::Proposal;
pub use repeat::Repeated;
