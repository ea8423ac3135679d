//! Why a request gave no observation.

use std::time::Duration;

/// Why a request, a message or a command's output gave no observation.
#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    /// No connection could be made.
    #[error("no connection: {0}")]
    Unreachable(String),
    /// The response was not whole within this time.
    #[error("no whole response within the limit of {0:?} (`timeout`)")]
    TimedOut(Duration),
    /// The response was cut off, or is not valid HTTP.
    #[error("a broken response: {0}")]
    Broken(String),
    /// The body has more than this many bytes.
    #[error("a body above the limit of {} MB (`max_body_mb` under `[target]`)", .0 >> 20)]
    TooLarge(usize),
    /// The body nests too deeply.
    #[error("a body that nests deeper than the limit of {} levels", yardstick_golden::value::MAX_DEPTH)]
    TooDeep,
    /// The body has more than this many values.
    #[error("a body with more than the limit of {0} values")]
    TooManyValues(usize),
    /// There were more than this many redirects.
    #[error("more than the limit of {0} redirects")]
    TooManyRedirects(usize),
    /// The request is not valid, and was not sent.
    #[error("a request that cannot be sent: {0}")]
    Unsendable(String),
    /// A message cannot be decoded.
    #[error("{0}")]
    Unreadable(String),
}

impl From<reqwest::Error> for ProbeError {
    fn from(error: reqwest::Error) -> Self {
        // The outer layers only repeat the URL, which may hold a token.
        let (connect, builder) = (error.is_connect(), error.is_builder());
        let error = error.without_url();
        let cause =
            std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source()).last();
        let cause = cause.map(ToString::to_string).unwrap_or_default();
        match (connect, builder) {
            (true, _) => ProbeError::Unreachable(cause),
            (_, true) => ProbeError::Unsendable(cause),
            _ => ProbeError::Broken(cause),
        }
    }
}
