//! A map that forgets what has not been used for longest.

use std::collections::HashMap;

/// How many entries are always remembered. It holds at most twice as many.
const CAPACITY: usize = 10_000;

#[derive(Debug)]
pub(super) struct Recent<V> {
    new: HashMap<String, V>,
    old: HashMap<String, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Recent { new: HashMap::new(), old: HashMap::new() }
    }
}

impl<V: Clone> Recent<V> {
    pub fn is_empty(&self) -> bool {
        self.new.is_empty() && self.old.is_empty()
    }

    pub fn insert(&mut self, key: String, value: V) {
        if self.new.len() == CAPACITY {
            self.old = std::mem::take(&mut self.new);
        }
        self.new.insert(key, value);
    }

    pub fn get(&mut self, key: &str) -> Option<V> {
        if !self.new.contains_key(key) {
            let (key, value) = self.old.remove_entry(key)?;
            self.insert(key, value);
        }
        self.new.get(key).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_used_stays_and_the_rest_goes() {
        let mut recent = Recent::default();
        for number in 0..5 * CAPACITY {
            recent.insert(number.to_string(), number);
            assert_eq!(recent.get("0"), Some(0));
        }
        assert_eq!(recent.get("1"), None);
        assert!(recent.new.len() + recent.old.len() <= 2 * CAPACITY);
    }
}
