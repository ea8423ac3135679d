//! Messages, statuses and metadata in their JSON form.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::HeaderMap;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor, ReflectMessage};
use serde_json::{Value, json};

use super::{CODES, Metadata, Status};
use crate::WireError;

/// Headers of the protocol and of server software, besides those that start with `grpc-`.
const IGNORED: [&str; 8] =
    ["accept-encoding", "content-length", "content-type", "date", "server", "te", "trailer", "via"];

/// Puts base64 in place of each `{ text: … }` that stands for bytes in `value`, which is of this `kind`.
fn spell_bytes(value: &mut Value, kind: &Kind) {
    match (kind, &mut *value) {
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| spell_bytes(item, kind)),
        (Kind::Bytes, Value::Object(map)) if map.len() == 1 => {
            if let Some(text) = map.get("text") {
                *value =
                    STANDARD.encode(text.as_str().map_or_else(|| text.to_string(), str::to_owned)).into();
            }
        }
        (Kind::Message(message), Value::Object(map)) if message.is_map_entry() => {
            map.values_mut().for_each(|item| spell_bytes(item, &message.map_entry_value_field().kind()));
        }
        (Kind::Message(message), Value::Object(map)) => {
            for (name, item) in map {
                if let Some(field) =
                    message.get_field_by_json_name(name).or_else(|| message.get_field_by_name(name))
                {
                    spell_bytes(item, &field.kind());
                }
            }
        }
        _ => {}
    }
}

pub(super) fn encode(descriptor: &MessageDescriptor, message: &Value) -> Result<Vec<u8>, WireError> {
    let mut message = message.clone();
    spell_bytes(&mut message, &Kind::Message(descriptor.clone()));
    let unfit = |error: serde_json::Error| {
        let fields: Vec<_> = descriptor.fields().map(|field| field.name().to_owned()).collect();
        let help = match error.to_string() {
            text if text.contains("base64") => "write bytes in base64, or as `{ text: … }`".to_owned(),
            _ => format!("its fields are: {}", fields.join(", ")),
        };
        WireError::Invalid(format!("this message is no {}: {error}; {help}", descriptor.full_name()))
    };
    Ok(DynamicMessage::deserialize(descriptor.clone(), message).map_err(unfit)?.encode_to_vec())
}

/// Names each field in `value` that its message's type lacks. The JSON form leaves those out, but every client gets them.
fn find_unknown_fields(value: &prost_reflect::Value, found: &mut BTreeSet<String>) {
    match value {
        prost_reflect::Value::Message(message) => {
            let descriptor = message.descriptor();
            found.extend(
                message
                    .unknown_fields()
                    .map(|field| format!("field {} of {}", field.number(), descriptor.name())),
            );
            message.fields().for_each(|(_, inner)| find_unknown_fields(inner, found));
        }
        prost_reflect::Value::List(items) => items.iter().for_each(|item| find_unknown_fields(item, found)),
        prost_reflect::Value::Map(map) => map.values().for_each(|item| find_unknown_fields(item, found)),
        _ => {}
    }
}

pub(super) fn decode(descriptor: &MessageDescriptor, bytes: &[u8]) -> Result<Value, WireError> {
    let name = descriptor.full_name();
    let message = DynamicMessage::decode(descriptor.clone(), bytes)
        .map_err(|error| WireError::Broken(format!("a message that is no {name}: {error}")))?;
    let mut value = serde_json::to_value(&message).map_err(|error| {
        WireError::Broken(format!(
            "a {name} that has no JSON form: {error}; `protos` must have the type of each `Any`"
        ))
    })?;
    let mut unknown = BTreeSet::new();
    find_unknown_fields(&prost_reflect::Value::Message(message), &mut unknown);
    if let (Value::Object(fields), false) = (&mut value, unknown.is_empty()) {
        fields.insert("(unknown fields)".to_owned(), unknown.into_iter().collect());
    }
    // The entries of a map come in any order.
    value.sort_all_objects();
    Ok(value)
}

/// A detail whose type neither the app nor `google.rpc` has is given by its bytes.
fn detail(type_url: &str, bytes: &[u8], pool: &DescriptorPool) -> Value {
    let name = type_url.rsplit('/').next().unwrap_or("");
    let standard = || {
        let mut pool = DescriptorPool::global();
        pool.decode_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET).ok()?;
        pool.get_message_by_name(name)
    };
    let mut detail = json!({"@type": name});
    match pool.get_message_by_name(name).or_else(standard).and_then(|it| decode(&it, bytes).ok()) {
        Some(Value::Object(fields)) => fields.into_iter().for_each(|(key, value)| detail[key] = value),
        Some(value) => detail["value"] = value,
        None => detail["value"] = STANDARD.encode(bytes).into(),
    }
    detail
}

pub(super) fn status(status: &tonic::Status, pool: &DescriptorPool) -> Status {
    let details = match tonic_types::pb::Status::decode(status.details()) {
        Ok(rich) => rich.details.iter().map(|any| detail(&any.type_url, &any.value, pool)).collect(),
        Err(_) => vec![json!({"value": STANDARD.encode(status.details())})],
    };
    let code = CODES.get(status.code() as usize).map_or("UNKNOWN", |(name, _)| name);
    Status { code, message: status.message().to_owned(), details }
}

pub(super) fn metadata(headers: &HeaderMap) -> Metadata {
    let own = headers
        .iter()
        .filter(|(name, _)| !name.as_str().starts_with("grpc-") && !IGNORED.contains(&name.as_str()));
    let entry = |(name, value): (&hyper::header::HeaderName, &hyper::header::HeaderValue)| {
        let value = String::from_utf8_lossy(value.as_bytes());
        // Base64 may come with its padding or without.
        let value = if name.as_str().ends_with("-bin") { value.trim_end_matches('=') } else { &value };
        (name.to_string(), value.to_owned())
    };
    own.map(entry).collect()
}
