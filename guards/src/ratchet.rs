//! The tests that have passed before, and so must go on passing.

use std::collections::BTreeSet;
use std::path::Path;

use yardstick_golden::FORMAT;
use yardstick_history::RunDetails;
use yardstick_runtime::{Report, Verdict};
use yardstick_suite::{Location, Node, Suite, SuiteError, parse_yaml, read_optional, read_text};

use crate::{HeldSteps, Violation};

/// Where the ratchet is stored, from the suite's folder.
pub const RATCHET_FILE: &str = "guards/ratchet.yaml";

/// The content of [`RATCHET_FILE`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ratchet {
    /// The ids of the tests that have passed.
    pub tests: BTreeSet<String>,
}

/// How a run stands against the ratchet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RatchetStanding {
    /// How many of the ratchet's tests ran and still pass.
    pub held: usize,
    /// The tests that passed before, and now differ or are blocked.
    pub broken: Vec<String>,
    /// The tests that pass without a retry, and are not in the ratchet yet.
    pub newly_green: Vec<String>,
    /// The newly green tests were added to the ratchet.
    pub is_updated: bool,
}

/// The ratchet's file, with its keys and its format checked; `None` if the suite at `root` has none.
pub(crate) fn read_ratchet(root: &Path) -> Result<Option<Node>, SuiteError> {
    let Some(text) = read_optional(root, RATCHET_FILE)? else { return Ok(None) };
    let node = parse_yaml(RATCHET_FILE, &text)?;
    if node.fields("the ratchet", &["format", "passing", "partly"])?.required("format")?.count()? as u64
        != FORMAT
    {
        return Err(node.error("this ratchet has a format that needs a newer yardstick"));
    }
    Ok(Some(node))
}

impl Ratchet {
    /// Reads the ratchet of the suite at `root`; `None` if it has none.
    pub fn load(root: &Path) -> Result<Option<Ratchet>, SuiteError> {
        let Some(node) = read_ratchet(root)? else { return Ok(None) };
        let ids =
            node.get("passing").map_or(Ok(&[][..]), Node::list)?.iter().map(|id| {
                id.str().map(str::to_owned).map_err(|error| error.help("put the test's id in quotes"))
            });
        Ok(Some(Ratchet { tests: ids.collect::<Result<_, _>>()? }))
    }

    /// Compares the verdicts of `report` with the ratchet.
    pub fn standing(&self, report: &Report) -> RatchetStanding {
        let mut standing = RatchetStanding::default();
        for test in &report.tests {
            match (self.tests.contains(&test.id), test.verdict) {
                (true, Verdict::Pass) => standing.held += 1,
                (true, Verdict::Differs | Verdict::Blocked) => standing.broken.push(test.id.clone()),
                (false, Verdict::Pass) if !test.flaky => standing.newly_green.push(test.id.clone()),
                _ => {}
            }
        }
        standing
    }

    /// A violation for each of its tests that the suite no longer has: removing a test does not pass it.
    pub fn vanished(&self, suite: &Suite) -> Vec<Violation> {
        let schema = suite.config.stores.values().any(|store| store.compare_schema).then_some("schema");
        let layout = (!suite.layout_files().is_empty()).then_some(yardstick_golden::Layout::TEST);
        let ids: BTreeSet<_> =
            suite.all_tests().map(|test| test.id.as_str()).chain(schema).chain(layout).collect();
        let violation = |id: &String| Violation {
            guard: "ratchet",
            at: Location::file(RATCHET_FILE),
            message: format!("`{id}` passed before, and the suite no longer has it"),
            cure: "restore the test; if it was renamed, rename it in this file too".to_owned(),
        };
        self.tests.iter().filter(|id| !ids.contains(id.as_str())).map(violation).collect()
    }

    /// Adds `tests` to the suite's ratchet as it is on disk now, and starts one if there is none.
    pub fn add(root: &Path, tests: &[String]) -> std::io::Result<()> {
        Ratchet::advance(root, tests, &RunDetails::default())
    }

    /// Like [`add`](Self::add), and also holds what matches in the other tests of a run with these `details`.
    pub fn advance(root: &Path, tests: &[String], details: &RunDetails) -> std::io::Result<()> {
        let mut ratchet = Ratchet::load(root).map_err(std::io::Error::other)?.unwrap_or_default();
        ratchet.tests.extend(tests.iter().cloned());
        let mut steps = HeldSteps::load(root).map_err(std::io::Error::other)?;
        for (test, progress) in details.progress.iter().filter(|(test, _)| !details.unsteady.contains(*test))
        {
            steps.add(test, progress);
        }
        let partly = steps.render(|test| ratchet.tests.contains(test));
        let lines: String = ratchet
            .tests
            .iter()
            .map(|id| format!("  - {}\n", serde_json::Value::from(id.as_str())))
            .collect();
        let text = format!(
            "# Tests that have passed, and must go on passing. `yardstick replay --ratchet --update` adds to them.\nformat: {FORMAT}\npassing:\n{lines}{partly}"
        );
        let path = root.join(RATCHET_FILE);
        if read_text(&path).is_ok_and(|old| old == text) {
            Ok(())
        } else {
            yardstick_history::write_whole(&path, &text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{ONE, TWO, report, suite};

    fn holding(id: &str) -> Ratchet {
        Ratchet { tests: [id.to_owned()].into() }
    }

    #[test]
    fn a_listed_test_is_broken_by_a_difference_or_a_block_but_not_by_a_missing_verdict() {
        let (_folder, suite) = suite();
        let broken = |verdict| holding(ONE).standing(&report(&suite, &[verdict, Verdict::Differs])).broken;
        assert_eq!([broken(Verdict::Differs), broken(Verdict::Blocked)], [[ONE]; 2]);
        assert!(broken(Verdict::NoVerdict).is_empty() && broken(Verdict::Pass).is_empty());
    }

    #[test]
    fn a_pass_on_a_retry_is_not_newly_green() {
        let (_folder, suite) = suite();
        let mut report = report(&suite, &[Verdict::Pass; 2]);
        assert_eq!(holding(ONE).standing(&report).newly_green, [TWO]);
        report.tests[1].flaky = true;
        assert_eq!(holding(ONE).standing(&report), RatchetStanding { held: 1, ..Default::default() });
    }

    #[test]
    fn adding_keeps_the_listed_tests_and_one_that_the_suite_lacks_is_a_violation() {
        let (_folder, suite) = suite();
        Ratchet::add(&suite.root, &["gone: \"#1\"".to_owned()]).unwrap();
        Ratchet::add(&suite.root, &[ONE.to_owned()]).unwrap();
        let ratchet = Ratchet::load(&suite.root).unwrap().unwrap();
        let vanished = ratchet.vanished(&suite);
        assert_eq!((ratchet.tests.len(), vanished.len()), (2, 1));
        assert!(vanished[0].message.contains("gone: \"#1\""));
    }
}
