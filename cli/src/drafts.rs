//! What the commands that write tests say of their files.

use yardstick_authoring::emit::{Outcome, Written};

use crate::output::say;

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
