//! Making runnable tests and steps for a suite that is loaded already.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use yardstick_golden::Symbol;

use crate::fragment::Fragments;
use crate::load::{check_steps, check_test};
use crate::spec::{ActionSpec, StepSpec, TestSpec, Yaml};
use crate::step_reader::{InlineActors, StepReader};
use crate::{Layer, Node, Suite, SuiteError, SuiteFiles, Test, parse_yaml, to_yaml};

/// Turns specs into tests of one suite, with the checks and the digests that its files get.
///
/// The tests share the suite's own identities, so they can run on a runner that was made for it.
#[derive(Debug)]
pub struct TestBuilder<'s> {
    suite: &'s Suite,
    /// Reading a test changes this. The lock lets a builder be shared between threads.
    state: Mutex<ReaderState>,
}

#[derive(Debug, Default)]
struct ReaderState {
    fragments: Fragments,
    inline: InlineActors,
}

impl ReaderState {
    fn reader<'r>(&'r self, suite: &'r Suite) -> StepReader<'r> {
        StepReader::new(&suite.config.identities, &suite.config.stores, &self.fragments, &self.inline)
    }

    fn expand(&self, steps: Vec<StepSpec>) -> Result<Vec<StepSpec>, SuiteError> {
        let mut expanded = Vec::new();
        for mut step in steps {
            if let ActionSpec::Use { .. } = step.action {
                let inner = self.fragments.expand(&node_of("a step", &step)?, |nodes| {
                    self.expand(nodes.iter().map(StepSpec::read).collect::<Result<_, _>>()?)
                })?;
                let inherit =
                    |own: StepSpec| StepSpec { actor: own.actor.or_else(|| step.actor.clone()), ..own };
                expanded.extend(inner.into_iter().map(inherit));
            } else {
                if let Some(each) = &mut step.each {
                    each.steps = self.expand(std::mem::take(&mut each.steps))?;
                }
                expanded.push(step);
            }
        }
        Ok(expanded)
    }
}

fn node_of(file: &str, spec: &impl Yaml) -> Result<Node, SuiteError> {
    parse_yaml(file, &to_yaml(&spec.write()))
}

impl<'s> TestBuilder<'s> {
    /// A builder whose `use` steps find the fragments in the suite's folder.
    pub fn new(suite: &'s Suite) -> Result<Self, SuiteError> {
        TestBuilder::with_files(suite, &SuiteFiles::on_disk(&suite.root))
    }

    /// A builder for steps that `use` no fragment. It reads no file.
    pub fn without_fragments(suite: &'s Suite) -> Self {
        TestBuilder { suite, state: Mutex::default() }
    }

    /// A builder whose `use` steps find the fragments in `files`.
    pub fn with_files(suite: &'s Suite, files: &SuiteFiles) -> Result<Self, SuiteError> {
        let fragments = files.documents(&mut Vec::new())?.all_fragments()?;
        Ok(TestBuilder { suite, state: ReaderState { fragments, inline: InlineActors::default() }.into() })
    }

    /// The test that `spec` would be in the file at `path`: a flow under `flows/`, and otherwise a probe.
    /// It may use the symbols of the suite's seed, and those in `bound`.
    pub fn test(&self, path: &str, spec: &TestSpec, bound: &BTreeSet<Symbol>) -> Result<Test, SuiteError> {
        let layer = if path.starts_with("flows/") { Layer::Flow } else { Layer::Probe };
        let (node, default) = (node_of(path, spec)?, &self.suite.config.default_actor);
        let mut test = Test::parse(&node, layer, path, &self.state().reader(self.suite), default)?;
        check_test(&mut test, &self.with_seed(bound), &self.suite.root, &self.suite.config)?;
        Ok(test)
    }

    /// A test that holds only `spec`, or the steps that it stands for. Unlike a suite's tests, it need not
    /// check anything.
    pub fn step(&self, spec: &StepSpec, bound: &BTreeSet<Symbol>) -> Result<Test, SuiteError> {
        let node = node_of("a step", spec)?;
        let state = self.state();
        state.fragments.start_test();
        let steps =
            state.reader(self.suite).steps(std::slice::from_ref(&node), &self.suite.config.default_actor)?;
        let mut test = Test::new("a step", Layer::Probe, &node.at, steps, vec![]);
        check_steps(&mut test, &self.with_seed(bound), &self.suite.root, &self.suite.config)?;
        Ok(test)
    }

    /// `spec` with the steps of each fragment in place of its `use`, so that they can be changed one by one.
    pub fn expanded(&self, spec: &TestSpec) -> Result<TestSpec, SuiteError> {
        let state = self.state();
        state.fragments.start_test();
        let (steps, finally) = (state.expand(spec.steps.clone())?, state.expand(spec.finally.clone())?);
        Ok(TestSpec { steps, finally, ..spec.clone() })
    }

    fn state(&self) -> MutexGuard<'_, ReaderState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_seed(&self, bound: &BTreeSet<Symbol>) -> BTreeSet<Symbol> {
        self.suite.seed.bound_symbols().chain(bound).cloned().collect()
    }
}
