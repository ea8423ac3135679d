//! A key that was renamed or moved.

use serde_json::Value;
use yardstick_golden::{Pattern, Segment, Template};

use super::place::{Part, Place};

/// Inside each object at `parent`, what was under the keys `from` is under the keys `to`.
#[derive(Debug)]
pub(super) struct KeyMove {
    parent: Place,
    from: Vec<String>,
    to: Vec<String>,
}

fn value_at<'v>(value: &'v Value, keys: &[String]) -> Option<&'v Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn pattern_at<'p>(pattern: &'p Pattern, keys: &[String]) -> Option<&'p Pattern> {
    keys.iter().try_fold(pattern, |pattern, key| pattern.get(key))
}

/// Removes what is under `keys`, and each object that this leaves empty.
fn take(pattern: &mut Pattern, keys: &[String]) -> Option<Pattern> {
    let (Pattern::Map { entries, .. }, [key, inner @ ..]) = (pattern, keys) else { return None };
    let position = entries.iter().position(|(name, _)| name.as_literal() == Some(key))?;
    if inner.is_empty() {
        return Some(entries.remove(position).1);
    }
    let taken = take(&mut entries[position].1, inner)?;
    if matches!(&entries[position].1, Pattern::Map { entries, .. } if entries.is_empty()) {
        entries.remove(position);
    }
    Some(taken)
}

/// Puts `moved` under `keys`. `None` if something is there already.
fn put(pattern: &mut Pattern, keys: &[String], moved: Pattern) -> Option<()> {
    let (Pattern::Map { entries, .. }, [key, inner @ ..]) = (pattern, keys) else { return None };
    match entries.iter_mut().find(|(name, _)| name.as_literal() == Some(key)) {
        Some((_, child)) => put(child, inner, moved),
        None => {
            let wrap = |inner, key: &String| Pattern::map(vec![(Template::literal(key), inner)]);
            entries.push((Template::literal(key), inner.iter().rev().fold(moved, wrap)));
            Some(())
        }
    }
}

impl KeyMove {
    /// The error says why no key can move between these places.
    pub fn between(Place(from): Place, Place(to): Place) -> Result<KeyMove, &'static str> {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        // In a move into an envelope or out of one, the envelope's own key moves too.
        let shared = shared.min(from.len().min(to.len()) - 1);
        let keys = |parts: &[Part]| -> Option<Vec<_>> {
            let key = |part: &Part| match part {
                Part::Key(key) if !key.contains(['*', '?']) => Some(key.clone()),
                _ => None,
            };
            parts[shared..].iter().map(key).collect()
        };
        match keys(&from).zip(keys(&to)) {
            _ if from == to => Err("the key stays where it is"),
            Some((old, new)) => Ok(KeyMove { parent: Place(from[..shared].to_vec()), from: old, to: new }),
            None => Err(
                "a key cannot move into or out of a list: from where the two places part, write plain keys",
            ),
        }
    }

    /// Whether `object` has the key in its new place, and no longer in its old one.
    fn has_happened_in(&self, object: &Value) -> bool {
        value_at(object, &self.to).is_some()
            && (self.to.starts_with(&self.from) || value_at(object, &self.from).is_none())
    }

    /// Moves the key in `patterns` if one of the `values` at `here` has it moved, and says whether it did. A key
    /// can take the place of its envelope only if each other key of that `is_gone`.
    pub fn follow(
        &self,
        here: &[Segment],
        patterns: &mut [&mut Pattern],
        values: &[&mut Value],
        is_gone: &dyn Fn(&[Segment]) -> bool,
    ) -> bool {
        if !self.parent.covers(here) || !values.iter().any(|value| self.has_happened_in(value)) {
            return false;
        }
        let mut has_moved = false;
        for pattern in patterns {
            let is_taken = !self.from.starts_with(&self.to) && pattern_at(pattern, &self.to).is_some();
            if is_taken || pattern_at(pattern, &self.from).is_none() {
                continue;
            }
            let mut changed = pattern.clone();
            let Some(moved) = take(&mut changed, &self.from) else { continue };
            if let Some(Pattern::Map { entries, .. }) = pattern_at(&changed, &self.to) {
                let path = |key: &Template| -> Vec<_> {
                    here.iter()
                        .cloned()
                        .chain(self.to.iter().cloned().chain([key.as_key()]).map(Segment::Key))
                        .collect()
                };
                if entries.iter().all(|(key, _)| is_gone(&path(key))) {
                    take(&mut changed, &self.to);
                }
            }
            if put(&mut changed, &self.to, moved).is_some() {
                (**pattern, has_moved) = (changed, true);
            }
        }
        has_moved
    }

    /// Copies the key back to its old place, wherever in `value` it has moved. `value` is at `here`.
    pub fn undo(&self, here: &mut Vec<Segment>, value: &mut Value) {
        let mut descend = |segment, child: &mut Value| {
            here.push(segment);
            self.undo(here, child);
            here.pop();
        };
        match value {
            Value::Array(rows) => rows.iter_mut().for_each(|row| descend(Segment::Each, row)),
            Value::Object(map) => map.iter_mut().for_each(|(key, it)| descend(Segment::Key(key.clone()), it)),
            _ => {}
        }
        if self.parent.covers(here)
            && self.has_happened_in(value)
            && let Some(moved) = value_at(value, &self.to).cloned()
        {
            let slot = self.from.iter().fold(value, |slot, key| {
                if !slot.is_object() {
                    *slot = Value::Object(Default::default());
                }
                &mut slot[key]
            });
            *slot = moved;
        }
    }
}
