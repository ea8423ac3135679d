//! Coverage in the terminal, and the words for it that all reports share.

use std::fmt::Write;

use console::{Alignment, measure_text_width, pad_str, style};
use yardstick_inventory::{Answer, Challenge, Challenges, Coverage, Figures, Kind, Section, Standing};

use crate::terminal::{counted, printable};

pub(crate) const UNKNOWN: &str = "Coverage is unknown: the suite has no inventory.";
pub(crate) const UNTOUCHED: &str =
    "No test changes or reads these tables. They may belong to features that nobody listed.";

pub(crate) fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Feature => "Features",
        Kind::Operation => "API operations",
        Kind::Journey => "Journeys",
    }
}

/// "12 of 15 covered (1 in part), 9 proven, 2 excluded, 1 gap".
pub(crate) fn in_words(figures: Figures) -> String {
    let mut text = format!("{} of {} covered", figures.tested(), figures.total);
    let others = [
        (figures.partial, format!(" ({} in part)", figures.partial)),
        (figures.proven, format!(", {} proven", figures.proven)),
        (figures.excluded, format!(", {} excluded", figures.excluded)),
        (figures.gaps, format!(", {}", counted(figures.gaps, "gap"))),
    ];
    text.extend(others.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words));
    text
}

/// How many operations were seen with each outcome.
pub(crate) fn outcomes(section: &Section) -> String {
    Answer::ALL.map(|answer| format!("{} {}", section.answered(answer), answer.name())).join(", ")
}

/// "9 of 12 challenged: who 9, whose 4, …".
pub(crate) fn challenged(section: &Section, challenges: &Challenges) -> String {
    let with = |is_meant: &dyn Fn(Challenge) -> bool| {
        section.entries.iter().filter(|entry| challenges.made_of(section.kind, entry).any(is_meant)).count()
    };
    let kinds: Vec<_> =
        Challenge::all().map(|kind| format!("{kind} {}", with(&|made| made == kind))).collect();
    format!("{} of {} challenged: {}", with(&|_| true), section.figures().total, kinds.join(", "))
}

/// A line for each inventory on the challenges that the suite makes. Nothing if it makes none.
pub fn challenges(coverage: &Coverage, challenges: &Challenges) -> String {
    let width = coverage.sections.iter().map(|section| section.kind.plural().len()).max().unwrap_or(0);
    let line = |section: &Section| {
        format!("  {:width$}  {}\n", section.kind.plural(), challenged(section, challenges))
    };
    let lines: String = coverage.sections.iter().map(line).collect();
    if challenges.is_empty() { String::new() } else { format!("{}\n{lines}", style("CHALLENGES").bold()) }
}

fn rows(margin: &str, rows: &[(String, Figures)], with_progress: bool) -> String {
    let width = rows.iter().map(|(name, _)| measure_text_width(name)).max().unwrap_or(0).min(40);
    let row = |(name, figures): &(String, Figures)| {
        let passing = if with_progress { format!("{:>3} passing, ", figures.passing) } else { String::new() };
        format!("{margin}{}  {passing}{}\n", pad_str(name, width, Alignment::Left, None), in_words(*figures))
    };
    rows.iter().map(row).collect()
}

/// A line for each inventory. `with_progress` adds what the target passes.
pub fn summary(coverage: &Coverage, with_progress: bool) -> String {
    if !coverage.is_known() {
        let note =
            "note: coverage is unknown, since the suite has no inventory; see `yardstick discover --help`";
        return format!("{}\n", style(note).dim());
    }
    let named = |section: &Section| (section.kind.plural().to_owned(), section.figures());
    let named: Vec<_> = coverage.sections.iter().map(named).collect();
    format!("{}\n{}", style("COVERAGE").bold(), rows("  ", &named, with_progress))
}

/// Each inventory by domain or tag, with all of its gaps, and then the tables that no test touches.
pub fn details(coverage: &Coverage) -> String {
    let mut text = String::new();
    for section in &coverage.sections {
        let groups =
            section.groups().into_iter().map(|(name, entries)| (printable(name), Figures::of(entries)));
        let table = rows("  ", &groups.collect::<Vec<_>>(), false);
        let _ = write!(text, "{}\n{table}", style(heading(section.kind)).bold());
        if section.kind == Kind::Operation {
            let _ = writeln!(text, "  by outcome: {}", outcomes(section));
        }
        for gap in section.entries.iter().filter(|entry| entry.standing == Standing::Gap) {
            let _ = writeln!(
                text,
                "  {}  {}  {}",
                style("GAP").red().bold(),
                gap.item.at,
                printable(&gap.item.id)
            );
        }
        text.push('\n');
    }
    for (store, tables) in &coverage.untouched_tables {
        let heading = style(format!("Tables of `{}` that no test changes or reads", printable(store))).bold();
        let _ = writeln!(text, "{heading}\n  {}\n", printable(&tables.join(", ")));
    }
    text
}
