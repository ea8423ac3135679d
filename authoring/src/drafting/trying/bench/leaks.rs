//! What a test has left behind on a bench, and whether other tests can live with that.

use yardstick_runtime::Change;
use yardstick_vocabulary::singular;

use super::{Bench, Changes, State, has_rows_of};
use crate::drafting::trying::call::Call;

impl Bench<'_> {
    /// Keeps those of `reads` that work as its [`vitals`](Self::vitals).
    pub async fn watch_over(&mut self, reads: Vec<Call>) {
        for read in reads {
            if self.vitals.iter().all(|it| it.actor() != read.actor()) && self.send(&read).await.is_accepted {
                self.vitals.push(read);
            }
        }
        self.close(&[]).await;
    }

    async fn lets_everybody_in(&mut self) -> bool {
        let (kept, mut all) = (std::mem::take(&mut self.kept_logins), true);
        self.close(&[]).await;
        for read in self.vitals.clone() {
            all = all && self.send(&read).await.is_accepted;
        }
        self.keep_logins(kept).await;
        all
    }

    /// Whether what ran since `before` left more behind than `allowed`. Any leftover makes the instance dirty.
    pub async fn has_leaked(&mut self, before: &State, allowed: &Changes) -> bool {
        let after = self.state().await;
        let changes = self.changes(before, &after);
        let mut leak = changes.difference(allowed).next();
        if let (None, Some(rows)) = (leak, changes.iter().find(|it| it.column.is_none())) {
            let (reads, before) = self.lookouts.clone();
            leak = (self.view(&reads).await != before).then_some(rows);
        }
        let has_new_rows = |it: &Change| has_rows_of(&changes, it);
        let holds_people = |it: &Change| self.vocabulary.is_person(&singular(&it.table));
        let edit = changes.iter().find(|it| !has_new_rows(it) || holds_people(it));
        // Lookouts vouch for rows that were added and hidden, and not for an edit to the rows that were there.
        let is_of_hidden_rows = |it: &&Change| has_rows_of(allowed, it);
        let mut edits = changes.iter().filter(|it| !has_new_rows(it) && !self.lookouts.0.is_empty());
        leak = leak.or(edits.find(is_of_hidden_rows));
        self.is_edited |= edit.is_some();
        self.locks_out = edit.is_some() && !self.lets_everybody_in().await;
        leak = leak.or(edit.filter(|_| self.locks_out));
        match leak {
            Some(_) if !self.sees_stores() => tracing::debug!("left behind: something that a read shows"),
            Some(change) => tracing::debug!("left behind: a change in the table {}", change.table),
            None => {}
        }
        let has_leaked = leak.is_some();
        self.is_dirty |= has_leaked;
        has_leaked
    }
}
