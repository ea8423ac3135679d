//! One change to an observation, made in place and undone again.

use serde_json::Value;
use yardstick_golden::{Path, Segment};

/// A change at one path.
#[derive(Clone, Debug)]
pub(super) enum Edit {
    /// Puts this value in the node's place.
    Replace(Value),
    /// Takes the node out of its list or map.
    Remove,
    /// Puts a node where there is none, or before a row.
    Insert(Value),
    /// Has the row trade places with this one.
    Swap(usize),
}

fn node<'v>(root: &'v mut Value, path: &[Segment]) -> Option<&'v mut Value> {
    path.iter().try_fold(root, |value, segment| match segment {
        Segment::Key(key) => value.get_mut(key),
        Segment::Index(index) => value.get_mut(index),
        Segment::Each => None,
    })
}

impl Edit {
    /// Makes the change at `path`, and gives the one that undoes it. `None` if there is no such place.
    pub fn apply(self, root: &mut Value, path: &Path) -> Option<Edit> {
        let (last, parents) = path.0.split_last()?;
        Some(match (self, node(root, parents)?, last) {
            (Edit::Replace(value), parent, _) => {
                Edit::Replace(std::mem::replace(node(parent, std::slice::from_ref(last))?, value))
            }
            // The order of keys means nothing, and this way of removing one takes no time.
            (Edit::Remove, Value::Object(map), Segment::Key(key)) => Edit::Insert(map.swap_remove(key)?),
            (Edit::Remove, Value::Array(rows), Segment::Index(index)) => Edit::Insert(rows.remove(*index)),
            (Edit::Insert(value), Value::Object(map), Segment::Key(key)) => {
                map.insert(key.clone(), value);
                Edit::Remove
            }
            (Edit::Insert(value), Value::Array(rows), Segment::Index(index)) => {
                rows.insert(*index, value);
                Edit::Remove
            }
            (Edit::Swap(other), Value::Array(rows), Segment::Index(index)) => {
                rows.swap(*index, other);
                Edit::Swap(other)
            }
            _ => return None,
        })
    }
}
