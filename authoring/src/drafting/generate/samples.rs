//! Values for a field, from its schema and its name. None depends on the clock, and none names a real host.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use yardstick_suite::spec::{Pairs, Template};
use yardstick_vocabulary::Vocabulary;

use super::endpoint::{Endpoint, Field};
use super::probe_draft::TAG;

pub(super) const PASSWORD: &str = "Sample-passw0rd-for-probes";
pub(super) const HOST: &str = "example.invalid";
/// A PNG of one pixel.
const IMAGE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// Whether a field takes free text.
pub(super) fn is_prose(vocabulary: &Vocabulary, field: &Field) -> bool {
    field.json_type() == "string" && field.schema["enum"].is_null() && vocabulary.is_prose(&field.name)
}

/// Whether a flag asks for a further step, such as a change of password, that a probe would not take.
pub(super) fn demands_action(vocabulary: &Vocabulary, field: &Field) -> bool {
    field.json_type() == "boolean" && vocabulary.is_obligation(&field.name)
}

pub(super) fn is_email(vocabulary: &Vocabulary, field: &Field) -> bool {
    field.schema["format"] == "email" || vocabulary.is_email(&field.name)
}

fn is_address(vocabulary: &Vocabulary, field: &Field) -> bool {
    vocabulary.is_url(&field.name) || matches!(field.schema["format"].as_str(), Some("uri" | "url"))
}

/// An example of the spec, as a suite must spell it, and with no real host in it.
fn sanitized(vocabulary: &Vocabulary, value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains("://") => format!("https://{HOST}/sample").into(),
        Value::String(text) => match text.split_once('@') {
            Some((user, domain)) if domain.contains('.') && !text.contains(' ') => {
                Template::literal(&format!("{user}@{HOST}")).into_source().into()
            }
            _ => Template::literal(text).into_source().into(),
        },
        Value::Array(items) => items.iter().map(|value| sanitized(vocabulary, value)).collect(),
        Value::Object(map) => {
            let sanitized_field = |key, value: &Value| {
                if value.is_string() && vocabulary.is_host(key) {
                    HOST.into()
                } else {
                    sanitized(vocabulary, value)
                }
            };
            map.iter()
                .map(|(key, value)| (Template::literal(key).into_source(), sanitized_field(key, value)))
                .collect()
        }
        other => other.clone(),
    }
}

/// The values that the spec itself gives for a field: constants, examples, defaults and choices.
pub(super) fn from_spec(vocabulary: &Vocabulary, field: &Field) -> Vec<Value> {
    let schema = &field.schema;
    let given = [&schema["const"], &schema["example"], &schema["examples"][0], &schema["default"]];
    let all = given.into_iter().chain(schema["enum"].as_array().into_iter().flatten());
    all.filter(|value| !value.is_null() && *value != "").map(|value| sanitized(vocabulary, value)).collect()
}

/// Values for a scalar, likeliest first. `fresh` is a name that nothing has yet, and `revision` counts changes.
pub(super) fn scalars(vocabulary: &Vocabulary, field: &Field, fresh: &str, revision: usize) -> Vec<Value> {
    let values = unbounded(vocabulary, field, fresh, revision);
    values.into_iter().map(|value| within_bounds(value, &field.schema)).collect()
}

/// A value for each header that `endpoint` requires.
pub(super) fn headers(vocabulary: &Vocabulary, endpoint: &Endpoint) -> Pairs {
    let pair = |field: &Field| {
        let value = scalars(vocabulary, field, "sample", 0).into_iter().next().unwrap_or_default();
        (Template::literal(&field.name), Template::source(super::styles::joined(&value, ",")))
    };
    endpoint.headers.iter().map(pair).collect()
}

/// `value`, cut or padded to the bounds of `schema`. What tells one made-up name from another stays.
fn within_bounds(value: Value, schema: &Value) -> Value {
    /// How many letters the tag in a name comes to.
    const TAG_LENGTH: usize = 3;
    /// The most letters that a text is padded to.
    const LONGEST: u64 = 10_000;
    let bound = |key: &str| schema[key].as_u64().map(|bound| bound.min(LONGEST) as usize);
    let Value::String(text) = &value else {
        let most = schema["maximum"].as_i64().filter(|most| value.as_i64().is_some_and(|own| own > *most));
        return most.map_or(value, Value::from);
    };
    let (stem, rest) = text.split_at(text.find(TAG).unwrap_or(text.len()));
    let own = stem.chars().count();
    let fixed = rest.replace(TAG, &"x".repeat(TAG_LENGTH)).chars().count();
    let least = bound("minLength").unwrap_or(0).saturating_sub(fixed);
    let length = own.max(least).min(bound("maxLength").map_or(usize::MAX, |most| most.saturating_sub(fixed)));
    let text: String = stem.chars().chain(std::iter::repeat('x')).take(length).chain(rest.chars()).collect();
    match bound("maxLength").filter(|most| *most < fixed) {
        Some(most) => stem.chars().take(most).collect::<String>().into(),
        None => text.into(),
    }
}

fn unbounded(vocabulary: &Vocabulary, field: &Field, fresh: &str, revision: usize) -> Vec<Value> {
    let (name, schema) = (&field.name, &field.schema);
    let format = schema["format"].as_str().unwrap_or("");
    let is_encoded =
        format == "byte" || format!("{name} {}", schema["description"]).to_lowercase().contains("base64");
    let text = if revision == 0 {
        "Sample text".to_owned()
    } else {
        format!("Changed text{}", " again".repeat(revision - 1))
    };
    let made = match field.json_type() {
        _ if field.is_file() => return vec![json!({"content": text, "filename": "sample.txt"})],
        "boolean" => {
            vec![(!demands_action(vocabulary, field)).into(), demands_action(vocabulary, field).into()]
        }
        "integer" | "number" if vocabulary.is_id(name) => vec![0.into()],
        "integer" | "number" => vec![schema["minimum"].as_i64().unwrap_or(0).max(1).into(), 60.into()],
        _ if schema["enum"].is_array() => vec![],
        _ if is_email(vocabulary, field) => {
            return vec![format!("{fresh}@{HOST}").into()];
        }
        _ if is_address(vocabulary, field) => return vec![format!("https://{HOST}/{fresh}").into()],
        _ if vocabulary.is_host(name) => return vec![HOST.into()],
        _ if vocabulary.is_password(name) => return vec![PASSWORD.into()],
        _ if format == "date-time" => vec!["2041-02-03T04:05:06Z".into()],
        _ if format == "date" || vocabulary.is_date(name) => vec!["2041-02-03".into()],
        _ if format == "uuid" => vec!["3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59".into()],
        _ if vocabulary.is_colour(name) => vec!["#00aabb".into()],
        _ if is_encoded && vocabulary.is_image(name) => vec![IMAGE.into()],
        _ if is_encoded => vec![STANDARD.encode(&text).into()],
        _ if vocabulary.is_naming(name) => {
            return [vec![fresh.into()], from_spec(vocabulary, field)].concat();
        }
        _ if is_prose(vocabulary, field) => vec![text.as_str().into(), STANDARD.encode(&text).into()],
        _ => vec![fresh.into()],
    };
    [from_spec(vocabulary, field), made].concat()
}
