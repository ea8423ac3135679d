//! Comparing the legacy app with its rewrite, on sequences that no test holds.
//!
//! `amplify` supplies the sequences. They run in batches on both `sides`, where two quick passes on the legacy app
//! stand in for goldens. The suite's `allowances` apply. Each new `cause` of a difference is tried alone and cut down
//! (`shrink`). What is left is recorded in earnest and replayed once more (`confirm`), and only then counts. The
//! batches also give each operation's `latency`.

mod allowances;
mod cause;
mod confirm;
mod latency;
mod options;
mod run;
mod search;
mod shrink;
mod sides;

pub(super) use allowances::Allowances;
pub use latency::Latency;
pub use options::{CompareOptions, Compared};
pub use run::compare;
