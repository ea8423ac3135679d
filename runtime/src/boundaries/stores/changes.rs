//! What a step changed in the stores.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use yardstick_stores::{Schema, Store, StoreUrl};

use crate::Instance;

/// Rows that came or went, or a column whose values changed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    /// The store's name.
    pub store: String,
    /// The table's name.
    pub table: String,
    /// `None` for whole rows.
    pub column: Option<String>,
}

/// A table's row count, and a sum over each column that no order of rows changes.
type Fingerprint = (u64, BTreeMap<String, u64>);

#[derive(Debug)]
struct Watched {
    store: Store,
    schema: Schema,
    tables: BTreeMap<String, Fingerprint>,
}

/// The stores of one instance, as they were when last looked at.
#[derive(Debug)]
pub struct StoreWatch(BTreeMap<String, Watched>);

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Watched {
    /// The fingerprints of the tables that `is_wanted` selects. One with too many rows to read is known by its count alone.
    async fn fingerprints(
        &mut self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Option<BTreeMap<String, Fingerprint>> {
        let counts = self
            .store
            .readable_counts(self.schema.tables.keys().filter(|table| is_wanted(table)))
            .await
            .ok()?;
        let filled = counts.iter().filter(|(_, count)| **count > 0).map(|(table, _)| table);
        let tables = self.store.tables(filled).await.ok()?;
        let fingerprint = |(table, count): (String, u64)| {
            let (mut sums, key) = (BTreeMap::<String, u64>::new(), &self.schema.tables[&table].primary_key);
            for row in tables.get(&table).iter().flat_map(|rows| &rows.rows) {
                // With the row's key, two rows that trade values show.
                let key = hash(key.iter().map(|column| &row[column]).collect::<Vec<_>>());
                for (column, value) in row.as_object().into_iter().flatten() {
                    let sum = sums.entry(column.clone()).or_default();
                    *sum = sum.wrapping_add(hash((key, value)));
                }
            }
            (table, (count, sums))
        };
        Some(counts.into_iter().map(fingerprint).collect())
    }
}

impl StoreWatch {
    /// `None` if the instance has no store that can be read.
    pub async fn start(instance: &Instance) -> Option<StoreWatch> {
        Self::of(instance.stores.iter().filter_map(|(name, url)| Some((name.clone(), url.as_ref().ok()?))))
            .await
    }

    /// Watches `stores`, each under its name. `None` if none can be read.
    pub async fn of(stores: impl Iterator<Item = (String, &StoreUrl)>) -> Option<StoreWatch> {
        let mut watch = StoreWatch(BTreeMap::new());
        for (name, url) in stores {
            if let Ok(mut store) = Store::open(url).await
                && let Ok(schema) = store.schema().await
            {
                watch.0.insert(name, Watched { store, schema, tables: BTreeMap::new() });
            }
        }
        (!watch.0.is_empty()).then_some(watch)
    }

    /// A digest of the rows of each table that `is_wanted`, and one of each of its columns. `None` if a store
    /// could not be read.
    pub async fn digests(&mut self, is_wanted: impl Fn(&Change) -> bool) -> Option<BTreeMap<Change, u64>> {
        let mut digests = BTreeMap::new();
        for (store, watched) in &mut self.0 {
            let place =
                |table: &str, column| Change { store: store.clone(), table: table.to_owned(), column };
            for (table, (count, sums)) in watched.fingerprints(|table| is_wanted(&place(table, None))).await?
            {
                digests.insert(place(&table, None), count);
                digests.extend(sums.into_iter().map(|(column, sum)| (place(&table, Some(column)), sum)));
            }
        }
        Some(digests)
    }

    /// What changed since the last look. `None` if a store could not be read.
    pub(crate) async fn look(&mut self) -> Option<BTreeSet<Change>> {
        let mut changes = BTreeSet::new();
        for (store, watched) in &mut self.0 {
            for (table, now) in watched.fingerprints(|_| true).await? {
                let before = watched.tables.insert(table.clone(), now.clone()).unwrap_or_default();
                let change = |column| Change { store: store.clone(), table: table.clone(), column };
                let differs = |column: &&String| before.1.get(*column) != now.1.get(*column);
                if before.0 != now.0
                    || watched.schema.tables[&table].primary_key.iter().any(|it| differs(&it))
                {
                    changes.insert(change(None));
                } else {
                    changes.extend(now.1.keys().filter(differs).cloned().map(Some).map(change));
                }
            }
        }
        Some(changes)
    }
}
