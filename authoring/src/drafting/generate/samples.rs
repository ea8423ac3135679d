//! Values for a field, from its schema and its name. None depends on the clock, and none names a real host.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::endpoint::Field;
use crate::drafting::emit::literal;
use crate::infer::names::{has_word, is_id, words};

pub(super) const PASSWORD: &str = "Sample-passw0rd-for-probes";
const HOST: &str = "example.invalid";
/// A PNG of one pixel.
const IMAGE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// Whether a field is what its thing is called.
pub(super) fn is_naming(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|last| last.ends_with("name") || ["title", "slug", "login"].contains(&&**last))
}

/// Whether a field takes free text.
pub(super) fn is_prose(field: &Field) -> bool {
    let prose = ["description", "body", "text", "note", "notes", "comment", "message", "summary", "content"];
    field.sort() == "string" && field.schema["enum"].is_null() && has_word(&field.name, &prose)
}

/// Whether a flag asks for a further step, such as a change of password, that a probe would not take.
pub(super) fn is_demand(field: &Field) -> bool {
    field.sort() == "boolean" && has_word(&field.name, &["must"])
}

pub(super) fn is_email(field: &Field) -> bool {
    field.schema["format"] == "email" || has_word(&field.name, &["email", "emails", "mail"])
}

fn is_address(field: &Field) -> bool {
    let words = ["url", "urls", "uri", "uris", "website", "link", "addr", "endpoint", "callback", "homepage"];
    has_word(&field.name, &words) || matches!(field.schema["format"].as_str(), Some("uri" | "url"))
}

fn is_host(name: &str) -> bool {
    has_word(name, &["host", "hostname", "domain", "server"])
}

/// An example of the spec, as a suite must spell it, and with no real host in it.
fn harmless(value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains("://") => format!("https://{HOST}/sample").into(),
        Value::String(text) => match text.split_once('@') {
            Some((user, domain)) if domain.contains('.') && !text.contains(' ') => {
                literal(&format!("{user}@{HOST}")).into()
            }
            _ => literal(text).into(),
        },
        Value::Array(items) => items.iter().map(harmless).collect(),
        Value::Object(map) => {
            let tamed = |key, value: &Value| {
                if value.is_string() && is_host(key) { HOST.into() } else { harmless(value) }
            };
            map.iter().map(|(key, value)| (literal(key), tamed(key, value))).collect()
        }
        other => other.clone(),
    }
}

/// What the spec itself offers.
pub(super) fn stated(field: &Field) -> Vec<Value> {
    let schema = &field.schema;
    let given = [&schema["const"], &schema["example"], &schema["examples"][0], &schema["default"]];
    let all = given.into_iter().chain(schema["enum"].as_array().into_iter().flatten());
    all.filter(|value| !value.is_null() && *value != "").map(harmless).collect()
}

/// Values for a scalar, likeliest first. `fresh` is a name that nothing has yet, and `revision` counts changes.
pub(super) fn scalars(field: &Field, fresh: &str, revision: usize) -> Vec<Value> {
    let (name, schema) = (&field.name, &field.schema);
    let format = schema["format"].as_str().unwrap_or("");
    let is_encoded =
        format == "byte" || format!("{name} {}", schema["description"]).to_lowercase().contains("base64");
    let text = if revision == 0 {
        "Sample text".to_owned()
    } else {
        format!("Changed text{}", " again".repeat(revision - 1))
    };
    let made = match field.sort() {
        _ if field.is_file() => return vec![json!({"content": text, "filename": "sample.txt"})],
        "boolean" => vec![(!is_demand(field)).into(), is_demand(field).into()],
        "integer" | "number" if is_id(name) => vec![0.into()],
        "integer" | "number" => vec![schema["minimum"].as_i64().unwrap_or(0).max(1).into(), 60.into()],
        _ if schema["enum"].is_array() => vec![],
        _ if is_email(field) => {
            return vec![format!("{fresh}@{HOST}").into()];
        }
        _ if is_address(field) => return vec![format!("https://{HOST}/{fresh}").into()],
        _ if is_host(name) => return vec![HOST.into()],
        _ if name.to_lowercase().contains("passw") => return vec![PASSWORD.into()],
        _ if format == "date-time" => vec!["2041-02-03T04:05:06Z".into()],
        _ if format == "date" || has_word(name, &["date"]) => vec!["2041-02-03".into()],
        _ if format == "uuid" => vec!["3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59".into()],
        _ if has_word(name, &["color", "colour"]) => vec!["#00aabb".into()],
        _ if is_encoded && has_word(name, &["image", "avatar", "picture", "logo"]) => vec![IMAGE.into()],
        _ if is_encoded => vec![STANDARD.encode(&text).into()],
        _ if is_naming(name) => return [vec![fresh.into()], stated(field)].concat(),
        _ if is_prose(field) => vec![text.as_str().into(), STANDARD.encode(&text).into()],
        _ => vec![fresh.into()],
    };
    [stated(field), made].concat()
}
