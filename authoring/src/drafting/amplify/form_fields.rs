//! What the form before an operation says about its fields.

use serde_json::{Map, Value};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_vocabulary::Vocabulary;

use super::subject::Subject;

/// How many other options of one field are tried.
pub(super) const MAX_OPTIONS: usize = 3;

/// The form that `subject` submits, and the fields that it sends.
fn form_of(subject: &Subject) -> Option<(&Value, &Map<String, Value>)> {
    let sent = subject.call.0.get("form")?.as_object()?;
    let shared = |form: &&Value| sent.keys().filter(|name| form["fields"].get(name).is_some()).count();
    let form = subject.forms.iter().max_by_key(shared).filter(|form| shared(form) * 2 >= sent.len())?;
    Some((form, sent))
}

/// Whether the field `name` of the form of `subject` is ticked, or chosen several times.
pub(super) fn is_a_checkbox(subject: &Subject, name: &str) -> bool {
    let input = form_of(subject).and_then(|(form, _)| form["inputs"][name].as_str());
    input.is_some_and(|input| input.starts_with("checkbox") || input.contains("multiple"))
}

pub(super) fn is_a_select(subject: &Subject, name: &str) -> bool {
    let input = form_of(subject).and_then(|(form, _)| form["inputs"][name].as_str());
    input.is_some_and(|input| input.starts_with("select"))
}

/// The options that the form before `subject` has for each field, but for those that are ids.
pub(super) fn options(subject: &Subject, vocabulary: &Vocabulary) -> Vec<(String, Vec<Value>)> {
    let Some((form, sent)) = form_of(subject) else { return Vec::new() };
    let all = form["options"].as_object().into_iter().flatten();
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
