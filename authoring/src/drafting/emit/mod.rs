//! Writing a suite's files for its owner: as a person would write them, and never over a person's edits.

mod file;

pub use file::{Outcome, WriteError, Written, replace, unused_name, write_draft, write_new};
pub(crate) use file::{first_free, is_unedited};
pub use yardstick_suite::to_yaml;

/// `text` as a suite must spell it for nothing in it to be taken for a reference.
pub fn literal(text: &str) -> String {
    yardstick_suite::spec::Template::literal(text).as_source().to_owned()
}
