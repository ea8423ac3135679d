//! The crates depend on each other in one direction.

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::Value;

/// From the top down. A crate may depend only on those after it.
const LAYERS: &[&str] = &[
    "yardstick",
    "drive",
    "authoring",
    "mutation",
    "gate",
    "reports",
    "guards",
    "history",
    "runtime",
    "inventory",
    "flows",
    "probes",
    "stores",
    "suite",
    "golden",
    "vocabulary",
    "demo",
];

/// Each crate of the workspace, with those of the others that it needs to be built or tested.
fn dependencies() -> BTreeMap<String, Vec<String>> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let name = |of: &Value| of["name"].as_str().unwrap().trim_start_matches("yardstick-").to_owned();
    let package = |package: &Value| {
        let all = package["dependencies"].as_array().unwrap().iter();
        (name(package), all.filter(|dependency| dependency["path"].is_string()).map(name).collect())
    };
    metadata["packages"].as_array().unwrap().iter().map(package).collect()
}

#[test]
fn dependencies_point_down_so_nothing_below_authoring_depends_on_it() {
    let layer = |name: &str| {
        LAYERS.iter().position(|known| *known == name).unwrap_or_else(|| panic!("give `{name}` its layer"))
    };
    let dependencies = dependencies();
    assert!(dependencies["authoring"].contains(&"runtime".to_owned()));
    for (name, needed) in &dependencies {
        for other in needed {
            assert!(layer(name) < layer(other), "`{name}` must not depend on `{other}`");
        }
    }
}
