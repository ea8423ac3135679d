//! What the report opens with: what to do next, and how the migration has gone so far.

use maud::{Markup, html};
use yardstick_guards::TrendPoint;
use yardstick_history::Weight;

use super::{badge, differences};
use crate::terminal::{counted, printable, printable_lines, stopped};
use crate::{Cause, Exit, Outcome};

/// The size of the trend's drawing, in its own units.
const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 100.0;

fn mend(outcome: &Outcome, cause: &Cause, weight: Weight) -> Markup {
    let example = cause.example();
    html! {
        p {
            (badge("bad", weight.severity())) " " b { "Mend this, in " (printable(&example.test.id)) } " "
            span.aside { (cause.extent()) @if let Some(words) = stopped(weight) { "; " (words) } }
        }
        (differences::step(std::slice::from_ref(example.finding), 1))
        pre.again { (printable(&outcome.again(&example.test.id))) }
        p.aside { "If the difference is meant, " code { "yardstick review" } " accepts it." }
    }
}

/// The one thing that helps most. Under a ratchet, what matched before comes first.
pub(super) fn advice(outcome: &Outcome, causes: &[(Cause, Weight)]) -> Markup {
    let broken = outcome.ratchet.as_ref().map_or(&[][..], |standing| &standing.broken);
    let breaks = |(cause, _): &&(Cause, Weight)| cause.tests().iter().any(|test| broken.contains(&test.id));
    let unjudged = outcome.report.tests.iter().find_map(|test| Some((&test.id, test.reason.as_ref()?)));
    let gaps: usize = outcome.coverage.sections.iter().map(|section| section.figures().gaps).sum();
    let body = html! {
        @if let Some((cause, weight)) = causes.iter().find(breaks).or(causes.first()) {
            (mend(outcome, cause, *weight))
        } @else if let Some((test, reason)) = unjudged {
            p { b { "Get a verdict on " (printable(test)) } }
            p.note { (printable_lines(reason)) }
        } @else if let Some(found) = outcome.violations.first() {
            p { (badge("bad", found.guard)) " " b { (printable(&found.message)) } }
            p { "To mend it: " (printable(&found.cure)) }
        } @else if outcome.last.details().target.as_ref().is_some_and(|it| it.is_recorded_from) {
            p { "Replay on the rewrite, with " code { "--start" } " or " code { "--base-url" } "." }
        } @else if gaps > 0 {
            p { "Close " (counted(gaps, "gap")) " in the coverage: " code { "yardstick next --gap" } }
        } @else if outcome.exit() == Exit::Success {
            p { "Nothing differs. To ask more of the rewrite, run " code { "yardstick amplify" } " on the legacy app." }
        }
    };
    html! { section.next { h2 { "Do this next" } div.card.body { (body) } } }
}

/// The share of steps that matched in each commit's evidence, and in this run.
pub(super) fn trend(outcome: &Outcome, earlier: &[TrendPoint]) -> Markup {
    let [matching, steps, _] = outcome.last.details().steps();
    let committed = earlier.iter().map(|it| (format!("{} ({})", it.day, it.commit), it.matching, it.steps));
    let now = (!outcome.is_selection).then(|| ("this run".to_owned(), matching, steps));
    let points: Vec<_> = committed.chain(now).collect();
    let place = |number: usize| {
        let (_, matching, steps) = &points[number];
        let x = WIDTH * number as f64 / (points.len() - 1) as f64;
        (x.round(), (HEIGHT * (1.0 - *matching as f64 / (*steps).max(1) as f64)).round())
    };
    let words = |(name, matching, steps): &(String, usize, usize)| format!("{name}: {matching} of {steps}");
    html! {
        @if let [first, .., last] = points.as_slice() {
            section.trend {
                h2 { "Steps that match" span.aside { "by the evidence in " (counted(earlier.len(), "commit")) } }
                div.card {
                    svg role="img" aria-label="The share of steps that match, over time" viewBox={ "-6 -6 " (WIDTH + 12.0) " " (HEIGHT + 12.0) } {
                        @for y in [0.0, HEIGHT] { line x1="0" x2=(WIDTH) y1=(y) y2=(y) {} }
                        polyline points={ @for (x, y) in (0..points.len()).map(place) { (x) "," (y) " " } } {}
                        @for (number, point) in points.iter().enumerate() {
                            circle cx=(place(number).0) cy=(place(number).1) r="2.5" { title { (words(point)) } }
                        }
                    }
                    p.step { span.aside { (words(first)) } span.aside { (words(last)) } }
                }
            }
        }
    }
}
