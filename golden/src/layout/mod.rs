//! What most pages of one identity share, such as a menu and a footer.
//!
//! A layout is stored once, and a stored page refers to its items by number. That loses nothing: a page is made
//! whole again when it is read, and all of it is matched. The layout then says which differences are its own.

mod items;
mod learning;
mod storing;

use std::collections::BTreeMap;

use self::items::{Item, Keys, aligned, items_of};
use crate::matcher::Spot;
use crate::value::KIND_KEY;
use crate::{Evidence, Golden, GoldenStep, Judgement, Order, Pattern, Template};

/// What parts the keys of a page's part in a layout's golden.
const KEY_SEPARATOR: &str = " > ";

/// The items that most pages share, for each part of a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    name: String,
    /// In the pages' order. `None` stands where some page has items of its own.
    parts: BTreeMap<Keys, Vec<Option<Item>>>,
}

/// For each part of a page, and each item of that part, its number in a layout if it is there.
type Places = BTreeMap<Keys, Vec<Option<usize>>>;

impl Layout {
    /// The id of the test that has the differences in all layouts.
    pub const TEST: &str = "layout";

    /// Whose layout it is.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The id under which the layout `name` is stored.
    pub fn id_of(name: &str) -> String {
        format!("{}: {name}", Layout::TEST)
    }

    /// Of `layouts`, the one of which the page in `step` has the most, and at least half. Where several tie, the
    /// one called `preferred` is taken.
    pub fn best_for<'l>(step: &Pattern, layouts: &'l [Layout], preferred: &str) -> Option<&'l Layout> {
        let items = items_of(step);
        let scored = layouts.iter().filter_map(|layout| {
            let found = layout.places(&items).values().flatten().flatten().count();
            let size = layout.parts.values().flatten().flatten().count();
            (found > 0 && 2 * found >= size).then_some(((found, layout.name == preferred), layout))
        });
        scored.max_by_key(|(score, _)| *score).map(|(_, layout)| layout)
    }

    /// For each difference of `judgement`, whether it lies wholly in this layout. `step` is the pattern that was
    /// judged. A reply with another status is another page altogether, so none of its differences does.
    pub fn owns(&self, step: &Pattern, judgement: &Judgement) -> Vec<bool> {
        let is_other_page = judgement
            .differences
            .iter()
            .any(|it| ["status", KIND_KEY].contains(&it.path.to_string().as_str()));
        let places = self.places(&items_of(step));
        let owns =
            |number| !is_other_page && judgement.spot(number).is_some_and(|spot| self.holds(spot, &places));
        (0..judgement.differences.len()).map(owns).collect()
    }

    fn holds(&self, spot: &Spot, places: &Places) -> bool {
        let Some(items) = &spot.items else {
            let mut within = places
                .iter()
                .filter(|(keys, _)| keys.starts_with(&spot.keys))
                .flat_map(|(_, part)| part)
                .peekable();
            return within.peek().is_some() && within.all(Option::is_some);
        };
        let (Some(page), Some(shared)) = (places.get(&spot.keys), self.parts.get(&spot.keys)) else {
            return false;
        };
        if !items.is_empty() {
            return page.get(items.clone()).is_some_and(|part| part.iter().all(Option::is_some));
        }
        // Something was added. It is the layout's only where no page has anything of its own.
        let from = items.start.checked_sub(1).map_or(Some(0), |before| Some((*page.get(before)?)? + 1));
        let to = page.get(items.start).copied().unwrap_or(Some(shared.len()));
        from.is_some() && from == to
    }

    fn places(&self, items: &BTreeMap<Keys, Vec<Item>>) -> Places {
        let shared = |keys| self.parts.get(keys).map_or(&[][..], Vec::as_slice);
        items.iter().map(|(keys, part)| (keys.clone(), aligned(part, shared(keys)))).collect()
    }

    /// The layout as the golden that stores it.
    pub fn to_golden(&self, evidence: Evidence) -> Golden {
        let part = |(keys, items): (&Keys, &Vec<Option<Item>>)| {
            let items =
                items.iter().map(|item| item.as_ref().map_or(Pattern::Ignored, |item| item.pattern.clone()));
            (Template::literal(&keys.join(KEY_SEPARATOR)), Pattern::List(items.collect(), Order::Fixed))
        };
        let pattern = Pattern::map(vec![
            (Template::literal(KIND_KEY), Pattern::Text(Template::literal(Layout::TEST))),
            (Template::literal("body"), Pattern::map(self.parts.iter().map(part).collect())),
        ]);
        Golden {
            test: Layout::id_of(&self.name),
            steps_digest: String::new(),
            evidence,
            needs_file_order: false,
            rules: vec![],
            may_equal: vec![],
            witnesses: vec![],
            unawaited: vec![],
            steps: vec![GoldenStep { label: self.name.clone(), pattern }],
            edited: false,
        }
    }

    /// The layout that `golden` stores, if it stores one.
    pub fn from_golden(golden: &Golden) -> Option<Layout> {
        let [step] = golden.steps.as_slice() else { return None };
        let Pattern::Map { entries, .. } = step.pattern.get("body")? else { return None };
        let part = |(keys, list): &(Template, Pattern)| {
            let Pattern::List(items, _) = list else { return None };
            let items = items.iter().map(|item| (*item != Pattern::Ignored).then(|| Item::new(item.clone())));
            Some((keys.as_literal()?.split(KEY_SEPARATOR).map(str::to_owned).collect(), items.collect()))
        };
        Some(Layout { name: step.label.clone(), parts: entries.iter().map(part).collect::<Option<_>>()? })
    }
}
