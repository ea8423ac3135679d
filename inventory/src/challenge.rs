//! The ways in which a test can try an operation beyond its happy path.

use std::collections::{BTreeMap, BTreeSet};

use strum::{Display, EnumIter, EnumString, IntoEnumIterator};
use yardstick_suite::Suite;

use crate::{Coverage, Entry, Kind, Router};

/// A kind of attempt. A step makes one when its name begins with the kind and a colon, as in
/// `who: GET /tasks/{} as a stranger`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumIter, EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Challenge {
    /// By another caller, or by nobody.
    Who,
    /// On a thing that is somebody else's.
    Whose,
    /// Without the proof that the user meant it.
    Forgery,
    /// With values that are missing, too large or of the wrong sort.
    Values,
    /// With text that must stay text.
    Text,
    /// Among rows that it must leave out, sort or page.
    Rows,
    /// Twice, or after its thing was closed or removed.
    State,
}

/// Which challenges a suite makes of each item that it covers.
#[derive(Clone, Debug, Default)]
pub struct Challenges(BTreeMap<(&'static str, String), BTreeSet<Challenge>>);

impl Challenges {
    /// Reads them from the names of the suite's steps. A feature has those of its tests. An operation or a journey
    /// has those of the steps whose names go on with it.
    pub fn of(suite: &Suite, coverage: &Coverage) -> Self {
        let mut made = Challenges::default();
        for section in &coverage.sections {
            let is_feature = section.kind == Kind::Feature;
            let router =
                Router::new(section.entries.iter().filter(|_| !is_feature).map(|it| it.item.id.as_str()));
            for (test, step) in
                suite.tests.iter().flat_map(|test| test.steps.iter().map(move |step| (test, step)))
            {
                let Some(challenge) = Challenge::of_step(&step.label) else { continue };
                let operation = step.label.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" ");
                let routed = router.find(&operation).map(|index| &section.entries[index].item.id);
                for id in test.covers.iter().filter(|_| is_feature).map(|(id, _)| id).chain(routed) {
                    made.0.entry((section.kind.noun(), id.clone())).or_default().insert(challenge);
                }
            }
        }
        made
    }

    /// Whether the suite makes none at all.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that are made of `entry`, which is of this `kind`.
    pub fn made_of(&self, kind: Kind, entry: &Entry) -> impl Iterator<Item = Challenge> {
        self.0.get(&(kind.noun(), entry.item.id.clone())).into_iter().flatten().copied()
    }
}

impl Challenge {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    /// The name for a step that tries `operation` in this `manner`.
    pub fn step_name(self, operation: &str, manner: &str) -> String {
        format!("{self}: {operation} {manner}")
    }

    /// The challenge that the step with this `name` makes.
    pub fn of_step(name: &str) -> Option<Self> {
        name.split_once(": ")?.0.parse().ok()
    }
}
