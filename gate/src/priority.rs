//! The order in which tests are likeliest to show a broken change soon.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use yardstick_history::LastRun;
use yardstick_inventory::Traffic;
use yardstick_suite::{Layer, Suite, Test};

/// A step in a browser takes about as long as this many requests.
const BROWSER_STEP: usize = 20;

/// The ids of the tests that failed last, and then again and again of the one that reaches most for its cost of what
/// none before it does. Tests that reach nothing new are left out.
pub(crate) fn likeliest_first(suite: &Suite, traffic: &Traffic) -> Vec<String> {
    let last = LastRun::load(suite).unwrap_or_default();
    let mut order: Vec<_> = last.failing().map(|test| test.id.clone()).collect();
    let reach = |test: &Test| {
        let requests = traffic.tests.get(&test.id).into_iter().flat_map(|sent| sent.all());
        requests.flat_map(|(request, answers)| answers.iter().map(move |answer| (request, *answer)))
    };
    let merit = |test: &Test, reached: &BTreeSet<_>| {
        let cost = (1 + test.steps.len()) * if test.layer == Layer::Flow { BROWSER_STEP } else { 1 };
        (reach(test).filter(|it| !reached.contains(it)).count() << 20) / cost
    };
    let mut reached = BTreeSet::new();
    let mut waiting: BinaryHeap<_> = (0..suite.tests.len()).map(|it| (usize::MAX, Reverse(it))).collect();
    // A test's merit only falls, so one that is still ahead when it is worked out anew is the best.
    while let Some((known, Reverse(index))) = waiting.pop() {
        let test = &suite.tests[index];
        match merit(test, &reached) {
            0 => {}
            now if now < known => waiting.push((now, Reverse(index))),
            _ => {
                reached.extend(reach(test));
                order.push(test.id.clone());
            }
        }
    }
    order
}
