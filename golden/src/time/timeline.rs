//! When the parts of a run happened.

/// A stretch of time, in milliseconds since 1970, both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// Its first millisecond.
    pub start: i64,
    /// Its last millisecond.
    pub end: i64,
}

impl Window {
    /// How far apart two windows are; 0 if they overlap.
    pub fn gap(self, other: Window) -> i64 {
        self.start.saturating_sub(other.end).max(other.start.saturating_sub(self.end)).max(0)
    }
}

/// When the parts of a run happened, by the target's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timeline {
    /// From the start of the seed to its end.
    pub seed: Window,
    /// From the start of this test to the end of this step.
    pub now: Window,
    /// How far outside its window a time may lie, in milliseconds.
    pub tolerance: i64,
}

/// The part of a run that made a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    /// This test.
    Now,
    /// The seed.
    Seed,
    /// The seed or any test so far.
    Run,
    /// The instance's installation: any time this century, up to the seed.
    Before,
}

impl Anchor {
    pub(crate) const ALL: [Anchor; 4] = [Anchor::Now, Anchor::Seed, Anchor::Run, Anchor::Before];

    /// Its name as a moment.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Anchor::Now => "now",
            Anchor::Seed => "seed",
            Anchor::Run => "run",
            Anchor::Before => "before",
        }
    }

    /// The name of its day.
    pub(crate) fn day_name(self) -> &'static str {
        match self {
            Anchor::Now => "test day",
            Anchor::Seed => "seed day",
            Anchor::Run => "today",
            Anchor::Before => "before day",
        }
    }

    pub(crate) fn parse(name: &str) -> Option<Anchor> {
        Anchor::ALL.into_iter().find(|anchor| anchor.name() == name)
    }

    /// When this part of the run happened.
    pub fn window(self, timeline: &Timeline) -> Window {
        match self {
            Anchor::Now => timeline.now,
            Anchor::Seed => timeline.seed,
            Anchor::Run => Window { start: timeline.seed.start, end: timeline.now.end },
            Anchor::Before => Window { start: 1_000_000_000_000, end: timeline.seed.start },
        }
    }
}
