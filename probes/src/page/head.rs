//! What a page says about itself.

use serde_json::{Map, Value};

use super::elements::{Elements, around, keyword, tag};
use super::put;
use crate::body::{append, squeeze};

/// The `<meta>` names that readers, search engines or browsers act on. So do those that begin like [`CARDS`].
const NAMES: [&str; 6] = ["author", "description", "googlebot", "keywords", "referrer", "robots"];
const CARDS: [&str; 4] = ["og:", "twitter:", "article:", "product:"];
/// The relations of a `<link>` that lead to a page or a feed.
const RELATIONS: [&str; 4] = ["alternate", "canonical", "next", "prev"];

pub(super) fn title(elements: &Elements) -> Option<String> {
    let (title, _) =
        elements.named(&["title"]).find(|(title, _)| around(*title).all(|outer| tag(outer) != "svg"))?;
    Some(squeeze(&title.text().collect::<String>()))
}

/// When the browser leaves the page by itself, and for where.
pub(super) fn refresh(elements: &Elements) -> Option<Map<String, Value>> {
    let (meta, _) = elements.named(&["meta"]).find(|(meta, _)| keyword(*meta, "http-equiv") == "refresh")?;
    let content = meta.attr("content")?;
    let (seconds, target) = content.split_once([';', ',']).unwrap_or((content, ""));
    let target = match target.split_once('=') {
        Some((name, url)) if name.trim().eq_ignore_ascii_case("url") => url,
        _ => target,
    };
    let target = target.trim().trim_matches(['"', '\'']);
    let mut refresh = Map::new();
    put(&mut refresh, "after", format!("{} s", seconds.trim()));
    put(&mut refresh, "url", (!target.is_empty()).then(|| elements.resolve(target)));
    Some(refresh)
}

/// Its description, its other addresses, and whether it has a stylesheet, under whatever name.
pub(super) fn facts(elements: &Elements) -> Map<String, Value> {
    let mut facts = Map::new();
    for (element, _) in elements.named(&["meta", "link"]) {
        let name =
            element.attr("name").or(element.attr("property")).unwrap_or("").trim().to_ascii_lowercase();
        if NAMES.contains(&name.as_str()) || CARDS.iter().any(|card| name.starts_with(card)) {
            let content = squeeze(element.attr("content").unwrap_or(""));
            append(&mut facts, &name, if name == "robots" { directives(&content) } else { content }.into());
        }
        let Some(href) = element.attr("href") else { continue };
        for relation in keyword(element, "rel").split_whitespace() {
            if RELATIONS.contains(&relation) {
                append(&mut facts, relation, elements.resolve(href).into());
            } else if relation == "stylesheet" {
                put(&mut facts, relation, true);
            }
        }
    }
    facts
}

/// A list whose order, case and spacing are free.
fn directives(list: &str) -> String {
    let mut directives: Vec<_> =
        list.split(',').map(|directive| directive.trim().to_ascii_lowercase()).collect();
    directives.sort();
    directives.join(", ")
}
