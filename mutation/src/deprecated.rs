//! The old names of items that were renamed.

use yardstick_guards::{Accepted, Proofs};
use yardstick_history::Mutated;
use yardstick_runtime::{RunError, Target};
use yardstick_suite::Suite;

use crate::{MutateOptions, Progress, try_mutants};

/// [`try_mutants`], without the counts of excused mutants.
#[deprecated(note = "use `try_mutants`")]
pub async fn mutate<'s>(
    suite: &'s Suite,
    target: Target<'s>,
    proofs: &Proofs<'s>,
    accepted: Accepted,
    options: &'s MutateOptions,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Mutated<'s>, RunError> {
    Ok(try_mutants(suite, target, proofs, accepted, options, on_progress).await?.0)
}
