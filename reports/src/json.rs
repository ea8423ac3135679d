//! The JSON report. Its fields are a contract: they may gain siblings, and never change or go.

use std::collections::HashMap;
use std::ptr::from_ref;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};
use yardstick_golden::FORMAT;
use yardstick_guards::{RatchetStanding, Violation};
use yardstick_inventory::{Coverage, Entry, Figures, Kind, Section};
use yardstick_runtime::{Finding, TestResult, Verdict};

use crate::notes::{Noted, noted};
use crate::{Cause, Outcome};

/// An outcome is serialised as its JSON report.
impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        report(self).serialize(serializer)
    }
}

pub(crate) fn render(outcome: &Outcome) -> String {
    format!("{:#}\n", report(outcome))
}

fn report(outcome: &Outcome) -> Value {
    let (report, details) = (&outcome.report, outcome.last.details());
    let [matching, steps, not_run] = details.steps();
    let ratchet = |standing: &RatchetStanding| {
        json!({
            "held": standing.held, "broken": standing.broken, "newly_green": standing.newly_green,
            "steps_held": details.steps_held, "steps_gained": details.steps_gained, "steps_broken": details.steps_broken,
        })
    };
    let test = |result: &TestResult| {
        let mut json = json!(TestJson::of(result));
        if let Some(progress) = details.progress.get(&result.id) {
            json["steps"] =
                json!({"total": progress.steps, "matching": progress.matching, "not_run": progress.not_run});
        }
        json
    };
    let mut json = json!({
        "format": FORMAT,
        "verdict": report.verdict().name(),
        "exit_code": outcome.exit() as u8,
        "duration_ms": report.duration.as_millis() as u64,
        "counts": Verdict::ALL.map(|verdict| (verdict.name(), report.count(verdict))).into_iter().collect::<Value>(),
        "error": report.error,
        "target": details.target,
        "steps": {"total": steps, "matching": matching, "not_run": not_run},
        "ratchet": outcome.ratchet.as_ref().map(ratchet),
        "diagnosis": report.diagnosis,
        "warnings": report.warnings,
        "notes": noted(report).iter().map(note).collect::<Value>(),
        "guards": outcome.violations.iter().map(ViolationJson::of).collect::<Vec<_>>(),
        "coverage": coverage(&outcome.coverage),
        "causes": causes(outcome),
        "tests": report.tests.iter().map(test).collect::<Vec<_>>(),
    });
    if let Some(label) = &outcome.shard {
        crate::shard::add_section(&mut json, outcome, label);
    }
    json
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ViolationJson {
    pub guard: String,
    pub file: String,
    pub line: usize,
    pub message: String,
    pub cure: String,
}

impl ViolationJson {
    pub fn of(found: &Violation) -> Self {
        ViolationJson {
            guard: found.guard.to_owned(),
            file: found.at.file.to_string(),
            line: found.at.line,
            message: found.message.clone(),
            cure: found.cure.clone(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TestJson {
    pub id: String,
    pub verdict: String,
    pub duration_ms: u64,
    pub file: String,
    pub line: usize,
    pub differences: Vec<DifferenceJson>,
    pub blocked_by: Option<BlockerJson>,
    pub reason: Option<String>,
    pub notes: Vec<String>,
    pub flaky: bool,
    pub accepted: usize,
    pub signature: Option<String>,
    /// Each file's path, by its kind.
    pub artifacts: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BlockerJson {
    pub step: String,
    pub file: String,
    pub line: usize,
}

impl TestJson {
    pub fn of(result: &TestResult) -> Self {
        let blocked_by = result.blocked_by.as_ref().map(|blocker| BlockerJson {
            step: blocker.step.clone(),
            file: blocker.at.file.to_string(),
            line: blocker.at.line,
        });
        let artifacts =
            result.artifacts.iter().map(|it| (it.kind.to_owned(), it.path.display().to_string().into()));
        TestJson {
            id: result.id.clone(),
            verdict: result.verdict.name().to_owned(),
            duration_ms: result.duration.as_millis() as u64,
            file: result.at.file.to_string(),
            line: result.at.line,
            differences: result.findings.iter().map(DifferenceJson::of).collect(),
            blocked_by,
            reason: result.reason.clone(),
            notes: result.notes.clone(),
            flaky: result.flaky,
            accepted: result.accepted,
            signature: (result.verdict != Verdict::Pass).then(|| yardstick_history::signature(result)),
            artifacts: artifacts.collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DifferenceJson {
    pub step: String,
    pub path: String,
    pub expected: String,
    pub actual: String,
    pub step_number: usize,
    pub file: String,
    pub line: usize,
    #[serde(rename = "as")]
    pub actor: Option<String>,
}

impl DifferenceJson {
    fn of(finding: &Finding) -> Self {
        DifferenceJson {
            step: finding.step.clone(),
            path: finding.difference.path.to_string(),
            expected: finding.difference.expected.clone(),
            actual: finding.difference.actual.clone(),
            step_number: finding.step_number,
            file: finding.at.file.to_string(),
            line: finding.at.line,
            actor: finding.actor.clone(),
        }
    }
}

fn note(Noted { note, tests }: &Noted) -> Value {
    json!({
        "aspect": note.aspect.to_string(),
        "place": note.place,
        "change": note.change,
        "tests": tests.iter().map(|test| test.id.as_str()).collect::<Value>(),
    })
}

/// The most widespread first, which programs count on. Each has its `rank` by gravity.
fn causes(outcome: &Outcome) -> Value {
    let gravest_first = outcome.causes();
    let ranks: HashMap<_, _> = gravest_first
        .iter()
        .zip(1..)
        .map(|((it, weight), rank)| (from_ref(it.example().finding), (rank, weight)))
        .collect();
    let json = |cause: &Cause| {
        let (rank, weight) = ranks[&from_ref(cause.example().finding)];
        json!({
            "title": cause.title(),
            "rank": rank,
            "severity": weight.severity(),
            "aspect": weight.aspect,
            "steps_stopped": weight.steps_stopped,
            "count": cause.places.len(),
            "tests": cause.tests().iter().map(|test| test.id.as_str()).collect::<Value>(),
            "paths": cause.paths(),
            "example": DifferenceJson::of(cause.example().finding),
        })
    };
    crate::causes(&outcome.report).iter().map(json).collect()
}

pub(crate) fn coverage(coverage: &Coverage) -> Value {
    if !coverage.is_known() {
        return Value::Null;
    }
    let of = |kind| coverage.sections.iter().find(|section| section.kind == kind).map(section);
    json!({
        "features": of(Kind::Feature),
        "operations": of(Kind::Operation),
        "journeys": of(Kind::Journey),
        "untouched_tables": coverage.untouched_tables,
    })
}

fn figures(figures: Figures) -> Value {
    let Figures { total, covered, partial, excluded, gaps, passing, failing, proven } = figures;
    json!({
        "total": total, "covered": covered, "partial": partial, "excluded": excluded, "gaps": gaps,
        "passing": passing, "failing": failing, "proven": proven,
    })
}

fn section(section: &Section) -> Value {
    let group = |(name, entries): (&str, Vec<&Entry>)| {
        let mut group = figures(Figures::of(entries));
        group["name"] = name.into();
        group
    };
    let item = |entry: &Entry| {
        json!({
            "id": entry.item.id,
            "group": entry.item.group,
            "title": entry.item.title,
            "standing": entry.standing.name(),
            "reason": entry.reason,
            "progress": entry.progress.map(|progress| progress.name()),
            "proven": entry.is_proven,
            "outcomes": entry.answers,
            "tests": entry.tests,
        })
    };
    let mut json = figures(section.figures());
    json["groups"] = section.groups().into_iter().map(group).collect();
    json["items"] = section.entries.iter().map(item).collect();
    json
}
