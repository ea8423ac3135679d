//! Excluding what no draft reaches, so that the first gate can be green. The inventory says so in the open.

use std::path::Path;

use serde_json::{Map, Value};
use yardstick_inventory::{Exclusion, Inventory, Kind, Listing};

use super::{Drafts, GAPS_FILE, GenerateError};
use crate::drafting::emit::replace;

/// The start of the reason of each exclusion that `generate` wrote, and may replace.
const MARK: &str = "not generated: ";

fn is_drafted(exclusion: &Exclusion) -> bool {
    exclusion.reason.starts_with(MARK)
}

/// The inventories as their owner wrote them, so that what an earlier run missed is tried again.
pub fn without_drafted_exclusions(mut inventory: Inventory) -> Inventory {
    inventory.lists.iter_mut().for_each(|list| list.exclusions.retain(|it| !is_drafted(it)));
    inventory
}

impl Drafts {
    /// Renews the drafted exclusions, or with `keep_gaps` only removes them. Gives each file that has
    /// some, with how many items they hold.
    pub fn exclude(&self, root: &Path, keep_gaps: bool) -> Result<Vec<(&'static str, usize)>, GenerateError> {
        let parts: [(Kind, &str, &Map<String, Value>); 3] = [
            (Kind::Operation, "no guess reached it", &self.gaps),
            (Kind::Operation, "it is risky or unstable", &self.left_out),
            (Kind::Journey, "no test opens its page", &self.unopened),
        ];
        let mut counts = Vec::new();
        for kind in [Kind::Operation, Kind::Journey] {
            let listing = Listing::open(root, kind).map_err(GenerateError::Invalid)?;
            let owned = without_drafted_exclusions(Inventory { lists: vec![listing.list.clone()] });
            let list = &owned.lists[0];
            let open = list.items.iter().filter(|item| list.excuse(item).is_none() && item.partial.is_none());
            let open = open.filter(|item| !self.tested.contains(&item.id));
            let entry = |(_, why, ids): &(Kind, &str, &Map<String, Value>)| {
                let ids = open.clone().map(|item| item.id.as_str()).filter(|id| ids.contains_key(*id));
                (format!("{MARK}{why}; {GAPS_FILE} says why"), ids.collect::<Vec<_>>())
            };
            let wanted = parts.iter().filter(|part| part.0 == kind && !keep_gaps);
            let new: Vec<_> = wanted.map(entry).filter(|(_, ids)| !ids.is_empty()).collect();
            if new.is_empty() && !listing.list.exclusions.iter().any(is_drafted) {
                continue;
            }
            let text = listing.exclude(is_drafted, &new).map_err(GenerateError::Invalid)?;
            replace(&root.join(kind.file()), text.as_bytes())?;
            let count = new.iter().map(|(_, ids)| ids.len()).sum();
            counts.extend((count > 0).then_some((kind.file(), count)));
        }
        Ok(counts)
    }
}
