//! Running a command so that whatever it started ends with it.

use std::thread::{Builder, JoinHandle};

use yardstick_reports::Exit;

use crate::output;
use crate::problem::Problem;

/// Patterns and documents are walked by recursion, and a text can have thousands of holes.
const STACK: usize = 512 << 20;
const SMALL_STACK: usize = 64 << 20;

/// Runs `command`, and gives the exit code. If it `catches_signals`, one drops the command, which ends its
/// instances and its browser.
pub fn run<F: Future<Output = Result<Exit, Problem>>>(
    catches_signals: bool,
    command: impl FnOnce() -> F + Send + 'static,
) -> u8 {
    let work = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let code = runtime.block_on(async {
            tokio::select! {
                // The signals come first, so that they are being listened for before anything is started.
                biased;
                code = signal(), if catches_signals => code,
                result = command() => result.unwrap_or_else(|problem| problem.show()) as u8,
            }
        });
        runtime.shutdown_background();
        Ok::<_, std::io::Error>(code)
    };
    // Under a cap on address space, the stack must leave room for the largest body.
    let is_roomy = Builder::new().stack_size(3 * STACK).spawn(|| ()).is_ok_and(|trial| trial.join().is_ok());
    let stack = if is_roomy { STACK } else { SMALL_STACK };
    match Builder::new().stack_size(stack).spawn(work).map(JoinHandle::join) {
        Ok(Ok(Ok(code))) => code,
        Ok(Ok(Err(error))) | Err(error) => {
            output::error(&format!("cannot start: {error}"));
            Exit::NoVerdict as u8
        }
        Ok(Err(_panic)) => Exit::NoVerdict as u8,
    }
}

/// Waits for a request to stop, and gives the exit code that shells use for it.
#[cfg(unix)]
pub async fn signal() -> u8 {
    use tokio::signal::unix::{SignalKind, signal};
    let wait = |kind: SignalKind| async move {
        match signal(kind) {
            Ok(mut signals) => drop(signals.recv().await),
            Err(_) => std::future::pending().await,
        }
        128 + kind.as_raw_value() as u8
    };
    tokio::select! {
        code = wait(SignalKind::interrupt()) => code,
        code = wait(SignalKind::terminate()) => code,
        code = wait(SignalKind::hangup()) => code,
    }
}

#[cfg(not(unix))]
pub async fn signal() -> u8 {
    let _ = tokio::signal::ctrl_c().await;
    130
}
