//! Which row of one sample is which row of another.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use yardstick_golden::OriginPart;
use yardstick_golden::time::{Anchor, name_formats, scan};
use yardstick_golden::value::{each_scalar, is_digits, text_of};

use super::sample::{Sample, Seen};

/// The most pairs of rows that are compared for likeness; beyond it they are paired as they come.
const MAX_PAIRS: usize = 250_000;

/// What is left out when rows are compared.
#[derive(Clone, Copy, Default)]
struct Without {
    numbers: bool,
    /// The names of months and weekdays.
    date_names: bool,
}

/// A hash for each leaf of a row that passes are likely to agree on.
fn traits(row: &Value, sample: &Sample, without: Without) -> Vec<u64> {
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
            let number = word.parse::<i64>().ok().filter(|_| {
                !without.numbers && word.len() < 10 && word != sample.origin.get(OriginPart::Port)
            });
            match number {
                Some(number) => sample.palette.uncoloured(number).unwrap_or(number).hash(&mut hasher),
                None if is_digits(word)
                    || (word.len() >= 8 && word.contains(|c: char| c.is_ascii_digit())) => {}
                None if without.date_names && !name_formats(word).is_empty() => {}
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

/// One sample's rows.
type Rows<'r> = (&'r Sample<'r>, &'r [Value]);

/// For each of `own`, the index of the same row among `others`, of which there are as many. Rows that `may_roll`
/// may stand for days or months that are counted from today, so that last week's Friday is no partner of this week's.
fn pair((own_sample, own): Rows, (other_sample, others): Rows, may_roll: bool) -> Vec<usize> {
    let in_place = || (0..own.len()).collect();
    if own.len() < 2 || own == others {
        return in_place();
    }
    let all = |rows: &[Value], sample, without| {
        rows.iter().map(|row| traits(row, sample, without)).collect::<Vec<_>>()
    };
    let are_alike = |without| all(own, own_sample, without) == all(others, other_sample, without);
    if may_roll && are_alike(Without { numbers: false, date_names: true }) {
        return in_place();
    }
    let (a, b) = (all(own, own_sample, Without::default()), all(others, other_sample, Without::default()));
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
    if !lone.is_empty() && are_alike(Without { numbers: true, date_names: may_roll }) {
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
    let first = lists.passes[0];
    let is_steady_today = || {
        lists
            .passes
            .iter()
            .filter(|(sample, _)| !sample.is_moved)
            .all(|it| pair(first, *it, false).is_sorted())
    };
    let reorder = |(sample, rows): &(&'s Sample<'s>, &'v [Value])| {
        let positions = pair(first, (sample, rows), sample.is_moved && is_steady_today()).into_iter();
        (*sample, positions.map(|position| (position, &rows[position])).collect())
    };
    Seen { passes: lists.passes.iter().map(reorder).collect(), again: lists.again.as_ref().map(reorder) }
}
