//! What the suite's own tests leave behind, and so what a new test may.

use std::collections::BTreeSet;

use yardstick_runtime::Change;

use super::catalog::{Catalog, Operation};
use super::trace::{Move, Trace};
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::kind;

/// A suite is tidy if at most one in so many of its tests that write leaves all that it does.
const LITTER_RARITY: usize = 8;

impl Trace {
    /// The columns that it edits by repeating a write, in rows that the first write added and the clean-up leaves.
    fn flipped(&self) -> Vec<&Change> {
        let mut columns = Vec::new();
        for (index, repeat) in self.moves.iter().enumerate() {
            let rows_of = |edit: &Change| Change { column: None, ..edit.clone() };
            let firsts = || self.moves[..index].iter().filter(|it| it.call.bare() == repeat.call.bare());
            columns.extend(repeat.changes.iter().filter(|edit| {
                let rows = rows_of(edit);
                self.leftovers.contains(&rows)
                    && !repeat.changes.contains(&rows)
                    && firsts().any(|first| first.changes.contains(&rows))
            }));
        }
        columns
    }
}

impl Catalog {
    /// What a new test may leave behind of what `traces` do. Where the suite's tests clean up, that is only what one
    /// of them leaves too, and no row that a read could show. Where they do not, it is whatever one of them or the
    /// seed changes, and no more: what a page only offers may take away a thing that they need. It is never what
    /// one of `traces` flips back: an attempt would flip that once.
    pub fn tolerated<'t>(&self, traces: impl IntoIterator<Item = &'t Trace>) -> Changes {
        let traces: Vec<_> = traces.into_iter().collect();
        let flipped: Vec<_> = traces.iter().flat_map(|trace| trace.flipped()).collect();
        let is_flipped = |change: &Change| {
            flipped.iter().any(|it| (&it.store, &it.table) == (&change.store, &change.table))
        };
        self.like_the_suite(traces).into_iter().filter(|change| !is_flipped(change)).collect()
    }

    fn like_the_suite<'t>(&self, traces: Vec<&'t Trace>) -> Changes {
        let written = &self.traces[..self.written];
        let usual = written.iter().flat_map(|trace| &trace.leftovers);
        let mut traces = traces.into_iter();
        if self.is_untidy() {
            let made = written.iter().flat_map(|it| &it.moves).flat_map(|it| &it.changes);
            // A test that only edits, and puts that back, shows that its attempts can too.
            let only_edits =
                |it: &Move| !it.changes.is_empty() && it.changes.iter().all(|it| it.column.is_some());
            let writes = traces.any(|trace| {
                trace.moves.iter().any(|it| it.is_write && !(only_edits(it) && trace.leftovers.is_empty()))
            });
            return usual.chain(made).chain(&self.seeded_tables).filter(|_| writes).cloned().collect();
        }
        let usual: BTreeSet<_> = usual.filter(|it| it.column.is_some() || self.hides(it)).collect();
        // What a removal only marks as gone stays, whichever test it is in.
        let is_hidden = |change: &&Change| usual.contains(&Change { column: None, ..(*change).clone() });
        let of = |trace: &'t Trace| {
            let left =
                trace.moves.iter().flat_map(|it| &it.changes).filter(is_hidden).chain(&trace.leftovers);
            left.filter(|change| usual.contains(change) && !self.adds_stray_rows(trace, change))
        };
        traces.flat_map(of).cloned().collect()
    }

    /// The steps of the suite's tests that add `rows` which their clean-ups leave, and whether those are things.
    fn leaving<'c>(&'c self, rows: &'c Change) -> (Vec<&'c Move>, bool) {
        let traces = self.traces[..self.written].iter().filter(|trace| trace.leftovers.contains(rows));
        let moves: Vec<_> =
            traces.flat_map(|trace| &trace.moves).filter(|it| it.changes.contains(rows)).collect();
        let are_things =
            moves.iter().flat_map(|it| it.call.binds()).any(|it| !self.vocabulary.is_csrf(kind(it)));
        (moves, are_things)
    }

    /// Whether the app only hides the `rows` that clean-ups remove: they are things that a test makes, or most tests
    /// that add such rows leave them. Others are something that a few tests forget, such as a person's preference.
    fn hides(&self, rows: &Change) -> bool {
        let adds = |moved: &Move| moved.changes.contains(rows);
        let adding = self.traces[..self.written].iter().filter(|trace| trace.moves.iter().any(adds));
        let (leaving, tidy): (Vec<_>, Vec<_>) = adding.partition(|trace| trace.leftovers.contains(rows));
        self.has_lookouts && (leaving.len() >= 2 * tidy.len() || self.leaving(rows).1)
    }

    /// Whether `rows` are no things, and so few of the suite's writes leave them that they are no log either.
    fn are_rare(&self, rows: &Change) -> bool {
        let (moves, are_things) = self.leaving(rows);
        let written =
            self.traces[..self.written].iter().flat_map(|trace| &trace.moves).filter(|it| it.is_write);
        let count = |moves: Vec<&Move>| moves.iter().map(|it| &it.operation).collect::<BTreeSet<_>>().len();
        rows.column.is_none() && !are_things && count(moves) * LITTER_RARITY <= count(written.collect())
    }

    /// Whether `operation` leaves such rare rows, in a suite that otherwise cleans up.
    pub fn leaves_rare_rows(&self, operation: &Operation) -> bool {
        let mut left = self.traces[operation.trace].leftovers.intersection(&self.moved(operation).changes);
        left.any(|rows| self.are_rare(rows)) && !self.is_untidy()
    }

    /// Whether `trace` adds such rare `rows` by another operation than the suite's tests do. Their table may hold
    /// preferences, of which only some are harmless.
    fn adds_stray_rows(&self, trace: &Trace, rows: &Change) -> bool {
        let mut adding = trace.moves.iter().filter(|it| it.changes.contains(rows));
        rows.column.is_none() && {
            let (known, _) = self.leaving(rows);
            adding.any(|moved| known.iter().all(|it| it.operation != moved.operation)) && self.are_rare(rows)
        }
    }

    /// Whether many of the suite's tests that write make no effort to clean up.
    pub fn is_untidy(&self) -> bool {
        let writers =
            || self.traces.iter().take(self.written).filter(|trace| trace.moves.iter().any(|it| it.is_write));
        writers().filter(|trace| trace.finally.is_empty() && !trace.leftovers.is_empty()).count()
            * LITTER_RARITY
            > writers().count()
    }
}
