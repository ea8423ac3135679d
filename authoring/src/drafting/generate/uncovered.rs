//! The operations and journeys that may prove a feature which no test covers.

use serde_json::{Map, Value, json};
use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_suite::Suite;

use crate::drafting::related::{Index, text_of, uncovered};

/// The most operations, and the most journeys, that one feature is given.
const MAX_RELATED: usize = 5;

/// For each uncovered feature, the operations and journeys that share its rarest words.
pub(super) fn related(suite: &Suite, inventory: &Inventory) -> Map<String, Value> {
    let vocabulary = &suite.vocabulary();
    let lists = [Kind::Operation, Kind::Journey].map(|kind| {
        let items = inventory.list(kind).into_iter().flat_map(|list| &list.items);
        (kind, Index::new(vocabulary, items.map(|item| (item.id.as_str(), text_of(item)))))
    });
    let related = |feature: &Item| {
        let best = lists.iter().map(|(kind, index)| (kind, index.closest(&text_of(feature), MAX_RELATED)));
        let related = best.filter(|(_, ids)| !ids.is_empty()).map(|(kind, ids)| (kind.plural(), json!(ids)));
        (feature.id.clone(), related.collect())
    };
    uncovered(suite, inventory, Kind::Feature).into_iter().map(related).collect()
}
