//! The ways in which one request can be sent otherwise: the challenges, and values that no test has.

use fastrand::Rng;
use serde_json::Value;
use yardstick_inventory::Challenge;

use super::access::{Attempt, forgeries, strangers};
use super::callers::as_identity;
use super::catalog::Catalog;
use super::edit::{Edit, edited, typed_like};
use super::marks::{is_free_text, marked};
use super::paging::past_the_last_page;
use super::subject::Subject;
use super::values::edits;
use crate::drafting::trying::call::{Call, Slot, reference};
use crate::drafting::trying::sequence::Departure;

/// How often a field gets a fresh value while each challenge is made once.
const FRESH_VALUES: usize = 4;
/// Lengths of text around the usual limits.
const LENGTHS: [usize; 8] = [1, 2, 21, 33, 51, 65, 101, 200];
const ACCENTED_LENGTHS: [usize; 3] = [18, 48, 190];
/// A field that holds one of these is often a grade, whose last is among them too.
const SMALL_NUMBERS: std::ops::RangeInclusive<i32> = 1..=6;
/// What a word may be followed by. None of it makes the word an address.
const ENDINGS: [&str; 10] =
    ["", " and more", " 7", "  twice spaced", " ", "é", "ß İ", " 日本", ", \"so\"", " O'Neil & co"];

#[derive(Clone, Debug)]
pub(super) enum Twist {
    /// The request as its test sends it.
    Plain,
    As(String),
    /// The attempt of a stranger that has this manner.
    Stranger(String),
    /// The forgery that has this manner.
    Forged(String),
    /// An edit, with the word for what is odd about it.
    Odd(String, Edit),
    Marked,
    Fresh(Slot),
    /// A request that is made already.
    Given(Attempt),
}

/// A request with a twist.
pub(super) struct Twisted {
    pub call: Call,
    pub departure: Option<Departure>,
    /// Hardly any app means to accept it.
    pub is_illicit: bool,
}

/// Letters that nobody has typed before.
pub(super) fn fresh_word(length: usize, random: &mut Rng) -> String {
    std::iter::repeat_with(|| random.lowercase()).take(length).collect()
}

fn fresh_text(random: &mut Rng) -> String {
    let length =
        if random.u8(..3) == 0 { LENGTHS[random.usize(..LENGTHS.len())] } else { random.usize(4..10) };
    let first = if random.bool() { random.uppercase() } else { random.lowercase() };
    format!("{first}{}{}", fresh_word(length - 1, random), ENDINGS[random.usize(..ENDINGS.len())])
}

/// Another value of the sort that `slot` has. `None` for ids, addresses and whatever else has no such values.
fn fresh_value(catalog: &Catalog, slot: &Slot, random: &mut Rng) -> Option<Value> {
    let (words, name, text) = (&catalog.vocabulary, slot.name.as_str(), slot.text());
    if slot.symbol().is_some_and(|symbol| catalog.cast.is_standing(symbol)) {
        let people: Vec<_> = catalog.people.iter().filter_map(|it| catalog.cast.symbol_of(it)).collect();
        return random.choice(people).map(|symbol| reference(symbol).into());
    } else if !(slot.is_in_body() || slot.is_under("query")) || slot.is_routing() || slot.is_token(words) {
        return None;
    } else if is_free_text(slot, words) {
        return Some(fresh_text(random).into());
    } else if text.starts_with("${today") && text.ends_with("d}") {
        let days = if random.bool() { random.i32(-3..=3) } else { random.i32(-400..=400) };
        return Some(if days == 0 { "${today}".to_owned() } else { format!("${{today{days:+}d}}") }.into());
    }
    let is_quantity =
        !name.is_empty() && !words.is_id(name) && !words.is_host(name) && !words.is_secret(name);
    let own = i64::from(text.parse::<i32>().ok().filter(|_| is_quantity)?);
    let near = [own + 1, own - 1, own * 2, random.i64(1..=5), random.i64(1..=120)];
    random.choice(near).map(|number| typed_like(slot, number.into()))
}

/// The values next to those that an app may draw a line at, each with the words for it.
fn borderline(catalog: &Catalog, slot: &Slot) -> Vec<(String, Value)> {
    let (words, text) = (&catalog.vocabulary, slot.text());
    let named =
        |all: &[(&str, &str)]| all.iter().map(|(word, it)| ((*word).to_owned(), (*it).into())).collect();
    if slot.symbol().is_some() || fresh_value(catalog, slot, &mut Rng::with_seed(0)).is_none() {
        Vec::new()
    } else if words.is_search(&slot.name) && slot.value.is_string() {
        let start: String = text.chars().take(3).collect();
        named(&[("a wildcard", "%"), ("another wildcard", "_"), ("cut short", &start)])
    } else if is_free_text(slot, words) {
        // A limit may count bytes in place of letters.
        let accents = ACCENTED_LENGTHS.map(|it| (format!("of {it} accented letters"), "é".repeat(it).into()));
        [named(&[("among stray spaces", " two  Words\t"), ("of digits", "007")]), Vec::from(accents)].concat()
    } else if text.starts_with("${today") {
        named(&[("today", "${today}"), ("yesterday", "${today-1d}")])
    } else if text.parse().is_ok_and(|own| SMALL_NUMBERS.contains(&own)) {
        SMALL_NUMBERS.map(|it| (format!("of {it}"), typed_like(slot, it.into()))).collect()
    } else {
        Vec::new()
    }
}

/// Every twist that `subject` can be given.
pub(super) fn twists(catalog: &Catalog, subject: &Subject) -> Vec<Twist> {
    let call = &subject.call;
    let mut twists = vec![Twist::Plain];
    let peers = catalog.cast.peers(subject.has_session).filter(|it| *it != call.actor());
    twists.extend(peers.map(|identity| Twist::As(identity.to_owned())));
    let has_login = catalog.cast.has_login(call.actor());
    let manners = strangers(catalog, call).into_iter().map(|attempt| attempt.manner);
    twists.extend(
        manners.filter(|it| !catalog.counted.contains(&(has_login, it.clone()))).map(Twist::Stranger),
    );
    if subject.is_write && subject.has_session {
        twists.extend(forgeries(catalog, call, true).into_iter().map(|it| Twist::Forged(it.manner)));
    }
    for (word, edits) in edits(catalog, subject) {
        twists.extend(edits.into_iter().map(|edit| Twist::Odd(word.clone(), edit)));
    }
    if !subject.is_write && call.slots().iter().any(|it| catalog.vocabulary.is_paging(&it.name)) {
        twists.extend(past_the_last_page(call).map(Twist::Given));
    }
    if !marked(call, &subject.name, &catalog.vocabulary).is_empty() {
        twists.extend([Twist::Marked, Twist::Marked]);
    }
    for slot in call.slots().into_iter().chain(subject.other_fields.iter().cloned()) {
        let edit = |(word, value)| Twist::Odd(word, Edit { slot: slot.clone(), value: Some(value) });
        twists.extend(borderline(catalog, &slot).into_iter().filter(|(_, it)| *it != slot.value).map(edit));
        if fresh_value(catalog, &slot, &mut Rng::with_seed(0)).is_some() {
            twists.extend(std::iter::repeat_n(Twist::Fresh(slot), FRESH_VALUES));
        }
    }
    twists
}

impl Twist {
    /// What is the same for this twist in each shape of an operation. `plain` is one of those.
    pub fn key(&self, plain: &Call) -> String {
        match self {
            Twist::Odd(word, edit) => format!("{word} {:?}", edit.slot.place),
            Twist::Fresh(slot) => format!("fresh {:?}", slot.place),
            _ => format!(
                "{self:?} {} {:?}",
                plain.actor(),
                Vec::from_iter(plain.slots().iter().map(|it| &it.place))
            ),
        }
    }

    /// `plain` with this twist. `None` if it does not fit.
    pub fn apply(&self, catalog: &Catalog, plain: &Call, random: &mut Rng) -> Option<Twisted> {
        // A reply that is unlike the test's may have no further page, and never meet its condition.
        let call = &plain.lacking(&["until", "each", "pages"]);
        let challenge = match self {
            Twist::As(_) | Twist::Stranger(_) => Challenge::Who,
            Twist::Forged(_) => Challenge::Forgery,
            Twist::Marked => Challenge::Text,
            Twist::Given(attempt) => attempt.challenge,
            Twist::Plain | Twist::Odd(..) | Twist::Fresh(_) => Challenge::Values,
        };
        let twisted = |topic: &str, manner: String, call: Call| Twisted {
            departure: Some(Departure { challenge, topic: topic.to_owned(), manner, plain: plain.clone() }),
            is_illicit: false,
            call,
        };
        let attempt = |topic: &str, attempts: Vec<Attempt>, manner: &str| {
            let Attempt { manner, call, is_illicit, .. } =
                attempts.into_iter().find(|it| it.manner == manner)?;
            Some(Twisted { is_illicit, ..twisted(topic, manner, call) })
        };
        Some(match self {
            Twist::Plain => Twisted { call: plain.clone(), departure: None, is_illicit: false },
            Twist::As(identity) => {
                twisted("who", format!("as {identity}"), as_identity(catalog, call, identity))
            }
            // What a stranger is allowed on the legacy app is behaviour like any other.
            Twist::Stranger(manner) => {
                Twisted { is_illicit: false, ..attempt("stranger", strangers(catalog, call), manner)? }
            }
            Twist::Forged(manner) => attempt("forgery", forgeries(catalog, call, true), manner)?,
            Twist::Odd(word, edit) => {
                let title = edit.slot.title();
                twisted(&title, format!("with {title} {word}"), edited(call, [edit].into_iter()))
            }
            Twist::Marked => {
                let calls = marked(call, &fresh_word(6, random), &catalog.vocabulary);
                twisted("text", "with marked text".to_owned(), random.choice(calls)?)
            }
            Twist::Given(Attempt { manner, call, .. }) => {
                twisted(manner, manner.clone(), call.lacking(&["until", "each", "pages"]))
            }
            Twist::Fresh(slot) => {
                let (title, call) = (slot.title(), call.setting(slot, fresh_value(catalog, slot, random)?));
                twisted(&title, format!("with another {title}"), call)
            }
        })
    }
}
