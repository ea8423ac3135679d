//! Storing what most pages share once, and each golden without it.

use std::collections::{BTreeMap, HashMap};

use yardstick_golden::{Golden, Layout};
use yardstick_suite::{Suite, Test, golden_file};

/// The text of each golden's file and of each layout's, by its path; `None` for a layout that is to be removed.
///
/// Only a recording of every test learns the layouts anew. Any other keeps those that are stored, since the goldens
/// that it leaves alone refer to them, and learns one only for an identity that has none.
pub(super) fn files(suite: &Suite, goldens: &[Golden]) -> Vec<(String, Option<String>)> {
    let tests: HashMap<_, &Test> =
        suite.all_tests().filter(|test| !test.steps.is_empty()).map(|test| (&test.id, test)).collect();
    let is_whole = tests.len() == goldens.len();
    let steps_of =
        |golden: &Golden| tests.get(&golden.test).copied().into_iter().flat_map(Test::frozen_steps);

    let mut pages = BTreeMap::<_, Vec<_>>::new();
    for golden in goldens {
        for (step, frozen) in steps_of(golden).zip(&golden.steps).filter(|(step, _)| step.region().is_none())
        {
            pages.entry(step.layout_name()).or_default().push((frozen.label.as_str(), &frozen.pattern));
        }
    }
    let (stored, file_of) = (suite.layout_files(), |name: &str| golden_file(&Layout::id_of(name)));
    pages.retain(|name, _| is_whole || !stored.contains(&file_of(name)));
    let learned: Vec<_> =
        pages.into_iter().filter_map(|(name, steps)| Layout::learn(&name, steps.into_iter())).collect();

    let mut files: BTreeMap<_, _> =
        stored.into_iter().filter(|_| is_whole).map(|file| (file, None)).collect();
    if let Some(evidence) = goldens.iter().map(|golden| golden.evidence).min() {
        files.extend(
            learned.iter().map(|layout| (file_of(layout.name()), Some(layout.to_golden(evidence).render()))),
        );
    }
    let layouts = if is_whole { learned } else { [learned, suite.layouts()].concat() };
    let without_layouts = |golden: &Golden| {
        let mut stored = golden.clone();
        for (step, frozen) in steps_of(golden).zip(&mut stored.steps) {
            if let Some(layout) = Layout::best_for(&frozen.pattern, &layouts, &step.layout_name()) {
                layout.take_out_of(&mut frozen.pattern);
            }
        }
        (golden_file(&golden.test), Some(stored.render()))
    };
    goldens.iter().map(without_layouts).chain(files).collect()
}
