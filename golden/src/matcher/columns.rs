//! An ambiguous hole must be read in one way in all rows: a field is not an id in one and a constant in the next.

use std::collections::{BTreeMap, BTreeSet};

use super::solver::Solver;
use crate::{Class, Difference, DifferenceKind, Hole, Path, Reading};

/// Names the holes that stand at one place in every row.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    /// With "any row" for each index.
    pub path: Path,
    /// The literal text around the holes.
    pub skeleton: String,
    /// Which hole of that text it is.
    pub hole: usize,
}

/// How the rows of one column could be read.
#[derive(Default)]
struct Readings {
    /// The classes that some row offered, and that did not hold there.
    refuted: BTreeSet<Class>,
    /// For each set of classes that held, what to report of the first row where just those did.
    rows: BTreeMap<BTreeSet<Class>, Difference>,
}

/// The columns of one observation.
#[derive(Default)]
pub(super) struct Columns(BTreeMap<Column, Readings>);

impl Columns {
    /// Notes that `hole` matched `text` at `path`.
    pub fn add(&mut self, column: Column, path: Path, hole: &Hole, text: &str, solver: &Solver) {
        let column = self.0.entry(column).or_default();
        let holding = hole.readings.iter().filter(|reading| solver.holds(reading, text));
        let held: BTreeSet<_> = holding.map(Reading::class).collect();
        column.refuted.extend(hole.readings.iter().map(Reading::class).filter(|class| !held.contains(class)));
        column.rows.entry(held).or_insert_with(|| {
            let expected = format!("{}, read in the same way in every row", solver.describer().hole(hole));
            let actual = format!("{text}, a reading that another row rules out");
            Difference::in_words(path, DifferenceKind::Changed, expected, actual)
        });
    }

    /// A difference for each column in which a row holds only by readings that other rows refute.
    pub fn inconsistent(self) -> impl Iterator<Item = Difference> {
        self.0.into_values().filter_map(|Readings { refuted, rows }| {
            rows.into_iter().find(|(held, _)| held.is_subset(&refuted)).map(|(_, difference)| difference)
        })
    }
}
