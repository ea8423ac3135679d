//! Items that newer ones replace.

use yardstick_suite::Suite;

use crate::{Event, Observer, ReplayOptions, Report, Review, Reviewer, RunError, Target, TestResult};

/// Replays the selected tests, with closures in place of an observer and a reviewer.
#[deprecated(note = "use `replay_suite`, or the `yardstick-gate` crate")]
pub async fn replay(
    suite: &Suite,
    target: &mut Target<'_>,
    options: &ReplayOptions,
    on_event: &mut dyn FnMut(Event),
    review: &mut dyn FnMut(&Review, &mut TestResult),
) -> Result<Report, RunError> {
    struct Closure<F>(F);
    impl<F: FnMut(Event)> Observer for Closure<F> {
        async fn observe(&mut self, event: Event<'_>) {
            self.0(event);
        }
    }
    impl<F: FnMut(&Review, &mut TestResult)> Reviewer for Closure<F> {
        fn review(&mut self, review: &Review, result: &mut TestResult) {
            self.0(review, result);
        }
    }
    crate::replay_suite(
        suite,
        target,
        options,
        &Default::default(),
        &mut Closure(on_event),
        &mut Closure(review),
    )
    .await
}
