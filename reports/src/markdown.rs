//! Markdown: a run for a pull request, and the coverage report that is committed.

use std::fmt::Write;

use yardstick_golden::DifferenceKind;
use yardstick_history::Weight;
use yardstick_inventory::{Challenges, Coverage, Entry, Figures, Kind, Section, Standing};
use yardstick_runtime::Verdict;

use crate::coverage::{UNKNOWN, UNTOUCHED, challenged, heading, in_words, outcomes};
use crate::notes::{Noted, noted};
use crate::terminal::{self, excerpts, printable};
use crate::{Cause, Outcome};

/// The bytes that each list of a run may take, so that all of them fit a comment of 65,536 characters.
const BUDGET: usize = 12_000;

/// `text` so that it is read as no markup, link or mention, in a table's cell too.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for c in printable(text).chars() {
        match c {
            '<' => plain += "&lt;",
            '>' => plain += "&gt;",
            '&' => plain += "&amp;",
            '@' | '#' => plain.extend([c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => plain.extend(['\\', c]),
            _ => plain.push(c),
        }
    }
    plain.replace("://", ":\u{2060}//").replace("www.", "www\u{2060}.")
}

/// `lines` in a fence that nothing in them can close.
fn fenced(language: &str, lines: &str) -> String {
    let longest = lines.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", lines.trim_end())
}

/// Adds as many of `blocks` as the budget allows under `title`, and counts the rest.
fn list(text: &mut String, title: &str, blocks: impl Iterator<Item = String>) {
    let (mut shown, mut left_out) = (String::new(), 0);
    for block in blocks {
        if shown.len() + block.len() <= BUDGET { shown += &block } else { left_out += 1 }
    }
    if !shown.is_empty() || left_out > 0 {
        let _ = write!(text, "\n### {title}\n\n{shown}");
    }
    if left_out > 0 {
        let _ = writeln!(text, "\n… and {left_out} more, which the HTML and JSON reports have.");
    }
}

fn cause((cause, weight): &(Cause, Weight)) -> String {
    let example = cause.example();
    let difference = &example.finding.difference;
    let values = if difference.kind == DifferenceKind::Lines {
        let diff = terminal::diff(&difference.expected, &difference.actual, 1, 12);
        console::strip_ansi_codes(&diff).lines().map(|line| format!("{}\n", &line[4..])).collect()
    } else {
        let [expected, actual] = excerpts(&difference.expected, &difference.actual);
        format!("- expected  {expected}\n+ actual    {actual}")
    };
    let place = printable(&format!("{}  {}  {}", example.finding.at, example.finding.step, difference.path));
    let tests = cause.tests();
    let named: Vec<_> = tests.iter().take(3).map(|test| plain(&test.id)).collect();
    let more = if tests.len() > 3 { "; …" } else { "" };
    let block = fenced("diff", &format!("@@ {place} @@\n{values}"));
    let (title, gravity) = (plain(&cause.title()), terminal::gravity(*weight));
    format!("**{title}** · {gravity} · {}: {}{more}\n\n{block}\n", cause.extent(), named.join("; "))
}

fn table(first: &str, rows: impl Iterator<Item = (String, Figures)>, with_progress: bool) -> String {
    let (passing, rule) = if with_progress { (" passing |", "--:|") } else { ("", "") };
    let mut text = format!(
        "| {first} | listed |{passing} covered | partial | excluded | gaps |\n|---|--:|{rule}--:|--:|--:|--:|\n"
    );
    for (name, Figures { total, covered, partial, excluded, gaps, passing, .. }) in rows {
        let passing = if with_progress { format!(" {passing} |") } else { String::new() };
        let _ = writeln!(text, "| {name} | {total} |{passing} {covered} | {partial} | {excluded} | {gaps} |");
    }
    text
}

/// The three inventories, then the features by domain.
fn overview(coverage: &Coverage, with_progress: bool, most_domains: usize) -> String {
    let sections = coverage.sections.iter().map(|it| (heading(it.kind).to_owned(), it.figures()));
    let mut text = table("inventory", sections, with_progress);
    for features in coverage.sections.iter().filter(|section| section.kind == Kind::Feature) {
        let domains =
            features.groups().into_iter().map(|(name, entries)| (plain(name), Figures::of(entries)));
        text += &format!("\n{}", table("domain", domains.take(most_domains), with_progress));
    }
    text
}

pub(crate) fn render(outcome: &Outcome) -> String {
    let report = &outcome.report;
    let mut text = format!("## yardstick: {}\n\n{}.\n\n", outcome.headline().to_lowercase(), outcome.tally());
    text.extend(outcome.step_tally().map(|steps| format!("{steps}.\n\n")));
    text.extend(outcome.target().map(|target| format!("Replayed on {}.\n\n", plain(&target))));
    for problem in report.error.iter().chain(&report.diagnosis) {
        text += &(fenced("text", &terminal::printable_lines(problem)) + "\n");
    }
    if outcome.coverage.is_known() {
        text += &overview(&outcome.coverage, true, 60);
    } else if report.error.is_none() {
        let _ = writeln!(text, "{UNKNOWN}");
    }
    list(&mut text, "Differences, by cause", outcome.causes().iter().map(cause));
    let unjudged =
        report.tests.iter().filter(|test| matches!(test.verdict, Verdict::Blocked | Verdict::NoVerdict));
    let unjudged = unjudged.map(|test| {
        let blocker =
            test.blocked_by.as_ref().map(|blocker| format!("blocked by the seed's step at {}", blocker.at));
        format!("- {}: {}\n", plain(&test.id), plain(&blocker.or(test.reason.clone()).unwrap_or_default()))
    });
    list(&mut text, "Not judged", unjudged);
    let guards = outcome.violations.iter();
    list(
        &mut text,
        "Guards",
        guards.map(|it| format!("- **{}** {}\n", it.guard, plain(&format!("{}: {}", it.at, it.message)))),
    );
    let note = |noted: &Noted| format!("- **{}** {}\n", noted.note.aspect, plain(&noted.line()));
    list(&mut text, "Notes, which fail nothing", noted(report).iter().map(note));
    list(&mut text, "Warnings", report.warnings.iter().map(|warning| format!("- {}\n", plain(warning))));
    text
}

fn items(section: &Section, entries: &[&Entry], challenges: &Challenges) -> String {
    let last = if section.kind == Kind::Feature { "tests" } else { "outcomes" };
    let mut text = format!("| {} | standing | {last} |\n|---|---|---|\n", section.kind.noun());
    for entry @ Entry { item, standing, reason, tests, answers, is_proven, .. } in entries {
        // Naming an operation's tests would change many lines with each new test.
        let (name, covered_by) = match section.kind {
            Kind::Feature if item.title.is_empty() => (item.id.clone(), tests.join("; ")),
            Kind::Feature => (format!("{} ({})", item.title, item.id), tests.join("; ")),
            _ => (item.id.clone(), answers.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")),
        };
        let standing = match reason {
            Some(reason) => format!("{}: {}", standing.name(), plain(reason)),
            None if *standing == Standing::Gap => "**gap**".to_owned(),
            None => standing.name().to_owned(),
        };
        let proven = if *is_proven { " (proven)" } else { "" };
        let made: Vec<_> = challenges.made_of(section.kind, entry).map(|it| it.to_string()).collect();
        let made =
            if made.is_empty() { String::new() } else { format!(" (challenged: {})", made.join(", ")) };
        let _ = writeln!(text, "| {} | {standing}{proven}{made} | {} |", plain(&name), plain(&covered_by));
    }
    text
}

/// What the suite covers. It holds nothing of a run, so it changes only when coverage does.
pub fn coverage(coverage: &Coverage) -> String {
    coverage_with(coverage, &Challenges::default())
}

/// As [`coverage`], with the challenges that the suite makes of each item.
pub fn coverage_with(coverage: &Coverage, challenges: &Challenges) -> String {
    let mut text =
        "# Coverage\n\nWritten by `yardstick record` and `yardstick coverage --write`.\n\n".to_owned();
    text += &overview(coverage, false, usize::MAX);
    for section in &coverage.sections {
        let _ = write!(text, "\n## {}\n\n{}.\n", heading(section.kind), in_words(section.figures()));
        if section.kind == Kind::Operation {
            let _ = writeln!(text, "By outcome: {}.", outcomes(section));
        }
        if !challenges.is_empty() {
            let _ = writeln!(text, "{}.", challenged(section, challenges));
        }
        let groups = section.groups();
        for (name, entries) in &groups {
            if groups.len() > 1 {
                let _ = writeln!(text, "\n### {}", plain(name));
            }
            let _ = write!(text, "\n{}", items(section, entries, challenges));
        }
    }
    if !coverage.untouched_tables.is_empty() {
        let _ = write!(text, "\n## Untouched tables\n\n{UNTOUCHED}\n\n");
    }
    for (store, tables) in &coverage.untouched_tables {
        text.extend(tables.iter().map(|table| format!("- {}: {}\n", plain(store), plain(table))));
    }
    text
}
