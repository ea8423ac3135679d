//! Keeping the golden file of a long test small: what repeats is stored once, and a row takes one line.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::repeated_keys::{Unmarked, unmarked};

/// The key under which a step has the number of the earlier one that gave the same.
const SAME_STEP: &str = "same_as_step";
/// The key of an object that stands for what an earlier step has in the same place. In a list it stands for the rows
/// that it names under [`ROWS`], by the numbers of the first and the last.
const SAME_PART: &str = "${same as step}";
const ROWS: &str = "rows";
/// A part whose JSON is shorter is not worth a reference.
const MIN_SHARED: usize = 60;
/// How many keys below a step parts are shared, as `links` is in `body`.
const MAX_SHARED_DEPTH: usize = 3;

/// A part whose JSON is longer gets a line for each of its keys or rows.
const MAX_SHORT: usize = 120;

/// A longer list is never shared, so references cannot make a small file fill the memory.
const MAX_ROWS: usize = 20_000;

/// What the steps so far have in one place.
#[derive(Default)]
struct Earlier {
    /// The number of the first step with each text.
    wholes: HashMap<String, usize>,
    /// The rows of each step that has a list there.
    lists: HashMap<usize, Vec<String>>,
    /// The latest step that has each row, and the row's index.
    rows: HashMap<String, (usize, usize)>,
}

/// By the keys that lead to each place.
type Places = HashMap<Vec<String>, Earlier>;

fn share_rows(rows: &mut Vec<Value>, number: usize, earlier: &mut Earlier) {
    let (texts, mut at): (Vec<_>, _) = (rows.iter().map(Value::to_string).collect(), 0);
    let mut whole = std::mem::take(rows);
    while at < texts.len() {
        let run = earlier.rows.get(&texts[at]).map(|(step, first)| {
            let pairs = earlier.lists[step][*first..].iter().zip(&texts[at..]);
            (*step, *first, pairs.take_while(|(old, new)| old == new).count())
        });
        match run
            .filter(|(.., count)| texts[at..at + count].iter().map(String::len).sum::<usize>() >= MIN_SHARED)
        {
            Some((step, first, count)) => {
                rows.push(json!({SAME_PART: step, ROWS: [first + 1, first + count]}));
                at += count;
            }
            None => {
                rows.push(whole[at].take());
                at += 1;
            }
        }
    }
    earlier.rows.extend(texts.iter().cloned().enumerate().rev().map(|(index, text)| (text, (number, index))));
    earlier.lists.insert(number, texts);
}

fn share_parts(parts: &mut Map<String, Value>, place: &[String], number: usize, places: &mut Places) {
    for (key, part) in parts {
        let (place, text) = ([place, std::slice::from_ref(key)].concat(), part.to_string());
        if text.len() < MIN_SHARED {
            continue;
        }
        let earlier = places.entry(place.clone()).or_default();
        match (*earlier.wholes.entry(text).or_insert(number), part) {
            (first, part) if first < number => *part = json!({SAME_PART: first}),
            (_, Value::Array(rows)) if rows.len() <= MAX_ROWS => share_rows(rows, number, earlier),
            (_, Value::Object(inner)) if place.len() < MAX_SHARED_DEPTH => {
                share_parts(inner, &place, number, places)
            }
            _ => {}
        }
    }
}

/// Replaces each reply, and each part of one, that an earlier of `steps` has too by a reference to that step.
pub(crate) fn share(steps: &mut [Value]) {
    let (mut replies, mut places) = (HashMap::new(), Places::new());
    for (step, number) in steps.iter_mut().filter_map(Value::as_object_mut).zip(1..) {
        let label = step.shift_remove("step").unwrap_or_default();
        let first = *replies.entry(Value::from(step.clone()).to_string()).or_insert(number);
        if first < number {
            *step = Map::from_iter([(SAME_STEP.to_owned(), first.into())]);
        } else {
            share_parts(step, &[], number, &mut places);
        }
        step.shift_insert(0, "step".to_owned(), label);
    }
}

fn referred<'s>(number: &Value, earlier: &'s [Value]) -> Option<&'s Value> {
    earlier.get(usize::try_from(number.as_u64()?).ok()?.checked_sub(1)?)
}

fn restore_parts(parts: &mut Value, place: &[&str], earlier: &[Value]) -> Option<()> {
    for (key, part) in parts.as_object_mut().into_iter().flatten() {
        let place = [place, &[key.as_str()]].concat();
        let same = |number| place.iter().try_fold(referred(number, earlier)?, |it, key| it.get(*key));
        if let Some(number) = part.get(SAME_PART) {
            *part = same(number)?.clone();
        } else if let Some(rows) =
            part.as_array().filter(|rows| rows.iter().any(|row| row.get(SAME_PART).is_some()))
        {
            let mut whole = Vec::new();
            for row in rows {
                let index = |end: usize| usize::try_from(row[ROWS][end].as_u64()?).ok()?.checked_sub(1);
                whole.extend_from_slice(match row.get(SAME_PART) {
                    Some(number) => same(number)?.as_array()?.get(index(0)?..=index(1)?)?,
                    None => std::slice::from_ref(row),
                });
                (whole.len() <= MAX_ROWS).then_some(())?;
            }
            *part = whole.into();
        } else if place.len() < MAX_SHARED_DEPTH {
            restore_parts(part, &place, earlier)?;
        }
    }
    Some(())
}

/// Undoes [`share`] for `step`, which has no label, and comes after the whole steps `earlier`.
pub(crate) fn restore(step: &mut Value, earlier: &[Value]) -> Result<(), String> {
    match step.get(SAME_STEP) {
        Some(number) => {
            *step = referred(number, earlier).ok_or(format!("`{SAME_STEP}` names no earlier step"))?.clone();
            Ok(())
        }
        None => restore_parts(step, &[], earlier)
            .ok_or(format!("`{SAME_PART}` names no earlier step with that part")),
    }
}

fn on_one_line(value: &Value) -> String {
    serde_json::to_string(&Unmarked { value, sort_keys: false }).unwrap_or_default()
}

/// `value` as JSON with a line for each key and each row, where its own line is indented by `depth` tabs. A short part
/// of a step takes one line.
pub(crate) fn text(value: &Value, depth: usize) -> String {
    if let Some(line) = (depth > 1).then(|| on_one_line(value)).filter(|line| line.len() <= MAX_SHORT) {
        return line;
    }
    // The file's own lists hold steps, and those inside a step hold rows.
    let item = |item| if depth > 1 { on_one_line(item) } else { text(item, depth + 1) };
    let entry =
        |(key, inner): (&String, &Value)| format!("{}: {}", json!(unmarked(key)), text(inner, depth + 1));
    let (lines, (open, close)): (Vec<_>, _) = match value {
        Value::Array(items) if !items.is_empty() => (items.iter().map(item).collect(), ('[', ']')),
        Value::Object(map) if !map.is_empty() && !map.contains_key(SAME_PART) => {
            (map.iter().map(entry).collect(), ('{', '}'))
        }
        _ => return on_one_line(value),
    };
    let margin = "\t".repeat(depth);
    format!("{open}\n{margin}\t{}\n{margin}{close}", lines.join(&format!(",\n{margin}\t")))
}
