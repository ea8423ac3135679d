//! Recording and replaying one step, with no app.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use yardstick_golden::time::Zone;
use yardstick_golden::{Difference, Evidence, Golden, GoldenStep, Learned, Matcher, Pattern, Scene, Symbols};
use yardstick_vocabulary::Vocabulary;

use super::world::{KINDS, World};
use crate::infer::context::{Context, Facts};
use crate::infer::memory::Memory;
use crate::infer::sample::{Sample, Trust};
use crate::infer::sending::Sending;
use crate::infer::survey::Survey;
use crate::infer::tree;

/// How far the clock is moved: 500 days, 5 hours and 23 minutes.
const MOVE: i64 = ((500 * 24 + 5) * 60 + 23) * 60_000;

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn level() -> impl Strategy<Value = Evidence> {
    prop::sample::select(&[Evidence::OneInstance, Evidence::FreshInstances, Evidence::ColouredIds][..])
}

/// The pattern, as a file holds it, of a step that writes and answers with `body`. A seed has bound the world's ids.
pub fn record(body: impl Fn(&World) -> Value, now: i64, level: Evidence) -> Pattern {
    let mut worlds = vec![World::fresh(now)];
    match level {
        Evidence::OneInstance => {}
        Evidence::FreshInstances => {
            worlds.extend([World::second(now + 7321, 2), World::second(now + MOVE, 4)])
        }
        Evidence::ColouredIds => worlds.extend([World::coloured(now + 7321), World::second(now + MOVE, 4)]),
    }
    worlds.push(World { seed: 5, ..World::fresh(now + 3000) });
    let seen: Vec<_> =
        worlds.iter().map(|it| (it.symbols(), json!({"status": 200, "body": body(it)}))).collect();
    let local = Symbols::new();
    let mut samples = Vec::new();
    for (pass, (world, (global, observation))) in worlds.iter().zip(&seen).enumerate() {
        samples.push(Sample {
            pass,
            observation,
            origin: &world.origin,
            global,
            local: &local,
            bound: &[],
            timeline: world.timeline(),
            palette: &world.palette,
            trust: if pass == 2 { Trust::Trial } else { Trust::Full },
            is_moved: pass == 2,
            is_echo: false,
            ticked: false,
        });
    }
    let again = samples.pop();
    let facts = Facts {
        resource: "things".into(),
        writes: true,
        latest_write: Some((0, String::new())),
        has_seed: true,
        seed_writes: true,
        suite_writes: true,
        ..Facts::default()
    };
    let context = Context {
        facts: &facts,
        level,
        survey: &Survey { bound_kinds: KINDS.map(str::to_owned).into(), ..Survey::default() },
        sending: &Sending::default(),
        vocabulary: Vocabulary::english(),
        zone: &Zone::UTC,
        rules: Default::default(),
    };
    let mut memory = Memory::default();
    let mut pattern = tree::step(&context, &samples, again.as_ref(), &mut memory);
    memory.finish_test([&mut pattern].into_iter());
    stored(pattern, level)
}

fn stored(pattern: Pattern, evidence: Evidence) -> Pattern {
    let golden = Golden {
        test: "a".into(),
        steps_digest: "0".into(),
        evidence,
        needs_file_order: false,
        rules: vec![],
        may_equal: vec![],
        witnesses: vec![],
        unawaited: vec![],
        steps: vec![GoldenStep { label: "post /things".into(), pattern }],
        edited: false,
    };
    Golden::parse(&golden.render()).unwrap().steps.remove(0).pattern
}

pub fn differences(pattern: &Pattern, world: &World, body: &Value) -> Vec<Difference> {
    let (global, local) = (world.symbols(), Symbols::new());
    let scene = Scene { origin: &world.origin, global: &global, local: &local, timeline: world.timeline() };
    let observation = json!({"status": 200, "body": body});
    Matcher::judge(pattern, &observation, &scene, &mut Learned::default(), &[]).unwrap().differences
}
