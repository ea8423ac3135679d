//! What the columns of a table, or the keys of a record, mean.

use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError};

/// The names that each field goes by, the surest first: id, domain, title, description, partial, excluded.
const NAMES: [&[&str]; 6] = [
    &["id", "featureid", "key", "issuekey", "ref", "reference", "code", "number", "no", "nr"],
    &["domain", "area", "module", "category", "component", "epic", "group", "section"],
    &[
        "title",
        "featuretitle",
        "featurename",
        "name",
        "feature",
        "summary",
        "capability",
        "requirement",
        "story",
    ],
    &["description", "details", "notes"],
    &["partial"],
    &["excluded", "exclude", "exclusion"],
];

/// The place of each field in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Columns([Option<usize>; 6]);

impl Columns {
    /// `None` unless `header` names an id, a title or a description.
    pub fn of(header: &[String]) -> Option<Columns> {
        let bare = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let header: Vec<_> = header.iter().map(bare).collect();
        let mut places =
            NAMES.map(|names| names.iter().find_map(|name| header.iter().position(|it| it == name)));
        if places[2].is_none() {
            places.swap(2, 3);
        }
        places[2].or(places[0]).map(|_| Columns(places))
    }

    pub fn count(self) -> usize {
        self.0.iter().flatten().count()
    }

    /// The feature in `row`, which is in `domain` unless it says otherwise. `None` if it names none.
    pub fn item(self, row: &[String], domain: &str, at: Location) -> Result<Option<Item>, SuiteError> {
        let [id, group, title, description, partial, excluded] =
            self.0.map(|place| place.and_then(|place| row.get(place)).map_or("", |cell| cell.trim()));
        let reason = |cell: &str| match cell.to_lowercase().as_str() {
            "" | "-" | "no" | "n" | "false" | "0" | "n/a" | "na" | "null" | "none" => Ok(None),
            "yes" | "y" | "true" | "1" | "x" => {
                Err(at.error(format!("`{cell}` is not a reason")).help("say why it is excluded or partial"))
            }
            _ => Ok(Some(cell.to_owned())),
        };
        let (partial, excluded) = (reason(partial)?, reason(excluded)?);
        if partial.is_some() && excluded.is_some() {
            return Err(at
                .error("this feature is both partial and excluded")
                .help("keep one of the reasons"));
        }
        let item = Item::new(id, if group.is_empty() { domain } else { group }, title);
        let is_named = !item.id.is_empty() || !item.title.is_empty();
        Ok(is_named.then(|| Item { description: description.to_owned(), partial, excluded, at, ..item }))
    }
}

pub(super) fn line(file: &str, line: usize) -> Location {
    Location { line, column: 1, ..Location::file(file) }
}
