//! Safe reads asked again, to find what changes by itself.
//!
//! The reads are repeated after the whole pass, so that they cannot disturb it. By then the data may have
//! changed, so only what differs between the repeats counts as noise.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;
use yardstick_golden::value::{PROSE_KEY, same};
use yardstick_inventory::generalised;
use yardstick_runtime::{Exchange, Runner, StepRun};

use super::pass::Pass;

/// A counter moves by the same step each time, and noise does not; that takes three to tell. A short
/// list that is shuffled needs more, since it often comes the same way by luck.
const REPEATS: (usize, usize) = (3, 7);
/// If so many reads of one sort show no noise, the others of that sort are not asked again.
const CALM_READS: usize = 3;

/// What makes two reads alike: their status, their operation with the names in its query, and the outline of what
/// they got. A refusal that is a page is alike whatever was asked.
fn sort_of(step: &StepRun, seen: &Value) -> Option<(u16, String, bool, u64)> {
    let (Exchange { path, call, status, .. }, body) = (step.exchanges.last()?, &seen["body"]);
    let query = path.split_once('?').map_or("", |(_, query)| query);
    let names: BTreeSet<_> = query.split('&').map(|pair| pair.split('=').next()).collect();
    let operation = match *status {
        300.. if !body.is_object() || body.get(PROSE_KEY).is_some() => String::new(),
        _ => format!("{} {names:?} {call:?}", generalised(path, &|_| false)),
    };
    Some((
        *status,
        operation,
        has_rows(body),
        BuildHasherDefault::<DefaultHasher>::new().hash_one(keys_of(body)),
    ))
}

/// The keys that stand anywhere in `value`.
fn keys_of(value: &Value) -> BTreeSet<&str> {
    match value {
        Value::Array(rows) => rows.iter().flat_map(keys_of).collect(),
        Value::Object(map) => map.keys().map(String::as_str).chain(map.values().flat_map(keys_of)).collect(),
        _ => BTreeSet::new(),
    }
}

fn has_rows(value: &Value) -> bool {
    match value {
        Value::Array(rows) => rows.len() > 1 || rows.iter().any(has_rows),
        Value::Object(map) => map.values().any(has_rows),
        _ => false,
    }
}

fn has_short_list(value: &Value) -> bool {
    match value {
        Value::Array(rows) => (2..=3).contains(&rows.len()) || rows.iter().take(5).any(has_short_list),
        Value::Object(map) => map.values().any(has_short_list),
        _ => false,
    }
}

/// `first` with the noise and the shuffles that its reads showed when asked again; `None` if they showed none.
pub(crate) async fn echo(runner: &mut Runner<'_>, first: &Pass) -> Option<Pass> {
    let mut echo: Option<Pass> = None;
    // For each sort of read, how many were asked again, and whether any changed.
    let mut sorts = HashMap::<_, (usize, bool)>::new();
    for (id, run) in &first.runs {
        for (index, step) in run.steps.iter().enumerate() {
            let Some(seen) = step.observation.as_deref() else { continue };
            let (asked, is_noisy) = sorts.entry(sort_of(step, seen)).or_default();
            if *asked >= CALM_READS && !*is_noisy {
                continue;
            }
            let repeats = repeats(runner, step, seen).await;
            *asked += usize::from(repeats.len() >= REPEATS.0);
            if repeats.len() < REPEATS.0 || repeats.iter().all(Option::is_none) {
                continue;
            }
            let mut noisy = seen.clone();
            if add_noise(
                &mut noisy,
                &repeats.iter().map(|again| again.as_ref().unwrap_or(seen)).collect::<Vec<_>>(),
            ) && let Some(run) =
                echo.get_or_insert_with(|| Pass { is_echo: true, ..first.clone() }).runs.get_mut(id)
            {
                *is_noisy = true;
                let step = &mut run.steps[index];
                (step.observation, step.timeline.now.end) = (Some(noisy.into()), runner.now() + 1000);
            }
        }
    }
    echo
}

/// What `step` gives when it is asked again. An answer that is just as it was `seen` is not kept, but is `None`.
async fn repeats(runner: &mut Runner<'_>, step: &StepRun, seen: &Value) -> Vec<Option<Value>> {
    let (mut repeats, mut wanted) = (Vec::new(), REPEATS.0);
    while repeats.len() < wanted
        && let Some(again) = runner.ask_again(step).await.filter(|again| again["status"] == seen["status"])
    {
        if repeats.is_empty() && has_short_list(&again["body"]) && again["body"].get("links").is_none() {
            wanted = REPEATS.1;
        }
        repeats.push((again != *seen).then_some(again));
    }
    repeats
}

fn is_counter(repeats: &[&Value]) -> bool {
    let numbers: Option<Vec<i64>> =
        repeats.iter().map(|value| yardstick_golden::value::text_of(value)?.parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == numbers[1].checked_sub(numbers[0]))
    })
}

/// Whether the first repeat alone has further words, such as a message that the session had in store.
fn is_said_once(repeats: &[&Value]) -> bool {
    let words = |value: &Value| value.as_str().map(|text| text.split_whitespace().count());
    words(repeats[0]) > words(repeats[1]) && repeats[2..].iter().all(|repeat| same(repeat, repeats[1]))
}

fn is_shuffle(a: &[Value], b: &[Value]) -> bool {
    let sorted = |rows: &[Value]| {
        let mut rows: Vec<_> = rows.iter().map(Value::to_string).collect();
        rows.sort_unstable();
        rows
    };
    a != b && a.len() == b.len() && sorted(a) == sorted(b)
}

/// Changes `original` where the repeats differ among themselves, and says whether they did.
fn add_noise(original: &mut Value, repeats: &[&Value]) -> bool {
    if repeats.iter().all(|repeat| same(repeat, repeats[0])) {
        return false;
    }
    match original {
        Value::Object(map) => map.iter_mut().fold(false, |changed, (key, value)| {
            let inner: Option<Vec<_>> = repeats.iter().map(|repeat| repeat.get(key)).collect();
            inner.is_some_and(|inner| add_noise(value, &inner)) || changed
        }),
        Value::Array(rows) => {
            let lists: Option<Vec<_>> = repeats.iter().map(|repeat| repeat.as_array()).collect();
            let Some(lists) = lists else { return false };
            if lists.iter().any(|list| is_shuffle(lists[0], list)) {
                match lists.iter().find(|list| is_shuffle(rows, list)) {
                    Some(shuffled) => rows.clone_from(shuffled),
                    None => rows.reverse(),
                }
                return rows.len() > 1;
            } else if lists.iter().any(|list| list.len() != rows.len()) {
                return false;
            }
            // Rows that are both shuffled and noisy are left for the pairing of rows to sort out.
            let is_reordered = |list: &&&Vec<Value>| {
                [id_of, words_of].iter().any(|label| {
                    let labels = |rows: &[Value]| rows.iter().map(label).collect::<Vec<_>>();
                    is_shuffle(&labels(list), &labels(rows))
                })
            };
            if let Some(list) = lists.iter().find(is_reordered) {
                rows.clone_from(list);
                return true;
            }
            let noisy = |(index, row): (usize, &mut Value)| {
                add_noise(row, &lists.iter().map(|list| &list[index]).collect::<Vec<_>>())
            };
            rows.iter_mut().enumerate().map(noisy).filter(|changed| *changed).count() > 0
        }
        // A fresh instance counts the same way again, so a count of reads stays literal.
        _ if is_counter(repeats) || is_said_once(repeats) => false,
        Value::String(text) if text.contains('\n') => add_noise_by_line(text, repeats),
        Value::String(text) if has_changed_since(text, repeats) => false,
        leaf => repeats
            .iter()
            .find(|repeat| !same(repeat, leaf))
            .map(|repeat| *leaf = (*repeat).clone())
            .is_some(),
    }
}

/// Whether the repeats of a text agree on some of their words and on how many there are, but not with `original`.
/// Later steps have then changed more than its noise, as when a link has lost the id of a deleted row.
fn has_changed_since(original: &str, repeats: &[&Value]) -> bool {
    let words =
        |text: &str| text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<Vec<_>>();
    let all: Vec<_> = repeats.iter().map(|repeat| words(repeat.as_str().unwrap_or(""))).collect();
    let is_steady =
        |(index, word): &(usize, &String)| !word.is_empty() && all.iter().all(|it| it[*index] == **word);
    all.iter().all(|it| it.len() == all[0].len())
        && all[0].len() != words(original).len()
        && all[0].iter().enumerate().filter(is_steady).count() >= 2
}

/// The other lines of a page may have changed since, by what later steps did.
fn add_noise_by_line(original: &mut String, repeats: &[&Value]) -> bool {
    let lines = |text: &str| text.split('\n').map(Value::from).collect::<Vec<_>>();
    let (mut own, others) =
        (lines(original), repeats.iter().map(|repeat| lines(repeat.as_str().unwrap_or(""))));
    let others: Vec<_> = others.collect();
    if others.iter().any(|other| other.len() != own.len()) {
        return false;
    }
    let noisy = |(index, line): (usize, &mut Value)| {
        add_noise(line, &others.iter().map(|it| &it[index]).collect::<Vec<_>>())
    };
    let changed = own.iter_mut().enumerate().map(noisy).filter(|changed| *changed).count() > 0;
    *original = own.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
    changed
}

fn id_of(row: &Value) -> Value {
    row["id"].clone()
}

/// What tells a row from the others, whatever noise and random values it has.
fn words_of(row: &Value) -> Value {
    row.to_string().split('"').filter(|piece| !piece.contains(|c: char| c.is_ascii_digit())).collect()
}
