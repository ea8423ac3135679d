//! Response mutants: changes to what a test observed, held against its golden with no further request.

mod edit;
mod openings;
mod operators;

use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::{Learned, Matcher, Order, Path, Pattern, Reading, RuleKind, Scene, Segment, Symbols};
use yardstick_runtime::{TestRun, Verdict};
use yardstick_suite::MutantKind;

use self::edit::Edit;
use self::openings::Openings;
use self::operators::Operator;
use crate::Tally;
use crate::bench::Jury;

/// Each mutant costs a walk of its observation. Of one with more nodes than this, only a sample is mutated.
const WHOLE: usize = 2000;
/// The fewest nodes in a sample.
const LEAST: usize = 40;
const FORTY_DAYS: i64 = 40 * 86_400_000;

/// One node of an observation, with the patterns that it may have been matched by.
struct Site<'p> {
    path: Path,
    patterns: Vec<&'p Pattern>,
}

impl<'p> Site<'p> {
    /// The readings of its own text, and of whatever that wraps.
    fn readings(&self) -> Vec<&'p Reading> {
        let mut readings = Vec::new();
        for pattern in
            self.patterns.iter().filter(|it| !matches!(it, Pattern::List(..) | Pattern::Map { .. }))
        {
            pattern.walk(&mut Path::default(), &mut |_, pattern| {
                readings.extend(pattern.own_holes().into_iter().flat_map(|hole| &hole.readings));
            });
        }
        readings
    }

    fn child(&self, segment: Segment) -> Site<'p> {
        let below = |pattern: &&'p Pattern| -> Vec<&'p Pattern> {
            match (pattern, &segment) {
                (Pattern::List(items, Order::Fixed), Segment::Index(index)) => {
                    items.get(*index).into_iter().collect()
                }
                (Pattern::List(items, _), _) => items.iter().take(100).collect(),
                (Pattern::Map { entries, .. }, Segment::Key(key)) => match pattern.get(key) {
                    Some(child) => vec![child],
                    None => entries
                        .iter()
                        .filter(|(key, _)| key.as_literal().is_none())
                        .take(100)
                        .map(|it| &it.1)
                        .collect(),
                },
                _ => vec![],
            }
        };
        let mut patterns: Vec<_> = self.patterns.iter().flat_map(below).collect();
        let inner = |pattern: &&'p Pattern| {
            if let Pattern::Optional(inner) = pattern { Some(&**inner) } else { None }
        };
        patterns.extend(patterns.iter().filter_map(inner).collect::<Vec<_>>());
        Site { path: Path(self.path.0.iter().cloned().chain([segment]).collect()), patterns }
    }
}

fn children(value: &Value) -> Vec<(Segment, &Value)> {
    match value {
        Value::Array(rows) => {
            rows.iter().enumerate().map(|(index, row)| (Segment::Index(index), row)).collect()
        }
        Value::Object(map) => map.iter().map(|(key, value)| (Segment::Key(key.clone()), value)).collect(),
        _ => vec![],
    }
}

fn size(value: &Value) -> usize {
    1 + children(value).into_iter().map(|(_, child)| size(child)).sum::<usize>()
}

/// The sites near the top of `observation`, and an even sample of the others.
fn sites<'p>(pattern: &'p Pattern, observation: &Value) -> Vec<Site<'p>> {
    fn walk<'p>(
        site: &Site<'p>,
        value: &Value,
        takes: &mut impl FnMut(&Path) -> bool,
        all: &mut Vec<Site<'p>>,
    ) {
        for (segment, child) in children(value) {
            let site = site.child(segment);
            walk(&site, child, takes, all);
            all.extend(takes(&site.path).then_some(site));
        }
    }
    let nodes = size(observation);
    let wanted = (WHOLE * WHOLE / nodes).max(LEAST);
    // A fixed stride could fall on the same column of every row. Steps of the golden ratio never do.
    let (share, mut number) = (wanted as f64 / nodes as f64, 0.0);
    let mut takes = |path: &Path| {
        number += 1.0;
        path.0.len() == 1 || (number * 0.618_033_988_749_f64).fract() < share
    };
    let mut all = Vec::new();
    walk(&Site { path: Path::default(), patterns: vec![pattern] }, observation, &mut takes, &mut all);
    all
}

/// Each mutant at `site`, with the place that it changes.
fn mutants(site: &Site, value: &Value, scene: &Scene) -> Vec<(Operator, Path, Edit)> {
    let here = |(operator, edit)| (operator, site.path.clone(), edit);
    // The parts of an observation are not the app's keys, and a header that only the rewrite sends is allowed.
    let is_open = site.patterns.iter().any(|pattern| matches!(pattern, Pattern::Map { open: true, .. }));
    let is_part = site.path.0.len() == 1 && site.path != Path::of("body");
    let mut mutants: Vec<_> = match value {
        Value::Array(_) | Value::Object(_) => operators::of_container(value, is_open)
            .into_iter()
            .map(|(operator, inner, edit)| {
                (operator, Path(site.path.0.iter().cloned().chain(inner).collect()), edit)
            })
            .collect(),
        leaf => operators::of_leaf(leaf, &site.readings(), scene)
            .into_iter()
            .filter(|(operator, _)| {
                *operator != Operator::Type || !(is_part || site.path.0[0] == Path::of("headers").0[0])
            })
            .map(|(operator, value)| here((operator, Edit::Replace(value))))
            .collect(),
    };
    if !is_part && matches!(site.path.0.last(), Some(Segment::Key(_))) {
        mutants.push(here((Operator::DropKey, Edit::Remove)));
    }
    mutants
}

/// Whether a leaf with several readings would pass unchanged on an instance with other ids, on another day.
/// `None` for any other leaf: a change of value has tried that already.
fn passes_hard_coded(site: &Site, value: &Value, scene: &Scene, learned: &mut Learned) -> Option<bool> {
    let is_leaf = !value.is_array() && !value.is_object();
    let fitting: Vec<_> =
        site.patterns.iter().filter(|it| is_leaf && Matcher::fits(it, value, scene, learned)).collect();
    let is_ambiguous = |pattern: &&&Pattern| pattern.own_holes().iter().any(|hole| hole.definite().is_none());
    let pattern = fitting.first().filter(|_| fitting.iter().all(is_ambiguous))?;
    let moved = |symbols: &Symbols| -> Symbols {
        let other = |value: &Value| {
            Value::from(format!("9{}", yardstick_golden::value::text_of(value).unwrap_or_default()))
        };
        symbols.iter().map(|(symbol, value)| (symbol.clone(), other(value))).collect()
    };
    let (global, local, mut timeline) = (moved(scene.global), moved(scene.local), scene.timeline);
    for window in [&mut timeline.seed, &mut timeline.now] {
        (window.start, window.end) = (window.start + FORTY_DAYS, window.end + FORTY_DAYS);
    }
    Some(Matcher::fits(
        pattern,
        value,
        &Scene { global: &global, local: &local, timeline, ..*scene },
        learned,
    ))
}

/// Tries the response mutants of a `run` that passed, and leaves it as it was.
pub(crate) fn mutate(jury: &mut Jury, run: &mut TestRun, tally: &mut Tally) {
    let (test, golden, global) = (jury.test, jury.golden, jury.runner.global());
    let (origin, mut learned) = (&jury.runner.instance().origin, jury.judge.shared().clone());
    let frozen = test.steps.iter().enumerate().filter(|(_, step)| step.is_frozen());
    for ((index, step), frozen) in frozen.zip(&golden.steps) {
        let Some(done) = run.steps.get(index) else { break };
        let Some(observation) = done.observation.clone() else { continue };
        let (local, pattern) = (done.symbols.clone(), &frozen.pattern);
        let scene = Scene { origin, global, local: &local, timeline: done.timeline };
        // A mismatch of the pattern is a kill, unless a difference is accepted here or a new key is ignored.
        let is_plain = Matcher::fits(pattern, &observation, &scene, &mut learned);
        let ignores = jury.suite.rules_of(step).any(|rule| rule.kind == RuleKind::Ignore);
        let mut openings = Openings::new(jury.suite, step, &observation, !is_plain);
        for site in sites(pattern, &observation) {
            let Some(value) = site.path.get(&observation) else { continue };
            for (operator, path, edit) in mutants(&site, value, &scene) {
                let Some(mutated) = run.steps[index].observation.as_mut().map(Arc::make_mut) else {
                    continue;
                };
                let Some(undo) = edit.apply(mutated, &path) else { continue };
                let mismatches = is_plain
                    && !(ignores && operator == Operator::AddKey)
                    && !Matcher::fits(pattern, mutated, &scene, &mut learned);
                if mismatches || jury.verdict(run).verdict != Verdict::Pass {
                    tally.kill(MutantKind::Response);
                } else {
                    openings.add(&site, &path, operator);
                }
                run.steps[index]
                    .observation
                    .as_mut()
                    .and_then(|mutated| undo.apply(Arc::make_mut(mutated), &path));
            }
            match passes_hard_coded(&site, value, &scene, &mut learned) {
                Some(true) => openings.add(&site, &site.path, Operator::HardCode),
                Some(false) => tally.kill(MutantKind::Response),
                None => {}
            }
        }
        tally.proof.survivors.extend(openings.survivors(index, jury.runner.secrets()));
        let _ = Matcher::judge(pattern, &observation, &scene, &mut learned, &golden.may_equal);
    }
}
