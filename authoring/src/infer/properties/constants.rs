//! Tightness: no name frees a value that was constant.

use proptest::prelude::*;
use serde_json::{Value, json};
use yardstick_golden::{Basis, Evidence, Pattern};
use yardstick_vocabulary::{Concept, Vocabulary};

use super::rig::{config, differences, level, record};
use super::world::{KINDS, World, clock};

/// Any word that inference knows, of any concept.
fn word() -> impl Strategy<Value = &'static str> {
    let words = |concept: &Concept| Vocabulary::english().words_of(*concept).collect::<Vec<_>>();
    let all: Vec<_> = Concept::ALL.iter().map(words).collect();
    prop::sample::select(all).prop_flat_map(prop::sample::select)
}

fn key() -> impl Strategy<Value = String> {
    prop::collection::vec(word(), 1..3).prop_map(|words| words.join("_"))
}

/// The ways in which a number `#` stands in a value, beside a word `@`.
const FRAMES: [&str; 12] = [
    "#",
    "@ #",
    "# @",
    "@: # ms",
    "?@=#",
    "@-#",
    "less than # hours",
    "<# days",
    "in # minutes",
    "20#-03-04",
    "# @, or @ at 09:#",
    "@#",
];

fn value(frame: Option<&str>, word: &str, number: u32) -> Value {
    frame.map_or(number.into(), |frame| frame.replace('#', &number.to_string()).replace('@', word).into())
}

/// Whether the only thing that `pattern` frees is what it lists as a guessed id or token.
fn guesses_a_symbol(pattern: &Pattern) -> bool {
    pattern.any(&mut |it| {
        let is_id = |hole: &&yardstick_golden::Hole| {
            hole.readings.iter().any(|it| it.as_symbol().is_some_and(|it| it.is_generated()))
        };
        it.own_holes().iter().any(|hole| hole.basis() == Some(Basis::Guessed) && is_id(hole))
    })
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn a_change_to_any_constant_fails(
        (key, owner, word) in (key(), key(), word()),
        frame in prop::option::of(prop::sample::select(&FRAMES[..])),
        number in prop_oneof![0..4_u32, 10..24_u32, 100..5000_u32],
        step in 1..30_u32,
        (now, level) in (clock(), level()),
    ) {
        let body = |number| json!({ &owner: { "name": "Lamp", &key: value(frame, word, number) } });
        let (pattern, world) = (record(|_| body(number), now, level), World::fresh(now));
        // Without colours nothing can move the id of a row that the seed made. It alone is guessed, and listed.
        let vocabulary = Vocabulary::english();
        let may_be_an_id = [&key, &owner, word].iter().any(|name| {
            let subject = vocabulary.subject(name);
            subject.is_none_or(|it| KINDS.iter().any(|kind| vocabulary.means(&it, kind)) || yardstick_vocabulary::is_plural(name))
        });
        // Nor can one instance show whether it made up a word such as `"token": "csrf4821"`.
        let is_one_word = frame == Some("@#") && word.len() + number.to_string().len() >= 7;
        let may_be_a_token = level == Evidence::OneInstance && is_one_word && vocabulary.is_random(&key);
        // A CSRF token is guessed in the same way, and is tied to no symbol.
        let guesses_a_csrf_token = may_be_a_token
            && vocabulary.is_csrf(&key)
            && pattern.any(&mut |it| it.own_holes().iter().any(|hole| hole.basis() == Some(Basis::Guessed)));
        let is_listed = guesses_a_csrf_token || (may_be_an_id || may_be_a_token) && guesses_a_symbol(&pattern);
        if !(level < Evidence::ColouredIds && is_listed) {
            prop_assert_ne!(differences(&pattern, &world, &body(number + step)), vec![], "{}", pattern.to_json());
        }
    }
}
