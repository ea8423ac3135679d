//! All that makes a suite: recording, inference, calibration, discovery and imports.
//!
//! This is the only crate that guesses, and the only one that writes to a store. Nothing that a replay
//! runs depends on it.

pub mod colour;
mod continuity;
mod draft;
mod drafting;
mod echo;
mod explain;
mod infer;
mod install_ids;
mod pass;
mod pins;
mod record;
mod tables;
mod traffic;
mod typed_ids;
mod unawaited;
mod warnings;
mod writing;

pub use drafting::{capture, discover, emit, exchanges, features, generate, import};
pub use explain::{Explanation, explain};
pub use pins::pins;
pub use record::{Progress, RecordError, RecordOptions, Recording, record};
pub use tables::StoreUse;
pub use writing::Change;
