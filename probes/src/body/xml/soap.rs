//! What SOAP leaves to the toolkit: an empty header, and whether a value is in its place or referred to.

use std::collections::{HashMap, HashSet};

use roxmltree::{Attribute, Node};

use super::name_of;

const NAMESPACES: [&str; 4] = [
    "http://schemas.xmlsoap.org/soap/envelope/",
    "http://schemas.xmlsoap.org/soap/encoding/",
    "http://www.w3.org/2003/05/soap-envelope",
    "http://www.w3.org/2003/05/soap-encoding",
];

pub(super) fn is_soap(node: Node) -> bool {
    node.tag_name().namespace().is_some_and(|namespace| NAMESPACES.contains(&namespace))
}

/// The values that stand apart in an envelope's body, by the ids that `href="#id"` gives.
pub(super) struct References<'r, 'x> {
    targets: HashMap<&'r str, Node<'r, 'x>>,
}

fn reference<'r>(node: Node<'r, '_>) -> Option<&'r str> {
    if node.has_children() { None } else { node.attribute("href")?.strip_prefix('#') }
}

impl<'r, 'x> References<'r, 'x> {
    pub fn of(root: Node<'r, 'x>) -> Self {
        let Some(body) = root.children().find(|child| is_soap(*child) && name_of(*child) == "Body") else {
            return References { targets: HashMap::new() };
        };
        let used: HashSet<_> = body.descendants().filter_map(reference).collect();
        let with_id = body.children().filter_map(|child| Some((child.attribute("id")?, child)));
        References { targets: with_id.filter(|(id, _)| used.contains(id)).collect() }
    }

    /// The element that holds the value of `node`, if `node` only refers to it.
    pub fn target_of(&self, node: Node) -> Option<Node<'r, 'x>> {
        self.targets.get(reference(node)?).copied()
    }

    fn is_target(&self, node: Node) -> bool {
        node.attribute("id")
            .and_then(|id| self.targets.get(id))
            .is_some_and(|target| target.id() == node.id())
    }

    /// Whether the element is left out where it stands.
    pub fn is_free(&self, node: Node) -> bool {
        self.is_target(node)
            || (is_soap(node) && name_of(node) == "Header" && node.first_element_child().is_none())
    }

    /// Whether the attribute only says how the message is put together.
    pub fn is_plumbing(&self, node: Node, attribute: &Attribute) -> bool {
        match attribute.namespace() {
            Some(namespace) => {
                NAMESPACES.contains(&namespace) && ["encodingStyle", "root"].contains(&attribute.name())
            }
            None => attribute.name() == "id" && self.is_target(node),
        }
    }
}
