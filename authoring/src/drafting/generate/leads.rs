//! What needs no target: draft flows for journeys, and leads for the features that nothing covers.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use yardstick_golden::Symbol;
use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_runtime::is_secret_name;
use yardstick_suite::Suite;

use crate::drafting::emit::literal;
use crate::infer::names::{is_plural, means, subject, words};

/// The most operations, and the most journeys, that one feature is given.
const LEADS: usize = 5;
const FILLERS: [&str; 14] =
    ["a", "an", "the", "of", "to", "in", "on", "for", "by", "and", "or", "with", "from", "api"];
/// Words that features and operations use for the same thing, each group under its first.
const SYNONYMS: [&[&str]; 4] = [
    &["create", "add", "new", "post"],
    &["update", "edit", "change", "patch", "put"],
    &["delete", "remove"],
    &["get", "list", "show", "view", "read"],
];

/// The items of `kind` that are not excluded and that no test names in `covers`.
fn open<'i>(suite: &Suite, inventory: &'i Inventory, kind: Kind) -> Vec<&'i Item> {
    let is_named =
        |item: &Item| suite.tests.iter().flat_map(|test| &test.covers).any(|(id, _)| *id == item.id);
    let lists = inventory.list(kind).into_iter();
    lists
        .flat_map(|list| list.items.iter().filter(|item| list.excuse(item).is_none() && !is_named(item)))
        .collect()
}

/// The symbol for the parameter that follows the segments `before`, on a page with this `title`.
fn fitting<'s>(symbols: &[&'s Symbol], before: &[&str], parameter: &str, title: &str) -> Option<&'s Symbol> {
    let of_kind = |segment: &&str| {
        let kind = subject(segment)?;
        symbols.iter().copied().find(|symbol| means(&kind, symbol.kind()))
    };
    let named = symbols.iter().copied().find(|symbol| parameter == format!("{{{symbol}}}"));
    let route: Vec<_> =
        before.iter().copied().rev().take_while(|it| !it.is_empty() && !it.contains('{')).collect();
    // `/tasks/7` is a task, but `/export/tasks/7` may be the tasks of something else.
    let nearest = route.first().filter(|nearest| route.len() == 1 || !is_plural(nearest));
    let is_in_title = |symbol: &&Symbol| {
        let name = symbol.as_str().split_once(':').map(|(_, name)| words(name)).unwrap_or_default();
        !name.is_empty()
            && !before.iter().any(|it| it.contains('{'))
            && words(title).windows(name.len()).any(|it| it == name)
    };
    named
        .or_else(|| of_kind(&parameter))
        .or_else(|| nearest.and_then(of_kind))
        .or_else(|| symbols.iter().copied().filter(|symbol| !is_secret_name(symbol.kind())).find(is_in_title))
        .or_else(|| route.iter().find_map(of_kind))
}

/// The page's address, with one of the seed's symbols for each parameter.
fn address(suite: &Suite, journey: &Item) -> Result<String, String> {
    let symbols: Vec<_> =
        suite.seed.steps.iter().flat_map(|step| &step.binds).map(|bind| &bind.symbol).collect();
    let segments: Vec<_> = journey.id.split('/').collect();
    let fill = |(place, segment): (usize, &&str)| match segment.contains('{') {
        false => Ok(literal(segment)),
        true => fitting(&symbols, &segments[..place], segment, &journey.title)
            .map(|symbol| format!("${{{symbol}}}"))
            .ok_or_else(|| format!("the seed binds nothing that fits `{segment}`")),
    };
    Ok(segments.iter().enumerate().map(fill).collect::<Result<Vec<_>, _>>()?.join("/"))
}

/// A flow for each journey that is a page, and the reason for each that has none.
pub(super) fn flows(suite: &Suite, inventory: &Inventory) -> (Vec<Value>, Map<String, Value>) {
    let (mut flows, mut gaps) = (Vec::new(), Map::new());
    for journey in open(suite, inventory, Kind::Journey) {
        let page = if journey.id.starts_with('/') {
            address(suite, journey)
        } else {
            Err("its id is no path".to_owned())
        };
        match page {
            Ok(page) => {
                let mut flow = json!({"name": format!("open {}", journey.id)});
                let known =
                    journey.identities.iter().find(|name| suite.config.identities.contains_key(*name));
                if let Some(name) =
                    known.filter(|_| !journey.identities.contains(&suite.config.default_actor.name))
                {
                    flow["as"] = name.as_str().into();
                }
                flow["steps"] = json!([{"goto": page}, {"snapshot": "page"}]);
                flows.push(flow);
            }
            Err(reason) => drop(gaps.insert(journey.id.clone(), reason.into())),
        }
    }
    (flows, gaps)
}

fn vocabulary(item: &Item) -> BTreeSet<String> {
    let usual = |word: String| {
        SYNONYMS.iter().find(|group| group.contains(&&*word)).map_or(word, |it| it[0].to_owned())
    };
    let all = words(&format!("{} {} {}", item.id, item.group, item.title));
    all.iter()
        .filter(|word| !FILLERS.contains(&word.as_str()))
        .filter_map(|word| subject(word))
        .map(usual)
        .collect()
}

/// For each uncovered feature, the operations and journeys that share its rarest words.
pub(super) fn related(suite: &Suite, inventory: &Inventory) -> Map<String, Value> {
    let lists = [Kind::Operation, Kind::Journey].map(|kind| {
        let items = inventory.list(kind).into_iter().flat_map(|list| &list.items);
        (kind, items.map(|item| (&item.id, vocabulary(item))).collect::<Vec<_>>())
    });
    let leads = |feature: &Item| {
        let (own, mut leads) = (vocabulary(feature), Map::new());
        for (kind, items) in &lists {
            let weight =
                |word| 1000 / items.iter().filter(|(_, words)| words.contains(word)).count().max(1) + 1;
            let weights: Vec<_> = own.iter().map(|word| (word, weight(word))).collect();
            let scored = items.iter().filter_map(|(id, words)| {
                let shared = || weights.iter().filter(|(word, _)| words.contains(*word));
                let has_noun = shared().any(|(word, _)| !SYNONYMS.iter().any(|group| group[0] == *word));
                has_noun.then(|| (std::cmp::Reverse(shared().map(|it| it.1).sum::<usize>()), id.len(), *id))
            });
            let best: Vec<_> =
                scored.collect::<BTreeSet<_>>().into_iter().take(LEADS).map(|it| it.2).collect();
            leads.extend((!best.is_empty()).then(|| (kind.plural().to_owned(), json!(best))));
        }
        (feature.id.clone(), leads.into())
    };
    open(suite, inventory, Kind::Feature).into_iter().map(leads).collect()
}
