//! Times that come and go. A list of what changed in a row has its `updated` only if the clock ticked.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use yardstick_golden::time::{Offset, Shift};
use yardstick_golden::{Pattern, Reading, Segment, Template};

use super::rows::whole_hole;
use super::{Inference, Place, Seen, names};

/// Names of times that a row had before, and that a change sets again.
const RESTAMPED: [&str; 9] =
    ["updated", "update", "modified", "modification", "changed", "edited", "moved", "last", "timestamp"];

fn names_changes(key: &str) -> bool {
    names::has_word(key, &["changes", "changed", "changeset", "diff", "delta"])
}

/// Whether `value` has an object that says what changed, also inside JSON in a string.
pub(crate) fn lists_changes(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(lists_changes),
        Value::Object(map) => {
            map.iter().any(|(key, item)| (item.is_object() && names_changes(key)) || lists_changes(item))
        }
        Value::String(text) if text.starts_with('{') => {
            serde_json::from_str(text).is_ok_and(|inner| lists_changes(&inner))
        }
        _ => false,
    }
}

impl Inference<'_> {
    /// The entries of the objects `maps`, which stand under `name`, that may be missing: each is a moment
    /// of the run that some pass lacks, or that a change sets again.
    pub(super) fn fleeting_times(
        &mut self,
        maps: &Seen<&Map<String, Value>>,
        name: &str,
    ) -> Vec<(Template, Pattern)> {
        if !self.in_body() {
            return vec![];
        }
        let (is_changes, first) = (names_changes(name), maps[0].1);
        let may_go = |key: &&String| {
            (is_changes && names::has_word(key, &RESTAMPED))
                || maps.iter().any(|(_, map)| !map.contains_key(*key))
        };
        // An object whose keys are all its own is a map from ids to times, and no row.
        let is_row = is_changes || first.keys().any(|key| !may_go(&key));
        let keys: BTreeSet<_> = maps.iter().flat_map(|(_, map)| map.keys()).filter(may_go).collect();
        let entry = |key: &String| {
            let moment = self.moment_under(key, maps)?;
            Some((Template::literal(key), Pattern::Optional(moment.into())))
        };
        keys.into_iter().filter(|key| is_row && names::is_identifier(key)).filter_map(entry).collect()
    }

    /// The pattern of `key` in the samples that have it, if that is a moment of the run.
    fn moment_under(&mut self, key: &str, maps: &Seen<&Map<String, Value>>) -> Option<Pattern> {
        let having: Vec<_> = maps.iter().filter_map(|(sample, map)| Some((*sample, map.get(key)?))).collect();
        let own = having.iter().map(|(sample, _)| self.samples[*sample]).collect();
        let values: Vec<_> = having.iter().map(|(_, value)| *value).enumerate().collect();
        let text = yardstick_golden::value::text_of(values[0].1)?;
        yardstick_golden::time::scan(&text).iter().find(|found| found.length == text.len())?;
        let all = std::mem::replace(&mut self.samples, own);
        let pattern = self.at(Segment::Key(key.to_owned()), &values, Place { key, ..Place::default() });
        self.samples = all;
        let is_moment = |reading: &Reading| matches!(reading, Reading::Time(time) if time.shift == Shift::Moment(Offset::default()));
        whole_hole(&pattern)?.definite().is_some_and(is_moment).then_some(pattern)
    }
}
