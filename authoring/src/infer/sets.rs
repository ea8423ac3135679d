//! Fields that hold a set of words. If the app shuffles one anywhere, its order means nothing anywhere:
//! where it held still, that was luck, or the order of one database engine.

use std::collections::HashSet;

use serde_json::Value;
use yardstick_runtime::StepRun;

use super::survey::{Field, field};
use crate::record::pass::Pass;

/// Objects with no more keys than this look alike whatever they are.
const PLAIN: usize = 4;

fn collect<'v>(value: &'v Value, found: &mut HashSet<(Field, Vec<&'v str>)>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
        Value::Object(map) => {
            for (key, item) in map {
                let list = item.as_array().filter(|list| list.len() > 1 && map.len() > PLAIN);
                match list.and_then(|list| list.iter().map(Value::as_str).collect()) {
                    Some(words) => drop(found.insert((field(key, Some(map)), words))),
                    None => collect(item, found),
                }
            }
        }
        _ => {}
    }
}

fn lists_of_words(step: &StepRun) -> HashSet<(Field, Vec<&str>)> {
    let mut found = HashSet::new();
    step.observation.iter().for_each(|seen| collect(seen, &mut found));
    found
}

fn sorted<'v>((field, words): &(Field, Vec<&'v str>)) -> (Field, Vec<&'v str>) {
    let mut words = words.clone();
    words.sort_unstable();
    (field.clone(), words)
}

/// The fields in which one step gave the same words in another order in a later pass.
pub(super) fn find(passes: &[&Pass]) -> HashSet<Field> {
    let mut sets = HashSet::new();
    for (id, run) in passes.iter().take(1).flat_map(|first| &first.runs) {
        for (number, step) in run.steps.iter().enumerate() {
            let own = lists_of_words(step);
            let contents: HashSet<_> = own.iter().map(sorted).collect();
            let others = passes[1..].iter().filter_map(|pass| pass.runs.get(id)?.steps.get(number));
            let lists = others.filter(|_| !own.is_empty()).flat_map(lists_of_words);
            sets.extend(
                lists
                    .filter(|list| !own.contains(list) && contents.contains(&sorted(list)))
                    .map(|list| list.0),
            );
        }
    }
    sets
}
