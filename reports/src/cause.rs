//! Differences that have one cause, so that one wrong date format is one finding.

use std::collections::{BTreeSet, HashMap, HashSet};

use yardstick_golden::{Difference, Mismatch, MismatchKind, blurred};
use yardstick_history::Weight;
use yardstick_runtime::{Finding, Report, TestResult};

use crate::Outcome;
use crate::released::{group_key, mismatch_if_only_quoted};
use crate::terminal::counted;

/// One difference in one test.
#[derive(Clone, Copy, Debug)]
pub struct Place<'r> {
    /// The test.
    pub test: &'r TestResult,
    /// The difference, with its step.
    pub finding: &'r Finding,
}

/// Differences that one change would probably mend.
#[derive(Debug)]
pub struct Cause<'r> {
    /// At least one, in the order of the run.
    pub places: Vec<Place<'r>>,
    /// What differs only because a status does.
    consequences: Vec<&'r Finding>,
    /// The mismatch of its example.
    mismatch: Mismatch,
    /// It is many rows that one list lacks, or has too many.
    is_many_rows: bool,
}

impl<'r> Cause<'r> {
    /// The first of its places, which reports show for all.
    pub fn example(&self) -> Place<'r> {
        self.places[0]
    }

    /// The tests that it shows in, each once.
    pub fn tests(&self) -> Vec<&'r TestResult> {
        let mut seen = HashSet::new();
        self.places.iter().map(|place| place.test).filter(|test| seen.insert(&test.id)).collect()
    }

    /// A short name that stays the same from one run to the next.
    pub fn key(&self) -> String {
        group_key(self.example().finding)
    }

    /// Its paths, with `[*]` for any row.
    pub fn paths(&self) -> Vec<String> {
        let paths = self.places.iter().map(|place| place.finding.difference.path.general().to_string());
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Its findings and their consequences.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &'r Finding> {
        self.places.iter().map(|place| place.finding).chain(self.consequences.iter().copied())
    }

    /// Its findings and their consequences, each with the key by which `accept` names it, and that group's title.
    pub(crate) fn keyed_findings(&self) -> impl Iterator<Item = (&'r Finding, (String, String))> {
        // A stored key must name the same differences as ever, even where a cause joins two such groups.
        let own = self.places.iter().map(|Place { finding, .. }| {
            (*finding, (if self.is_many_rows { self.key() } else { group_key(finding) }, self.title()))
        });
        // A status is accepted apart from its body.
        own.chain(self.consequences.iter().map(|it| (*it, (group_key(it), title(it, &mismatch_of(it))))))
    }

    /// "12 differences in 3 tests".
    pub fn extent(&self) -> String {
        format!("{} in {}", counted(self.places.len(), "difference"), counted(self.tests().len(), "test"))
    }

    /// What is wrong, in a few words.
    pub fn title(&self) -> String {
        title(self.example().finding, &self.mismatch)
    }
}

fn title(Finding { step, difference, .. }: &Finding, mismatch: &Mismatch) -> String {
    let (path, Difference { expected, actual, .. }) = (difference.path.general(), difference);
    match mismatch.kind {
        MismatchKind::Status => format!("{step} answers {actual}, not {expected}"),
        MismatchKind::Failure => format!("{step} fails"),
        MismatchKind::MissingRow => format!("A row of {path} is missing"),
        MismatchKind::ExtraRow | MismatchKind::RepeatedRow => format!("A row of {path} is extra"),
        MismatchKind::MissingKey => format!("{path} is missing"),
        MismatchKind::ExtraKey => format!("{path} is not expected"),
        MismatchKind::Order => format!("{path} is in another order"),
        MismatchKind::Lines => format!("{step} reads differently"),
        MismatchKind::TimeFormat { .. } => "Times are written in another way".to_owned(),
        MismatchKind::ForeignHost => "Links point to another host".to_owned(),
        MismatchKind::Type(_) if mismatch.literal.is_some() => format!("{path} has another type"),
        _ => format!("{path} has another value"),
    }
}

fn mismatch_of(Finding { difference, .. }: &Finding) -> Mismatch {
    mismatch_if_only_quoted(difference).unwrap_or_else(|| difference.mismatch())
}

/// More rows than this that one list lacks, or has too many, have one cause.
const MANY_ROWS: usize = 5;

/// Equal for the rows that are missing from one list, or for those that are extra in it.
fn list_of(finding: &Finding, mismatch: &Mismatch) -> Option<String> {
    let (kind, path) = (&mismatch.kind, &finding.difference.path);
    matches!(kind, MismatchKind::MissingRow | MismatchKind::ExtraRow)
        .then(|| format!("{kind:?} {} {}", blurred(&finding.step), path.general()))
}

impl Outcome {
    pub(crate) fn weight(&self, test: &TestResult, finding: &Finding) -> Weight {
        self.last.weight(&test.id, finding.at.line, &finding.difference.path.to_string())
    }

    /// The causes of its differences, the gravest first, and of those alike the most widespread.
    pub(crate) fn causes(&self) -> Vec<(Cause<'_>, Weight)> {
        let weigh =
            |cause: &Cause| Weight::total(cause.places.iter().map(|it| self.weight(it.test, it.finding)));
        let mut all: Vec<_> = causes(&self.report).into_iter().map(|it| (weigh(&it), it)).collect();
        all.sort_by_key(|(weight, _)| std::cmp::Reverse(weight.rank()));
        all.into_iter().map(|(weight, cause)| (cause, weight)).collect()
    }
}

/// The causes of all of `report`'s differences, the most widespread first.
pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let (mut causes, mut known) = (Vec::<Cause>::new(), HashMap::new());
    for test in &report.tests {
        for step in test.findings.chunk_by(|a, b| a.step_number == b.step_number) {
            // With another status the body is another thing altogether.
            let has_other_status = mismatch_of(&step[0]).kind == MismatchKind::Status;
            let (own, consequences) = step.split_at(if has_other_status { 1 } else { step.len() });
            let own: Vec<_> = own.iter().map(|finding| (finding, mismatch_of(finding))).collect();
            let mut rows = HashMap::<_, usize>::new();
            for list in own.iter().filter_map(|(finding, mismatch)| list_of(finding, mismatch)) {
                *rows.entry(list).or_default() += 1;
            }
            for (finding, mismatch) in own {
                let list = list_of(finding, &mismatch).filter(|list| rows[list] > MANY_ROWS);
                let is_many_rows = list.is_some();
                let signature =
                    list.unwrap_or_else(|| mismatch.signature(&finding.step, &finding.difference));
                let index = *known.entry(signature).or_insert(causes.len());
                if index == causes.len() {
                    causes.push(Cause { places: vec![], consequences: vec![], mismatch, is_many_rows });
                }
                causes[index].places.push(Place { test, finding });
                causes[index].consequences.extend(consequences);
            }
        }
    }
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.places.len()));
    causes
}
