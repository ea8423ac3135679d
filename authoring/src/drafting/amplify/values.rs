//! Other values for an operation's fields: none, too much, and the wrong sort.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use serde_json::{Value, json};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_vocabulary::Vocabulary;

use super::catalog::Catalog;
use super::edit::{Edit, edited, typed_like};
use super::form_fields::{MAX_OPTIONS, is_a_checkbox, is_a_select, options};
use super::marks::is_free_text;
use super::renaming::FILLERS;
use super::spans::{LONG_AGO, a_year_back, other_times};
use super::subject::Subject;
use crate::drafting::trying::call::{Call, Place, Slot, kind, person, reference};

/// Longer than the usual limits of a column.
const LONG: usize = 260;
/// An id that no thing has.
const NO_ID: u32 = 987_654_321;
pub(super) const ON_OPTION: &str = "on option";
const OTHER_WAY: &str = "the other way";
const UNTICKED: &str = "unticked";
const ADDED: &str = "added";
const MISSING: &str = "missing";
pub(super) const TOO_LARGE: &str = "too large";

/// Whether `text` looks like one of a few choices, such as `in_review`.
pub(super) fn is_a_word(text: &str) -> bool {
    let has_one_case = !text.contains(char::is_lowercase) || !text.contains(char::is_uppercase);
    (2..24).contains(&text.len())
        && has_one_case
        && text.chars().all(|c| c.is_alphabetic() || "_-".contains(c))
}

pub(super) fn is_date(text: &str) -> bool {
    let parts: Vec<_> = text.split(' ').next().unwrap_or("").split(['-', '/', '.', 'T']).collect();
    text.starts_with("${today")
        || text.starts_with("${now")
        || (parts.len() >= 3 && parts[..3].iter().all(|it| is_digits(it)) && text.len() >= 8)
}

/// Whether another text at `slot` could be taken for the address of a host.
pub(super) fn is_an_address(slot: &Slot, vocabulary: &Vocabulary) -> bool {
    let text = slot.text();
    let is_a_host = text.contains("://") || text.parse::<IpAddr>().is_ok();
    vocabulary.is_url(&slot.name) || vocabulary.is_host(&slot.name) || is_a_host
}

/// Whether `slot` holds a key that the app gave out, such as that of a shared link.
pub(super) fn is_a_key(slot: &Slot, vocabulary: &Vocabulary) -> bool {
    slot.symbol().is_some_and(|it| vocabulary.is_credential(kind(it))) && !vocabulary.is_id(&slot.name)
}

/// The values for one field, each under the word for what is odd about it.
fn oddities(slot: &Slot, vocabulary: &Vocabulary) -> Vec<(&'static str, Value)> {
    let (name, text) = (slot.name.as_str(), slot.text());
    let is_json = slot.is_under("json") || slot.is_under("params") || slot.is_under("variables");
    let mut values = Vec::new();
    if let Some(symbol) = slot.symbol() {
        let is_number = !vocabulary.is_secret(kind(symbol));
        values.push(("unknown", if is_number { NO_ID.into() } else { "unknown".into() }));
    } else if let Value::Bool(flag) = slot.value {
        values.push((OTHER_WAY, (!flag).into()));
    } else if is_an_address(slot, vocabulary) {
        values.extend(vocabulary.is_url(name).then(|| ("malformed", "javascript:void(0)".into())));
    } else if vocabulary.is_email(name) || (text.contains('@') && !text.contains(' ')) {
        values.push(("malformed", "no address".into()));
    } else if is_date(&text) || vocabulary.is_date(name) {
        values.push(("malformed", "no date".into()));
        values.push(("out of range", "2021-02-30".into()));
        values.push(("changed", "2031-11-05 14:35".into()));
        values.extend(a_year_back(&text).map(|text| (LONG_AGO, text.into())));
    } else if vocabulary.is_password(name) {
        values.push(("malformed", "p".into()));
    } else if text.parse::<f64>().is_ok() || (text.is_empty() && vocabulary.is_amount(name)) {
        // Where 0 stands for nothing, 1 is the id of some row, and of another on the next instance.
        let is_flag = ["0", "1"].contains(&text.as_str()) && !name.is_empty() && !vocabulary.is_id(name);
        values.extend(is_flag.then(|| (OTHER_WAY, typed_like(slot, u8::from(text == "0").into()))));
        values.extend((text != "0" && !is_flag).then(|| ("zero", typed_like(slot, 0.into()))));
        values.push(("out of range", typed_like(slot, (-1).into())));
        values.push((TOO_LARGE, typed_like(slot, 99_999.into())));
        let is_a_quantity =
            !is_flag && slot.is_in_body() && !vocabulary.is_id(name) && !vocabulary.is_count(name);
        values.extend(is_a_quantity.then(|| ("far too large", typed_like(slot, 123_456_789.into()))));
        values.push(("malformed", "1x".into()));
        // No binary fraction is exactly this.
        values.extend((!vocabulary.is_id(name)).then(|| ("changed", typed_like(slot, json!(19.99)))));
    } else if is_free_text(slot, vocabulary) {
        values.push((TOO_LARGE, FILLERS[0].repeat(LONG / FILLERS[0].len()).into()));
        values.push(("only spaces", "  ".into()));
        values.extend(
            (slot.is_literal() && !text.is_empty()).then(|| ("in another case", swap_case(&text).into())),
        );
    } else if slot.is_literal() {
        values.push(("malformed", "no-such-choice".into()));
    }
    if let Some((first, _)) = text.split_once(',').filter(|_| slot.is_literal() && slot.is_in_body()) {
        values.push(("with an item doubled", format!("{text},{first}").into()));
    }
    if !text.is_empty() && !matches!(slot.place, Place::Segment(_)) {
        values.push(("blank", "".into()));
    }
    values.extend(
        (is_json && slot.is_literal() && !vocabulary.is_url(name)).then(|| ("of another type", json!([]))),
    );
    values.extend((slot.is_under("json") && !slot.value.is_null()).then_some(("null", Value::Null)));
    values
}

fn swap_case(text: &str) -> String {
    if text.contains(char::is_lowercase) { text.to_uppercase() } else { text.to_lowercase() }
}

/// Fields that the thing has in replies and that the request does not send, each with a value that it can have.
fn further_fields(catalog: &Catalog, subject: &Subject) -> Vec<(String, Value)> {
    let vocabulary = &catalog.vocabulary;
    let about = subject.binds().next().cloned().or_else(|| catalog.things(&subject.call).pop());
    let rows = about.map(|symbol| catalog.rows_of(kind(&symbol))).unwrap_or_default();
    let Some(row) = rows.first().copied().or(subject.row.as_ref()) else { return Vec::new() };
    let alike = || catalog.objects().map(|(_, it)| it).filter(|it| it.keys().eq(row.keys()));
    let sent = subject.call.slots();
    let others = || catalog.people.iter().filter(|name| *name != person(subject.call.actor()));
    let field = |(name, value): (&String, &Value)| {
        let new = match value {
            _ if sent.iter().any(|slot| slot.name == *name) => return None,
            Value::String(own) if catalog.cast.is_person(own) => {
                others().find(|it| *it != own)?.as_str().into()
            }
            _ if vocabulary.is_id(name) => {
                let is_of_a_person = vocabulary.subject(name).is_some_and(|it| vocabulary.is_person(&it));
                reference(others().find_map(|it| catalog.cast.symbol_of(it)).filter(|_| is_of_a_person)?)
                    .into()
            }
            Value::Bool(flag) => Value::from(!flag),
            _ if vocabulary.is_choice(name) => rows
                .iter()
                .copied()
                .chain(alike())
                .filter_map(|row| row.get(name))
                .find(|it| *it != value)?
                .clone(),
            _ if name.starts_with("is_") => u8::from(text_of(value)? == "0").into(),
            _ => return None,
        };
        Some((name.clone(), new))
    };
    row.iter().filter_map(field).collect()
}

/// Other names for the thing of `subject`: its own between spaces, and one that the seed gave to a thing of its kind.
/// There are none where steps find things by their names, since a clean-up could then miss it or hit the other.
fn other_names(catalog: &Catalog, subject: &Subject, slot: &Slot) -> Vec<(&'static str, Value)> {
    let is_in_a_path = |call: &Call| catalog.handles(call).len() > catalog.things(call).len();
    let is_borrowed = subject.other_fields.contains(slot) && catalog.names.contains(&slot.text());
    let is_a_name =
        subject.is_write && slot.is_in_body() && (is_borrowed || subject.names.contains(&slot.text()));
    if !is_a_name || !subject.finders.is_empty() || catalog.reads().any(|(_, call)| is_in_a_path(call)) {
        return Vec::new();
    }
    let about =
        subject.binds().next().cloned().or_else(|| catalog.things(&subject.call).pop()).unwrap_or_default();
    let makers = catalog.seed.iter().filter(|call| call.binds().any(|it| kind(it) == kind(&about)));
    let seeded = makers
        .flat_map(Call::slots)
        .find(|it| it.name == slot.name && catalog.seed_names.contains(&it.text()));
    let padded = ("between spaces", format!(" {} ", slot.text()).into());
    [padded].into_iter().filter(|_| !is_borrowed).chain(seeded.iter().flat_map(taken_names)).collect()
}

/// The name in `seeded`, as it is and in another case.
fn taken_names(seeded: &Slot) -> [(&'static str, Value); 2] {
    [
        ("that another has", seeded.value.clone()),
        ("that another has in another case", swap_case(&seeded.text()).into()),
    ]
}

/// The edits that an app is likeliest to refuse, the likeliest first.
pub(super) fn likely_refused(catalog: &Catalog, subject: &Subject) -> Vec<(String, Edit)> {
    let is_alike = |call: &&Call| call.operation(&catalog.names).is_some_and(|it| it == subject.name);
    let seeded = catalog.seed.iter().find(is_alike).map(Call::slots).unwrap_or_default();
    let is_unique = |slot: &Slot| {
        let words = &catalog.vocabulary;
        words.is_email(&slot.name)
            || (words.is_handle(&slot.name) && !slot.text().starts_with(char::is_uppercase))
    };
    let (mut all, mut likely) = (edits(catalog, subject), Vec::new());
    for slot in subject.call.slots().into_iter().filter(is_unique) {
        let names = seeded.iter().filter(|it| it.place == slot.place).flat_map(taken_names);
        likely.extend(
            names.map(|(word, value)| (word.to_owned(), Edit { slot: slot.clone(), value: Some(value) })),
        );
    }
    for word in ["malformed", "blank", TOO_LARGE] {
        likely.extend(all.remove(word).into_iter().flatten().map(|edit| (word.to_owned(), edit)));
    }
    likely
}

/// The edits that leave an upload out, or send an empty file or one of another sort.
fn other_uploads(call: &Call) -> Vec<(&'static str, Edit)> {
    let parts = call.0.get("multipart").and_then(Value::as_object).into_iter().flatten();
    let mut edits = Vec::new();
    for (name, part) in parts.filter(|(name, part)| part.is_object() && !name.contains(['/', '~'])) {
        let place = Place::Field("multipart", format!("/{name}"));
        let edit = |value| Edit {
            slot: Slot { place: place.clone(), name: name.clone(), value: part.clone() },
            value,
        };
        let own = part.get("filename").or(part.get("file")).and_then(Value::as_str).unwrap_or("");
        let extension = own.rsplit('.').next().unwrap_or("");
        edits.extend([
            ("with no file", edit(None)),
            ("empty", edit(Some(json!({"content": "", "filename": format!("empty.{extension}")})))),
            ("of another sort", edit(Some(json!({"content": "Some words", "filename": "words.xyz"})))),
            (
                "not what its name says",
                edit(Some(json!({"content": "Some words", "filename": format!("words.{extension}")}))),
            ),
        ]);
    }
    edits
}

/// Whether the edits under `word` are what a user can choose in a form.
pub(super) fn is_a_choice(word: &str) -> bool {
    word.starts_with(ON_OPTION) || is_a_flip(word) || word == MISSING
}

/// Whether the edits under `word` are worth a test of their own: fields that the app should ignore, or other choices.
pub(super) fn is_telling(word: &str) -> bool {
    word == ADDED || word.strip_prefix(ON_OPTION) == Some(" 1") || is_a_flip(word)
}

/// Whether the refused edits under `word` are worth sending at once: an app may report only its first complaint, and
/// may refuse one date only for the sake of the other.
pub(super) fn goes_together(word: &str) -> bool {
    [MISSING, LONG_AGO].contains(&word)
}

/// Whether the edits under `word` set a flag the other way.
pub(super) fn is_a_flip(word: &str) -> bool {
    [OTHER_WAY, UNTICKED].contains(&word)
}

/// The edits that put each field of `subject` on its next option, as often as there are others.
pub(super) fn other_options(catalog: &Catalog, subject: &Subject) -> Vec<Vec<Edit>> {
    let is_single = |word: &str| word.strip_prefix(ON_OPTION).is_some_and(|rest| rest.starts_with(' '));
    edits(catalog, subject).into_iter().filter(|(word, _)| is_single(word)).map(|(_, edits)| edits).collect()
}

/// The request of `subject` with each field on its next option, as often as there are others, and with some flags
/// the other way.
pub(super) fn on_other_options(catalog: &Catalog, subject: &Subject) -> Vec<Call> {
    let all = edits(catalog, subject);
    let options = all.iter().filter(|(word, _)| word.starts_with(ON_OPTION)).map(|(_, edits)| &edits[..]);
    let flags =
        [OTHER_WAY, UNTICKED].into_iter().filter_map(|word| all.get(word)).flat_map(|it| it.chunks(1));
    options.chain(flags.take(MAX_OPTIONS)).map(|edits| edited(&subject.call, edits.iter())).collect()
}

/// The edits that set a flag of the thing of `subject` the other way.
pub(super) fn flags(catalog: &Catalog, subject: &Subject) -> Vec<Edit> {
    let mut all = edits(catalog, subject);
    let is_a_flag =
        |edit: &Edit| edit.slot.name.starts_with("is_") || matches!(edit.value, Some(Value::Bool(_)));
    let added: Vec<_> = all.remove(ADDED).into_iter().flatten().filter(is_a_flag).collect();
    [OTHER_WAY, UNTICKED]
        .into_iter()
        .flat_map(|word| all.remove(word).unwrap_or_default())
        .chain(added)
        .collect()
}

/// The edits that double the first item of each list that `call` sends, and that leave a list empty.
fn other_lists(call: &Call) -> Vec<(&'static str, Edit)> {
    let (mut edits, mut seen) = (Vec::new(), BTreeSet::new());
    for slot in call.slots().into_iter().filter(Slot::is_in_body) {
        let Place::Field(key, pointer) = &slot.place else { continue };
        let Some((list, _)) = pointer.split_once("/0").filter(|(list, _)| !list.is_empty()) else { continue };
        let items = call.0[*key].pointer(list).and_then(Value::as_array);
        let Some(items) = items.filter(|_| seen.insert(list.to_owned())) else { continue };
        let name = list.rsplit('/').next().filter(|it| !is_digits(it)).unwrap_or_default().to_owned();
        let slot = Slot { place: Place::Field(key, list.to_owned()), name, ..slot.clone() };
        let edit = |items: Vec<Value>| Edit { slot: slot.clone(), value: Some(items.into()) };
        edits.push(("with an item doubled", edit([items, &items[..1]].concat())));
        edits.extend((*key != "form").then(|| ("with no items", edit(Vec::new()))));
    }
    edits
}

/// The edits for `subject`, by the word for what is odd about them. Those under one word can be sent together.
pub(super) fn edits(catalog: &Catalog, subject: &Subject) -> BTreeMap<String, Vec<Edit>> {
    let (vocabulary, call) = (&catalog.vocabulary, &subject.call);
    let mut edits = BTreeMap::<String, Vec<Edit>>::new();
    let mut add =
        |word: &str, slot: Slot, value| edits.entry(word.to_owned()).or_default().push(Edit { slot, value });
    let is_value = |slot: &Slot| match slot.place {
        Place::Segment(_) => slot.symbol().is_some() || is_digits(&slot.text()),
        _ => !slot.is_routing() && !slot.is_token(vocabulary) && !slot.is_under("headers"),
    };
    for slot in call.slots().into_iter().filter(is_value) {
        if is_a_checkbox(subject, &slot.name) && slot.is_literal() {
            add(UNTICKED, slot, None);
            continue;
        }
        if is_digits(&slot.text()) && is_a_select(subject, &slot.name) {
            // A number near its own may be the id of some row, and of none on the next instance.
            add("unknown", slot.clone(), Some(NO_ID.to_string().into()));
            add("blank", slot.clone(), Some("".into()));
            add(MISSING, slot, None);
            continue;
        }
        // An id is left alone unless it is in a body: whether it can be left out there is the app's own decision.
        let is_address = slot.symbol().is_some()
            && !(slot.is_in_body() && subject.is_write)
            && !is_a_key(&slot, vocabulary);
        for (word, value) in
            oddities(&slot, vocabulary).into_iter().take(if is_address { 1 } else { usize::MAX })
        {
            add(word, slot.clone(), Some(value));
        }
        for (word, value) in other_names(catalog, subject, &slot) {
            add(word, slot.clone(), Some(value));
        }
        if !is_address && call.without(&slot).is_some() {
            add(MISSING, slot, None);
        }
    }
    for slot in call.slots().iter().chain(&subject.other_fields) {
        let is_a_choice = subject.is_write
            && (slot.is_under("json") || subject.other_fields.contains(slot))
            && !is_an_address(slot, vocabulary)
            && !catalog.names.contains(&slot.text());
        let words =
            if is_a_choice && is_a_word(&slot.text()) { catalog.words_under(&slot.name) } else { Vec::new() };
        let others =
            words.into_iter().filter(|it| is_a_word(it) && call.setting(slot, it.as_str().into()) != *call);
        for (index, word) in others.take(MAX_OPTIONS).enumerate() {
            add(&format!("{ON_OPTION} {}", index + 1), slot.clone(), Some(word.into()));
        }
    }
    let widest =
        subject.other_fields.iter().fold(call.clone(), |call, slot| call.setting(slot, slot.value.clone()));
    let lists = other_lists(&widest).into_iter().filter(|_| subject.is_write);
    for (word, Edit { slot, value }) in lists.chain(other_uploads(call)).chain(other_times(call)) {
        add(word, slot, value);
    }
    // An app may answer a script in another way than a link or a form.
    for slot in call.slots().into_iter().filter(|slot| slot.name.eq_ignore_ascii_case("x-requested-with")) {
        add("left out", slot, None);
    }
    for slot in &subject.other_fields {
        if !slot.is_literal() || !subject.is_write {
            add("given", slot.clone(), Some(slot.value.clone()));
        }
        for (word, value) in [oddities(slot, vocabulary), other_names(catalog, subject, slot)].concat() {
            add(word, slot.clone(), Some(value));
        }
    }
    let key = call.body_key().filter(|_| subject.is_write);
    let field = |key, name: &str| Slot {
        place: Place::Field(key, format!("/{name}")),
        name: name.to_owned(),
        value: Value::Null,
    };
    for (name, options) in options(subject, vocabulary) {
        if options.len() > 1 && is_a_checkbox(subject, &name) {
            add(&format!("{ON_OPTION}s together"), field("form", &name), Some(options.clone().into()));
        }
        for (index, option) in options.into_iter().enumerate() {
            add(&format!("{ON_OPTION} {}", index + 1), field("form", &name), Some(option));
        }
    }
    for (key, (name, value)) in
        key.into_iter().flat_map(|key| further_fields(catalog, subject).into_iter().map(move |it| (key, it)))
    {
        add(ADDED, field(key, &name), Some(value));
    }
    edits
}
