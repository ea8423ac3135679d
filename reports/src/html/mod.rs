//! The HTML report: one file that needs nothing else, and reads well without its script.

mod differences;
mod next;
mod progress;
mod results;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};
use yardstick_guards::TrendPoint;

use crate::Outcome;
use crate::notes::noted;
use crate::terminal::{printable, printable_lines};

const STYLE: &str = include_str!("../../page/report.css");
const SCRIPT: &str = include_str!("../../page/report.js");

/// A coloured word. `tone` is `good`, `bad`, `warn` or `quiet`.
fn badge(tone: &str, word: &str) -> Markup {
    html! { span class={ "badge " (tone) } { (word) } }
}

pub(crate) fn render(outcome: &Outcome, trend: &[TrendPoint]) -> String {
    let (report, suite) = (&outcome.report, printable(&outcome.suite));
    // A browser hashes the script after it has made its line endings plain.
    let script = SCRIPT.replace('\r', "");
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(&script))
    );
    let tone = match outcome.exit() {
        crate::Exit::Success => "good",
        crate::Exit::NoVerdict => "warn",
        _ => "bad",
    };
    let (causes, index) = (outcome.causes(), results::Index::of(report));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (outcome.headline()) " · " (suite) " · yardstick" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    p.brand { "yardstick" @if !suite.is_empty() { " / " (suite) } }
                    h1 { span class=(tone) { (outcome.headline()) } " " (outcome.tally()) }
                    @for problem in report.error.iter().chain(&report.diagnosis) {
                        pre.notice { (printable_lines(problem)) }
                    }
                    @if let Some(target) = outcome.target() {
                        @let is_legacy = outcome.last.details().target.as_ref().is_some_and(|it| it.is_recorded_from);
                        p.target.notice[is_legacy].aside[!is_legacy] { "Replayed on " (target) "." }
                    }
                    @if report.error.is_none() {
                        (next::advice(outcome, &causes))
                        (progress::cards(outcome))
                        (next::trend(outcome, trend))
                    }
                }
                nav #filters hidden {
                    input #search type="search" aria-label="Filter" placeholder="Filter by feature, test, path or value";
                    label { input #problems type="checkbox"; " Problems only" }
                    output #shown {}
                    button #theme type="button" { "Light or dark" }
                }
                main {
                    (progress::features(&outcome.coverage, &index))
                    (differences::by_cause(&causes, &index))
                    (guards(outcome))
                    (notes(outcome, &index))
                    (results::list(outcome))
                    (progress::others(&outcome.coverage, &index))
                }
                footer { (format!("{:.1} s", report.duration.as_secs_f64())) " · " code { (printable(&outcome.command)) } }
                script { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}

fn notes(outcome: &Outcome, index: &results::Index) -> Markup {
    let all = noted(&outcome.report);
    html! {
        @if !all.is_empty() {
            section.group {
                h2 { "Notes" span.aside { "differences that fail nothing" } }
                div.panel {
                    @for noted in &all {
                        details.row {
                            summary {
                                (badge("quiet", noted.note.aspect.into()))
                                span.name { code { (printable(&noted.note.place)) } " " (printable(&noted.note.change)) }
                                span.aside { (noted.extent()) }
                            }
                            div.body { (index.links(noted.tests.iter().map(|test| test.id.as_str()), 12)) }
                        }
                    }
                }
            }
        }
    }
}

fn guards(outcome: &Outcome) -> Markup {
    html! {
        @if !outcome.violations.is_empty() || !outcome.report.warnings.is_empty() {
            section.group {
                h2 { "Guards and warnings" }
                div.panel {
                    @for found in &outcome.violations {
                        details.row.problem {
                            summary { (badge("bad", found.guard)) span.name { (printable(&found.message)) } span.aside { (found.at) } }
                            div.body { p { "To mend it: " (printable(&found.cure)) } }
                        }
                    }
                    @for warning in &outcome.report.warnings {
                        div.row.line { (badge("warn", "warning")) span.name { (printable(warning)) } }
                    }
                }
            }
        }
    }
}
