//! A test: the seed, the snapshot, a probe or a flow.

use std::collections::BTreeSet;
use std::path::Path;

use yardstick_golden::{Symbol, digest};

use crate::step_reader::StepReader;
use crate::{Actor, Location, Node, Step, SuiteError};

/// Which part of a suite a test belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// The steps that fill a fresh instance.
    Seed,
    /// The reads that freeze what the seed made.
    Snapshot,
    /// A test under `probes/`, which has no browser steps.
    Probe,
    /// A test under `flows/`, which may have browser steps.
    Flow,
}

/// One test that is checked and can run.
#[derive(Clone, Debug)]
pub struct Test {
    /// `seed`, `snapshot`, or `<file without extension>: <name>`.
    pub id: String,
    /// Which part of the suite it belongs to.
    pub layer: Layer,
    /// Where it is written.
    pub at: Location,
    /// The inventory's items that it covers.
    pub covers: Vec<(String, Location)>,
    /// Its steps, with those of each fragment in place of its `use`.
    pub steps: Vec<Step>,
    /// Unfrozen steps that run whatever happened.
    pub finally: Vec<Step>,
    /// The symbols that it needs from the seed or from the run.
    pub needs: BTreeSet<Symbol>,
    /// A digest of its steps. It changes with any edit that could change what they observe.
    pub digest: String,
    /// No other test may run while it does, on any instance.
    pub is_alone: bool,
}

impl Test {
    pub(crate) fn new(id: &str, layer: Layer, at: &Location, steps: Vec<Step>, finally: Vec<Step>) -> Test {
        Test {
            id: id.to_owned(),
            layer,
            at: at.clone(),
            covers: vec![],
            steps,
            finally,
            needs: BTreeSet::new(),
            digest: String::new(),
            is_alone: false,
        }
    }

    /// Reads a probe or a flow of the file at `path`.
    pub(crate) fn parse(
        node: &Node,
        layer: Layer,
        path: &str,
        reader: &StepReader,
        default: &Actor,
    ) -> Result<Test, SuiteError> {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let what = if layer == Layer::Flow { "a flow" } else { "a probe" };
        let fields = node.fields(what, &["name", "covers", "as", "steps", "finally", "alone"])?;
        let name =
            fields.required("name")?.words("the name")?.split_whitespace().collect::<Vec<_>>().join(" ");
        reader.fragments.start_test();
        let actor = fields.get("as").map_or(Ok(default.clone()), |node| reader.actor(node))?;
        let steps = reader.steps(fields.required("steps")?.list()?, &actor)?;
        if steps.is_empty() {
            return Err(node
                .error(format!("`{name}` has no steps, so it could never fail"))
                .help("add a step, or remove the test"));
        }
        if layer == Layer::Probe && !steps.iter().any(|step| step.is_frozen() || step.browser().is_some()) {
            if steps.iter().any(|step| step.queue().is_some()) {
                return Err(node.error(format!("`{name}` only publishes, so it could never fail")).help(
                    "add a read with `until`, or a `received` step, that shows what the message caused",
                ));
            }
            return Err(node
                .error(format!("`{name}` only sets replies, so it could never fail"))
                .help("add the step that makes the app call the sink, and `received: http`"));
        }
        let finally = reader.steps(fields.list("finally")?, &actor)?;
        let covered = |item: &Node| Ok((item.words("the feature's id")?.to_owned(), item.at.clone()));
        let covers = fields
            .get("covers")
            .map_or(&[][..], Node::one_or_many)
            .iter()
            .map(covered)
            .collect::<Result<_, SuiteError>>()?;
        Ok(Test {
            covers,
            is_alone: fields.flag("alone")?,
            ..Test::new(&format!("{stem}: {name}"), layer, &node.at, steps, finally)
        })
    }

    /// Whether it is the seed or the snapshot, which every instance of a run goes through.
    pub fn is_shared(&self) -> bool {
        matches!(self.layer, Layer::Seed | Layer::Snapshot)
    }

    /// Its steps and clean-up, with the reads inside `each`.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(&self.finally).flat_map(Step::with_inner)
    }

    /// Those, and the steps by which their identities sign in.
    pub fn steps_and_logins(&self) -> impl Iterator<Item = &Step> {
        self.all_steps()
            .flat_map(|step| step.actor.login.iter().chain(&step.actor.browser_login).chain([step]))
    }

    /// The symbols that its steps bind, without those of logins and of its clean-up.
    pub fn bound_symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.steps.iter().flat_map(|step| &step.binds).map(|bind| &bind.symbol)
    }

    /// The steps whose observations its golden holds.
    pub fn frozen_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.is_frozen())
    }

    /// Works out the digest, which takes in the files that the steps send.
    pub(crate) fn compute_digest(&mut self, root: &Path) -> Result<(), SuiteError> {
        let mut content = Vec::new();
        for step in self.steps.iter().flat_map(Step::with_inner) {
            content.extend(step.definition.to_string().bytes());
            for file in step.files() {
                // A checkout may change a text file's line endings.
                content.extend(read_sent_file(step, root, file)?.into_iter().filter(|byte| *byte != b'\r'));
            }
        }
        for step in &self.finally {
            step.files().into_iter().try_for_each(|file| read_sent_file(step, root, file).map(drop))?;
        }
        self.digest = digest(content)[..16].to_owned();
        Ok(())
    }
}

fn read_sent_file(step: &Step, root: &Path, file: &Path) -> Result<Vec<u8>, SuiteError> {
    std::fs::read(root.join(file)).map_err(|error| {
        step.at
            .error(format!("cannot read `{}`: {error}", file.display()))
            .help("give its path from the suite's folder")
    })
}
