//! The boundaries of HTTP, mail and the console: requests out, and what the app answers, sends or prints.
//!
//! A response's observation is `{status, headers, kind, body}`, with the body parsed by meaning. See [`Reader`].

#![warn(missing_docs)]

mod body;
mod client;
mod compression;
mod connections;
mod console;
mod cookies;
mod deprecated;
mod error;
mod form;
mod format_1;
mod habits;
mod headers;
mod observation;
mod own;
mod page;
mod reader;
mod sinks;
mod streaming;
mod submission;
mod tokens;
mod urls;

pub use body::{Media, read_multipart, write_multipart};
pub use client::{Client, ClientSettings, Outgoing, Response, own_url};
pub use console::console_text;
pub use cookies::Jar;
pub use deprecated::*;
pub use error::ProbeError;
pub use form::{Form, FormField, Page};
pub use format_1::{observe, read_body};
pub use habits::Asked;
pub use own::{Marks, Sifted};
pub use page::{PageError, PageOptions, Sifting};
pub use reader::Reader;
pub use sinks::{Answer, Answers, Authority, Incoming, Keys, MAX_MESSAGES, Mail, Message, Opened, Sink};
pub use streaming::{Block, EventStream, Rest, is_keep_alive};
pub use submission::Submission;
