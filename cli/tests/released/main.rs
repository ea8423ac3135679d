//! What was written against the first release keeps working: programs, scripts and stored files.

#[path = "../support/mod.rs"]
mod support;

mod exports;
