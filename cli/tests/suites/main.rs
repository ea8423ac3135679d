//! What a suite's files can say, and what is said of their mistakes.

#![allow(clippy::unwrap_used)]

mod binds;
mod cleanups;
mod files;
mod identities;
mod mistakes;
mod requests;
mod rules;
#[path = "../support/mod.rs"]
mod support;
mod walks;
