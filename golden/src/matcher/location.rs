//! Where the walk is, both in the observation and in the pattern.

use crate::{Path, Segment, Template};

/// One step down. `item` and `entry` count the pattern's rows and entries, and `row` the observation's rows.
#[derive(Clone, Copy)]
pub(super) enum Step<'p> {
    Entry { entry: usize, key: &'p Template },
    Row { item: usize, row: usize },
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

    /// Whether the current place is a field of an object.
    pub fn is_field(&self) -> bool {
        matches!(self.0.last(), Some(Step::Entry { .. }))
    }
}
