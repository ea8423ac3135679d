//! Gating a migration: the ratchet, accepted differences, weakening, evidence, and the agent loop.

#![allow(clippy::unwrap_used)]

mod accepted;
mod drive;
mod drive_gaps;
mod evidence;
mod figures;
mod kept;
mod library;
mod mutation;
mod planted;
mod project;
mod ratchet;
mod scale;
#[path = "../support/mod.rs"]
mod support;
mod weakening;
