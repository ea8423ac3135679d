//! The JSON report. Its fields are a contract: they may gain siblings, and never change or go.

use serde_json::{Value, json};
use yardstick_golden::FORMAT;
use yardstick_guards::Violation;
use yardstick_inventory::{Coverage, Entry, Figures, Kind, Section};
use yardstick_runtime::{Finding, TestResult, Verdict};

use crate::{Cause, Outcome, causes};

pub(crate) fn render(outcome: &Outcome) -> String {
    let report = &outcome.report;
    let mut json = json!({
        "format": FORMAT,
        "verdict": report.verdict().name(),
        "exit_code": outcome.exit() as u8,
        "duration_ms": report.duration.as_millis() as u64,
        "counts": Verdict::ALL.map(|verdict| (verdict.name(), report.count(verdict))).into_iter().collect::<Value>(),
        "error": report.error,
        "ratchet": outcome.ratchet.as_ref().map(|standing| json!({"held": standing.held, "broken": standing.broken, "newly_green": standing.newly_green})),
        "diagnosis": report.diagnosis,
        "warnings": report.warnings,
        "guards": outcome.violations.iter().map(violation).collect::<Value>(),
        "coverage": coverage(&outcome.coverage),
        "causes": causes(report).iter().map(cause).collect::<Value>(),
        "tests": report.tests.iter().map(test).collect::<Value>(),
    });
    outcome.shard.iter().for_each(|label| crate::shard::label(&mut json, outcome, label));
    format!("{json:#}\n")
}

pub(crate) fn violation(found: &Violation) -> Value {
    json!({"guard": found.guard, "file": &*found.at.file, "line": found.at.line, "message": found.message, "cure": found.cure})
}

pub(crate) fn test(result: &TestResult) -> Value {
    json!({
        "id": result.id,
        "verdict": result.verdict.name(),
        "duration_ms": result.duration.as_millis() as u64,
        "file": &*result.at.file,
        "line": result.at.line,
        "differences": result.findings.iter().map(difference).collect::<Value>(),
        "blocked_by": result.blocked_by.as_ref().map(|blocker| json!({"step": blocker.step, "file": &*blocker.at.file, "line": blocker.at.line})),
        "reason": result.reason,
        "notes": result.notes,
        "flaky": result.flaky,
        "accepted": result.accepted,
        "signature": (result.verdict != Verdict::Pass).then(|| yardstick_history::signature(result)),
        "artifacts": result.artifacts.iter().map(|artifact| (artifact.kind, artifact.path.display().to_string())).collect::<Value>(),
    })
}

fn difference(finding: &Finding) -> Value {
    json!({
        "step": finding.step,
        "path": finding.difference.path.to_string(),
        "expected": finding.difference.expected,
        "actual": finding.difference.actual,
        "step_number": finding.step_number,
        "file": &*finding.at.file,
        "line": finding.at.line,
        "as": finding.actor,
    })
}

fn cause(cause: &Cause) -> Value {
    json!({
        "title": cause.title(),
        "count": cause.places.len(),
        "tests": cause.tests().iter().map(|test| test.id.as_str()).collect::<Value>(),
        "paths": cause.paths(),
        "example": difference(cause.example().finding),
    })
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
