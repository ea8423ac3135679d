//! The golden file of one test.

use serde_json::{Map, Value, json};

use crate::{Pattern, Symbol, digest};

/// The version of the suite, golden and report formats that this release writes.
pub const FORMAT: u64 = 1;

/// How much `record` had to go on.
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

    pub fn name(self) -> &'static str {
        ["one instance", "fresh instances", "coloured ids"][self as usize]
    }
}

/// What one step gave on the legacy app.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldenStep {
    /// The step as the suite spells it, for the reader.
    pub label: String,
    pub pattern: Pattern,
}

/// What one test gave on the legacy app.
#[derive(Clone, Debug, PartialEq)]
pub struct Golden {
    pub test: String,
    /// The digest of the steps that were recorded.
    pub steps_digest: String,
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
    pub line: Option<usize>,
    pub message: String,
}

impl<S: Into<String>> From<S> for GoldenError {
    fn from(message: S) -> Self {
        GoldenError { line: None, message: message.into() }
    }
}

/// The parts of an observation in the order in which people read them.
const LEADING_PARTS: [&str; 2] = ["status", "headers"];

fn seal(content: &Map<String, Value>) -> String {
    // A formatter may sort the keys, and that changes nothing.
    let mut content = Value::Object(content.clone());
    content.sort_all_objects();
    digest(content.to_string())[..16].to_owned()
}

impl GoldenStep {
    fn to_json(&self) -> Value {
        let mut step = Map::from_iter([("step".to_owned(), self.label.as_str().into())]);
        if let Value::Object(mut parts) = self.pattern.to_json() {
            step.extend(LEADING_PARTS.iter().filter_map(|name| parts.shift_remove_entry(*name)));
            step.extend(parts);
        }
        step.into()
    }

    fn from_json(mut step: Value) -> Result<Self, GoldenError> {
        let label = step.as_object_mut().and_then(|step| step.shift_remove("step"));
        let Some(Value::String(label)) = label else { return Err("a step has no `step` label".into()) };
        let pattern = Pattern::from_json(&step).map_err(|error| format!("in step `{label}`: {error}"))?;
        Ok(GoldenStep { label, pattern })
    }
}

impl Golden {
    /// The text of the file.
    pub fn render(&self) -> String {
        let mut content = Map::new();
        let mut put = |key: &str, value: Value| {
            if value != json!([]) && value != false {
                content.insert(key.to_owned(), value);
            }
        };
        put("format", FORMAT.into());
        put("test", self.test.as_str().into());
        put("steps_digest", self.steps_digest.as_str().into());
        put("evidence", self.evidence.name().into());
        put("needs_file_order", self.needs_file_order.into());
        put("rules", self.rules.as_slice().into());
        put("may_equal", self.may_equal.iter().map(Symbol::as_str).collect());
        put("witnesses", self.witnesses.as_slice().into());
        put("unawaited", self.unawaited.as_slice().into());
        put("steps", self.steps.iter().map(GoldenStep::to_json).collect());
        content.insert("seal".to_owned(), seal(&content).into());
        format!("{:#}\n", Value::Object(content))
    }

    /// Reads the text of a file.
    pub fn parse(text: &str) -> Result<Golden, GoldenError> {
        let mut reader = serde_json::Deserializer::from_str(text);
        let parsed =
            serde::Deserialize::deserialize(&mut reader).and_then(|content| reader.end().map(|()| content));
        let mut content: Map<String, Value> =
            parsed.map_err(|error| GoldenError { line: Some(error.line()), message: error.to_string() })?;
        match content.get("format").and_then(Value::as_u64) {
            Some(FORMAT) => {}
            Some(newer) => return Err(format!("it has format {newer}, which needs a newer yardstick").into()),
            None => return Err("it has no `format` number".into()),
        }
        let sealed = content.shift_remove("seal");
        let edited = sealed.is_none_or(|sealed| sealed != seal(&content));
        let mut list = |key| match content.shift_remove(key) {
            Some(Value::Array(items)) => items,
            _ => vec![],
        };
        let [steps, rules, may_equal, witnesses, unawaited] =
            ["steps", "rules", "may_equal", "witnesses", "unawaited"].map(&mut list);
        let text =
            |key: &str| content.get(key).and_then(Value::as_str).ok_or_else(|| format!("it has no `{key}`"));
        let evidence = text("evidence")?;
        Ok(Golden {
            test: text("test")?.to_owned(),
            steps_digest: text("steps_digest")?.to_owned(),
            evidence: Evidence::ALL
                .into_iter()
                .find(|known| known.name() == evidence)
                .ok_or("its `evidence` is unknown")?,
            needs_file_order: content.get("needs_file_order") == Some(&true.into()),
            rules: rules.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            may_equal: may_equal.iter().filter_map(Value::as_str).map(Symbol::new).collect(),
            witnesses: witnesses.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            unawaited: unawaited.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            steps: steps.into_iter().map(GoldenStep::from_json).collect::<Result<_, _>>()?,
            edited,
        })
    }
}
