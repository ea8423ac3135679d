//! Tests, fragments and whole files as plain values.

use serde_json::Value;

use super::yaml::{MapReader, MapWriter, Yaml};
use super::{ActorSpec, StepSpec};
use crate::{Node, SuiteError, to_yaml};

/// A probe or a flow.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TestSpec {
    /// Its name within its file.
    pub name: String,
    /// The ids of the inventory's items that it covers.
    pub covers: Vec<String>,
    /// Who its steps act as, if not as the suite's default identity.
    pub actor: Option<ActorSpec>,
    /// Whether no other test may run while it does.
    pub alone: bool,
    /// Its steps.
    pub steps: Vec<StepSpec>,
    /// Its clean-up.
    pub finally: Vec<StepSpec>,
}

/// Steps that tests share.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FragmentSpec {
    /// The name that a `use` step gives.
    pub name: String,
    /// The names of the values that a `use` step must give.
    pub inputs: Vec<String>,
    /// The symbols that it binds for the test that uses it.
    pub outputs: Vec<String>,
    /// Its steps.
    pub steps: Vec<StepSpec>,
}

/// One YAML file of a suite. Which of its lists may be filled depends on where the file stands.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FileSpec {
    /// Fragments, which any file may have.
    pub fragments: Vec<FragmentSpec>,
    /// The seed's steps, in `seed.yaml`.
    pub seed: Vec<StepSpec>,
    /// The snapshot's steps, in `seed.yaml`.
    pub snapshot: Vec<StepSpec>,
    /// The seed's clean-up, in `seed.yaml`.
    pub finally: Vec<StepSpec>,
    /// The tests of a file under `probes/`.
    pub probes: Vec<TestSpec>,
    /// The tests of a file under `flows/`.
    pub flows: Vec<TestSpec>,
}

impl TestSpec {
    /// A test with no clean-up, which acts as the suite's default identity.
    pub fn new(name: impl Into<String>, steps: Vec<StepSpec>) -> Self {
        TestSpec { name: name.into(), steps, ..TestSpec::default() }
    }
}

impl FragmentSpec {
    /// A fragment with no inputs and no outputs.
    pub fn new(name: impl Into<String>, steps: Vec<StepSpec>) -> Self {
        FragmentSpec { name: name.into(), steps, ..FragmentSpec::default() }
    }
}

impl FileSpec {
    /// A file for `probes/`.
    pub fn of_probes(probes: Vec<TestSpec>) -> Self {
        FileSpec { probes, ..FileSpec::default() }
    }

    /// A file for `flows/`.
    pub fn of_flows(flows: Vec<TestSpec>) -> Self {
        FileSpec { flows, ..FileSpec::default() }
    }

    /// A file for `fragments/`.
    pub fn of_fragments(fragments: Vec<FragmentSpec>) -> Self {
        FileSpec { fragments, ..FileSpec::default() }
    }

    /// A `seed.yaml` with these steps and this clean-up.
    pub fn of_seed(seed: Vec<StepSpec>, finally: Vec<StepSpec>) -> Self {
        FileSpec { seed, finally, ..FileSpec::default() }
    }

    /// Reads a file's text. `file` is its path from the suite's folder, for errors.
    pub fn parse(file: &str, yaml: &str) -> Result<Self, SuiteError> {
        Self::read_text(file, yaml)
    }

    /// The file's text, which [`parse`](Self::parse) reads back as the same value.
    pub fn to_yaml(&self) -> String {
        to_yaml(&self.write())
    }

    /// The JSON equivalent of its YAML.
    pub fn to_value(&self) -> Value {
        self.write()
    }
}

impl Yaml for TestSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "a test", |map| {
            Ok(TestSpec {
                name: map.get("name")?,
                covers: map.get("covers")?,
                actor: map.get("as")?,
                alone: map.get("alone")?,
                steps: map.get("steps")?,
                finally: map.get("finally")?,
            })
        })
    }

    fn write(&self) -> Value {
        MapWriter::default()
            .put("name", &self.name)
            .put("covers", &self.covers)
            .put("as", &self.actor)
            .put("alone", &self.alone)
            .put_value("steps", self.steps.write())
            .put("finally", &self.finally)
            .finish()
    }
}

impl Yaml for FragmentSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "a fragment", |map| {
            Ok(FragmentSpec {
                name: map.get("name")?,
                inputs: map.get("inputs")?,
                outputs: map.get("outputs")?,
                steps: map.get("steps")?,
            })
        })
    }

    fn write(&self) -> Value {
        MapWriter::default()
            .put("name", &self.name)
            .put("inputs", &self.inputs)
            .put("outputs", &self.outputs)
            .put_value("steps", self.steps.write())
            .finish()
    }
}

impl Yaml for FileSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        MapReader::read(node, "a suite's file", |map| {
            Ok(FileSpec {
                fragments: map.get("fragments")?,
                seed: map.get("seed")?,
                snapshot: map.get("snapshot")?,
                finally: map.get("finally")?,
                probes: map.get("probes")?,
                flows: map.get("flows")?,
            })
        })
    }

    fn write(&self) -> Value {
        MapWriter::default()
            .put("fragments", &self.fragments)
            .put("seed", &self.seed)
            .put("snapshot", &self.snapshot)
            .put("finally", &self.finally)
            .put("probes", &self.probes)
            .put("flows", &self.flows)
            .finish()
    }
}
