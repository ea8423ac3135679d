//! Writes a suite's flows as a Playwright Test project, which runs without yardstick.
//!
//! The helpers that every project gets are the TypeScript files under `project/`. This crate writes the rest: the
//! settings, the identities, the seed, and a test for each flow.

#![warn(missing_docs)]

mod browser;
mod expected;
mod folder;
mod js;
mod project;
mod request;
mod scope;
mod steps;

pub use folder::FolderError;
pub use project::{ExportedTest, Project};
pub use steps::Omission;
