//! What mutation showed of one test, and the score that this comes to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use yardstick_suite::{Location, MutantKind, Test};

/// The percentage of its own mutants that a test must kill to be proven.
const PROVEN_SCORE: f64 = 90.0;

/// Mutants of one step that survived for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Survivor {
    /// What sort of mutants they are.
    #[serde(with = "by_name")]
    pub kind: MutantKind,
    /// The step's number, counted from 1.
    pub step: usize,
    /// How many survived.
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

    /// Where its step is written.
    pub fn at<'t>(&self, test: &'t Test) -> &'t Location {
        test.steps.get(self.step.wrapping_sub(1)).map_or(&test.at, |step| &step.at)
    }
}

/// What became of one test's mutants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// How many were killed, by the name of their kind.
    pub killed: BTreeMap<String, usize>,
    /// The mutants that the test did not notice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub survivors: Vec<Survivor>,
}

/// Counts of mutants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Those that a test noticed.
    pub killed: usize,
    /// Those that no test noticed, without the waived ones.
    pub survived: usize,
    /// Those that survived at a step which waives them.
    pub waived: usize,
}

impl Score {
    /// Counts the mutants of `proofs` whose kind is `wanted`.
    pub fn of<'p>(
        proofs: impl IntoIterator<Item = (&'p Test, &'p Proof)>,
        wanted: impl Fn(MutantKind) -> bool,
    ) -> Score {
        let mut score = Score::default();
        for (test, proof) in proofs {
            let kinds = MutantKind::ALL.into_iter().filter(|kind| wanted(*kind));
            score.killed += kinds.filter_map(|kind| proof.killed.get(kind.name())).sum::<usize>();
            for survivor in proof.survivors.iter().filter(|survivor| wanted(survivor.kind)) {
                match survivor.waiver(test) {
                    Some(_) => score.waived += survivor.count,
                    None => score.survived += survivor.count,
                }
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

/// How many response mutants passed and count for nothing, since the legacy app might have given them itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Excused {
    /// Those that changed only what the legacy app was seen to vary.
    pub varied: usize,
    /// Those that changed a hole of format 1 whose reading allows other values. Such a hole has no basis, so
    /// it may be a guess.
    pub assumed: usize,
}

/// The excused mutants of each test, by its id. A test is missing if its stored results have no such count.
pub type ExcusedByTest = BTreeMap<String, Excused>;
