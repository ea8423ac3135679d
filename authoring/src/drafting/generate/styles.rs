//! How a spec wants lists and objects written in a query, and values in a path.

use serde_json::{Map, Value};
use yardstick_golden::value::text_of;

/// The key under which a parameter's schema keeps how the parameter is written.
const STYLE: &str = "x-yardstick-style";

/// Notes in `schema` the style of its `parameter`, by the names of OpenAPI 3.
pub(super) fn note(parameter: &Value, schema: &mut Value) {
    let is_swagger_list = parameter["type"] == "array";
    let style = match (parameter["style"].as_str(), parameter["collectionFormat"].as_str()) {
        _ if parameter["content"].is_object() => "json",
        (_, Some("multi")) => "form",
        (_, Some("ssv")) => "spaceDelimited",
        (_, Some("pipes")) => "pipeDelimited",
        (_, Some("tsv")) => "tabDelimited",
        (None | Some("form"), _) if parameter["explode"] == false || is_swagger_list => "simple",
        (Some("spaceDelimited" | "pipeDelimited"), _) if parameter["explode"] == true => "form",
        (Some(style), _) => style,
        (None, _) => return,
    };
    schema[STYLE] = style.into();
}

/// The items of a list, or the keys and values of an object in turn, with `mark` between them.
pub(super) fn joined(value: &Value, mark: &str) -> String {
    let parts: Vec<_> = match value {
        Value::Array(items) => items.iter().map(|item| joined(item, mark)).collect(),
        Value::Object(map) => map.iter().flat_map(|(key, item)| [key.clone(), joined(item, mark)]).collect(),
        Value::Bool(flag) => vec![flag.to_string()],
        scalar => vec![text_of(scalar).unwrap_or_default().into_owned()],
    };
    parts.join(mark)
}

/// The entries of a query that give the parameter `name` its `value`.
pub(super) fn in_query(name: &str, schema: &Value, value: Value) -> Map<String, Value> {
    let value = match (schema[STYLE].as_str().unwrap_or("form"), value) {
        (_, scalar) if !scalar.is_array() && !scalar.is_object() => scalar,
        ("json", value) => value.to_string().into(),
        ("deepObject", Value::Object(map)) => {
            return map
                .into_iter()
                .flat_map(|(key, it)| in_query(&format!("{name}[{key}]"), schema, it))
                .collect();
        }
        ("form", Value::Object(map)) => return map,
        ("form" | "deepObject", list) => list,
        ("spaceDelimited", value) => joined(&value, " ").into(),
        ("pipeDelimited", value) => joined(&value, "|").into(),
        ("tabDelimited", value) => joined(&value, "\t").into(),
        (_, value) => joined(&value, ",").into(),
    };
    Map::from_iter([(name.to_owned(), value)])
}

/// What stands in a path for the parameter `name`.
pub(super) fn in_path(name: &str, schema: &Value, value: &Value) -> String {
    match schema[STYLE].as_str() {
        Some("label") => format!(".{}", joined(value, ",")),
        Some("matrix") => format!(";{name}={}", joined(value, ",")),
        _ => joined(value, ","),
    }
}
