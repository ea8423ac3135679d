//! XML as a tree. Prefixes, attribute order, comments and the space between elements are free.

mod rpc;
mod soap;
mod values;

use std::cell::Cell;
use std::collections::HashSet;

use roxmltree::{Document, NS_XML_URI, Node, ParsingOptions};
use serde_json::{Map, Value};
use url::Url;
use yardstick_golden::value::MAX_DEPTH;

use super::kind::Kind;
use super::{append, html, squeeze};
use crate::ProbeError;
use crate::page::SentTexts;

/// How many bytes entities, namespaces and SOAP's references may add to a document.
const MAX_EXPANSION: usize = 64 << 20;
/// How deep elements may nest before they are parsed at all.
const MAX_NESTING: usize = 2 * MAX_DEPTH;
/// The roots of feeds, whose standards leave the order of an entry's fields open.
const FEEDS: [&str; 3] = ["feed", "rss", "RDF"];

/// The parser recurses, so a flood of open tags must be refused before it starts.
pub(super) fn nests_deeper_than(text: &str, limit: usize) -> bool {
    let (mut depth, mut rest) = (0_usize, text);
    while let Some((_, tag)) = rest.split_once('<') {
        let raw = [("![CDATA[", "]]>"), ("!--", "-->"), ("?", "?>")]
            .into_iter()
            .find(|(start, _)| tag.starts_with(start));
        rest = raw.map_or(tag, |(_, end)| tag.split_once(end).map_or("", |(_, after)| after));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !closes_itself(tag) {
            depth += 1;
        }
        if depth > limit {
            return true;
        }
    }
    false
}

fn closes_itself(tag: &str) -> bool {
    let mut quote = None;
    let end = tag.find(|c| {
        match c {
            _ if quote == Some(c) => quote = None,
            '"' | '\'' => quote = quote.or(Some(c)),
            _ => {}
        }
        c == '<' || (c == '>' && quote.is_none())
    });
    end.is_some_and(|end| tag[..end].ends_with('/'))
}

/// The most bytes that the entities which `text` declares could expand to.
fn expansion_of_entities(text: &str) -> usize {
    let values = || {
        text.split("<!ENTITY").skip(1).filter_map(|declaration| {
            let (before, value) = declaration.split_once(['"', '\''])?;
            value.split(char::from(declaration.as_bytes()[before.len()])).next()
        })
    };
    // The parser follows at most 255 references from one.
    let fan_out = if values().any(|value| value.replace("&#", "").contains('&')) { 255 } else { 1 };
    values()
        .map(str::len)
        .max()
        .unwrap_or(0)
        .saturating_mul(fan_out)
        .saturating_mul(text.matches('&').count())
}

/// `None` if `text` is not well-formed.
pub(super) fn read(text: &str, url: &Url, sent: &SentTexts) -> Result<Option<(Kind, Value)>, ProbeError> {
    if nests_deeper_than(text, MAX_NESTING) {
        return Err(ProbeError::TooDeep);
    }
    if expansion_of_entities(text) > MAX_EXPANSION {
        return Err(too_large());
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let Ok(document) = Document::parse_with_options(text.trim_start(), options) else { return Ok(None) };
    let root = document.root_element();
    if let Some(mut call) = rpc::read(root) {
        html::read_strings(&mut call, url, sent)?;
        return Ok(Some((Kind::XmlRpc, call)));
    }
    let reader = TreeReader {
        url,
        sent,
        keeps_order: !FEEDS.contains(&name_of(root)),
        references: soap::References::of(root),
        expansion: Cell::new(0),
    };
    Ok(Some((Kind::Xml, Map::from_iter([(name_of(root).to_owned(), reader.element(root, 0)?)]).into())))
}

fn too_large() -> ProbeError {
    ProbeError::Unreadable(format!("XML that expands by more than the limit of {} MB", MAX_EXPANSION >> 20))
}

fn name_of<'n>(node: Node<'n, '_>) -> &'n str {
    node.tag_name().name()
}

/// The text directly inside `node`.
fn own_text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

struct TreeReader<'r, 'x> {
    url: &'r Url,
    sent: &'r SentTexts,
    keeps_order: bool,
    references: soap::References<'r, 'x>,
    expansion: Cell<usize>,
}

impl<'r, 'x> TreeReader<'r, 'x> {
    fn expand_by(&self, bytes: usize) -> Result<(), ProbeError> {
        self.expansion.update(|total| total + bytes);
        if self.expansion.get() > MAX_EXPANSION { Err(too_large()) } else { Ok(()) }
    }

    /// `text`, which is `source` with a namespace spelled out.
    fn expanded(&self, text: String, source: &str) -> Result<Value, ProbeError> {
        self.expand_by(text.len().saturating_sub(source.len())).map(|()| text.into())
    }

    /// An element with only text is that text. Any other is an object of `@attributes`, children, `#text` and
    /// `#order`.
    fn element(&self, named: Node<'r, 'x>, depth: usize) -> Result<Value, ProbeError> {
        // Repeated children add a list to each level, and the golden file must still be readable.
        if 2 * depth > MAX_DEPTH {
            return Err(ProbeError::TooDeep);
        }
        let node = self.references.target_of(named).unwrap_or(named);
        if node != named {
            // A tree takes some twenty times the room of its source.
            self.expand_by(20 * node.range().len())?;
        }
        let mut map = Map::new();
        let namespace = named.tag_name().namespace();
        if namespace != named.parent_element().and_then(|parent| parent.tag_name().namespace()) {
            map.insert("@xmlns".to_owned(), self.expanded(namespace.unwrap_or("").to_owned(), "")?);
        }
        for attribute in node.attributes().filter(|attribute| !self.references.is_plumbing(node, attribute)) {
            let Some(value) = values::of_attribute(node, &attribute) else { continue };
            append(&mut map, &format!("@{}", attribute.name()), self.expanded(value, attribute.value())?);
            if let Some(namespace) = attribute.namespace().filter(|namespace| *namespace != NS_XML_URI) {
                append(
                    &mut map,
                    &format!("@{} xmlns", attribute.name()),
                    self.expanded(namespace.to_owned(), "")?,
                );
            }
        }
        let children: Vec<_> =
            node.children().filter(|child| child.is_element() && !self.references.is_free(*child)).collect();
        for child in &children {
            append(&mut map, name_of(*child), self.element(*child, depth + 1)?);
        }
        let text = own_text(node);
        let text = text.trim();
        if !children.is_empty() && !text.is_empty() {
            map.insert("#order".to_owned(), mixed_order(node).into());
        } else if self.keeps_order {
            map.extend(sequence(&children).map(|order| ("#order".to_owned(), order.into())));
        }
        let content = if let Some(page) = html::fragment(text, self.url, self.sent)? {
            page
        } else if children.is_empty() {
            self.expanded(values::of_text(node, text), text)?
        } else {
            squeeze(text).into()
        };
        if map.is_empty() {
            return Ok(content);
        } else if !text.is_empty() {
            map.insert("#text".to_owned(), content);
        }
        Ok(map.into())
    }
}

/// Text with each element's name in its place, such as `Pay [b] by [date]`.
fn mixed_order(node: Node) -> String {
    let piece = |child: Node| match child.text() {
        _ if child.is_element() => format!("[{}]", name_of(child)),
        Some(text) if child.is_text() => text.to_owned(),
        _ => String::new(),
    };
    squeeze(&node.children().map(piece).collect::<String>())
}

/// The names of `children` in their order, if they have several. Where those of one name all stand together,
/// the name comes once, so that one more row is no difference in order.
fn sequence(children: &[Node]) -> Option<String> {
    let all: Vec<_> = children.iter().map(|child| name_of(*child)).collect();
    let mut runs = all.clone();
    runs.dedup();
    let stand_together = runs.iter().collect::<HashSet<_>>().len() == runs.len();
    (runs.len() > 1).then(|| if stand_together { runs } else { all }.join(", "))
}
