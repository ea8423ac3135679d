//! What a recording noticed that may trouble a later replay.

use std::collections::BTreeSet;

use yardstick_golden::time::{Anchor, Zone, scan};
use yardstick_golden::value::DUPLICATE_MARK;
use yardstick_golden::{Evidence, Order, Path, Pattern, Reading, Symbol};
use yardstick_suite::{Piece, Step};

use super::passes::{Goldens, Passes};

/// A typed date this near, in days, is likely to pass while the suite is in use.
const SOON: i64 = 366;

/// How many warnings of one sort are given whole.
const FEW: usize = 5;

/// The first of `warnings`, and then one that counts the others, of which `what` is true.
pub(super) fn first_few(mut warnings: Vec<String>, what: &str) -> Vec<String> {
    if warnings.len() > FEW + 1 {
        let more = warnings.drain(FEW..).count();
        warnings.push(format!("{more} more {what}"));
    }
    warnings
}

pub(super) fn find(passes: &Passes, goldens: &Goldens) -> Vec<String> {
    let (mut warnings, mut cleanups) = (Vec::new(), Vec::new());
    let mut applied = BTreeSet::new();
    for test in &passes.tests {
        let (Some(golden), Some(run)) = (goldens.get(&test.id), passes.first().runs.get(&test.id)) else {
            continue;
        };
        cleanups.extend(
            run.failed_cleanups
                .iter()
                .map(|(at, problem)| format!("the clean-up of `{}` failed at {at}: {problem}", test.id)),
        );
        for (step, done) in test.steps.iter().zip(&run.steps) {
            warnings.extend(expiring_date(step, done.timeline.now.end));
        }
        let made = passes.suite.made_symbols(test, &passes.vocabulary);
        for (number, (step, frozen)) in test.frozen_steps().zip(&golden.steps).enumerate() {
            let selects = |rule: &&yardstick_golden::Rule| {
                golden.rules.contains(&yardstick_suite::Suite::rule_name(number, rule))
            };
            applied.extend(passes.suite.config.rules.iter().filter(selects).map(ToString::to_string));
            let idle = step.rules.iter().filter(|rule| !selects(rule));
            warnings.extend(
                idle.map(|rule| {
                    format!("{}: the rule `{rule}` selects nothing in what was recorded", step.at)
                }),
            );
            frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
                if path.keys().next().is_some_and(|key| key.contains(DUPLICATE_MARK)) && !matches!(path.0.last(), Some(yardstick_golden::Segment::Index(_))) {
                    warnings.push(format!("{}: the response repeats a key, and both values are frozen: {path}", step.at));
                }
                if passes.level == Evidence::OneInstance && has_foreign_rows(pattern, &made) {
                    warnings.push(format!(
                        "{}: {path} has rows that the suite did not make; if the rewrite will not have them, add \
                         `rules: [{{ path: \"{path}\", match: own, reason: … }}]`, or set `shared = true` under `[staging]`",
                        step.at
                    ));
                }
                if matches!(pattern, Pattern::List(rows, Order::Among) if rows.is_empty()) {
                    warnings.push(format!("{}: no row of {path} mentions a thing that the suite made, so its `own` rule leaves nothing to check", step.at));
                }
            });
        }
    }
    warnings.extend(first_few(cleanups, "steps of clean-ups failed"));
    if passes.is_whole() {
        let idle =
            passes.suite.config.rules.iter().map(ToString::to_string).filter(|rule| !applied.contains(rule));
        warnings.extend(
            idle.map(|rule| {
                format!("yardstick.toml: the rule `{rule}` selects nothing in what was recorded")
            }),
        );
    }
    warnings.extend(super::install_ids::warnings(passes, goldens));
    warnings.extend(super::unchecked::warnings(passes, goldens));
    warnings.extend(super::captured::warnings(passes));
    warnings.extend(super::staging::warnings(passes, goldens));
    warnings.dedup();
    warnings
}

fn expiring_date(step: &Step, now: i64) -> Option<String> {
    let literals = step
        .texts()
        .into_iter()
        .flat_map(|text| &text.pieces)
        .filter_map(|piece| if let Piece::Literal(text) = piece { Some(text) } else { None });
    literals.filter(|_| !step.is_read()).find_map(|text| {
        let found = scan(text).into_iter().find(|found| found.stamp.has_date())?;
        let days = (found.stamp.span(&Zone::UTC, None)?.end - now).div_euclid(86_400_000);
        (0..SOON).contains(&days).then(|| {
            let date = &text[..found.length];
            format!("{}: the date {date} will be past in {} days, and the app may then answer differently; write `${{today+{days}d}}`, or a date far away", step.at, days + 1)
        })
    })
}

/// Whether a list has rows from before the run beside rows that the suite made.
fn has_foreign_rows(list: &Pattern, made: &BTreeSet<Symbol>) -> bool {
    let Pattern::List(rows, order) = list else { return false };
    let (mut own, mut foreign) = (0, 0);
    for row in rows {
        let (mut is_bound, mut is_recent, mut is_old) = (false, false, false);
        row.walk(&mut Path::default(), &mut |_, leaf| {
            for reading in leaf.own_holes().into_iter().filter_map(|hole| hole.definite()) {
                is_bound |= reading.as_symbol().is_some_and(|symbol| made.contains(symbol));
                is_recent |= matches!(reading, Reading::Time(time) if time.anchor != Anchor::Before);
                is_old |= matches!(reading, Reading::Time(time) if time.anchor == Anchor::Before);
            }
        });
        own += usize::from(is_bound);
        foreign += usize::from(!is_bound && !is_recent && (is_old || row.get("id").is_some()));
    }
    *order != Order::Among && own > 0 && foreign > 0
}
