//! The places in an observation that are mutated.

use serde_json::Value;
use yardstick_golden::{Order, Path, Pattern, Reading, Segment};

/// Each mutant costs a walk of its observation. Of one with more nodes than this, only a sample is mutated.
const MAX_NODES: usize = 2000;
/// The fewest nodes in a sample.
const MIN_SAMPLE: usize = 40;
/// How many rows or keys of a pattern are taken as candidates for one node.
const MAX_CANDIDATES: usize = 100;

/// One node of an observation, with the patterns that it may have been matched by.
pub(super) struct Site<'p> {
    pub path: Path,
    pub patterns: Vec<&'p Pattern>,
}

impl<'p> Site<'p> {
    /// The readings of its own text, and of whatever that wraps.
    pub fn readings(&self) -> Vec<&'p Reading> {
        let mut readings = Vec::new();
        for pattern in
            self.patterns.iter().filter(|it| !matches!(it, Pattern::List(..) | Pattern::Map { .. }))
        {
            pattern.walk(&mut Path::default(), &mut |_, pattern| {
                readings.extend(pattern.own_holes().into_iter().flat_map(|hole| &hole.readings));
            });
        }
        readings
    }

    fn child(&self, segment: Segment) -> Site<'p> {
        let below = |pattern: &&'p Pattern| -> Vec<&'p Pattern> {
            match (pattern, &segment) {
                (Pattern::List(items, Order::Fixed), Segment::Index(index)) => {
                    items.get(*index).into_iter().collect()
                }
                (Pattern::List(items, _), _) => items.iter().take(MAX_CANDIDATES).collect(),
                (Pattern::Map { entries, .. }, Segment::Key(key)) => match pattern.get(key) {
                    Some(child) => vec![child],
                    None => entries
                        .iter()
                        .filter(|(key, _)| key.as_literal().is_none())
                        .take(MAX_CANDIDATES)
                        .map(|it| &it.1)
                        .collect(),
                },
                _ => vec![],
            }
        };
        let mut patterns: Vec<_> = self.patterns.iter().flat_map(below).collect();
        let inner = |pattern: &&'p Pattern| {
            if let Pattern::Optional(inner) = pattern { Some(&**inner) } else { None }
        };
        patterns.extend(patterns.iter().filter_map(inner).collect::<Vec<_>>());
        Site { path: Path(self.path.0.iter().cloned().chain([segment]).collect()), patterns }
    }
}

/// Whether a hole of `pattern` itself has several readings.
pub(super) fn has_ambiguous_hole(pattern: &Pattern) -> bool {
    pattern.own_holes().iter().any(|hole| hole.definite().is_none())
}

fn children(value: &Value) -> Vec<(Segment, &Value)> {
    match value {
        Value::Array(rows) => {
            rows.iter().enumerate().map(|(index, row)| (Segment::Index(index), row)).collect()
        }
        Value::Object(map) => map.iter().map(|(key, value)| (Segment::Key(key.clone()), value)).collect(),
        _ => vec![],
    }
}

fn size(value: &Value) -> usize {
    1 + children(value).into_iter().map(|(_, child)| size(child)).sum::<usize>()
}

/// The sites near the top of `observation`, and an even sample of the others.
pub(super) fn sites<'p>(pattern: &'p Pattern, observation: &Value) -> Vec<Site<'p>> {
    fn walk<'p>(
        site: &Site<'p>,
        value: &Value,
        takes: &mut impl FnMut(&Path) -> bool,
        all: &mut Vec<Site<'p>>,
    ) {
        for (segment, child) in children(value) {
            let site = site.child(segment);
            walk(&site, child, takes, all);
            if takes(&site.path) {
                all.push(site);
            }
        }
    }
    let nodes = size(observation);
    let wanted = (MAX_NODES * MAX_NODES / nodes).max(MIN_SAMPLE);
    // A fixed stride could fall on the same column of every row. Steps of the golden ratio never do.
    let (share, mut number) = (wanted as f64 / nodes as f64, 0.0);
    let mut takes = |path: &Path| {
        number += 1.0;
        path.0.len() == 1 || (number * 0.618_033_988_749_f64).fract() < share
    };
    let mut all = Vec::new();
    walk(&Site { path: Path::default(), patterns: vec![pattern] }, observation, &mut takes, &mut all);
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_small_observation_is_mutated_at_every_node() {
        let observation = json!({"status": 200, "body": [{"a": 1}]});
        let pattern = Pattern::literal(&observation);
        let paths: Vec<_> = sites(&pattern, &observation).iter().map(|site| site.path.to_string()).collect();
        assert_eq!(paths, ["status", "$[0].a", "$[0]", "$"]);
    }

    #[test]
    fn a_sample_of_a_large_one_has_its_parts_and_every_column() {
        let observation = json!({"status": 200, "body": vec![json!({"a": 1, "b": 2, "c": 3}); 5000]});
        let pattern = Pattern::literal(&observation);
        let paths: Vec<_> =
            sites(&pattern, &observation).iter().map(|site| site.path.general().to_string()).collect();
        assert!(paths.len() < 300, "{}", paths.len());
        for path in ["status", "$", "$[*].a", "$[*].b", "$[*].c"] {
            assert!(paths.iter().any(|sampled| sampled == path), "{path}");
        }
    }
}
