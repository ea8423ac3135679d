//! Reading goldens on a thread of their own, a few tests ahead of the run.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

use yardstick_golden::Golden;
use yardstick_suite::{GoldenProblem, Suite, Test, read_golden};

/// How many goldens, or bytes of them, are handed over at once. Waking a thread costs as much as a small one does.
const BATCH: (usize, u64) = (32, 256 << 10);

type Read = (String, Result<Golden, GoldenProblem>);

/// The goldens of the tests that are next. At most three batches of them are in memory.
#[derive(Debug)]
pub(crate) struct Goldens {
    batches: Receiver<Vec<Read>>,
    spent: Sender<Golden>,
    ready: HashMap<String, Result<Golden, GoldenProblem>>,
}

impl Goldens {
    /// `tests` are in about the order in which they will be asked for.
    pub fn read_ahead<'t>(suite: &Suite, tests: impl Iterator<Item = &'t Test>) -> Goldens {
        let (root, ids): (_, Vec<_>) = (suite.root.clone(), tests.map(|test| test.id.clone()).collect());
        let ((sender, batches), (spent, returned)) = (sync_channel(1), channel());
        let read = move || {
            let (mut batch, mut bytes, mut most) = (Vec::new(), 0, 1);
            for id in ids {
                returned.try_iter().for_each(drop::<Golden>);
                let (golden, size) = read_golden(&root, &id);
                batch.push((id, golden));
                bytes += size;
                if batch.len() >= most || bytes >= BATCH.1 {
                    (bytes, most) = (0, BATCH.0.min(most * 2));
                    sender.send(std::mem::take(&mut batch))?;
                }
            }
            sender.send(batch)
        };
        // Without the thread, each golden is read when it is asked for.
        let _ = std::thread::Builder::new().stack_size(64 << 20).spawn(move || read().is_ok());
        Goldens { batches, spent, ready: HashMap::new() }
    }

    /// Leaves the freeing of a golden to the thread that made it, if that still runs.
    pub fn give_back(&self, golden: Golden) {
        let _ = self.spent.send(golden);
    }

    /// The golden that `test` is judged by.
    pub fn take(&mut self, suite: &Suite, test: &Test) -> Result<Golden, GoldenProblem> {
        while !test.is_shared() {
            if let Some(stored) = self.ready.remove(&test.id) {
                return suite.current_golden(test, stored?);
            }
            let Ok(batch) = self.batches.recv() else { break };
            self.ready.extend(batch);
        }
        suite.golden(test)
    }
}
