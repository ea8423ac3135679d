//! The output for a coding agent: root causes first, and never more than a set size.

use std::collections::HashSet;
use std::fmt::Write;

use yardstick_history::{Group, LastRun};

use crate::terminal::{counted, gravity, printable};

/// The most characters of one value.
const VALUE: usize = 240;
/// How many notes of one aspect are listed.
const NOTES: usize = 3;

fn short(text: &str) -> String {
    printable(
        &text
            .char_indices()
            .nth(VALUE)
            .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end])),
    )
}

/// One cause, shown by its first difference.
pub fn cause(group: &Group, last: &LastRun) -> String {
    let (test, first) = group[0];
    let actor = first.actor.as_ref().map(|actor| format!(" (as {})", printable(actor))).unwrap_or_default();
    let mut text = format!(
        "DIFFERS {} [{}]\n  {}:{} {}{actor}\n",
        printable(&test.id),
        test.signature,
        first.file,
        first.line,
        short(&first.step)
    );
    let _ = writeln!(
        text,
        "  {}\n    expected {}\n    actual   {}",
        short(&first.path),
        short(&first.expected),
        short(&first.actual)
    );
    let tests = group.chunk_by(|a, b| a.0.id == b.0.id).count();
    if group.len() > 1 {
        let _ = writeln!(
            text,
            "  this cause makes {} in {}",
            counted(group.len(), "difference"),
            counted(tests, "test")
        );
    }
    if test.id == "seed" && last.blocked_by(first.line) > 0 {
        let _ = writeln!(text, "  this step blocks {}", counted(last.blocked_by(first.line), "test"));
    }
    let weight = last.weight_of(group);
    if weight.is_crash || weight.steps_stopped > 0 {
        let _ = writeln!(text, "  {}", gravity(weight));
    }
    text + &format!("  again: {}\n", printable(&test.again))
}

/// The causes of `groups`. Each test gets its turn before any gets a second, but for a crash or a stop.
pub fn causes(groups: &[Group], last: &LastRun) -> Vec<String> {
    let mut shown = HashSet::new();
    let is_first = |group: &&Group| {
        let weight = last.weight_of(group);
        shown.insert(group[0].0.id.clone()) || weight.is_crash || weight.steps_stopped > 0
    };
    let (first, later): (Vec<_>, Vec<_>) = groups.iter().partition(is_first);
    first.into_iter().chain(later).map(|group| cause(group, last)).collect()
}

/// As many of `blocks` as fit in `cap` bytes beside `closing`, with a count of the rest.
pub fn capped(blocks: &[String], closing: &str, cap: usize) -> String {
    let rest = |count: usize| format!("… {} left out\n", counted(count, "more cause"));
    let mut text = String::new();
    for (shown, block) in blocks.iter().enumerate() {
        let needed = if shown + 1 == blocks.len() { 0 } else { rest(blocks.len()).len() };
        if text.len() + block.len() + needed + closing.len() > cap {
            text += &rest(blocks.len() - shown);
            break;
        }
        text += block;
    }
    text += closing;
    text[..text.floor_char_boundary(cap)].to_owned()
}

/// A whole replay in at most `cap` bytes.
pub fn outcome(outcome: &crate::Outcome, cap: usize) -> String {
    let last = &outcome.last;
    let mut blocks: Vec<_> =
        outcome.report.diagnosis.iter().map(|diagnosis| format!("USED INSTANCE {diagnosis}\n")).collect();
    let violation = |found: &yardstick_guards::Violation| {
        format!(
            "GUARD {} {}: {}\n  help: {}\n",
            found.guard,
            found.at,
            short(&found.message),
            short(&found.cure)
        )
    };
    blocks.extend(outcome.violations.iter().take(3).map(violation));
    // Under a ratchet, only what passed before fails the run.
    let is_broken = |group: &Group| {
        outcome.ratchet.as_ref().is_none_or(|standing| {
            group.iter().any(|(test, difference)| {
                let steps = last.details().steps_broken.get(&test.id);
                standing.broken.contains(&test.id)
                    && steps.is_none_or(|steps| steps.iter().any(|step| step.starts_with(&difference.step)))
            })
        })
    };
    let mut groups = last.groups();
    groups.sort_by_key(|group| !is_broken(group));
    blocks.extend(causes(&groups, last));
    let mut reasons = HashSet::new();
    let unjudged = outcome
        .report
        .tests
        .iter()
        .filter_map(|test| Some((test, test.reason.as_ref()?)))
        .filter(|(_, reason)| reasons.insert(*reason));
    blocks.extend(
        unjudged.map(|(test, reason)| format!("NO VERDICT {}: {}\n", printable(&test.id), short(reason))),
    );
    blocks.extend(outcome.violations.iter().skip(3).map(violation));
    let notes = crate::terminal::notes(outcome, NOTES);
    blocks.extend(notes.iter().map(|block| console::strip_ansi_codes(block).into_owned()));
    let closing = crate::summary::target(outcome, false) + &crate::summary::summary(outcome);
    capped(&blocks, &console::strip_ansi_codes(&closing), cap)
}
