//! gRPC, streams, queues, files and TLS, against servers and libraries that others wrote.

#![allow(clippy::unwrap_used)]

mod files;
mod grpc;
mod mistakes;
mod queues;
mod rig;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod tls;
