//! Where the walk is, both in the observation and in the pattern.

use crate::{Path, Segment, Template};

/// One step down. `item` and `entry` count the pattern's rows and entries, and `row` the observation's rows.
#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Entry { entry: usize, key: &'p Template },
    Row { item: usize, row: usize },
}

/// Where in a body's pattern a difference is.
#[derive(Debug)]
pub(crate) struct Spot {
    /// The keys from the body down to the first list, text or single value.
    pub keys: Vec<String>,
    /// Which of its rows or lines; `None` for all that is there. Something was added where the range is empty.
    pub items: Option<std::ops::Range<usize>>,
}

/// The steps from the root to the current place.
#[derive(Default)]
pub(super) struct Location<'p>(Vec<Step<'p>>);

impl<'p> Location<'p> {
    pub fn push(&mut self, step: Step<'p>) {
        self.0.push(step);
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// The place in the observation.
    pub fn path(&self) -> Path {
        let segment = |step: &Step| match step {
            Step::Entry { key, .. } => Segment::Key(key.as_key()),
            Step::Row { row, .. } => Segment::Index(*row),
        };
        Path(self.0.iter().map(segment).collect())
    }

    /// The place in the pattern: at each level, the position of the row or entry.
    pub fn positions(&self) -> Vec<usize> {
        let position = |step: &Step| match *step {
            Step::Entry { entry, .. } => entry,
            Step::Row { item, .. } => item,
        };
        self.0.iter().map(position).collect()
    }

    /// The current place, if it is in the step's own body.
    pub fn spot(&self) -> Option<Spot> {
        let (Step::Entry { key, .. }, within) = self.0.split_first()? else { return None };
        if key.as_literal() != Some("body") {
            return None;
        }
        let mut keys = Vec::new();
        for step in within {
            match *step {
                Step::Entry { key, .. } => keys.push(key.as_key()),
                Step::Row { item, .. } => return Some(Spot { keys, items: Some(item..item + 1) }),
            }
        }
        Some(Spot { keys, items: None })
    }

    /// Whether the current place is a field of an object.
    pub fn is_field(&self) -> bool {
        matches!(self.0.last(), Some(Step::Entry { .. }))
    }
}
