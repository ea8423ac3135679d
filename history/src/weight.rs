//! How much a difference weighs, so that the worst comes first.

use serde::{Deserialize, Serialize};
use yardstick_golden::Aspect;

/// What is known of one difference, or of one cause, beyond its two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weight {
    /// The target answered with a 5xx status where the legacy app did not, or not at all.
    pub is_crash: bool,
    /// How many steps did not run because of it.
    pub steps_stopped: usize,
    /// Its aspect.
    pub aspect: Aspect,
    /// The status that the legacy app gave in its step.
    pub legacy_status: Option<u16>,
}

impl Default for Weight {
    fn default() -> Self {
        Weight::of(Aspect::Data)
    }
}

impl Weight {
    pub(crate) fn of(aspect: Aspect) -> Weight {
        Weight { is_crash: false, steps_stopped: 0, aspect, legacy_status: None }
    }

    /// The weight of a cause that has these differences.
    pub fn total(all: impl IntoIterator<Item = Weight>) -> Weight {
        let join = |a: Weight, b: Weight| {
            let worse = if b.rank() > a.rank() { b } else { a };
            Weight { steps_stopped: a.steps_stopped + b.steps_stopped, ..worse }
        };
        all.into_iter().reduce(join).unwrap_or_default()
    }

    /// The greater, the sooner it should be mended.
    pub fn rank(&self) -> impl Ord + Copy + use<> {
        let of_aspect = match self.aspect {
            Aspect::Security | Aspect::Outcome => 5,
            Aspect::Data => 4,
            Aspect::Controls => 3,
            Aspect::Layout => 2,
            Aspect::Presentation => 1,
            _ => 0,
        };
        (self.is_crash, self.steps_stopped, of_aspect)
    }

    /// `crash`, `blocking`, or else the name of its aspect.
    pub fn severity(&self) -> &'static str {
        if self.is_crash {
            "crash"
        } else if self.steps_stopped > 0 {
            "blocking"
        } else {
            self.aspect.into()
        }
    }
}
