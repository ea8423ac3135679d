//! The reports, as the programs that read them see them.

#![allow(clippy::unwrap_used)]

mod browser;
mod hostile;

use yardstick_golden::{Difference, DifferenceKind, Path};
use yardstick_inventory::{Coverage, Entry, Item, Kind, Section, Standing};
use yardstick_reports::Outcome;
use yardstick_runtime::{Finding, Report, TestResult, Verdict};
use yardstick_suite::Location;

/// A run of `count` tests, in which every tenth differs, and `text` is wherever a text can be.
fn outcome(count: usize, text: &str) -> Outcome {
    let at = Location::file(text);
    let finding = |number, kind| Finding {
        step_number: 1,
        step: text.to_owned(),
        at: at.clone(),
        actor: Some(text.to_owned()),
        difference: Difference {
            sides: None,
            path: Path::of(text),
            kind,
            expected: format!("\"{number}\""),
            actual: format!("\"{text}\""),
        },
    };
    let kinds = [DifferenceKind::Changed, DifferenceKind::Lines, DifferenceKind::Failed];
    let test = |number: usize| TestResult {
        id: format!("{text}: test {number}"),
        at: at.clone(),
        verdict: if number.is_multiple_of(10) { Verdict::Differs } else { Verdict::Pass },
        duration: Default::default(),
        findings: kinds
            .iter()
            .filter(|_| number.is_multiple_of(10))
            .map(|kind| finding(number, kind.clone()))
            .collect(),
        blocked_by: None,
        reason: None,
        is_invalid: false,
        notes: vec![text.to_owned()],
        accepted: 0,
        flaky: false,
        artifacts: vec![],
    };
    let tests: Vec<_> = (0..count).map(test).collect();
    let entry = |(number, tests): (usize, &[TestResult])| Entry {
        item: Item {
            at: at.clone(),
            ..Item::new(text, &format!("{text} domain {}", number % 20), &format!("Feature {number}"))
        },
        standing: Standing::Partial,
        reason: Some(text.to_owned()),
        tests: tests.iter().map(|test| test.id.clone()).collect(),
        answers: Default::default(),
        is_proven: false,
        progress: None,
    };
    let features =
        Section { kind: Kind::Feature, entries: tests.chunks(10).enumerate().map(entry).collect() };
    let untouched_tables = [(text.to_owned(), vec![text.to_owned()])].into();
    let mut coverage = Coverage { sections: vec![features], untouched_tables, stale: vec![] };
    coverage.judge(|id| Some(!id.ends_with("00")));
    Outcome {
        is_selection: false,
        report: Report { tests, warnings: vec![text.to_owned()], ..Report::default() },
        violations: vec![yardstick_guards::Violation {
            guard: "gap",
            at,
            message: text.into(),
            cure: text.into(),
        }],
        coverage,
        ratchet: None,
        shard: None,
        last: Default::default(),
        suite: text.to_owned(),
        command: text.to_owned(),
    }
}

const HOSTILE: &str = "</script><h1>forged</h1>\"><img src=/x>]]>|`[link](http://a.test) @all\n```\n# forged\u{1b}[2J\0\u{ffff}\u{202e}";
