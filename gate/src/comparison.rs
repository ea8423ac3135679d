//! The outcome of comparing two live apps. No guard has a say in it, and it is not the suite's last run.

use yardstick_golden::digest;
use yardstick_history::revision;
use yardstick_inventory::Traffic;
use yardstick_reports::{Outcome, ShardLabel, last_run};
use yardstick_runtime::Report;
use yardstick_suite::{CONFIG_FILE, Shard, Test, read_text};

use crate::{Gate, GateError};

/// What the shard of a comparison has for a selection. That of a replay is a digest.
const COMPARISON: &str = "comparison";

pub(crate) fn is_of_a_comparison(label: &ShardLabel) -> bool {
    label.selection.as_deref() == Some(COMPARISON)
}

impl Gate<'_> {
    /// The outcome of a comparison that gave `report`. Reports show `command` as the way to repeat it.
    pub fn comparison(&self, report: Report, command: String) -> Result<Outcome, GateError> {
        let mut outcome = Outcome {
            coverage: self.coverage(&Traffic::load(self.suite)?, &report),
            suite: self.suite_name(),
            is_selection: true,
            report,
            command,
            ..Outcome::default()
        };
        outcome.last = last_run(&outcome, Default::default(), Vec::new());
        Ok(outcome)
    }

    /// What a merge needs to know of one `shard` of a comparison. Each shard adds its finds to the suite, so only the
    /// settings and the tests that it `starts_from` tell one run from another.
    pub fn comparison_label(
        &self,
        shard: Shard,
        starts_from: impl Fn(&Test) -> bool,
    ) -> Result<ShardLabel, GateError> {
        let tests = self.suite.all_tests().filter(|test| test.is_shared() || starts_from(test));
        let mut text = read_text(&self.suite.root.join(CONFIG_FILE)).unwrap_or_default();
        text.extend(tests.map(|test| test.digest.as_str()));
        Ok(ShardLabel {
            shard,
            suite_digest: digest(text),
            selection: Some(COMPARISON.to_owned()),
            rewrite: revision(&self.rewrite)?,
        })
    }
}
