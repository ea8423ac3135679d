//! One reading must hold for all rows of a path.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Class, Path, Pattern, Reading, Segment};

use super::ids::EQUAL_VALUE;

/// Drops each reading that rests on an equal value alone, if another row of the same path cannot have it.
pub(super) fn make_consistent(pattern: &mut Pattern) {
    let mut shared: HashMap<Path, BTreeSet<Class>> = HashMap::new();
    pattern.walk(&mut Path::default(), &mut |path, leaf| {
        let classes: BTreeSet<_> = match (leaf, whole_hole(leaf)) {
            (_, Some(hole)) => hole.readings.iter().map(|reading| reading.class()).collect(),
            // 0 is how a row says "none", whatever the others hold.
            (Pattern::Scalar(_) | Pattern::Text(_), _)
                if text_of(&leaf.view()).is_some_and(|text| is_digits(&text) && text != "0") =>
            {
                [Class::Literal].into()
            }
            _ => return,
        };
        if is_field(path) {
            shared
                .entry(path.general())
                .and_modify(|shared| shared.retain(|class| classes.contains(class)))
                .or_insert_with(|| classes.clone());
        }
    });
    pattern.walk_mut(&mut Path::default(), &mut |path, leaf| {
        if whole_hole(leaf).is_some_and(|hole| hole.why == EQUAL_VALUE)
            && let Some(shared) = shared.get(&path.general()).filter(|shared| !shared.is_empty())
        {
            leaf.edit_own_holes(|_, hole| hole.readings.retain(|reading| shared.contains(&reading.class())));
        }
    });
}

/// Makes a field noise in every row if it is in one: the other rows only agreed by luck. A 0 stays, since
/// it says that there is nothing to measure. So does a bare `value`, which measures another thing in each row.
pub(super) fn spread_noise(pattern: &mut Pattern) {
    let mut noisy = HashMap::new();
    pattern.walk(&mut Path::default(), &mut |path, leaf| {
        if matches!(leaf, Pattern::Number(hole) if hole.definite().is_some_and(Reading::is_noise))
            && is_field(path)
            && !path.keys().next().is_some_and(|key| ["value", "val", "count"].contains(&key))
        {
            noisy.insert(path.general(), leaf.clone());
        }
    });
    pattern.walk_mut(&mut Path::default(), &mut |path, leaf| {
        if let Pattern::Scalar(Value::Number(number)) = leaf
            && !noisy.is_empty()
            && number.as_str() != "0"
            && let Some(Pattern::Number(hole)) = noisy.get(&path.general())
            && matches!(hole.definite(), Some(Reading::Any(shape)) if shape.fits(number.as_str()))
        {
            *leaf = Pattern::Number(hole.clone());
        }
    });
}

fn is_field(path: &Path) -> bool {
    matches!(path.0.last(), Some(Segment::Key(_)))
}

/// The hole that is all of a leaf.
pub(super) fn whole_hole(leaf: &Pattern) -> Option<&yardstick_golden::Hole> {
    match leaf {
        Pattern::Number(hole) => Some(hole),
        Pattern::Text(template) => template.as_hole(),
        _ => None,
    }
}
