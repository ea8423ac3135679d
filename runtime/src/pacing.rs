//! The waits that a golden's times need, so that a quick run can tell them apart.

use std::collections::BTreeSet;

use yardstick_golden::time::Anchor;
use yardstick_golden::{Golden, Hole, Pattern, Reading};
use yardstick_suite::Test;

/// The steps of `test` before which the target's clock must tick.
pub(crate) fn ticks(test: &Test, golden: &Golden) -> BTreeSet<usize> {
    let after = golden.ticks();
    let frozen = test.steps.iter().enumerate().filter(|(_, step)| step.is_frozen()).enumerate();
    frozen.filter(|(number, _)| after.contains(number)).map(|(_, (index, _))| index + 1).collect()
}

/// Whether a time of the seed could pass for one of the test, unless the seed lies some seconds back.
pub(crate) fn needs_distance_from_the_seed(golden: &Golden) -> bool {
    let has = |pattern: &Pattern, test: &dyn Fn(&Hole) -> bool| {
        pattern.any(&mut |it| it.own_holes().into_iter().any(test))
    };
    let is_at =
        |hole: &Hole, anchor| matches!(hole.definite(), Some(Reading::Time(time)) if time.anchor == anchor);
    golden.steps.iter().map(|step| &step.pattern).any(|pattern| {
        // A golden of format 1 waits only where one step shows both.
        has(pattern, &|hole| is_at(hole, Anchor::Seed) && hole.basis().is_some())
            || (has(pattern, &|hole| is_at(hole, Anchor::Seed))
                && has(pattern, &|hole| is_at(hole, Anchor::Now)))
    })
}
