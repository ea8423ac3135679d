//! Random values, pieces of them, and the values of symbols inside a text.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use yardstick_golden::time::Timeline;
use yardstick_golden::value::is_digits;
use yardstick_golden::{Basis, Form, Reading, Shape, Symbol};
use yardstick_vocabulary::words;

use super::shapes::shape_of;
use crate::infer::candidate::{Candidate, Meaning, Strength, Support};
use crate::infer::memory::{Memory, Question};
use crate::infer::namer::is_random_kind;
use crate::infer::sample::Trust;
use crate::infer::spelling::{LONG_RUN, is_cursor, is_scrambled, is_speakable, looks_random};
use crate::infer::stretch::Stretch;
use crate::infer::tokens::Look;

/// A shorter value comes twice by chance too often to be tied to another.
const SHORTEST_SYMBOL: usize = 5;

const CHANGED: Support = Support::new(Strength::Shape, Basis::Varied, "it changed, and kept this shape");
const BY_ITS_LOOK: Support = Support::guess("it looks random, and one instance cannot show otherwise");

fn texts<'s>(stretch: &Stretch<'s>) -> Vec<&'s str> {
    stretch.values.all().map(|(_, value)| *value).collect()
}

/// The value of a symbol that is recognised wherever it turns up.
pub(super) fn recognise_known(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let Look::Known(symbol, is_encoded) = stretch.look else { return vec![] };
    if is_random_kind(symbol) {
        note_digest(stretch, memory);
    }
    let (basis, form) = (
        if symbol.is_given() { Basis::Sent } else { Basis::Bound },
        if *is_encoded { Form::Encoded } else { Form::Plain },
    );
    let is_token = !symbol.is_given() && !is_encoded && looks_random(stretch.text());
    let shape = if is_token { shape_of(&texts(stretch), &BTreeSet::new(), false) } else { None };
    Support::new(Strength::Certain, basis, "it is the value of this symbol")
        .of([Meaning::symbol(symbol, shape, form)])
}

/// The first or last characters of a longer random value, or that value in upper case.
pub(super) fn recognise_piece(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let (piece, values) = (stretch.text(), stretch.values);
    let may_be_random = piece.len() >= 8 || is_scrambled(piece) || values.has_moved();
    if !(6..=64).contains(&piece.len())
        || !may_be_random
        || (stretch.context.is_calibrated() && values.is_constant())
    {
        return vec![];
    }
    let is_cut_from = |whole: &str| {
        let is_near = whole.starts_with(piece) || whole.ends_with(piece) || whole.eq_ignore_ascii_case(piece);
        // A link with a token in it is no random value, and its beginning is the origin or a path.
        let is_link = || whole.contains("://") || whole.contains(['?', ' ']);
        is_near
            && whole != piece
            && !is_link()
            && (looks_random(whole) || Shape::Uuid { upper: false }.fits(whole))
    };
    let form_of = |whole: &dyn Fn(&crate::infer::Sample) -> Option<String>| {
        let gives_all = |form: &Form| {
            values.passes.iter().all(|(it, value)| whole(it).is_some_and(|w| form.apply(&w) == *value))
        };
        [Form::First(piece.len()), Form::Last(piece.len()), Form::Upper].into_iter().find(gives_all)
    };
    let first = values.first_sample();
    let bound = first.symbols().filter(|symbol| first.value(symbol).is_some_and(|whole| is_cut_from(&whole)));
    let bound =
        bound.filter_map(|symbol| Some((symbol, form_of(&|sample| sample.value(symbol).map(String::from))?)));
    let unbound = memory.namer.randoms().iter().filter(|(_, wholes)| is_cut_from(&wholes[0].1));
    let unbound = unbound.filter_map(|(symbol, wholes)| {
        Some((
            symbol,
            form_of(&|sample| wholes.iter().find(|(pass, _)| *pass == sample.pass).map(|it| it.1.clone()))?,
        ))
    });
    let Some((symbol, form)) = bound.chain(unbound).next() else { return vec![] };
    let shape =
        if form == Form::Upper { shape_of(&[&piece.to_lowercase()], &BTreeSet::new(), false) } else { None };
    let basis = match symbol.is_generated() {
        false => Basis::Bound,
        true if values.has_moved() => Basis::Varied,
        true => Basis::Guessed,
    };
    Support::new(Strength::Certain, basis, "it is cut from a longer random value")
        .of([Meaning::symbol(symbol, shape, form)])
}

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    if *stretch.look == Look::Password && has_changed(stretch) {
        let why = "it changed, and has marks that fit no alphabet";
        return Support { why, ..CHANGED }.of([Reading::Any(Shape::Text)]);
    } else if !matches!(stretch.look, Look::Word | Look::Blob | Look::Number | Look::Time | Look::Age) {
        return vec![];
    }
    let (empty, vocabulary, key) = (BTreeSet::new(), stretch.context.vocabulary, stretch.place.key);
    let is_changed = has_changed(stretch);
    let is_a_code = is_changed && repeats_a_code(stretch, memory);
    let (support, pool) = if is_changed {
        let pool = memory.lessons.add_to_pool(stretch.site(), texts(stretch).into_iter());
        if !is_a_code && !is_random(stretch, pool) {
            return vec![];
        }
        (CHANGED, pool)
    } else if stretch.values.is_constant() && may_be_random(stretch) {
        (BY_ITS_LOOK, &empty)
    } else {
        return vec![];
    };
    if stretch.text().len() >= 6 && stretch.values.each(is_cursor) {
        return Support { why: "it is base64 for text with an id or a time in it", ..support }
            .of([Reading::Any(Shape::Cursor)]);
    }
    let is_padded = stretch.values.each(is_digits) && (is_a_code || vocabulary.is_code(key));
    let Some(shape) = shape_of(&texts(stretch), pool, is_padded) else { return vec![] };
    // One app has a CSRF token for each session and another for each form, so they are not tied.
    if vocabulary.is_csrf(key) || key == "_token" || words(key) == ["form", "token"] {
        return support.of([Reading::Any(shape)]);
    }
    let mut bound = stretch.values.bound();
    bound.retain(|symbol| !stretch.values.parted_from(symbol));
    bound.sort_by_key(|symbol| Some(*symbol) == stretch.bound_here());
    match bound.first() {
        Some(symbol) => Support { basis: Basis::Bound, strength: Strength::Symbol, ..support }
            .of([Meaning::symbol(symbol, Some(shape), Form::Plain)]),
        None if stretch.text().len() < SHORTEST_SYMBOL || is_of_its_second(stretch) => {
            support.of([Reading::Any(shape)])
        }
        None => support.of([unbound(stretch, shape, memory)]),
    }
}

/// Whether it is the time in a signed token, or the signature after that. Two such are equal only if the clock did
/// not tick in between.
fn is_of_its_second(stretch: &Stretch) -> bool {
    let before = stretch.place.before.strip_suffix(['.', ':']).and_then(|it| it.rsplit(['.', ':']).next());
    [stretch.text()].into_iter().chain(before).any(|text| is_a_packed_time(text, stretch.timeline()))
}

/// Whether `text` spells a second of the run in base 16, 36 or 62, or as bytes in base64.
fn is_a_packed_time(text: &str, timeline: &Timeline) -> bool {
    const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if text.len() > 8 {
        return false;
    }
    let in_base = |base| i64::from_str_radix(text, base).ok();
    let in_base_62 = text.chars().try_fold(0, |number, digit| Some(number * 62 + DIGITS.find(digit)? as i64));
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok();
    let in_bytes = bytes.map(|bytes| bytes.iter().fold(0, |number, byte| number << 8 | i64::from(*byte)));
    let run =
        (timeline.seed.start - timeline.tolerance) / 1000..=(timeline.now.end + timeline.tolerance) / 1000;
    [in_base(16), in_base(36), in_base_62, in_bytes].into_iter().flatten().any(|second| run.contains(&second))
}

/// Whether it is a number that was a random code in another place, as a PIN is in the message that tells it.
fn repeats_a_code(stretch: &Stretch, memory: &Memory) -> bool {
    let (values, vocabulary) = (stretch.values, stretch.context.vocabulary);
    stretch.text().len() >= SHORTEST_SYMBOL
        && values.each(is_digits)
        && (values.bound().iter().any(|symbol| vocabulary.is_code(symbol.kind()))
            || memory.namer.known(values).into_iter().any(is_random_kind))
}

fn unbound(stretch: &Stretch, shape: Shape, memory: &mut Memory) -> Meaning {
    let known: Option<&Symbol> = memory.namer.known(stretch.values).into_iter().find(|it| is_random_kind(it));
    let (known, context) = (known.cloned(), stretch.context);
    let may_be_fresh =
        context.facts.writes && !context.facts.in_seed && shape.is_random() && !may_be_a_digest(stretch);
    if may_be_fresh && stretch.values.again.is_none() {
        memory
            .ask(Question::Freshness { topic: format!("{} {}", context.facts.resource, stretch.place.key) });
    }
    note_digest(stretch, memory);
    match known {
        Some(symbol) => Meaning::symbol(&symbol, Some(shape), Form::Plain),
        None => {
            let kind = if may_be_fresh && stretch.values.moved_again() { "fresh" } else { "random" };
            Meaning::Generated { kind: kind.to_owned(), shape: Some(shape), form: Form::Plain }
        }
    }
}

/// Asks for a tick when another row has this digest too, or a list has more rows with it than it had before.
fn note_digest(stretch: &Stretch, memory: &mut Memory) {
    let step = stretch.context.facts.index;
    if stretch.context.facts.in_seed || !may_be_a_digest(stretch) {
        return;
    }
    let (row, key) = (stretch.place.siblings, stretch.place.key);
    let question = || {
        let texts = row.iter().flat_map(|row| row.values()).filter_map(|value| value.as_str());
        Question::Twins { step, texts: texts.map(str::to_owned).collect() }
    };
    if let Some(row) = row
        && let Some(id) = row.get("id")
    {
        let rows = memory.rows_of_digests.entry((stretch.text().to_owned(), key.to_owned())).or_default();
        // Rows of two tables may have one id, and differ in what stands around the digest.
        if rows.insert(format!("{id} {:?}", row.get(key))) && rows.len() > 1 {
            memory.ask(question());
        }
    }
    let steps = memory.digests.entry((stretch.text().to_owned(), stretch.path.general())).or_default();
    let rows = steps.entry(step).or_default();
    rows.insert(stretch.path.clone());
    let count = rows.len();
    if count > 1 && steps.range(..step).all(|(_, earlier)| earlier.len() < count) {
        memory.ask(question());
    }
}

/// Whether it may be a signature or a commit's hash, which comes twice if the same is done twice in one second.
fn may_be_a_digest(stretch: &Stretch) -> bool {
    let (place, vocabulary, length) = (stretch.place, stretch.context.vocabulary, stretch.text().len());
    // A short value may be cut from a digest.
    let looks_like_one =
        length < 16 || [40, 64, 128].contains(&length) || vocabulary.is_link_token(place.key);
    let is_token = vocabulary.is_secret(place.key) || vocabulary.is_code(place.key);
    place.is_wrapped || (!is_token && (looks_like_one || !stretch.in_body()))
}

/// Whether an experiment changed it that a rewrite's instance would change it like.
fn has_changed(stretch: &Stretch) -> bool {
    let (values, context) = (stretch.values, stretch.context);
    // What fresh instances agree on, and a second run changes, is made from the data: a checksum, or a disguised id.
    let is_disguised_id = || stretch.place.is_bound || context.vocabulary.is_id(stretch.place.key);
    values.varies_in(Trust::Full)
        || (values.varies_in(Trust::Calendar) && values.each(looks_random))
        || (values.moved_again()
            && !values.each(is_digits)
            && (!context.is_calibrated() || is_disguised_id()))
        || (values.moved_again()
            && !context.is_calibrated()
            && stretch.text().len() >= 6
            && !is_a_step(stretch))
}

/// Whether a number only went on counting when the test ran again.
fn is_a_step(stretch: &Stretch) -> bool {
    let number = |text: &str| text.parse::<i128>().ok();
    let step = stretch.values.again.and_then(|(_, again)| Some(number(again)? - number(stretch.text())?));
    step.is_none_or(|step| step.abs() < 1000)
}

/// Whether values that changed are random. Plain words that change are not: the test is unstable, and will be named.
fn is_random(stretch: &Stretch, pool: &BTreeSet<String>) -> bool {
    let (values, vocabulary, place) = (stretch.values, stretch.context.vocabulary, stretch.place);
    if values.all().all(|(_, value)| Shape::Number.fits(value)) {
        let has_letters = |value: &String| value.len() == stretch.text().len() && !Shape::Number.fits(value);
        return values.each(is_digits) && (vocabulary.is_code(place.key) || pool.iter().any(has_letters));
    } else if matches!(stretch.look, Look::Time | Look::Age) {
        return false;
    }
    let is_even = values.all().all(|(_, value)| value.len() == stretch.text().len());
    let is_choice = !place.in_text && vocabulary.is_choice(place.key) && values.each(is_speakable);
    let different = texts(stretch).into_iter().collect::<BTreeSet<_>>().len();
    // An echo holds the first pass's value again wherever a read has no noise.
    let draws = values.all().filter(|(sample, value)| !sample.is_echo || *value != stretch.text()).count();
    let never_repeats = different == draws && different >= 3;
    let are_many = pool.len() >= 12 && pool.iter().all(|value| value.len() == stretch.text().len());
    values.all().any(|(_, value)| is_scrambled(value))
        || (is_even && !is_choice && (stretch.text().len() >= 8 || never_repeats || are_many))
        || (is_even && (place.is_bound || !values.bound().is_empty()))
}

/// Whether a constant may be random all the same, on the one instance that there was.
fn may_be_random(stretch: &Stretch) -> bool {
    let (text, context, place) = (stretch.text(), stretch.context, stretch.place);
    if context.is_calibrated() || !matches!(stretch.look, Look::Word | Look::Blob) {
        return false;
    }
    // A key in a small alphabet, such as base32, need not look random. That a step binds it says enough.
    let is_key =
        text.len() >= 16 && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    // The digest of a binary body is yardstick's own, and is as fixed as the body is.
    let is_digest = place.key == "sha256" && place.siblings.is_some_and(|map| map.contains_key("bytes"));
    let is_content = text.len() > LONG_RUN && !context.vocabulary.is_random(place.key);
    let is_blob = *stretch.look == Look::Blob && !is_digest && !is_content;
    (is_blob && context.may_be_instances_own()) || ((is_blob || is_key) && !stretch.values.bound().is_empty())
}
