//! What a person, or a coding agent, reads in the terminal.

use std::collections::HashSet;
use std::fmt::Write;

use console::{measure_text_width, style};
use similar::{ChangeTag, TextDiff};
use yardstick_golden::DifferenceKind;
use yardstick_guards::{Account, RatchetStanding, Violation};
use yardstick_runtime::{Finding, TestResult, Verdict};
use yardstick_suite::Location;

use crate::notes::noted;
use crate::{Cause, Outcome, causes};

/// How many differences of one step are shown.
const DIFFERENCES: usize = 12;
/// How many characters of one value are shown.
const CHARACTERS: usize = 400;
/// The widest path that shares its line with the values.
const PATH_WIDTH: usize = 40;
/// From how many places on a cause is shown once, and not in each test.
const WIDESPREAD: usize = 4;
/// How many notes of one aspect are listed.
const NOTES: usize = 15;
/// How many gaps of one sort are listed.
const GAPS: usize = 15;

/// `text` with its control characters spelled out, so that a response cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Like [`printable`], but lines stay lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

pub(crate) fn place(at: &Location) -> String {
    printable(&at.to_string())
}

/// "1 test" or "2 tests".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The two values, cut to the stretch around the first place where they differ.
pub(crate) fn excerpts(expected: &str, actual: &str) -> [String; 2] {
    let shared = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
    [expected, actual].map(|text| {
        let skipped =
            if expected.len().max(actual.len()) > CHARACTERS { shared.saturating_sub(60) } else { 0 };
        let shown: String = text.chars().skip(skipped).take(CHARACTERS).collect();
        let mark = |is_cut| if is_cut { "…" } else { "" };
        format!(
            "{}{}{}",
            mark(skipped > 0),
            printable(&shown),
            mark(text.chars().nth(skipped + CHARACTERS).is_some())
        )
    })
}

/// The lines that differ, with `context` lines around them, at most `most` in all.
pub fn diff(old: &str, new: &str, context: usize, most: usize) -> String {
    let (old, new) = (old.lines().collect::<Vec<_>>(), new.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_slices(&old, &new);
    let changes: Vec<_> = diff
        .grouped_ops(context)
        .concat()
        .iter()
        .flat_map(|op| diff.iter_changes(op).collect::<Vec<_>>())
        .collect();
    let mut text = String::new();
    for change in changes.iter().take(most) {
        let line = printable(&change.value().chars().take(CHARACTERS).collect::<String>());
        let _ = match change.tag() {
            ChangeTag::Delete => writeln!(text, "    {}", style(format!("- {line}")).green()),
            ChangeTag::Insert => writeln!(text, "    {}", style(format!("+ {line}")).red()),
            ChangeTag::Equal => writeln!(text, "      {}", style(line).dim()),
        };
    }
    if changes.len() > most {
        let _ = writeln!(text, "      … and {}", counted(changes.len() - most, "more line"));
    }
    text
}

fn step(text: &mut String, findings: &[Finding]) {
    let first = &findings[0];
    let actor = first.actor.as_ref().map(|actor| format!("  (as {})", printable(actor))).unwrap_or_default();
    let _ =
        writeln!(text, "  {} {}  {}{actor}", style("-->").blue(), place(&first.at), printable(&first.step));
    // With another status the body is another thing altogether, and its leaves would bury the cause.
    let limit = if first.difference.path.to_string() == "status" { DIFFERENCES / 3 } else { DIFFERENCES };
    let (failures, others): (Vec<_>, Vec<_>) = findings
        .iter()
        .map(|finding| &finding.difference)
        .partition(|difference| difference.kind == DifferenceKind::Failed);
    let shown: Vec<_> = others
        .iter()
        .take(limit)
        .chain(&failures)
        .map(|difference| (printable(&difference.path.to_string()), difference))
        .collect();
    let width = shown
        .iter()
        .map(|(path, _)| measure_text_width(path))
        .filter(|width| *width <= PATH_WIDTH)
        .max()
        .unwrap_or(0);
    for (path, difference) in shown {
        if difference.kind == DifferenceKind::Lines {
            let _ = write!(
                text,
                "  {}  (- expected, + actual)\n{}",
                style(path).bold(),
                diff(&difference.expected, &difference.actual, 1, 20)
            );
            continue;
        }
        let [expected, actual] = match difference.kind {
            // A browser's failure lists its candidates, a line each.
            DifferenceKind::Failed => [&difference.expected, &difference.actual]
                .map(|text| printable_lines(text).replace('\n', &format!("\n{:1$}", "", width + 15))),
            _ => excerpts(&difference.expected, &difference.actual),
        };
        let gap = width
            .checked_sub(measure_text_width(&path))
            .map_or_else(|| format!("\n  {:width$}", ""), |gap| " ".repeat(gap));
        let _ = writeln!(text, "  {}{gap}   expected  {}", style(path).bold(), style(expected).green());
        let _ = writeln!(text, "  {:width$}   actual    {}", "", style(actual).red());
    }
    if others.len() > limit {
        let _ = writeln!(text, "  … and {} in this step", counted(others.len() - limit, "more difference"));
    }
}

/// A test that did not plainly pass, with the command that repeats it.
pub fn test(result: &TestResult, again: Option<&str>) -> String {
    let heading = match result.verdict {
        Verdict::Pass if result.flaky => style("FLAKY").yellow(),
        Verdict::Pass => style("PASS").green(),
        Verdict::Differs => style("DIFFERS").red(),
        Verdict::Blocked => style("BLOCKED").yellow(),
        Verdict::NoVerdict => style("NO VERDICT").yellow(),
    };
    let mut text = format!("{}  {}\n", heading.bold(), style(printable(&result.id)).bold());
    result
        .findings
        .chunk_by(|a, b| a.step_number == b.step_number)
        .for_each(|findings| step(&mut text, findings));
    text += &details(result);
    if let Some(again) = again
        && !result.findings.is_empty()
    {
        let _ = writeln!(text, "  {} {}", style("again:").dim(), printable(again));
    }
    text
}

/// The reason, the notes and the files of a result.
fn details(result: &TestResult) -> String {
    let mut text = String::new();
    text.extend(result.reason.iter().map(|reason| format!("  {}\n", printable_lines(reason))));
    text.extend(result.remarks().map(|note| format!("  note: {}\n", printable(note))));
    text.extend(
        result.artifacts.iter().map(|artifact| format!("  {}: {}\n", artifact.kind, artifact.path.display())),
    );
    text
}

/// The ids of `tests`, a line each, as far as that is worth reading.
fn listed(tests: &[&TestResult]) -> String {
    let lines = tests.iter().take(10).map(|test| format!("    {}\n", printable(&test.id)));
    lines.chain((tests.len() > 10).then(|| format!("    … and {} more\n", tests.len() - 10))).collect()
}

/// `items` by their keys, in the order in which those first come.
pub(crate) fn grouped<T, K: PartialEq>(items: impl Iterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// What a guard found, where, and what to do about it.
pub fn violation(violation: &Violation) -> String {
    let heading = style(violation.guard.to_uppercase()).red().bold();
    format!(
        "{heading}  {}\n  {} {}\n  help: {}\n",
        printable(&violation.message),
        style("-->").blue(),
        place(&violation.at),
        printable(&violation.cure)
    )
}

/// A block for each violation, but only one for all the gaps that have one cure.
pub fn violations(found: &[Violation]) -> Vec<String> {
    let (gaps, others): (Vec<_>, Vec<_>) = found.iter().partition(|found| found.guard == "gap");
    let block = |(cure, gaps): (&String, Vec<&Violation>)| match gaps.as_slice() {
        [only] => violation(only),
        _ => {
            let line = |gap: &&Violation| format!("    {}  {}\n", place(&gap.at), printable(&gap.message));
            let mut lines: String = gaps.iter().take(GAPS).map(line).collect();
            if gaps.len() > GAPS {
                let _ =
                    writeln!(lines, "    … and {} more; `yardstick coverage` lists all", gaps.len() - GAPS);
            }
            format!("{}  {} gaps\n{lines}  help: {cure}\n", style("GAP").red().bold(), gaps.len())
        }
    };
    let gaps = grouped(gaps.into_iter().map(|gap| (&gap.cure, gap)));
    others.into_iter().map(violation).chain(gaps.into_iter().map(block)).collect()
}

/// A cause with many places: one of them in full, then where the others are.
fn widespread(cause: &Cause, outcome: &Outcome) -> String {
    let (example, tests, paths) = (cause.example(), cause.tests(), cause.paths());
    let mut text =
        format!("{}  {}\n", style("DIFFERS").red().bold(), style(printable(&example.test.id)).bold());
    step(&mut text, std::slice::from_ref(example.finding));
    text += &details(example.test);
    let _ = writeln!(text, "  {} {}", style("one cause:").yellow().bold(), cause.extent());
    if paths.len() > 1 {
        let more = if paths.len() > 6 { ", …" } else { "" };
        let _ = writeln!(text, "    at {}{more}", printable(&paths[..paths.len().min(6)].join(", ")));
    }
    if tests.len() > 1 {
        text += &listed(&tests);
    }
    text + &format!("  {} {}\n", style("again:").dim(), printable(&outcome.again(&example.test.id)))
}

/// The widespread causes, then what is left of each test.
fn differences(outcome: &Outcome) -> Vec<String> {
    let mut causes = causes(&outcome.report);
    causes.retain(|cause| cause.places.len() >= WIDESPREAD);
    let explained: HashSet<_> = causes.iter().flat_map(Cause::findings).map(std::ptr::from_ref).collect();
    let rest = |result: &TestResult| {
        let left =
            result.findings.iter().filter(|finding| !explained.contains(&std::ptr::from_ref(*finding)));
        let findings: Vec<_> = left.cloned().collect();
        (!findings.is_empty() || result.findings.is_empty())
            .then(|| test(&TestResult { findings, ..result.clone() }, Some(&outcome.again(&result.id))))
    };
    let shown =
        outcome.report.tests.iter().filter(|result| result.verdict == Verdict::Differs || result.flaky);
    causes.iter().map(|cause| widespread(cause, outcome)).chain(shown.filter_map(rest)).collect()
}

/// For each aspect that has notes, a block with at most `most` of them.
pub(crate) fn notes(outcome: &Outcome, most: usize) -> Vec<String> {
    let block = |all: &[crate::notes::Noted]| {
        let (heading, count) = (style("NOTE").cyan().bold(), counted(all.len(), "place"));
        let mut text = format!("{heading}  a difference in {} fails nothing: {count}\n", all[0].note.aspect);
        text.extend(all.iter().take(most).map(|noted| format!("    {}\n", noted.line())));
        if all.len() > most {
            let _ =
                writeln!(text, "    … and {} more, which the HTML and JSON reports have", all.len() - most);
        }
        text
    };
    noted(&outcome.report).chunk_by(|a, b| a.note.aspect == b.note.aspect).map(block).collect()
}

/// A warning, with its further lines indented.
pub fn warning(message: &str) -> String {
    format!("{} {}\n", style("warning:").yellow().bold(), printable_lines(message).replace('\n', "\n  "))
}

/// A whole replay: the likeliest cause first, then each difference, then one line of counts.
pub fn outcome(outcome: &Outcome) -> String {
    let report = &outcome.report;
    let mut blocks: Vec<_> = report
        .diagnosis
        .iter()
        .map(|diagnosis| format!("{}  {diagnosis}\n", style("USED INSTANCE").yellow().bold()))
        .collect();
    blocks.extend(differences(outcome));
    for (blocker, tests) in
        grouped(report.tests.iter().filter_map(|test| Some((test.blocked_by.as_ref()?, test))))
    {
        let (heading, count) = (style("BLOCKED").yellow().bold(), counted(tests.len(), "test"));
        blocks.push(format!(
            "{heading}  {count}, by the seed's step at {} ({})\n{}",
            place(&blocker.at),
            printable(&blocker.step),
            listed(&tests)
        ));
    }
    let unjudged = report.tests.iter().filter(|test| test.verdict == Verdict::NoVerdict);
    for (reason, tests) in grouped(unjudged.filter_map(|test| Some((test.reason.as_deref()?, test)))) {
        blocks.push(match tests.as_slice() {
            [only] => test(only, None),
            _ => format!(
                "{}  {} tests, each because {}\n{}",
                style("NO VERDICT").yellow().bold(),
                tests.len(),
                printable_lines(reason),
                listed(&tests)
            ),
        });
    }
    blocks.extend(violations(&outcome.violations));
    blocks.extend(notes(outcome, NOTES));
    blocks.extend(
        Some(report.warnings.iter().map(|message| warning(message)).collect::<String>())
            .filter(|text| !text.is_empty()),
    );
    blocks.push(crate::coverage::summary(&outcome.coverage, true));
    blocks.push(summary(outcome));
    blocks.join("\n")
}

/// What the ratchet makes of a run.
fn ratchet(standing: &RatchetStanding) -> String {
    let named = |ids: &[String]| {
        let lines = ids.iter().take(5).map(|id| format!("\n    {}", printable(id)));
        lines
            .chain((ids.len() > 5).then(|| format!("\n    … and {} more", ids.len() - 5)))
            .collect::<String>()
    };
    let mut text = format!("{}  {} passed before and still pass\n", style("RATCHET").bold(), standing.held);
    if !standing.broken.is_empty() {
        text += &format!(
            "  {} passed before and no longer pass:{}\n",
            standing.broken.len(),
            named(&standing.broken)
        );
    }
    if !standing.newly_green.is_empty() {
        let next = if standing.is_updated { "now in the ratchet" } else { "`--update` adds them" };
        text += &format!(
            "  {} newly green ({next}):{}\n",
            standing.newly_green.len(),
            named(&standing.newly_green)
        );
    }
    text
}

pub(crate) fn summary(outcome: &Outcome) -> String {
    let heading = style(outcome.headline().to_uppercase()).bold();
    let heading = match outcome.exit() {
        crate::Exit::Success => heading.green(),
        crate::Exit::NoVerdict => heading.yellow(),
        _ => heading.red(),
    };
    let ratchet = outcome.ratchet.as_ref().map(ratchet).unwrap_or_default();
    let (tally, seconds) = (outcome.tally(), outcome.report.duration.as_secs_f64());
    format!("{ratchet}{heading}  {tally} ({seconds:.1} s){}\n", gated(outcome))
}

/// How much of each inventory the suite gates, after a run that passed. It is empty if that is all of it.
fn gated(outcome: &Outcome) -> String {
    let sections = outcome.coverage.sections.iter().map(|section| (section.kind.plural(), section.figures()));
    let partial = sections.filter(|(_, figures)| figures.tested() < figures.total);
    let shares: Vec<_> =
        partial.map(|(noun, it)| format!("{} of {} {noun}", it.tested(), it.total)).collect();
    if shares.is_empty() || outcome.exit() != crate::Exit::Success {
        return String::new();
    }
    style(format!("; the suite gates only {}", shares.join(" and "))).yellow().to_string()
}

/// What a suite's leaves were frozen as.
pub fn account(account: &Account) -> String {
    let Account { literal, symbol, time, random, noise, ambiguous, ambiguous_ids, ruled } = account;
    format!(
        "{} leaves: {literal} literal, {symbol} symbol, {time} time, {random} random, {noise} noise, \
         {ambiguous} ambiguous ({ambiguous_ids} of them ids), {ruled} under a rule\n",
        account.total()
    )
}

/// The line of an account that says how many guesses the goldens hold.
pub fn guesses(count: usize) -> String {
    match count {
        0 => "0 guesses\n".to_owned(),
        1 => "1 guess, which `yardstick explain --unsure` shows\n".to_owned(),
        _ => format!("{count} guesses, which `yardstick explain --unsure` lists\n"),
    }
}
