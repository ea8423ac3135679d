//! A suite and an instance for unit tests.

use std::path::Path;

use serde_json::Value;
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Origin, Pattern, Scene, Symbol, Symbols};
use yardstick_suite::{Suite, SuiteFiles};

/// A suite with one probe, whose `steps` are given in YAML.
pub(crate) fn suite(steps: &str) -> Suite {
    let mut files = SuiteFiles::in_memory(Path::new("suite"), "format = 1\n[target]\nrpc_path = \"/rpc\"\n");
    files.put_text("probes/a.yaml", &format!("probes:\n  - name: a\n    steps: {steps}\n")).load().unwrap()
}

/// The pattern that a golden file spells so.
pub(crate) fn pattern(spelled: Value) -> Pattern {
    Pattern::from_json(&spelled).unwrap()
}

/// Runs `inner` on an instance where `user:ann` is 7 and `user:bob` is 8.
pub(crate) fn in_scene<T>(inner: impl FnOnce(&Scene) -> T) -> T {
    let users = Symbols::from([(Symbol::new("user:ann"), 7.into()), (Symbol::new("user:bob"), 8.into())]);
    let window = Window { start: 0, end: 1000 };
    inner(&Scene {
        origin: &Origin::new("http", "app", None, ""),
        global: &users,
        local: &Symbols::new(),
        timeline: Timeline { seed: window, now: window, tolerance: 0 },
    })
}
