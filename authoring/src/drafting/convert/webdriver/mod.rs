//! Watching an old suite through a tap between its WebDriver client and chromedriver.

mod actions;
mod driver;
mod reads;
mod relay;
mod scripts;
mod tap;
mod transcript;
mod watcher;

pub use relay::relay;
pub use tap::{Tap, TapOptions};
