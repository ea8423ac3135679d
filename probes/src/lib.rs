//! The boundaries of HTTP, mail and the console: requests out, and what the app answers, sends or prints.
//!
//! A response's observation is `{status, headers, body}`, with the body parsed by meaning. See [`observe`].

#![warn(missing_docs)]

mod body;
mod client;
mod compression;
mod console;
mod error;
mod form;
mod observation;
mod sinks;

pub use body::{Media, read_body, read_multipart, write_multipart};
pub use client::{Client, ClientSettings, Jar, Outgoing, Response, own_url};
pub use console::{console_text, read_output};
pub use error::ProbeError;
pub use form::{Form, FormField, Page};
pub use observation::observe;
pub use sinks::{Answer, Answers, Incoming, Keys, MAX_MESSAGES, Mail, Message, Opened, Sink};
