//! Writes that do nothing if they are sent again within a second, and something if the clock has ticked.
//!
//! An app may log an edit whenever a row differs, if only in its time of change. A read of that log after a repeat looks
//! steady in a few passes, and then fails a replay by chance.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::draft::Draft;
use super::trial::Trial;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::unsteady::timeless;
use crate::record::TICK;

/// The operation of `call`, or all of a step that has none, such as one that reads a table.
fn key(call: &Call, catalog: &Catalog) -> String {
    call.operation(&catalog.names).unwrap_or_else(|| format!("{call:?}"))
}

/// Takes out of `draft` each log that is read after an attempt at a write which it is `restamped` by. Another
/// operation's read-back would show that write's entries too.
pub(super) fn remove(draft: &mut Draft, catalog: &Catalog, restamped: &BTreeSet<(String, String)>) {
    let mut logs = BTreeSet::new();
    for check in &mut draft.checks {
        check.drop_reads(|call| {
            let key = key(call, catalog);
            logs.extend(restamped.iter().filter(|(write, _)| *write == key).map(|(_, log)| log));
            logs.contains(&key)
        });
    }
}

impl Trial<'_, '_, '_> {
    /// What `reads` show after the operation is sent once more.
    async fn after_a_repeat(&mut self, reads: &[Call]) -> Vec<String> {
        self.set.send(&self.subject.call.bare()).await;
        let mut shown = Vec::new();
        for read in reads {
            shown.push(timeless(&self.set.send(read).await.text()));
        }
        shown
    }

    /// Stops reading the operation back by what tells a repeat in the same second from one in the next.
    pub async fn drop_reads_that_follow_the_clock(&mut self) {
        let (subject, control) = (self.subject, &self.control);
        let reads: Vec<_> =
            control.watcher.iter().chain(&control.witnesses).chain(&control.tables).cloned().collect();
        let makes_something = subject.binds().next().is_some() || !subject.undo.is_empty();
        if reads.is_empty() || makes_something || !control.takes_a_repeat {
            return;
        }
        // The clock may tick between two of these, but not twice.
        let mut quick = Vec::new();
        for _ in 0..3 {
            quick.push(self.after_a_repeat(&reads).await);
        }
        let is_still = |index: &usize| quick.windows(2).any(|pair| pair[0][*index] == pair[1][*index]);
        let still: Vec<_> = (0..reads.len()).filter(is_still).collect();
        if still.is_empty() {
            return;
        }
        tokio::time::sleep(TICK).await;
        let slow = self.after_a_repeat(&reads).await;
        let follows =
            |read: &Call| still.iter().any(|&index| reads[index] == *read && slow[index] != quick[2][index]);
        let logs = reads.iter().filter(|read| follows(read)).map(|read| key(read, self.set.catalog));
        self.harvest.restamped.extend(logs.map(|log| (subject.name.clone(), log)));
        let control = &mut self.control;
        control.witnesses.retain(|read| !follows(read));
        control.tables.retain(|read| !follows(read));
        control.onlooker.take_if(|read| {
            control.watcher.as_ref().is_some_and(|it| follows(it) && it.having("as", read.actor()) == *read)
        });
        if control.watcher.as_ref().is_some_and(follows) {
            control.watcher = control.witnesses.pop().or_else(|| control.editor.clone());
        }
    }
}
