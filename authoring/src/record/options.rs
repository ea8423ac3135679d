//! What a recording is asked for, what it tells on the way, and how it fails.

use strum::{EnumString, VariantNames};
use yardstick_guards::Violation;
use yardstick_runtime::{RunError, TestResult};
use yardstick_suite::Selection;

/// What a recording tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'p> {
    /// A pass begins, for this purpose and over this many tests.
    Pass(&'p str, usize),
    /// The test with this id begins.
    Test(&'p str),
}

/// What to record.
#[derive(Clone, Debug, Default)]
pub struct RecordOptions {
    /// The tests whose goldens are wanted.
    pub selection: Selection,
    /// Leave every store as it is.
    pub no_colour: bool,
    /// Show the browser's window.
    pub headed: bool,
}

/// An experiment that a recording can go without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Experiment {
    /// Running tests a second time on the first instance.
    Repeat,
    /// Letting the clock tick between steps.
    Pause,
    /// Moving the target's clock to another day.
    Clock,
}

/// How to record, beside the [`RecordOptions`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecordPlan {
    /// Leave out the tests that fail or are unstable, and record the others.
    pub keep_going: bool,
    /// The experiments to go without.
    pub skipped: Vec<Experiment>,
    /// How many instances may run at once; 0 counts as 1. It takes a target that is started or reset.
    pub jobs: usize,
    /// Leave out a test as soon as it differs, with no further pass to find out why, and go on past a leak.
    pub(crate) is_impatient: bool,
}

/// Why a recording must not be written.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// There was nothing to run, or nothing to run it on.
    #[error(transparent)]
    Run(#[from] RunError),
    /// In these tests a step did not do what it was asked.
    #[error("some steps failed on the app that is being recorded")]
    Failed(Vec<TestResult>),
    /// No golden matches every pass of these tests.
    #[error("some tests give different results from one fresh instance to the next")]
    Unstable(Vec<TestResult>),
    /// The goldens would break these guards.
    #[error("a guard failed")]
    Guards(Vec<Violation>),
}
