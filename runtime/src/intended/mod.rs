//! Intended differences: how the rewrite differs from the legacy app on purpose, said once for many tests.
//!
//! An entry translates and does not blank. Either the legacy app's way or the new one passes, and nothing else.

mod column;
mod entry;
mod keys;
mod leaves;
mod place;
mod translate;
mod url_pattern;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::FORMAT;
use yardstick_suite::{Location, SuiteError, parse_yaml, read_optional};

use self::entry::{Change, Entry};
pub(crate) use self::translate::Translator;

/// Where intended differences are stored, from the suite's folder.
pub const INTENDED_FILE: &str = "guards/intended.yaml";

/// The content of [`INTENDED_FILE`]. Its clones share the record of which entries were needed.
#[derive(Clone, Debug, Default)]
pub struct Intended(Arc<[Entry]>);

/// One entry, as guards see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IntendedDifference<'i> {
    /// Where it is written.
    pub at: &'i Location,
    /// All that it says, but for its reason.
    pub definition: &'i Value,
    /// Why the rewrite may differ.
    pub reason: &'i str,
}

impl Intended {
    /// The intended differences of the suite at `root`; none if it has no such file.
    pub fn load(root: &Path) -> Result<Intended, SuiteError> {
        read_optional(root, INTENDED_FILE)?.map_or_else(|| Ok(Intended::default()), |text| Self::parse(&text))
    }

    /// Reads the text of the file.
    pub fn parse(text: &str) -> Result<Intended, SuiteError> {
        let node = parse_yaml(INTENDED_FILE, text)?;
        let fields = node.fields("the intended differences", &["format", "intended"])?;
        if let Some(format) = fields.get("format")
            && format.count()? as u64 != FORMAT
        {
            return Err(format.error("this file has a format that needs a newer yardstick"));
        }
        Ok(Intended(fields.list("intended")?.iter().map(Entry::read).collect::<Result<_, _>>()?))
    }

    /// Its entries, in order.
    pub fn iter(&self) -> impl Iterator<Item = IntendedDifference<'_>> {
        self.0.iter().map(|it| IntendedDifference {
            at: &it.at,
            definition: &it.definition,
            reason: &it.reason,
        })
    }

    /// The numbers, from 0, of the entries that a replay has needed so far.
    pub fn needed(&self) -> BTreeSet<usize> {
        (0..self.0.len()).filter(|number| self.0[*number].was_needed()).collect()
    }

    /// The entries that hold for the step with this `label` in `test`.
    pub(crate) fn of_step(&self, test: &str, label: &str) -> Scope<'_> {
        Scope(self.0.iter().filter(|entry| entry.holds_for(test, label)).collect())
    }
}

/// The entries that hold for one step.
#[derive(Debug)]
pub(crate) struct Scope<'i>(Vec<&'i Entry>);

impl Scope<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where the rewrite has what the legacy app had at `url`, if that has moved. Both start at the base URL.
    pub fn moved_url(&self, url: &str) -> Option<String> {
        self.0.iter().find_map(|entry| match &entry.change {
            Change::Url { from, to } => from.moved_to(to, url, false).inspect(|_| entry.note_need()),
            _ => None,
        })
    }

    /// `observation` with each moved key back where the suite's binds look for it; `None` if it has none.
    pub fn with_old_keys(&self, observation: &Value) -> Option<Value> {
        let mut moved = None;
        for entry in self.0.iter().rev() {
            if let Change::Key(key) = &entry.change {
                key.undo(&mut Vec::new(), moved.get_or_insert_with(|| observation.clone()));
            }
        }
        moved.filter(|moved| moved != observation)
    }
}
