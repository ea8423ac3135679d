//! JavaScript and TypeScript as a tree that owns its source.

use std::ops::Range;
use std::rc::Rc;

use tree_sitter::{Parser, TreeCursor};
use yardstick_suite::{Location, SuiteError};

/// Code that nests deeper is refused.
const DEEPEST: usize = 400;

#[derive(Debug)]
struct Inner {
    kind: String,
    /// What it is to its parent, such as `body`.
    field: Option<String>,
    source: Rc<str>,
    range: Range<usize>,
    at: Location,
    /// Without comments, and without punctuation unless that is a field, as an operator is.
    children: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(super) struct Node(Rc<Inner>);

fn copy(
    cursor: &mut TreeCursor,
    source: &Rc<str>,
    file: &Location,
    depth: usize,
) -> Result<Node, SuiteError> {
    let (node, field) = (cursor.node(), cursor.field_name().map(str::to_owned));
    let start = node.start_position();
    let at = Location { line: start.row + 1, column: start.column + 1, ..file.clone() };
    if node.is_error() || node.is_missing() {
        let message =
            format!("there is a syntax error between here and line {}", node.end_position().row + 1);
        return Err(at.error(message).help("look for a bracket or a quote that is not closed"));
    } else if depth > DEEPEST {
        return Err(at.error(format!("this nests more than {DEEPEST} deep")));
    }
    let mut children = Vec::new();
    if cursor.goto_first_child() {
        loop {
            let child = cursor.node();
            let is_marker = ["get", "default"].contains(&child.kind());
            if child.has_error()
                || !child.is_extra() && (child.is_named() || cursor.field_name().is_some() || is_marker)
            {
                children.push(copy(cursor, source, file, depth + 1)?);
            }
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
    }
    let (kind, source, range) = (node.kind().to_owned(), source.clone(), node.byte_range());
    Ok(Node(Rc::new(Inner { kind, field, source, range, at, children })))
}

impl Node {
    /// `file` is what messages call it. Its extension tells whether `<` may start a type or an element.
    pub fn parse(file: &str, source: &str) -> Result<Node, SuiteError> {
        let (mut parser, at) = (Parser::new(), Location::file(file));
        let language = if file.ends_with(".ts") {
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT
        } else {
            tree_sitter_typescript::LANGUAGE_TSX
        };
        parser.set_language(&language.into()).map_err(|error| at.error(error.to_string()))?;
        let tree = parser.parse(source, None).ok_or_else(|| at.error("it cannot be parsed"))?;
        copy(&mut tree.walk(), &source.into(), &at, 0)
    }

    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    pub fn text(&self) -> &str {
        self.0.source.get(self.0.range.clone()).unwrap_or_default()
    }

    pub fn at(&self) -> &Location {
        &self.0.at
    }

    pub fn children(&self) -> &[Node] {
        &self.0.children
    }

    pub fn field(&self, name: &str) -> Option<&Node> {
        self.children().iter().find(|child| child.0.field.as_deref() == Some(name))
    }

    pub fn field_text(&self, name: &str) -> &str {
        self.field(name).map_or("", Node::text)
    }

    pub fn has(&self, kind: &str) -> bool {
        self.children().iter().any(|child| child.kind() == kind)
    }

    /// Where it stands and what it says, in one line. Of a chain of calls, that is the last.
    pub fn quoted(&self) -> String {
        let method = self.field("function").and_then(|callee| callee.field("property"));
        let is_expectation = self.text().starts_with("expect");
        let start = method.filter(|_| !is_expectation).unwrap_or(self);
        let text = self.0.source.get(start.0.range.start..self.0.range.end).unwrap_or_default();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("`{}` at {}", yardstick_golden::shortened(text, 80), start.at())
    }

    /// The assertions in it, outermost only.
    pub fn assertions(&self) -> Vec<&Node> {
        let callee = self.field("function");
        let name = callee.map_or("", |callee| callee.field("property").unwrap_or(callee).text());
        let is_own = self.kind() == "throw_statement"
            || ["should", "and", "expect"].contains(&name)
            || callee.is_some_and(|it| it.text().starts_with("assert"));
        let inner = self
            .children()
            .iter()
            .filter(|child| !is_own || child.kind() != "arguments")
            .flat_map(Node::assertions);
        inner.chain(is_own.then_some(self)).collect()
    }
}
