//! What a person, or a coding agent, reads in the terminal.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::Write;

use console::{measure_text_width, style};
use similar::{ChangeTag, TextDiff};
use yardstick_golden::{DifferenceKind, shortened};
use yardstick_guards::{Account, Violation};
use yardstick_history::Weight;
use yardstick_runtime::{Finding, TestResult, Verdict};
use yardstick_suite::Location;

use crate::notes::noted;
use crate::summary::{summary, target};
use crate::{Cause, Outcome};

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

/// "it kept 42 steps from running", if it kept any.
pub(crate) fn stopped(weight: Weight) -> Option<String> {
    (weight.steps_stopped > 0)
        .then(|| format!("it kept {} from running", counted(weight.steps_stopped, "step")))
}

/// How grave a difference is, in a few words.
pub fn gravity(weight: Weight) -> String {
    stopped(weight)
        .map_or_else(|| weight.severity().to_owned(), |words| format!("{}: {words}", weight.severity()))
}

/// Whether the first of a step's `findings` is another status. The body is then another thing altogether, and
/// its leaves would bury the cause.
pub(crate) fn has_other_status(findings: &[Finding]) -> bool {
    findings.first().is_some_and(|first| first.difference.path.to_string() == "status")
}

fn step(text: &mut String, findings: &[Finding], weight: Option<Weight>) {
    let first = &findings[0];
    let actor = first.actor.as_ref().map(|actor| format!("  (as {})", printable(actor))).unwrap_or_default();
    let gravity =
        weight.map(|it| format!("  {}", style(format!("[{}]", gravity(it))).yellow())).unwrap_or_default();
    let _ = writeln!(
        text,
        "  {} {}  {}{actor}{gravity}",
        style("-->").blue(),
        place(&first.at),
        printable(&first.step)
    );
    let limit = if has_other_status(findings) { 1 } else { DIFFERENCES };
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
        let (count, why) = (
            counted(others.len() - limit, "more difference"),
            if limit == 1 { ", behind its status" } else { "" },
        );
        let _ = writeln!(text, "  … and {count} in this step{why}");
    }
    // What an error says is most often the way to its cause.
    let body =
        others.iter().skip(limit).find(|it| it.path.to_string() == "$" && it.kind != DifferenceKind::Missing);
    if let Some(body) = body.filter(|_| limit == 1) {
        let _ = writeln!(
            text,
            "  {} {}",
            style("its body:").dim(),
            printable(&shortened(body.actual.clone(), CHARACTERS / 2))
        );
    }
}

/// A test that did not plainly pass, with the command that repeats it.
pub fn test(result: &TestResult, again: Option<&str>) -> String {
    test_of(result, again, &Outcome::default())
}

/// The same for a test of `outcome`, with its gravest steps first.
pub(crate) fn test_of(result: &TestResult, again: Option<&str>, outcome: &Outcome) -> String {
    let heading = match result.verdict {
        Verdict::Pass if result.flaky => style("FLAKY").yellow(),
        Verdict::Pass => style("PASS").green(),
        Verdict::Differs => style("DIFFERS").red(),
        Verdict::Blocked => style("BLOCKED").yellow(),
        Verdict::NoVerdict => style("NO VERDICT").yellow(),
    };
    let mut text = format!("{}  {}\n", heading.bold(), style(printable(&result.id)).bold());
    let is_weighed = outcome.last.details().progress.contains_key(&result.id);
    let steps = result.findings.chunk_by(|a, b| a.step_number == b.step_number);
    let mut steps: Vec<_> = steps.map(|it| (it, is_weighed.then(|| gravest(outcome, result, it)))).collect();
    steps.sort_by_key(|(_, weight)| Reverse(weight.map(|it| it.rank())));
    steps.into_iter().for_each(|(findings, weight)| step(&mut text, findings, weight));
    text += &details(result);
    if let Some(again) = again
        && !result.findings.is_empty()
    {
        let _ = writeln!(text, "  {} {}", style("again:").dim(), printable(again));
    }
    text
}

/// The weight of the gravest of these `findings` of `result`.
fn gravest(outcome: &Outcome, result: &TestResult, findings: &[Finding]) -> Weight {
    findings.iter().map(|it| outcome.weight(result, it)).max_by_key(Weight::rank).unwrap_or_default()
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
fn widespread(cause: &Cause, weight: Weight, outcome: &Outcome) -> String {
    let (example, tests, paths) = (cause.example(), cause.tests(), cause.paths());
    let mut text =
        format!("{}  {}\n", style("DIFFERS").red().bold(), style(printable(&example.test.id)).bold());
    step(&mut text, std::slice::from_ref(example.finding), Some(weight));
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

/// The widespread causes and what is left of each test, the gravest first.
fn differences(outcome: &Outcome) -> Vec<String> {
    let mut causes = outcome.causes();
    causes.retain(|(cause, _)| cause.places.len() >= WIDESPREAD);
    let explained: HashSet<_> =
        causes.iter().flat_map(|(it, _)| it.findings()).map(std::ptr::from_ref).collect();
    let rest = |result: &TestResult| {
        let left =
            result.findings.iter().filter(|finding| !explained.contains(&std::ptr::from_ref(*finding)));
        let findings: Vec<_> = left.cloned().collect();
        let (weight, again) = (gravest(outcome, result, &findings), outcome.again(&result.id));
        (!findings.is_empty() || result.findings.is_empty())
            .then(|| (weight, test_of(&TestResult { findings, ..result.clone() }, Some(&again), outcome)))
    };
    let shown =
        outcome.report.tests.iter().filter(|result| result.verdict == Verdict::Differs || result.flaky);
    let widespread = causes.iter().map(|(cause, weight)| (*weight, widespread(cause, *weight, outcome)));
    let mut blocks: Vec<_> = widespread.chain(shown.filter_map(rest)).collect();
    blocks.sort_by_key(|(weight, _)| Reverse(weight.rank()));
    blocks.into_iter().map(|(_, block)| block).collect()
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
    let steps = outcome.step_tally().map(|steps| format!("{}  {steps}\n", style("STEPS").bold()));
    blocks.push(steps.unwrap_or_default() + &target(outcome, true) + &summary(outcome));
    blocks.join("\n")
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
