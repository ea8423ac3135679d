//! The HTTP boundary: requests out, observations back.
//!
//! An observation is `{status, headers, body}`, with the body parsed by meaning. See [`observe`].

mod body;
mod client;
mod compression;
mod error;
mod form;
mod observation;

pub use body::{Media, read_body, write_multipart};
pub use client::{Client, ClientSettings, Jar, Outgoing, Response};
pub use error::ProbeError;
pub use form::{Form, FormField, Page};
pub use observation::observe;
