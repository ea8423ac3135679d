//! A seeded fuzzer that spoils good samples.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::setting;

/// What parsers give a meaning to, and letters whose bytes or case are awkward.
const MARKS: &str = "${ } $${ {{ }} { [ ] ( ) < > </ \" ' ` \\ , : ; | # & * ? % %2 %- = / // .. . - + @ ! ~ $ \
                     \0 é ß İ ǅ ٣ ² 😀 \u{301} \u{feff} \u{200f} null true";
const NUMBERS: &str = "0 00 -1 13 24 31 60 255 256 9999 65536 2147483648 4294967296 253402300800 \
                       9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616 \
                       1e999999999999999999999 1e-9223372036854775808 0.0000000000000000000001";

fn pick<'w>(rng: &mut Rng, words: &'w str) -> &'w str {
    rng.choice(words.split(' ').chain([" ", "\n", "\r\n", "\t"]).collect::<Vec<_>>()).unwrap()
}

fn stretch(rng: &mut Rng, text: &str) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let most = if rng.bool() { 3 } else { 24 };
    start..text.ceil_char_boundary((start + rng.usize(..most)).min(text.len()))
}

fn spoil_text(rng: &mut Rng, text: &mut String, other: &str) {
    let place = stretch(rng, text);
    match rng.u8(..12) {
        0 => text.truncate(place.start),
        1 | 2 => text.replace_range(place, ""),
        3 => text.insert_str(place.start, &text[place].repeat(rng.usize(1..40))),
        4 | 5 => text.replace_range(place, &other[stretch(rng, other)]),
        6 | 7 if let Some(start) = text[place.start..].find(|c: char| c.is_ascii_digit()) => {
            let start = place.start + start;
            let length = text[start..].bytes().take_while(u8::is_ascii_digit).count();
            text.replace_range(start..start + length, pick(rng, NUMBERS));
        }
        8 => text.replace_range(place, pick(rng, MARKS)),
        _ => text.insert_str(place.start, pick(rng, MARKS)),
    }
}

/// Spoils one node, so that the document is still JSON and gets past the first parser.
fn spoil_json(rng: &mut Rng, value: &mut Value, other: &str) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(map) => map.values_mut().collect(),
        Value::String(text) if rng.u8(..5) > 0 => return spoil_text(rng, text, other),
        _ => vec![],
    };
    // Larger parts have more to spoil.
    let heaviest = children.into_iter().max_by_key(|child| rng.usize(..=child.to_string().len()));
    match heaviest.filter(|_| rng.u8(..12) > 0) {
        Some(child) => spoil_json(rng, child, other),
        None => {
            let odd =
                [json!(null), json!([]), json!({}), json!(""), json!(-1), json!(true), json!([value.take()])];
            *value = rng.choice(odd).unwrap();
        }
    }
}

/// Gives `parse` each sample, and then `rounds` spoiled ones. It may refuse them, and must not panic.
#[track_caller]
pub fn fuzz(samples: &[impl AsRef<str>], rounds: usize, parse: impl Fn(&str)) {
    samples.iter().for_each(|sample| parse(sample.as_ref()));
    let mut rng = Rng::with_seed(setting("YARDSTICK_FUZZ_SEED", 1) as u64);
    let mut failures = BTreeMap::new();
    for _ in 0..rounds * setting("YARDSTICK_FUZZ_TIMES", 1) {
        let [sample, other] = [(); 2].map(|()| rng.choice(samples).unwrap().as_ref());
        let mut text = sample.to_owned();
        for _ in 0..rng.usize(1..4) {
            match serde_json::from_str::<Value>(&text) {
                Ok(mut value) if (value.is_object() || value.is_array()) && rng.u8(..5) > 0 => {
                    spoil_json(&mut rng, &mut value, other);
                    text = value.to_string();
                }
                _ => spoil_text(&mut rng, &mut text, other),
            }
        }
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| parse(&text))) {
            let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let kind: String = said.unwrap_or("").chars().filter(|c| !c.is_ascii_digit()).take(40).collect();
            failures.entry(kind).or_insert(text);
        }
    }
    assert!(failures.is_empty(), "the first input for each kind of panic: {failures:#?}");
}
