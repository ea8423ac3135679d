//! Differences that someone has accepted. The golden goes on saying what the legacy app did; an entry
//! here pins what the rewrite does in its place, so that a further change still fails.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yardstick_golden::{DifferenceKind, FORMAT, Learned, Matcher, Pattern, Scene};
use yardstick_runtime::{Finding, Review, TestResult, Verdict};
use yardstick_suite::{Location, Suite, SuiteError, Test, read_optional};

pub const ACCEPTED_FILE: &str = "guards/accepted.json";

/// One difference of one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub test: String,
    /// The step's label, and its number among the steps with that label if it is not the first.
    pub step: String,
    /// With `[*]` for any row.
    pub path: String,
    /// The golden's pattern there; left out where it has nothing.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub legacy: Option<Value>,
    /// The rewrite's pattern there; left out where it has nothing.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub rewrite: Option<Value>,
}

/// Keeps `null` apart from a key that is left out.
fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Pin {
    /// The place of `finding`, with nothing pinned yet. `None` if it is not the kind that can be accepted.
    pub fn place(test: &Test, finding: &Finding) -> Option<Pin> {
        let sides = finding.difference.sides.as_ref()?;
        let earlier =
            test.steps.iter().take(finding.step_number - 1).filter(|step| step.label == finding.step).count();
        Some(Pin {
            test: test.id.clone(),
            step: if earlier == 0 {
                finding.step.clone()
            } else {
                format!("{} ({})", finding.step, earlier + 1)
            },
            path: finding.difference.path.general().to_string(),
            legacy: sides.frozen.clone(),
            rewrite: None,
        })
    }

    pub fn is_at(&self, other: &Pin) -> bool {
        (&self.test, &self.step, &self.path, &self.legacy)
            == (&other.test, &other.step, &other.path, &other.legacy)
    }

    fn holds(&self, seen: Option<&Value>, scene: &Scene) -> bool {
        match (self.rewrite.as_ref().map(Pattern::from_json), seen) {
            (None, None) => true,
            (Some(Ok(pattern)), Some(seen)) => {
                Matcher::judge(&pattern, seen, scene, &mut Learned::default(), &[])
                    .is_ok_and(|judgement| judgement.differences.is_empty())
            }
            _ => false,
        }
    }
}

/// Differences with one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub reason: String,
    pub differences: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    format: u64,
    pub accepted: Vec<Acceptance>,
}

impl Accepted {
    /// The suite's accepted differences; none if it has no such file.
    pub fn load(root: &Path) -> Result<Accepted, SuiteError> {
        let Some(text) = read_optional(root, ACCEPTED_FILE)? else {
            return Ok(Accepted { format: FORMAT, accepted: vec![] });
        };
        let at = |line: usize| Location { line, column: 1, ..Location::file(ACCEPTED_FILE) };
        let line_of =
            |needle: &str| text.lines().position(|line| line.contains(needle)).map_or(0, |line| line + 1);
        let loaded: Accepted = serde_json::from_str(&text).map_err(|error| {
            at(error.line())
                .error(format!("this file cannot be read: {error}"))
                .help("mend it, or restore it from version control")
        })?;
        if loaded.format != FORMAT {
            return Err(
                at(line_of("\"format\"")).error("this file has a format that needs a newer yardstick")
            );
        } else if let Some(blank) =
            loaded.accepted.iter().find(|acceptance| acceptance.reason.trim().is_empty())
        {
            return Err(at(line_of(&format!("\"reason\": \"{}\"", blank.reason)))
                .error("the reason is blank")
                .help("say why the rewrite may differ here"));
        }
        let broken =
            loaded.pins().find_map(|pin| Some((pin, Pattern::from_json(pin.rewrite.as_ref()?).err()?)));
        match broken {
            Some((pin, error)) => Err(at(0)
                .error(format!("the pattern for {} in `{}` cannot be read: {error}", pin.path, pin.test))),
            None => Ok(loaded),
        }
    }

    pub fn pins(&self) -> impl Iterator<Item = &Pin> {
        self.accepted.iter().flat_map(|acceptance| &acceptance.differences)
    }

    /// Accepts `pins` for `reason`, in place of each of `replaced`.
    pub fn add(&mut self, reason: &str, pins: Vec<Pin>, replaced: &[Pin]) {
        self.remove(replaced);
        match self.accepted.iter_mut().find(|acceptance| acceptance.reason == reason) {
            Some(acceptance) => acceptance.differences.extend(pins),
            None => self.accepted.push(Acceptance { reason: reason.to_owned(), differences: pins }),
        }
    }

    /// Removes one entry for each of `pins`.
    pub fn remove(&mut self, pins: &[Pin]) {
        for pin in pins {
            let lists = self.accepted.iter_mut().map(|acceptance| &mut acceptance.differences);
            lists
                .filter_map(|list| Some((list.iter().position(|known| known == pin)?, list)))
                .take(1)
                .for_each(|(place, list)| drop(list.remove(place)));
        }
        self.accepted.retain(|acceptance| !acceptance.differences.is_empty());
    }

    pub fn write(&self, root: &Path) -> std::io::Result<()> {
        crate::write_whole(&root.join(ACCEPTED_FILE), &(serde_json::to_string_pretty(self)? + "\n"))
    }
}

/// Takes the accepted differences out of each result of one run.
#[derive(Debug)]
pub struct Pardons {
    by_test: HashMap<String, Vec<Pin>>,
    /// For each test that ran, the entries that did not apply.
    unused: HashMap<String, Vec<Pin>>,
}

impl Pardons {
    pub fn new(accepted: &Accepted) -> Pardons {
        let mut by_test: HashMap<_, Vec<_>> = HashMap::new();
        accepted.pins().for_each(|pin| by_test.entry(pin.test.clone()).or_default().push(pin.clone()));
        Pardons { by_test, unused: HashMap::new() }
    }

    pub fn apply(&mut self, review: &Review, result: &mut TestResult) {
        let Some(mut unused) = self.by_test.get(&review.test.id).cloned() else { return };
        let before = result.findings.len();
        result.findings.retain(|finding| {
            let (Some(place), Some(sides)) = (Pin::place(review.test, finding), &finding.difference.sides)
            else {
                return true;
            };
            let scene = review.scene(finding.step_number - 1);
            let position =
                unused.iter().position(|pin| pin.is_at(&place) && pin.holds(sides.seen.as_ref(), &scene));
            position.map(|position| unused.remove(position)).is_none()
        });
        result.accepted = before - result.findings.len();
        for finding in &mut result.findings {
            if let Some(pin) =
                Pin::place(review.test, finding).and_then(|place| unused.iter().find(|pin| pin.is_at(&place)))
            {
                finding.difference.expected += &format!(
                    "; or as accepted, {}",
                    pin.rewrite.as_ref().map_or("nothing".to_owned(), Value::to_string)
                );
            }
        }
        if result.verdict == Verdict::Differs && result.findings.is_empty() {
            result.verdict = if result.reason.is_some() { Verdict::NoVerdict } else { Verdict::Pass };
        }
        // A test that stopped early says nothing about the entries for its later steps.
        let is_whole = result.reason.is_none()
            && result.findings.iter().all(|finding| finding.difference.kind != DifferenceKind::Failed);
        self.unused.insert(review.test.id.clone(), if is_whole { unused } else { vec![] });
    }

    /// The entries that no longer apply: their test is gone, or ran and did not differ in that way.
    pub fn stale(mut self, suite: &Suite) -> Vec<Pin> {
        suite.all_tests().for_each(|test| drop(self.by_test.remove(&test.id)));
        let mut stale: Vec<_> =
            self.unused.into_values().chain(self.by_test.into_values()).flatten().collect();
        stale.sort_by(|a, b| a.test.cmp(&b.test));
        stale
    }
}
