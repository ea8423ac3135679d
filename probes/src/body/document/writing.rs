//! Text documents and slides as their text, links and pictures. Styles and metadata are free.

use std::collections::BTreeSet;

use roxmltree::Node;
use serde_json::{Value, json};
use yardstick_golden::value::PROSE_KEY;

use super::image;
use super::limits::Unread;
use super::package::{Package, all_named, attribute, related, tag};
use crate::body::kind::Kind;
use crate::body::squeeze;

/// Elements whose text no reader sees: deleted text, a field's formula, and a drawing's second copy.
const UNSEEN: [&str; 6] = ["delText", "instrText", "moveFrom", "tracked-changes", "Fallback", "annotation"];
/// The parts beside the main one that hold text.
const MARGINS: [&str; 5] = ["header", "footer", "footnotes", "endnotes", "comments"];

/// The text of `node`: a line for each paragraph, and for each row of a table with `|` between its cells.
pub(super) fn text_of(node: Node) -> String {
    let mut text = String::new();
    write_text(node, &mut text);
    text.lines().map(squeeze).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn write_text(node: Node, text: &mut String) {
    let is_open_document =
        |node: Node| node.tag_name().namespace().is_some_and(|uri| uri.contains("opendocument"));
    match tag(node) {
        _ if node.is_text() => {
            if node.parent().is_some_and(|parent| tag(parent) == "t" || is_open_document(parent)) {
                *text += &node.text().unwrap_or("").replace('\n', " ");
            }
        }
        name if UNSEEN.contains(&name) => {}
        "tr" | "table-row" => {
            let cells = node.children().filter(|cell| matches!(tag(*cell), "tc" | "table-cell" | "sdt"));
            let cells: Vec<_> = cells.map(|cell| text_of(cell).replace('\n', " ")).collect();
            *text += &format!("\n{}\n", cells.join(" | "));
        }
        "tab" | "s" => text.push(' '),
        "noBreakHyphen" => text.push('-'),
        name => {
            node.children().for_each(|child| write_text(child, text));
            if matches!(name, "p" | "h" | "br" | "cr" | "line-break") {
                text.push('\n');
            }
        }
    }
}

/// What has been found in a document's parts.
#[derive(Default)]
struct Content {
    links: Vec<String>,
    images: Vec<Value>,
}

impl Content {
    /// Takes the links and pictures of the part `name`, and gives its text.
    fn take(&mut self, package: &Package, name: &str) -> Result<String, Unread> {
        let (part, relations) = (package.xml(name)?, package.relations(name)?);
        for node in part.descendants() {
            let target = || related(node, &relations).or_else(|| attribute(node, "href"));
            match tag(node) {
                "hyperlink" | "hlinkClick" | "a" => self.links.extend(target().map(str::to_owned)),
                "blip" | "imagedata" | "image" => {
                    if let Some(bytes) = target().and_then(|target| package.file(target)) {
                        package.budget.spend_bytes(bytes.len())?;
                        self.images.push(
                            image::read(bytes, package.budget).unwrap_or_else(|_| super::by_bytes(bytes)),
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(text_of(part.root()))
    }
}

/// The document of this kind whose main part is `main`.
pub(super) fn read(package: &Package, kind: Kind, main: &str) -> Result<Value, Unread> {
    let (mut content, relations) = (Content::default(), package.relations(main)?);
    let mut texts = Vec::new();
    // Libraries differ in how often they repeat a header, and in how they number the parts.
    let mut margins = BTreeSet::new();
    if kind == Kind::Pptx {
        for slide in all_named(package.xml(main)?.root(), "sldId") {
            texts.push(content.take(package, related(slide, &relations).ok_or(Unread::Damaged)?)?);
        }
    } else {
        texts.push(content.take(package, main)?);
    }
    for relation in relations.iter().filter(|relation| MARGINS.contains(&relation.role.as_str())) {
        margins.insert(text_of(package.xml(&relation.target)?.root()));
    }
    if kind == Kind::Odt && package.file("styles.xml").is_some() {
        let styles = package.xml("styles.xml")?;
        margins.extend(all_named(styles.root(), "master-page").flat_map(|page| page.children()).map(text_of));
    }
    texts.extend(margins);
    texts.retain(|text| !text.is_empty());
    Ok(json!({PROSE_KEY: texts.join("\n"), "links": content.links, "images": content.images}))
}
