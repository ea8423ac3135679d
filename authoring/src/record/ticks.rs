//! Where to let the target's clock tick between steps. Each tick costs a second, so only steps that raise a
//! question get one.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use yardstick_golden::time::{Anchor, scan};
use yardstick_golden::value::{each_scalar, text_of};
use yardstick_runtime::StepRun;
use yardstick_suite::{Step, Test};

use super::draft::Draft;
use super::pass::Ticks;
use super::passes::Passes;
use crate::infer::Question;

/// A replay waits at each tick that ties times. A recording makes so many, and one more for every
/// [`TESTS_FOR_A_TIE`] tests, up to [`MAX_TIES`].
const TIES: usize = 10;
const MAX_TIES: usize = 25;
const TESTS_FOR_A_TIE: usize = 25;
/// The most ticks for ties in one test.
const TIES_IN_A_TEST: usize = 3;
/// So many tests try whether one field counts the time that passes.
const TESTS_FOR_A_WAIT: usize = 2;

/// The ticks that would answer the questions that `draft` of the first pass leaves.
pub(super) fn plan(passes: &Passes, draft: &Draft) -> Ticks {
    let mut ticks = for_ties(passes, draft);
    let mut waits = HashMap::<&str, BTreeSet<&str>>::new();
    for test in &passes.tests {
        let mut steps = BTreeSet::new();
        for question in draft.questions(test) {
            match question {
                Question::Luck { step } => steps.extend([*step]),
                Question::Twins { step, texts } => {
                    steps.extend(writes_before(passes, test, step + 1).take(1));
                    steps.extend(repeats_before(passes, test, step + 1, texts).take(3));
                }
                Question::Changes { step } => steps.extend(writes_before(passes, test, step + 1).take(6)),
                Question::Wait { step, topic } if *step > 0 && !test.is_shared() => {
                    let askers = waits.entry(topic).or_default();
                    if askers.len() < TESTS_FOR_A_WAIT && askers.insert(&test.id) {
                        steps.extend(writes_before(passes, test, step + 1).take(2).chain([*step]));
                    }
                }
                Question::Wait { .. }
                | Question::Tie { .. }
                | Question::Order
                | Question::Freshness { .. } => {}
            }
        }
        // Rows that tied get times of their own, which shows whether their list is sorted by time.
        let is_tied = |step: &StepRun| {
            !step.unordered && step.observation.as_deref().is_some_and(|seen| has_tied_times(seen, step))
        };
        if let Some(last) =
            passes.first().runs.get(&test.id).and_then(|run| run.steps.iter().rposition(is_tied))
        {
            let seed = &passes.suite.seed;
            steps.extend(makers_before(passes, test, last).take(2));
            ticks
                .entry(seed.id.clone())
                .or_default()
                .extend(makers_before(passes, seed, seed.steps.len()).take(4));
        }
        ticks.entry(test.id.clone()).or_default().extend(steps);
    }
    ticks
}

/// One tick for each field and operation, those across a write first, as far as the limits allow.
fn for_ties(passes: &Passes, draft: &Draft) -> Ticks {
    let mut wishes = Vec::new();
    for test in &passes.tests {
        for question in draft.questions(test) {
            if let Question::Tie { is_across_a_write, after, topic } = question {
                wishes.push((!is_across_a_write, &test.id, after + 1, topic));
            }
        }
    }
    wishes.sort_by_key(|(is_between_reads, ..)| *is_between_reads);
    let (mut ticks, mut topics) = (Ticks::new(), BTreeSet::new());
    let mut left = (TIES + passes.tests.len() / TESTS_FOR_A_TIE).min(MAX_TIES);
    for (_, test, step, topic) in wishes {
        let steps = ticks.entry(test.clone()).or_default();
        if steps.contains(&step) {
            topics.insert(topic);
        } else if left > 0 && steps.len() < TIES_IN_A_TEST && topics.insert(topic) {
            steps.insert(step);
            left -= 1;
        }
    }
    ticks
}

/// The writes of `test` before the step `end`, the latest first. Its first write is left out, as nothing comes
/// before that.
fn writes_before(passes: &Passes, test: &Test, end: usize) -> impl Iterator<Item = usize> + use<> {
    let writes: Vec<_> = (0..end).filter(|step| passes.writes(&test.steps[*step])).skip(1).collect();
    writes.into_iter().rev()
}

/// The same, with those that make something first.
fn makers_before(passes: &Passes, test: &Test, end: usize) -> impl Iterator<Item = usize> + use<> {
    let mut writes: Vec<_> = writes_before(passes, test, end).collect();
    writes.sort_by_key(|step| test.steps[*step].binds.is_empty());
    writes.into_iter()
}

/// The writes before `end` that send one of `texts` again, the latest first. Of the texts that several writes send, the
/// rarest counts.
fn repeats_before(
    passes: &Passes,
    test: &Test,
    end: usize,
    texts: &[String],
) -> impl Iterator<Item = usize> + use<> {
    let senders = |text: &String| -> Vec<usize> {
        let sends = |step: &Step| {
            let mut found = false;
            each_scalar(&step.definition, "", &mut |_, leaf| {
                found |= leaf.as_str().is_some_and(|sent| sent.contains(text));
            });
            found
        };
        (0..end).filter(|step| passes.writes(&test.steps[*step]) && sends(&test.steps[*step])).collect()
    };
    let rarest = texts.iter().map(senders).filter(|steps| steps.len() > 1).min_by_key(Vec::len);
    rarest.unwrap_or_default().into_iter().skip(1).rev()
}

/// Whether some list in `value` has two neighbouring rows with the same time from this run.
fn has_tied_times(value: &Value, step: &StepRun) -> bool {
    let is_recent = |value: &Value| {
        let found =
            text_of(value).and_then(|text| scan(&text).into_iter().find(|found| found.length == text.len()));
        let span = found
            .filter(|found| found.stamp.has_clock())
            .and_then(|found| found.stamp.span(&yardstick_golden::time::Zone::UTC, None));
        span.is_some_and(|span| {
            span.end - span.start < 1000 && span.gap(Anchor::Run.window(&step.timeline)) < 15 * 3_600_000
        })
    };
    let ties = |pair: &[Value]| {
        pair[0].as_object().is_some_and(|row| {
            row.iter().any(|(key, time)| pair[1].get(key) == Some(time) && is_recent(time))
        })
    };
    match value {
        Value::Array(rows) => {
            rows.windows(2).take(50).any(ties) || rows.iter().take(50).any(|row| has_tied_times(row, step))
        }
        Value::Object(map) => map.values().any(|value| has_tied_times(value, step)),
        _ => false,
    }
}
