//! Starts or reaches a target, runs steps, and yields observations and events.
//!
//! There is one [`Runner`], with one [`Hook`]. [`replay_suite`] judges what it yields against goldens; recording
//! infers goldens from the same thing. Nothing here prints, guesses, or writes to the target's database.

#![warn(missing_docs)]

mod added_headers;
mod binding;
mod boundaries;
mod calls;
mod causes;
mod clock;
mod context;
mod cut_over;
mod deprecated;
mod fail_fast;
mod fill;
mod goldens;
mod instance;
mod intended;
mod intercept;
mod judge;
mod layout;
mod login;
mod moved_clock;
mod moved_session;
mod notes;
mod observer;
mod pacing;
mod per_actor;
mod playback;
mod process;
mod replay;
mod result;
mod run;
mod runner;
mod schedule;
mod schema;
mod secrets;
mod session;
mod staging;
mod step;
mod target;
mod totp;
mod transcript;
mod worker;

pub use boundaries::browser::{KeptBrowser, doctor};
pub use boundaries::grpc::GRPC_METHOD;
pub use boundaries::sinks::Unawaited;
pub use boundaries::stores::{Change, StoreWatch};
pub use cut_over::CutOver;
pub use deprecated::*;
pub use fail_fast::FailFast;
pub use instance::Instance;
pub use intended::{INTENDED_FILE, Intended, IntendedDifference};
pub use intercept::{Hook, Intercept, Study, proceed};
pub use judge::{Judge, Judged};
pub use notes::Note;
pub use observer::{Event, Observer, Reviewer};
pub use process::{KEY_VARIABLE, Process};
pub use replay::{ReplayOptions, Review, RewriteOptions, replay_suite};
pub use result::{Artifact, Blocker, Finding, Report, TestResult, Verdict};
pub use run::{Exchange, Failure, Sent, StepRun, TestRun};
pub use runner::{RunError, Runner};
pub use schedule::plan;
pub use schema::{SCHEMA_FILE, recorded_schema};
pub use secrets::{Secrets, is_secret_name};
pub use session::{SeedError, SendError, Session};
pub use target::{Target, TargetError, TargetOptions};
pub use transcript::Transcribed;
pub use worker::no_golden;
