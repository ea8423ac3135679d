//! AMQP's tables and properties as JSON, and back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lapin::BasicProperties;
use lapin::message::Delivery;
use lapin::types::{AMQPValue, FieldTable, ShortString};
use serde_json::{Map, Value, json};

use super::Message;
use crate::WireError;

/// Bytes that are no text are given in base64.
fn json_of(value: &AMQPValue) -> Value {
    match value {
        AMQPValue::Boolean(flag) => json!(flag),
        AMQPValue::ShortShortInt(number) => json!(number),
        AMQPValue::ShortShortUInt(number) => json!(number),
        AMQPValue::ShortInt(number) => json!(number),
        AMQPValue::ShortUInt(number) => json!(number),
        AMQPValue::LongInt(number) => json!(number),
        AMQPValue::LongUInt(number) => json!(number),
        AMQPValue::LongLongInt(number) => json!(number),
        AMQPValue::Float(number) => json!(number),
        AMQPValue::Double(number) => json!(number),
        AMQPValue::Timestamp(seconds) => json!(seconds),
        AMQPValue::DecimalValue(decimal) => {
            json!(f64::from(decimal.value) / 10_f64.powi(decimal.scale.into()))
        }
        AMQPValue::ShortString(text) => text.as_str().into(),
        AMQPValue::LongString(text) => str::from_utf8(text.as_bytes())
            .map_or_else(|_| STANDARD.encode(text.as_bytes()).into(), Value::from),
        AMQPValue::ByteArray(bytes) => STANDARD.encode(bytes.as_slice()).into(),
        AMQPValue::FieldArray(items) => items.into_iter().map(json_of).collect(),
        AMQPValue::FieldTable(table) => map_of(table).into(),
        AMQPValue::Void => Value::Null,
    }
}

fn map_of(table: &FieldTable) -> Map<String, Value> {
    table.into_iter().map(|(name, value)| (name.to_string(), json_of(value))).collect()
}

fn address(exchange: &str, routing_key: &str) -> Map<String, Value> {
    Map::from_iter([("exchange".to_owned(), exchange.into()), ("routing_key".to_owned(), routing_key.into())])
}

/// A message as it was delivered.
pub(super) fn delivered(delivery: Delivery) -> Message {
    let given = &delivery.properties;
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
        ("type", json!(given.kind())),
        ("user_id", json!(given.user_id())),
    ];
    let set = properties.into_iter().filter(|(_, value)| !value.is_null());
    Message {
        address: address(delivery.exchange.as_str(), delivery.routing_key.as_str()),
        headers: given.headers().as_ref().map(map_of).unwrap_or_default(),
        properties: set.map(|(name, value)| (name.to_owned(), value)).collect(),
        body: delivery.data,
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
pub(super) fn short(text: &str) -> Result<ShortString, WireError> {
    let too_long =
        |_| WireError::Invalid("a name, a key or a property is above AMQP's limit of 255 bytes".into());
    ShortString::try_new(text).map_err(too_long)
}

fn field_of(value: &Value) -> Result<AMQPValue, WireError> {
    Ok(match value {
        Value::Null => AMQPValue::Void,
        Value::Bool(flag) => AMQPValue::Boolean(*flag),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => AMQPValue::LongLongInt(whole),
            None => AMQPValue::Double(number.as_f64().unwrap_or(f64::INFINITY)),
        },
        Value::String(text) => AMQPValue::LongString(text.as_str().into()),
        Value::Array(items) => {
            AMQPValue::FieldArray(items.iter().map(field_of).collect::<Result<Vec<_>, _>>()?.into())
        }
        Value::Object(map) => AMQPValue::FieldTable(table_of(map)?),
    })
}

fn table_of(map: &Map<String, Value>) -> Result<FieldTable, WireError> {
    let mut table = FieldTable::default();
    for (name, value) in map {
        table.insert(short(name)?, field_of(value)?);
    }
    Ok(table)
}

/// The properties with which `message` is published.
pub(super) fn properties_of(message: &Message) -> Result<BasicProperties, WireError> {
    let mut all = BasicProperties::default();
    if !message.headers.is_empty() {
        all = all.with_headers(table_of(&message.headers)?);
    }
    for (name, value) in &message.properties {
        let text = short(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        let no_number = |_| WireError::Invalid(format!("the property `{name}` cannot be {value}"));
        all = match name.as_str() {
            "app_id" => all.with_app_id(text),
            "content_encoding" => all.with_content_encoding(text),
            "content_type" => all.with_content_type(text),
            "correlation_id" => all.with_correlation_id(text),
            "delivery_mode" => all.with_delivery_mode(text.as_str().parse().map_err(no_number)?),
            "expiration" => all.with_expiration(text),
            "message_id" => all.with_message_id(text),
            "priority" => all.with_priority(text.as_str().parse().map_err(no_number)?),
            "reply_to" => all.with_reply_to(text),
            "timestamp" => all.with_timestamp(text.as_str().parse().map_err(no_number)?),
            "type" => all.with_type(text),
            _ => return Err(WireError::Invalid(format!("AMQP has no property `{name}`"))),
        };
    }
    Ok(all)
}
