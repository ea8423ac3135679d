//! Each test, with all that is known of why it failed.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, html};
use yardstick_runtime::{Artifact, Report, TestResult, Verdict};

use super::{badge, differences};
use crate::Outcome;
use crate::terminal::{printable, printable_lines};

/// The bytes of screenshots that one report takes in. Further ones are only named.
const PICTURES: usize = 20 << 20;
/// How many differences of one step are shown.
const SHOWN: usize = 25;

fn tone(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "good",
        Verdict::Differs => "bad",
        Verdict::Blocked | Verdict::NoVerdict => "warn",
    }
}

/// Each test's place in the report and its verdict, by its id.
pub(super) struct Index<'r>(HashMap<&'r str, (usize, Verdict)>);

impl<'r> Index<'r> {
    pub fn of(report: &'r Report) -> Self {
        Index(
            report.tests.iter().enumerate().map(|(n, test)| (test.id.as_str(), (n, test.verdict))).collect(),
        )
    }

    /// Links to at most `most` tests, those that did not pass first.
    pub fn links<'i>(&self, ids: impl Iterator<Item = &'i str>, most: usize) -> Markup {
        let mut tests: Vec<_> = ids.map(|id| (id, self.0.get(id))).collect();
        tests.sort_by_key(|(_, known)| known.is_none_or(|(_, verdict)| *verdict == Verdict::Pass));
        html! {
            ul.links {
                @for (id, known) in tests.iter().take(most) {
                    @match known {
                        Some((number, verdict)) => {
                            li class=(tone(*verdict)) { a href={ "#t" (number) } title=(verdict.name()) { (printable(id)) } }
                        }
                        None => { li.quiet { (printable(id)) " (not run)" } }
                    }
                }
                @if tests.len() > most { li.quiet { (tests.len() - most) " more" } }
            }
        }
    }
}

fn artifact(artifact: &Artifact, room: &mut usize) -> Markup {
    let picture = (artifact.kind == "screenshot").then(|| std::fs::read(&artifact.path).ok()).flatten();
    let picture = picture.filter(|bytes| bytes.len() <= *room).inspect(|bytes| *room -= bytes.len());
    html! {
        @if let Some(bytes) = picture {
            img alt="The page when the flow failed" loading="lazy" src={ "data:image/png;base64," (BASE64_STANDARD.encode(bytes)) };
        } @else {
            p.aside { (artifact.kind) ": " code { (printable(&artifact.path.to_string_lossy())) } }
        }
    }
}

fn test(number: usize, result: &TestResult, outcome: &Outcome, room: &mut usize) -> Markup {
    let line = html! {
        @if result.flaky { (badge("warn", "flaky")) } @else { (badge(tone(result.verdict), result.verdict.name())) }
        span.name { (printable(&result.id)) }
        @if let Some(progress) = outcome.last.details().progress.get(&result.id).filter(|it| it.matching < it.steps) {
            span.aside { (progress.matching) " of " (progress.steps) " steps" }
        }
        span.aside { (result.duration.as_millis()) " ms" }
    };
    if result.verdict == Verdict::Pass && !result.flaky {
        return html! { div.row.line id={ "t" (number) } { (line) } };
    }
    html! {
        details.row.problem id={ "t" (number) } {
            summary { (line) }
            div.body {
                @for findings in result.findings.chunk_by(|a, b| a.step_number == b.step_number) {
                    (differences::step(findings, SHOWN))
                }
                @if let Some(blocker) = &result.blocked_by {
                    p { "Blocked by the seed's step " code { (printable(&blocker.step)) } " at " (blocker.at) }
                }
                @for note in result.reason.iter().chain(result.remarks()) { p.note { (printable_lines(note)) } }
                @for file in &result.artifacts { (artifact(file, room)) }
                pre.again { (printable(&outcome.again(&result.id))) }
            }
        }
    }
}

pub(super) fn list(outcome: &Outcome) -> Markup {
    let (tests, mut room) = (&outcome.report.tests, PICTURES);
    let mut rows: Vec<_> = tests.iter().enumerate().collect();
    rows.sort_by_key(|(_, test)| test.verdict == Verdict::Pass && !test.flaky);
    html! {
        @if !tests.is_empty() {
            section.group {
                h2 { "Tests" span.aside { (tests.len()) } }
                div.panel {
                    // A browser lays out only the blocks that are in sight.
                    @for block in rows.chunks(50) {
                        div.block.group { @for (number, result) in block { (test(*number, result, outcome, &mut room)) } }
                    }
                }
            }
        }
    }
}
