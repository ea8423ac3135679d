//! Work cards, and the loop that hands them to a coding agent.
//!
//! The agent only ever changes files. Whether that was progress is decided here, by a replay, the
//! ratchet and the weakening check.

#![warn(missing_docs)]

mod agent;
mod card;
mod driver;
mod gaps;
mod journal;
mod work;
mod worktree;

pub use card::{challenge_card, code_card, gap_card, work_card};
pub use driver::{DriveError, DriveOptions, EVIDENCE_FILE, Gate, drive};
pub use gaps::{Filled, Gap, Legacy, fill_gaps};
pub use journal::Journal;
pub use work::Work;
