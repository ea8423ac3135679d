//! Watching an app being used: by its traffic, or in a browser.

mod checks;
mod flow;
mod proxy;
mod rewriting;
mod window;

pub use proxy::Proxy;
pub use window::{Window, WindowOptions};

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("{0}")]
    Usage(String),
    /// There is no browser, or the app did not let it in.
    #[error("{0}")]
    Unavailable(String),
}
