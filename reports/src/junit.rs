//! The JUnit report. A difference is a failure; an error means that there was no verdict.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use yardstick_runtime::{TestResult, Verdict};

use crate::Outcome;
use crate::terminal::{self, counted, printable, printable_lines};

/// `text` with nothing that XML forbids.
fn legal(text: &str) -> String {
    printable_lines(&console::strip_ansi_codes(text)).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn unsuccessful(kind: NonSuccessKind, sort: &str, message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(sort).set_message(legal(&printable(message))).set_description(legal(description));
    status
}

fn case(result: &TestResult, class: &str, name: &str, outcome: &Outcome) -> TestCase {
    let description = || terminal::test_of(result, Some(&outcome.again(&result.id)), outcome);
    let message = match (&result.blocked_by, result.findings.first()) {
        (Some(blocker), _) => format!("blocked by the seed's step at {} ({})", blocker.at, blocker.step),
        (_, Some(first)) => format!(
            "{}, first at {} in {}",
            counted(result.findings.len(), "difference"),
            first.difference.path,
            first.step
        ),
        _ => result.reason.clone().unwrap_or_default(),
    };
    let status = match result.verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::NoVerdict => unsuccessful(NonSuccessKind::Error, "no-verdict", &message, &description()),
        // Under a ratchet only what passed before can fail, and a dashboard must agree with the exit code.
        _ if outcome.ratchet.as_ref().is_some_and(|standing| !standing.broken.contains(&result.id)) => {
            let mut status = TestCaseStatus::skipped();
            let message = format!("not in the ratchet yet: {message}");
            status.set_message(legal(&printable(&message))).set_description(legal(&description()));
            status
        }
        verdict => unsuccessful(NonSuccessKind::Failure, verdict.name(), &message, &description()),
    };
    let mut case = TestCase::new(legal(&printable(name)), status);
    case.set_classname(legal(&printable(class))).set_time(result.duration);
    if result.flaky {
        case.set_system_out(legal(&description()));
    }
    case
}

pub(crate) fn render(outcome: &Outcome) -> String {
    let mut cases = Vec::new();
    for result in &outcome.report.tests {
        let (file, name) = result.id.split_once(": ").unwrap_or((&result.id, &result.id));
        cases.push((file, case(result, file, name, outcome)));
    }
    // What fails the run must fail the report too, or a dashboard would show green.
    let guards = outcome.violations.iter().map(|found| {
        let status =
            unsuccessful(NonSuccessKind::Failure, found.guard, &found.message, &terminal::violation(found));
        ("guards", format!("{}: {}", found.guard, found.message), status)
    });
    let error = outcome.report.error.iter().map(|error| {
        let first = error.lines().next().unwrap_or("");
        ("run", "start".to_owned(), unsuccessful(NonSuccessKind::Error, "no-verdict", first, error))
    });
    for (class, name, status) in guards.chain(error) {
        let mut case = TestCase::new(legal(&printable(&name)), status);
        case.set_classname(class);
        cases.push((class, case));
    }
    let mut report = Report::new("yardstick");
    report.set_time(outcome.report.duration);
    for file in cases.chunk_by(|a, b| a.0 == b.0) {
        let mut suite = TestSuite::new(legal(&printable(file[0].0)));
        suite.add_properties(outcome.target().map(|target| ("target".to_owned(), legal(&target))));
        suite.set_time(file.iter().filter_map(|(_, case)| case.time).sum());
        suite.add_test_cases(file.iter().map(|(_, case)| case.clone()));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing XML to memory cannot fail")
}
