//! How much of the legacy app's code a run of the suite has reached, by the reports of a coverage tool.

mod formats;
mod measure;
mod source_file;
mod unreached;

pub use measure::{Reach, ReachError, Share};
pub use unreached::Unreached;
