//! Cutting a page down to what the suite made.
//!
//! A row of a table, an item of a list or an article stays if it has a mark, and so does any other line that has one.

use std::collections::HashSet;

use ego_tree::{NodeId, NodeRef};
use scraper::{ElementRef, Html, Node};

use super::elements::{keyword, tag};
use super::text::is_inline;
use crate::body::squeeze;
use crate::own::Marks;

fn is_row(element: ElementRef) -> bool {
    matches!(tag(element), "article" | "li" | "option" | "tr")
        || matches!(keyword(element, "role").as_str(), "article" | "listitem" | "option" | "row")
}

/// Whether it is the row that names a table's columns.
fn is_heading_row(element: ElementRef) -> bool {
    let is_in_head = element.parent().and_then(ElementRef::wrap).is_some_and(|parent| tag(parent) == "thead");
    tag(element) == "tr" && (is_in_head || element.child_elements().all(|cell| tag(cell) == "th"))
}

/// The element that shows the text of `node`, or that holds it as a field's value, if that has a mark.
fn marked<'h>(node: NodeRef<'h, Node>, marks: &Marks) -> Option<ElementRef<'h>> {
    let (element, text) = match node.value() {
        Node::Text(text) => (ElementRef::wrap(node.parent()?)?, &**text),
        Node::Element(input) if input.name() == "input" => (ElementRef::wrap(node)?, input.attr("value")?),
        _ => return None,
    };
    (!matches!(tag(element), "script" | "style") && marks.are_in(&squeeze(text))).then_some(element)
}

#[derive(Default)]
struct Kept {
    rows: HashSet<NodeId>,
    lines: HashSet<NodeId>,
    /// The elements around those.
    around: HashSet<NodeId>,
}

impl Kept {
    fn of(root: ElementRef, marks: &Marks) -> Kept {
        let mut kept = Kept::default();
        for element in root.descendants().filter_map(|node| marked(node, marks)) {
            let outwards =
                || std::iter::once(element).chain(element.ancestors().filter_map(ElementRef::wrap));
            // A row that holds the page's main part only arranges the page.
            let is_a_thing = |row: &ElementRef| row.descendent_elements().all(|inner| tag(inner) != "main");
            let row = outwards().find(|it| is_row(*it)).filter(is_a_thing);
            let Some(part) = row.or_else(|| outwards().find(|it| !is_inline(*it))) else { continue };
            let parts = if row.is_some() { &mut kept.rows } else { &mut kept.lines };
            if !parts.insert(part.id()) {
                continue;
            }
            kept.around.extend(part.ancestors().map(|it| it.id()));
            let table = outwards().find(|it| tag(*it) == "table").filter(|_| tag(part) == "tr");
            let first = table.and_then(|table| table.descendent_elements().find(|it| tag(*it) == "tr"));
            if let Some(heading) = first.filter(|it| is_heading_row(*it)) {
                kept.rows.insert(heading.id());
                kept.around.extend(heading.ancestors().map(|it| it.id()));
            }
        }
        kept
    }
}

/// What the nodes inside an element need in order to stay.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    /// All but other rows stay.
    Row,
    /// Text, inline elements and links with a mark stay.
    Line,
    Other,
}

/// Takes out of `root` all that has none of `marks`, and says how many parts with text that was.
pub(super) fn prune(html: &mut Html, root: NodeId, marks: &Marks) -> usize {
    let Some(root) = html.tree.get(root).and_then(ElementRef::wrap) else { return 0 };
    let (kept, mut gone, mut count) = (Kept::of(root, marks), Vec::new(), 0);
    let mut pending = vec![(*root, Inside::Other)];
    while let Some((node, outer)) = pending.pop() {
        let (id, element) = (node.id(), ElementRef::wrap(node));
        let stays = match (outer, element) {
            (Inside::Row, Some(element)) => !is_row(element),
            // Links in one line are often a list.
            (Inside::Line, Some(link)) if tag(link) == "a" => {
                link.descendants().any(|it| marked(it, marks).is_some())
            }
            (Inside::Line, Some(element)) => is_inline(element),
            (outer, _) => outer != Inside::Other,
        };
        let inside = match stays {
            _ if kept.rows.contains(&id) => Inside::Row,
            true => outer,
            false if kept.lines.contains(&id) => Inside::Line,
            false if kept.around.contains(&id) || id == root.id() => Inside::Other,
            false => {
                gone.push(id);
                count += usize::from(element.is_some_and(|it| it.text().any(|text| !text.trim().is_empty())));
                continue;
            }
        };
        pending.extend(node.children().map(|child| (child, inside)));
    }
    for id in gone {
        html.tree.get_mut(id).iter_mut().for_each(|node| node.detach());
    }
    count
}
