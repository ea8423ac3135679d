//! Matching objects, whose keys may hold symbols.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::text::{Mode, Outcome};
use super::{Matcher, Step};
use crate::describe::Describer;
use crate::{DifferenceKind, Pattern, Segment, Template};

/// Among a few keys, looking at each is quicker than hashing one.
fn lookup<'v>(map: &'v Map<String, Value>, name: &str) -> Option<&'v Value> {
    if map.len() > 24 {
        return map.get(name);
    }
    let is_it =
        |key: &String| key.len() == name.len() && key.bytes().next() == name.bytes().next() && key == name;
    map.iter().find_map(|(key, value)| is_it(key).then_some(value))
}

impl<'p> Matcher<'_, 'p> {
    pub(super) fn map(
        &mut self,
        entries: &'p [(Template, Pattern)],
        open: bool,
        map: &Map<String, Value>,
    ) -> bool {
        let (mut matched, mut found) = (true, 0);
        let mut symbolic = Vec::new();
        for (key, pattern) in entries {
            let Some(name) = key.as_literal() else {
                symbolic.push((key, pattern));
                continue;
            };
            if self.is_known_to_match && pattern.is_literal_leaf() {
                found += 1;
                continue;
            }
            let value = lookup(map, name);
            found += usize::from(value.is_some());
            matched &= self.entry(key, pattern, value);
            if !matched && self.in_trial {
                return false;
            }
        }
        if symbolic.is_empty() && (open || found == map.len()) {
            return matched;
        }
        let literal: HashSet<_> = entries.iter().filter_map(|(key, _)| key.as_literal()).collect();
        let mut rest: Vec<_> =
            map.iter().filter(|(name, _)| !literal.contains(name.as_str())).map(Some).collect();
        matched &= self.knowing(false, |matcher| matcher.symbolic_entries(symbolic, &mut rest));
        for (name, value) in rest.into_iter().flatten().filter(|_| !open) {
            let reported = self.judgement.differences.len();
            matched = self.differ(DifferenceKind::Extra, None, Some(value), |words| {
                ("nothing".to_owned(), words.actual(value, None))
            });
            if let Some(difference) = self.judgement.differences.get_mut(reported) {
                difference.path.0.push(Segment::Key(name.clone()));
            }
        }
        matched
    }

    fn entry(&mut self, key: &'p Template, pattern: &'p Pattern, value: Option<&Value>) -> bool {
        self.at(Step::Key(key), |matcher| match value {
            Some(value) => matcher.walk(pattern, value),
            None => matches!(pattern, Pattern::Ignored | Pattern::Optional(_)) || matcher.missing(pattern),
        })
    }

    /// Pairs keys that have holes with the keys in `rest`, taking those out.
    fn symbolic_entries(
        &mut self,
        entries: Vec<(&'p Template, &'p Pattern)>,
        rest: &mut [Option<(&String, &Value)>],
    ) -> bool {
        let positions: std::collections::HashMap<_, _> = rest
            .iter()
            .enumerate()
            .filter_map(|(position, entry)| Some((entry.as_ref()?.0.as_str(), position)))
            .collect();
        let names = |matcher: &mut Self, key, name: &str| {
            matches!(matcher.cover(key, name, Mode::Whole), Outcome::Matched(_))
        };
        let (mut matched, mut pending) = (true, entries);
        let mut first_free = 0;
        // First the pairs in which key and value both match, so that a new symbol takes the right key.
        for whole_pairs_only in [true, false] {
            for (key, pattern) in std::mem::take(&mut pending) {
                let known = positions
                    .get(Describer { scene: self.scene, learned: self.learned }.filled(key).as_str());
                while rest.get(first_free).is_some_and(Option::is_none) {
                    first_free += 1;
                }
                let mut candidates = known.copied().into_iter().chain(first_free..rest.len());
                let position = candidates.find(|position| {
                    rest[*position].is_some_and(|(name, value)| {
                        self.trial(|matcher| {
                            names(matcher, key, name) && (!whole_pairs_only || matcher.walk(pattern, value))
                        })
                    })
                });
                match position.and_then(|position| rest[position].take()) {
                    Some((name, value)) if !self.in_trial || !whole_pairs_only => {
                        names(self, key, name);
                        matched &= self.entry(key, pattern, Some(value));
                    }
                    Some(_) => {}
                    None if whole_pairs_only => pending.push((key, pattern)),
                    None => matched &= self.entry(key, pattern, None),
                }
            }
        }
        matched
    }
}
