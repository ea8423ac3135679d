//! Splitting a suite among machines.

use std::fmt;
use std::str::FromStr;

use crate::Test;

/// One of `count` parts of a suite. A test's id alone says which part has it, so no other test moves when one
/// is added, removed or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 1.
    pub index: u32,
    /// How many shards there are.
    pub count: u32,
}

impl Shard {
    /// The seed and the snapshot are in every shard.
    pub fn includes(self, test: &Test) -> bool {
        test.is_shared() || self.includes_name(&test.id)
    }

    /// Whether the test or the operation with this name is dealt to it.
    pub fn includes_name(self, name: &str) -> bool {
        let hash = u64::from_str_radix(&yardstick_golden::digest(name)[..16], 16).unwrap_or(0);
        hash % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        let number = |text: &str| text.trim().parse::<u32>().ok();
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            Some((_, count @ 1..)) => {
                Err(format!("shards are counted from 1: write 1/{count} to {count}/{count}"))
            }
            _ => Err("write which shard of how many, as in `2/4`".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
