//! Finding the texts that speak of the same as another, by their rarest shared words.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_suite::Suite;
use yardstick_vocabulary::{Vocabulary, words};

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

/// The words that say what `text` is about, in the singular.
fn keywords(vocabulary: &Vocabulary, text: &str) -> BTreeSet<String> {
    words(text)
        .iter()
        .filter(|word| !vocabulary.is_stop_word(word))
        .filter_map(|word| vocabulary.subject(word))
        .map(|word| usual_verb(vocabulary, &word).map_or(word, str::to_owned))
        .collect()
}

/// All that an inventory says of `item` in brief.
pub(super) fn text_of(item: &Item) -> String {
    format!("{} {} {}", item.id, item.group, item.title)
}

/// Some things by their ids, each with its words.
pub(super) struct Index<'i> {
    vocabulary: &'i Vocabulary,
    entries: Vec<(&'i str, BTreeSet<String>)>,
}

impl<'i> Index<'i> {
    pub fn new(vocabulary: &'i Vocabulary, texts: impl Iterator<Item = (&'i str, String)>) -> Self {
        Index { vocabulary, entries: texts.map(|(id, text)| (id, keywords(vocabulary, &text))).collect() }
    }

    /// The ids of at most `count` entries that share a noun with `text`, the closest first.
    pub fn closest(&self, text: &str, count: usize) -> Vec<&'i str> {
        let weight = |word: &String| {
            1000 / self.entries.iter().filter(|(_, words)| words.contains(word)).count().max(1) + 1
        };
        let weights: Vec<_> =
            keywords(self.vocabulary, text).into_iter().map(|word| (weight(&word), word)).collect();
        let scored = self.entries.iter().filter_map(|(id, words)| {
            let shared = || weights.iter().filter(|(_, word)| words.contains(word));
            let has_noun = shared().any(|(_, word)| usual_verb(self.vocabulary, word).is_none());
            has_noun.then(|| (Reverse(shared().map(|it| it.0).sum::<usize>()), id.len(), *id))
        });
        scored.collect::<BTreeSet<_>>().into_iter().take(count).map(|it| it.2).collect()
    }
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
