//! Differences that have one cause, so that one wrong date format is one finding.

use std::collections::{BTreeSet, HashMap, HashSet};

use yardstick_golden::{Difference, DifferenceKind, Segment};
use yardstick_runtime::{Finding, Report, TestResult};

use crate::terminal::counted;

/// One difference in one test.
#[derive(Clone, Copy, Debug)]
pub struct Place<'r> {
    pub test: &'r TestResult,
    pub finding: &'r Finding,
}

/// Differences that one change would probably mend.
#[derive(Debug)]
pub struct Cause<'r> {
    /// At least one, in the order of the run.
    pub places: Vec<Place<'r>>,
    /// What differs only because a status does.
    consequences: Vec<&'r Finding>,
}

impl<'r> Cause<'r> {
    pub fn example(&self) -> Place<'r> {
        self.places[0]
    }

    pub fn tests(&self) -> Vec<&'r TestResult> {
        let mut seen = HashSet::new();
        self.places.iter().map(|place| place.test).filter(|test| seen.insert(&test.id)).collect()
    }

    /// A short name that stays the same from one run to the next.
    pub fn key(&self) -> String {
        yardstick_golden::digest(signature(self.example().finding))[..6].to_owned()
    }

    /// Its paths, with `[*]` for any row.
    pub fn paths(&self) -> Vec<String> {
        let paths = self.places.iter().map(|place| place.finding.difference.path.general().to_string());
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &'r Finding> {
        self.places.iter().map(|place| place.finding).chain(self.consequences.iter().copied())
    }

    /// "12 differences in 3 tests".
    pub fn extent(&self) -> String {
        format!("{} in {}", counted(self.places.len(), "difference"), counted(self.tests().len(), "test"))
    }

    /// What is wrong, in a few words.
    pub fn title(&self) -> String {
        let Finding { step, difference, .. } = self.example().finding;
        let (path, Difference { expected, actual, .. }) = (difference.path.general(), difference);
        match difference.kind {
            _ if is_status(difference) => format!("{step} answers {actual}, not {expected}"),
            DifferenceKind::Failed => format!("{step} fails"),
            DifferenceKind::Missing if is_row(difference) => format!("A row of {path} is missing"),
            DifferenceKind::Extra | DifferenceKind::Twin if is_row(difference) => {
                format!("A row of {path} is extra")
            }
            DifferenceKind::Missing => format!("{path} is missing"),
            DifferenceKind::Extra | DifferenceKind::Twin => format!("{path} is not expected"),
            DifferenceKind::Order => format!("{path} is in another order"),
            DifferenceKind::Lines => format!("{step} reads differently"),
            _ if is_respelled_time(difference) => "Times are written in another way".to_owned(),
            _ if is_foreign_host(difference) => "Links point to another host".to_owned(),
            _ if sort(expected).is_some_and(|sort_of| Some(sort_of) != sort(actual)) => {
                format!("{path} has another type")
            }
            DifferenceKind::Changed => format!("{path} has another value"),
        }
    }
}

fn is_status(difference: &Difference) -> bool {
    difference.kind != DifferenceKind::Failed
        && matches!(difference.path.0.as_slice(), [Segment::Key(key)] if key == "status")
}

fn is_row(difference: &Difference) -> bool {
    matches!(difference.path.0.last(), Some(Segment::Index(_) | Segment::Each))
}

fn is_respelled_time(difference: &Difference) -> bool {
    [", which is the right time", ", which is now in "].iter().any(|words| difference.actual.contains(words))
}

fn is_foreign_host(difference: &Difference) -> bool {
    difference.actual.ends_with(", which points to another host")
}

/// The JSON type that `text` shows, unless it is a meaning in words.
fn sort(text: &str) -> Option<&'static str> {
    match text.chars().next()? {
        '"' => Some("string"),
        '[' => Some("array"),
        '{' => Some("object"),
        '-' | '0'..='9' if !text.contains(" random ") => Some("number"),
        _ if text == "null" => Some("null"),
        _ if text == "true" || text == "false" => Some("boolean"),
        _ => None,
    }
}

/// `text` without its numbers and the names of its symbols.
fn blurred(text: &str) -> String {
    let (mut blurred, mut in_name) = (String::new(), false);
    for c in text.chars() {
        in_name = (in_name && (c.is_alphanumeric() || c == '_'))
            || (c == ':' && blurred.ends_with(char::is_alphabetic));
        match c {
            _ if in_name => {}
            '0'..='9' if blurred.ends_with('0') => {}
            '0'..='9' => blurred.push('0'),
            _ => blurred.push(c),
        }
    }
    blurred
}

/// Equal for findings with one cause. Where that is in doubt they stay apart, since a group shows only one.
fn signature(finding: &Finding) -> String {
    let Finding { step, difference, .. } = finding;
    let Difference { kind, expected, actual, .. } = difference;
    let path = difference.path.general();
    let field = match path.0.last() {
        Some(Segment::Key(key)) => key.clone(),
        _ => format!("{} {path}", blurred(step)),
    };
    let parts = match kind {
        _ if is_status(difference) => [blurred(step), expected.clone(), actual.clone()],
        DifferenceKind::Failed => [blurred(step), blurred(expected), blurred(actual)],
        DifferenceKind::Missing | DifferenceKind::Extra if is_row(difference) => {
            [field, blurred(expected), blurred(actual)]
        }
        DifferenceKind::Missing | DifferenceKind::Extra | DifferenceKind::Twin | DifferenceKind::Order => {
            [field, String::new(), String::new()]
        }
        _ if is_respelled_time(difference) => {
            let format = expected.split_once(", ").map_or("", |(_, format)| format);
            let value = actual.split(", which").next().unwrap_or("");
            ["a time".to_owned(), blurred(format), blurred(value)]
        }
        _ if is_foreign_host(difference) => ["a host".to_owned(), String::new(), String::new()],
        _ => match (sort(expected), sort(actual)) {
            (Some(was), Some(is)) if was != is => [field, was.to_owned(), is.to_owned()],
            (Some(_), _) => [field, expected.clone(), actual.clone()],
            (None, _) => [field, blurred(expected), blurred(actual)],
        },
    };
    format!("{kind:?} {parts:?}")
}

/// So many rows that one list lacks, or has too many, have one cause.
const MANY_ROWS: usize = 5;

/// Equal for the rows that are missing from one list, or for those that are extra in it.
fn list_of(Finding { step, difference, .. }: &Finding) -> Option<String> {
    let Difference { kind, path, .. } = difference;
    (matches!(kind, DifferenceKind::Missing | DifferenceKind::Extra) && is_row(difference))
        .then(|| format!("rows {kind:?} {} {}", blurred(step), path.general()))
}

/// The causes of all of `report`'s differences, the most widespread first.
pub fn causes(report: &Report) -> Vec<Cause<'_>> {
    let (mut causes, mut known) = (Vec::<Cause>::new(), HashMap::new());
    for test in &report.tests {
        for step in test.findings.chunk_by(|a, b| a.step_number == b.step_number) {
            // With another status the body is another thing altogether.
            let (own, consequences) =
                step.split_at(if is_status(&step[0].difference) { 1 } else { step.len() });
            let mut rows = HashMap::<_, usize>::new();
            own.iter().filter_map(list_of).for_each(|list| *rows.entry(list).or_default() += 1);
            for finding in own {
                let whole = list_of(finding).filter(|list| rows[list] > MANY_ROWS);
                let index = *known.entry(whole.unwrap_or_else(|| signature(finding))).or_insert(causes.len());
                if index == causes.len() {
                    causes.push(Cause { places: vec![], consequences: vec![] });
                }
                causes[index].places.push(Place { test, finding });
                causes[index].consequences.extend(consequences);
            }
        }
    }
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.places.len()));
    causes
}
