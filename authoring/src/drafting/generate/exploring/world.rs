//! The things that the explorer has made or found, each with the steps that give it.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_vocabulary::{singular, words};

use super::labels::{Copies, label, labels_in, relabelled};
use crate::drafting::trying::call::{Call, kind, person};

#[derive(Clone, Debug, Default)]
pub(super) struct Thing {
    pub label: String,
    /// The steps that make it, or the read that finds it.
    pub calls: Vec<Call>,
    /// The symbol for its id.
    pub symbol: Option<String>,
    /// The operation that made it. A thing that was only found has none.
    pub maker: Option<String>,
    /// Things of one sort are removed in the same way.
    pub sort: String,
    /// Sending its steps again under another label gives another such thing.
    pub can_be_copied: bool,
    /// It only ties other things together, as a membership does.
    pub is_relation: bool,
    /// It was made with a name and a password.
    pub is_user: bool,
    /// The tables in which its making added rows.
    pub tables: Vec<String>,
}

impl Thing {
    pub fn kind(&self) -> Option<&str> {
        self.symbol.as_deref().map(kind)
    }
}

/// Who sends the last of `calls`.
fn person_in(calls: &[Call]) -> Option<&str> {
    Some(person(calls.last()?.actor()))
}

/// Steps that remove a thing.
#[derive(Clone, Debug)]
pub(super) struct Remover {
    /// The label of the thing that they were seen to remove.
    pub label: String,
    pub calls: Vec<Call>,
    /// Their words say that they delete, and do not only put aside.
    pub deletes: bool,
}

#[derive(Debug, Default)]
pub(super) struct World {
    /// In the order in which they came to be.
    pub things: Vec<Thing>,
    /// The things are there for every test, as the seed. Otherwise each test makes those that it needs.
    pub is_seed: bool,
    /// By sort.
    removers: BTreeMap<String, Vec<Remover>>,
    /// By kind, the table whose rows are such things.
    tables: BTreeMap<String, String>,
    /// The sorts of thing that do not go when their parent does.
    pub lingering: BTreeSet<String>,
    labels: usize,
}

impl World {
    /// A label that nothing has yet.
    pub fn new_label(&mut self) -> String {
        self.labels += 1;
        label(self.labels)
    }

    /// The kind for a row of `table` that is called a `noun`. Where another table's rows are called that too, it has
    /// its table's words, as `task_link` does. An id that is sent for the wrong table may hit any row there.
    pub fn kind_for(&mut self, noun: String, table: Option<&str>) -> String {
        let Some(table) = table else { return noun };
        if self.tables.entry(noun.clone()).or_insert_with(|| table.to_owned()) == table {
            return noun;
        }
        let own: Vec<_> = words(table)
            .iter()
            .filter(|word| *word != "has")
            .map(|it| singular(it))
            .filter(|it| *it != noun)
            .collect();
        format!("{}_{noun}", if own.is_empty() { "plain".to_owned() } else { own.join("_") })
    }

    pub fn thing(&self, label: &str) -> Option<&Thing> {
        self.things.iter().find(|thing| thing.label == label)
    }

    /// The things with these `labels` and all that those need, the earliest first.
    pub fn lineage(&self, mut labels: BTreeSet<String>) -> Vec<&Thing> {
        let mut things = Vec::new();
        for thing in self.things.iter().rev() {
            if labels.contains(&thing.label) {
                labels.extend(labels_in(&thing.calls));
                things.push(thing);
            }
        }
        things.reverse();
        things
    }

    /// The latest thing that `calls` name and of which a test can have its own copy.
    pub fn subject<'c>(&self, calls: impl IntoIterator<Item = &'c Call>) -> Option<&Thing> {
        let labels = labels_in(calls);
        self.things.iter().rfind(|thing| thing.can_be_copied && labels.contains(&thing.label))
    }

    /// The thing that `calls` name, if they name just one.
    pub fn only_thing<'c>(&self, calls: impl IntoIterator<Item = &'c Call>) -> Option<&Thing> {
        let mut things = labels_in(calls).into_iter().filter_map(|label| self.thing(&label));
        things.next().filter(|_| things.next().is_none())
    }

    /// The other things that were made and are of the sort of `thing`.
    pub fn siblings(&self, thing: &Thing) -> impl Iterator<Item = &Thing> {
        let is_alike =
            |it: &&Thing| it.sort == thing.sort && it.kind() == thing.kind() && it.symbol.is_some();
        self.things.iter().filter(|it| it.maker.is_some() && it.label != thing.label).filter(is_alike)
    }

    /// The things that were made and hang on `parent`, the earliest first.
    pub fn contents<'w>(&'w self, parent: &'w Thing) -> impl Iterator<Item = &'w Thing> {
        let hangs =
            |it: &&Thing| self.lineage([it.label.clone()].into()).iter().any(|it| it.label == parent.label);
        self.things.iter().filter(|it| it.maker.is_some() && it.label != parent.label).filter(hangs)
    }

    /// Of `thing` and its siblings, the one on which most others hang.
    pub fn fullest<'w>(&'w self, thing: &'w Thing) -> &'w Thing {
        self.siblings(thing).chain([thing]).max_by_key(|it| self.contents(it).count()).unwrap_or(thing)
    }

    /// `labels`, with those of the relations among their things, but for any that `operation` makes.
    pub fn with_relations(&self, mut labels: BTreeSet<String>, operation: &str) -> BTreeSet<String> {
        let there: BTreeSet<_> =
            self.lineage(labels.clone()).iter().map(|thing| thing.label.clone()).collect();
        let relations =
            self.things.iter().filter(|it| it.is_relation && it.maker.as_deref() != Some(operation));
        let is_among_them = |it: &&Thing| {
            labels_in(&it.calls).iter().all(|label| there.contains(label) || self.thing(label).is_none())
        };
        labels.extend(relations.filter(is_among_them).map(|thing| thing.label.clone()));
        labels
    }

    /// The labels for the test with this number.
    pub fn copies(&self, number: usize) -> Copies {
        let shared = self.things.iter().filter(|thing| !thing.can_be_copied);
        Copies::new(number, shared.map(|thing| thing.label.clone()).collect())
    }

    /// The things that a test with these `labels` must make or find for itself.
    pub fn setup(&self, labels: BTreeSet<String>) -> Vec<&Thing> {
        let is_its_own = |thing: &&Thing| thing.can_be_copied || (!self.is_seed && thing.maker.is_none());
        self.lineage(labels).into_iter().filter(is_its_own).collect()
    }

    pub fn can_remove(&self, sort: &str) -> bool {
        self.removers.get(sort).is_some_and(|removers| removers.iter().any(|it| it.deletes))
    }

    pub fn learn_remover(&mut self, sort: &str, remover: Remover) {
        self.removers.entry(sort.to_owned()).or_default().push(remover);
    }

    /// The steps that remove `thing`, and need nothing of a test's own but its `lineage`.
    fn removal(&self, thing: &Thing, lineage: &[&Thing]) -> Option<Vec<Call>> {
        let kinds = |things: &[&Thing]| {
            things.iter().filter_map(|it| it.kind().map(str::to_owned)).collect::<BTreeSet<_>>()
        };
        // One table may hold things with a parent and things without, which are removed in different ways.
        let is_foreign = |it: &Remover| kinds(&self.lineage([it.label.clone()].into())) != kinds(lineage);
        let mut removers: Vec<_> =
            self.removers.get(&thing.sort).filter(|_| thing.maker.is_some())?.iter().collect();
        // Even an administrator may be unable to remove what somebody else has made.
        let is_by_another = |it: &Remover| person_in(&it.calls) != person_in(&thing.calls);
        removers.sort_by_cached_key(|it| (!it.deletes, is_foreign(it), is_by_another(it), it.calls.len()));
        let is_there =
            |other: &Thing| !other.can_be_copied || lineage.iter().any(|it| it.label == other.label);
        let steps = |it: &Remover| {
            it.calls.iter().map(|call| relabelled(call, &it.label, &thing.label)).collect::<Vec<_>>()
        };
        removers
            .into_iter()
            .map(steps)
            .find(|calls| labels_in(calls).iter().filter_map(|label| self.thing(label)).all(is_there))
    }

    /// The symbol for a further thing of `sort` with `label`, and the steps that remove it, in a test that has the
    /// things with `labels`.
    pub fn removal_of_another(
        &self,
        sort: &str,
        label: &str,
        labels: &BTreeSet<String>,
    ) -> Option<(String, Vec<Call>)> {
        let there = self.lineage(labels.clone());
        self.things.iter().filter(|it| it.sort == sort && self.can_remove(sort)).find_map(|model| {
            let lineage = self.lineage([model.label.clone()].into());
            let is_there =
                |it: &&Thing| it.label == model.label || there.iter().any(|own| own.label == it.label);
            let calls = self.removal(model, &lineage).filter(|_| lineage.iter().all(is_there))?;
            let calls = calls.iter().map(|call| relabelled(call, &model.label, label)).collect();
            Some((format!("{}:{label}", model.kind()?), calls))
        })
    }

    /// For each of `things` that goes with none of the others, the steps that remove it. The latest comes first, and
    /// the one with the label `gone` needs none.
    pub fn cleanup(&self, things: &[&Thing], gone: Option<&str>) -> Vec<Vec<Call>> {
        let (mut removed, mut cleanup) = (BTreeSet::from_iter(gone), Vec::new());
        for thing in things.iter().filter(|thing| thing.can_be_copied) {
            let lineage = self.lineage([thing.label.clone()].into());
            let is_below = |label: &str| lineage.iter().any(|other| other.label == label);
            let lingers = self.lingering.contains(&thing.sort) && !gone.is_some_and(is_below);
            if removed.iter().copied().any(is_below) && !lingers {
                continue;
            }
            if let Some(calls) = self.removal(thing, &lineage) {
                removed.insert(&thing.label);
                cleanup.insert(0, calls);
            }
        }
        cleanup
    }

    /// Forgets the thing with `label`, and all that need it. Gives their labels.
    pub fn forget(&mut self, label: &str) -> BTreeSet<String> {
        let mut lost = BTreeSet::from([label.to_owned()]);
        self.things.retain(|thing| {
            let is_lost = lost.contains(&thing.label) || !labels_in(&thing.calls).is_disjoint(&lost);
            lost.extend(is_lost.then(|| thing.label.clone()));
            !is_lost
        });
        lost
    }
}
