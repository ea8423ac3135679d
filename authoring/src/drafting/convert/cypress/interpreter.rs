//! Works out a spec's plain JavaScript: constants, helper functions, page objects, loops and imports.
//!
//! Nothing is run. What cannot be worked out is [`Js::Unknown`], and is listed where a test depends on it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use yardstick_suite::SuiteError;

use super::syntax::Node;
use super::values::{Closure, Js, Object, Operation, Query, Scope};

/// How many expressions one file or one test may take, and how deep its calls may go.
const MOST_STEPS: usize = 200_000;
pub(super) const DEEPEST_CALL: usize = 64;
/// The longest text, and the longest list, that is worked out.
pub(super) const LONGEST: usize = 100_000;
pub(super) const A_SCRIPT: &str = "a flow runs no scripts";

/// A `describe` block.
#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub title: String,
    pub is_skipped: bool,
    pub parent: Option<usize>,
    /// Each hook's name, such as `beforeEach`, and its function.
    pub hooks: Vec<(String, Js)>,
}

/// An `it`.
#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub title: String,
    pub block: usize,
    /// `None` if it is skipped.
    pub body: Option<Js>,
}

/// How a statement ends.
pub(super) enum Completion {
    Normal,
    Return(Js),
    Break,
    Continue,
}

#[derive(Debug, Default)]
pub(super) struct Interpreter {
    /// The project's folder, which holds `cypress`.
    pub root: PathBuf,
    pub modules: HashMap<PathBuf, Js>,
    /// The files that are being loaded, innermost last.
    pub loading: Vec<PathBuf>,
    pub errors: Vec<SuiteError>,
    pub blocks: Vec<Block>,
    pub block: usize,
    pub tests: Vec<Declared>,
    /// Each custom command, and whether it takes the subject.
    pub commands: HashMap<String, (Js, bool)>,
    /// Mocha's `this`, which holds the aliases.
    pub context: Object,
    /// The query of the `within` that is open.
    pub within: Query,
    pub operations: Vec<Operation>,
    pub steps: usize,
    depth: usize,
}

impl Interpreter {
    pub fn new(root: &Path) -> Interpreter {
        Interpreter { root: root.to_owned(), blocks: vec![Block::default()], ..Interpreter::default() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > MOST_STEPS
    }

    /// Lists code that is not followed, and each assertion in it.
    pub fn skip(&mut self, node: &Node, why: &str) {
        let assertions = node.assertions();
        if assertions.is_empty() {
            self.operations.push(Operation::Skipped { what: node.quoted(), why: why.to_owned() });
        }
        self.operations
            .extend(assertions.iter().map(|it| Operation::Unread { what: it.quoted(), why: why.to_owned() }));
    }

    pub fn block(&mut self, node: &Node, scope: &Scope) -> Completion {
        for statement in node.children() {
            let own = statement.field("declaration").unwrap_or(statement);
            if own.kind() == "function_declaration" {
                scope.declare(
                    own.field_text("name"),
                    Js::Function(Closure { node: own.clone(), scope: scope.clone() }),
                );
            }
        }
        for statement in node.children() {
            match self.statement(statement, scope) {
                Completion::Normal => {}
                other => return other,
            }
        }
        Completion::Normal
    }

    fn bind(&mut self, pattern: &Node, value: Js, scope: &Scope) {
        let default =
            pattern.field("right").or(pattern.field("value")).filter(|_| pattern.kind() != "pair_pattern");
        let value = match (value, default) {
            (Js::Undefined, Some(default)) => self.value(default, scope),
            (value, _) => value,
        };
        match pattern.kind() {
            "object_pattern" => {
                for part in pattern.children() {
                    let name = part.field("key").or(part.field("left")).unwrap_or(part).text();
                    let inner = self.member(value.clone(), name);
                    self.bind(part.field("value").unwrap_or(part), inner, scope);
                }
            }
            "array_pattern" => {
                for (index, part) in pattern.children().iter().enumerate() {
                    let inner = self.member(value.clone(), &index.to_string());
                    self.bind(part, inner, scope);
                }
            }
            _ => match pattern.field("pattern").or(pattern.field("left")) {
                Some(inner) => self.bind(inner, value, scope),
                None => scope.declare(pattern.text(), value),
            },
        }
    }

    fn repeat(&mut self, node: &Node, scope: &Scope) -> Completion {
        let (scope, mut items) = (scope.inner(), None);
        if let Some(right) = node.field("right") {
            items = Some(match (self.value(right, &scope), node.field_text("operator")) {
                (Js::List(items), "of") => items.into_iter(),
                (Js::Object(object), "in") => {
                    object.entries().into_iter().map(|it| Js::string(it.0)).collect::<Vec<_>>().into_iter()
                }
                (other, _) => {
                    self.skip(node, &other.why_unknown());
                    return Completion::Normal;
                }
            });
        }
        node.field("initializer").map(|first| self.statement(first, &scope));
        while !self.is_exhausted() {
            // Each turn has its own copy of the counter, which the tests that it declares keep.
            let turn = scope.inner();
            if let Some((items, left)) = items.as_mut().zip(node.field("left")) {
                let Some(item) = items.next() else { break };
                self.bind(left, item, &turn);
            } else {
                match node.field("condition").and_then(|condition| self.value(condition, &scope).is_truthy())
                {
                    Some(true) => {}
                    Some(false) => break,
                    None => {
                        self.skip(node, "it loops until the page changes");
                        break;
                    }
                }
                for name in node
                    .field("initializer")
                    .iter()
                    .flat_map(|it| it.children())
                    .filter_map(|it| it.field("name"))
                {
                    turn.declare(name.text(), scope.get(name.text()).unwrap_or_default());
                }
            }
            match node.field("body").map(|body| self.statement(body, &turn)) {
                Some(Completion::Break) => break,
                Some(done @ Completion::Return(_)) => return done,
                _ => drop(node.field("increment").map(|increment| self.value(increment, &scope))),
            }
        }
        Completion::Normal
    }

    /// The value of an expression whose result nothing takes. Chai's last word may be an assertion, as `empty` is.
    fn conclude(&mut self, node: &Node, scope: &Scope) -> Js {
        let (before, value) = (self.operations.len(), self.value(node, scope));
        match &value {
            Js::Expectation(subject, words) => self.assert(subject, &words.join("."), &[], node),
            Js::Unknown(why) if node.kind() == "call_expression" && self.operations.len() == before => {
                self.skip(node, why)
            }
            _ => {}
        }
        value
    }

    pub fn statement(&mut self, node: &Node, scope: &Scope) -> Completion {
        let first = node.children().first();
        match node.kind() {
            "expression_statement" => drop(first.map(|expression| self.conclude(expression, scope))),
            "lexical_declaration" | "variable_declaration" => {
                for (declarator, name) in
                    node.children().iter().filter_map(|it| Some((it, it.field("name")?)))
                {
                    let value = declarator.field("value").map(|value| self.value(value, scope));
                    self.bind(name, value.unwrap_or_default(), scope);
                }
            }
            "class_declaration" => {
                scope.declare(
                    node.field_text("name"),
                    Js::Function(Closure { node: node.clone(), scope: scope.clone() }),
                );
            }
            "statement_block" | "else_clause" => return self.block(node, &scope.inner()),
            "return_statement" => {
                return Completion::Return(first.map(|it| self.conclude(it, scope)).unwrap_or_default());
            }
            "throw_statement" => self.operations.push(Operation::Fail(node.quoted())),
            "break_statement" => return Completion::Break,
            "continue_statement" => return Completion::Continue,
            "for_statement" | "for_in_statement" | "while_statement" => return self.repeat(node, scope),
            "if_statement" => {
                match node.field("condition").and_then(|it| self.value(it, scope).is_truthy()) {
                    Some(holds) => {
                        let branch = node.field(if holds { "consequence" } else { "alternative" });
                        return branch.map_or(Completion::Normal, |branch| self.statement(branch, scope));
                    }
                    None => self.skip(node, "it branches on what only a run would show"),
                }
            }
            "import_statement" => {
                let name = node.field("source").and_then(|source| self.value(source, scope).text());
                let module = self.import(&name.unwrap_or_default(), node.at());
                node.children()
                    .iter()
                    .filter(|it| it.kind() == "import_clause")
                    .for_each(|it| self.imports(it, &module, scope));
            }
            "export_statement" => self.export(node, scope),
            "function_declaration"
            | "empty_statement"
            | "interface_declaration"
            | "type_alias_declaration"
            | "ambient_declaration"
            | "hash_bang_line" => {}
            _ if node.kind().ends_with("expression") => drop(self.value(node, scope)),
            _ => self.skip(node, A_SCRIPT),
        }
        Completion::Normal
    }

    /// Calls a function of the spec's own.
    pub fn apply(&mut self, function: &Js, this: Js, arguments: &[Js]) -> Js {
        let Js::Function(Closure { node, scope }) = function else {
            return Js::Unknown(function.why_unknown());
        };
        if self.depth >= DEEPEST_CALL {
            self.steps = MOST_STEPS + 1;
            return Js::unknown("it calls itself without end");
        }
        let scope = scope.inner();
        if node.kind() != "arrow_function" {
            scope.declare("this", this);
        }
        let parameters = node.field("parameters").map_or_else(
            || node.field("parameter").into_iter().collect(),
            |it| it.children().iter().collect::<Vec<_>>(),
        );
        for (index, parameter) in
            parameters.into_iter().filter(|it| it.field_text("pattern") != "this").enumerate()
        {
            match parameter.field_text("pattern").strip_prefix("...") {
                Some(rest) => {
                    scope.declare(rest, Js::List(arguments.get(index..).unwrap_or_default().to_vec()))
                }
                None => self.bind(parameter, arguments.get(index).cloned().unwrap_or_default(), &scope),
            }
        }
        self.depth += 1;
        let result = match node.field("body") {
            Some(body) if body.kind() != "statement_block" => self.conclude(body, &scope),
            Some(body) if let Completion::Return(value) = self.block(body, &scope) => value,
            _ => Js::Undefined,
        };
        self.depth -= 1;
        result
    }

    /// Gives `instance` the methods and fields of `class` and of those that it extends, and gives its constructor.
    pub fn furnish(&mut self, class: &Closure, instance: &Object, depth: usize) -> Option<Js> {
        let scope = class.scope.inner();
        scope.declare("this", Js::Object(instance.clone()));
        let heritage =
            class.node.children().iter().filter(|it| it.kind() == "class_heritage").flat_map(Node::children);
        let parent =
            heritage.filter_map(|clause| clause.field("value")).next().map(|name| self.value(name, &scope));
        let inherited = match parent {
            Some(Js::Function(parent)) if depth < DEEPEST_CALL => self.furnish(&parent, instance, depth + 1),
            _ => None,
        };
        scope.declare("super", inherited.clone().unwrap_or(Js::Inert));
        let mut constructor = inherited;
        for member in class.node.field("body").map_or(&[][..], Node::children) {
            let method = Js::Function(Closure { node: member.clone(), scope: scope.clone() });
            match (member.kind(), member.field_text("name")) {
                ("method_definition", "constructor") => constructor = Some(method),
                ("method_definition", name) => instance.set(name, method),
                (_, name) => instance
                    .set(name, member.field("value").map(|it| self.value(it, &scope)).unwrap_or_default()),
            }
        }
        constructor
    }
}
