//! The file of mutation results. It is committed, so that only changed tests run again, and so that
//! commands with no target can read it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use yardstick_golden::{FORMAT, digest};
use yardstick_suite::{Location, Suite, SuiteError, Test, golden_file, read_optional, read_text};

use crate::{AcceptedDifference, Excused, Proof};

/// Where mutation results are stored, from the suite's folder.
pub const PROOF_FILE: &str = "guards/mutation.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    /// Of the test as it was judged, and of the results, so that a change to either makes them void.
    digest: String,
    mutants: Proof,
    /// The first release did not count these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    excused: Option<Excused>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u64,
    tests: BTreeMap<String, Entry>,
}

/// The stored results of one suite.
#[derive(Debug)]
pub struct MutationResults<'s> {
    suite: &'s Suite,
    stored: BTreeMap<String, Entry>,
    /// Each test's accepted differences, as text.
    accepted: HashMap<String, String>,
}

fn read(suite: &Suite) -> Result<File, SuiteError> {
    let Some(text) = read_optional(&suite.root, PROOF_FILE)? else { return Ok(File::default()) };
    let at = |line| Location { line, column: 1, ..Location::file(PROOF_FILE) };
    match serde_json::from_str::<File>(&text) {
        Ok(file) if file.format == FORMAT => Ok(file),
        Ok(_) => Err(at(0).error("this file has a format that needs a newer yardstick")),
        Err(error) => Err(at(error.line())
            .error(format!("this file cannot be read: {error}"))
            .help("restore it from version control, or delete it and run `yardstick mutate`")),
    }
}

impl<'s> MutationResults<'s> {
    /// Reads the suite's results. A test's results hold only under the same accepted `differences`.
    pub fn load<'a>(
        suite: &'s Suite,
        differences: impl Iterator<Item = &'a AcceptedDifference>,
    ) -> Result<Self, SuiteError> {
        let mut accepted = HashMap::<_, String>::new();
        for entry in differences {
            *accepted.entry(entry.test.clone()).or_default() +=
                &serde_json::to_string(entry).unwrap_or_default();
        }
        Ok(MutationResults { suite, stored: read(suite)?.tests, accepted })
    }

    /// The digest of the results and of all that decides the verdict on `test`.
    fn digest(&self, test: &Test, proof: &Proof, excused: Option<Excused>) -> String {
        let golden = read_text(&self.suite.root.join(golden_file(&test.id))).unwrap_or_default();
        let rules = |step| self.suite.rules_of(step).map(ToString::to_string).collect::<Vec<_>>();
        let parts = serde_json::json!([
            test.digest,
            digest(golden),
            test.steps.iter().map(rules).collect::<Vec<_>>(),
            self.accepted.get(&test.id),
            self.suite.config.tolerance.as_millis() as u64,
            proof,
        ]);
        let excused = excused.map(|it| serde_json::json!(it).to_string()).unwrap_or_default();
        digest(parts.to_string() + &excused)[..16].to_owned()
    }

    /// The results of `test`, unless it has changed since.
    pub fn current(&self, test: &Test) -> Option<&Proof> {
        self.entry(test).map(|entry| &entry.mutants)
    }

    /// How many mutants the current results of `test` excused, if they say.
    pub fn excused(&self, test: &Test) -> Option<Excused> {
        self.entry(test)?.excused
    }

    fn entry(&self, test: &Test) -> Option<&Entry> {
        self.stored
            .get(&test.id)
            .filter(|entry| entry.digest == self.digest(test, &entry.mutants, entry.excused))
    }

    /// Adds `results` to the file as it is on disk now, and drops those of tests that are gone.
    pub fn save(&self, results: &[(&Test, Proof, Option<Excused>)]) -> std::io::Result<()> {
        let mut tests = read(self.suite).map_err(std::io::Error::other)?.tests;
        let kept = self.suite.all_tests().filter_map(|test| tests.remove_entry(&test.id));
        let new = results.iter().map(|(test, proof, excused)| {
            let digest = self.digest(test, proof, *excused);
            (test.id.clone(), Entry { digest, mutants: proof.clone(), excused: *excused })
        });
        let file = File { format: FORMAT, tests: kept.chain(new).collect() };
        crate::write_whole(&self.suite.root.join(PROOF_FILE), &(serde_json::to_string_pretty(&file)? + "\n"))
    }

    /// Whether no test has results.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }
}
