//! The fields that a framework adds to every form.

use serde_json::{Map, Value};
use yardstick_golden::value::PROSE_KEY;
use yardstick_vocabulary::Vocabulary;

use crate::tokens::look_of;

/// Stands for a form's CSRF field, whatever that is called.
const FIELD: &str = "(csrf)";

/// Settles the forms of each page in `value`. A form keeps only that it has a token, and whether that looks random.
pub(super) fn settle(value: &mut Value, habits: &mut Map<String, Value>, vocabulary: &Vocabulary) {
    match value {
        Value::Object(page) if page.contains_key(PROSE_KEY) && page.contains_key("forms") => {
            for form in page["forms"].as_array_mut().into_iter().flatten() {
                settle_form(form, habits, vocabulary);
            }
            if let Some(controls) = page.get_mut("outside_forms") {
                settle_form(controls, habits, vocabulary);
            }
        }
        Value::Object(map) => map.values_mut().for_each(|inner| settle(inner, habits, vocabulary)),
        Value::Array(items) => items.iter_mut().for_each(|inner| settle(inner, habits, vocabulary)),
        _ => {}
    }
}

fn settle_form(form: &mut Value, habits: &mut Map<String, Value>, vocabulary: &Vocabulary) {
    let Some(Value::Object(fields)) = form.get_mut("fields") else { return };
    let mut taken = Vec::new();
    if fields.get("utf8").is_some_and(|value| value == "✓") {
        habits.insert("utf8_field".to_owned(), "✓".into());
        taken.push("utf8".to_owned());
    }
    let token = fields.iter().find(|(name, value)| value.is_string() && vocabulary.is_csrf_field(name));
    if let Some((name, token)) = token.map(|(name, token)| (name.clone(), token.clone())) {
        fields.insert(FIELD.to_owned(), look_of(token.as_str().unwrap_or("")).into());
        habits.entry("csrf_field").or_insert(name.as_str().into());
        habits.entry("csrf_token").or_insert(token);
        taken.push(name);
    }
    fields.retain(|name, _| !taken.contains(name));
    if let Some(form) = form.as_object_mut()
        && let Some(Value::Object(inputs)) = form.get_mut("inputs")
    {
        inputs.retain(|name, _| !taken.contains(name));
        if inputs.is_empty() {
            form.shift_remove("inputs");
        }
    }
}
