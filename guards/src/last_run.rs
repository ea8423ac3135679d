//! What the latest replay of each test found, kept in the suite's output folder.
//!
//! `--failed`, `next`, `review` and `accept` work from it, so that they need no fresh instance. It holds
//! no secrets, and decides no verdict.

use serde::{Deserialize, Serialize};
use yardstick_golden::FORMAT;
use yardstick_runtime::{Finding, TestResult, Verdict};
use yardstick_suite::{OUTPUT_DIR, Suite, read_text};

use crate::{Pin, signature};

const FILE: &str = "last-run.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastDifference {
    pub step: String,
    /// The step's file and line.
    pub file: String,
    pub line: usize,
    pub actor: Option<String>,
    pub path: String,
    pub expected: String,
    pub actual: String,
    /// Differences with one cause have the same key.
    pub cause: String,
    /// That cause, in a few words.
    pub title: String,
    /// What accepting it would pin; `None` if it cannot be accepted.
    pub pin: Option<Pin>,
}

impl LastDifference {
    pub fn new(finding: &Finding, cause: String, title: String, pin: Option<Pin>) -> Self {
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastTest {
    pub id: String,
    pub verdict: String,
    pub signature: String,
    /// The line of the seed's step that blocked it.
    pub blocked_at: Option<usize>,
    /// Why it has no verdict, or what else helps to read it.
    pub notes: Vec<String>,
    pub differences: Vec<LastDifference>,
    /// The command that repeats it.
    pub again: String,
}

impl LastTest {
    pub fn new(result: &TestResult, differences: Vec<LastDifference>, again: String) -> Self {
        LastTest {
            id: result.id.clone(),
            verdict: result.verdict.name().to_owned(),
            signature: signature(result),
            blocked_at: result.blocked_by.as_ref().map(|blocker| blocker.at.line),
            notes: result.reason.iter().chain(&result.notes).cloned().collect(),
            differences,
            again,
        }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass.name()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LastRun {
    format: u64,
    /// In the order in which they ran.
    pub tests: Vec<LastTest>,
    /// The accepted differences that no longer applied.
    pub stale: Vec<Pin>,
}

/// The differences that share a cause, each with its test.
pub type Group<'g> = Vec<(&'g LastTest, &'g LastDifference)>;

impl LastRun {
    pub fn new(tests: Vec<LastTest>, stale: Vec<Pin>) -> Self {
        LastRun { format: FORMAT, tests, stale }
    }

    /// `None` if no replay has left one that this release can read.
    pub fn load(suite: &Suite) -> Option<LastRun> {
        let text = read_text(&suite.root.join(OUTPUT_DIR).join(FILE)).ok()?;
        serde_json::from_str(&text).ok().filter(|last: &LastRun| last.format == FORMAT)
    }

    /// Keeps it. A run of some of the tests leaves what is known of the others.
    pub fn save(&self, suite: &Suite) -> std::io::Result<()> {
        let mut all = self.clone();
        let mut others: std::collections::HashSet<_> =
            suite.tests.iter().map(|test| test.id.as_str()).collect();
        for test in &self.tests {
            others.remove(test.id.as_str());
        }
        let is_other = |id: &str| others.contains(id);
        if let Some(earlier) = (!others.is_empty()).then(|| LastRun::load(suite)).flatten() {
            all.tests.extend(earlier.tests.into_iter().filter(|test| is_other(&test.id)));
            all.stale.extend(earlier.stale.into_iter().filter(|pin| is_other(&pin.test)));
        }
        crate::write_whole(&suite.output_dir("")?.join(FILE), &serde_json::to_string(&all)?)
    }

    pub fn failing(&self) -> impl Iterator<Item = &LastTest> {
        self.tests.iter().filter(|test| !test.passed())
    }

    /// How many tests the seed's step at `line` blocks.
    pub fn blocked_by(&self, line: usize) -> usize {
        self.tests.iter().filter(|test| test.blocked_at == Some(line)).count()
    }

    /// The differences by cause: the seed's first, since the rest may follow from them, then the widest.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let (mut groups, mut places) = (Vec::<Group>::new(), std::collections::HashMap::new());
        for (test, difference) in self
            .tests
            .iter()
            .flat_map(|test| test.differences.iter().map(move |difference| (test, difference)))
        {
            let place = *places.entry(&difference.cause).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push((test, difference));
        }
        let reach = |group: &Group| group.chunk_by(|a, b| a.0.id == b.0.id).count();
        groups.sort_by_cached_key(|group| {
            let (test, first) = group[0];
            let blocked = if test.id == "seed" { self.blocked_by(first.line) } else { 0 };
            std::cmp::Reverse((blocked, reach(group), first.path == "status"))
        });
        groups
    }
}
