//! The JSON reports of shards, read back to be merged.

use std::time::Duration;

use serde_json::{Value, json};
use yardstick_golden::{Difference, DifferenceKind, FORMAT, Path, Segment};
use yardstick_guards::{Violation, seal};
use yardstick_history::AcceptedDifference;
use yardstick_runtime::{Artifact, Blocker, Finding, KEY_VARIABLE, Report, TestResult, Verdict};
use yardstick_suite::{Location, Shard};

use crate::Outcome;

const KINDS: [DifferenceKind; 7] = [
    DifferenceKind::Changed,
    DifferenceKind::Lines,
    DifferenceKind::Missing,
    DifferenceKind::Extra,
    DifferenceKind::Twin,
    DifferenceKind::Order,
    DifferenceKind::Failed,
];
/// The guards that look at the goldens which a shard loads. The others judge the whole, once it is merged.
const GUARDS: [&str; 2] = ["leak", "edited"];
const ARTIFACTS: [&str; 3] = ["screenshot", "accessibility tree", "trace"];

/// What the shards of one run have in common, and which of them this is.
#[derive(Clone, Debug, PartialEq)]
pub struct ShardLabel {
    pub shard: Shard,
    pub suite_digest: String,
    /// The digest of the ids of the tests that were dealt out; `None` for the whole suite.
    pub selection: Option<String>,
    /// The commit of the rewrite, with its changes; `None` outside a git repository.
    pub rewrite: Option<String>,
}

/// What one shard found.
#[derive(Debug)]
pub struct ShardReport {
    pub label: ShardLabel,
    pub report: Report,
    pub violations: Vec<Violation>,
    /// For each result, what accepting each of its findings would pin.
    pub proposals: Vec<Vec<Option<AcceptedDifference>>>,
    pub stale: Vec<AcceptedDifference>,
    pub command: String,
}

/// Adds to a shard's JSON `report` all else that merging needs, and seals it.
pub(crate) fn label(report: &mut Value, outcome: &Outcome, label: &ShardLabel) {
    let segment = |segment: &Segment| match segment {
        Segment::Key(key) => json!(key),
        Segment::Index(index) => json!(index),
        Segment::Each => Value::Null,
    };
    let details = outcome.report.tests.iter().zip(&outcome.last.tests).map(|(result, last)| {
        let detail = |(Finding { difference, .. }, last): (&Finding, &yardstick_history::LastDifference)| {
            let kind = KINDS.iter().position(|kind| *kind == difference.kind);
            json!({"kind": kind, "path": difference.path.0.iter().map(segment).collect::<Value>(), "pin": last.pin, "mismatch": difference.mismatch()})
        };
        json!({"invalid": result.is_invalid, "differences": result.findings.iter().zip(&last.differences).map(detail).collect::<Value>()})
    });
    report["shard"] = json!({
        "index": label.shard.index, "count": label.shard.count, "suite_digest": label.suite_digest,
        "selection": label.selection, "rewrite": label.rewrite, "command": outcome.command,
        "stale": outcome.last.stale, "details": details.collect::<Value>(),
    });
    report["seal"] = sealed(report.clone()).into();
}

/// A formatter may sort the keys, and that changes nothing.
fn sealed(mut report: Value) -> String {
    report.sort_all_objects();
    seal(&report.to_string())
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn list<T>(value: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    value.as_array()?.iter().map(read).collect()
}

fn location(value: &Value) -> Option<Location> {
    Some(Location { line: value["line"].as_u64()? as usize, ..Location::file(value["file"].as_str()?) })
}

fn finding(difference: &Value, detail: &Value) -> Option<Finding> {
    let segment = |value: &Value| {
        let index = || value.as_u64().map_or(Segment::Each, |index| Segment::Index(index as usize));
        Some(text(value).map_or_else(index, Segment::Key))
    };
    let (path, kind) = (Path(list(&detail["path"], segment)?), KINDS.get(detail["kind"].as_u64()? as usize)?);
    let in_words = Difference::in_words(
        path,
        kind.clone(),
        text(&difference["expected"])?,
        text(&difference["actual"])?,
    );
    let stored = serde_json::from_value(detail["mismatch"].clone());
    let mismatch = stored.unwrap_or_else(|_| crate::released::mismatch(&in_words));
    Some(Finding {
        step_number: difference["step_number"].as_u64()? as usize,
        step: text(&difference["step"])?,
        at: location(difference)?,
        actor: text(&difference["as"]),
        difference: in_words.with_mismatch(&mismatch),
    })
}

fn result(test: &Value, details: &Value) -> Option<TestResult> {
    let findings = test["differences"].as_array()?.iter().zip(details["differences"].as_array()?);
    let artifact = |kind| Some(Artifact { kind, path: test["artifacts"][kind].as_str()?.into() });
    let blocker = &test["blocked_by"];
    Some(TestResult {
        id: text(&test["id"])?,
        at: location(test)?,
        verdict: Verdict::ALL.into_iter().find(|verdict| test["verdict"] == verdict.name())?,
        duration: Duration::from_millis(test["duration_ms"].as_u64()?),
        findings: findings.map(|(difference, detail)| finding(difference, detail)).collect::<Option<_>>()?,
        blocked_by: text(&blocker["step"]).zip(location(blocker)).map(|(step, at)| Blocker { step, at }),
        reason: text(&test["reason"]),
        is_invalid: details["invalid"] == true,
        notes: list(&test["notes"], text)?,
        accepted: test["accepted"].as_u64()? as usize,
        flaky: test["flaky"] == true,
        artifacts: ARTIFACTS.into_iter().filter_map(artifact).collect(),
    })
}

fn violation(value: &Value) -> Option<Violation> {
    let guard = GUARDS.into_iter().find(|guard| value["guard"] == *guard)?;
    Some(Violation {
        guard,
        at: location(value)?,
        message: text(&value["message"])?,
        cure: text(&value["cure"])?,
    })
}

impl ShardReport {
    /// The error completes "this file …".
    pub fn parse(file: &str) -> Result<ShardReport, String> {
        let mut json: Value =
            serde_json::from_str(file).map_err(|error| format!("is no JSON report: {error}"))?;
        if let Some(error) = json["error"].as_str() {
            return Err(format!("is from a run that could not begin: {error}"));
        } else if !json["shard"].is_object() {
            return Err("is not from a run with `--shard`".to_owned());
        } else if json["format"] != FORMAT {
            return Err("has a format that needs a newer yardstick".to_owned());
        }
        let seal = json.as_object_mut().and_then(|json| json.shift_remove("seal"));
        let is_whole = seal.is_some_and(|seal| seal == sealed(json.clone()));
        let read = is_whole.then(|| ShardReport::read(&json)).flatten();
        read.ok_or_else(|| format!("was altered, or sealed with another {KEY_VARIABLE}"))
    }

    fn read(json: &Value) -> Option<ShardReport> {
        let (own, pin) =
            (&json["shard"], |pin: &Value| serde_json::from_value::<AcceptedDifference>(pin.clone()).ok());
        let tests = json["tests"].as_array()?.iter().zip(own["details"].as_array()?);
        Some(ShardReport {
            label: ShardLabel {
                shard: format!("{}/{}", own["index"], own["count"]).parse().ok()?,
                suite_digest: text(&own["suite_digest"])?,
                selection: text(&own["selection"]),
                rewrite: text(&own["rewrite"]),
            },
            report: Report {
                tests: tests.map(|(test, details)| result(test, details)).collect::<Option<_>>()?,
                diagnosis: text(&json["diagnosis"]),
                warnings: list(&json["warnings"], text)?,
                duration: Duration::from_millis(json["duration_ms"].as_u64()?),
                ..Report::default()
            },
            violations: json["guards"].as_array()?.iter().filter_map(violation).collect(),
            proposals: list(&own["details"], |test| list(&test["differences"], |it| Some(pin(&it["pin"]))))?,
            stale: list(&own["stale"], pin)?,
            command: text(&own["command"])?,
        })
    }
}
