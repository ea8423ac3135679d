//! What travels between yardstick and an app: encodings, headers, bodies and limits.

#![allow(clippy::unwrap_used)]

mod bodies;
mod encodings;
mod headers;
mod limits;
mod pages;
mod reaching;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
