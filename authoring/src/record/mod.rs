//! Recording: running the suite on the legacy app, experimenting on it, and writing the goldens.
//!
//! [`run`] has the stages in order. Each adds passes, from which [`draft`] infers goldens, until every pass
//! matches them.

mod calendar;
mod calibration;
mod captured;
pub mod colour;
mod continuity;
mod draft;
mod echo;
mod explain;
mod first_pass;
mod install_ids;
mod lanes;
mod layouts;
mod lock;
mod options;
mod outage;
mod pass;
mod passes;
mod pins;
mod reasons;
mod recorder;
mod recording;
mod remarks;
mod reordering;
mod run;
mod sketch;
mod staging;
mod stores;
mod tables;
mod ticks;
mod traffic;
mod typed_ids;
mod unawaited;
mod unchecked;
mod warnings;
mod writing;

pub(crate) use captured::CapturedStatuses;
pub use explain::{Explanation, explain};
pub use lock::WriteLock;
pub use options::{Experiment, Progress, RecordError, RecordOptions, RecordPlan};
pub(crate) use pass::TICK;
pub use pins::pins;
pub use recording::Recording;
pub use run::{record, record_with};
pub(crate) use sketch::sketch;
pub(crate) use stores::{colour_stores, watch_stores};
pub use tables::StoreUse;
pub use writing::Change;
