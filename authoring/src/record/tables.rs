//! Which tables a pass changes. One that no test changes or reads points to a feature that nobody listed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_golden::digest;
use yardstick_runtime::Instance;
use yardstick_stores::{Schema, Store};

/// One store, as it was before the seed.
#[derive(Debug)]
struct Watched {
    store: Store,
    schema: Schema,
    /// For each table that has not changed yet, its row count and a digest of its rows.
    unchanged: BTreeMap<String, (u64, Option<String>)>,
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

impl TableWatch {
    pub async fn start(instance: &Instance) -> TableWatch {
        let mut watch = TableWatch::default();
        for (name, url) in &instance.stores {
            if let Ok(url) = url
                && let Ok(mut store) = Store::open(url).await
                && let Ok(schema) = store.schema().await
            {
                let mut unchanged = BTreeMap::new();
                for (table, count) in store.counts(schema.tables.keys()).await.unwrap_or_default() {
                    let rows = if count == 0 { None } else { content(&mut store, &table).await };
                    unchanged.insert(table, (count, rows));
                }
                watch.0.insert(name.clone(), Watched { store, schema, unchanged });
            }
        }
        watch
    }

    /// Notes the tables that have gained or lost rows. Call it before a clean-up takes them away again.
    pub async fn look(&mut self) {
        for Watched { store, unchanged, .. } in self.0.values_mut() {
            let now = store.counts(unchanged.keys()).await.unwrap_or_default();
            unchanged.retain(|table, (count, _)| now.get(table).is_none_or(|now| now == count));
        }
    }

    /// What became of each store, by its name.
    pub async fn finish(self) -> BTreeMap<String, StoreUse> {
        let mut uses = BTreeMap::new();
        for (name, Watched { mut store, schema, unchanged }) in self.0 {
            let mut changed: BTreeSet<_> =
                schema.tables.keys().filter(|table| !unchanged.contains_key(*table)).cloned().collect();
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
