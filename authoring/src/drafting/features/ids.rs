//! Giving each feature an id of its own.

use std::collections::HashMap;

use yardstick_inventory::Item;
use yardstick_suite::SuiteError;

fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Gives each item an id of its own: from its title if it has none, and with its domain if ids repeat
/// from one domain to the next.
pub(super) fn assign(items: Vec<Item>, warnings: &mut Vec<String>) -> Result<Vec<Item>, SuiteError> {
    let mut domains = HashMap::new();
    let mut numbered = items.iter().filter(|item| !item.id.is_empty());
    let ids_repeat = numbered.any(|item| *domains.entry(&item.id).or_insert(&item.group) != &item.group);
    let (mut unique, mut places) = (Vec::<Item>::new(), HashMap::new());
    for mut item in items {
        let needs_domain = !slug(&item.group).is_empty() && (ids_repeat || item.id.is_empty());
        if item.id.is_empty() {
            item.id = Some(slug(&item.title)).filter(|slug| !slug.is_empty()).unwrap_or(item.title.clone());
        }
        if needs_domain {
            item.id = format!("{}.{}", slug(&item.group), item.id);
        }
        match unique.get(*places.entry(item.id.clone()).or_insert(unique.len())) {
            None => unique.push(item),
            Some(first) if first.title == item.title => {
                warnings.push(format!("{}: `{}` comes twice, and is listed once", item.at, item.id));
            }
            Some(first) => {
                let message = format!("`{}` is the id of another feature too, at {}", item.id, first.at);
                return Err(item.at.error(message).help("give each feature an id of its own"));
            }
        }
    }
    Ok(unique)
}
