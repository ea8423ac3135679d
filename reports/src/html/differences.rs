//! Expected and actual, side by side.

use std::time::Duration;

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};
use yardstick_golden::DifferenceKind;
use yardstick_runtime::Finding;

use super::badge;
use super::results::Index;
use crate::Cause;
use crate::terminal::{printable, printable_lines};

/// How many causes are open at first.
const OPEN: usize = 5;

/// Both texts, each with what the other lacks marked. Texts that have little in common are left unmarked.
fn marked(expected: &str, actual: &str, by_line: bool) -> [Markup; 2] {
    let [old, new] = [expected, actual].map(|text| {
        let is_end = |c: char| if by_line { c == '\n' } else { !c.is_alphanumeric() };
        text.split_inclusive(is_end).collect::<Vec<_>>()
    });
    let diff = TextDiff::configure().timeout(Duration::from_millis(20)).diff_slices(&old, &new);
    let is_close = by_line || diff.ratio() >= 0.5;
    [ChangeTag::Insert, ChangeTag::Delete].map(|other_side| {
        html! {
            @for change in diff.iter_all_changes().filter(|change| change.tag() != other_side) {
                @if is_close && change.tag() != ChangeTag::Equal { mark { (change.value()) } } @else { (change.value()) }
            }
        }
    })
}

/// The findings of one step, at most `most` of them.
pub(super) fn step(findings: &[Finding], most: usize) -> Markup {
    let first = &findings[0];
    html! {
        p.step {
            code { (printable(&first.step)) }
            span.aside { @if let Some(actor) = &first.actor { "as " (printable(actor)) " · " } (first.at) }
        }
        table.sides {
            tr { th { "Where" } th { "Expected" } th { "Actual" } }
            @for Finding { difference, .. } in findings.iter().take(most) {
                @let [expected, actual] = [&difference.expected, &difference.actual].map(|text| printable_lines(text));
                @let [expected, actual] = marked(&expected, &actual, difference.kind == DifferenceKind::Lines);
                tr { td { (printable(&difference.path.to_string())) } td.expected { (expected) } td.actual { (actual) } }
            }
        }
        @if findings.len() > most { p.aside { "… and " (findings.len() - most) " more in this step" } }
    }
}

pub(super) fn by_cause(causes: &[Cause], index: &Index) -> Markup {
    html! {
        @if !causes.is_empty() {
            section.group {
                h2 { "Differences" span.aside { (crate::terminal::counted(causes.len(), "cause")) } }
                div.panel {
                    @for (number, cause) in causes.iter().enumerate() {
                        @let paths = cause.paths();
                        details.row.problem open[number < OPEN] {
                            summary {
                                (badge("bad", &format!("× {}", cause.places.len())))
                                span.name { (printable(&cause.title())) }
                                span.aside { (cause.extent()) }
                            }
                            div.body {
                                (step(std::slice::from_ref(cause.example().finding), 1))
                                @if paths.len() > 1 { p.aside { "At " (printable(&paths[..paths.len().min(30)].join(", "))) } }
                                (index.links(cause.tests().iter().map(|test| test.id.as_str()), 12))
                            }
                        }
                    }
                }
            }
        }
    }
}
