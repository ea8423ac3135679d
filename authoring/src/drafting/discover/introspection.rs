//! The operations of a GraphQL schema: the fields of its root types.

use serde_json::Value;
use yardstick_inventory::Item;

pub(super) const QUERY: &str = "{ __schema { queryType { name } mutationType { name } subscriptionType { name } \
    types { name fields(includeDeprecated: true) { name description } } } }";

/// `None` if `document` is no result of an introspection.
pub(super) fn operations(document: &Value) -> Option<Vec<Item>> {
    let schema = document.get("__schema").or(document["data"].get("__schema"))?;
    let mut items = Vec::new();
    for kind in ["query", "mutation", "subscription"] {
        let root = &schema[format!("{kind}Type")];
        let named = schema["types"].as_array().into_iter().flatten().find(|it| it["name"] == root["name"]);
        for field in named.unwrap_or(root)["fields"].as_array().into_iter().flatten() {
            let title = field["description"].as_str().and_then(|text| text.lines().next()).unwrap_or("");
            items
                .extend(field["name"].as_str().map(|name| Item::new(&format!("{kind} {name}"), kind, title)));
        }
    }
    Some(items)
}
