//! The demo's suite, built in so that it can be written out anywhere.

macro_rules! suite_files {
    ($($path:literal),+ $(,)?) => {
        &[$(($path, include_str!(concat!("../suite/", $path)))),+]
    };
}

/// The files that need no browser: each one's path within the suite, and its content.
pub const SUITE: &[(&str, &str)] = suite_files![
    "yardstick.toml",
    "seed.yaml",
    "probes/access.yaml",
    "probes/board.yaml",
    "probes/mail.yaml",
    "probes/tasks.yaml"
];

/// The browser flows that go with [`SUITE`], in the same form.
pub const FLOWS: &[(&str, &str)] = suite_files!["flows/board.yaml"];

/// The inventories that [`SUITE`] and [`FLOWS`] together cover, in the same form.
pub const INVENTORY: &[(&str, &str)] =
    suite_files!["inventory/features.yaml", "inventory/api.yaml", "inventory/journeys.yaml"];
