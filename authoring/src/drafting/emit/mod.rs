//! Writing a suite's files for its owner: as a person would write them, and never over a person's edits.

mod file;
mod yaml;

pub use file::{Outcome, WriteError, Written, replace, unused_name, write_draft, write_new};
pub(crate) use file::{first_free, is_unedited};
pub use yaml::{literal, to_yaml};
