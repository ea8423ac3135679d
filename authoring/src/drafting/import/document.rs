//! Reading another tool's JSON file, whose fields may be missing or of another type than expected.

use std::path::Path;

use serde_json::Value;
use yardstick_suite::read_text;

/// Why a file could not be imported. Its message names the file and says what to do.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}\n  help: {help}")]
pub struct ImportError {
    file: String,
    problem: String,
    help: String,
}

impl ImportError {
    pub(super) fn new(file: &Path, problem: impl Into<String>, help: &str) -> Self {
        ImportError { file: file.display().to_string(), problem: problem.into(), help: help.to_owned() }
    }
}

pub(super) fn read_json(file: &Path, help: &str) -> Result<Value, ImportError> {
    let text = read_text(file)
        .map_err(|error| ImportError::new(file, format!("cannot read it: {error}"), "check the path"))?;
    if text.starts_with("PK\u{3}\u{4}") {
        return Err(ImportError::new(file, "this is a ZIP archive", "unpack it, and import the file inside"));
    }
    serde_json::from_str(&text)
        .map_err(|error| ImportError::new(file, format!("this is not JSON: {error}"), help))
}

/// The items of a list, or none if the value is no list.
pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A value as text. A number or a boolean is written out, and a missing value is empty.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
