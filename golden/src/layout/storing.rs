//! Storing a page without its layout, and making it whole again.

use std::ops::Range;

use super::Layout;
use super::items::{Keys, items_of};
use crate::{Order, Path, Pattern, Segment, Template};

/// What is around the numbers in an item that stands for items of the layout. They are counted from 1.
const REFERENCE: (&str, &str) = ("‹layout ", "›");

fn reference(numbers: &Range<usize>) -> Pattern {
    Pattern::Text(Template::literal(&format!(
        "{}{}-{}{}",
        REFERENCE.0,
        numbers.start + 1,
        numbers.end,
        REFERENCE.1
    )))
}

fn referred(item: &Pattern) -> Option<Range<usize>> {
    let Pattern::Text(text) = item else { return None };
    let (first, last) =
        text.as_literal()?.strip_prefix(REFERENCE.0)?.strip_suffix(REFERENCE.1)?.split_once('-')?;
    Some(first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?)
}

/// Changes the lines or rows of the part under `keys`. A single value stays as it is.
fn edit(step: &mut Pattern, keys: &Keys, change: impl FnOnce(Vec<Pattern>) -> Vec<Pattern>) {
    let path = Path(["body".to_owned()].iter().chain(keys).cloned().map(Segment::Key).collect());
    match step.at_mut(&path) {
        Some(Pattern::List(rows, Order::Fixed)) => *rows = change(std::mem::take(rows)),
        Some(Pattern::Prose(lines)) => {
            let changed = change(lines.drain(..).map(Pattern::Text).collect());
            lines.extend(
                changed
                    .into_iter()
                    .filter_map(|line| if let Pattern::Text(line) = line { Some(line) } else { None }),
            );
        }
        _ => {}
    }
}

impl Layout {
    /// The name of the layout that a stored step refers to.
    pub fn named_by(step: &Pattern) -> Option<&str> {
        match step.get(Layout::TEST)? {
            Pattern::Text(name) => name.as_literal(),
            _ => None,
        }
    }

    /// Replaces each run of this layout's items in `step` by a reference. A page whose own text reads like a
    /// reference is left whole.
    pub fn take_out_of(&self, step: &mut Pattern) {
        let items = items_of(step);
        if items.values().flatten().any(|item| referred(&item.pattern).is_some()) {
            return;
        }
        for (keys, places) in self.places(&items) {
            let Some(shared) = self.parts.get(&keys) else { continue };
            edit(step, &keys, |items| {
                let mut kept: Vec<Pattern> = Vec::new();
                for (item, place) in items.into_iter().zip(places) {
                    let Some(number) = place else {
                        kept.push(item);
                        continue;
                    };
                    let run = kept
                        .last()
                        .and_then(referred)
                        .filter(|run| shared[run.end..number].iter().all(Option::is_none));
                    kept.truncate(kept.len() - usize::from(run.is_some()));
                    kept.push(reference(&(run.map_or(number, |run| run.start)..number + 1)));
                }
                kept
            });
        }
        if let Pattern::Map { entries, .. } = step {
            entries.push((Template::literal(Layout::TEST), Pattern::Text(Template::literal(&self.name))));
        }
    }

    /// Makes whole a step that refers to this layout, and says whether the layout has all that it refers to.
    #[must_use]
    pub fn put_back_into(&self, step: &mut Pattern) -> bool {
        if let Pattern::Map { entries, .. } = step {
            entries.retain(|(key, _)| key.as_literal() != Some(Layout::TEST));
        }
        for (keys, shared) in &self.parts {
            let whole = |item: Pattern| match referred(&item).and_then(|numbers| shared.get(numbers)) {
                Some(run) => run.iter().flatten().map(|item| item.pattern.clone()).collect(),
                None => vec![item],
            };
            edit(step, keys, |items| items.into_iter().flat_map(whole).collect());
        }
        let refers = |text: &Template| {
            text.as_literal().is_some_and(|text| text.starts_with(REFERENCE.0))
                && referred(&Pattern::Text(text.clone())).is_some()
        };
        !step.any(&mut |part| match part {
            Pattern::Prose(lines) => lines.iter().any(refers),
            Pattern::List(rows, _) => rows.iter().any(|row| referred(row).is_some()),
            _ => false,
        })
    }
}
