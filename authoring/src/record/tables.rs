//! Which tables a pass changes. One that no test changes or reads points to a feature that nobody listed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_golden::digest;
use yardstick_runtime::Instance;
use yardstick_stores::{Schema, Store};

/// The most tables that a warning names.
const SHOWN: usize = 10;

/// One store, as it was before the seed.
#[derive(Debug)]
struct Watched {
    store: Store,
    schema: Schema,
    /// For each table that has not changed yet, its row count and a digest of its rows.
    unchanged: BTreeMap<String, (u64, Option<String>)>,
    /// The tables that the store's user may not read.
    unreadable: BTreeSet<String>,
    /// The tables that the schema leaves out.
    off_the_path: Vec<String>,
}

/// Watches each store that can be read.
#[derive(Debug, Default)]
pub(crate) struct TableWatch(BTreeMap<String, Watched>);

/// A store's schema, and the tables that the seed or a test changed.
#[derive(Clone, Debug)]
pub struct StoreUse {
    /// As it was before the seed.
    pub schema: Schema,
    /// The tables' names.
    pub changed: BTreeSet<String>,
}

async fn content(store: &mut Store, table: &str) -> Option<String> {
    Some(digest(Value::from(store.table(table).await.ok()?.rows).to_string()))
}

/// The first few of `tables` in words. `None` if there are none.
fn listed<'t>(tables: impl IntoIterator<Item = &'t String>) -> Option<String> {
    let all: Vec<_> = tables.into_iter().map(|table| format!("`{table}`")).collect();
    match all.len() {
        0 => None,
        1..=SHOWN => Some(all.join(", ")),
        count => Some(format!("{} and {} more", all[..SHOWN].join(", "), count - SHOWN)),
    }
}

impl TableWatch {
    pub async fn start(instance: &Instance) -> TableWatch {
        let mut watch = TableWatch::default();
        for (name, url) in &instance.stores {
            if let Ok(url) = url
                && let Ok(mut store) = Store::open(url).await
                && let Ok(schema) = store.schema().await
            {
                let mut unchanged = BTreeMap::new();
                for (table, count) in store.readable_counts(schema.tables.keys()).await.unwrap_or_default() {
                    let rows = if count == 0 { None } else { content(&mut store, &table).await };
                    unchanged.insert(table, (count, rows));
                }
                let unreadable =
                    schema.tables.keys().filter(|table| !unchanged.contains_key(*table)).cloned().collect();
                let off_the_path = store.tables_off_the_path().await.unwrap_or_default();
                watch.0.insert(name.clone(), Watched { store, schema, unchanged, unreadable, off_the_path });
            }
        }
        watch
    }

    /// A warning for each store that has tables which cannot be watched.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, Watched { unreadable, off_the_path, .. }) in &self.0 {
            if let Some(tables) = listed(unreadable) {
                warnings.push(format!(
                    "the store `{name}` does not let its user read all of {tables}, so changes there are not seen; \
                     grant SELECT, and BYPASSRLS for row-level security"
                ));
            }
            if let Some(tables) = listed(off_the_path) {
                warnings.push(format!(
                    "the store `{name}` has {tables} off its search path, where neither schema nor changes are \
                     seen; set `search_path` for its user, or in its URL's `options`"
                ));
            }
        }
        warnings
    }

    /// Notes the tables that have gained or lost rows. Call it before a clean-up takes them away again.
    pub async fn look(&mut self) {
        for Watched { store, unchanged, .. } in self.0.values_mut() {
            let now = store.readable_counts(unchanged.keys()).await.unwrap_or_default();
            unchanged.retain(|table, (count, _)| now.get(table).is_none_or(|now| now == count));
        }
    }

    /// What became of each store, by its name.
    pub async fn finish(self) -> BTreeMap<String, StoreUse> {
        let mut uses = BTreeMap::new();
        for (name, Watched { mut store, schema, unchanged, unreadable, .. }) in self.0 {
            let has_changed =
                |table: &&String| !unchanged.contains_key(*table) && !unreadable.contains(*table);
            let mut changed: BTreeSet<_> = schema.tables.keys().filter(has_changed).cloned().collect();
            for (table, (_, rows)) in unchanged {
                if rows.is_some() && content(&mut store, &table).await != rows {
                    changed.insert(table);
                }
            }
            uses.insert(name, StoreUse { schema, changed });
        }
        uses
    }
}
