//! The verdicts of a run, which guards and reports consume.

use std::time::Duration;

use yardstick_golden::Difference;
use yardstick_suite::{Location, Step, Test};

/// What became of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It matched its golden.
    Pass,
    /// The target behaved differently.
    Differs,
    /// A step of the seed did not bind a symbol that the test needs.
    Blocked,
    /// Nothing is known: there is no golden, store or browser.
    NoVerdict,
}

impl Verdict {
    /// Every verdict.
    pub const ALL: [Verdict; 4] = [Verdict::Pass, Verdict::Differs, Verdict::Blocked, Verdict::NoVerdict];

    /// Its name in reports and stored results.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Pass => "pass",
            Verdict::Differs => "differs",
            Verdict::Blocked => "blocked",
            Verdict::NoVerdict => "no-verdict",
        }
    }
}

/// One difference, and the step that showed it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The step's number, counted from 1.
    pub step_number: usize,
    /// The step's label.
    pub step: String,
    /// Where the step is written.
    pub at: Location,
    /// Who the step acted as; `None` unless it is a request or a browser step.
    pub actor: Option<String>,
    /// What differed.
    pub difference: Difference,
}

impl Finding {
    /// A finding of the step with this `index`, counted from 0.
    pub fn new(index: usize, step: &Step, difference: Difference) -> Self {
        let actor = step.has_actor().then(|| step.actor.name.clone());
        Finding { step_number: index + 1, step: step.label.clone(), at: step.at.clone(), actor, difference }
    }
}

/// The step of the seed that keeps a test from running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocker {
    /// The step's label.
    pub step: String,
    /// Where the step is written.
    pub at: Location,
}

/// The verdict on one test, and what it rests on.
#[derive(Clone, Debug)]
pub struct TestResult {
    /// The test's id.
    pub id: String,
    /// Where the test is written.
    pub at: Location,
    /// What became of it.
    pub verdict: Verdict,
    /// How long its steps took.
    pub duration: Duration,
    /// Its differences, in the order of its steps.
    pub findings: Vec<Finding>,
    /// The seed's step that kept it from running.
    pub blocked_by: Option<Blocker>,
    /// Why there is no verdict.
    pub reason: Option<String>,
    /// The reason is a mistake in the suite that only running it could show, such as a query that writes.
    pub is_invalid: bool,
    /// What else helps to read the result, such as the clean-up that may have caused it.
    pub notes: Vec<String>,
    /// How many of its differences are accepted, and so are not among the findings.
    pub accepted: usize,
    /// It passed only on a retry.
    pub flaky: bool,
    /// For a flow that failed, the files that show how.
    pub artifacts: Vec<Artifact>,
}

/// A file that shows how a flow failed.
#[derive(Clone, Debug)]
pub struct Artifact {
    /// `screenshot`, `accessibility tree` or `trace`.
    pub kind: &'static str,
    /// Where the file is.
    pub path: std::path::PathBuf,
}

impl TestResult {
    /// A result with no findings.
    pub fn new(test: &Test, verdict: Verdict) -> Self {
        TestResult::named(&test.id, &test.at, verdict)
    }

    pub(crate) fn named(id: &str, at: &Location, verdict: Verdict) -> Self {
        let (id, at) = (id.to_owned(), at.clone());
        TestResult {
            id,
            at,
            verdict,
            duration: Duration::ZERO,
            findings: vec![],
            blocked_by: None,
            reason: None,
            is_invalid: false,
            notes: vec![],
            accepted: 0,
            flaky: false,
            artifacts: vec![],
        }
    }

    pub(crate) fn without_verdict(self, reason: String) -> Self {
        TestResult { verdict: Verdict::NoVerdict, reason: Some(reason), ..self }
    }
}

/// A whole replay.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The result of each test.
    pub tests: Vec<TestResult>,
    /// One explanation for many differences, which reports show first.
    pub diagnosis: Option<String>,
    /// What the user should know, though it fails nothing.
    pub warnings: Vec<String>,
    /// Why the run could not begin.
    pub error: Option<String>,
    /// That error is the user's: bad usage or an invalid suite.
    pub is_invalid: bool,
    /// It is one shard of a run that has tests, though perhaps none fell to it.
    pub is_shard: bool,
    /// How long the replay took.
    pub duration: Duration,
}

impl Report {
    /// How many tests have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.tests.iter().filter(|test| test.verdict == verdict).count()
    }

    /// The verdict on the whole run. One difference decides it, even if other tests have no verdict. An empty
    /// run never passes.
    pub fn verdict(&self) -> Verdict {
        if self.count(Verdict::Differs) + self.count(Verdict::Blocked) > 0 {
            Verdict::Differs
        } else if (self.tests.is_empty() && !self.is_shard)
            || self.error.is_some()
            || self.count(Verdict::NoVerdict) > 0
        {
            Verdict::NoVerdict
        } else {
            Verdict::Pass
        }
    }
}
