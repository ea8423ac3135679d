//! A feature list in YAML or JSON: records or titles, in a list or under their domains.

use yardstick_inventory::Item;
use yardstick_suite::{Node, NodeKind, SuiteError, parse_yaml};

use super::columns::Columns;

/// Keys that hold the list, and are no domain's name.
const HOLDERS: [&str; 7] = ["features", "domains", "items", "data", "results", "records", "rows"];

pub(super) fn read(file: &str, text: &str) -> Result<Vec<Item>, SuiteError> {
    // Comments, and the fence of a pasted answer, become empty lines.
    let content = text
        .lines()
        .map(|line| if line.starts_with("```") || line.trim_start().starts_with("//") { "" } else { line });
    let text = &content.collect::<Vec<_>>().join("\n");
    // JSON may be indented with tabs and escape a character as two halves, and YAML may do neither.
    let plain = serde_json::from_str::<serde_json::Value>(text).map(|json| format!("{json:#}"));
    let node =
        parse_yaml(file, text).or_else(|error| plain.map_or(Err(error), |json| parse_yaml(file, &json)))?;
    if node.str().is_ok() {
        return Err(node.expected("a list or a mapping").help("remove any text around the list"));
    }
    let mut items = Vec::new();
    walk(&node, "", None, &mut items)?;
    Ok(items)
}

/// `key` is what a mapping holds `node` under.
fn walk(node: &Node, domain: &str, key: Option<&str>, items: &mut Vec<Item>) -> Result<(), SuiteError> {
    let entries = match &node.kind {
        NodeKind::Scalar(..) if node.is_null() => return Ok(()),
        NodeKind::Scalar(title, _) => {
            let item = Item { at: node.at.clone(), ..Item::new(key.unwrap_or(""), domain, title) };
            items.extend(Some(item).filter(|item| !item.title.is_empty()));
            return Ok(());
        }
        NodeKind::List(list) => {
            return list.iter().try_for_each(|it| walk(it, key.unwrap_or(domain), None, items));
        }
        NodeKind::Map(entries) => entries,
    };
    let (mut names, mut cells): (Vec<_>, Vec<_>) = entries
        .iter()
        .map(|(name, value)| (name.key().to_owned(), value.str().unwrap_or("").to_owned()))
        .unzip();
    let is_holder = |(name, value): &&(Node, Node)| {
        HOLDERS.contains(&&*name.key().to_lowercase()) && value.str().is_err()
    };
    if let Some((holder, list)) = entries.iter().find(is_holder) {
        let own = ["domain", "name", "title"].into_iter().find_map(|name| node.get(name)?.str().ok());
        let own = if holder.key() == "domains" { None } else { own };
        return walk(list, own.or(key).unwrap_or(domain), None, items);
    }
    if Columns::of(&names).is_none() {
        return entries
            .iter()
            .try_for_each(|(name, value)| walk(value, key.unwrap_or(domain), Some(name.key()), items));
    }
    if let Some(key) = key {
        names.push("id".to_owned());
        cells.push(key.to_owned());
    }
    let item =
        Columns::of(&names).map(|columns| columns.item(&cells, domain, node.at.clone())).transpose()?;
    items.push(
        item.flatten()
            .ok_or_else(|| node.error("this feature has no id and no title").help("give it one"))?,
    );
    Ok(())
}
