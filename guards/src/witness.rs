//! `absent` must be able to fail: its locator has to have matched somewhere when the suite was recorded.

use std::collections::BTreeSet;

use yardstick_suite::Test;

use crate::Violation;

/// The locators that some golden saw match.
#[derive(Debug, Default)]
pub struct Witnesses(BTreeSet<String>);

impl Witnesses {
    /// Takes in the witnesses of one golden.
    pub fn add<'l>(&mut self, locators: impl IntoIterator<Item = &'l String>) {
        self.0.extend(locators.into_iter().cloned());
    }

    /// A violation for each `absent` step of `tests` that has neither a witness nor a reason.
    pub fn lacking<'t>(&self, tests: impl Iterator<Item = &'t Test>) -> Vec<Violation> {
        let absences = tests
            .flat_map(|test| &test.steps)
            .filter_map(|step| Some((step, step.browser()?.needs_witness()?.to_string())));
        let violation = |(step, locator): (&yardstick_suite::Step, String)| Violation {
            guard: "vacuous",
            at: step.at.clone(),
            message: format!(
                "{locator} matched nothing anywhere in the suite, so this `absent` might never fail"
            ),
            cure: "add a flow that shows it, such as one as another user, or give the step a `reason`"
                .to_owned(),
        };
        absences.filter(|(_, locator)| !self.0.contains(locator)).map(violation).collect()
    }
}
