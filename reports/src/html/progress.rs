//! The migration's progress: each inventory, by domain, down to its tests.

use maud::{Markup, html};
use yardstick_inventory::{Coverage, Entry, Figures, Kind, Progress, Section, Standing};
use yardstick_runtime::Verdict;

use super::badge;
use super::results::Index;
use crate::Outcome;
use crate::coverage::{UNKNOWN, UNTOUCHED, heading, in_words, outcomes};
use crate::terminal::printable;

/// The parts of a bar, in order: the class and the name of each.
const PARTS: [(&str, &str); 5] = [
    ("good", "passing"),
    ("bad", "failing"),
    ("unknown", "not judged"),
    ("warn", "gap"),
    ("quiet", "excluded"),
];

fn bar(figures: Figures) -> Markup {
    let Figures { passing, failing, gaps, excluded, .. } = figures;
    let counts = [passing, failing, figures.tested() - passing - failing, gaps, excluded];
    html! {
        span.bar {
            @for ((class, name), count) in PARTS.into_iter().zip(counts).filter(|(_, count)| *count > 0) {
                i class=(class) style={ "flex-grow:" (count) } title={ (count) " " (name) } {}
            }
        }
    }
}

fn card(title: &str, figures: Figures, caption: &str) -> Markup {
    html! {
        div.card {
            p.aside { (title) }
            p.figure { b { (figures.passing) } " of " (figures.total) " pass" }
            (bar(figures))
            p.aside { (caption) }
        }
    }
}

pub(super) fn cards(outcome: &Outcome) -> Markup {
    let report = &outcome.report;
    let (total, passing) = (report.tests.len(), report.count(Verdict::Pass));
    let failing = report.count(Verdict::Differs) + report.count(Verdict::Blocked);
    let caption = if outcome.coverage.is_known() { format!("{failing} failing") } else { UNKNOWN.to_owned() };
    html! {
        div.cards {
            @for section in &outcome.coverage.sections {
                (card(heading(section.kind), section.figures(), &in_words(section.figures())))
            }
            (card("Tests", Figures { total, covered: total, passing, failing, ..Figures::default() }, &caption))
            @let [passing, total, not_run] = outcome.last.details().steps();
            @let figures = Figures { total, covered: total, passing, failing: total - passing - not_run, ..Figures::default() };
            @if total > 0 { (card("Steps", figures, &format!("{} differ, {not_run} did not run", figures.failing))) }
        }
    }
}

fn entry(kind: Kind, entry: &Entry, index: &Index) -> Markup {
    let Entry { item, standing, reason, tests, answers, progress, .. } = entry;
    let (tone, word) = match (standing, progress) {
        (_, Some(Progress::Passing)) => ("good", "passing"),
        (_, Some(Progress::Failing)) => ("bad", "failing"),
        (Standing::Gap, _) => ("warn", "gap"),
        (Standing::Excluded, _) => ("quiet", "excluded"),
        _ => ("quiet", "not judged"),
    };
    let is_titled = kind == Kind::Feature && !item.title.is_empty();
    let (name, aside) = if is_titled { (&item.title, &item.id) } else { (&item.id, &item.title) };
    html! {
        details.row.problem[tone == "bad" || tone == "warn"] {
            summary {
                (badge(tone, word))
                span.name { (printable(name)) @if *standing == Standing::Partial { " " em { "in part" } } }
                span.aside { (printable(aside)) }
            }
            div.body {
                @if !item.description.is_empty() { p { (printable(&item.description)) } }
                @if let Some(reason) = reason { p.note { b { (standing.name()) ": " } (printable(reason)) } }
                @if !answers.is_empty() {
                    p { "Outcomes on the legacy app: " (answers.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")) }
                }
                (index.links(tests.iter().map(String::as_str), if kind == Kind::Feature { usize::MAX } else { 12 }))
                p.aside { (item.at) }
            }
        }
    }
}

fn section(section: &Section, index: &Index) -> Markup {
    html! {
        section.group {
            h2 {
                (heading(section.kind))
                span.legend { @for (class, name) in PARTS { i class=(class) {} (name) } }
            }
            @if section.kind == Kind::Operation { p.aside { "By outcome on the legacy app: " (outcomes(section)) } }
            div.panel {
                @for (name, entries) in section.groups() {
                    @let figures = Figures::of(entries.iter().copied());
                    details.domain.group data-name=(printable(name)) {
                        summary {
                            span.name { (printable(name)) }
                            (bar(figures))
                            span.aside { b { (figures.passing) } " of " (figures.total) " pass" }
                        }
                        @for item in entries { (entry(section.kind, item, index)) }
                    }
                }
            }
        }
    }
}

pub(super) fn features(coverage: &Coverage, index: &Index) -> Markup {
    html! { @for it in coverage.sections.iter().filter(|it| it.kind == Kind::Feature) { (section(it, index)) } }
}

/// Operations, journeys, and the tables that no test touches.
pub(super) fn others(coverage: &Coverage, index: &Index) -> Markup {
    html! {
        @for it in coverage.sections.iter().filter(|it| it.kind != Kind::Feature) { (section(it, index)) }
        @if !coverage.untouched_tables.is_empty() {
            section.group {
                h2 { "Untouched tables" }
                p.aside { (UNTOUCHED) }
                div.panel {
                    @for (store, tables) in &coverage.untouched_tables {
                        div.row.line { (badge("quiet", &printable(store))) span.name { (printable(&tables.join(", "))) } }
                    }
                }
            }
        }
    }
}
