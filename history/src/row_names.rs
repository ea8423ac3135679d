//! Naming the rows along a path, so that what is accepted of one row is not accepted of another.

use serde_json::Value;
use yardstick_golden::{Order, Path, Pattern, Segment};

/// The most characters of a value that names a row.
const LONGEST_NAME: usize = 60;

/// A filter for `row`, such as `?@.name=="Lamp"`, by the first text that it shares with exactly one of `items`.
/// Gives that item too.
fn by_own_text<'p>(row: &Value, items: &'p [Pattern]) -> Option<(String, &'p Pattern)> {
    items.first()?.own_templates().into_iter().filter_map(|key| key.as_literal()).find_map(|key| {
        let text = row.get(key).filter(|it| it.as_str().is_some_and(|text| text.len() <= LONGEST_NAME))?;
        let literal = Pattern::literal(text);
        let mut having = items.iter().filter(|item| item.get(key) == Some(&literal));
        let item = having.next().filter(|_| having.next().is_none())?;
        Some((format!("?@.{key}=={text}"), item))
    })
}

/// `path` as an accepted difference spells it. Each row on the way is named by a constant that only it has, or
/// else by its number if the list has a fixed order, or else by `*`. `frozen` and `seen` are the whole step's.
pub fn with_row_names(path: &Path, frozen: &Pattern, seen: &Value) -> String {
    let (mut names, mut here) = (Vec::new(), Some((frozen, seen)));
    for (segment, general) in path.0.iter().zip(path.general().0).take(path.0.len().saturating_sub(1)) {
        let mut name = None;
        here = here.and_then(|(frozen, seen)| match (segment, frozen) {
            (Segment::Key(key), _) => frozen.get(key).zip(seen.get(key)),
            (Segment::Index(index), Pattern::List(items, order)) => {
                let row = seen.get(index)?;
                let is_in_place = *order == Order::Fixed && seen.as_array()?.len() == items.len();
                let by_number = || Some((index.to_string(), items.get(*index).filter(|_| is_in_place)?));
                let (own, item) = by_own_text(row, items).or_else(by_number)?;
                name = Some(own).filter(|_| items.len() > 1);
                Some((item, row))
            }
            _ => None,
        });
        if general == Segment::Each {
            names.push(name);
        }
    }
    let (general, mut names) = (path.general().to_string(), names.into_iter());
    let mut pieces = general.split("[*]");
    let first = pieces.next().unwrap_or("").to_owned();
    pieces.fold(first, |text, piece| {
        format!("{text}[{}]{piece}", names.next().flatten().as_deref().unwrap_or("*"))
    })
}
