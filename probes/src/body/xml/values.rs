//! XML's values in one spelling: names with a prefix, and what `xsi:type` calls a number or a boolean.

use roxmltree::{Attribute, Node};
use yardstick_golden::value::{canonical_number, is_digits};

use super::{name_of, soap};

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
const NUMBERS: [&str; 7] = ["decimal", "double", "float", "int", "integer", "long", "short"];

/// The value of `attribute`, or `None` if it says no more than leaving it out would.
pub(super) fn of_attribute(node: Node, attribute: &Attribute) -> Option<String> {
    let value = attribute.value();
    let is_flag = |name| name == "nil" || name == "mustUnderstand";
    match (attribute.namespace(), attribute.name()) {
        (Some(XSI), "schemaLocation" | "noNamespaceSchemaLocation") => None,
        (Some(_), name) if is_flag(name) => Some(boolean(value).to_owned()).filter(|flag| flag != "false"),
        (Some(XSI), "type") => Some(qualified(node, value.trim(), true)),
        _ => Some(qualified(node, value, false)),
    }
}

/// The text of an element that has no children.
pub(super) fn of_text(node: Node, text: &str) -> String {
    let type_name = node.attribute((XSI, "type")).and_then(|name| name.rsplit(':').next()).unwrap_or("");
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text).replacen('.', "", 1);
    match type_name {
        "boolean" => boolean(text).to_owned(),
        "string" => text.to_owned(),
        _ if NUMBERS.contains(&type_name) && is_digits(&digits) => {
            canonical_number(text.trim_start_matches('+')).into()
        }
        _ => {
            let is_fault_code =
                name_of(node) == "faultcode" || (name_of(node) == "Value" && soap::is_soap(node));
            qualified(node, text, is_fault_code)
        }
    }
}

fn boolean(text: &str) -> &str {
    match text.trim() {
        "1" => "true",
        "0" => "false",
        other => other,
    }
}

/// `prefix:name` as `{namespace}name`, if the prefix is declared. If `is_surely_a_name`, one without a prefix is in
/// the default namespace.
fn qualified(node: Node, text: &str, is_surely_a_name: bool) -> String {
    let (prefix, name) = text.split_once(':').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    // SOAP adds an array's size to its type, as in `xsd:int[3]`.
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.[],".contains(c));
    match node.lookup_namespace_uri(prefix) {
        Some(namespace) if is_name && (prefix.is_some() || is_surely_a_name) => {
            format!("{{{namespace}}}{name}")
        }
        _ => text.to_owned(),
    }
}
