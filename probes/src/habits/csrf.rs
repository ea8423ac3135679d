//! The fields that a framework adds to every form.

use serde_json::{Map, Value};
use yardstick_golden::value::PROSE_KEY;
use yardstick_vocabulary::Vocabulary;

use crate::tokens::is_token;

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
    // A field that a user can fill in is no token, whatever it is called.
    let described = form["inputs"].as_object().into_iter().flatten();
    let shown: Vec<_> = described
        .filter(|(_, words)| !words.as_str().is_some_and(|words| words.starts_with("hidden")))
        .map(|(name, _)| name.clone())
        .collect();
    let Some(Value::Object(fields)) = form.get_mut("fields") else { return };
    let mut taken = Vec::new();
    if fields.get("utf8").is_some_and(|value| value == "✓") {
        habits.insert("utf8_field".to_owned(), "✓".into());
        taken.push("utf8".to_owned());
    }
    let token = fields
        .iter()
        .find(|(name, value)| value.is_string() && vocabulary.is_csrf_field(name) && !shown.contains(name));
    if let Some((name, token)) = token.map(|(name, token)| (name.clone(), token.clone())) {
        let text = token.as_str().unwrap_or("");
        // What does not look random may be data after all, so it is kept.
        fields.insert(FIELD.to_owned(), if is_token(text) { "(random)" } else { text }.into());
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
