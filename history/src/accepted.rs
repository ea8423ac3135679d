//! One accepted difference, as files store it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_runtime::Finding;
use yardstick_suite::Test;

/// A place where the rewrite may differ from the golden, and the value that is accepted there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedDifference {
    /// The test's id.
    pub test: String,
    /// The step's label, and its number among the steps with that label if it is not the first.
    pub step: String,
    /// The place in the step's observation, with `[*]` for any row, or a filter or a number for one.
    pub path: String,
    /// The golden's pattern there; left out where it has nothing.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub legacy: Option<Value>,
    /// The accepted value, as a pattern; left out where the rewrite has nothing.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub rewrite: Option<Value>,
}

/// Keeps `null` apart from a key that is left out.
pub(crate) fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl AcceptedDifference {
    /// The place of `finding`, with no accepted value yet. `None` if no one value shows the difference.
    pub fn place(test: &Test, finding: &Finding) -> Option<AcceptedDifference> {
        let sides = finding.difference.values()?;
        Some(AcceptedDifference {
            test: test.id.clone(),
            step: crate::step_name(test, finding.step_number - 1, &finding.step),
            path: finding.difference.path.general().to_string(),
            legacy: sides.frozen.clone(),
            rewrite: None,
        })
    }

    /// Whether both are about the same pattern at the same place, whatever values they accept.
    pub fn is_at(&self, other: &AcceptedDifference) -> bool {
        (&self.test, &self.step, &self.path, &self.legacy)
            == (&other.test, &other.step, &other.path, &other.legacy)
    }
}
