//! Whatever change of a pattern the guard calls harmless, the new pattern refuses all that the old one refused.

use fastrand::Rng;
use serde_json::{Value, json};
use yardstick_golden::{Learned, Matcher, Origin, Path, Pattern, Scene, Symbol, Symbols};

use super::patterns::compare;
use super::renaming::Renaming;

/// Leaves of patterns, as a golden spells them.
fn leaves() -> Vec<Value> {
    let spelled = [
        "a",
        "b",
        "7",
        "${user:me; bound}",
        "${user:me as number; bound}",
        "${user:me | 8 as number}",
        "${task#1 as number; coloured}",
        "${task#2 as number; coloured}",
        "${any integer as number}",
        "${any text}",
        "a ${user:me | 8}",
        "a 8",
        "a ${user:me}",
        "${type number}",
        "${type string}",
        "${type null}",
        "${ignored}",
    ];
    spelled.into_iter().map(Value::from).chain([json!(7), json!(8), json!(null)]).collect()
}

fn pattern(rng: &mut Rng, depth: usize) -> Value {
    let mut child = || pattern(rng, depth.saturating_sub(1));
    if depth == 0 {
        return rng.choice(leaves()).unwrap();
    }
    let (a, b) = (child(), child());
    match rng.usize(..8) {
        0 => json!([a, b]),
        1 => json!({"${unordered}": [a, b]}),
        2 => json!({"${among others}": [a, b]}),
        3 => json!({"${at least}": {"x": a, "y": b}}),
        4 => json!({"x": a, "y": {"${optional}": b}}),
        5 => json!({"x": a}),
        _ => json!({"x": a, "y": b}),
    }
}

/// `spelled` with one part of it drawn anew, or wrapped in another way.
fn edited(rng: &mut Rng, spelled: &Value) -> Value {
    let mut copy = spelled.clone();
    match &mut copy {
        Value::Object(map) if rng.usize(..4) == 0 => {
            let inner = map.values().next().filter(|_| map.len() == 1).cloned().unwrap_or(spelled.clone());
            let wrapper =
                rng.choice(["${unordered}", "${among others}", "${at least}", "${optional}"]).unwrap();
            if rng.bool() { inner } else { json!({wrapper: inner}) }
        }
        Value::Object(map) => {
            let count = map.len();
            let child = map.values_mut().nth(rng.usize(..count)).unwrap();
            *child = edited(rng, child);
            copy
        }
        Value::Array(items) => {
            let index = rng.usize(..items.len());
            items[index] = edited(rng, &items[index]);
            copy
        }
        _ => pattern(rng, 0),
    }
}

/// A value that is laid out much as `pattern` is.
fn value(rng: &mut Rng, pattern: &Pattern) -> Value {
    match pattern {
        Pattern::List(items, _) => {
            let mut rows: Vec<_> = items.iter().map(|item| value(rng, item)).collect();
            rows.extend((rng.usize(..6) == 0).then_some(json!(7)));
            rng.shuffle(&mut rows);
            rows.into()
        }
        Pattern::Map { entries, .. } => {
            let mut pairs: Vec<_> =
                entries.iter().map(|(key, item)| (key.as_key(), value(rng, item))).collect();
            pairs.extend(
                (rng.usize(..6) == 0).then(|| (rng.choice(["y", "z"]).unwrap().to_owned(), json!(7))),
            );
            pairs.into_iter().filter(|_| rng.usize(..8) > 0).collect()
        }
        Pattern::Optional(inner) => value(rng, inner),
        Pattern::Scalar(own) if rng.bool() => own.clone(),
        Pattern::Text(own) if rng.bool() && own.as_literal().is_some() => own.as_key().into(),
        Pattern::Number(_) if rng.usize(..4) > 0 => rng.u8(7..10).into(),
        _ => rng
            .choice([json!("a"), json!("7"), json!("a 7"), json!("a 8"), json!(7), json!(8), json!(null)])
            .unwrap(),
    }
}

#[test]
fn a_harmless_change_accepts_nothing_that_was_refused() {
    let (origin, local) = (Origin::new("http", "localhost", None, ""), Symbols::new());
    let global = Symbols::from_iter([(Symbol::new("user:me"), json!(7))]);
    let scene = Scene { origin: &origin, global: &global, local: &local, timeline: Default::default() };
    let accepts = |pattern: &Pattern, value: &Value| {
        Matcher::judge(pattern, value, &scene, &mut Learned::default(), &[]).unwrap().differences.is_empty()
    };
    let (mut rng, mut checked) = (Rng::with_seed(21), 0);
    for _ in 0..6000 {
        let depth = rng.usize(1..3);
        let spelled = pattern(&mut rng, depth);
        let (Ok(old), Ok(new)) =
            (Pattern::from_json(&spelled), Pattern::from_json(&edited(&mut rng, &spelled)))
        else {
            continue;
        };
        let mut found = Renaming::default().follow("t", &old, &new);
        compare(&old, &new, &mut Path::default(), &mut found);
        if !found.is_empty() || old == new {
            continue;
        }
        for value in (0..60).map(|_| value(&mut rng, &new)).filter(|value| accepts(&new, value)) {
            assert!(accepts(&old, &value), "{spelled} became {}, which accepts {value}", new.to_json());
            checked += 1;
        }
    }
    assert!(checked > 1000, "only {checked} values put it to the test");
}
