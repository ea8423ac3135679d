//! Reading traffic from the files of other tools.

mod har;
mod postman;
mod postman_script;
mod postman_variables;

use std::path::Path;

pub use har::read_har;
pub use postman::read_postman;
use serde_json::Value;
use yardstick_suite::read_text;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}\n  help: {help}")]
pub struct ImportError {
    file: String,
    problem: String,
    help: String,
}

impl ImportError {
    fn new(file: &Path, problem: impl Into<String>, help: &str) -> Self {
        ImportError { file: file.display().to_string(), problem: problem.into(), help: help.to_owned() }
    }
}

fn read_json(file: &Path, help: &str) -> Result<Value, ImportError> {
    let text = read_text(file)
        .map_err(|error| ImportError::new(file, format!("cannot read it: {error}"), "check the path"))?;
    serde_json::from_str(&text)
        .map_err(|error| ImportError::new(file, format!("this is not JSON: {error}"), help))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A text, or a number or a boolean where a text belongs.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
