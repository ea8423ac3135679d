//! The two promises, as properties: no false alarm, and no false pass.

mod soup;
mod world;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use world::{Document, Leaf, THINGS, World, clock, document};
use yardstick_golden::time::Zone;
use yardstick_golden::{Difference, Evidence, Learned, Matcher, Pattern, Scene};
use yardstick_runtime::StepRun;

use super::{Inference, Namer, Sample, Sending, Survey};

/// The pattern of `document` as a golden file holds it, recorded on one instance or with coloured ids too.
fn record(document: &Document, now: i64, calibrated: bool) -> Pattern {
    record_steps(|world| world.step(document), now, calibrated)
}

fn record_steps(step: impl Fn(&World) -> StepRun, now: i64, calibrated: bool) -> Pattern {
    let worlds = [World::fresh(now), World::coloured(now + 7321)];
    let worlds = &worlds[..1 + usize::from(calibrated)];
    let runs: Vec<_> = worlds.iter().map(|world| (world.symbols(), step(world))).collect();
    let samples = worlds.iter().zip(&runs).map(|(world, (global, step))| Sample {
        origin: &world.origin,
        global,
        palette: &world.palette,
        step,
    });
    let survey = Survey { bound_kinds: world::KINDS.map(str::to_owned).into(), ..Survey::default() };
    let mut inference = Inference {
        samples: samples.collect(),
        evidence: if calibrated { Evidence::ColouredIds } else { Evidence::OneInstance },
        survey: &survey,
        namer: &mut Namer::default(),
        sending: &Sending::default(),
        zone: &Zone::UTC,
        directed: Default::default(),
        reusable: &[],
        in_seed: false,
        has_seed: true,
        may_see_earlier_tests: false,
        doubts: 0,
        recognised: Default::default(),
        here: Default::default(),
    };
    Pattern::from_json(&inference.step("things").to_json()).unwrap()
}

fn differences(pattern: &Pattern, world: &World, step: &StepRun) -> Vec<Difference> {
    let scene = Scene {
        origin: &world.origin,
        global: &world.symbols(),
        local: &step.symbols,
        timeline: step.timeline,
    };
    Matcher::judge(pattern, step.observation.as_deref().unwrap(), &scene, &mut Learned::default(), &[])
        .unwrap()
        .differences
}

fn scalars(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(scalars).collect(),
        Value::Object(map) => map.values_mut().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_observation_matches_its_own_pattern(document in document(), now in clock(), calibrated: bool) {
        let (pattern, world) = (record(&document, now, calibrated), World::fresh(now));
        prop_assert_eq!(differences(&pattern, &world, &world.step(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_text_at_all_matches_its_own_pattern(body in soup::body(), calibrated: bool) {
        let step = |world: &World| world.step_with(body.clone());
        let (pattern, world) = (record_steps(step, soup::NOW, calibrated), World::fresh(soup::NOW));
        prop_assert_eq!(differences(&pattern, &world, &step(&world)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_numbering_origin_and_clock_still_match(document in document(), now in clock(), calibrated: bool, world in World::any()) {
        let pattern = record(&document, now, calibrated);
        prop_assert_eq!(differences(&pattern, &world, &world.step(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_one_change_of_a_literal_an_entity_or_a_time_fails(mut document in document(), now in clock(), world in World::any(), which: prop::sample::Index) {
        let pattern = record(&document, now, true);
        let mut leaves = document.leaves();
        match &mut **which.get_mut(&mut leaves) {
            Leaf::Literal(Value::Number(number)) => *number = (number.as_i64().unwrap() + 1).into(),
            Leaf::Literal(Value::Bool(flag)) => *flag = !*flag,
            Leaf::Literal(Value::String(text)) => text.push('x'),
            Leaf::Literal(null) => *null = false.into(),
            Leaf::Id { thing, .. } => *thing = (*thing + 1) % THINGS,
            Leaf::Time { offset, .. } => *offset += 60,
            token @ Leaf::Token => *token = Leaf::Literal("0123456789abcdef".into()),
        }
        prop_assert_ne!(differences(&pattern, &world, &world.step(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_one_change_of_type_fails(document in document(), now in clock(), calibrated: bool, world in World::any(), which: prop::sample::Index) {
        let pattern = record(&document, now, calibrated);
        let mut body = world.step(&document).take_observation()["body"].take();
        let mut all = scalars(&mut body);
        let scalar = which.get_mut(&mut all);
        **scalar = match &**scalar {
            Value::String(text) => text.parse().map_or(Value::Null, Value::Number),
            other => other.to_string().into(),
        };
        prop_assert_ne!(differences(&pattern, &world, &world.step_with(body)), vec![], "{}", pattern.to_json());
    }
}
