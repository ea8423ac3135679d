//! The inventory's items that no test covers, and the operations and journeys that may prove such a feature.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_suite::Suite;
use yardstick_vocabulary::{Vocabulary, words};

/// The most operations, and the most journeys, that one feature is given.
const MAX_RELATED: usize = 5;

/// The one verb that stands for `word` and its synonyms, if it is a verb or an HTTP method.
fn usual_verb(vocabulary: &Vocabulary, word: &str) -> Option<&'static str> {
    match word {
        _ if word == "post" || vocabulary.is_create(word) => Some("create"),
        _ if word == "put" || word == "patch" || vocabulary.is_update(word) => Some("update"),
        _ if vocabulary.is_delete(word) => Some("delete"),
        _ if vocabulary.is_view(word) => Some("get"),
        _ => None,
    }
}

/// The words that say what an item is about, in the singular.
fn keywords(vocabulary: &Vocabulary, item: &Item) -> BTreeSet<String> {
    let all = words(&format!("{} {} {}", item.id, item.group, item.title));
    all.iter()
        .filter(|word| !vocabulary.is_stop_word(word))
        .filter_map(|word| vocabulary.subject(word))
        .map(|word| usual_verb(vocabulary, &word).map_or(word, str::to_owned))
        .collect()
}

/// For each uncovered feature, the operations and journeys that share its rarest words.
pub(super) fn related(suite: &Suite, inventory: &Inventory) -> Map<String, Value> {
    let vocabulary = &suite.vocabulary();
    let lists = [Kind::Operation, Kind::Journey].map(|kind| {
        let items = inventory.list(kind).into_iter().flat_map(|list| &list.items);
        (kind, items.map(|item| (&item.id, keywords(vocabulary, item))).collect::<Vec<_>>())
    });
    let related = |feature: &Item| {
        let (own, mut related) = (keywords(vocabulary, feature), Map::new());
        for (kind, items) in &lists {
            let weight =
                |word| 1000 / items.iter().filter(|(_, words)| words.contains(word)).count().max(1) + 1;
            let weights: Vec<_> = own.iter().map(|word| (word, weight(word))).collect();
            let scored = items.iter().filter_map(|(id, words)| {
                let shared = || weights.iter().filter(|(word, _)| words.contains(*word));
                let has_noun = shared().any(|(word, _)| usual_verb(vocabulary, word).is_none());
                has_noun.then(|| (std::cmp::Reverse(shared().map(|it| it.1).sum::<usize>()), id.len(), *id))
            });
            let best: Vec<_> =
                scored.collect::<BTreeSet<_>>().into_iter().take(MAX_RELATED).map(|it| it.2).collect();
            related.extend((!best.is_empty()).then(|| (kind.plural().to_owned(), json!(best))));
        }
        (feature.id.clone(), related.into())
    };
    uncovered(suite, inventory, Kind::Feature).into_iter().map(related).collect()
}

/// The items of `kind` that are not excluded and that no test names in `covers`.
pub(super) fn uncovered<'i>(suite: &Suite, inventory: &'i Inventory, kind: Kind) -> Vec<&'i Item> {
    let is_named =
        |item: &Item| suite.tests.iter().flat_map(|test| &test.covers).any(|(id, _)| *id == item.id);
    let lists = inventory.list(kind).into_iter();
    lists
        .flat_map(|list| list.items.iter().filter(|item| list.excuse(item).is_none() && !is_named(item)))
        .collect()
}
