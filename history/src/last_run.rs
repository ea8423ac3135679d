//! What the latest replay of each test found, kept in the suite's output folder.
//!
//! `--failed`, `next`, `review` and `accept` work from it, so that they need no fresh instance. It holds
//! no secrets, and decides no verdict.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yardstick_golden::{FORMAT, Layout};
use yardstick_runtime::{Finding, TestResult, Verdict};
use yardstick_suite::{OUTPUT_DIR, Suite, read_text};

use crate::kept::layout_key;
use crate::{AcceptedDifference, InferAccepted, KeptValues, ReplayedTarget, TestProgress, Weight, signature};

const FILE: &str = "last-run.json";

/// One difference that a replay found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastDifference {
    /// The step's label.
    pub step: String,
    /// The step's file.
    pub file: String,
    /// The step's line.
    pub line: usize,
    /// The identity that the step acted as.
    pub actor: Option<String>,
    /// The place in the step's observation.
    pub path: String,
    /// What the golden asks for, in words.
    pub expected: String,
    /// What came instead, in words.
    pub actual: String,
    /// Differences with one cause have the same key.
    pub cause: String,
    /// That cause, in a few words.
    pub title: String,
    /// The entry that accepting it would store. `None` until [`LastRun::infer_accepted`] is called, and for a
    /// difference that cannot be accepted.
    pub pin: Option<AcceptedDifference>,
}

impl LastDifference {
    /// The record of `finding`, under the key and the title of its cause.
    pub fn new(finding: &Finding, cause: String, title: String, pin: Option<AcceptedDifference>) -> Self {
        LastDifference {
            step: finding.step.clone(),
            file: finding.at.file.to_string(),
            line: finding.at.line,
            actor: finding.actor.clone(),
            path: finding.difference.path.to_string(),
            expected: finding.difference.expected.clone(),
            actual: finding.difference.actual.clone(),
            cause,
            title,
            pin,
        }
    }

    /// Whether both are differences of one step. They must be of one test.
    pub fn is_in_the_step_of(&self, other: &LastDifference) -> bool {
        (self.line, &self.file, &self.step) == (other.line, &other.file, &other.step)
    }
}

/// What the latest replay of one test found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastTest {
    /// The test's id.
    pub id: String,
    /// The name of its verdict.
    pub verdict: String,
    /// Its failure signature.
    pub signature: String,
    /// The line of the seed's step that blocked it.
    pub blocked_at: Option<usize>,
    /// Why it has no verdict, or what else helps to read it.
    pub notes: Vec<String>,
    /// Its differences, without the accepted ones.
    pub differences: Vec<LastDifference>,
    /// The command that repeats it.
    pub again: String,
}

impl LastTest {
    /// The record of `result`.
    pub fn new(result: &TestResult, differences: Vec<LastDifference>, again: String) -> Self {
        LastTest {
            id: result.id.clone(),
            verdict: result.verdict.name().to_owned(),
            signature: signature(result),
            blocked_at: result.blocked_by.as_ref().map(|blocker| blocker.at.line),
            notes: result.reason.iter().chain(result.remarks()).cloned().collect(),
            differences,
            again,
        }
    }

    /// Whether the test matched its golden.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass.name()
    }

    /// Whether its `difference` is in a reply whose status differs too, which makes that another thing altogether.
    pub fn follows_from_a_status(&self, difference: &LastDifference) -> bool {
        difference.path != "status"
            && self.differences.iter().any(|it| it.path == "status" && it.is_in_the_step_of(difference))
    }
}

/// What is known of a run beside the results of its tests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RunDetails {
    /// What it was replayed on.
    pub target: Option<ReplayedTarget>,
    /// By the id of each test.
    pub progress: BTreeMap<String, TestProgress>,
    /// The numbers, from 0, of the intended differences that it needed.
    pub needed_intended: BTreeSet<usize>,
    /// How many steps of tests that differ the ratchet held before, and they still match.
    pub steps_held: usize,
    /// In how many further steps it would hold more.
    pub steps_gained: usize,
    /// By the id of a test, the steps that the ratchet holds and that no longer match.
    pub steps_broken: BTreeMap<String, Vec<String>>,
    /// The ids of the tests whose results changed between repeated runs.
    pub unsteady: BTreeSet<String>,
}

impl RunDetails {
    /// Takes in what another shard or a repeated run knows before it is judged. One on the legacy app taints all.
    pub fn absorb(&mut self, other: RunDetails) {
        self.needed_intended.extend(other.needed_intended);
        if self.target.is_none() || other.target.as_ref().is_some_and(|target| target.is_recorded_from) {
            self.target = other.target;
        }
    }

    /// How many steps match, how many there are, and how many did not run.
    pub fn steps(&self) -> [usize; 3] {
        let sum = |count: fn(&TestProgress) -> usize| self.progress.values().map(count).sum();
        [sum(|it| it.matching), sum(|it| it.steps), sum(|it| it.not_run)]
    }
}

/// The latest result of each test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LastRun {
    format: u64,
    /// The tests, in the order in which they ran.
    pub tests: Vec<LastTest>,
    /// The accepted differences that no longer applied.
    pub stale: Vec<AcceptedDifference>,
    #[serde(default, skip_serializing_if = "KeptValues::is_empty")]
    kept: KeptValues,
    #[serde(default)]
    details: RunDetails,
}

/// The differences that share a cause, each with its test.
pub type Group<'g> = Vec<(&'g LastTest, &'g LastDifference)>;

impl LastRun {
    /// A run of `tests` that found the accepted differences `stale` no longer needed.
    pub fn new(tests: Vec<LastTest>, stale: Vec<AcceptedDifference>) -> Self {
        LastRun { format: FORMAT, tests, stale, ..LastRun::default() }
    }

    /// This run with these details.
    pub fn with_details(self, details: RunDetails) -> Self {
        LastRun { details, ..self }
    }

    /// What else is known of it.
    pub fn details(&self) -> &RunDetails {
        &self.details
    }

    /// The weight of the difference at `path` of the step at `line` of `test`.
    pub fn weight(&self, test: &str, line: usize, path: &str) -> Weight {
        self.details.progress.get(test).map(|progress| progress.weight(line, path)).unwrap_or_default()
    }

    /// The weight of a cause.
    pub fn weight_of(&self, group: &Group) -> Weight {
        Weight::total(group.iter().map(|(test, it)| self.weight(&test.id, it.line, &it.path)))
    }

    /// This run with the values from which accepted values can be inferred.
    pub fn with_values(self, kept: KeptValues) -> Self {
        LastRun { kept, ..self }
    }

    /// The values that the run kept, as far as they are not used up.
    pub fn values(&self) -> &KeptValues {
        &self.kept
    }

    /// Turns the kept values into each difference's [`pin`](LastDifference::pin). An entry that a difference has
    /// already stays.
    pub fn infer_accepted(&mut self, suite: &Suite, infer: InferAccepted) {
        let mut entries = self.kept.infer(suite, infer);
        for test in &mut self.tests {
            if test.id == Layout::TEST {
                let entry = |it: &LastDifference| {
                    entries.remove(&layout_key(&it.path, &it.expected, &it.actual))?.pop()?
                };
                let of_layout = test.differences.iter().map(entry).collect();
                entries.insert(test.id.clone(), of_layout);
            }
            for (difference, entry) in
                test.differences.iter_mut().zip(entries.remove(&test.id).unwrap_or_default())
            {
                difference.pin = difference.pin.take().or(entry);
            }
        }
    }

    /// Reads the suite's last run; `None` if no replay has left one that this release can read.
    pub fn load(suite: &Suite) -> Option<LastRun> {
        let text = read_text(&suite.root.join(OUTPUT_DIR).join(FILE)).ok()?;
        serde_json::from_str(&text).ok().filter(|last: &LastRun| last.format == FORMAT)
    }

    /// Stores this run. The stored results of tests that it did not run are kept.
    pub fn save(&self, suite: &Suite) -> std::io::Result<()> {
        let mut all = self.clone();
        let mut others: std::collections::HashSet<_> =
            suite.tests.iter().map(|test| test.id.as_str()).collect();
        for test in &self.tests {
            others.remove(test.id.as_str());
        }
        let is_other = |id: &str| others.contains(id);
        if let Some(earlier) = (!others.is_empty()).then(|| LastRun::load(suite)).flatten() {
            all.kept.absorb(earlier.kept, is_other);
            all.details.progress.extend(earlier.details.progress.into_iter().filter(|(id, _)| is_other(id)));
            all.tests.extend(earlier.tests.into_iter().filter(|test| is_other(&test.id)));
            all.stale.extend(earlier.stale.into_iter().filter(|entry| is_other(&entry.test)));
        }
        crate::write_whole(&suite.output_dir("")?.join(FILE), &serde_json::to_string(&all)?)
    }

    /// The tests that did not pass.
    pub fn failing(&self) -> impl Iterator<Item = &LastTest> {
        self.tests.iter().filter(|test| !test.passed())
    }

    /// How many tests the seed's step at `line` blocks.
    pub fn blocked_by(&self, line: usize) -> usize {
        self.tests.iter().filter(|test| test.blocked_at == Some(line)).count()
    }

    /// The differences by cause: the gravest first, then the seed's, then the widest. Those that follow from
    /// another status are in none.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let (mut groups, mut places) = (Vec::<Group>::new(), std::collections::HashMap::new());
        let all = self.tests.iter().flat_map(|test| test.differences.iter().map(move |it| (test, it)));
        for (test, difference) in all.filter(|(test, it)| !test.follows_from_a_status(it)) {
            let place = *places.entry(&difference.cause).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push((test, difference));
        }
        let reach = |group: &Group| group.chunk_by(|a, b| a.0.id == b.0.id).count();
        groups.sort_by_cached_key(|group| {
            let (test, first) = group[0];
            let blocked = if test.id == "seed" { self.blocked_by(first.line) } else { 0 };
            std::cmp::Reverse((self.weight_of(group).rank(), blocked, reach(group), first.path == "status"))
        });
        groups
    }
}
