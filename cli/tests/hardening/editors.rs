//! Completions, the manual and the schema say what the program itself accepts.

use std::collections::BTreeSet;
use std::path::Path;

use yardstick_inventory::Inventory;
use yardstick_suite::{parse_toml, parse_yaml};
use yardstick_vocabulary::Concept;

use crate::support::*;

/// A key that is near no other, so that the loader answers with all that it knows.
const ODD: &str = "qqqqqqqqqqqqqqqq";

/// For each definition of the schema, a file that puts `@` in its place.
const PLACES: &[(&str, &str, &str)] = &[
    ("config", "yardstick.toml", "format = 1\n@ = 1"),
    ("target", "yardstick.toml", "format = 1\ntarget.@ = 1"),
    ("identity", "yardstick.toml", "format = 1\nidentities.a.@ = 1"),
    ("basic", "yardstick.toml", "format = 1\nidentities.a.basic.@ = 1"),
    ("store", "yardstick.toml", "format = 1\nstores.a.@ = 1"),
    ("time", "yardstick.toml", "format = 1\ntime.@ = 1"),
    ("browser", "yardstick.toml", "format = 1\nbrowser.@ = 1"),
    ("sinks", "yardstick.toml", "format = 1\nsinks.@ = 1"),
    ("grpc", "yardstick.toml", "format = 1\ngrpc.@ = 1"),
    ("queue", "yardstick.toml", "format = 1\nqueues.a.@ = 1"),
    ("record", "yardstick.toml", "format = 1\nrecord.@ = 1"),
    ("mutation", "yardstick.toml", "format = 1\nmutation.@ = 1"),
    ("contract", "yardstick.toml", "format = 1\ncontract.@ = 1"),
    ("staging", "yardstick.toml", "format = 1\nstaging.@ = 1"),
    ("region", "seed.yaml", "seed: [{ get: /, region: { @: 1 } }]"),
    ("rule", "yardstick.toml", "format = 1\nrules = [{ @ = 1 }]"),
    ("tests", "seed.yaml", "@: 1"),
    ("tests", "probes/a.yaml", "@: 1"),
    ("tests", "flows/a.yaml", "@: 1"),
    ("test", "probes/a.yaml", "probes: [@: 1]"),
    ("fragment", "seed.yaml", "fragments: [@: 1]"),
    ("bind", "seed.yaml", "seed: [{ get: /, bind: { 'a:b': { @: 1 } } }]"),
    ("pages", "seed.yaml", "seed: [{ get: /, pages: { @: 1 } }]"),
    ("each", "seed.yaml", "seed: [{ get: /, each: { @: 1 } }]"),
    ("locator", "flows/a.yaml", "flows: [{ name: a, steps: [see: { @: 1 }] }]"),
    ("inventory", "inventory/features.yaml", "@: 1"),
    ("inventory", "inventory/api.yaml", "@: 1"),
    ("inventory", "inventory/journeys.yaml", "@: 1"),
    ("item", "inventory/features.yaml", "features: [@: 1]"),
    ("item", "inventory/journeys.yaml", "journeys: [@: 1]"),
    ("exclusion", "inventory/features.yaml", "exclude: [@: 1]"),
    ("exclusion", "inventory/api.yaml", "exclude: [@: 1]"),
    ("spec", "inventory/api.yaml", "spec: { @: 1 }"),
    ("hints", "hints.yaml", "@: 1"),
    ("intended", "guards/intended.yaml", "@: 1"),
    ("difference", "guards/intended.yaml", "intended: [@: 1]"),
];

fn schema(files: &str) -> Value {
    serde_json::from_str(&yardstick(&["schema", files]).exits(0).stdout).unwrap()
}

/// The keys that the loader offers in the place of `@`.
fn known_keys(file: &str, text: &str) -> Vec<String> {
    let suite = Suite::new(&[(file, &text.replace('@', ODD))]);
    let loaded = yardstick_suite::Suite::load(suite.root()).and_then(|suite| Inventory::load(&suite));
    let said = loaded.map_or_else(|error| error.to_string(), |_| suite.run(&["check"]).exits(2).stderr);
    let listed = said.split_once("choose from: ").unwrap_or_else(|| panic!("{said}")).1;
    listed.lines().next().unwrap().split(", ").map(str::to_owned).collect()
}

#[test]
fn the_schema_has_just_the_keys_that_the_loader_takes() {
    let step = |step: &str| known_keys("flows/a.yaml", &format!("flows: [{{ name: a, steps: [{step}] }}]"));
    let of_steps = step("@: 1").into_iter().flat_map(|verb| step(&format!("{{ {verb}: a, @: 1 }}")));
    let mut taken: BTreeSet<_> = of_steps.map(|key| format!("step.{key}")).collect();
    for (name, file, text) in PLACES {
        taken.extend(known_keys(file, text).iter().map(|key| format!("{name}.{key}")));
    }
    // They are too many for the loader to offer them all.
    taken.extend(Concept::ALL.iter().map(|concept| format!("vocabulary.{}", concept.key())));
    let mut described = BTreeSet::new();
    for (name, definition) in schema("tests")["definitions"].as_object().unwrap() {
        let keys = definition["properties"].as_object().into_iter().flatten();
        described.extend(keys.map(|(key, _)| format!("{name}.{key}")));
    }
    let odd: Vec<_> = taken.symmetric_difference(&described).collect();
    assert!(odd.is_empty(), "cli/src/templates/schema.json and the loader disagree on {odd:?}");
}

#[test]
fn every_example_fits_the_schema_and_a_mistake_does_not() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    let [config, tests, inventory, hints, intended] = ["config", "tests", "inventory", "hints", "intended"]
        .map(|name| {
            compiler.add_resource(&format!("urn:schema:{name}"), schema(name)).unwrap();
            compiler.compile(&format!("urn:schema:{name}"), &mut schemas).unwrap()
        });
    let misfit = |path: &str, text: &str| {
        let (schema, node) = match path {
            "yardstick.toml" => (config, parse_toml(path, text)),
            "hints.yaml" => (hints, parse_yaml(path, text)),
            "guards/intended.yaml" => (intended, parse_yaml(path, text)),
            _ if path.starts_with("inventory") => (inventory, parse_yaml(path, text)),
            _ => (tests, parse_yaml(path, text)),
        };
        schemas.validate(&node.unwrap().to_json(), schema).err().map(|error| format!("{error:#}"))
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let examples = std::fs::read_dir(root.join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let starts =
        ["yardstick.toml", "seed", "probes", "flows", "fragments", "inventory", "hints", "guards/intended"];
    let mut count = 0;
    for folder in examples.chain([root.join("demo/suite"), crate::fixture("format-1")]) {
        for (path, text) in Suite::copy_of(&folder).files("") {
            if starts.iter().any(|start| path.starts_with(start)) && path.ends_with("ml") {
                assert_eq!(misfit(&path, &text), None, "{}", folder.join(&path).display());
                count += 1;
            }
        }
    }
    assert!(count > 40, "only {count} files were found");
    assert!(misfit("yardstick.toml", "format = 1\ntarget.strat = 'a'").is_some());
    assert!(misfit("seed.yaml", "seed: [{ get: /, follow: always }]").is_some());
    assert!(misfit("inventory/api.yaml", "operations: [tag: a]").is_some());
}

#[test]
fn each_command_is_completed_and_has_a_page() {
    let folder = Suite::new(&[]);
    folder.run(&["man", "man1"]).exits(0);
    assert!(folder.read("man1/yardstick-import-har.1").contains(r"\-\-base\-url"));
    folder.run(&["man"]).exits(0).says(".TH yardstick 1").says(r"yardstick\-replay(1)").says("Exit codes");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        folder.run(&["completions", shell]).exits(0).says("no-colour-ids").says("postman");
    }
}
