//! What the suite's own tests reach already, and so needs neither a draft nor an exclusion.

use std::collections::BTreeSet;

use yardstick_inventory::{AMPLIFIED_FOLDER, Coverage, Inventory, Traffic};
use yardstick_suite::Suite;

use super::files::{SEED_FILE, is_generated, is_users};

/// The items of `inventory` that a recorded test reaches which neither `generate` nor `amplify` wrote.
pub(super) fn tested_by_others(suite: &Suite, inventory: &Inventory) -> BTreeSet<String> {
    let is_drafted = |id: &String| match id.as_str() {
        "seed" | "snapshot" => !is_users(&suite.root.join(SEED_FILE)),
        _ => is_generated(id) || id.starts_with(AMPLIFIED_FOLDER),
    };
    let coverage = Coverage::measure(suite, inventory, &Traffic::load(suite).unwrap_or_default());
    let entries = coverage.sections.into_iter().flat_map(|section| section.entries);
    entries.filter(|entry| !entry.tests.iter().all(is_drafted)).map(|entry| entry.item.id).collect()
}
