//! AMQP's tables and properties as JSON, and back.

use amqprs::{BasicProperties, FieldTable, FieldValue};
use base64::Engine;
use serde_json::{Map, Value, json};

use super::Message;
use crate::WireError;

fn json_of(value: &FieldValue) -> Value {
    match value {
        FieldValue::t(flag) => json!(flag),
        FieldValue::b(number) => json!(number),
        FieldValue::B(number) => json!(number),
        FieldValue::s(number) => json!(number),
        FieldValue::u(number) => json!(number),
        FieldValue::I(number) => json!(number),
        FieldValue::i(number) => json!(number),
        FieldValue::l(number) => json!(number),
        FieldValue::f(number) => json!(number),
        FieldValue::d(number) => json!(number),
        FieldValue::T(seconds) => json!(seconds),
        FieldValue::D(decimal) => decimal.to_string().into(),
        FieldValue::S(text) => text.to_string().into(),
        FieldValue::A(items) => Vec::from(items.clone()).iter().map(json_of).collect(),
        FieldValue::F(table) => map_of(table).into(),
        FieldValue::V => Value::Null,
        FieldValue::x(bytes) => {
            base64::engine::general_purpose::STANDARD.encode(Vec::from(bytes.clone())).into()
        }
    }
}

fn map_of(table: &FieldTable) -> Map<String, Value> {
    let mut map: Map<_, _> =
        table.as_ref().iter().map(|(name, value)| (name.to_string(), json_of(value))).collect();
    map.sort_keys();
    map
}

fn address(exchange: &str, routing_key: &str) -> Map<String, Value> {
    Map::from_iter([("exchange".to_owned(), exchange.into()), ("routing_key".to_owned(), routing_key.into())])
}

/// A message as it was delivered.
pub(super) fn delivered(
    exchange: &str,
    routing_key: &str,
    given: &BasicProperties,
    body: Vec<u8>,
) -> Message {
    let properties = [
        ("app_id", json!(given.app_id())),
        ("content_encoding", json!(given.content_encoding())),
        ("content_type", json!(given.content_type())),
        ("correlation_id", json!(given.correlation_id())),
        ("delivery_mode", json!(given.delivery_mode())),
        ("expiration", json!(given.expiration())),
        ("message_id", json!(given.message_id())),
        ("priority", json!(given.priority())),
        ("reply_to", json!(given.reply_to())),
        ("timestamp", json!(given.timestamp())),
        ("type", json!(given.message_type())),
        ("user_id", json!(given.user_id())),
    ];
    let set = properties.into_iter().filter(|(_, value)| !value.is_null());
    Message {
        address: address(exchange, routing_key),
        headers: given.headers().map(map_of).unwrap_or_default(),
        properties: set.map(|(name, value)| (name.to_owned(), value)).collect(),
        body,
    }
}

/// The message that the firehose tells of in `trace`, and the queues that it went to.
pub(super) fn traced(trace: Message) -> (Message, Vec<Value>) {
    let told = Value::from(trace.headers);
    let object = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut properties = object(&told["properties"]);
    let message = Message {
        address: address(
            told["exchange_name"].as_str().unwrap_or(""),
            told["routing_keys"][0].as_str().unwrap_or(""),
        ),
        headers: object(&properties.shift_remove("headers").unwrap_or_default()),
        properties,
        body: trace.body,
    };
    (message, told["routed_queues"].as_array().cloned().unwrap_or_default())
}

/// `text`, if it fits where AMQP has room for 255 bytes.
pub(super) fn short<'t>(what: &str, text: &'t str) -> Result<&'t str, WireError> {
    if text.len() <= 255 {
        Ok(text)
    } else {
        Err(WireError::Invalid(format!("{what} is above AMQP's limit of 255 bytes")))
    }
}

fn field_of(value: &Value) -> Option<FieldValue> {
    Some(match value {
        Value::Null => FieldValue::V,
        Value::Bool(flag) => FieldValue::t(*flag),
        Value::Number(number) => number.as_i64().map(FieldValue::l).or(number.as_f64().map(FieldValue::d))?,
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => {
            FieldValue::A(items.iter().map(field_of).collect::<Option<Vec<_>>>()?.try_into().ok()?)
        }
        Value::Object(map) => FieldValue::F(table_of(map)?),
    })
}

fn table_of(map: &Map<String, Value>) -> Option<FieldTable> {
    let mut table = FieldTable::new();
    for (name, value) in map {
        table.insert(name.as_str().try_into().ok()?, field_of(value)?);
    }
    Some(table)
}

/// The properties with which `message` is published.
pub(super) fn properties_of(message: &Message) -> Result<BasicProperties, WireError> {
    let mut all = BasicProperties::default();
    if !message.headers.is_empty() {
        let unfit = || WireError::Invalid("a header's name is above AMQP's limit of 255 bytes".into());
        all.with_headers(table_of(&message.headers).ok_or_else(unfit)?);
    }
    for (name, value) in &message.properties {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let text = short(&format!("the property `{name}`"), &text)?;
        let no_number = |_| WireError::Invalid(format!("the property `{name}` cannot be `{text}`"));
        match name.as_str() {
            "app_id" => all.with_app_id(text),
            "content_encoding" => all.with_content_encoding(text),
            "content_type" => all.with_content_type(text),
            "correlation_id" => all.with_correlation_id(text),
            "delivery_mode" => all.with_delivery_mode(text.parse().map_err(no_number)?),
            "expiration" => all.with_expiration(text),
            "message_id" => all.with_message_id(text),
            "priority" => all.with_priority(text.parse().map_err(no_number)?),
            "reply_to" => all.with_reply_to(text),
            "timestamp" => all.with_timestamp(text.parse().map_err(no_number)?),
            "type" => all.with_message_type(text),
            _ => return Err(WireError::Invalid(format!("AMQP has no property `{name}`"))),
        };
    }
    Ok(all)
}
