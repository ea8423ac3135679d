//! What is known around the step that is inferred.

use std::collections::HashMap;

use yardstick_golden::time::Zone;
use yardstick_golden::{Evidence, Path, RuleKind, Symbol};
use yardstick_vocabulary::Vocabulary;

use super::sending::Sending;
use super::survey::Survey;

/// What the suite says about one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Its number in its test, from 0.
    pub index: usize,
    /// What it is about, such as the last word of its path.
    pub resource: String,
    pub writes: bool,
    /// The latest step of its test that wrote, this one included: its number and its operation.
    pub latest_write: Option<(usize, String)>,
    /// Its rows are messages, or come from a query with no `ORDER BY`.
    pub is_unordered: bool,
    pub has_messages: bool,
    /// A browser shows it, and that has a clock of its own.
    pub in_browser: bool,
    pub in_seed: bool,
    /// The suite has a seed with steps, which may have made a time.
    pub has_seed: bool,
    pub seed_writes: bool,
    /// Some step of the suite writes, so not all that the app shows was there before.
    pub suite_writes: bool,
    /// Other people write to the instance, so its ids keep step with no count and with no other table's.
    pub is_shared: bool,
    /// The test has changed nothing so far, and others have run before it.
    pub may_see_earlier_tests: bool,
    /// There is one sample, and no experiment can follow, as for a value that is being accepted.
    pub is_all_there_is: bool,
    /// Symbols whose rows were deleted before something else was made, which may have got their ids.
    pub reusable: Vec<Symbol>,
}

/// All that inference reads, beside the samples.
pub(crate) struct Context<'c> {
    pub facts: &'c Facts,
    pub level: Evidence,
    pub survey: &'c Survey,
    /// What the seed and this test sent.
    pub sending: &'c Sending,
    pub vocabulary: &'c Vocabulary,
    pub zone: &'c Zone,
    /// The places that a rule decides.
    pub rules: HashMap<Path, &'c RuleKind>,
}

impl Context<'_> {
    /// Whether there were several fresh instances.
    pub(super) fn is_calibrated(&self) -> bool {
        self.level > Evidence::OneInstance
    }

    pub(super) fn is_coloured(&self) -> bool {
        self.level == Evidence::ColouredIds
    }

    /// Whether a constant may yet be one instance's own. On a service that the suite only reads, it is data.
    pub(super) fn may_be_instances_own(&self) -> bool {
        !self.is_calibrated() && self.facts.suite_writes
    }

    /// What a rule asks for at `path`, or at a place above it.
    pub(super) fn rule_at(&self, path: &Path) -> Option<&RuleKind> {
        if self.rules.is_empty() {
            return None;
        }
        (0..=path.0.len()).rev().find_map(|length| self.rules.get(&Path(path.0[..length].to_vec())).copied())
    }
}
