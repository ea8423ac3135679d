//! Exported items that have a successor. They stay for programs that were written against them.

use serde_json::Value;
use yardstick_suite::spec::Template;

/// `text` as a suite must spell it for nothing in it to be taken for a reference.
#[deprecated(note = "use `yardstick_suite::spec::Template::literal`")]
pub fn literal(text: &str) -> String {
    Template::literal(text).into_source()
}

/// A whole document as YAML. Keys keep their order.
#[deprecated(note = "use `yardstick_suite::to_yaml`")]
pub fn to_yaml(document: &Value) -> String {
    yardstick_suite::to_yaml(document)
}
