//! What mutation showed of each test. It is committed, so that only changed tests run again, and so that
//! commands with no target can ask for it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use yardstick_golden::{FORMAT, digest};
use yardstick_inventory::Coverage;
use yardstick_suite::{
    CONFIG_FILE, Location, MutantKind, Suite, SuiteError, Test, golden_file, read_optional, read_text,
};

use crate::{Accepted, Violation};

pub const PROOF_FILE: &str = "guards/mutation.json";
/// The percentage of its own mutants that a test must kill to be proven.
const PROVEN_SCORE: f64 = 90.0;

/// Mutants of one step that survived for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Survivor {
    #[serde(with = "by_name")]
    pub kind: MutantKind,
    /// Counted from 1.
    pub step: usize,
    pub count: usize,
    /// What went unnoticed.
    pub what: String,
    /// What would notice it.
    pub cure: String,
}

mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use yardstick_suite::MutantKind;

    pub fn serialize<S: Serializer>(kind: &MutantKind, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(kind.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<MutantKind, D::Error> {
        MutantKind::named(&String::deserialize(input)?).ok_or_else(|| Error::custom("no kind of mutant"))
    }
}

impl Survivor {
    /// The reason for which `test` waives it, if it does.
    pub fn waiver<'t>(&self, test: &'t Test) -> Option<&'t str> {
        let waivers = &test.steps.get(self.step.checked_sub(1)?)?.waivers;
        waivers.iter().find(|waiver| waiver.covers(self.kind)).map(|waiver| waiver.reason.as_str())
    }

    pub fn at<'t>(&self, test: &'t Test) -> &'t Location {
        test.steps.get(self.step.wrapping_sub(1)).map_or(&test.at, |step| &step.at)
    }
}

/// What became of one test's mutants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// How many were killed, by the name of their kind.
    pub killed: BTreeMap<String, usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<Survivor>,
}

/// Counts of mutants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub killed: usize,
    pub survived: usize,
    pub waived: usize,
}

impl Score {
    /// Of the mutants of `proofs` whose kind is `wanted`.
    pub fn of<'p>(
        proofs: impl IntoIterator<Item = (&'p Test, &'p Proof)>,
        wanted: impl Fn(MutantKind) -> bool,
    ) -> Score {
        let mut score = Score::default();
        for (test, proof) in proofs {
            let kinds = MutantKind::ALL.into_iter().filter(|kind| wanted(*kind));
            score.killed += kinds.filter_map(|kind| proof.killed.get(kind.name())).sum::<usize>();
            for survivor in proof.survivors.iter().filter(|survivor| wanted(survivor.kind)) {
                *if survivor.waiver(test).is_some() { &mut score.waived } else { &mut score.survived } +=
                    survivor.count;
            }
        }
        score
    }

    /// The share that was killed, of those that are not waived. It is rounded down, so 100 means all.
    pub fn percent(self) -> Option<f64> {
        (self.killed * 10_000).checked_div(self.killed + self.survived).map(|share| share as f64 / 100.0)
    }
}

impl Proof {
    /// The part of it that is about these `kinds`.
    pub fn only(&self, kinds: &[MutantKind]) -> Proof {
        let mut part = self.clone();
        part.killed.retain(|name, _| kinds.iter().any(|kind| kind.name() == name));
        part.survivors.retain(|survivor| kinds.contains(&survivor.kind));
        part
    }

    /// Whether `test` kills each live mutant that it does not waive, and nearly all of the others.
    pub fn proves(&self, test: &Test) -> bool {
        Score::of([(test, self)], MutantKind::is_live).survived == 0
            && Score::of([(test, self)], |_| true).percent().is_some_and(|score| score >= PROVEN_SCORE)
    }
}

/// A violation for each live survivor that is not waived, and one for a score below the suite's threshold.
pub fn weak_tests(suite: &Suite, proofs: &[(&Test, &Proof)]) -> Vec<Violation> {
    let mut found = Vec::new();
    for (test, proof) in proofs {
        let counts = |survivor: &&Survivor| survivor.kind.is_live() && survivor.waiver(test).is_none();
        found.extend(proof.survivors.iter().filter(counts).map(|survivor| Violation {
            guard: "weak",
            at: survivor.at(test).clone(),
            message: format!("`{}`: {}", test.id, survivor.what),
            cure: survivor.cure.clone(),
        }));
    }
    let scores = Score::of(proofs.iter().copied(), |_| true).percent().zip(suite.config.mutation.min_score);
    found.extend(scores.filter(|(score, least)| score < least).map(|(score, least)| Violation {
        guard: "score",
        at: Location::file(CONFIG_FILE),
        message: format!("the tests kill {score}% of their mutants, and `min_score` asks for {least}%"),
        cure: "mend the survivors that `yardstick mutate` names, or give their steps `waive: { response: <reason> }`"
            .to_owned(),
    }));
    found
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    /// Of the test as it was judged, and of the results, so that a change to either makes them void.
    digest: String,
    mutants: Proof,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u64,
    tests: BTreeMap<String, Entry>,
}

/// The stored results of one suite.
#[derive(Debug)]
pub struct Proofs<'s> {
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

impl<'s> Proofs<'s> {
    pub fn load(suite: &'s Suite) -> Result<Self, SuiteError> {
        let mut accepted = HashMap::<_, String>::new();
        for pin in Accepted::load(&suite.root)?.pins() {
            *accepted.entry(pin.test.clone()).or_default() += &serde_json::to_string(pin).unwrap_or_default();
        }
        Ok(Proofs { suite, stored: read(suite)?.tests, accepted })
    }

    /// The digest of `proof` and of all that decides the verdict on `test`.
    fn digest(&self, test: &Test, proof: &Proof) -> String {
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
        digest(parts.to_string())[..16].to_owned()
    }

    /// The results of `test`, unless it has changed since.
    pub fn current(&self, test: &Test) -> Option<&Proof> {
        let entry = self.stored.get(&test.id)?;
        (entry.digest == self.digest(test, &entry.mutants)).then_some(&entry.mutants)
    }

    /// Adds `results` to the file as it is on disk now, and drops those of tests that are gone.
    pub fn save(&self, results: &[(&Test, Proof)]) -> std::io::Result<()> {
        let mut tests = read(self.suite).map_err(std::io::Error::other)?.tests;
        let kept = self.suite.all_tests().filter_map(|test| tests.remove_entry(&test.id));
        let new = results.iter().map(|(test, proof)| {
            (test.id.clone(), Entry { digest: self.digest(test, proof), mutants: proof.clone() })
        });
        let file = File { format: FORMAT, tests: kept.chain(new).collect() };
        crate::write_whole(&self.suite.root.join(PROOF_FILE), &(serde_json::to_string_pretty(&file)? + "\n"))
    }

    /// Marks the features whose tests are all proven.
    pub fn mark(&self, coverage: &mut Coverage) {
        if !self.stored.is_empty() {
            let is_proven = |test: &&Test| self.current(test).is_some_and(|proof| proof.proves(test));
            let covering = self.suite.tests.iter().filter(|test| !test.covers.is_empty());
            let proven: std::collections::HashSet<_> =
                covering.filter(is_proven).map(|test| test.id.as_str()).collect();
            coverage.prove(|id| proven.contains(id));
        }
    }

    /// How the suite falls short, if it requires these results.
    pub fn demanded(&self) -> Vec<Violation> {
        if !self.suite.config.mutation.required {
            return vec![];
        }
        let (mut proofs, mut lacking) = (Vec::new(), Vec::new());
        for test in self.suite.all_tests().filter(|test| !test.steps.is_empty()) {
            match self.current(test) {
                Some(proof) => proofs.push((test, proof)),
                None => lacking.push(test),
            }
        }
        let unproven = lacking.first().map(|first| Violation {
            guard: "unproven",
            at: first.at.clone(),
            message: match lacking.len() {
                1 => format!("`{}` has no current mutation results", first.id),
                all => format!("`{}` and {} more have no current mutation results", first.id, all - 1),
            },
            cure: format!("the suite requires them: run `yardstick mutate`, and commit {PROOF_FILE}"),
        });
        unproven.into_iter().chain(weak_tests(self.suite, &proofs)).collect()
    }
}
