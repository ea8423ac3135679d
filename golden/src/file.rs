//! The golden file of one test.

use serde_json::{Value, json};

use crate::outline::{Outline, Sorted, take};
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

fn seal(content: &Outline) -> String {
    // A formatter may sort the keys, and that changes nothing.
    digest(serde_json::to_vec(&Sorted(content)).unwrap_or_default())[..16].to_owned()
}

impl GoldenStep {
    fn outline(&self) -> Outline<'_> {
        let mut step = vec![("step".into(), Outline::Text(self.label.as_str().into()))];
        if let Outline::Map(mut parts) = self.pattern.outline() {
            step.extend(
                LEADING_PARTS.iter().filter_map(|name| Some(((*name).into(), take(&mut parts, name)?))),
            );
            step.extend(parts);
        }
        Outline::Map(step)
    }

    fn from_outline(mut step: Outline) -> Result<Self, GoldenError> {
        let label = if let Outline::Map(parts) = &mut step { take(parts, "step") } else { None };
        let Some(Outline::Text(label)) = label else { return Err("a step has no `step` label".into()) };
        let pattern = Pattern::from_outline(step).map_err(|error| format!("in step `{label}`: {error}"))?;
        Ok(GoldenStep { label: label.into_owned(), pattern })
    }
}

impl Golden {
    /// The text of the file.
    pub fn render(&self) -> String {
        let heading = json!({
            "format": FORMAT,
            "test": self.test,
            "steps_digest": self.steps_digest,
            "evidence": self.evidence.name(),
            "needs_file_order": self.needs_file_order,
            "rules": self.rules,
            "may_equal": self.may_equal.iter().map(Symbol::as_str).collect::<Value>(),
            "witnesses": self.witnesses,
            "unawaited": self.unawaited,
        });
        let heading =
            heading.as_object().into_iter().flatten().map(|(key, value)| (key.into(), Outline::of(value)));
        let steps = ("steps".into(), Outline::List(self.steps.iter().map(GoldenStep::outline).collect()));
        let says_nothing = |item: &Outline| match item {
            Outline::List(items) => items.is_empty(),
            other => matches!(other, Outline::Flag(false)),
        };
        let mut content =
            Outline::Map(heading.chain([steps]).filter(|(_, item)| !says_nothing(item)).collect());
        let seal = Outline::Text(seal(&content).into());
        if let Outline::Map(entries) = &mut content {
            entries.push(("seal".into(), seal));
        }
        serde_json::to_string_pretty(&content).unwrap_or_default() + "\n"
    }

    /// Reads the text of a file.
    pub fn parse(text: &str) -> Result<Golden, GoldenError> {
        let unreadable =
            |error: serde_json::Error| GoldenError { line: Some(error.line()), message: error.to_string() };
        let mut content = serde_json::from_str(text).map_err(unreadable)?;
        let sealed = if let Outline::Map(entries) = &mut content { take(entries, "seal") } else { None };
        let edited = sealed.is_none_or(|sealed| sealed.as_str() != Some(&seal(&content)));
        let mut entries = if let Outline::Map(entries) = content { entries } else { vec![] };
        let steps = if let Some(Outline::List(steps)) = take(&mut entries, "steps") { steps } else { vec![] };
        let mut value = |key| take(&mut entries, key).map(Outline::into_value).unwrap_or_default();
        match value("format").as_u64() {
            Some(FORMAT) => {}
            Some(newer) => return Err(format!("it has format {newer}, which needs a newer yardstick").into()),
            None => return Err("it has no `format` number".into()),
        }
        let [rules, may_equal, witnesses, unawaited] =
            ["rules", "may_equal", "witnesses", "unawaited"].map(|key| {
                value(key)
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
            });
        let [evidence, test, steps_digest] = ["evidence", "test", "steps_digest"]
            .map(|key| value(key).as_str().map(str::to_owned).ok_or_else(|| format!("it has no `{key}`")));
        let evidence = evidence?;
        Ok(Golden {
            test: test?,
            steps_digest: steps_digest?,
            evidence: Evidence::ALL
                .into_iter()
                .find(|known| known.name() == evidence)
                .ok_or("its `evidence` is unknown")?,
            needs_file_order: value("needs_file_order") == true,
            may_equal: may_equal.iter().map(|name| Symbol::new(name)).collect(),
            steps: steps.into_iter().map(GoldenStep::from_outline).collect::<Result<_, _>>()?,
            rules,
            witnesses,
            unawaited,
            edited,
        })
    }
}
