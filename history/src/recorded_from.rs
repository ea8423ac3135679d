//! Which target a run was on, and whether the suite was recorded from it.

use serde::{Deserialize, Serialize};
use yardstick_golden::{FORMAT, digest};
use yardstick_runtime::Target;
use yardstick_suite::{Suite, read_text};

/// Where a recording notes its target, from the suite's folder.
pub const RECORDED_FROM_FILE: &str = "guards/recorded-from.json";

/// The content of [`RECORDED_FROM_FILE`]. It has digests, since a command or an address is one machine's own.
#[derive(Serialize, Deserialize)]
struct RecordedFrom {
    format: u64,
    targets: Vec<String>,
}

fn digests(target: &Target) -> Vec<String> {
    target.names().iter().map(|name| format!("{:.16}", digest(name))).collect()
}

/// The text of [`RECORDED_FROM_FILE`] after a recording on `target`.
pub fn recorded_from(target: &Target) -> String {
    format!("{:#}\n", serde_json::json!(RecordedFrom { format: FORMAT, targets: digests(target) }))
}

/// What a run was replayed on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReplayedTarget {
    /// Its start command or its base URLs, with secrets hidden.
    pub name: String,
    /// The suite was recorded from a target of this name, so the run may well have been on the legacy app.
    pub is_recorded_from: bool,
    /// It was not seeded, but took over the data of the legacy app.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_after_cut_over: bool,
}

impl ReplayedTarget {
    /// A suite that does not note where it was recorded is taken to be recorded from its own `[target]`.
    pub fn of(suite: &Suite, target: &Target) -> Self {
        let text = read_text(&suite.root.join(RECORDED_FROM_FILE)).unwrap_or_default();
        let is_recorded_from = match serde_json::from_str::<RecordedFrom>(&text) {
            Ok(noted) => digests(target).iter().any(|own| noted.targets.contains(own)),
            Err(_) => Target::new(suite, Default::default()).is_ok_and(|own| own.names() == target.names()),
        };
        ReplayedTarget { name: target.names().join(", "), is_recorded_from, is_after_cut_over: false }
    }

    /// The target in words that can follow "on".
    pub fn describe(&self) -> String {
        let caveat = ", the target that the suite was recorded from: unless that now runs other code, this is the \
                      legacy app, and says nothing about a rewrite";
        let cut_over = if self.is_after_cut_over { " after a cut-over" } else { "" };
        format!("`{}`{cut_over}{}", self.name, if self.is_recorded_from { caveat } else { "" })
    }
}
