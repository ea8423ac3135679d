//! What a guard found.

use yardstick_golden::Golden;
use yardstick_suite::{Location, golden_file};

use crate::Leak;

/// One reason why a guard does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Which guard, such as `leak`, `gap` or `weak`.
    pub guard: &'static str,
    /// The file and line to look at.
    pub at: Location,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub cure: String,
}

impl From<Leak> for Violation {
    fn from(leak: Leak) -> Self {
        let found = if leak.found.is_empty() { String::new() } else { format!(" ({})", leak.found) };
        Violation {
            guard: "leak",
            at: leak.at,
            message: format!("{}{found} at {}", leak.kind.name(), leak.place),
            cure: leak.cure,
        }
    }
}

impl Violation {
    /// The violation of a golden that was changed after `record` sealed it.
    pub fn edited(golden: &Golden) -> Option<Violation> {
        golden.edited.then(|| Violation {
            guard: "edited",
            at: Location::file(&golden_file(&golden.test)),
            message: "this golden was changed after it was recorded".to_owned(),
            cure: "restore it from version control, or record the test again on the legacy app".to_owned(),
        })
    }
}
