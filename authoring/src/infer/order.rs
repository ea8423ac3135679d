//! Which row of one pass is which row of another, and what a list's order means.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use yardstick_golden::time::{Anchor, scan};
use yardstick_golden::value::{compare_keys, each_scalar, is_digits, text_of};
use yardstick_golden::{Order, OriginPart, Path, Pattern, Reading, Segment};

use super::rows::whole_hole;
use super::{Sample, Seen, names};

/// The most pairs of rows that are compared for likeness; beyond it they are paired as they come.
const MAX_PAIRS: usize = 250_000;

/// A hash for each leaf of a row that passes are likely to agree on. With `with_numbers` off, every
/// number is left out.
fn traits(row: &Value, sample: &Sample, with_numbers: bool) -> Vec<u64> {
    let mut traits = Vec::new();
    let mut add = |key: &str, text: &str| {
        let mut hasher = DefaultHasher::new();
        let is_recent = scan(text)
            .first()
            .and_then(|found| found.stamp.span(&yardstick_golden::time::Zone::UTC, None))
            .is_some_and(|span| span.gap(Anchor::Run.window(sample.timeline())) < 86_400_000);
        if !is_digits(key) {
            key.hash(&mut hasher);
        }
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|_| !is_recent) {
            let number = word
                .parse::<i64>()
                .ok()
                .filter(|_| with_numbers && word.len() < 10 && word != sample.origin.get(OriginPart::Port));
            match number {
                Some(number) => sample.palette.uncoloured(number).unwrap_or(number).hash(&mut hasher),
                None if is_digits(word)
                    || (word.len() >= 8 && word.contains(|c: char| c.is_ascii_digit())) => {}
                None => word.hash(&mut hasher),
            }
        }
        traits.push(hasher.finish());
    };
    each_scalar(row, "", &mut |key, leaf| add(key, &text_of(leaf).unwrap_or_default()));
    if let Value::Object(map) = row {
        map.iter().filter(|(_, flag)| flag.is_boolean()).for_each(|(key, flag)| add(key, &flag.to_string()));
    }
    traits.sort_unstable();
    traits
}

fn shared(a: &[u64], b: &[u64]) -> usize {
    a.iter().filter(|hash| b.binary_search(hash).is_ok()).count()
}

/// For each of `own`, the index of the same row among `others`, of which there are as many.
pub(super) fn pair(
    own: &[Value],
    own_sample: &Sample,
    others: &[Value],
    other_sample: &Sample,
) -> Vec<usize> {
    let in_place = || (0..own.len()).collect();
    if own.len() < 2 || own == others {
        return in_place();
    }
    let all = |rows: &[Value], sample, with_numbers| {
        rows.iter().map(|row| traits(row, sample, with_numbers)).collect::<Vec<_>>()
    };
    let (a, b) = (all(own, own_sample, true), all(others, other_sample, true));
    let mut pairing: Vec<_> =
        a.iter().zip(&b).enumerate().map(|(index, (a, b))| (a == b).then_some(index)).collect();
    let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
    (0..b.len())
        .filter(|row| pairing[*row].is_none())
        .for_each(|row| free.entry(&b[row]).or_default().push_back(row));
    for (partner, traits) in pairing.iter_mut().zip(&a).filter(|(partner, _)| partner.is_none()) {
        *partner = free.get_mut(traits).and_then(VecDeque::pop_front);
    }
    let lone: Vec<_> = (0..a.len()).filter(|row| pairing[*row].is_none()).collect();
    // Ids that shifted can make a row look like its neighbour.
    if !lone.is_empty() && all(own, own_sample, false) == all(others, other_sample, false) {
        return in_place();
    }
    let mut left: Vec<_> = free.into_values().flatten().collect();
    left.sort_unstable();
    let mut candidates: Vec<_> = lone.iter().copied().zip(left.iter().copied()).collect();
    if lone.len() * left.len() <= MAX_PAIRS {
        candidates = lone.iter().flat_map(|row| left.iter().map(|other| (*row, *other))).collect();
        candidates
            .sort_by_cached_key(|(row, other)| (Reverse(shared(&a[*row], &b[*other])), row.abs_diff(*other)));
    }
    let mut taken = vec![false; b.len()];
    for (row, other) in candidates {
        if pairing[row].is_none() && !taken[other] {
            (pairing[row], taken[other]) = (Some(other), true);
        }
    }
    pairing.into_iter().flatten().collect()
}

/// The direction in which every list is sorted by `key`, if they all are and some two rows differ in it;
/// and whether any two rows tie.
fn direction(lists: &Seen<&[Value]>, key: &str) -> Option<(Ordering, bool)> {
    let pairs = lists.iter().flat_map(|(_, rows)| rows.windows(2));
    let steps: Vec<_> =
        pairs.map(|pair| compare_keys(pair[0].get(key)?, pair[1].get(key)?)).collect::<Option<_>>()?;
    let direction = *steps.iter().find(|step| step.is_ne())?;
    steps
        .iter()
        .all(|step| *step != direction.reverse())
        .then(|| (direction, steps.contains(&Ordering::Equal)))
}

/// What the order of a list means, and whether more passes are needed to be sure. `moved` says that
/// its rows changed places between samples.
pub(super) fn explain(items: &[Pattern], lists: &Seen<&[Value]>, moved: bool) -> (Order, bool) {
    let unsorted = if moved { Order::Free } else { Order::Fixed };
    let Some(Pattern::Map { entries, .. }) = items.first().filter(|_| items.len() > 1) else {
        return (unsorted, false);
    };
    let keys = || entries.iter().filter_map(|(key, _)| key.as_literal());
    let all_are = |key: &str, test: fn(&Reading) -> bool| {
        items
            .iter()
            .all(|item| item.get(key).and_then(whole_hole).is_some_and(|hole| hole.readings.iter().any(test)))
    };
    let sorted_by = |test| {
        keys().filter(move |key| all_are(key, test)).find_map(|key| Some((key, direction(lists, key)?)))
    };
    let order = |key: &str, direction| Order::SortedBy {
        key: key.to_owned(),
        descending: direction == Ordering::Greater,
    };
    let by_time = sorted_by(|reading| matches!(reading, Reading::Time(_)));
    let by_random = sorted_by(
        |reading| matches!(reading, Reading::Symbol { shape: Some(shape), .. } if shape.is_random()),
    );
    match (by_time, by_random) {
        (Some((key, (direction, _))), _) | (_, Some((key, (direction, _)))) if moved => {
            (order(key, direction), false)
        }
        // Five random values are in order by luck once in sixty times.
        (_, Some((key, (direction, _)))) if items.len() >= 5 => (order(key, direction), false),
        (Some((key, (by_time, true))), _)
            if keys().any(|key| key == "id")
                && keys().all(|key| !matches!(direction(lists, key), Some((_, false)))) =>
        {
            (order(key, by_time), false)
        }
        // Only a random id is a likely thing to sort by.
        _ => (
            unsorted,
            by_random.is_some_and(|(key, _)| {
                names::subject(key).is_none()
                    && keys().all(|other| other == key || names::subject(other).is_some())
            }),
        ),
    }
}

/// Frees the order of the rows that a query with no `ORDER BY` gave.
pub(super) fn free_rows(observation: &mut Pattern) {
    observation.walk_mut(&mut Path::default(), &mut |path, pattern| {
        // An observation with no status is a store's.
        let is_rows = !path.keys().any(|key| key == "body") && pattern.get("status").is_none();
        if is_rows
            && let Some(Pattern::List(rows, order)) = pattern.child_mut(&Segment::Key("body".into()))
            && rows.len() > 1
        {
            *order = Order::Free;
        }
    });
}
