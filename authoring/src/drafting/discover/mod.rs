//! Finding what an app offers: its operations, from a description or its source, and its pages.

mod crawl;
mod introspection;
mod links;
mod openapi;
mod routes;
mod session;
mod source;

use std::collections::HashSet;

use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError};

pub use crawl::{CrawlOptions, crawl};
pub use openapi::{Operation, Spec, document};
pub use session::Visit;
pub(crate) use session::text_of;
pub use source::{Extractor, scan};

/// What a search turned up.
#[derive(Debug, Default)]
pub struct Found {
    pub items: Vec<Item>,
    /// What was skipped, and why.
    pub warnings: Vec<String>,
}

impl Found {
    fn new(mut items: Vec<Item>, warnings: Vec<String>) -> Found {
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.id.clone()));
        Found { items, warnings }
    }
}

/// The operations in `text`, whichever sort of description it is, and whether that is a spec that tests
/// could be made from. `name` is for errors; `file` is where references to other files start from.
pub fn operations(
    name: &str,
    text: &str,
    file: Option<&std::path::Path>,
) -> Result<(Found, bool), SuiteError> {
    let parsed = document(name, text);
    if let Ok(document) = &parsed {
        if Spec::is_one(document) {
            return Ok((Spec::new(document.clone(), file).found(), true));
        } else if let Some(items) = introspection::operations(document) {
            return Ok((Found::new(items, vec![]), true));
        }
    }
    let items = parsed.as_ref().ok().and_then(routes::from_json).unwrap_or_else(|| routes::from_text(text));
    let is_structured = text.trim_start().starts_with(['{', '[']) || text.contains("paths:");
    match parsed {
        _ if !items.is_empty() => Ok((Found::new(items, vec![]), false)),
        Err(error) if is_structured => Err(error),
        _ => Err(Location::file(name).error("this lists no operations").help(
            "give Swagger 2, OpenAPI 3, the result of a GraphQL introspection, or what `rails routes`, \
             `artisan route:list` or `flask routes` prints",
        )),
    }
}
