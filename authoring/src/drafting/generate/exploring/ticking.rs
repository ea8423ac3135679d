//! Pages that count the seconds since a thing was made, such as a report of the time spent.
//!
//! A trial recording may see the same count in each pass, and a replay then fails by chance.

use std::collections::BTreeSet;

use yardstick_runtime::TargetError;

use super::draft::Draft;
use super::explorer::Explorer;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::stopwatch::{PAUSES, Stopwatch};
use crate::drafting::trying::unsteady::{if_rare, timeless};

/// The short numbers in `text`, each with its unit if that follows at once.
fn counts_in(text: &str) -> Vec<String> {
    let text = timeless(text);
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(str::to_owned).collect()
}

impl Explorer<'_> {
    /// The counts in the last reply of each of the `reads`.
    async fn counts(&mut self, reads: &[&Draft], stopwatch: &mut Stopwatch) -> Vec<Vec<String>> {
        let mut replies = Vec::new();
        for (index, read) in reads.iter().enumerate() {
            let last_reply = async {
                let mut text = String::new();
                for call in &read.calls {
                    text = self.bench.send(call).await.text().replace(&self.bench.origin(), "");
                }
                text
            };
            replies.push(counts_in(&stopwatch.read(index, last_reply).await));
            self.bench.close(&[]).await;
        }
        replies
    }

    /// Takes out of `drafts` the reads whose numbers differ when the things are made more slowly, also as read-backs.
    pub async fn leave_out_what_counts_seconds(
        &mut self,
        drafts: &mut Vec<Draft>,
    ) -> Result<(), TargetError> {
        let reads: Vec<_> = drafts.iter().filter(|it| !it.is_write && !it.is_flow()).collect();
        if !self.bench.target.renews() || reads.is_empty() || self.world.things.is_empty() {
            return Ok(());
        }
        self.start_afresh(false).await?;
        let mut stopwatch = Stopwatch::start();
        self.furnish_with_pauses(&[]).await?;
        let quick = self.counts(&reads, &mut stopwatch).await;
        self.start_afresh(false).await?;
        let count = self.world.things.len();
        self.furnish_with_pauses(&Vec::from_iter((1..PAUSES).map(|part| count * part / PAUSES))).await?;
        stopwatch.restart();
        let slow = self.counts(&reads, &mut stopwatch).await;
        let differing = reads.iter().zip(quick.iter().zip(&slow)).filter(|(_, (quick, slow))| quick != slow);
        let names: BTreeSet<_> = differing.map(|(read, _)| read.name.clone()).collect();
        let names = if_rare(names, reads.len());
        let counters: Vec<_> = drafts.extract_if(.., |it| !it.is_write && names.contains(&it.name)).collect();
        let pages: Vec<_> = counters.iter().filter_map(|it| it.calls.last()).map(Call::bare).collect();
        for draft in drafts {
            draft.read_backs.retain(|call| !pages.contains(&call.bare()));
        }
        for counter in counters {
            self.leave_out(&counter.operation, "it counts seconds");
        }
        Ok(())
    }
}
