//! Writing a suite's files for its owner, and never over a person's edits.

mod file;

pub use file::{Outcome, WriteError, Written, replace, unused_name, write_draft, write_new};
pub(crate) use file::{append, first_free, is_unedited};

#[allow(deprecated)]
pub use crate::deprecated::{literal, to_yaml};
