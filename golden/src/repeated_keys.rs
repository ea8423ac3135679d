//! Keys that come twice in one object of a golden file.
//!
//! An object that is keyed by times or by noise has the same hole for each key, such as `${any uuid}`. A
//! [`Value`] cannot hold a key twice, so in memory each repeat starts with a mark. No valid key does.

use serde::ser::{Serialize, Serializer};
use serde_json::{Map, Value};

const MARK: &str = "${repeat ";

/// Inserts an entry, and marks its key if `map` has that already.
pub(crate) fn insert_marking_repeats(map: &mut Map<String, Value>, key: String, value: Value) {
    let key = if map.contains_key(&key) { format!("{MARK}{}}}{key}", map.len()) } else { key };
    map.insert(key, value);
}

/// `key` as the file has it.
pub(crate) fn unmarked(key: &str) -> &str {
    key.strip_prefix(MARK).and_then(|rest| rest.split_once('}')).map_or(key, |(_, key)| key)
}

/// Serialises a value as the file has it, with no marks.
#[derive(Clone, Copy)]
pub(crate) struct Unmarked<'v> {
    pub value: &'v Value,
    pub sort_keys: bool,
}

impl Serialize for Unmarked<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let child = |value| Unmarked { value, ..*self };
        match self.value {
            Value::Array(items) => out.collect_seq(items.iter().map(child)),
            Value::Object(map) => {
                let mut entries: Vec<_> =
                    map.iter().map(|(key, value)| (unmarked(key), child(value))).collect();
                if self.sort_keys {
                    entries.sort_by_key(|(key, _)| *key);
                }
                out.collect_map(entries)
            }
            leaf => leaf.serialize(out),
        }
    }
}
