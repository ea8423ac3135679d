//! Drafting a suite from the inventories, by trying guesses on a disposable instance.

mod catalog;
mod composer;
mod drafts;
mod endpoint;
mod error;
mod exclusions;
mod explorer;
mod exploring;
mod files;
mod guess;
mod hints;
mod journeys;
mod masking;
mod probe_draft;
mod read_back;
mod recheck;
mod relations;
mod requests;
mod resource;
mod risk;
mod run;
mod samples;
mod scenario;
mod search;
mod spec;
mod stage;
mod styles;
mod tracking;
mod uncovered;

pub use drafts::{Drafts, GAPS_FILE};
pub use error::GenerateError;
pub use exclusions::without_drafted_exclusions;
pub use exploring::explore;
pub use hints::{HINTS_FILE, Hints};
pub use run::probes;
pub use stage::Stage;
