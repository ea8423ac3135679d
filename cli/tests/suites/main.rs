//! What a suite's files can say, and what is said of their mistakes.

#![allow(clippy::unwrap_used)]

mod binds;
mod cleanups;
mod console;
mod files;
mod identities;
mod mail;
mod mistakes;
mod one_time;
mod requests;
mod rules;
mod session;
mod staging;
#[path = "../support/mod.rs"]
mod support;
mod vocabulary;
mod walks;
mod webhooks;
