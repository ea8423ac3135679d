//! Documents of ids, times and tokens are held to their meanings.

use proptest::prelude::*;
use serde_json::Value;
use yardstick_golden::Evidence;

use super::rig::{config, differences, level, record};
use super::soup;
use super::world::{Leaf, THINGS, World, clock, document};

fn scalars(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(scalars).collect(),
        Value::Object(map) => map.values_mut().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn an_observation_matches_its_own_pattern(document in document(), now in clock(), level in level()) {
        let (pattern, world) = (record(|world| world.body(&document), now, level), World::fresh(now));
        prop_assert_eq!(differences(&pattern, &world, &world.body(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_text_at_all_matches_its_own_pattern(body in soup::body(), level in level()) {
        let (pattern, world) = (record(|_| body.clone(), soup::NOW, level), World::fresh(soup::NOW));
        prop_assert_eq!(differences(&pattern, &world, &body), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_numbering_origin_and_clock_still_match(document in document(), now in clock(), level in level(), world in World::any()) {
        let pattern = record(|world| world.body(&document), now, level);
        prop_assert_eq!(differences(&pattern, &world, &world.body(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_one_change_of_a_literal_an_entity_or_a_time_fails(mut document in document(), now in clock(), world in World::any(), which: prop::sample::Index) {
        let pattern = record(|world| world.body(&document), now, Evidence::ColouredIds);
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
        prop_assert_ne!(differences(&pattern, &world, &world.body(&document)), vec![], "{}", pattern.to_json());
    }

    #[test]
    fn any_one_change_of_type_fails(document in document(), now in clock(), level in level(), world in World::any(), which: prop::sample::Index) {
        let pattern = record(|world| world.body(&document), now, level);
        let mut body = world.body(&document);
        let mut all = scalars(&mut body);
        let scalar = which.get_mut(&mut all);
        **scalar = match &**scalar {
            Value::String(text) => text.parse().map_or(Value::Null, Value::Number),
            other => other.to_string().into(),
        };
        prop_assert_ne!(differences(&pattern, &world, &body), vec![], "{}", pattern.to_json());
    }
}
