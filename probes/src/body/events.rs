//! A stream of server-sent events, as the events that a browser would hand to its page.

use serde_json::{Map, Value};
use yardstick_golden::value::{JsonError, parse_json};

use crate::ProbeError;

/// Each event with its `event`, its `data` and any `id`. Comments and `retry` are free. An event that no blank line
/// ends is never delivered, so it is left out.
pub(super) fn read(text: &str) -> Result<Value, ProbeError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut events = Vec::new();
    let (mut name, mut id, mut data) = ("", "", Vec::new());
    for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "event" => name = value,
            "id" => id = value,
            "data" => data.push(value),
            _ if line.is_empty() => {
                if !data.is_empty() {
                    events.push(event(name, std::mem::take(&mut id), &data.join("\n"))?);
                }
                name = "";
                data.clear();
            }
            _ => {}
        }
    }
    Ok(events.into())
}

fn event(name: &str, id: &str, data: &str) -> Result<Value, ProbeError> {
    let mut event =
        Map::from_iter([("event".to_owned(), if name.is_empty() { "message" } else { name }.into())]);
    if !id.is_empty() {
        event.insert("id".to_owned(), id.into());
    }
    let data = match parse_json(data) {
        // `"a"` must not equal `a`.
        Ok(Value::String(_)) | Err(JsonError::Invalid(_)) => data.into(),
        Ok(value) => value,
        Err(JsonError::TooDeep) => return Err(ProbeError::TooDeep),
    };
    event.insert("data".to_owned(), data);
    Ok(event.into())
}
