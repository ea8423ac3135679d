//! Why a capture could not start.

/// Why a capture could not start.
#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    /// An option or the suite is wrong. The message says what to change.
    #[error("{0}")]
    Usage(String),
    /// There is no browser, or the app did not let it in.
    #[error("{0}")]
    Unavailable(String),
}
