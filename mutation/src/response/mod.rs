//! Response mutants: changes to what a test observed, compared with its golden with no further request.

mod edit;
mod excuse;
mod operators;
mod sites;
mod survivors;

use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::{Learned, Matcher, Path, Pattern, RuleKind, Scene, Segment, Symbols};
use yardstick_runtime::{TestRun, Verdict};
use yardstick_suite::MutantKind;

use self::edit::Edit;
use self::operators::Operator;
use self::sites::{Site, has_ambiguous_hole, sites};
use self::survivors::SurvivorGroups;
use crate::Tally;
use crate::sandbox::TestJudge;

/// How far the clock is moved to see whether a value could be hard-coded, in milliseconds.
const FORTY_DAYS: i64 = 40 * 86_400_000;

/// Each mutant at `site`, with the place that it changes.
fn mutants(site: &Site, value: &Value, scene: &Scene) -> Vec<(Operator, Path, Edit)> {
    let here = |(operator, edit)| (operator, site.path.clone(), edit);
    // The parts of an observation are not the app's keys, and a header that only the rewrite sends is allowed.
    let is_open = site.patterns.iter().any(|pattern| matches!(pattern, Pattern::Map { open: true, .. }));
    let is_part = site.path.0.len() == 1 && site.path != Path::of("body");
    // No app can send a status that is text, or a header that is not.
    let has_fixed_type = is_part || site.path.0.starts_with(&Path::of("headers").0);
    let mut mutants: Vec<_> = match value {
        Value::Array(_) | Value::Object(_) => operators::of_container(value, is_open)
            .into_iter()
            .map(|(operator, inner, edit)| {
                (operator, Path(site.path.0.iter().cloned().chain(inner).collect()), edit)
            })
            .collect(),
        leaf => operators::of_leaf(leaf, &site.readings(), scene)
            .into_iter()
            .filter(|(operator, _)| *operator != Operator::Type || !has_fixed_type)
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
    if value.is_array() || value.is_object() {
        return None;
    }
    let fitting: Vec<_> =
        site.patterns.iter().filter(|it| Matcher::fits(it, value, scene, learned)).collect();
    if !fitting.iter().all(|pattern| has_ambiguous_hole(pattern)) {
        return None;
    }
    let pattern = fitting.first()?;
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
pub(crate) fn mutate(judge: &mut TestJudge, run: &mut TestRun, tally: &mut Tally) {
    let (test, golden, global) = (judge.test, judge.golden, judge.runner.global());
    let (origin, mut learned) = (&judge.runner.instance().origin, judge.before.shared().clone());
    let contract = judge.suite.contract();
    let frozen = test.steps.iter().enumerate().filter(|(_, step)| step.is_frozen());
    for ((index, step), frozen) in frozen.zip(&golden.steps) {
        let Some(done) = run.steps.get(index) else { break };
        let Some(observation) = done.observation.clone() else { continue };
        let (local, pattern) = (done.symbols.clone(), &frozen.pattern);
        let scene = Scene { origin, global, local: &local, timeline: done.timeline };
        // A mismatch of the pattern is a kill, unless a difference is accepted here or a new key is ignored.
        let fits_golden = Matcher::fits(pattern, &observation, &scene, &mut learned);
        let ignores = judge.suite.rules_of(step).any(|rule| rule.kind == RuleKind::Ignore);
        let mut groups = SurvivorGroups::new(judge.suite, step, &observation, !fits_golden);
        for site in sites(pattern, &observation).into_iter().filter(|it| contract.gates(pattern, &it.path)) {
            let Some(value) = site.path.get(&observation) else { continue };
            for (operator, path, edit) in mutants(&site, value, &scene) {
                let Some(mutated) = run.steps[index].observation.as_mut().map(Arc::make_mut) else {
                    continue;
                };
                let Some(undo) = edit.apply(mutated, &path) else { continue };
                let mismatches = fits_golden
                    && !(ignores && operator == Operator::AddKey)
                    && !Matcher::fits(pattern, mutated, &scene, &mut learned);
                if mismatches || judge.verdict(run).verdict != Verdict::Pass {
                    tally.kill(MutantKind::Response);
                } else {
                    let mutated = run.steps[index].observation.as_ref().unwrap_or(&observation);
                    let holes = Matcher::changed_holes(pattern, &observation, mutated, &scene, &learned);
                    groups.add(&site, &path, operator, &holes, &mut tally.excused);
                }
                if let Some(mutated) = &mut run.steps[index].observation {
                    undo.apply(Arc::make_mut(mutated), &path);
                }
            }
            match passes_hard_coded(&site, value, &scene, &mut learned) {
                Some(true) => groups.add(&site, &site.path, Operator::HardCode, &[], &mut tally.excused),
                Some(false) => tally.kill(MutantKind::Response),
                None => {}
            }
        }
        tally.proof.survivors.extend(groups.survivors(index, judge.runner.secrets()));
        // Later steps need the symbols that this one teaches.
        let _ = Matcher::judge(pattern, &observation, &scene, &mut learned, &golden.may_equal);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{in_scene, pattern};

    /// The mutants of `observation` that still fit `frozen`, and the number of all its mutants.
    fn survivors(frozen: Value, observation: Value) -> (Vec<(Operator, String)>, usize) {
        let (pattern, mut survivors, mut count) = (pattern(frozen), Vec::new(), 0);
        in_scene(|scene| {
            assert!(Matcher::fits(&pattern, &observation, scene, &mut Learned::default()));
            for site in sites(&pattern, &observation) {
                for (operator, path, edit) in mutants(&site, site.path.get(&observation).unwrap(), scene) {
                    let mut mutated = observation.clone();
                    let undo = edit.apply(&mut mutated, &path).unwrap();
                    count += 1;
                    if Matcher::fits(&pattern, &mutated, scene, &mut Learned::default()) {
                        survivors.push((operator, site.path.to_string()));
                    }
                    undo.apply(&mut mutated, &path).unwrap();
                    assert_eq!(mutated, observation, "{operator:?} at {path} is undone");
                }
            }
        });
        (survivors, count)
    }

    #[test]
    fn a_literal_golden_kills_every_mutant_and_each_is_undone() {
        let observation =
            json!({"status": 200, "body": {"rows": [1, "a b", null, true], "none": [], "empty": {}}});
        let (survivors, count) = survivors(observation.clone(), observation);
        assert_eq!(survivors, []);
        assert!(count >= 20, "{count}");
    }

    #[test]
    fn only_what_a_golden_leaves_free_survives() {
        let frozen = json!({"body": {"n": "${type number}", "rows": {"${unordered}": [1, 2]}}});
        let (survivors, _) = survivors(frozen, json!({"body": {"n": 4, "rows": [1, 2]}}));
        assert_eq!(
            survivors,
            [(Operator::Value, "$.n".to_owned()), (Operator::SwapRows, "$.rows".to_owned())]
        );
    }

    #[test]
    fn no_header_is_added_since_the_rewrite_may_send_more() {
        let frozen = json!({"headers": {"${at least}": {"etag": "a"}}});
        assert_eq!(survivors(frozen, json!({"headers": {"etag": "a"}})).0, []);
    }

    #[test]
    fn a_value_can_be_hard_coded_only_if_one_of_its_readings_is_a_constant() {
        let passes = |frozen: &str| {
            let pattern = pattern(frozen.into());
            let site = Site { path: Path::of("body"), patterns: vec![&pattern] };
            in_scene(|scene| passes_hard_coded(&site, &json!(7), scene, &mut Learned::default()))
        };
        assert_eq!(passes("${user:ann | 7 as number}"), Some(true));
        assert_eq!(passes("${user:ann | user:bob as number}"), Some(false));
        assert_eq!(passes("${user:ann as number}"), None);
    }
}
