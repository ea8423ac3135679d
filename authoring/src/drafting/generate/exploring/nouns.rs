//! What the name of an operation says that it is about.

use std::collections::BTreeSet;

use yardstick_vocabulary::{Vocabulary, singular, words};

/// The kind of thing that an operation is about: `task` for `rpc createTask`, `rpc getTaskByName` and `PUT /tasks/{}`.
pub(super) fn noun(operation: &str, vocabulary: &Vocabulary) -> Option<String> {
    let all = words(operation.split_once(' ').map_or(operation, |(_, rest)| rest));
    let named = all
        .iter()
        .take_while(|word| *word != "by")
        .filter(|it| !vocabulary.is_route_filler(it) && !vocabulary.is_id(it));
    named.last().map(|word| singular(word))
}

/// The words of `name`, each in the singular.
pub(super) fn nouns(name: &str) -> BTreeSet<String> {
    words(name).iter().map(|word| singular(word)).collect()
}
