//! The reasons for a golden's holes, in words. A golden keeps only their bases, so these lie in the suite's
//! output folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use yardstick_golden::Path;
use yardstick_suite::{OUTPUT_DIR, Suite, golden_file};

/// By [`place`].
pub(super) type Reasons = BTreeMap<String, BTreeSet<String>>;

/// Names the leaves at `path`, in any row, of the step with this `label`.
pub(super) fn place(label: &str, path: &Path) -> String {
    format!("{label} {}", path.general())
}

fn file(suite: &Suite, test: &str) -> PathBuf {
    suite.root.join(OUTPUT_DIR).join("reasons").join(golden_file(test))
}

pub(super) fn save(suite: &Suite, test: &str, reasons: &Reasons) -> std::io::Result<()> {
    let file = file(suite, test);
    file.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(file, serde_json::to_vec(reasons)?)
}

/// Empty where there are none, as in a fresh checkout.
pub(super) fn load(suite: &Suite, test: &str) -> Reasons {
    let bytes = std::fs::read(file(suite, test)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}
