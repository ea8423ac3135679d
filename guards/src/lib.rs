//! Verdicts on a suite and its results. A guard fails a run whose behaviour matched.

mod account;
mod coverage;
mod leaks;
mod violation;
mod witness;

pub use account::Account;
pub use coverage::{TrafficReader, false_denials, gaps};
pub use leaks::{Leak, LeakGuard, LeakKind};
pub use violation::Violation;
pub use witness::Witnesses;
pub use yardstick_inventory as inventory;
