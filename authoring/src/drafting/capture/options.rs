//! How a browser is opened for a capture.

use url::Url;
use yardstick_golden::Symbols;
use yardstick_suite::Actor;

/// How a browser is opened for a capture.
#[derive(Clone, Debug)]
pub struct WindowOptions {
    /// The app's base URL.
    pub base_url: Url,
    /// What the seed bound on that instance.
    pub seeded: Symbols,
    /// The identity that is signed in before the recording starts.
    pub actor: Actor,
    /// The page to open, as a flow would write it.
    pub path: String,
    /// Whether the browser runs without a window.
    pub headless: bool,
    /// Whether another program may drive the browser.
    pub is_driven: bool,
}
