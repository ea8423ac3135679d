//! Telling which differences are one and the same, whatever values and steps led to them.

use yardstick_golden::value::PROSE_KEY;
use yardstick_golden::{JsonType, MismatchKind, blurred, digest};
use yardstick_runtime::{Finding, TestResult, TestRun};

use crate::drafting::trying::sequence::{Link, Sequence};

/// How many hex digits of a cause's digest its file's name has.
const KEY_LENGTH: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    /// Empty for what a rewrite does throughout, as with a header.
    operation: String,
    /// The place and the kind of the difference. For a status, the one that the rewrite gives.
    symptom: String,
    /// For a status, what the request tried. It tells one unchecked field from another.
    topic: String,
}

impl Cause {
    fn of(link: &Link, finding: &Finding) -> Cause {
        let (difference, mismatch) = (&finding.difference, finding.difference.mismatch());
        let (path, operation, topic) = (difference.path.general(), link.operation.clone(), String::new());
        match mismatch.kind {
            MismatchKind::Status => Cause {
                symptom: format!("status {}", difference.actual),
                topic: link.departure.as_ref().map(|it| it.topic.clone()).unwrap_or_default(),
                operation,
            },
            MismatchKind::Failure => Cause { symptom: "failure".to_owned(), operation, topic },
            _ if !is_in_the_body(finding) => {
                Cause { symptom: path.to_string(), operation: String::new(), topic }
            }
            MismatchKind::MissingKey | MismatchKind::ExtraKey if field_of(finding).is_some() => {
                Cause { symptom: mismatch.signature("", difference), operation: String::new(), topic }
            }
            MismatchKind::TimeFormat { .. } | MismatchKind::ForeignHost => {
                Cause { symptom: mismatch.signature("", difference), operation: String::new(), topic }
            }
            // A row with another value is one that is missing and one that is extra.
            MismatchKind::MissingRow | MismatchKind::ExtraRow | MismatchKind::RepeatedRow => {
                Cause { symptom: format!("{path} rows"), operation, topic }
            }
            _ => Cause { symptom: path.to_string(), operation, topic },
        }
    }

    /// Whether a probe for this cause says all about `other`. A status that the plain request gets needs no twist.
    pub fn covers(&self, other: &Cause) -> bool {
        (&self.operation, &self.symptom) == (&other.operation, &other.symptom)
            && (self.topic.is_empty() || self.topic == other.topic)
    }

    /// A short name that is the same in every run.
    pub fn key(&self) -> String {
        digest(format!("{}\n{}\n{}", self.operation, self.symptom, self.topic))[..KEY_LENGTH].to_owned()
    }
}

/// Whether a write whose reply has `finding` may have stored something else on each side.
fn parts_the_sides(finding: &Finding) -> bool {
    match finding.difference.mismatch().kind {
        MismatchKind::Status | MismatchKind::Failure => true,
        MismatchKind::Value | MismatchKind::Symbol | MismatchKind::Time => is_in_the_body(finding),
        MismatchKind::Type(JsonType::Null) => is_in_the_body(finding),
        _ => false,
    }
}

/// The name of the field in a body that `finding` is about.
fn field_of(finding: &Finding) -> Option<&str> {
    let path = &finding.difference.path;
    path.keys().next().filter(|_| is_in_the_body(finding) && path.keys().count() > 1)
}

fn is_in_the_body(finding: &Finding) -> bool {
    finding.difference.path.keys().last() == Some("body")
}

/// What is the same for one change to a part that several pages share. `None` unless `finding` is in a page of `run`.
/// Unlike a cause, it may hold values of one instance.
pub(super) fn look_of(finding: &Finding, run: &TestRun) -> Option<String> {
    let seen = run.steps.get(finding.step_number - 1)?.observation.as_deref()?;
    let difference = &finding.difference;
    (seen["body"].get(PROSE_KEY).is_some() && is_in_the_body(finding))
        .then(|| format!("{} {:?}", difference.path.general(), difference.own_words().map(|it| blurred(&it))))
}

/// The causes in `result`, each with its finding. What follows from an earlier one is left out: the body
/// behind another status, a field that a write has shown already, and all steps after a write that went another way.
pub(super) fn causes<'r>(sequence: &Sequence, result: &'r TestResult) -> Vec<(&'r Finding, Cause)> {
    let (mut causes, mut fields) = (Vec::new(), Vec::new());
    for findings in result.findings.chunk_by(|a, b| a.step_number == b.step_number) {
        let Some(link) = sequence.links.get(findings[0].step_number - 1) else { break };
        let status = findings.iter().find(|it| it.difference.mismatch().kind == MismatchKind::Status);
        let own = status.map_or(findings, std::slice::from_ref);
        let is_new = |finding: &&Finding| field_of(finding).is_none_or(|field| !fields.contains(&field));
        causes.extend(own.iter().filter(is_new).map(|finding| (finding, Cause::of(link, finding))));
        fields.extend(own.iter().filter(|_| link.is_write).filter_map(field_of));
        if link.is_write && own.iter().any(parts_the_sides) {
            break;
        }
    }
    causes
}
