//! The crates depend on each other in one direction.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::support::{Suite, Value};

/// From the top down. A crate may depend only on those after it.
const LAYERS: &[&str] = &[
    "yardstick",
    "drive",
    "authoring",
    "export",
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
    "wires",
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

/// The source of the binary's module `start`, and of each of its modules that can be reached from there.
fn sources_reached_from(start: &str) -> BTreeMap<String, String> {
    let files = Suite::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).files("");
    let (mut reached, mut pending) = (BTreeMap::new(), vec![start.to_owned()]);
    let paths = Regex::new(r"\b(crate::commands|crate|super)::(\w+|\{)").unwrap();
    while let Some(module) = pending.pop() {
        let is_its =
            |file: &String| *file == format!("{module}.rs") || file.starts_with(&format!("{module}/"));
        let source: String =
            files.iter().filter(|(file, _)| is_its(file)).map(|(_, text)| text.as_str()).collect();
        assert!(!source.is_empty(), "`{module}` is no module; import each module on a line of its own");
        if reached.insert(module.clone(), source.clone()).is_none() {
            for path in paths.captures_iter(&source) {
                match &path[1] {
                    "crate" => pending.push(path[2].to_owned()),
                    "super" if !module.starts_with("commands/") => {}
                    _ => pending.push(format!("commands/{}", &path[2])),
                }
            }
        }
    }
    reached
}

#[test]
fn no_code_that_replay_merge_or_drive_can_reach_names_authoring() {
    let names_authoring = |start: &str| {
        sources_reached_from(start).values().any(|source| source.contains("yardstick_authoring"))
    };
    for command in ["commands/replay", "commands/merge", "commands/drive"] {
        assert!(sources_reached_from(command).contains_key("gate"));
        assert!(!names_authoring(command), "`{command}` reaches authoring");
    }
    assert!(!dependencies()["drive"].contains(&"authoring".to_owned()));
    // The demo reaches it only through `record`.
    assert!(names_authoring("commands/demo"));
}
