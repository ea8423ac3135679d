//! Finding what most pages share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Layout;
use super::items::{Item, Keys, items_of};
use crate::Pattern;
use crate::value::CELL_BORDER;

/// With fewer different pages than this, what they share may well be their content.
const MIN_PAGES: usize = 3;

type Page = BTreeMap<Keys, Vec<Item>>;

/// Whether an item is a page's own, however many pages have it.
fn is_content(keys: &Keys, item: &Item) -> bool {
    let is_loosened = item.pattern == Pattern::Ignored;
    is_loosened
        || keys.first().is_none_or(|part| part == "sent_as_markup")
        || item.spelling.contains(CELL_BORDER)
}

/// Each item with how often it has come before, so that a second "Home" is shared only if most pages have two.
fn numbered(items: &[Item]) -> impl Iterator<Item = (&str, usize)> {
    let mut counts = HashMap::<&str, usize>::new();
    items.iter().map(move |item| {
        let count = counts.entry(&item.spelling).or_default();
        *count += 1;
        (item.spelling.as_str(), *count)
    })
}

/// The items under `keys` that more than half of `pages` have, in the order of the page that has the most of them.
fn shared(keys: &Keys, pages: &[&Page]) -> Vec<Option<Item>> {
    let parts = || pages.iter().filter_map(|page| page.get(keys));
    let mut counts = HashMap::<_, usize>::new();
    parts().flat_map(|part| numbered(part)).for_each(|item| *counts.entry(item).or_default() += 1);
    let most_have = |item: &(&str, usize)| counts[item] >= MIN_PAGES && 2 * counts[item] > pages.len();
    let of_part = |part: &'_ Vec<Item>| -> Vec<_> {
        let kept = part
            .iter()
            .zip(numbered(part))
            .filter(|(item, counted)| most_have(counted) && !is_content(keys, item));
        kept.map(|(item, _)| Some(item.clone())).collect()
    };
    parts().map(of_part).rev().max_by_key(Vec::len).unwrap_or_default()
}

impl Layout {
    /// The layout of one identity, from the label and the pattern of each of its steps. Steps with one label, or
    /// with one pattern, count as one page. `None` if its pages are too few, or share nothing.
    pub fn learn<'p>(name: &str, steps: impl Iterator<Item = (&'p str, &'p Pattern)>) -> Option<Layout> {
        let all: Vec<_> =
            steps.map(|(label, step)| (label, items_of(step))).filter(|(_, page)| !page.is_empty()).collect();
        let (mut labels, mut contents) = (HashSet::new(), HashSet::new());
        let mut different = Vec::new();
        for (label, page) in &all {
            let content: Vec<_> = page.values().flatten().map(|item| &item.spelling).collect();
            if labels.insert(label) && contents.insert(content) {
                different.push(page);
            }
        }
        let keys: BTreeSet<_> = different.iter().flat_map(|page| page.keys()).collect();
        let parts = keys.into_iter().map(|keys| (keys.clone(), shared(keys, &different)));
        let mut layout =
            Layout { name: name.to_owned(), parts: parts.filter(|(_, items)| !items.is_empty()).collect() };
        layout.mark_gaps(all.iter().map(|(_, page)| page));
        (!layout.parts.is_empty()).then_some(layout)
    }

    /// Puts a gap wherever one of `pages` has items of its own.
    fn mark_gaps<'p>(&mut self, pages: impl Iterator<Item = &'p Page>) {
        let mut gaps = BTreeSet::new();
        for (keys, part) in pages.flat_map(|page| self.places(page)) {
            // A page that has none of this part does not show where its own items would stand.
            let mut next = part.iter().any(Option::is_some).then_some(0);
            for place in part {
                match place {
                    Some(number) => next = Some(number + 1),
                    None => gaps.extend(next.map(|next| (keys.clone(), next))),
                }
            }
        }
        for (keys, number) in gaps.into_iter().rev() {
            self.parts.entry(keys).or_default().insert(number, None);
        }
    }
}
