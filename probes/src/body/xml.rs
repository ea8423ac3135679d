//! XML as a tree. Prefixes, attribute order, comments and the space between elements are free.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value};
use url::Url;
use yardstick_golden::value::MAX_DEPTH;

use super::{append, html};
use crate::ProbeError;

/// `None` if `text` is not well-formed.
pub(super) fn read(text: &str, url: &Url) -> Result<Option<Value>, ProbeError> {
    // The parser recurses, so a flood of open tags is refused before it starts.
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let closes_itself = tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        depth =
            if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(!closes_itself) };
        if depth > 50 * MAX_DEPTH {
            return Err(ProbeError::TooDeep);
        }
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let Ok(document) = Document::parse_with_options(text.trim_start(), options) else { return Ok(None) };
    let root = document.root_element();
    Ok(Some(Map::from_iter([(root.tag_name().name().to_owned(), element(root, url, 0)?)]).into()))
}

/// An element with only text is that text. Any other is an object of `@attributes`, children and `#text`.
fn element(node: Node, url: &Url, depth: usize) -> Result<Value, ProbeError> {
    // Repeated children add a list to each level, and the golden file must still be readable.
    if 2 * depth > MAX_DEPTH {
        return Err(ProbeError::TooDeep);
    }
    let mut map = Map::new();
    let namespace = node.tag_name().namespace();
    if namespace != node.parent_element().and_then(|parent| parent.tag_name().namespace()) {
        map.insert("@xmlns".to_owned(), namespace.unwrap_or("").into());
    }
    for attribute in node.attributes() {
        append(&mut map, &format!("@{}", attribute.name()), attribute.value().into());
    }
    for child in node.children().filter(Node::is_element) {
        append(&mut map, child.tag_name().name(), element(child, url, depth + 1)?);
    }
    let text: String = node.children().filter(Node::is_text).filter_map(|child| child.text()).collect();
    let text = text.trim();
    let content = html::embedded(text, url)?.unwrap_or_else(|| text.into());
    if map.is_empty() {
        return Ok(content);
    } else if !text.is_empty() {
        map.insert("#text".to_owned(), content);
    }
    Ok(map.into())
}
