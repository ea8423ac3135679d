//! The part of the ratchet that holds what already matches in tests that still fail.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde_json::Value;
use yardstick_golden::Aspect;
use yardstick_history::{Matched, RunDetails, StepProgress, TestProgress, step_name};
use yardstick_runtime::{Report, Verdict};
use yardstick_suite::{Location, Node, Suite, SuiteError, suggestion};

use crate::ratchet::read_ratchet;
use crate::{RATCHET_FILE, RatchetStanding, Violation};

/// By the id of a test and the name of a step, what has matched there and must go on matching.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeldSteps(BTreeMap<String, BTreeMap<String, Matched>>);

fn read_matched(node: &Node) -> Result<Matched, SuiteError> {
    if node.str().is_ok_and(|word| word == "all") {
        return Ok(Matched::Wholly);
    }
    let aspect = |node: &Node| {
        let (name, known) = (node.str()?, Aspect::ALL.iter().map(|aspect| (*aspect).into()));
        name.parse().map_err(|_| node.error(format!("`{name}` is no aspect")).help(suggestion(name, known)))
    };
    node.one_or_many().iter().map(aspect).collect::<Result<_, _>>().map(Matched::In)
}

fn spelled(matched: &Matched) -> String {
    match matched {
        Matched::In(aspects) => {
            format!("[{}]", Vec::from_iter(aspects.iter().map(Aspect::to_string)).join(", "))
        }
        _ => "all".to_owned(),
    }
}

impl HeldSteps {
    /// Reads them from the ratchet of the suite at `root`. A ratchet of the first release has none.
    pub fn load(root: &Path) -> Result<HeldSteps, SuiteError> {
        let Some(ratchet) = read_ratchet(root)? else { return Ok(HeldSteps::default()) };
        let mut held = HeldSteps::default();
        for (test, steps) in ratchet.get("partly").map_or(Ok(&[][..]), Node::entries)? {
            let step = |(name, matched): &(Node, Node)| Ok((name.key().to_owned(), read_matched(matched)?));
            held.0
                .insert(test.key().to_owned(), steps.entries()?.iter().map(step).collect::<Result<_, _>>()?);
        }
        Ok(held)
    }

    /// Each test, each step of it, and what is held there.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &String, &Matched)> {
        self.0.iter().flat_map(|(test, steps)| steps.iter().map(move |(step, matched)| (test, step, matched)))
    }

    /// Whether it holds all of `matched` in that step of `test`.
    pub(crate) fn holds(&self, test: &str, step: &str, matched: &Matched) -> bool {
        self.0.get(test).and_then(|steps| steps.get(step)).is_some_and(|held| held.includes(matched))
    }

    /// The steps of a test that differs or is blocked, in which something that it holds no longer matches.
    pub fn broken(&self, test: &str, progress: &TestProgress) -> Vec<String> {
        let now: BTreeMap<_, _> = progress.by_step.iter().map(|step| (&step.name, &step.matched)).collect();
        let held = self.0.get(test).into_iter().flatten();
        let lost = held.filter(|(step, held)| !now.get(step).is_some_and(|now| now.includes(held)));
        lost.map(|(step, _)| step.clone()).collect()
    }

    /// Adds what matches soundly in a test that differs. Gives the number of steps in which that is more.
    pub(crate) fn add(&mut self, test: &str, progress: &TestProgress) -> usize {
        let nothing = Matched::In(Default::default());
        let gains = |step: &&StepProgress| {
            step.is_sound && step.matched != nothing && !self.holds(test, &step.name, &step.matched)
        };
        let gained: Vec<_> = progress.by_step.iter().filter(gains).collect();
        for step in &gained {
            let held = self.0.entry(test.to_owned()).or_default().entry(step.name.clone());
            held.and_modify(|held| *held = held.union(&step.matched)).or_insert_with(|| step.matched.clone());
        }
        gained.len()
    }

    /// Notes in `details` how the tests of `report` that differ stand against it, and adds those in which it is
    /// broken to `standing`.
    pub fn judge(&self, report: &Report, standing: &mut RatchetStanding, details: &mut RunDetails) {
        let mut after = self.clone();
        for result in
            report.tests.iter().filter(|it| matches!(it.verdict, Verdict::Differs | Verdict::Blocked))
        {
            let Some(progress) = details.progress.get(&result.id) else { continue };
            if standing.broken.contains(&result.id) {
                continue;
            }
            let broken = self.broken(&result.id, progress);
            details.steps_held += self.0.get(&result.id).map_or(0, BTreeMap::len) - broken.len();
            if !details.unsteady.contains(&result.id) {
                details.steps_gained += after.add(&result.id, progress);
            }
            if !broken.is_empty() {
                standing.broken.push(result.id.clone());
                details.steps_broken.insert(result.id.clone(), broken);
            }
        }
    }

    /// A violation for each test in which it holds a step that `suite` no longer has.
    pub fn vanished(&self, suite: &Suite) -> Vec<Violation> {
        let tests: BTreeMap<_, _> = suite.all_tests().map(|test| (&test.id, test)).collect();
        let mut gone = Vec::new();
        for (id, held) in &self.0 {
            let steps = tests.get(id).into_iter().flat_map(|test| {
                test.steps.iter().enumerate().map(|(index, step)| step_name(test, index, &step.label))
            });
            let names: std::collections::BTreeSet<_> = steps.collect();
            gone.extend(held.keys().find(|step| !names.contains(*step)).map(|step| Violation {
                guard: "ratchet",
                at: Location::file(RATCHET_FILE),
                message: format!(
                    "the step `{step}` of `{id}` matched before, and the suite no longer has it"
                ),
                cure:
                    "restore the step; if it or its test was renamed, rename it in this file too".to_owned(),
            }));
        }
        gone
    }

    /// Its lines of the ratchet's file, without the tests that are held as a whole.
    pub(crate) fn render(&self, is_held_whole: impl Fn(&String) -> bool) -> String {
        let mut text = String::new();
        for (test, steps) in self.0.iter().filter(|(test, _)| !is_held_whole(test)) {
            // YAML takes a key of more than 1,024 characters only after a question mark.
            let key = |name: &str, indent: &str| match Value::from(name).to_string() {
                long if long.len() > 1000 => format!("{indent}? {long}\n{indent}:"),
                short => format!("{indent}{short}:"),
            };
            let _ = writeln!(text, "{}", key(test, "  "));
            text.extend(
                steps.iter().map(|(step, matched)| format!("{} {}\n", key(step, "    "), spelled(matched))),
            );
        }
        if text.is_empty() {
            text
        } else {
            format!("# What has matched in tests that still differ.\npartly:\n{text}")
        }
    }
}
