//! From traffic to probes: the one pipeline behind the proxy and the importers.
//!
//! Noise is dropped, each request is given to an identity, redirects are folded, and then each value that
//! a request sent is looked for in the responses before it.

mod actors;
mod draft;
mod headers;
mod identities;
mod noise;
mod nouns;
mod payload;
mod pipeline;
mod provenance;
mod redactor;
mod replies;
mod splitting;
mod steps;
mod submission;
mod suspects;
mod traffic;
mod values;

pub use draft::{Draft, file_stem};
pub(crate) use nouns::{is_opaque, is_opaque_key};
pub(crate) use payload::Payload;
pub use pipeline::{NoTraffic, probes};
pub(crate) use redactor::{Redactor, resolve, variable_name};
pub(crate) use traffic::Turn;
pub use traffic::{Exchange, Journey, Setting, Traffic};
