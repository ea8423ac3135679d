//! What travels between yardstick and an app: encodings, headers, bodies and limits.

#![allow(clippy::unwrap_used)]

mod aspects;
mod bodies;
mod connections;
mod cookies;
mod documents;
mod encodings;
mod headers;
mod jar;
mod layout;
mod limits;
mod pages;
mod protocols;
mod reaching;
mod secrets;
mod submit;
#[path = "../support/mod.rs"]
mod support;
mod unpacking;
