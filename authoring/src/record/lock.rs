//! The lock by which two recordings of one suite take turns at its files.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

use yardstick_suite::Suite;

/// How long another recording may take to write.
const LIMIT: Duration = Duration::from_secs(300);

/// Hold it from reading what a recording is merged with, until all is written. The system frees it however the
/// process ends.
#[derive(Debug)]
pub struct WriteLock {
    _file: File,
}

impl WriteLock {
    /// Waits until no other recording of `suite` is writing.
    pub async fn take(suite: &Suite) -> io::Result<WriteLock> {
        let (file, began) = (File::create(suite.output_dir("locks")?.join("record"))?, Instant::now());
        // On a file system that has no locks, recording goes on without one.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if began.elapsed() > LIMIT {
                let reason =
                    format!("another `record` has been writing them for more than the limit of {LIMIT:?}");
                return Err(io::Error::new(io::ErrorKind::TimedOut, reason));
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(WriteLock { _file: file })
    }
}
