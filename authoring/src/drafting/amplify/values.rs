//! Other values for an operation's fields: none, too much, and the wrong sort.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_vocabulary::Vocabulary;

use super::call::{Call, Place, Slot, kind, reference};
use super::cast::person;
use super::catalog::Catalog;
use super::marks::is_free_text;
use super::subject::Subject;

/// Longer than the usual limits of a column.
const LONG: usize = 260;
/// An id that no thing has.
const NO_ID: u32 = 987_654_321;
/// How many other options of one field are tried.
const MAX_OPTIONS: usize = 3;

/// A field with its new value, or with none to leave it out.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub slot: Slot,
    pub value: Option<Value>,
}

/// `call` with all of `edits`.
pub(super) fn edited<'e>(call: &Call, edits: impl DoubleEndedIterator<Item = &'e Edit>) -> Call {
    // From the last to the first, since only the last of a list can be left out.
    edits.rev().fold(call.clone(), |call, Edit { slot, value }| match value {
        None => call.without(slot).unwrap_or(call),
        Some(value) => call.setting(slot, value.clone()),
    })
}

/// What a form or a path would send for `value`, or else `value` itself.
fn typed_like(slot: &Slot, value: Value) -> Value {
    if slot.value.is_string() { text_of(&value).map_or(value.clone(), |text| text.into()) } else { value }
}

fn is_date(text: &str) -> bool {
    let parts: Vec<_> = text.split(' ').next().unwrap_or("").split(['-', '/', '.', 'T']).collect();
    text.starts_with("${today")
        || text.starts_with("${now")
        || (parts.len() >= 3 && parts[..3].iter().all(|it| is_digits(it)) && text.len() >= 8)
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
        values.push(("the other way", (!flag).into()));
    } else if vocabulary.is_url(name) || vocabulary.is_host(name) || text.contains("://") {
        // Any other text could be taken for the name of a host.
        values.extend(vocabulary.is_url(name).then(|| ("malformed", "javascript:void(0)".into())));
    } else if vocabulary.is_email(name) || (text.contains('@') && !text.contains(' ')) {
        values.push(("malformed", "no address".into()));
    } else if is_date(&text) || vocabulary.is_date(name) {
        values.push(("malformed", "no date".into()));
        values.push(("out of range", "2021-02-30".into()));
        values.push(("other", "2031-11-05 14:35".into()));
    } else if vocabulary.is_password(name) {
        values.push(("malformed", "p".into()));
    } else if text.parse::<f64>().is_ok() || (text.is_empty() && vocabulary.is_amount(name)) {
        // Where 0 stands for nothing, 1 is the id of some row, and of another on the next instance.
        let is_flag = ["0", "1"].contains(&text.as_str()) && !name.is_empty() && !vocabulary.is_id(name);
        values.extend(is_flag.then(|| ("the other way", typed_like(slot, u8::from(text == "0").into()))));
        values.extend((text != "0" && !is_flag).then(|| ("zero", typed_like(slot, 0.into()))));
        values.push(("out of range", typed_like(slot, (-1).into())));
        values.push(("too large", typed_like(slot, 99_999.into())));
        values.push(("malformed", "1x".into()));
        values.extend((!vocabulary.is_id(name)).then(|| ("other", typed_like(slot, json!(2.75)))));
    } else if is_free_text(slot, vocabulary) {
        values.push(("too large", "Long".repeat(LONG / 4).into()));
        values.push(("only spaces", "  ".into()));
        values.extend(
            (slot.is_literal() && !text.is_empty()).then(|| ("in another case", swap_case(&text).into())),
        );
    } else if slot.is_literal() {
        values.push(("malformed", "no-such-choice".into()));
    }
    if !text.is_empty() && !matches!(slot.place, Place::Segment(_)) {
        values.push(("blank", "".into()));
    }
    values.extend(
        (is_json && slot.is_literal() && !vocabulary.is_url(name)).then(|| ("of another type", json!([]))),
    );
    values
}

fn swap_case(text: &str) -> String {
    if text.contains(char::is_lowercase) { text.to_uppercase() } else { text.to_lowercase() }
}

/// The options that the form before `subject` has for each field, but for those that are ids.
fn options(subject: &Subject, vocabulary: &Vocabulary) -> Vec<(String, Vec<Value>)> {
    let Some(Value::Object(sent)) = subject.call.0.get("form") else { return Vec::new() };
    let shared = |form: &&Value| sent.keys().filter(|name| form["fields"].get(name).is_some()).count();
    let form = subject.forms.iter().max_by_key(shared).filter(|form| shared(form) * 2 > sent.len());
    let all = form.and_then(|form| form["options"].as_object()).into_iter().flatten();
    let others = |(name, options): (&String, &Value)| {
        let options = options.as_array().map_or(std::slice::from_ref(options), Vec::as_slice);
        let is_plain = |option: &&Value| {
            text_of(option).is_some_and(|it| !is_digits(&it) || (it.len() < 3 && !vocabulary.is_id(name)))
        };
        let others = options.iter().rev().filter(is_plain).filter(|option| sent.get(name) != Some(option));
        (name.clone(), others.take(MAX_OPTIONS).cloned().collect())
    };
    all.map(others).collect()
}

/// Fields that the thing has in replies and that the request does not send, each with a value that it can have.
fn further_fields(catalog: &Catalog, subject: &Subject) -> Vec<(String, Value)> {
    let vocabulary = &catalog.vocabulary;
    let about = subject.binds().next().cloned().or_else(|| catalog.things(&subject.call).pop());
    let rows = about.map(|symbol| catalog.rows_of(kind(&symbol))).unwrap_or_default();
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
            _ if vocabulary.is_choice(name) => {
                rows.iter().filter_map(|row| row.get(name)).find(|it| *it != value)?.clone()
            }
            _ if name.starts_with("is_") => u8::from(text_of(value)? == "0").into(),
            _ => return None,
        };
        Some((name.clone(), new))
    };
    rows.first().into_iter().flat_map(|row| row.iter()).filter_map(field).collect()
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
        // An id is left alone unless it is in a body: whether it can be left out there is the app's own decision.
        let is_address = slot.symbol().is_some() && !(slot.is_in_body() && subject.is_write);
        for (word, value) in
            oddities(&slot, vocabulary).into_iter().take(if is_address { 1 } else { usize::MAX })
        {
            add(word, slot.clone(), Some(value));
        }
        if !is_address && call.without(&slot).is_some() {
            add("missing", slot, None);
        }
    }
    for slot in &subject.other_fields {
        for (word, value) in oddities(slot, vocabulary) {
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
        for (index, option) in options.into_iter().enumerate() {
            add(&format!("on option {}", index + 1), field("form", &name), Some(option));
        }
    }
    for (key, (name, value)) in
        key.into_iter().flat_map(|key| further_fields(catalog, subject).into_iter().map(move |it| (key, it)))
    {
        add("added", field(key, &name), Some(value));
    }
    edits
}
