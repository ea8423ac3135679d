//! All that makes a suite: recording, inference, calibration, discovery and imports.
//!
//! This is the only crate that guesses, and the only one that writes to a store. Nothing that a replay
//! runs depends on it.
//!
//! It has three rooms, each of which imports only from those after it: `drafting` writes tests, `record`
//! runs them and writes goldens, and `infer` makes patterns of what they observed.

#![warn(missing_docs)]

mod deprecated;
mod drafting;
mod infer;
mod record;

pub use drafting::{
    amplify, capture, compare, convert, discover, emit, exchanges, features, generate, import, reach, shadow,
};
pub use record::{
    Change, Experiment, Explanation, Progress, RecordError, RecordOptions, RecordPlan, Recording, StoreUse,
    WriteLock, colour, explain, pins, record, record_with,
};
