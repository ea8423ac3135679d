//! Telling when two values are of one field.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};

/// A key, and a hash of all the keys of its object. Under the hash 0 it stands for that key in any object.
pub(super) type Field = (String, u64);

pub(super) fn field(key: &str, object: Option<&Map<String, Value>>) -> Field {
    let hash = |key: &String| {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        hasher.finish()
    };
    (key.to_owned(), object.map_or(0, |map| map.keys().map(hash).fold(0, u64::wrapping_add)))
}

/// Objects with no more keys than this, such as `{id, name}`, look alike whatever they are.
pub(super) const PLAIN_OBJECT: usize = 4;
