//! Which row of one sample is which row of another.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use yardstick_golden::OriginPart;
use yardstick_golden::time::{Anchor, scan};
use yardstick_golden::value::{each_scalar, is_digits, text_of};

use super::sample::{Sample, Seen};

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
            .is_some_and(|span| span.gap(Anchor::Run.window(&sample.timeline)) < 86_400_000);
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
fn pair(own: &[Value], own_sample: &Sample, others: &[Value], other_sample: &Sample) -> Vec<usize> {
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

/// The rows of each of `lists` in the order of the first's, each with the position that it had. The lists are of
/// one length.
pub(super) fn paired<'s, 'v>(lists: &Seen<'s, &'v [Value]>) -> Seen<'s, Vec<(usize, &'v Value)>> {
    let reorder = |(sample, rows): &(&'s Sample<'s>, &'v [Value])| {
        let positions = pair(lists.first(), lists.first_sample(), rows, sample).into_iter();
        (*sample, positions.map(|position| (position, &rows[position])).collect())
    };
    Seen { passes: lists.passes.iter().map(reorder).collect(), again: lists.again.as_ref().map(reorder) }
}
