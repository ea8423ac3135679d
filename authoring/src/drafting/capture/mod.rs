//! Watching an app being used: by its traffic, or in a browser.

mod checks;
mod error;
mod flow;
mod options;
mod proxy;
mod recorded;
mod rewriting;
mod streams;
mod window;

pub(crate) use checks::local_path;
pub use error::CaptureError;
pub use options::WindowOptions;
pub use proxy::Proxy;
pub(super) use rewriting::Rewriter;
pub use window::Window;
