//! Steps that act in a browser, and what they need.

mod locator;
mod role;
mod settings;
mod step;
pub(crate) mod vacuity;

pub use locator::{By, Containing, Locator, Nth};
pub use settings::BrowserSettings;
pub(crate) use step::VERBS;
pub use step::{BrowserStep, Dialog, Expectation, Gesture, Reading, STATES, Tab};
