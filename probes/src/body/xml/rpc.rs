//! XML-RPC as the values that it carries.

use roxmltree::Node;
use serde_json::{Map, Number, Value, json};
use yardstick_golden::value::{MAX_DEPTH, insert_keeping_duplicates};

use super::{name_of, own_text};

fn elements<'n, 'x>(node: Node<'n, 'x>) -> impl Iterator<Item = Node<'n, 'x>> {
    node.children().filter(Node::is_element)
}

fn child<'n, 'x>(node: Node<'n, 'x>, name: &str) -> Option<Node<'n, 'x>> {
    elements(node).find(|child| name_of(*child) == name)
}

/// A reply as its `params` or its `fault`, and a call as its `method` and `params`. `None` if `root` is neither,
/// or breaks the protocol.
pub(super) fn read(root: Node) -> Option<Value> {
    if !["methodResponse", "methodCall"].contains(&name_of(root)) {
        return None;
    }
    let part = |node: Node| {
        Some(match name_of(node) {
            "methodName" => ("method", own_text(node).trim().into()),
            "fault" => ("fault", value(child(node, "value")?, 0)?),
            "params" => (
                "params",
                elements(node).map(|param| value(child(param, "value")?, 0)).collect::<Option<Value>>()?,
            ),
            _ => return None,
        })
    };
    elements(root).map(part).collect()
}

fn value(node: Node, depth: usize) -> Option<Value> {
    if 2 * depth > MAX_DEPTH {
        return None;
    }
    let Some(typed) = node.first_element_child() else { return Some(own_text(node).into()) };
    let text = own_text(typed);
    let number = text.trim().trim_start_matches('+');
    Some(match name_of(typed) {
        "string" if typed.first_element_child().is_none() => text.into(),
        "int" | "i4" | "i8" => number.parse::<i64>().ok()?.into(),
        // A typed client tells `1.0` from `1`, and a tree does not.
        "double" => json!({"double": Number::from_f64(number.parse().ok()?)?}),
        "boolean" => (["0", "1"].iter().position(|flag| *flag == text.trim())? == 1).into(),
        "nil" => Value::Null,
        "dateTime.iso8601" => json!({"dateTime": with_dashes(text.trim())}),
        "base64" => json!({"base64": text.split_whitespace().collect::<String>()}),
        "array" => {
            elements(child(typed, "data")?).map(|item| value(item, depth + 1)).collect::<Option<Value>>()?
        }
        "struct" => {
            let mut members = Map::new();
            for member in elements(typed) {
                let name = own_text(child(member, "name")?);
                insert_keeping_duplicates(&mut members, name, value(child(member, "value")?, depth + 1)?);
            }
            members.into()
        }
        _ => return None,
    })
}

/// `20270131T10:00:00` as `2027-01-31T10:00:00`. Libraries write both.
fn with_dashes(time: &str) -> String {
    if time.is_ascii() && time.find('T') == Some(8) {
        format!("{}-{}-{}", &time[..4], &time[4..6], &time[6..])
    } else {
        time.to_owned()
    }
}
