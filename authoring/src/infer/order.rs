//! What a list's order means.

use std::cmp::Ordering;

use serde_json::Value;
use yardstick_golden::value::compare_keys;
use yardstick_golden::{Order, Path, Pattern, Reading, Segment};

use super::context::Context;
use super::memory::{Memory, Question, Remark};
use super::rows::whole_hole;
use super::sample::{Seen, Trust};

/// So many random values are in order by luck once in sixty times.
const ROWS_THAT_TELL: usize = 5;
/// If so many samples cannot tell a fixed order from a random one, either may come.
const SAMPLES_THAT_TELL: usize = 5;

/// The direction in which every list is sorted by `key`, if they all are and some two rows differ in it;
/// and whether any two rows tie.
fn direction(lists: &Seen<&[Value]>, key: &str) -> Option<(Ordering, bool)> {
    direction_by(lists, |a, b| compare_keys(a.get(key)?, b.get(key)?))
}

/// How two rows compare by the text of `key`, whatever its case.
fn compare_folded(a: &Value, b: &Value, key: &str) -> Option<Ordering> {
    let folded = |row: &Value| Some(row.get(key)?.as_str()?.to_lowercase());
    Some(folded(a)?.cmp(&folded(b)?))
}

/// The directions in which `key` sorts every list, as it is and whatever its case, each with whether two rows tie.
fn directions(lists: &Seen<&[Value]>, key: &str) -> impl Iterator<Item = (Ordering, bool)> {
    [direction(lists, key), direction_by(lists, |a, b| compare_folded(a, b, key))].into_iter().flatten()
}

/// Whether the text of `key` sorts the rows, and has enough different values to rule out most luck.
fn sorts_with_ties(lists: &Seen<&[Value]>, key: &str) -> bool {
    let differs = |pair: &&[Value]| compare_folded(&pair[0], &pair[1], key).is_some_and(Ordering::is_ne);
    lists.first().windows(2).filter(differs).count() > 1 && directions(lists, key).next().is_some()
}

/// Whether the neighbouring rows that always tie in `key` are those that always tie in `other`. Two times that
/// differ in one pass may tie in a quicker one.
fn ties_alike(lists: &Seen<&[Value]>, key: &str, other: &str) -> bool {
    let always_ties = |place: usize, key: &str| {
        let mut pairs = lists.passes.iter().filter_map(|(_, rows)| rows.get(place - 1..=place));
        pairs.all(|pair| pair[0].get(key) == pair[1].get(key))
    };
    (1..lists.first().len()).all(|place| always_ties(place, key) == always_ties(place, other))
}

/// Whether `key` has fewer different values in one pass than in another, as a digest of a name and the second has.
/// Its few values are often in order by luck.
fn ties_by_chance(lists: &Seen<&[Value]>, key: &str) -> bool {
    let ties = |rows: &[Value]| rows.windows(2).filter(|pair| pair[0].get(key) == pair[1].get(key)).count();
    lists.passes.iter().any(|(_, rows)| ties(rows) != ties(lists.first()))
}

fn direction_by(
    lists: &Seen<&[Value]>,
    compare: impl Fn(&Value, &Value) -> Option<Ordering>,
) -> Option<(Ordering, bool)> {
    let pairs = lists.passes.iter().flat_map(|(_, rows)| rows.windows(2));
    let steps: Vec<_> = pairs.map(|pair| compare(&pair[0], &pair[1])).collect::<Option<_>>()?;
    let direction = *steps.iter().find(|step| step.is_ne())?;
    steps
        .iter()
        .all(|step| *step != direction.reverse())
        .then(|| (direction, steps.contains(&Ordering::Equal)))
}

/// What the order of a list means. `moved` says in which samples its rows had other places, and `is_set` that the
/// app shuffles this field elsewhere.
pub(super) fn explain(
    items: &[Pattern],
    lists: &Seen<&[Value]>,
    moved: &Seen<bool>,
    is_set: bool,
    context: &Context,
    path: &Path,
    memory: &mut Memory,
) -> Order {
    let is_shuffled = is_set || moved.varies_in(Trust::Full) || moved.varies_in(Trust::Calendar);
    let unsorted = if is_shuffled { Order::Free } else { Order::Fixed };
    let Some(Pattern::Map { entries, .. }) = items.first().filter(|_| items.len() > 1) else {
        return unsorted;
    };
    let keys = || entries.iter().filter_map(|(key, _)| key.as_literal());
    let texts = || {
        let is_fixed = |value: &Pattern| value.own_holes().is_empty();
        keys().filter(move |key| {
            lists.first()[0].get(*key).is_some_and(Value::is_string)
                && items.iter().all(|item| item.get(key).is_some_and(is_fixed))
        })
    };
    let sorted_by = |test: fn(&Reading) -> bool| {
        let has = |item: &Pattern, key| {
            item.get(key).and_then(whole_hole).is_some_and(|it| it.readings.iter().any(test))
        };
        keys()
            .filter(|key| items.iter().all(|item| has(item, key)))
            .find_map(|key| Some((key, direction(lists, key)?)))
    };
    let order = |key: &str, direction| Order::SortedBy {
        key: key.to_owned(),
        descending: direction == Ordering::Greater,
    };
    let by_time = sorted_by(|reading| matches!(reading, Reading::Time(_)));
    let by_random =
        sorted_by(|reading| matches!(reading, Reading::Symbol { shape: Some(it), .. } if it.is_random()))
            .filter(|(key, _)| !ties_by_chance(lists, key));
    let site = || (context.facts.resource.clone(), path.general(), String::new());
    let subject = |key| context.vocabulary.subject(key);
    match (by_time, by_random) {
        (Some((key, (direction, _))), _) if is_shuffled || !moved.is_constant() => order(key, direction),
        (_, Some((key, (direction, _)))) if !moved.is_constant() || items.len() >= ROWS_THAT_TELL => {
            memory.lessons.orders.insert(site(), order(key, direction));
            order(key, direction)
        }
        // Rows whose times tie have no order of their own, unless another key sorts them.
        (Some((time, (by_time, true))), _)
            if keys().any(|key| key == "id")
                && !keys().any(|key| directions(lists, key).any(|(_, has_ties)| !has_ties))
                && !texts().any(|key| sorts_with_ties(lists, key)) =>
        {
            // The order of a text that ties alike holds whichever of the two the app sorts by.
            let text = texts()
                .filter(|key| ties_alike(lists, key, time))
                .find_map(|key| Some(order(key, direction(lists, key)?.0)));
            text.unwrap_or_else(|| order(time, by_time))
        }
        // Only a row's own id is a likely random thing to sort by.
        (_, Some((key, (direction, _)))) if !is_shuffled && subject(key).is_none() => {
            let is_sorted_again = lists.again.is_none_or(|again| {
                self::direction(&Seen { passes: vec![again], again: None }, key)
                    .is_some_and(|it| it.0 == direction)
            });
            if !is_sorted_again {
                Order::Fixed
            } else if moved.moved_again()
                || memory.lessons.orders.get(&site()) == Some(&order(key, direction))
            {
                order(key, direction)
            } else {
                memory.remark(Remark::Order, context.facts.index, path);
                if lists.all().count() >= SAMPLES_THAT_TELL {
                    return Order::Free;
                }
                memory.ask(Question::Order);
                Order::Fixed
            }
        }
        _ => unsorted,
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
