//! Why a request gave no observation.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error("no connection: {0}")]
    Unreachable(String),
    #[error("no whole response within the limit of {0:?} (`timeout`)")]
    TimedOut(Duration),
    #[error("a broken response: {0}")]
    Broken(String),
    #[error("a body above the limit of {} MB (`max_body_mb` under `[target]`)", .0 >> 20)]
    TooLarge(usize),
    #[error("a body that nests deeper than the limit of {} levels", yardstick_golden::value::MAX_DEPTH)]
    TooDeep,
    #[error("a body with more than the limit of {0} values")]
    TooManyValues(usize),
    #[error("more than the limit of {0} redirects")]
    TooManyRedirects(usize),
    #[error("a request that cannot be sent: {0}")]
    Unsendable(String),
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
