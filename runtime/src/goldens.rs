//! Reading goldens on a thread of their own, a few tests ahead of the run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::mpsc::{Receiver, SendError, SyncSender, sync_channel};

use yardstick_golden::Golden;
use yardstick_suite::{GoldenProblem, Suite, Test, read_golden};

/// How many goldens are handed over at once. Waking a thread costs as much as reading a small golden does.
const BATCH_SIZE: usize = 32;
/// A batch ends early once its files are this large.
const BATCH_BYTES: u64 = 256 << 10;

/// Goldens as they were read, each with its test's id.
type Batch = Vec<(String, Result<Golden, GoldenProblem>)>;

/// The goldens of the tests that are next. At most three batches of them are in memory.
#[derive(Debug)]
pub(crate) struct Goldens {
    batches: Receiver<Batch>,
    ready: HashMap<String, Result<Golden, GoldenProblem>>,
}

impl Goldens {
    /// Starts to read. `tests` are in about the order in which they will be asked for.
    pub fn read_ahead<'t>(suite: &Suite, tests: impl Iterator<Item = &'t Test>) -> Goldens {
        let (root, ids): (_, Vec<_>) = (suite.root.clone(), tests.map(|test| test.id.clone()).collect());
        let (sender, batches) = sync_channel(1);
        // If the thread cannot start, each golden is read when it is asked for.
        let _ = std::thread::Builder::new().stack_size(64 << 20).spawn(move || read_all(&root, ids, &sender));
        Goldens { batches, ready: HashMap::new() }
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

/// Reads the goldens of `ids`, until nobody is left to receive them.
fn read_all(root: &Path, ids: Vec<String>, sender: &SyncSender<Batch>) -> Result<(), SendError<Batch>> {
    let (mut batch, mut bytes) = (Batch::new(), 0);
    for id in ids {
        let (golden, size) = read_golden(root, &id);
        batch.push((id, golden));
        bytes += size;
        if batch.len() >= BATCH_SIZE || bytes >= BATCH_BYTES {
            sender.send(std::mem::take(&mut batch))?;
            bytes = 0;
        }
    }
    sender.send(batch)
}
