//! Showing the rows of a list that came in another order.

use std::collections::HashSet;

use serde_json::Value;

use super::pairing::Pairing;
use crate::Pattern;
use crate::describe::shortened;

/// The most rows that are shown, and the most characters of each.
const MAX_ROWS: usize = 8;
const MAX_ROW_LENGTH: usize = 60;

/// The field whose literal text tells all of `items` apart, if there is one.
fn naming_field<'p>(items: &[&'p Pattern]) -> Option<&'p str> {
    let Pattern::Map { entries, .. } = items.first()? else { return None };
    let literal = |item: &'p Pattern, key: &str| match item.get(key)? {
        Pattern::Text(text) => text.as_literal(),
        _ => None,
    };
    entries.iter().filter_map(|(key, _)| key.as_literal()).find(|key| {
        items.iter().filter_map(|item| literal(item, key)).collect::<HashSet<_>>().len() == items.len()
    })
}

/// The rows in the recorded and in the seen order, in words, from the first that is out of place to the last.
/// Each order lists the numbers of the same items.
pub(super) fn moved_rows(
    items: &[Pattern],
    values: &[Value],
    pairing: &Pairing,
    [recorded, seen]: [&[usize]; 2],
) -> (String, String) {
    let moved = || (0..recorded.len()).filter(|place| recorded[*place] != seen[*place]);
    let (first, end) = (moved().next().unwrap_or(0), moved().next_back().map_or(0, |last| last + 1));
    let field = naming_field(&recorded[first..end].iter().map(|item| &items[*item]).collect::<Vec<_>>());
    let row = |item: &usize| {
        let row = &values[pairing[*item]?];
        Some(shortened(field.and_then(|field| row.get(field)).unwrap_or(row).to_string(), MAX_ROW_LENGTH))
    };
    let listed = |order: &[usize]| {
        let rows: Vec<_> = order[first..end].iter().take(MAX_ROWS).filter_map(row).collect();
        let (before, after) =
            (if first > 0 { "…, " } else { "" }, if first + rows.len() < order.len() { ", …" } else { "" });
        format!("rows in the order {before}{}{after}", rows.join(", "))
    };
    (listed(recorded), listed(seen))
}
