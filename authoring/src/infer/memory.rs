//! What inference gathers as it goes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use yardstick_golden::{Order, Path, Pattern};

use super::field::Field;
use super::namer::Namer;
use super::stretch::Site;
use super::ties::Ties;
use super::tokens::TokenCache;

/// The most values that are kept of one site.
const POOL: usize = 200;

/// An experiment that would settle something.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Question {
    /// Does a row's time stay, or is it set again? The clock must tick `after` a step. One test that asks about
    /// a `topic` is enough.
    Tie { is_across_a_write: bool, after: usize, topic: String },
    /// Does a value count the time that passes before this step?
    Wait { step: usize, topic: String },
    /// Which times does this step list as changed, if the clock ticks between the writes before it?
    Changes { step: usize },
    /// Does a value come out the same only within one second? The clock must tick before this step.
    Luck { step: usize },
    /// Does a row that this step shows share its digest with another only since both were made within one second?
    /// The row's `texts` point to the writes that made them.
    Twins { step: usize, texts: Vec<String> },
    /// Does the order of rows follow a random value? That takes more samples.
    Order,
    /// Is a token made anew each time? The test must run again. A few that ask about a `topic` are enough.
    Freshness { topic: String },
}

/// Something about one leaf that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remark {
    /// It looks like this kind of volatile value, and never changed.
    Constant(&'static str),
    /// It follows the calendar in a way that no reading fits.
    Calendar,
    /// It follows the summer time of this zone.
    Zone(String),
    /// Its rows may be sorted by a random value.
    Order,
}

/// What one place showed, for the same place in other tests. Two samples often cannot tell what forty can.
#[derive(Debug, Default)]
pub(super) struct Lessons {
    /// The values of stretches that changed.
    pools: HashMap<Site, BTreeSet<String>>,
    /// Fields whose number changed, with no reading of the clock or as a duration.
    pub timings: HashSet<String>,
    pub durations: HashSet<Field>,
    /// Fields in which an id moved.
    pub ids: HashSet<Field>,
    /// Times that leave off the zeros at the end of their fraction.
    pub trimmed: HashSet<Site>,
    pub orders: HashMap<Site, Order>,
}

impl Lessons {
    pub fn add_to_pool<'v>(
        &mut self,
        site: Site,
        values: impl Iterator<Item = &'v str>,
    ) -> &BTreeSet<String> {
        let pool = self.pools.entry(site).or_default();
        pool.extend(values.take(POOL.saturating_sub(pool.len())).map(str::to_owned));
        pool
    }
}

/// What one test's inference has to say, beside its patterns.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub questions: BTreeSet<Question>,
    /// Each with the number of its step and its path, with `[*]` for any row.
    pub remarks: BTreeSet<(Remark, usize, Path)>,
    /// The reasons for the holes of each step and path.
    pub reasons: BTreeMap<(usize, Path), BTreeSet<&'static str>>,
}

/// The state of inference. Its names, lessons and tokens last for a whole draft, and the rest for one test.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    /// The constant secrets that have shown, which may show again under other names.
    pub(super) secrets: BTreeSet<String>,
    pub namer: Namer,
    pub(super) lessons: Lessons,
    pub(super) tokens: TokenCache,
    pub(super) ties: Ties,
    pub(super) notes: Notes,
    /// The values of this test that carry a time of issue, each with the step that first gave it.
    pub(super) issued: HashMap<String, usize>,
    /// The places at which this test has shown each digest, by the digest and its field, and then by the step.
    pub(super) digests: HashMap<(String, Path), BTreeMap<usize, HashSet<Path>>>,
    /// The rows in which this test has shown each digest, by the digest and its key.
    pub(super) rows_of_digests: HashMap<(String, String), HashSet<String>>,
}

impl Memory {
    /// Ends a test whose steps got `patterns`.
    pub fn finish_test<'p>(&mut self, patterns: impl Iterator<Item = &'p mut Pattern>) -> Notes {
        let ties = std::mem::take(&mut self.ties);
        let asked = ties.finish(patterns).into_iter();
        let mut notes = std::mem::take(&mut self.notes);
        notes.questions.extend(asked.map(|(is_across_a_write, after, topic)| Question::Tie {
            is_across_a_write,
            after,
            topic,
        }));
        self.issued.clear();
        self.digests.clear();
        self.rows_of_digests.clear();
        notes
    }

    pub(super) fn ask(&mut self, question: Question) {
        self.notes.questions.insert(question);
    }

    pub(super) fn remark(&mut self, remark: Remark, step: usize, path: &Path) {
        self.notes.remarks.insert((remark, step, path.general()));
    }
}
