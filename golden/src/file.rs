//! The golden file of one test.

use serde_json::{Map, Value, json};

use crate::repeated_keys::{Unmarked, insert_marking_repeats};
use crate::spelling::Spelling;
use crate::value::{KIND_KEY, read_json};
use crate::{Pattern, Symbol, digest, long_file};

/// The version of the suite and report formats that this release writes.
pub const FORMAT: u64 = 1;

/// The version of the golden format that this release records.
const GOLDEN_FORMAT: u64 = 2;

/// A golden whose steps take more bytes, as JSON with no spaces, is written as [`long_file`] says.
const MAX_BYTES_SPELLED_OUT: usize = 4000;

/// The calibration level of a golden: how much `record` had to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// One pass over one instance.
    OneInstance,
    /// Passes over several fresh instances.
    FreshInstances,
    /// Those, and one of them with each table's ids in a range of their own.
    ColouredIds,
}

impl Evidence {
    const ALL: [Evidence; 3] = [Evidence::OneInstance, Evidence::FreshInstances, Evidence::ColouredIds];

    /// The level as a golden file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Evidence::OneInstance => "one instance",
            Evidence::FreshInstances => "fresh instances",
            Evidence::ColouredIds => "coloured ids",
        }
    }
}

/// What one step gave on the legacy app.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldenStep {
    /// The step as the suite spells it, for the reader.
    pub label: String,
    /// What the step must give.
    pub pattern: Pattern,
}

/// What one test gave on the legacy app.
#[derive(Clone, Debug, PartialEq)]
pub struct Golden {
    /// The id of the test.
    pub test: String,
    /// The digest of the steps that were recorded.
    pub steps_digest: String,
    /// The calibration level at which it was recorded.
    pub evidence: Evidence,
    /// The test passes only after the tests before it.
    pub needs_file_order: bool,
    /// The rules that shaped these patterns.
    pub rules: Vec<String>,
    /// Symbols that shared a value with another of their kind, and so need not differ from it.
    pub may_equal: Vec<Symbol>,
    /// The locators of the suite's `absent` steps that matched something in this test.
    pub witnesses: Vec<String>,
    /// The headings of the messages that the test caused and no step took, as globs.
    pub unawaited: Vec<String>,
    /// One for each frozen step, in order.
    pub steps: Vec<GoldenStep>,
    /// The file's content no longer has the digest that `record` sealed it with.
    pub edited: bool,
}

/// Why a golden file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct GoldenError {
    /// The line of the file, if the JSON itself is broken.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl<S: Into<String>> From<S> for GoldenError {
    fn from(message: S) -> Self {
        GoldenError { line: None, message: message.into() }
    }
}

/// The parts of an observation in the order in which people read them.
const LEADING_PARTS: [&str; 6] = ["status", "headers", "session", "session_cookie", "cookies", KIND_KEY];

/// The digest that shows whether a golden was edited. A formatter may sort the keys, and that changes nothing.
fn seal(content: &Value) -> String {
    let canonical = serde_json::to_vec(&Unmarked { value: content, sort_keys: true });
    digest(canonical.unwrap_or_default())[..16].to_owned()
}

impl GoldenStep {
    fn to_json(&self) -> Value {
        let mut step = Map::from_iter([("step".to_owned(), self.label.as_str().into())]);
        if let Value::Object(mut parts) = self.pattern.spell(Spelling::File) {
            step.extend(LEADING_PARTS.iter().filter_map(|name| parts.shift_remove_entry(*name)));
            for (name, part) in parts {
                insert_marking_repeats(&mut step, name, part);
            }
        }
        step.into()
    }
}

fn read_steps(spelled: Vec<Value>) -> Result<Vec<GoldenStep>, GoldenError> {
    let (mut steps, mut earlier) = (Vec::with_capacity(spelled.len()), Vec::new());
    for mut step in spelled {
        let Some(Value::String(label)) = take(&mut step, "step") else {
            return Err("a step has no `step` label".into());
        };
        let pattern = long_file::restore(&mut step, &earlier)
            .and_then(|()| Pattern::from_json(&step).map_err(|error| error.to_string()))
            .map_err(|error| format!("in step `{label}`: {error}"))?;
        steps.push(GoldenStep { label, pattern });
        earlier.push(step);
    }
    Ok(steps)
}

/// Removes a key from an object.
fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

impl Golden {
    /// The version of its format. In format 2 each step has a `kind` and each hole a basis, and in format 1
    /// none has. A golden with no steps means the same in both.
    pub fn format(&self) -> u64 {
        let has_kind = |step: &GoldenStep| step.pattern.get(KIND_KEY).is_some();
        let has_basis = |step: &GoldenStep| {
            step.pattern.any(&mut |it| it.own_holes().iter().any(|hole| hole.basis().is_some()))
        };
        let is_new = self.steps.is_empty() || self.steps.iter().any(|step| has_kind(step) || has_basis(step));
        if is_new { GOLDEN_FORMAT } else { 1 }
    }

    /// The text of the file.
    pub fn render(&self) -> String {
        let mut content = json!({
            "format": self.format(),
            "test": self.test,
            "steps_digest": self.steps_digest,
            "evidence": self.evidence.name(),
            "needs_file_order": self.needs_file_order,
            "rules": self.rules,
            "may_equal": self.may_equal.iter().map(Symbol::as_str).collect::<Value>(),
            "witnesses": self.witnesses,
            "unawaited": self.unawaited,
        });
        let mut steps: Vec<_> = self.steps.iter().map(GoldenStep::to_json).collect();
        let bytes: usize = steps.iter().map(|step| step.to_string().len()).sum();
        let is_long = bytes > MAX_BYTES_SPELLED_OUT && self.format() > 1;
        if is_long {
            long_file::share(&mut steps);
        }
        content["steps"] = steps.into();
        if let Value::Object(fields) = &mut content {
            fields.retain(|_, field| *field != false && !field.as_array().is_some_and(Vec::is_empty));
        }
        content["seal"] = seal(&content).into();
        if is_long {
            return long_file::text(&content, 0) + "\n";
        }
        serde_json::to_string_pretty(&Unmarked { value: &content, sort_keys: false }).unwrap_or_default()
            + "\n"
    }

    /// Reads the text of a file.
    pub fn parse(text: &str) -> Result<Golden, GoldenError> {
        let mut content = read_json(text, insert_marking_repeats)
            .map_err(|error| GoldenError { line: Some(error.line()), message: error.to_string() })?;
        let edited = take(&mut content, "seal").is_none_or(|sealed| sealed != seal(&content));
        match content["format"].as_u64() {
            Some(1..=GOLDEN_FORMAT) => {}
            Some(newer) => return Err(format!("it has format {newer}, which needs a newer yardstick").into()),
            None => return Err("it has no `format` number".into()),
        }
        let steps = if let Some(Value::Array(steps)) = take(&mut content, "steps") { steps } else { vec![] };
        let text = |key: &str| content[key].as_str().ok_or_else(|| format!("it has no `{key}`"));
        let texts = |key: &str| content[key].as_array().into_iter().flatten().filter_map(Value::as_str);
        let level = text("evidence")?;
        Ok(Golden {
            test: text("test")?.to_owned(),
            steps_digest: text("steps_digest")?.to_owned(),
            evidence: Evidence::ALL
                .into_iter()
                .find(|known| known.name() == level)
                .ok_or("its `evidence` is unknown")?,
            needs_file_order: content["needs_file_order"] == true,
            rules: texts("rules").map(str::to_owned).collect(),
            may_equal: texts("may_equal").map(Symbol::new).collect(),
            witnesses: texts("witnesses").map(str::to_owned).collect(),
            unawaited: texts("unawaited").map(str::to_owned).collect(),
            steps: read_steps(steps)?,
            edited,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A golden whose body has one key twice, as an object that is keyed by noise does.
    fn keyed_by_noise() -> Golden {
        let file = r#"{"format": 1, "test": "t", "steps_digest": "d", "evidence": "one instance", "steps": [
            {"step": "get /", "body": {"${any uuid}": 2, "${any integer}": 0.10, "${any uuid}": 1}, "status": 200}
        ]}"#;
        Golden::parse(file).unwrap()
    }

    #[test]
    fn a_key_that_comes_twice_is_written_and_read_twice() {
        let text = keyed_by_noise().render();
        assert_eq!(text.matches("\"${any uuid}\"").count(), 2, "{text}");
        assert_eq!(Golden::parse(&text).unwrap(), Golden { edited: false, ..keyed_by_noise() });
    }

    #[test]
    fn a_reply_that_repeats_in_a_long_test_is_stored_once() {
        let step = |n: usize| {
            format!(r#"{{"step": "get /{n}", "{KIND_KEY}": "text", "body": "refusal {}"}}"#, n % 2)
        };
        let steps = (0..100).map(step).collect::<Vec<_>>().join(",");
        let file = format!(
            r#"{{"format": 2, "test": "t", "steps_digest": "d", "evidence": "one instance", "steps": [{steps}]}}"#
        );
        let golden = Golden { edited: false, ..Golden::parse(&file).unwrap() };
        let text = golden.render();
        assert_eq!(text.matches("refusal").count(), 2, "{text}");
        assert_eq!(Golden::parse(&text).unwrap(), golden);
        let error = Golden::parse(&text.replacen("\"same_as_step\":1", "\"same_as_step\":9", 1)).unwrap_err();
        assert_eq!(error.message, "in step `get /2`: `same_as_step` names no earlier step");
    }

    #[test]
    fn a_part_that_repeats_in_a_long_test_is_stored_once_and_a_row_takes_one_line() {
        let menu = r#"[{"text": "The first page", "url": "/first"}, {"${any uuid}": 1, "${any uuid}": 2}]"#;
        let step =
            |n| format!(r#"{{"step": "get /", "{KIND_KEY}": "json", "body": {{"n": {n}, "menu": {menu}}}}}"#);
        let steps = (0..100).map(step).collect::<Vec<_>>().join(",");
        let file = format!(
            r#"{{"format": 2, "test": "t", "steps_digest": "d", "evidence": "one instance", "steps": [{steps}]}}"#
        );
        let golden = Golden { edited: false, ..Golden::parse(&file).unwrap() };
        let text = golden.render();
        assert_eq!(text.matches(r#"{"text":"The first page","url":"/first"},"#).count(), 1, "{text}");
        assert_eq!(Golden::parse(&text).unwrap(), golden);
        let longer = Golden::parse(&file.replacen("2}]}}", "2}, 3]}}", 1)).unwrap();
        assert!(longer.render().contains(r#"{"${same as step}":1,"rows":[1,2]}"#), "{}", longer.render());
        assert_eq!(Golden::parse(&longer.render()).unwrap().steps, longer.steps);
        let error = Golden::parse(&text.replacen("step}\":1}", "step}\":2}", 1)).unwrap_err();
        assert_eq!(error.message, "in step `get /`: `${same as step}` names no earlier step with that part");
    }

    #[test]
    fn the_seal_shows_an_edit_but_not_a_change_of_layout_or_key_order() {
        let text = keyed_by_noise().render();
        let is_edited = |text: &str| Golden::parse(text).unwrap().edited;
        let reordered = text.replace("\"format\": 1,", "").replace("\"seal\"", "\"format\": 1, \"seal\"");
        assert!(!is_edited(&reordered.replace('\n', "")));
        assert!(is_edited(&text.replace("200", "201")));
        assert!(is_edited(&text.replace("\"${any uuid}\": 2", "\"${any uuid}\": 3")));
    }
}
