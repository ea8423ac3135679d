//! The JSON reports of shards, read back to be merged.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yardstick_golden::{Difference, FORMAT, Mismatch};
use yardstick_guards::{Violation, is_sealed, seal};
use yardstick_history::{
    AcceptedDifference, KeptValues, LastDifference, LastTest, ReplayedTarget, RunDetails, StoredKind,
    StoredPath,
};
use yardstick_runtime::{Artifact, Blocker, Finding, KEY_VARIABLE, Report, TestResult, Verdict};
use yardstick_suite::{Location, Shard};

use crate::Outcome;
use crate::json::{DifferenceJson, TestJson, ViolationJson};

/// The guards that look at the goldens which a shard loads. The others judge the whole, once it is merged.
const GUARDS: [&str; 2] = ["leak", "edited"];
const ARTIFACTS: [&str; 3] = ["screenshot", "accessibility tree", "trace"];

/// What the shards of one run have in common, and which of them this is.
#[derive(Clone, Debug, PartialEq)]
pub struct ShardLabel {
    /// Which shard this is, and of how many.
    pub shard: Shard,
    /// The digest of the suite that ran.
    pub suite_digest: String,
    /// The digest of the ids of the tests that were dealt out; `None` for the whole suite.
    pub selection: Option<String>,
    /// The commit of the rewrite, with its changes; `None` outside a git repository.
    pub rewrite: Option<String>,
}

/// What one shard found.
#[derive(Debug)]
pub struct ShardReport {
    /// Which run it belongs to.
    pub label: ShardLabel,
    /// The results of its tests.
    pub report: Report,
    /// What the guards found in the goldens that it loaded.
    pub violations: Vec<Violation>,
    /// For each result, the entry that would accept each finding, where the report holds one.
    pub proposals: Vec<Vec<Option<AcceptedDifference>>>,
    /// The accepted differences that did not apply.
    pub stale: Vec<AcceptedDifference>,
    /// The command that repeats the run.
    pub command: String,
}

/// The fields of a shard's JSON report that merging reads.
#[derive(Deserialize)]
struct ReportJson {
    duration_ms: u64,
    diagnosis: Option<String>,
    warnings: Vec<String>,
    guards: Vec<ViolationJson>,
    tests: Vec<TestJson>,
    shard: ShardJson,
}

/// The section that only a shard's report has.
#[derive(Serialize, Deserialize)]
struct ShardJson {
    index: u32,
    count: u32,
    suite_digest: String,
    selection: Option<String>,
    rewrite: Option<String>,
    command: String,
    stale: Vec<AcceptedDifference>,
    /// One for each of the report's tests.
    details: Vec<TestDetails>,
    #[serde(default, skip_serializing_if = "KeptValues::is_empty")]
    kept: KeptValues,
    target: Option<ReplayedTarget>,
    #[serde(default)]
    needed_intended: BTreeSet<usize>,
}

#[derive(Serialize, Deserialize)]
struct TestDetails {
    invalid: bool,
    differences: Vec<DifferenceDetails>,
}

#[derive(Serialize, Deserialize)]
struct DifferenceDetails {
    kind: StoredKind,
    path: StoredPath,
    pin: Option<AcceptedDifference>,
    /// The reports of the first release have none.
    mismatch: Option<Mismatch>,
}

impl TestDetails {
    fn of((result, last): (&TestResult, &LastTest)) -> Self {
        let details = |(Finding { difference, .. }, last): (&Finding, &LastDifference)| DifferenceDetails {
            kind: (&difference.kind).into(),
            path: (&difference.path).into(),
            pin: last.pin.clone(),
            mismatch: Some(difference.mismatch()),
        };
        TestDetails {
            invalid: result.is_invalid,
            differences: result.findings.iter().zip(&last.differences).map(details).collect(),
        }
    }
}

/// Adds to a shard's JSON `report` all else that merging needs, and signs it.
pub(crate) fn add_section(report: &mut Value, outcome: &Outcome, label: &ShardLabel) {
    let section = ShardJson {
        index: label.shard.index,
        count: label.shard.count,
        suite_digest: label.suite_digest.clone(),
        selection: label.selection.clone(),
        rewrite: label.rewrite.clone(),
        command: outcome.command.clone(),
        stale: outcome.last.stale.clone(),
        details: outcome.report.tests.iter().zip(&outcome.last.tests).map(TestDetails::of).collect(),
        kept: outcome.last.values().clone(),
        target: outcome.last.details().target.clone(),
        needed_intended: outcome.last.details().needed_intended.clone(),
    };
    report["shard"] = json!(section);
    report["seal"] = seal(&signed_text(report.clone())).into();
}

/// What a report's signature is of. It is the same after a formatter has sorted the keys.
fn signed_text(mut report: Value) -> String {
    report.sort_all_objects();
    report.to_string()
}

fn location(file: &str, line: usize) -> Location {
    Location { line, ..Location::file(file) }
}

fn finding((json, details): (DifferenceJson, &DifferenceDetails)) -> Option<Finding> {
    let in_words =
        Difference::in_words((&details.path).into(), details.kind.get()?, json.expected, json.actual);
    let mismatch = details.mismatch.clone().unwrap_or_else(|| crate::released::mismatch(&in_words));
    Some(Finding {
        step_number: json.step_number,
        step: json.step,
        at: location(&json.file, json.line),
        actor: json.actor,
        difference: in_words.with_mismatch(&mismatch),
    })
}

fn result((json, details): (TestJson, &TestDetails)) -> Option<TestResult> {
    let artifact = |kind| Some(Artifact { kind, path: json.artifacts.get(kind)?.as_str()?.into() });
    Some(TestResult {
        id: json.id,
        at: location(&json.file, json.line),
        verdict: Verdict::ALL.into_iter().find(|verdict| json.verdict == verdict.name())?,
        duration: Duration::from_millis(json.duration_ms),
        findings: json
            .differences
            .into_iter()
            .zip(&details.differences)
            .map(finding)
            .collect::<Option<_>>()?,
        blocked_by: json.blocked_by.map(|it| Blocker { step: it.step, at: location(&it.file, it.line) }),
        reason: json.reason,
        is_invalid: details.invalid,
        notes: json.notes,
        accepted: json.accepted,
        flaky: json.flaky,
        artifacts: ARTIFACTS.into_iter().filter_map(artifact).collect(),
    })
}

fn violation(json: ViolationJson) -> Option<Violation> {
    let guard = GUARDS.into_iter().find(|guard| json.guard == *guard)?;
    Some(Violation { guard, at: location(&json.file, json.line), message: json.message, cure: json.cure })
}

impl ShardReport {
    /// Reads the text of a shard's JSON report. The error completes the sentence "this file …".
    pub fn parse(file: &str) -> Result<ShardReport, String> {
        ShardReport::parse_with_values(file).map(|(report, ..)| report)
    }

    /// Like [`parse`](Self::parse), and also gives the values that the shard kept for `accept`, and its details.
    pub fn parse_with_values(file: &str) -> Result<(ShardReport, KeptValues, RunDetails), String> {
        let mut json: Value =
            serde_json::from_str(file).map_err(|error| format!("is no JSON report: {error}"))?;
        if let Some(error) = json["error"].as_str() {
            return Err(format!("is from a run that could not begin: {error}"));
        } else if !json["shard"].is_object() {
            return Err("is not from a run with `--shard`".to_owned());
        } else if json["format"] != FORMAT {
            return Err("has a format that needs a newer yardstick".to_owned());
        }
        let altered = || format!("was altered, or sealed with another {KEY_VARIABLE}");
        let stored = json.as_object_mut().and_then(|json| json.shift_remove("seal"));
        if !stored.is_some_and(|stored| is_sealed(&signed_text(json.clone()), stored.as_str().unwrap_or("")))
        {
            return Err(altered());
        }
        serde_json::from_value(json).ok().and_then(ShardReport::read).ok_or_else(altered)
    }

    fn read(json: ReportJson) -> Option<(ShardReport, KeptValues, RunDetails)> {
        let ShardJson {
            index,
            count,
            suite_digest,
            selection,
            rewrite,
            command,
            stale,
            details,
            kept,
            target,
            needed_intended,
        } = json.shard;
        let shard = format!("{index}/{count}").parse().ok()?;
        let report = Report {
            tests: json.tests.into_iter().zip(&details).map(result).collect::<Option<_>>()?,
            diagnosis: json.diagnosis,
            warnings: json.warnings,
            duration: Duration::from_millis(json.duration_ms),
            ..Report::default()
        };
        let proposals = |test: TestDetails| test.differences.into_iter().map(|it| it.pin).collect();
        let report = ShardReport {
            label: ShardLabel { shard, suite_digest, selection, rewrite },
            report,
            violations: json.guards.into_iter().filter_map(violation).collect(),
            proposals: details.into_iter().map(proposals).collect(),
            stale,
            command,
        };
        let mut of_run = RunDetails::default();
        (of_run.target, of_run.needed_intended) = (target, needed_intended);
        Some((report, kept, of_run))
    }
}
