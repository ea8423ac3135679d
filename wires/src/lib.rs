//! Clients for gRPC, WebSockets and message queues. They know nothing of suites, and give plain values.
//!
//! The features `grpc`, `amqp` and `redis` each add one protocol. Without one, its types are still there, and say
//! that it is missing when they are used.

#![warn(missing_docs)]

mod error;
pub mod grpc;
pub mod queues;
pub mod websocket;

pub use error::WireError;

/// A connection, with or without TLS.
trait Stream: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin {}

impl<T: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin> Stream for T {}
