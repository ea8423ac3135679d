//! The record of a conversion: each old test and read, with the flow and the check that carry it.
//!
//! It holds only what the conversion found. Whether a flow is recorded and proven is asked of the suite.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_guards::Proofs;
use yardstick_suite::spec::{ActionSpec, FileSpec, StepSpec};
use yardstick_suite::{Location, Suite, SuiteError, Test, TestBuilder, parse_yaml, read_text, to_yaml};

use super::locators::LOCATORS_FILE;

const FOLDER: &str = "conversion";

/// One thing that an old test read or asserted.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MappedRead {
    pub read: String,
    /// The step that carries it.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub check: Value,
    /// Why none does.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub left: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MappedTest {
    /// What the old suite calls it.
    pub test: String,
    /// Why it does not count as passed there.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub old: String,
    /// The name of its flow, or of the one that is yet to be written.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub flow: String,
    /// Why no flow was written.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub unconverted: String,
    /// What it did that its flow goes without.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<MappedRead>,
}

/// The record of one conversion.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// The stem of its file, and of its flows' file.
    pub(super) name: String,
    pub(super) tests: Vec<MappedTest>,
}

/// How far a conversion has come.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The old suite's tests.
    pub tests: usize,
    /// Those that did not pass there, each with why.
    pub unpassed: Vec<(String, String)>,
    /// Those that passed and have no flow, each with why.
    pub unconverted: Vec<(String, String)>,
    /// The ids of the flows.
    pub flows: Vec<String>,
    /// The ids of those with a current golden.
    pub recorded: Vec<String>,
    /// How many of those kill their mutants.
    pub proven: usize,
    /// How many of those lack a check for something that the old test read.
    pub proven_in_part: usize,
    /// How many reads a check of a flow carries.
    pub carried: usize,
    /// Why the flows lack the others, each reason with how often it holds, the most frequent first.
    pub left: Vec<(String, usize)>,
    /// How many other things their old tests did that the flows go without.
    pub skipped: usize,
}

/// An old test that is not fully carried over yet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leftover {
    /// What to call the work.
    pub title: String,
    /// The card that describes it.
    pub card: String,
}

/// The name of the step by which a person carries the read at `index`.
fn step_name(index: usize) -> String {
    format!("old read {}", index + 1)
}

fn is_proven(proofs: &Proofs, test: &Test) -> bool {
    let survives = |it: &yardstick_history::Survivor| it.kind.is_live() && it.waiver(test).is_none();
    proofs.current(test).is_some_and(|proof| !proof.survivors.iter().any(survives))
}

impl Mapping {
    pub(super) fn file_of(name: &str) -> String {
        format!("{FOLDER}/{name}.yaml")
    }

    pub(super) fn to_yaml(&self) -> String {
        to_yaml(&serde_json::json!({"tests": self.tests}))
    }

    /// The records of all conversions into `suite`.
    pub fn all(suite: &Suite) -> Result<Vec<Mapping>, SuiteError> {
        let entries = std::fs::read_dir(suite.root.join(FOLDER)).into_iter().flatten().flatten();
        let stem =
            |entry: std::fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".yaml")?.to_owned());
        let mut names: Vec<_> =
            entries.filter_map(stem).filter(|it| Mapping::file_of(it) != LOCATORS_FILE).collect();
        names.sort();
        let load = |name: String| {
            let file = Mapping::file_of(&name);
            let text = read_text(&suite.root.join(&file));
            let text =
                text.map_err(|error| Location::file(&file).error(format!("cannot read it: {error}")))?;
            let test = |node: &yardstick_suite::Node| {
                serde_json::from_value(node.to_json())
                    .map_err(|error| node.error(format!("this entry is wrong: {error}")))
            };
            let document = parse_yaml(&file, &text)?;
            let tests = document.get("tests").map_or(Ok(&[][..]), |tests| tests.list())?;
            let tests = tests.iter().map(test).collect::<Result<_, _>>()?;
            Ok(Mapping { name, tests })
        };
        names.into_iter().map(load).collect()
    }

    fn flow_of<'s>(&self, suite: &'s Suite, old: &MappedTest) -> Option<&'s Test> {
        let id = format!("flows/{}: {}", self.name, old.flow);
        suite.tests.iter().find(|test| test.id == id)
    }

    /// The reads of `old` that its flow has no check for, each with its index.
    fn unchecked<'m>(&self, suite: &Suite, old: &'m MappedTest) -> Vec<(usize, &'m MappedRead)> {
        let flow = self.flow_of(suite, old);
        let is_named = |index| {
            flow.is_some_and(|it| it.steps.iter().any(|it| it.is_check() && it.label == step_name(index)))
        };
        old.reads
            .iter()
            .enumerate()
            .filter(|(index, read)| read.check.is_null() && !is_named(*index))
            .collect()
    }

    /// The checks that the conversion gave the flow of `old`, and that it no longer has as they were, in their order.
    fn lost<'m>(&self, suite: &Suite, old: &'m MappedTest) -> Vec<&'m MappedRead> {
        let actions = || -> Option<Vec<ActionSpec>> {
            let file = self.flow_of(suite, old)?.at.file.clone();
            let flows = FileSpec::parse(&file, &read_text(&suite.root.join(&*file)).ok()?).ok()?.flows;
            let expanded =
                TestBuilder::new(suite).ok()?.expanded(flows.iter().find(|it| it.name == old.flow)?).ok()?;
            Some(expanded.steps.into_iter().map(|step| step.action).collect())
        };
        let (actions, mut position) = (actions().unwrap_or_default(), 0);
        let is_lost = |read: &&MappedRead| {
            let check = StepSpec::from_value(&read.check).ok();
            let found = check.and_then(|check| actions[position..].iter().position(|it| *it == check.action));
            position += found.unwrap_or(0);
            found.is_none()
        };
        old.reads.iter().filter(|read| !read.check.is_null()).filter(is_lost).collect()
    }

    /// Names a check of a converted flow that has been removed or changed, if there is one.
    pub fn lost_check(&self, suite: &Suite) -> Option<String> {
        self.tests.iter().find_map(|old| {
            let read = *self.lost(suite, old).first()?;
            Some(format!("`{}` lacks the check {}, which carried {}", old.flow, read.check, read.read))
        })
    }

    /// How far the conversion has come in `suite`.
    pub fn tally(&self, suite: &Suite) -> Result<Tally, SuiteError> {
        let (proofs, mut tally) =
            (Proofs::load(suite)?, Tally { tests: self.tests.len(), ..Tally::default() });
        for old in &self.tests {
            let Some(flow) = self.flow_of(suite, old).filter(|_| old.old.is_empty()) else {
                match old.old.as_str() {
                    "" => tally.unconverted.push((old.test.clone(), old.unconverted.clone())),
                    why => tally.unpassed.push((old.test.clone(), why.to_owned())),
                }
                continue;
            };
            tally.flows.push(flow.id.clone());
            tally.skipped += old.skipped.len();
            if suite.golden(flow).is_ok() {
                tally.recorded.push(flow.id.clone());
                let is_done = is_proven(&proofs, flow);
                tally.proven += usize::from(is_done);
                tally.proven_in_part += usize::from(is_done && !self.unchecked(suite, old).is_empty());
            }
            let unchecked = self.unchecked(suite, old);
            tally.carried += old.reads.len() - unchecked.len();
            for (_, read) in unchecked {
                let reason = read.left.split(": ").next().unwrap_or_default();
                match tally.left.iter_mut().find(|(known, _)| known == reason) {
                    Some((_, count)) => *count += 1,
                    None => tally.left.push((reason.to_owned(), 1)),
                }
            }
        }
        tally.left.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        Ok(tally)
    }

    /// A card for each test that passed in the old suite and lacks a flow or a check, or whose flow was tried and
    /// lets a mutant survive.
    pub fn leftovers(&self, suite: &Suite) -> Result<Vec<Leftover>, SuiteError> {
        let (proofs, mut found) = (Proofs::load(suite)?, Vec::new());
        let (file, flows) = (Mapping::file_of(&self.name), format!("flows/{}.yaml", self.name));
        for old in self.tests.iter().filter(|old| old.old.is_empty()) {
            let (flow, mut work) = (self.flow_of(suite, old), String::new());
            if flow.is_none() {
                let _ = writeln!(
                    work,
                    "- Write the flow `{}` in {flows}. There is none, since {}.",
                    old.flow, old.unconverted
                );
            }
            for (index, read) in self.unchecked(suite, old) {
                let _ = writeln!(
                    work,
                    "- Add a check with `name: {}` for {}. It was left: {}.",
                    step_name(index),
                    read.read,
                    read.left
                );
            }
            for read in self.lost(suite, old) {
                let _ = writeln!(work, "- Put back the check {}, which carried {}.", read.check, read.read);
            }
            let tried = flow.and_then(|flow| Some((flow, proofs.current(flow)?)));
            for survivor in
                tried.iter().filter(|(flow, _)| !is_proven(&proofs, flow)).flat_map(|it| &it.1.survivors)
            {
                if survivor.kind.is_live() {
                    let _ = writeln!(work, "- A mutant survives: {}; {}.", survivor.what, survivor.cure);
                }
            }
            if work.is_empty() {
                continue;
            }
            let place = flow.map(|flow| format!("Its flow is at {}. ", flow.at)).unwrap_or_default();
            let card = format!(
                "# Finish converting `{}`\n\n{place}{file} lists all that the old test read.\n\n{work}\n## Done when\n\n\
                 Each point above is met, `yardstick record` passes for the flow on the legacy app, and `yardstick mutate` \
                 finds no survivor in it. `yardstick look` lists a page's locators.\n\n\
                 Keep every check that the flow has: removing or loosening one is refused. If a read cannot be checked, \
                 say so; a person can remove it from {file}.\n",
                old.test
            );
            found.push(Leftover { title: format!("the old test {}", old.test), card });
        }
        Ok(found)
    }
}
