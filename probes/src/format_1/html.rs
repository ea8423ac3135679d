//! HTML as what a reader gets from it: its text, its links and its fields.

use ego_tree::iter::Edge;
use scraper::{ElementRef, Html, Node};
use serde_json::{Map, Value, json};
use url::Url;
use yardstick_golden::value::{MAX_DEPTH, PROSE_KEY};

use super::forms;
use crate::ProbeError;

/// Elements that do not break the line that they are in.
const INLINE: [&str; 27] = [
    "a", "abbr", "b", "bdi", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins", "kbd",
    "mark", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u",
];
/// Elements whose content is not text for a reader. A text area's is its value.
const UNREAD: [&str; 8] = ["head", "iframe", "noscript", "script", "style", "svg", "template", "textarea"];
/// Elements that nest, and that must be closed.
const NESTING: [&str; 27] = [
    "article",
    "aside",
    "b",
    "blockquote",
    "center",
    "code",
    "details",
    "div",
    "dl",
    "em",
    "fieldset",
    "figure",
    "footer",
    "header",
    "i",
    "label",
    "main",
    "nav",
    "ol",
    "pre",
    "section",
    "small",
    "span",
    "strong",
    "table",
    "u",
    "ul",
];

pub(super) fn parse_html(text: &str) -> Result<Html, ProbeError> {
    // Parsing takes time in the square of the depth. Only tags that must be closed are counted.
    let mut depth = 0_usize;
    for tag in text.split('<') {
        let name =
            tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or("");
        if NESTING.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        }
        if depth > 50 * MAX_DEPTH {
            return Err(ProbeError::TooDeep);
        }
    }
    Ok(Html::parse_document(text))
}

/// Whether text inside another format is HTML.
pub(super) fn is_markup(text: &str) -> bool {
    ["</p>", "</a>", "</div>", "</li>", "</span>", "</h1>", "</h2>", "</b>", "</strong>", "</td>", "<br"]
        .iter()
        .any(|tag| text.contains(tag))
}

/// `text` with each run of white space made one space, and without icon-font glyphs.
pub(super) fn squeeze(text: &str) -> String {
    text.replace(|c| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{200b}'), "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The readable text of an element, a line for each block.
fn readable(root: ElementRef) -> String {
    let (mut text, mut skipping) = (String::new(), None);
    for edge in root.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        match (edge, node.value(), skipping) {
            (Edge::Close(_), _, Some(skipped)) if skipped == node.id() => skipping = None,
            (.., Some(_)) => {}
            (Edge::Open(_), Node::Text(piece), _) => text += &piece.replace('\n', " "),
            (Edge::Open(_), Node::Element(element), _)
                if UNREAD.contains(&element.name()) || element.attr("hidden").is_some() =>
            {
                skipping = Some(node.id());
            }
            (Edge::Open(_), Node::Element(element), _)
                if element.name() == "input" || element.name() == "img" =>
            {
                // A button reads the same whether it is an `<input>` or a `<button>`.
                let is_button = matches!(element.attr("type"), Some("submit" | "button" | "reset"));
                text +=
                    &format!("\n{}\n", element.attr(if is_button { "value" } else { "alt" }).unwrap_or(""));
            }
            (_, Node::Element(element), _) if !INLINE.contains(&element.name()) => text.push('\n'),
            _ => {}
        }
    }
    text.lines().map(squeeze).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(super) fn read(html: &Html, url: &Url) -> Value {
    let named = |name: &'static str| {
        html.root_element().descendent_elements().filter(move |element| element.value().name() == name)
    };
    let (base, forms) = forms::read(html, url);
    let mut tree = Map::new();
    if let Some(title) = named("title").find(|title| {
        title.parent().and_then(ElementRef::wrap).is_none_or(|parent| parent.value().name() != "svg")
    }) {
        tree.insert("title".into(), squeeze(&title.text().collect::<String>()).into());
    }
    tree.insert(PROSE_KEY.into(), readable(html.root_element()).into());
    let link = |anchor: ElementRef| {
        // A link to `#` or to a script is a button in all but name.
        let href = anchor
            .attr("href")
            .map(str::trim)
            .filter(|href| *href != "#" && !href.starts_with("javascript:"))?;
        let url = if href.starts_with('#') {
            href.to_owned()
        } else {
            base.join(href).map_or_else(|_| href.to_owned(), String::from)
        };
        Some(json!({"text": squeeze(&readable(anchor)), "url": url}))
    };
    tree.insert("links".into(), named("a").filter_map(link).collect());
    tree.insert("forms".into(), forms);
    tree.into()
}
