//! The differences that fail nothing, each once for the whole run.

use std::collections::BTreeMap;

use yardstick_runtime::{Note, Report, TestResult};

use crate::terminal::{counted, printable};

/// What the run noted at one place.
pub(crate) struct Noted<'r> {
    /// As the first of its tests saw it.
    pub note: Note,
    pub tests: Vec<&'r TestResult>,
}

impl Noted<'_> {
    /// "in 3 tests".
    pub fn extent(&self) -> String {
        format!("in {}", counted(self.tests.len(), "test"))
    }

    /// Its place, its change and its extent, on one line.
    pub fn line(&self) -> String {
        printable(&format!("{}: {} ({})", self.note.place, self.note.change, self.extent()))
    }
}

/// The notes of `report` by aspect, the most widespread first.
pub(crate) fn noted(report: &Report) -> Vec<Noted<'_>> {
    let mut by_place = BTreeMap::new();
    for test in &report.tests {
        for note in test.noted() {
            let key = (note.aspect, note.place.clone());
            by_place.entry(key).or_insert(Noted { note, tests: Vec::new() }).tests.push(test);
        }
    }
    let mut all: Vec<_> = by_place.into_values().collect();
    all.sort_by_key(|noted| (noted.note.aspect, std::cmp::Reverse(noted.tests.len())));
    all
}
