//! What the rows of one list, or the parts of one date, say about each other.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use yardstick_golden::time::{Format, Time};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Basis, Class, Hole, Path, Pattern, Reading, Segment, Template};

/// Makes the rows of each list in `pattern` agree on what their fields mean.
pub(super) fn settle(pattern: &mut Pattern) {
    make_consistent(pattern);
    spread_noise(pattern);
}

/// Whether a hole may be a symbol only because a constant equals it.
fn rests_on_equality(hole: &Hole) -> bool {
    let has = |test: fn(&Reading) -> bool| hole.readings.iter().any(test);
    has(|reading| matches!(reading, Reading::Literal(_))) && has(|reading| reading.as_symbol().is_some())
}

/// Lets the month and the year of a date in parts lie as many days from today as its day does. In the samples
/// they may not have shown that.
pub(super) fn share_date_offset<'p>(parts: impl Iterator<Item = &'p mut Pattern>) {
    let part = |pattern: &Pattern, letters: &[char]| match whole_hole(pattern)?.definite()? {
        Reading::Time(time) if time.format.as_str().len() <= 3 && time.format.as_str().ends_with(letters) => {
            Some(time.clone())
        }
        _ => None,
    };
    let parts: Vec<_> = parts.collect();
    let mut days = parts.iter().filter_map(|pattern| part(pattern, &['d']));
    let (Some(day), None) = (days.next(), days.next()) else { return };
    for pattern in parts {
        if let Some(own) = part(pattern, &['m', 'Y', 'y', 'B', 'b']).filter(|own| own.shift != day.shift) {
            let shared = Reading::Time(Time { shift: day.shift, ..*own }.into());
            pattern.edit_own_holes(|_, hole| {
                *hole = Hole::resting_on(Basis::Guessed, vec![hole.readings[0].clone(), shared.clone()])
            });
        }
    }
}

/// Lets the year beside the number of a week be that week's year, which is another for some days around New Year.
pub(super) fn allow_the_weeks_year(template: &mut Template) {
    let field = |hole: &Hole, letter: char| {
        hole.readings.iter().find_map(|reading| match reading {
            Reading::Time(time)
                if time.format.as_str().len() <= 3 && time.format.as_str().ends_with(letter) =>
            {
                Some(time.clone())
            }
            _ => None,
        })
    };
    if template.holes().all(|hole| field(hole, 'V').is_none()) {
        return;
    }
    template.edit_holes(|_, hole| {
        if let Some(year) = field(hole, 'Y') {
            let of_the_week = Reading::Time(Time { format: Format::new("%G"), ..*year }.into());
            *hole = Hole::resting_on(Basis::Guessed, [&hole.readings[..], &[of_the_week]].concat());
        }
    });
}

/// Drops each reading that rests on an equal value alone, if another row of the same path cannot have it.
fn make_consistent(pattern: &mut Pattern) {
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
        if whole_hole(leaf).is_some_and(rests_on_equality)
            && let Some(shared) = shared.get(&path.general()).filter(|shared| !shared.is_empty())
        {
            leaf.edit_own_holes(|_, hole| hole.readings.retain(|reading| shared.contains(&reading.class())));
        }
    });
}

/// Makes a field noise in every row if it is in one: the other rows only agreed by luck. A 0 stays, since
/// it says that there is nothing to measure. So does a bare `value`, which measures another thing in each row.
fn spread_noise(pattern: &mut Pattern) {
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
pub(super) fn whole_hole(leaf: &Pattern) -> Option<&Hole> {
    match leaf {
        Pattern::Number(hole) => Some(hole),
        Pattern::Text(template) => template.as_hole(),
        _ => None,
    }
}
