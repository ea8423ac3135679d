//! Making a test's own copies of the world's things, and removing them.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::explorer::Explorer;
use super::labels::Copies;
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::sources::from_the_other_end;

/// What is added to a draft's number for a second try, whose labels must differ from those of its neighbours too.
const SECOND_TRY: usize = 325;

impl Explorer<'_> {
    /// Makes the copies of the things with `labels`. False if that fails, or a copy's id is its original's.
    async fn make_copies(&mut self, labels: BTreeSet<String>, copies: &Copies) -> bool {
        let things: Vec<_> =
            self.world.lineage(labels).into_iter().filter(|it| it.can_be_copied).cloned().collect();
        for thing in things {
            for call in thing.calls.iter().map(|call| copies.apply(call)) {
                if !self.bench.send(&call).await.is_accepted {
                    return false;
                }
                self.locals.extend(call.binds().cloned());
            }
            let Some(symbol) = thing.symbol.as_ref().filter(|_| thing.maker.is_some()) else { continue };
            if self.bench.value(symbol) == self.bench.value(&copies.in_text(symbol)) {
                // While a list had one row, it did not show at which end a new one comes.
                let original = self.world.things.iter_mut().find(|it| it.label == thing.label);
                let last =
                    original.and_then(|it| it.calls.last_mut()).and_then(|call| call.0.get_mut("bind"));
                last.and_then(|binds| binds.get_mut(symbol)).into_iter().for_each(from_the_other_end);
                return false;
            }
        }
        true
    }

    /// Makes the copies for `draft`, which gets another number if the first try has left some behind.
    pub async fn set_up(&mut self, draft: &mut Draft, labels: &BTreeSet<String>) -> Option<Copies> {
        for _ in 0..2 {
            let copies = self.world.copies(draft.number);
            if self.make_copies(labels.clone(), &copies).await {
                return Some(copies);
            }
            self.bench.close(&[]).await;
            self.locals.clear();
            draft.number += SECOND_TRY;
        }
        self.errors
            .insert(draft.operation.clone(), "the things that it needs cannot be made twice".to_owned());
        None
    }

    /// Notes which of its copies `draft` has `left` in the stores, and gives their sorts. Those that should
    /// have gone with their parent are removed by themselves from now on.
    pub fn note_what_lingers(&mut self, draft: &Draft, left: &Changes) -> Vec<String> {
        let own = self.world.setup(draft.labels());
        let rows =
            left.iter().filter(|it| it.column.is_none() && own.iter().any(|thing| thing.sort == it.table));
        let tables: Vec<_> = rows.map(|it| it.table.clone()).collect();
        if draft.spelled(&self.world).cleanup.iter().any(|(_, calls)| !calls.is_empty()) {
            self.world.lingering.extend(tables.clone());
        }
        tables
    }

    /// Removes the copies of `draft` as far as that is known to work, and ends the session.
    pub async fn clean_up(&mut self, draft: &Draft) {
        let cleanup = draft.spelled(&self.world).cleanup;
        self.bench.close(&cleanup.into_iter().flat_map(|(_, calls)| calls).collect::<Vec<_>>()).await;
        self.locals.clear();
    }
}
