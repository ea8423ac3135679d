//! The values that a replay keeps of the tests that differ, so that `accept` needs no fresh instance.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Difference, Layout, Origin, OriginPart, Pattern, Sides, Symbol, Symbols, digest};
use yardstick_runtime::{Finding, Review, Secrets, StepRun, TestRun};
use yardstick_suite::{Suite, Test};

use crate::stand_ins::StandIns;
use crate::{AcceptedDifference, StoredKind, StoredPath};

/// The most bytes of JSON that [`KeptValues`] holds. A test that does not fit is left out.
pub const KEPT_BYTES: usize = 32 << 20;

/// Infers, for each finding of a test, the entry that would accept it; `None` where there is none.
pub type InferAccepted = fn(&Suite, &Review, &[Finding]) -> Vec<Option<AcceptedDifference>>;

/// What the rewrite gave where it differed, with the symbols and times that give those values their meaning.
/// Every secret in it is replaced by a stand-in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KeptValues {
    /// By the digest of each, so that the tests of one instance share one copy.
    instances: BTreeMap<String, KeptInstance>,
    /// By the test's id.
    tests: BTreeMap<String, KeptTest>,
    /// The ids of the tests that did not fit, or that had changed when their values were needed.
    left_out: BTreeSet<String>,
    /// The size of `instances` and `tests` as JSON.
    bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KeptInstance {
    scheme: String,
    hostname: String,
    /// `None` for the scheme's default.
    port: Option<u16>,
    prefix: String,
    symbols: Vec<(String, Value)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KeptTest {
    /// Its key among the instances.
    instance: String,
    steps: Vec<KeptStep>,
    /// One for each finding; `None` for one that cannot be accepted.
    findings: Vec<Option<KeptFinding>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KeptStep {
    label: String,
    /// `None` if they are those of the step before.
    symbols: Option<Vec<(String, Value)>>,
    seed_window: (i64, i64),
    test_window: (i64, i64),
    tolerance: i64,
    unordered: bool,
    has_messages: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KeptFinding {
    /// The index of its step.
    step: usize,
    kind: StoredKind,
    path: StoredPath,
    /// That path as its entry spells it.
    named_path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::accepted::present")]
    frozen: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::accepted::present")]
    seen: Option<Value>,
    /// A word of each stand-in in `seen`.
    stand_ins: BTreeSet<String>,
}

/// The id under which one difference of the test `layout` is kept. Each comes from another page, with other symbols.
pub(crate) fn layout_key(path: &str, expected: &str, actual: &str) -> String {
    Layout::id_of(&digest(json(&(path, expected, actual)))[..16])
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn symbols(kept: &[(String, Value)]) -> Symbols {
    kept.iter().map(|(name, value)| (Symbol::new(name), value.clone())).collect()
}

impl KeptValues {
    /// Whether no test has differed.
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.left_out.is_empty()
    }

    /// Whether the values of this test are missing, so that it must run again before anything is accepted.
    pub fn lacks(&self, test: &str) -> bool {
        self.left_out.contains(test)
    }

    fn knows(&self, test: &str) -> bool {
        self.tests.contains_key(test) || self.lacks(test)
    }

    /// Keeps the values of `findings`. Of a test that runs several times, the first findings count. `named` gives a
    /// finding's path with its rows named.
    pub fn keep(&mut self, review: &Review, findings: &[Finding], named: &dyn Fn(&Finding) -> String) {
        if review.test.id != Layout::TEST {
            return self.keep_as(review.test.id.clone(), review, findings, named);
        }
        for finding in findings {
            let Difference { path, expected, actual, .. } = &finding.difference;
            self.keep_as(
                layout_key(&path.to_string(), expected, actual),
                review,
                std::slice::from_ref(finding),
                named,
            );
        }
    }

    fn keep_as(
        &mut self,
        id: String,
        review: &Review,
        findings: &[Finding],
        named: &dyn Fn(&Finding) -> String,
    ) {
        if findings.is_empty() || self.knows(&id) {
            return;
        }
        let seen = findings.iter().filter_map(|Finding { difference, .. }| {
            Some((difference.path.keys().next().unwrap_or(""), difference.values()?.seen.as_ref()?))
        });
        let stand_ins = StandIns::new(review, seen);
        let instance = KeptInstance::of(review, &stand_ins);
        let test = KeptTest {
            instance: format!("{:.16}", digest(json(&instance))),
            steps: KeptStep::all_of(review, &stand_ins),
            findings: findings.iter().map(|finding| KeptFinding::of(finding, named, &stand_ins)).collect(),
        };
        self.insert(id, test, &instance);
    }

    /// Takes in what another run or shard kept of the tests that are `wanted`, unless they are here already.
    pub fn absorb(&mut self, other: KeptValues, wanted: impl Fn(&str) -> bool) {
        for (id, test) in other.tests {
            if let Some(instance) = other.instances.get(&test.instance)
                && wanted(&id)
                && !self.knows(&id)
            {
                self.insert(id, test, instance);
            }
        }
        let left_out = other.left_out.into_iter();
        self.left_out.extend(left_out.filter(|id| wanted(id) && !self.tests.contains_key(id)));
    }

    fn insert(&mut self, id: String, test: KeptTest, instance: &KeptInstance) {
        let mut bytes = json(&(&id, &test)).len();
        if !self.instances.contains_key(&test.instance) {
            bytes += json(&(&test.instance, instance)).len();
        }
        if self.bytes.saturating_add(bytes) > KEPT_BYTES {
            self.left_out.insert(id);
            return;
        }
        self.bytes += bytes;
        self.instances.entry(test.instance.clone()).or_insert_with(|| instance.clone());
        self.tests.insert(id, test);
    }

    /// Uses the values up. Gives, by the id of each test, the entry that would accept each of its findings.
    pub(crate) fn infer(
        &mut self,
        suite: &Suite,
        infer: InferAccepted,
    ) -> BTreeMap<String, Vec<Option<AcceptedDifference>>> {
        let KeptValues { instances, tests, left_out, .. } = std::mem::take(self);
        self.left_out = left_out;
        let by_id: BTreeMap<_, _> = suite.all_tests().map(|test| (&test.id, test)).collect();
        let (mut entries, layout) = (BTreeMap::new(), suite.layout_test());
        for (id, kept) in tests {
            let test =
                if id.starts_with(&Layout::id_of("")) { layout.as_ref() } else { by_id.get(&id).copied() };
            match (test, instances.get(&kept.instance)) {
                (Some(test), Some(instance)) if kept.has_the_steps_of(test) => {
                    entries.insert(id, kept.infer(suite, test, instance, infer));
                }
                _ => drop(self.left_out.insert(id)),
            }
        }
        entries
    }
}

impl KeptInstance {
    fn of(review: &Review, stand_ins: &StandIns) -> Self {
        let part = |part| review.origin.get(part);
        let has_port = part(OriginPart::Host) != part(OriginPart::Hostname);
        KeptInstance {
            scheme: part(OriginPart::Root).split(':').next().unwrap_or_default().to_owned(),
            hostname: part(OriginPart::Hostname).to_owned(),
            port: if has_port { part(OriginPart::Port).parse().ok() } else { None },
            prefix: part(OriginPart::Prefix).to_owned(),
            symbols: stand_ins.symbols(review.global),
        }
    }
}

impl KeptTest {
    fn has_the_steps_of(&self, test: &Test) -> bool {
        self.steps.len() <= test.steps.len()
            && self.steps.iter().zip(&test.steps).all(|(kept, step)| kept.label == step.label)
    }

    fn infer(
        &self,
        suite: &Suite,
        test: &Test,
        instance: &KeptInstance,
        infer: InferAccepted,
    ) -> Vec<Option<AcceptedDifference>> {
        let review = Review {
            test,
            run: &KeptStep::restore_all(&self.steps),
            origin: &Origin::new(&instance.scheme, &instance.hostname, instance.port, &instance.prefix),
            global: &symbols(&instance.symbols),
            secrets: &Secrets::default(),
        };
        let restore = |kept: &Option<KeptFinding>| kept.as_ref()?.restore(&test.steps[..self.steps.len()]);
        let findings: Vec<_> = self.findings.iter().map(restore).collect();
        let mut entries =
            infer(suite, &review, &Vec::from_iter(findings.iter().flatten().cloned())).into_iter();
        let entry = |(kept, finding): (&Option<KeptFinding>, &Option<Finding>)| {
            let (kept, _) = kept.as_ref().zip(finding.as_ref())?;
            // A pattern that spells out a stand-in would have had to spell out the secret.
            let entry = entries.next()?.filter(|entry| !kept.has_stand_in_within(&json(&entry.rewrite)))?;
            Some(AcceptedDifference { path: kept.named_path.clone().unwrap_or(entry.path), ..entry })
        };
        self.findings.iter().zip(&findings).map(entry).collect()
    }
}

impl KeptStep {
    fn all_of(review: &Review, stand_ins: &StandIns) -> Vec<KeptStep> {
        let (mut steps, mut previous) = (Vec::new(), None);
        for (step, run) in review.test.steps.iter().zip(&review.run.steps) {
            let Timeline { seed, now, tolerance } = run.timeline;
            let has_new_symbols = previous.replace(&run.symbols) != Some(&run.symbols);
            steps.push(KeptStep {
                label: step.label.clone(),
                symbols: has_new_symbols.then(|| stand_ins.symbols(&run.symbols)),
                seed_window: (seed.start, seed.end),
                test_window: (now.start, now.end),
                tolerance,
                unordered: run.unordered,
                has_messages: run.has_messages,
            });
        }
        steps
    }

    fn restore_all(steps: &[KeptStep]) -> TestRun {
        let window = |(start, end)| Window { start, end };
        let (mut run, mut current) = (TestRun::default(), Arc::default());
        for kept in steps {
            if let Some(changed) = &kept.symbols {
                current = Arc::new(symbols(changed));
            }
            let mut step = StepRun::default();
            step.symbols = Arc::clone(&current);
            step.timeline = Timeline {
                seed: window(kept.seed_window),
                now: window(kept.test_window),
                tolerance: kept.tolerance,
            };
            step.unordered = kept.unordered;
            step.has_messages = kept.has_messages;
            run.steps.push(step);
        }
        run
    }
}

impl KeptFinding {
    fn of(finding: &Finding, named: &dyn Fn(&Finding) -> String, stand_ins: &StandIns) -> Option<Self> {
        let sides = finding.difference.values()?;
        let masked = sides.seen.as_ref().map(|seen| stand_ins.mask(seen));
        // What stands where a secret stood is one too, whatever it is called.
        let frozen =
            sides.frozen.as_ref().filter(|it| it.is_string()).and_then(|it| Pattern::from_json(it).ok());
        let was_secret =
            frozen.is_some_and(|frozen| frozen.symbols().iter().any(|symbol| symbol.is_sealed()));
        let is_text = sides
            .seen
            .as_ref()
            .and_then(Value::as_str)
            .is_some_and(|text| text.contains(char::is_alphanumeric));
        if (was_secret && is_text) || masked.as_ref().is_some_and(|masked| masked.holds_secret) {
            return None;
        }
        let (seen, stand_ins) = masked.map(|masked| (masked.value, masked.stand_ins)).unzip();
        Some(KeptFinding {
            step: finding.step_number - 1,
            kind: (&finding.difference.kind).into(),
            path: (&finding.difference.path).into(),
            named_path: Some(named(finding)),
            frozen: sides.frozen.clone(),
            seen,
            stand_ins: stand_ins.unwrap_or_default(),
        })
    }

    fn restore(&self, steps: &[yardstick_suite::Step]) -> Option<Finding> {
        let mut difference =
            Difference::in_words((&self.path).into(), self.kind.get()?, String::new(), String::new());
        difference.sides = Some(Box::new(Sides { frozen: self.frozen.clone(), seen: self.seen.clone() }));
        Some(Finding::new(self.step, steps.get(self.step)?, difference))
    }

    fn has_stand_in_within(&self, text: &str) -> bool {
        self.stand_ins.iter().any(|stand_in| text.contains(stand_in))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_does_not_fit_is_left_out_and_a_smaller_one_is_still_kept() {
        let instance = KeptInstance {
            scheme: "http".into(),
            hostname: "localhost".into(),
            port: None,
            prefix: String::new(),
            symbols: vec![],
        };
        let test =
            |findings| KeptTest { instance: "one".into(), steps: vec![], findings: vec![None; findings] };
        let mut kept = KeptValues { bytes: KEPT_BYTES - 1000, ..KeptValues::default() };
        kept.insert("large".into(), test(1000), &instance);
        kept.insert("small".into(), test(1), &instance);
        assert!(kept.lacks("large") && !kept.lacks("small") && kept.bytes <= KEPT_BYTES);
        assert_eq!(Vec::from_iter(kept.tests.keys()), ["small"]);
    }
}
