//! Which times of a test are one time, and which replace another.
//!
//! A row's `created_at` is the same on every read, and its `updated_at` moves on an edit and only then. Within
//! one second the two look alike, so a tie needs a pass in which the clock ticked after the time first showed.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};

use yardstick_golden::time::{Tie, Time, instant_of};
use yardstick_golden::{Path, Pattern, Reading, Symbol};

use super::context::Facts;
use super::namer::{ByPass, by_pass};
use super::sample::Seen;

/// The latest value of one field of one row.
#[derive(Debug)]
struct Version {
    tie: Tie,
    values: ByPass,
    step: usize,
    /// The passes in which the clock ticked after that step.
    ticked: Vec<usize>,
    /// The step that first showed it since a write, which may have set it again without anyone seeing.
    shown_since_write: usize,
}

/// A tick that would make a tie: whether a write lies in between, the step to follow, and its topic.
type Wish = (bool, usize, String);

#[derive(Debug, Default)]
pub(super) struct Ties {
    /// By row, key and format.
    versions: HashMap<(String, String, String), Version>,
    named: usize,
    /// The names that two steps share, or that one time follows and the other takes.
    used: HashSet<Symbol>,
    wishes: BTreeSet<Wish>,
}

impl Ties {
    /// Ties `time`, which `row` has under `key`, to what earlier steps showed there.
    pub fn tie(&mut self, row: &str, key: &str, time: &mut Time, values: &Seen<&str>, facts: &Facts) {
        let place = (row.to_owned(), key.to_owned(), time.format.as_str().to_owned());
        let mut after = None;
        if let Some(old) = self.versions.get_mut(&place) {
            let write = facts.latest_write.as_ref().filter(|(step, _)| *step > old.shown_since_write);
            if old.shown_since_write < facts.index {
                let topic = format!("{key} {}", write.map_or(&facts.resource, |(_, operation)| operation));
                self.wishes.insert((write.is_some(), old.shown_since_write, topic));
            }
            if write.is_some() {
                old.shown_since_write = facts.index;
            }
            let (across_ticks, all) = old.compare(values);
            let is_shown = old.step < facts.index && !across_ticks.is_empty();
            if all.iter().all(|order| order.is_eq()) {
                if is_shown {
                    self.used.insert(old.tie.name.clone());
                    time.set_tie(Some(old.tie.clone()));
                }
                return;
            } else if is_shown && across_ticks.iter().all(|it| it.is_gt()) && all.iter().all(|it| it.is_ge())
            {
                after = Some(old.tie.name.clone());
            }
        }
        self.named += 1;
        let tie = Tie::new(Symbol::generated(key, self.named, false), after);
        self.used.extend(tie.after.iter().flat_map(|after| [after.clone(), tie.name.clone()]));
        time.set_tie(Some(tie.clone()));
        let ticked =
            values.all().filter(|(sample, _)| sample.ticked).map(|(sample, _)| sample.pass).collect();
        let (values, step) = (by_pass(values), facts.index);
        self.versions.insert(place, Version { tie, values, step, ticked, shown_since_write: step });
    }

    /// Frees the times in `patterns` that nothing is tied to, numbers the others from 1, and gives the wishes.
    pub fn finish<'p>(self, patterns: impl Iterator<Item = &'p mut Pattern>) -> BTreeSet<Wish> {
        let mut names = HashMap::<Symbol, Symbol>::new();
        let mut rename = |name: &Symbol| {
            let number = 1 + names.keys().filter(|other| other.kind() == name.kind()).count();
            names.entry(name.clone()).or_insert_with(|| Symbol::generated(name.kind(), number, false)).clone()
        };
        for pattern in patterns.filter(|_| self.named > 0) {
            pattern.walk_mut(&mut Path::default(), &mut |_, leaf| {
                leaf.edit_own_holes(|_, hole| {
                    if let [Reading::Time(time)] = &mut hole.readings[..] {
                        let tie = time.tie().filter(|tie| self.used.contains(&tie.name));
                        time.set_tie(
                            tie.map(|tie| Tie::new(rename(&tie.name), tie.after.as_ref().map(&mut rename))),
                        );
                    }
                });
            });
        }
        self.wishes
    }
}

impl Version {
    /// How `values` stand to this version: in the passes that ticked after it, and in all that have both.
    fn compare(&self, values: &Seen<&str>) -> (Vec<Ordering>, Vec<Ordering>) {
        let (mut across_ticks, mut all) = (Vec::new(), Vec::new());
        for (sample, new) in values.all() {
            let Some((_, old)) = self.values.iter().find(|(pass, _)| *pass == sample.pass) else { continue };
            let order = if old == new {
                Ordering::Equal
            } else {
                instant_of(new).cmp(&instant_of(old)).then(Ordering::Less)
            };
            all.push(order);
            if self.ticked.contains(&sample.pass) {
                across_ticks.push(order);
            }
        }
        (across_ticks, all)
    }
}
