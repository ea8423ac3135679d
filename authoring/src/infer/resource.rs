//! What a step is about.

use yardstick_suite::{Step, Subject};
use yardstick_vocabulary::words;

/// What a step's request is about: the last word of its path, its RPC method, or its table.
pub(crate) fn resource(step: &Step) -> String {
    let route = |path: &str| {
        let segments = path.split('?').next().unwrap_or("").rsplit('/');
        segments
            .into_iter()
            .find(|segment| segment.starts_with(char::is_alphabetic))
            .unwrap_or("")
            .split('.')
            .next()
            .unwrap_or("")
            .to_owned()
    };
    match step.subject() {
        Some(Subject::Path(path)) => route(path),
        Some(Subject::Procedure(name)) => {
            words(name).split(|word| word == "by").next().unwrap_or(&[]).join("_")
        }
        Some(Subject::Collection(name)) => name.to_owned(),
        _ => String::new(),
    }
}
