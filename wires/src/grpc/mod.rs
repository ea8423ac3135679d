//! gRPC calls whose messages are given and taken in their JSON form.

#[cfg(not(feature = "grpc"))]
mod absent;
#[cfg(feature = "grpc")]
mod client;
#[cfg(feature = "grpc")]
mod messages;
#[cfg(feature = "grpc")]
mod protos;
#[cfg(feature = "grpc")]
mod reflection;
#[cfg(feature = "grpc")]
mod transport;

use std::path::PathBuf;

#[cfg(not(feature = "grpc"))]
pub use absent::{Call, Client, method_names};
#[cfg(feature = "grpc")]
pub use client::{Call, Client, method_names};
use serde_json::Value;
use url::Url;

/// Whether this build has gRPC. If not, every call says so.
pub const IS_BUILT: bool = cfg!(feature = "grpc");

/// The names and values of metadata. Names are in lower case, and the value of a `-bin` name is in base64.
pub type Metadata = Vec<(String, String)>;

/// What a [`Client`] is made with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The server's address. `https` asks for TLS.
    pub url: Url,
    /// The most bytes in one message.
    pub max_size: usize,
    /// Further certificate authorities, in PEM.
    pub authorities: Option<Vec<u8>>,
    /// `.proto` files, or folders of them. With none, the server is asked by reflection.
    pub protos: Vec<PathBuf>,
    /// The folders in which imports are looked for.
    pub includes: Vec<PathBuf>,
}

impl Settings {
    /// Those of a server that is asked by reflection.
    pub fn new(url: Url, max_size: usize) -> Self {
        Settings { url, max_size, authorities: None, protos: vec![], includes: vec![] }
    }
}

/// One method of a service.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Method {
    /// Its whole name, such as `shop.Orders/Create`.
    pub name: String,
    /// The client may send several messages.
    pub takes_a_stream: bool,
    /// The server may send several messages.
    pub gives_a_stream: bool,
}

/// What the server sends during a call.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// Its headers or its trailers, without those of the protocol.
    Metadata(Metadata),
    /// One message.
    Message(Value),
    /// The end of the call.
    End(Status),
}

/// How a call ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Status {
    /// The code's name, such as `NOT_FOUND`.
    pub code: &'static str,
    /// What the server says about it.
    pub message: String,
    /// Each detail, with its `@type`.
    pub details: Vec<Value>,
}

/// The name of each status code in order, with the HTTP status that means the same.
const CODES: [(&str, u16); 17] = [
    ("OK", 200),
    ("CANCELLED", 499),
    ("UNKNOWN", 500),
    ("INVALID_ARGUMENT", 400),
    ("DEADLINE_EXCEEDED", 504),
    ("NOT_FOUND", 404),
    ("ALREADY_EXISTS", 409),
    ("PERMISSION_DENIED", 403),
    ("RESOURCE_EXHAUSTED", 429),
    ("FAILED_PRECONDITION", 400),
    ("ABORTED", 409),
    ("OUT_OF_RANGE", 400),
    ("UNIMPLEMENTED", 501),
    ("INTERNAL", 500),
    ("UNAVAILABLE", 503),
    ("DATA_LOSS", 500),
    ("UNAUTHENTICATED", 401),
];

/// The HTTP status that means the same as the status code with this name.
pub fn http_status(code: &str) -> Option<u16> {
    CODES.iter().find(|(name, _)| *name == code).map(|(_, status)| *status)
}
