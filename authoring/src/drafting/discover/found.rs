//! The result of a search for operations, pages or features.

use std::collections::HashSet;

use yardstick_inventory::Item;

/// The items that a search found.
#[derive(Debug, Default)]
pub struct Found {
    /// The operations, pages or features, each id once.
    pub items: Vec<Item>,
    /// What was skipped, and why.
    pub warnings: Vec<String>,
}

impl Found {
    /// Keeps the first item of each id.
    pub(super) fn new(mut items: Vec<Item>, warnings: Vec<String>) -> Found {
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.id.clone()));
        Found { items, warnings }
    }
}
