//! Changes to the files that guards keep: more differences allowed, or fewer tests held.

use yardstick_history::Matched;
use yardstick_suite::{Location, Suite};

use super::Comparison;
use crate::{ACCEPTED_FILE, RATCHET_FILE};

impl Comparison<'_> {
    pub(super) fn guards(&mut self) {
        // Each entry accepts one difference, so a second like it is new.
        let mut known: Vec<_> = self.old.accepted.differences().collect();
        for acceptance in &self.new.accepted.accepted {
            let new = acceptance.differences.iter().filter(|entry| {
                known.iter().position(|known| known == entry).map(|place| known.swap_remove(place)).is_none()
            });
            self.found.extend(new.map(|entry| {
                (
                    Location::file(ACCEPTED_FILE),
                    format!(
                        "a new accepted difference: {} in `{}` ({})",
                        entry.path, entry.test, acceptance.reason
                    ),
                )
            }));
        }
        let is_known = |definition| self.old.intended.iter().any(|old| old.definition == definition);
        let new = self.new.intended.iter().filter(|entry| !is_known(entry.definition));
        self.found.extend(new.map(|entry| {
            (entry.at.clone(), format!("a new intended difference: {} ({})", entry.definition, entry.reason))
        }));
        let digest = |suite: &Suite, id: &String| {
            suite.all_tests().find(|test| test.id == *id).map(|test| test.digest.clone())
        };
        let is_renamed = |id: &String| {
            digest(self.new.suite, id).is_none()
                && self
                    .new
                    .ratchet
                    .tests
                    .difference(&self.old.ratchet.tests)
                    .any(|new| digest(self.new.suite, new) == digest(self.old.suite, id))
        };
        let dropped = self.old.ratchet.tests.difference(&self.new.ratchet.tests).filter(|id| !is_renamed(id));
        let dropped: Vec<_> = dropped
            .map(|id| {
                (Location::file(RATCHET_FILE), format!("a shrunken ratchet: `{id}` is no longer in it"))
            })
            .collect();
        let is_still_held = |test: &String, step: &str, matched: &Matched| {
            let mut ids = self.new.suite.all_tests().filter(|now| {
                now.id == *test
                    || (digest(self.new.suite, test).is_none()
                        && Some(&now.digest) == digest(self.old.suite, test).as_ref())
            });
            ids.any(|now| {
                self.new.ratchet.tests.contains(&now.id) || self.new.held_steps.holds(&now.id, step, matched)
            })
        };
        let loosened =
            self.old.held_steps.iter().filter(|(test, step, matched)| !is_still_held(test, step, matched));
        self.found.extend(loosened.map(|(test, step, _)| {
            (
                Location::file(RATCHET_FILE),
                format!("a shrunken ratchet: it holds less of `{step}` in `{test}`"),
            )
        }));
        self.found.extend(dropped);
    }
}
