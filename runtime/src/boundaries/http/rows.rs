//! Finding the rows of a page, where the step does not say which list they are in.

use serde_json::Value;

/// How many objects deep a list is looked for.
const MAX_DEPTH: usize = 4;
/// Where HAL, JSON:API and their like keep the links to other pages, which even an empty page has.
const LINKS: [&str; 2] = ["links", "_links"];

/// The places of the lists in a first page. Any of them may hold the rows.
pub(super) struct Lists<'l> {
    places: Vec<Vec<&'l str>>,
    /// The page has links. With no list, it is then an empty page that leaves its list out.
    has_links: bool,
}

fn find<'v>(value: &'v Value, place: &[&'v str], found: &mut Vec<Vec<&'v str>>) {
    match value {
        Value::Array(_) => found.push(place.to_vec()),
        Value::Object(map) if place.len() < MAX_DEPTH => {
            map.iter().for_each(|(key, inner)| find(inner, &[place, &[key.as_str()]].concat(), found));
        }
        _ => {}
    }
}

fn rows_at<'v>(page: &'v Value, place: &[&str]) -> &'v [Value] {
    place.iter().fold(page, |value, key| &value[*key]).as_array().map_or(&[], Vec::as_slice)
}

impl<'l> Lists<'l> {
    pub fn of(first: &'l Value) -> Self {
        let mut places = Vec::new();
        find(first, &[], &mut places);
        let holds_links = |place: &Vec<&str>| place.iter().any(|key| LINKS.contains(key));
        if !places.iter().all(holds_links) {
            places.retain(|place| !holds_links(place));
        }
        Lists { places, has_links: LINKS.iter().any(|key| first.get(key).is_some()) }
    }

    pub fn are_missing(&self) -> bool {
        self.places.is_empty() && !self.has_links
    }

    /// Whether some list of `page` has rows, and not just those that it had on the page `before`.
    pub fn have_new_rows(&self, page: &Value, before: Option<&Value>) -> bool {
        self.places.iter().any(|place| {
            let rows = rows_at(page, place);
            !rows.is_empty() && before.is_none_or(|before| rows != rows_at(before, place))
        })
    }
}
