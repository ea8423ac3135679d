//! Gating a migration: the ratchet, accepted differences, weakening, evidence, and the agent loop.

#![allow(clippy::unwrap_used)]

mod accepted;
mod cut_over;
mod drive;
mod drive_gaps;
mod evidence;
mod figures;
mod first_day;
mod intended;
mod kept;
mod library;
mod mutation;
mod planted;
mod project;
mod ratchet;
mod repositories;
mod scale;
#[path = "../support/mod.rs"]
mod support;
mod weakening;
