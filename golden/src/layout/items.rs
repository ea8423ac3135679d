//! A page as lists of items: its lines, its links, its forms and so on.

use std::collections::BTreeMap;

use super::KEY_SEPARATOR;
use crate::spelling::Spelling;
use crate::value::KIND_KEY;
use crate::{Order, Pattern};

/// The most pairs of items that are compared to line up one part of a page. Beyond it, nothing is shared.
const MAX_PAIRS: usize = 4_000_000;

/// The keys that lead from a page's body to one of its parts.
pub(super) type Keys = Vec<String>;

/// A line, a row of a list, or a single value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    /// As a golden spells it. Items that are spelled alike are the same.
    pub spelling: String,
    pub pattern: Pattern,
}

impl Item {
    pub fn new(pattern: Pattern) -> Item {
        Item { spelling: pattern.spell(Spelling::File).to_string(), pattern }
    }
}

/// The items of a text, a list or a single value.
pub(super) fn items_in(part: &Pattern) -> Vec<Item> {
    match part {
        Pattern::Prose(lines) => lines.iter().cloned().map(Pattern::Text).map(Item::new).collect(),
        Pattern::List(rows, Order::Fixed) => rows.iter().cloned().map(Item::new).collect(),
        single => vec![Item::new(single.clone())],
    }
}

/// The parts of the page that `step` froze; none if it froze something else.
pub(super) fn items_of(step: &Pattern) -> BTreeMap<Keys, Vec<Item>> {
    fn add(pattern: &Pattern, keys: &mut Keys, parts: &mut BTreeMap<Keys, Vec<Item>>) {
        let name = |key: &crate::Template| {
            key.as_literal().filter(|name| !name.contains(KEY_SEPARATOR.trim())).map(str::to_owned)
        };
        match pattern {
            Pattern::Map { entries, .. } if entries.iter().all(|(key, _)| name(key).is_some()) => {
                for (key, inner) in entries {
                    keys.extend(name(key));
                    add(inner, keys, parts);
                    keys.pop();
                }
            }
            part => drop(parts.insert(keys.clone(), items_in(part))),
        }
    }
    let mut parts = BTreeMap::new();
    let is_page = matches!(step.get(KIND_KEY), Some(Pattern::Text(kind)) if matches!(kind.as_literal(), Some("html" | "page")));
    if is_page && let Some(body @ Pattern::Map { .. }) = step.get("body") {
        add(body, &mut Keys::new(), &mut parts);
    }
    parts
}

/// For each item of `page`, its number in `shared`, by their longest common subsequence.
pub(super) fn aligned(page: &[Item], shared: &[Option<Item>]) -> Vec<Option<usize>> {
    let mut places = vec![None; page.len()];
    if shared.is_empty() || page.len() * shared.len() > MAX_PAIRS {
        return places;
    }
    let page: Vec<_> = page.iter().map(|item| Some(item.spelling.as_str())).collect();
    let shared: Vec<_> = shared.iter().map(|item| item.as_ref().map(|item| item.spelling.as_str())).collect();
    for change in similar::capture_diff_slices(similar::Algorithm::Myers, &page, &shared) {
        if let similar::DiffOp::Equal { old_index, new_index, len } = change {
            (0..len).for_each(|step| places[old_index + step] = Some(new_index + step));
        }
    }
    places
}
