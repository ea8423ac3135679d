//! One reading must hold for all rows of a path.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Class, Difference, DifferenceKind, Hole, Path};

/// The ambiguous holes at one place in every row.
#[derive(Default)]
struct Column {
    /// The classes that some row offered, and did not bear out.
    refuted: BTreeSet<Class>,
    /// For each set of classes that held, the first row where just those did.
    rows: BTreeMap<BTreeSet<Class>, Difference>,
}

#[derive(Default)]
pub(super) struct Rows {
    columns: BTreeMap<(Path, (String, usize)), Column>,
}

impl Rows {
    /// Notes which readings of `hole` held. `place` tells the holes of one leaf apart.
    pub fn add(
        &mut self,
        path: Path,
        place: (String, usize),
        hole: &Hole,
        held: &[bool],
        words: (String, &str),
    ) {
        let column = self.columns.entry((path.general(), place)).or_default();
        let classes = || hole.readings.iter().map(crate::Reading::class).zip(held);
        let holding: BTreeSet<_> = classes().filter(|(_, held)| **held).map(|(class, _)| class).collect();
        column.refuted.extend(classes().map(|(class, _)| class).filter(|class| !holding.contains(class)));
        column.rows.entry(holding).or_insert_with(|| Difference {
            path,
            kind: DifferenceKind::Changed,
            sides: None,
            expected: format!("{}, read in the same way in every row", words.0),
            actual: format!("{}, a reading that another row rules out", words.1),
        });
    }

    /// A difference for each column in which a row holds only by readings that other rows refute.
    pub fn inconsistent(self) -> impl Iterator<Item = Difference> {
        self.columns.into_values().filter_map(|Column { refuted, rows }| {
            rows.into_iter()
                .find(|(holding, _)| holding.is_subset(&refuted))
                .map(|(_, difference)| difference)
        })
    }
}
