//! Finding what an app offers: its operations, from a description or its source, and its pages.

mod crawl;
mod description;
mod found;
mod introspection;
mod links;
mod openapi;
mod routes;
mod source;
mod visit;

pub use crawl::{CrawlOptions, crawl};
pub use description::{operations, proto_operations};
pub use found::Found;
pub(crate) use links::{is_safe as is_safe_link, may_choose};
pub use openapi::{Operation, Spec, document};
pub(crate) use source::PARAMETERS;
pub use source::{Extractor, scan};
pub use visit::Visit;
