//! Why there is no browser, and why a step did not hold.

use playwright_rs::Error;

/// There is no browser to run flows in, and so no verdict on them.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}\n  help: {cure}")]
pub struct Unavailable {
    /// What is missing.
    pub problem: String,
    /// What to do about it.
    pub cure: String,
}

impl Unavailable {
    pub(crate) fn new(problem: impl Into<String>, cure: impl Into<String>) -> Self {
        Unavailable { problem: problem.into(), cure: cure.into() }
    }
}

/// A step did not hold. Its texts may quote the page and filled symbols, so redact them before showing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("expected {expected}; actual {actual}")]
pub struct Failure {
    /// What the step needed, in words.
    pub expected: String,
    /// What it found instead.
    pub actual: String,
    /// The browser died, so this says nothing about the target.
    pub browser_lost: bool,
}

impl Failure {
    pub(crate) fn new(expected: impl Into<String>, actual: impl Into<String>) -> Self {
        Failure { expected: expected.into(), actual: actual.into(), browser_lost: false }
    }

    pub(crate) fn lost() -> Self {
        Failure { browser_lost: true, ..Failure::new("a running browser", "the browser ended or crashed") }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match summary(&error) {
            text if text.contains("crashed") => Failure::lost(),
            text => Failure::new("the browser to carry out this step", text),
        }
    }
}

/// The first line of an error. The rest is the driver's stack.
pub(crate) fn summary(error: &Error) -> String {
    let text = error.to_string();
    let line = text.lines().next().unwrap_or_default();
    ["Protocol error: ", "Timeout: ", "Error: "]
        .iter()
        .fold(line, |line, prefix| line.strip_prefix(prefix).unwrap_or(line))
        .trim()
        .to_owned()
}
