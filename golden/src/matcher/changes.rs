//! Which holes take in the difference between two observations.

use std::collections::HashMap;

use serde_json::Value;

use super::judgement::HolePlace;
use super::{Learned, Matcher, Scene};
use crate::{Hole, Pattern};

/// Each hole that matched, with the text that it took.
pub(super) type Fillings = HashMap<HolePlace, (Hole, String)>;

impl Matcher<'_, '_> {
    /// The holes of `pattern` that take another text in `after` than in `before`, in no set order. It learns
    /// nothing.
    pub fn changed_holes(
        pattern: &Pattern,
        before: &Value,
        after: &Value,
        scene: &Scene,
        learned: &Learned,
    ) -> Vec<Hole> {
        let [before, after] = [before, after].map(|observation| {
            let mut learned = learned.clone();
            let mut matcher = Matcher::new(pattern, scene, &mut learned);
            matcher.notes.fillings = Some(Fillings::new());
            matcher.compare(pattern, observation);
            matcher.notes.fillings.unwrap_or_default()
        });
        let changed =
            before.into_iter().filter(|(place, (_, text))| after.get(place).is_some_and(|it| it.1 != *text));
        changed.map(|(_, (hole, _))| hole).collect()
    }
}
