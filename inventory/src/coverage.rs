//! What a suite covers, and how much of that a target passes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use yardstick_suite::Suite;

use crate::{Answer, Inventory, Item, Kind, List, Router, Traffic};

/// How far the suite covers one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// A test covers it.
    Covered,
    /// It has tests, and the inventory says what they leave out.
    Partial,
    /// It has no test, and the inventory says why.
    Excluded,
    /// It has neither a test nor a reason.
    Gap,
}

impl Standing {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Standing::Covered => "covered",
            Standing::Partial => "partial",
            Standing::Excluded => "excluded",
            Standing::Gap => "gap",
        }
    }
}

/// How a target fares on an item that the suite covers, wholly or in part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Every one of its tests passed.
    Passing,
    /// At least one of its tests failed.
    Failing,
    /// None of its tests failed, but some did not run or have no verdict.
    Unknown,
}

impl Progress {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Progress::Passing => "passing",
            Progress::Failing => "failing",
            Progress::Unknown => "unknown",
        }
    }
}

/// One item, and how the suite covers it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The item as the inventory lists it.
    pub item: Item,
    /// How far it is covered.
    pub standing: Standing,
    /// Why it is partial or excluded.
    pub reason: Option<String>,
    /// The ids of its tests, in the suite's order.
    pub tests: Vec<String>,
    /// How the app took the requests for it.
    pub answers: BTreeSet<Answer>,
    /// `None` for an item that is not covered, and before [`Coverage::judge`].
    pub progress: Option<Progress>,
    /// It is a covered feature whose tests all kill their mutants. Set by [`Coverage::prove`].
    pub is_proven: bool,
}

/// Counts of entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// All entries.
    pub total: usize,
    /// Those that are wholly covered.
    pub covered: usize,
    /// Those that are covered in part.
    pub partial: usize,
    /// Those that are left out for a reason.
    pub excluded: usize,
    /// Those with neither a test nor a reason.
    pub gaps: usize,
    /// Those whose tests all passed.
    pub passing: usize,
    /// Those with a test that failed.
    pub failing: usize,
    /// The features whose tests all kill their mutants.
    pub proven: usize,
}

impl Figures {
    /// Counts `entries`.
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Figures {
        let mut sum = Figures::default();
        for entry in entries {
            sum.total += 1;
            match entry.standing {
                Standing::Covered => sum.covered += 1,
                Standing::Partial => sum.partial += 1,
                Standing::Excluded => sum.excluded += 1,
                Standing::Gap => sum.gaps += 1,
            }
            sum.passing += usize::from(entry.progress == Some(Progress::Passing));
            sum.failing += usize::from(entry.progress == Some(Progress::Failing));
            sum.proven += usize::from(entry.is_proven);
        }
        sum
    }

    /// Those that are covered, wholly or in part.
    pub fn tested(&self) -> usize {
        self.covered + self.partial
    }
}

/// The coverage of one inventory.
#[derive(Clone, Debug)]
pub struct Section {
    /// Which inventory it is.
    pub kind: Kind,
    /// In the file's order.
    pub entries: Vec<Entry>,
}

impl Section {
    /// Counts its entries.
    pub fn figures(&self) -> Figures {
        Figures::of(&self.entries)
    }

    /// The entries by domain or tag, in the order in which those first come. Those with none are `Other`.
    pub fn groups(&self) -> Vec<(&str, Vec<&Entry>)> {
        let (mut groups, mut places) = (Vec::<(&str, Vec<_>)>::new(), HashMap::new());
        for entry in &self.entries {
            let name = if entry.item.group.is_empty() { "Other" } else { &entry.item.group };
            let place = *places.entry(name).or_insert(groups.len());
            if place == groups.len() {
                groups.push((name, vec![]));
            }
            groups[place].1.push(entry);
        }
        groups
    }

    /// How many entries got `answer` at least once.
    pub fn answered(&self, answer: Answer) -> usize {
        self.entries.iter().filter(|entry| entry.answers.contains(&answer)).count()
    }
}

/// The coverage of all of a suite's inventories.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Features first. With no inventory there are none, and coverage is unknown.
    pub sections: Vec<Section>,
    /// Exclusions that have outlived their reasons, each as a sentence with its place.
    pub stale: Vec<String>,
    /// The tables that no test changes or reads, by store.
    pub untouched_tables: BTreeMap<String, Vec<String>>,
}

impl Coverage {
    /// Finds, for each listed item, the tests that name it or send it.
    pub fn measure(suite: &Suite, inventory: &Inventory, traffic: &Traffic) -> Coverage {
        let mut coverage =
            Coverage { untouched_tables: traffic.untouched_tables(suite), ..Coverage::default() };
        for list in &inventory.lists {
            let section = Section { kind: list.kind, entries: entries(suite, list, traffic) };
            coverage.stale.extend(stale(list, &section.entries));
            coverage.sections.push(section);
        }
        coverage
    }

    /// Whether the suite has an inventory to measure against.
    pub fn is_known(&self) -> bool {
        !self.sections.is_empty()
    }

    /// Marks each covered feature whose tests are all proven.
    pub fn prove(&mut self, is_proven: impl Fn(&str) -> bool) {
        let features = self.sections.iter_mut().filter(|section| section.kind == Kind::Feature);
        for entry in features.flat_map(|section| &mut section.entries) {
            entry.is_proven = matches!(entry.standing, Standing::Covered | Standing::Partial)
                && entry.tests.iter().all(|id| is_proven(id));
        }
    }

    /// Works out each entry's progress from whether each test passed, which is `None` where unknown.
    pub fn judge(&mut self, passed: impl Fn(&str) -> Option<bool>) {
        for entry in self.sections.iter_mut().flat_map(|section| &mut section.entries) {
            let verdicts = || entry.tests.iter().map(|id| passed(id));
            entry.progress = match entry.standing {
                Standing::Excluded | Standing::Gap => None,
                _ if verdicts().any(|passed| passed == Some(false)) => Some(Progress::Failing),
                _ if verdicts().any(|passed| passed.is_none()) => Some(Progress::Unknown),
                _ => Some(Progress::Passing),
            };
        }
    }
}

fn entries(suite: &Suite, list: &List, traffic: &Traffic) -> Vec<Entry> {
    let ids = || list.items.iter().map(|item| item.id.as_str());
    // Tests name features and journeys in `covers`. Their requests reach operations and journeys.
    let by_id: HashMap<_, _> =
        if list.kind == Kind::Operation { HashMap::new() } else { ids().zip(0..).collect() };
    let router =
        if list.kind == Kind::Feature { Router::new(std::iter::empty()) } else { Router::new(ids()) };
    let mut routed = HashMap::new();
    let blank = |item: &Item| Entry {
        item: item.clone(),
        standing: Standing::Gap,
        reason: None,
        tests: vec![],
        answers: BTreeSet::new(),
        progress: None,
        is_proven: false,
    };
    let mut entries: Vec<_> = list.items.iter().map(blank).collect();
    for test in suite.all_tests() {
        let mut touched: BTreeSet<usize> =
            test.covers.iter().filter_map(|(id, _)| by_id.get(&**id).copied()).collect();
        touched.iter().for_each(|index| entries[*index].standing = Standing::Covered);
        for (request, answers) in traffic.tests.get(&test.id).into_iter().flat_map(|sent| sent.all()) {
            if let Some(index) = *routed.entry(request).or_insert_with(|| router.find(request)) {
                entries[index].answers.extend(answers);
                touched.insert(index);
            }
        }
        touched.into_iter().for_each(|index| entries[index].tests.push(test.id.clone()));
    }
    for entry in &mut entries {
        // Refusals alone say nothing of what an operation does.
        let is_covered = entry.standing == Standing::Covered || entry.answers.contains(&Answer::Success);
        (entry.standing, entry.reason) = match (&entry.item.partial, list.excuse(&entry.item)) {
            (Some(reason), _) if !entry.tests.is_empty() => (Standing::Partial, Some(reason.clone())),
            _ if is_covered => (Standing::Covered, None),
            (_, Some(reason)) => (Standing::Excluded, Some(reason.clone())),
            _ => (Standing::Gap, None),
        };
    }
    entries
}

fn stale(list: &List, entries: &[Entry]) -> Vec<String> {
    let covered = entries.iter().filter(|entry| entry.standing == Standing::Covered);
    let own = covered.filter(|entry| entry.item.excluded.is_some()).filter_map(|entry| {
        let (Item { at, id, .. }, test) = (&entry.item, entry.tests.first()?);
        Some(format!("{at}: the exclusion of `{id}` is stale, since `{test}` covers it; remove `excluded`"))
    });
    let idle = list.exclusions.iter().filter(|rule| {
        !entries.iter().any(|entry| entry.standing == Standing::Excluded && rule.matches(&entry.item))
    });
    let noun = list.kind.noun();
    own.chain(idle.map(|rule| {
        format!(
            "{}: this exclusion is stale, since it matches no {noun} that lacks a test; remove it",
            rule.at
        )
    }))
    .collect()
}
