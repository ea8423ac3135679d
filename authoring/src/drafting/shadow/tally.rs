//! What is known of each operation: its counts, its causes and its noise. None of it grows with the traffic.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yardstick_golden::value::PROSE_KEY;
use yardstick_golden::{Difference, DifferenceKind, MismatchKind, Path, Segment, blurred, shortened};
use yardstick_runtime::{Finding, TestResult, Verdict};
use yardstick_suite::Test;

use super::options::LeftOut;

/// The most causes of one operation, and the most places of noise.
const MAX_CAUSES: usize = 20;
const MAX_NOISE: usize = 50;
/// After so many requests that showed the same, the apps are no longer asked again about a cause or a place of noise.
const PROOFS: u32 = 3;
/// Even so, they are asked again about one differing request in so many.
const SPOT_CHECK: u64 = 20;
/// The most characters of a value that are kept for the report.
const MAX_EXAMPLE: usize = 2000;

/// What is the same for the differences that one change would probably mend.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Symptom {
    /// With `[*]` for any row.
    pub place: String,
    detail: String,
}

fn is_in_prose(difference: &Difference) -> bool {
    difference.path.keys().next() == Some(PROSE_KEY)
}

fn is_about_rows(difference: &Difference) -> bool {
    use MismatchKind::{ExtraRow, MissingRow, Order, RepeatedRow};
    matches!(difference.mismatch().kind, MissingRow | ExtraRow | RepeatedRow | Order)
}

impl Symptom {
    pub fn of(difference: &Difference) -> Symptom {
        let detail = match difference.mismatch().kind {
            MismatchKind::Status => format!("{} {}", difference.expected, difference.actual),
            MismatchKind::MissingRow | MismatchKind::ExtraRow | MismatchKind::RepeatedRow => {
                "rows".to_owned()
            }
            MismatchKind::Value
            | MismatchKind::Symbol
            | MismatchKind::Shape
            | MismatchKind::Time
            | MismatchKind::Lines => String::new(),
            other => format!("{other:?}"),
        };
        Symptom { place: shortened(difference.path.general().to_string(), MAX_EXAMPLE), detail }
    }

    /// What to remember `difference` by if it turns out to be noise. Only another value can be that. In a page it is
    /// one line, which may differ only in its numbers.
    pub fn as_noise(difference: &Difference) -> Option<Symptom> {
        let symptom = Some(Symptom::of(difference)).filter(|it| it.detail.is_empty())?;
        if !is_in_prose(difference) {
            return Some(symptom);
        }
        let [expected, actual] = difference.own_words().map(|words| blurred(&words));
        (expected == actual).then(|| Symptom { detail: shortened(expected, MAX_EXAMPLE), ..symptom })
    }
}

/// Whether `other` says nothing, since the legacy app has the difference `own` with itself.
pub(super) fn is_hidden_by(other: &Difference, own: &Difference) -> bool {
    if is_in_prose(own) {
        return other.path == own.path && other.own_words()[0] == own.own_words()[0];
    }
    let is_of_a_row =
        is_about_rows(own) && matches!(own.path.0.last(), Some(Segment::Index(_) | Segment::Each));
    other.path.0.starts_with(&own.path.0[..own.path.0.len() - usize::from(is_of_a_row)])
}

/// `difference` with nothing that a user of the app wrote or was shown.
fn without_values(mut difference: Difference) -> Difference {
    let is_plain =
        ["status", "kind", "step", "headers.content-type"].contains(&difference.path.to_string().as_str());
    let (mismatch, words) = (difference.mismatch(), difference.own_words());
    let [expected, actual] = words.map(|words| match words.as_str() {
        _ if is_plain => words,
        "" | "nothing" | "null" => words,
        _ => "(hidden)".to_owned(),
    });
    if difference.kind == DifferenceKind::Lines {
        difference.kind = DifferenceKind::Changed;
    }
    // A key may be a person's name or address.
    let is_name = |key: &str| {
        key.chars().all(|c| c.is_ascii_alphabetic() || "_-$()".contains(c) || c.is_ascii_digit())
            && !key.starts_with(char::is_numeric)
    };
    let hidden = |segment| match segment {
        Segment::Key(key) if !is_name(&key) => Segment::Key("(hidden)".to_owned()),
        other => other,
    };
    let path = Path(difference.path.0.into_iter().map(hidden).collect());
    Difference { expected, actual, path, ..difference }.with_mismatch(&mismatch)
}

struct Cause {
    example: Finding,
    requests: u64,
    /// In how many of those it came again when both apps were asked again.
    proofs: u32,
}

pub(super) struct Tally {
    pub test: Rc<Test>,
    pub requests: u64,
    pub differing: u64,
    /// How many requests were sent and could not be compared, by the reason.
    pub left_out: BTreeMap<LeftOut, u64>,
    /// In how many requests each symptom showed once and not again.
    flukes: BTreeMap<Symptom, u32>,
    /// The lists that the legacy app has given in several orders. A short one often comes the same way by luck.
    shuffled: BTreeSet<Symptom>,
    /// How many differed at first sight.
    suspects: u64,
    causes: BTreeMap<Symptom, Cause>,
    has_more_causes: bool,
    /// For each place, in how many requests running the legacy app differed from itself there.
    noise: BTreeMap<Symptom, u32>,
    /// The places at which it ever did.
    pub noisy_places: BTreeSet<String>,
}

impl Tally {
    pub fn new(test: Test) -> Self {
        Tally {
            test: test.into(),
            requests: 0,
            differing: 0,
            left_out: BTreeMap::new(),
            flukes: BTreeMap::new(),
            shuffled: BTreeSet::new(),
            suspects: 0,
            causes: BTreeMap::new(),
            has_more_causes: false,
            noise: BTreeMap::new(),
            noisy_places: BTreeSet::new(),
        }
    }

    /// Notes a `difference` that did not come again. It counts all the same once several requests have had it at a
    /// place where the legacy app never varied.
    pub fn is_no_fluke(&mut self, difference: &Difference) -> bool {
        let symptom = Symptom::of(difference);
        let has_room = self.flukes.len() < MAX_NOISE || self.flukes.contains_key(&symptom);
        if !has_room || self.noisy_places.contains(&symptom.place) {
            return false;
        }
        let count = self.flukes.entry(symptom).or_default();
        *count = count.saturating_add(1);
        *count >= PROOFS
    }

    /// `findings` without the noise, if it is known of each whether it is noise or a cause.
    pub fn sort_out(&mut self, findings: &[Finding]) -> Option<Vec<Finding>> {
        self.suspects += 1;
        let mut kept = Vec::new();
        for finding in findings {
            let cause = self.causes.get(&Symptom::of(&finding.difference));
            let noise = Symptom::as_noise(&finding.difference).and_then(|it| self.noise.get(&it));
            let is_ever_noisy = self.noisy_places.contains(&Symptom::of(&finding.difference).place);
            match (cause, noise) {
                (Some(cause), _) if cause.proofs >= PROOFS && !is_ever_noisy => kept.push(finding.clone()),
                (None, Some(proofs)) if *proofs >= PROOFS => {}
                _ => return None,
            }
        }
        (!self.suspects.is_multiple_of(SPOT_CHECK)).then_some(kept)
    }

    /// Learns from the differences that the legacy app had with itself in one request.
    pub fn learn_noise(&mut self, own: &[Finding]) {
        let varied: BTreeSet<_> =
            own.iter().filter_map(|it| Symptom::as_noise(&it.difference)).take(MAX_NOISE).collect();
        self.noise = varied
            .into_iter()
            .map(|it| (it.clone(), self.noise.get(&it).map_or(1, |proofs| proofs.saturating_add(1))))
            .collect();
        for finding in own {
            if finding.difference.kind == DifferenceKind::Order && self.shuffled.len() < MAX_NOISE {
                let symptom = Symptom::of(&finding.difference);
                self.differing = self
                    .differing
                    .saturating_sub(self.causes.remove(&symptom).map_or(0, |cause| cause.requests));
                self.shuffled.insert(symptom);
            }
            if self.noisy_places.len() < MAX_NOISE {
                self.noisy_places.insert(Symptom::of(&finding.difference).place);
            }
        }
    }

    /// Counts a request that had these `findings`. Gives the places of the causes that are new.
    pub fn count(&mut self, mut findings: Vec<Finding>, is_proven: bool, shows_values: bool) -> Vec<String> {
        findings.retain(|it| !self.shuffled.contains(&Symptom::of(&it.difference)));
        self.requests += 1;
        self.differing += u64::from(!findings.is_empty());
        let (mut new, mut counted) = (Vec::new(), BTreeSet::new());
        for mut example in findings {
            let symptom = Symptom::of(&example.difference);
            if !counted.insert(symptom.clone()) {
                continue;
            } else if let Some(cause) = self.causes.get_mut(&symptom) {
                (cause.requests, cause.proofs) =
                    (cause.requests + 1, cause.proofs.saturating_add(is_proven.into()));
            } else if self.causes.len() == MAX_CAUSES {
                self.has_more_causes = true;
            } else {
                let (mismatch, whole) = (example.difference.mismatch(), example.difference);
                let Difference { expected, actual, .. } = whole.clone();
                let (expected, actual) = (shortened(expected, MAX_EXAMPLE), shortened(actual, MAX_EXAMPLE));
                example.difference = match shows_values {
                    true => Difference { expected, actual, ..whole }.with_mismatch(&mismatch),
                    false => without_values(whole),
                };
                new.push(example.difference.path.general().to_string());
                self.causes.insert(symptom, Cause { example, requests: 1, proofs: is_proven.into() });
            }
        }
        new
    }

    /// The verdict on the operation, with its commonest cause first. There is none if most of its requests could not
    /// be compared.
    pub fn result(&self) -> TestResult {
        let mut result = TestResult::new(&self.test, Verdict::Pass);
        let left_out: u64 = self.left_out.values().sum();
        if !self.causes.is_empty() {
            result.verdict = Verdict::Differs;
        } else if left_out > self.requests {
            let why = self.left_out.iter().max_by_key(|(_, count)| **count).map(|(why, _)| why.to_string());
            let (all, why) = (left_out + self.requests, why.unwrap_or_default());
            result.verdict = Verdict::NoVerdict;
            result.reason = Some(format!(
                "{left_out} of its {all} requests were left out, mostly ones {why}; `--skip` leaves an operation out"
            ));
        }
        let mut causes: Vec<_> = self.causes.values().collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.requests));
        for (cause, step_number) in causes.into_iter().zip(1..) {
            let place = cause.example.difference.path.general();
            result.notes.push(format!("{place} differs in {} of {} requests", cause.requests, self.requests));
            result.findings.push(Finding { step_number, ..cause.example.clone() });
        }
        result
            .notes
            .extend(self.has_more_causes.then(|| format!("it has more than these {MAX_CAUSES} causes")));
        result.at =
            result.findings.first().map_or(yardstick_suite::Location::file("traffic"), |it| it.at.clone());
        result
    }
}
