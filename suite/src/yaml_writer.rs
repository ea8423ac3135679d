//! YAML as a person would write it: short things on one line, and quotes only where they are needed.

use serde_json::{Map, Value};

const WIDTH: usize = 110;
/// The keys whose items are tests or steps, which get a line for each key.
const OUTLINE_KEYS: [&str; 7] = ["probes", "flows", "fragments", "steps", "finally", "seed", "snapshot"];
/// Words that some version of YAML reads as something other than text.
const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

/// Writes a whole document as YAML. Keys keep their order.
pub fn to_yaml(document: &Value) -> String {
    let mut out = String::new();
    match document {
        Value::Object(map) if !map.is_empty() => write_map(&mut out, map, 0),
        other => out = inline(other, false) + "\n",
    }
    out
}

/// Writes the first key where `out` ends, and the others at `indent`.
fn write_map(out: &mut String, map: &Map<String, Value>, indent: usize) {
    for (index, (key, value)) in map.iter().enumerate() {
        let name = key_text(key);
        *out += &format!("{}{name}:", " ".repeat(if index == 0 { 0 } else { indent }));
        match value {
            Value::Array(items)
                if OUTLINE_KEYS.contains(&key.as_str()) && items.iter().any(Value::is_object) =>
            {
                out.push('\n');
                write_outline(out, items, indent + 2);
            }
            _ => write_value(out, value, indent + 2, indent + name.len() + 2),
        }
    }
}

fn write_outline(out: &mut String, items: &[Value], indent: usize) {
    for (index, item) in items.iter().enumerate() {
        if index > 0 && item.get("steps").is_some() {
            out.push('\n');
        }
        write_item(out, item, indent, false);
    }
}

fn write_item(out: &mut String, item: &Value, indent: usize, may_inline: bool) {
    *out += &format!("{}-", " ".repeat(indent));
    match item {
        Value::Object(map) if !(map.is_empty() || may_inline && fits(item, indent + 2)) => {
            out.push(' ');
            write_map(out, map, indent + 2);
        }
        _ => write_value(out, item, indent + 2, indent + 2),
    }
}

/// Writes what follows a key's colon or an item's dash, which ends at `column`.
fn write_value(out: &mut String, value: &Value, indent: usize, column: usize) {
    let margin = " ".repeat(indent);
    match value {
        Value::String(text) if suits_a_block(text) => {
            *out += if text.ends_with('\n') { " |\n" } else { " |-\n" };
            for line in text.lines() {
                *out += &format!("{}{line}\n", if line.is_empty() { "" } else { &margin });
            }
        }
        Value::Object(map) if !map.is_empty() && !fits(value, column) => {
            *out += &format!("\n{margin}");
            write_map(out, map, indent);
        }
        Value::Array(items) if !items.is_empty() && !fits(value, column) => {
            out.push('\n');
            items.iter().for_each(|item| write_item(out, item, indent, true));
        }
        _ => *out += &format!(" {}\n", inline(value, false)),
    }
}

fn fits(value: &Value, column: usize) -> bool {
    column + inline(value, false).chars().count() <= WIDTH
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether it has several lines, and a block would keep them exactly, even in an editor that trims lines.
fn suits_a_block(text: &str) -> bool {
    text.trim_end().contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| line.chars().all(is_printable) && !line.ends_with(' '))
}

/// `nested` says that it stands inside `{ }` or `[ ]`.
fn inline(value: &Value, nested: bool) -> String {
    match value {
        Value::String(text) => scalar(text, nested),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, true)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) if !map.is_empty() => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", key_text(key), inline(value, true));
            format!("{{ {} }}", map.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// Keys are always text in a suite, so a step's `on` needs no quotes.
fn key_text(key: &str) -> String {
    match key {
        "on" => key.to_owned(),
        // Without its tag, this key would merge its value into the mapping.
        "<<" => "!!str \"<<\"".to_owned(),
        _ => scalar(key, true),
    }
}

fn scalar(text: &str, nested: bool) -> String {
    let marks = if nested { " _-./()@$+=*" } else { " _-./()@$+=*{}[]:,?&%'!" };
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || "/_$".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && text.chars().all(|c| c.is_alphanumeric() || marks.contains(c))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    if text.contains(['\\', '"']) && !text.contains('\'') && text.chars().all(is_printable) {
        return format!("'{text}'");
    }
    let escaped = |c: char| if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
    Value::from(text).to_string().chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::parse_yaml;

    #[test]
    fn a_probe_reads_as_one_written_by_hand() {
        let step =
            json!({"post": "/p/${p:Web}", "json": {"title": "no", "n": 1}, "bind": {"task:a": "$.id"}});
        assert_eq!(
            to_yaml(&json!({"probes": [{"name": "add one", "steps": [step]}]})),
            "probes:\n  - name: add one\n    steps:\n      - post: /p/${p:Web}\n        \
             json: { title: \"no\", \"n\": 1 }\n        bind: { \"task:a\": $.id }\n"
        );
    }

    fn values() -> impl Strategy<Value = Value> {
        let text = || prop_oneof!["[a-c01 \n:#'\"\\\\${}\\[\\],./*-]{0,12}", "(?s).{0,40}"];
        let leaf = prop_oneof![text().prop_map(Value::from), any::<i64>().prop_map(Value::from)];
        leaf.prop_recursive(4, 24, 4, move |inner| {
            let entries = prop::collection::vec((text(), inner.clone()), 0..4);
            prop_oneof![
                prop::collection::vec(inner, 0..4).prop_map(Value::from),
                entries.prop_map(Value::from_iter)
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn whatever_is_written_is_read_back_the_same(value in values()) {
            let document = json!({"steps": [{"json": value}]});
            let text = to_yaml(&document);
            prop_assert_eq!(parse_yaml("file", &text).unwrap().to_json(), document, "{}", text);
        }
    }
}
