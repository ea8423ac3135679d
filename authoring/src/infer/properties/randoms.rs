//! Ordinary random values never fail a later replay.

use data_encoding::{BASE64, BASE64URL_NOPAD};
use fastrand::Rng;
use serde_json::json;
use yardstick_golden::Evidence;

use super::rig::{differences, record};
use super::soup::NOW;
use super::world::World;

fn of(alphabet: &str, length: usize, random: &mut Rng) -> String {
    std::iter::repeat_with(|| random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap())
        .take(length)
        .collect()
}

type Draw = fn(&mut Rng) -> String;

const KINDS: [(&str, Draw); 9] = [
    ("booking code", |random| of("ABCDEFGHJKLMNPQRSTUVWXYZ23456789", 6, random)),
    ("short hex", |random| format!("{:08x}", random.u32(..))),
    ("colour", |random| format!("#{}", of("0123456789abcdef", 6, random))),
    ("unpadded hex", |random| format!("{:x}", random.u64(..))),
    ("long unpadded hex", |random| format!("{:x}", random.u128(..))),
    ("number in a sentence", |random| format!("Your reference is {}.", random.u32(..1_000_000))),
    ("base64", |random| BASE64.encode(&random.u128(..).to_le_bytes())),
    ("short link", |random| format!("/s/{}", BASE64URL_NOPAD.encode(&random.u64(..).to_le_bytes()))),
    ("slug", |random| format!("hello-{}", of("abcdefghijklmnopqrstuvwxyz0123456789", 6, random))),
];

#[test]
fn a_few_samples_give_a_shape_that_later_ones_fit() {
    let mut failed = Vec::new();
    for (name, make) in KINDS {
        for round in 0..150 {
            let body = |seed: u64| json!({ "value": make(&mut Rng::with_seed(1000 * round + seed)) });
            let pattern = record(|world| body(world.seed), NOW, Evidence::FreshInstances);
            let misfit = [1, 2, 4]
                .into_iter()
                .chain(10..30)
                .map(body)
                .find(|it| !differences(&pattern, &World::fresh(NOW), it).is_empty());
            failed.extend(
                misfit.map(|misfit| format!("{name}: {} refuses {misfit}", pattern.to_json()["body"])),
            );
        }
    }
    assert_eq!(failed, [""; 0]);
}
