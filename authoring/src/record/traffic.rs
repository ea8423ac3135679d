//! What a recording adds to the traffic that coverage is counted from.

use yardstick_guards::TrafficReader;
use yardstick_inventory::{TableUse, Traffic};
use yardstick_suite::Suite;

use super::recording::Recording;

impl Recording {
    /// `earlier`, with the recorded tests' part renewed. Only a recording that `is_whole` can show that a
    /// table is no longer changed.
    pub fn traffic(&self, suite: &Suite, mut earlier: Traffic, is_whole: bool) -> Traffic {
        let mut reader = TrafficReader::of(suite);
        self.runs.values().for_each(|run| reader.survey(run));
        let recorded: std::collections::HashSet<_> = self.goldens.iter().map(|golden| &golden.test).collect();
        for test in suite.all_tests().filter(|test| recorded.contains(&test.id)) {
            if let Some(run) = self.runs.get(&test.id) {
                earlier.learn(&test.id, reader.read(test, run));
            }
        }
        for (name, store) in &self.stores {
            let before = earlier.tables.remove(name).filter(|_| !is_whole).unwrap_or_default();
            let used = |table: &String| {
                let is_changed =
                    store.changed.contains(table) || before.get(table) == Some(&TableUse::Changed);
                (table.clone(), if is_changed { TableUse::Changed } else { TableUse::Unchanged })
            };
            earlier.tables.insert(name.clone(), store.schema.tables.keys().map(used).collect());
        }
        earlier
    }
}
