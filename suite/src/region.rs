//! Reading the region of a page that a step or a rule names.

use serde_json::Value;
use yardstick_golden::Region;

use crate::{Node, Step, SuiteError, suggestion};

const ROLES: [&str; 15] = [
    "alert",
    "article",
    "banner",
    "complementary",
    "contentinfo",
    "dialog",
    "form",
    "group",
    "list",
    "main",
    "navigation",
    "region",
    "search",
    "status",
    "table",
];

fn role(node: &Node) -> Result<String, SuiteError> {
    let role = node.str()?;
    if ROLES.contains(&role) {
        return Ok(role.to_owned());
    }
    Err(node.error(format!("no region has the role `{role}`")).help(suggestion(role, ROLES)))
}

/// Reads `main`, `{ role: table, name: Invoices }` or `{ id: content }`.
pub(crate) fn parse_region(node: &Node) -> Result<Region, SuiteError> {
    if !node.is_map() {
        return Ok(Region::Role { role: role(node)?, name: None });
    }
    let fields = node.fields("a region", &["role", "name", "id"])?;
    match (fields.optional("role", role)?, fields.string("name")?, fields.string("id")?) {
        (Some(role), name, None) => Ok(Region::Role { role, name }),
        (None, None, Some(id)) => Ok(Region::Id(id)),
        _ => Err(node
            .error("this names no region")
            .help("write `main`, `{ role: table, name: Invoices }` or `{ id: content }`")),
    }
}

/// The region as a suite spells it.
pub(crate) fn write_region(region: &Region) -> Value {
    match region {
        Region::Role { role, name: None } => role.as_str().into(),
        Region::Role { role, name: Some(name) } => serde_json::json!({"role": role, "name": name}),
        Region::Id(id) => serde_json::json!({"id": id}),
        _ => Value::Null,
    }
}

impl Step {
    /// The only part of a page that it freezes, if it names one.
    pub fn region(&self) -> Option<Region> {
        let region = self.definition.get("region")?;
        let text = |value: &Value| yardstick_golden::value::text_of(value).map(String::from);
        match text(&region["id"]) {
            Some(id) => Some(Region::Id(id)),
            None => Some(Region::Role {
                role: text(region.get("role").unwrap_or(region))?,
                name: text(&region["name"]),
            }),
        }
    }
}
