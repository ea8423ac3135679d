//! Expected and actual, side by side.

use std::time::Duration;

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};
use yardstick_golden::DifferenceKind;
use yardstick_history::Weight;
use yardstick_runtime::Finding;

use super::badge;
use super::results::Index;
use crate::Cause;
use crate::terminal::{counted, has_other_status, printable, printable_lines, stopped};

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

fn sides(findings: &[Finding]) -> Markup {
    html! {
        table.sides {
            tr { th { "Where" } th { "Expected" } th { "Actual" } }
            @for Finding { difference, .. } in findings {
                @let [expected, actual] = [&difference.expected, &difference.actual].map(|text| printable_lines(text));
                @let is_lines = difference.kind == DifferenceKind::Lines;
                @let [expected, actual] = marked(&expected, &actual, is_lines);
                tr.lines[is_lines] { td { (printable(&difference.path.to_string())) } td.expected { (expected) } td.actual { (actual) } }
            }
        }
    }
}

/// The findings of one step, at most `most` of them. Another status folds the rest behind it.
pub(super) fn step(findings: &[Finding], most: usize) -> Markup {
    let first = &findings[0];
    let shown = &findings[..findings.len().min(most)];
    let (open, folded) = shown.split_at(if has_other_status(shown) { 1 } else { shown.len() });
    html! {
        p.step {
            code { (printable(&first.step)) }
            span.aside { @if let Some(actor) = &first.actor { "as " (printable(actor)) " · " } (first.at) }
        }
        (sides(open))
        @if !folded.is_empty() {
            details { summary.aside { (counted(findings.len() - 1, "difference")) " behind this status" } (sides(folded)) }
        }
        @if findings.len() > most { p.aside { "… and " (findings.len() - most) " more in this step" } }
    }
}

pub(super) fn by_cause(causes: &[(Cause, Weight)], index: &Index) -> Markup {
    html! {
        @if !causes.is_empty() {
            section.group {
                h2 { "Differences" span.aside { (counted(causes.len(), "cause")) } }
                div.panel {
                    @for (number, (cause, weight)) in causes.iter().enumerate() {
                        @let paths = cause.paths();
                        details.row.problem open[number < OPEN] {
                            summary {
                                (badge("bad", weight.severity()))
                                span.name { (printable(&cause.title())) }
                                span.aside { (cause.extent()) @if let Some(words) = stopped(*weight) { "; " (words) } }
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
