//! Parsing a page so that it is known which form was open at each control.
//!
//! The tree alone does not say. A form that is opened between a table's rows is left empty, and one whose `<div>`
//! closes early is cut short, yet both own every control up to `</form>`.

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::collections::HashMap;

use ego_tree::NodeId;
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, ParseOpts, QualName};
use scraper::{Html, HtmlTreeSink};

pub(super) struct ParsedPage {
    pub html: Html,
    /// For each control, the form that was open when the parser came to it.
    pub open_forms: HashMap<NodeId, NodeId>,
}

impl ParsedPage {
    pub fn parse(text: &str) -> ParsedPage {
        let sink = Sink { tree: HtmlTreeSink::new(Html::new_document()), open_forms: RefCell::default() };
        html5ever::parse_document(sink, ParseOpts::default()).one(text)
    }
}

/// Builds scraper's tree, and keeps what that drops.
struct Sink {
    tree: HtmlTreeSink,
    open_forms: RefCell<HashMap<NodeId, NodeId>>,
}

macro_rules! pass_to_tree {
    ($($method:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        $(fn $method(&self, $($name: $type),*) $(-> $result)? { self.tree.$method($($name),*) })*
    };
}

impl TreeSink for Sink {
    type Output = ParsedPage;
    type Handle = NodeId;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> ParsedPage {
        ParsedPage { html: self.tree.finish(), open_forms: self.open_forms.into_inner() }
    }

    fn associate_with_form(&self, control: &NodeId, form: &NodeId, _: (&NodeId, Option<&NodeId>)) {
        self.open_forms.borrow_mut().insert(*control, *form);
    }

    fn elem_name<'a>(&'a self, element: &'a NodeId) -> Ref<'a, QualName> {
        self.tree.elem_name(element)
    }

    pass_to_tree! {
        parse_error(message: Cow<'static, str>);
        set_quirks_mode(mode: QuirksMode);
        get_document() -> NodeId;
        get_template_contents(template: &NodeId) -> NodeId;
        same_node(a: &NodeId, b: &NodeId) -> bool;
        create_element(name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> NodeId;
        create_comment(text: StrTendril) -> NodeId;
        create_pi(target: StrTendril, data: StrTendril) -> NodeId;
        append(parent: &NodeId, child: NodeOrText<NodeId>);
        append_before_sibling(sibling: &NodeId, child: NodeOrText<NodeId>);
        append_based_on_parent_node(element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>);
        append_doctype_to_document(name: StrTendril, public_id: StrTendril, system_id: StrTendril);
        add_attrs_if_missing(element: &NodeId, attributes: Vec<Attribute>);
        remove_from_parent(node: &NodeId);
        reparent_children(node: &NodeId, new_parent: &NodeId);
    }
}
