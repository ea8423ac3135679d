//! What the end-to-end tests share: a suite in a temporary folder, the real binary, and a mock app.
//!
//! ```ignore
//! let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: one, steps: [{ get: /one }] }]")]);
//! suite.record(&App::new(|_| Reply::json(json!({"n": 1})))).exits(0);
//! let run = suite.replay(&App::new(|_| Reply::json(json!({"n": 2})))).exits(1);
//! assert_eq!(run.paths("one"), ["$.n"]);
//! ```

// Each test binary uses a part.
#![allow(dead_code, unused_imports, clippy::unwrap_used)]

mod app;
mod cases;
mod message;
mod run;
mod suite;

pub use app::{App, closed_port};
pub use cases::{Case, compare, compare_in, probes};
pub use message::{Reply, Request};
pub use run::{BINARY, Run, Running, command, eventually, is_running, skip, yardstick};
pub use serde_json::{Value, json};
pub use suite::Suite;
