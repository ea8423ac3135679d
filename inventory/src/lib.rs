//! Features, API operations and journeys, and how far a suite covers them.
//!
//! An [`Inventory`] is the denominator. [`Traffic`] is what the tests were seen to do. [`Coverage`] holds
//! one against the other, and needs no target.

#![warn(missing_docs)]

mod challenge;
mod coverage;
mod graphql;
mod item;
mod listing;
mod load;
mod route;
mod traffic;

pub use challenge::{Challenge, Challenges};
pub use coverage::{Coverage, Entry, Figures, Progress, Section, Standing};
pub use graphql::{graphql_operations, is_one_graphql_operation};
pub use item::{Exclusion, Item, Kind, SpecSource};
pub use listing::{Listing, Merged};
pub use load::{Inventory, List};
pub use route::{Router, VARIABLE, generalised, is_routing, with_pairs, worded_pairs};
pub use traffic::{Answer, Requests, TRAFFIC_FILE, TableUse, TestTraffic, Traffic};
pub use yardstick_suite::AMPLIFIED_FOLDER;

/// The committed report of what the suite covers.
pub const COVERAGE_FILE: &str = "inventory/coverage.md";
