//! What the commands that write tests say of their files.

use std::path::Path;

use yardstick_authoring::emit::{Outcome, Written};
use yardstick_suite::{GOLDEN_DIR, read_text};

use crate::output::say;

/// The path and the text of the probe that `init` writes.
pub const SAMPLE_PROBE: (&str, &str) = ("probes/first.yaml", include_str!("templates/first.yaml"));

/// Removes the sample probe of the suite at `root`, which has real ones now, unless it was edited or recorded.
pub fn remove_the_sample(root: &Path) {
    let (path, text) = SAMPLE_PROBE;
    let is_recorded = root.join(GOLDEN_DIR).join(path).with_extension("").exists();
    let is_untouched = read_text(&root.join(path)).is_ok_and(|own| own == text) && !is_recorded;
    if is_untouched && std::fs::remove_file(root.join(path)).is_ok() {
        say(&format!("removed    {path}, the sample\n"));
    }
}

/// Says what became of a draft.
pub fn say_written(written: &Written) {
    say(&match &written.outcome {
        Outcome::Created | Outcome::Replaced => format!("wrote      {}\n", written.path),
        Outcome::Unchanged => format!("unchanged  {}\n", written.path),
        Outcome::Kept { draft } => {
            format!("kept       {}, which you edited; the new draft is {draft}\n", written.path)
        }
    });
}
