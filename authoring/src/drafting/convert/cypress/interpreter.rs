//! Works out a spec's plain JavaScript: constants, helper functions, page objects, loops and imports.
//!
//! Nothing is run. What cannot be worked out is [`Js::Unknown`], and is listed where a test depends on it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use yardstick_suite::{Location, SuiteError, read_text};

use super::syntax::Node;
use super::values::{Closure, Js, Object, Operation, Query, Scope};

/// How many expressions one file or one test may take, and how deep its calls may go.
const MOST_STEPS: usize = 200_000;
const DEEPEST_CALL: usize = 64;
const LARGEST_FILE: u64 = 4 << 20;
/// The longest text, and the longest list, that is worked out.
pub(super) const LONGEST: usize = 100_000;
pub(super) const A_SCRIPT: &str = "a flow runs no scripts";
const GLOBALS: &str = "cy Cypress describe context xdescribe xcontext it specify xit before beforeEach after afterEach \
    expect assert require JSON Object String Number parseInt";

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
enum Completion {
    Normal,
    Return(Js),
    Break,
    Continue,
}

#[derive(Debug, Default)]
pub(super) struct Interpreter {
    /// The project's folder, which holds `cypress`.
    pub root: PathBuf,
    modules: HashMap<PathBuf, Js>,
    /// The files that are being loaded, innermost last.
    loading: Vec<PathBuf>,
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

fn unescaped(escape: &str) -> String {
    let code =
        |digits: &str| u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok().and_then(char::from_u32);
    match escape.get(1..).unwrap_or_default() {
        "n" => "\n".to_owned(),
        "t" => "\t".to_owned(),
        "r" => "\r".to_owned(),
        "\n" => String::new(),
        rest if rest.len() > 1 && rest.starts_with(['u', 'x']) => {
            code(&rest[1..]).unwrap_or('\u{fffd}').to_string()
        }
        rest => rest.to_owned(),
    }
}

impl Interpreter {
    pub fn new(root: &Path) -> Interpreter {
        Interpreter { root: root.to_owned(), blocks: vec![Block::default()], ..Interpreter::default() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > MOST_STEPS
    }

    /// Loads a file once, and gives what it exports.
    pub fn load(&mut self, path: &Path) -> Js {
        if let Some(exports) = self.modules.get(path) {
            return exports.clone();
        }
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let text = match std::fs::metadata(path) {
            Ok(file) if file.len() > LARGEST_FILE => Err("it has more than 4 MiB".to_owned()),
            _ => read_text(path).map_err(|error| error.to_string()),
        };
        let text = text.map_err(|why| Location::file(&name).error(format!("cannot read it: {why}")));
        if name.ends_with(".json") {
            let value = text.ok().and_then(|text| serde_json::from_str(&text).ok());
            return value
                .map_or_else(|| Js::Unknown(format!("{name} is no JSON file")), |value| Js::of(&value));
        }
        let (module, exports, scope) =
            (Object::default(), Js::Object(Object::default()), Scope::default().inner());
        module.set("exports", exports.clone());
        scope.declare("module", Js::Object(module.clone()));
        scope.declare("exports", exports.clone());
        self.modules.insert(path.to_owned(), exports);
        self.loading.push(path.to_owned());
        match text.and_then(|text| Node::parse(&name, &text)) {
            Ok(program) => drop(self.block(&program, &scope)),
            Err(error) => self.errors.push(error),
        }
        self.loading.pop();
        let exports = module.get("exports").unwrap_or_default();
        self.modules.insert(path.to_owned(), exports.clone());
        exports
    }

    /// What the module `name` exports, for an import at `at`.
    pub fn import(&mut self, name: &str, at: &Location) -> Js {
        let from = self.root.join(&*at.file);
        let stem = from.parent().unwrap_or(&self.root).join(name).to_string_lossy().into_owned();
        let endings = ["", ".js", ".ts", ".jsx", ".tsx", ".json", "/index.js", "/index.ts"];
        let file = endings
            .iter()
            .filter_map(|ending| Path::new(&format!("{stem}{ending}")).canonicalize().ok())
            .find(|it| it.is_file());
        match file.filter(|_| name.starts_with('.') && self.loading.len() < DEEPEST_CALL) {
            Some(file) => self.load(&file),
            None => Js::Unknown(format!("it needs the package `{name}`")),
        }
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

    fn block(&mut self, node: &Node, scope: &Scope) -> Completion {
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

    fn imports(&mut self, clause: &Node, module: &Js, scope: &Scope) {
        match clause.kind() {
            "identifier" => {
                let default = self.member(module.clone(), "default");
                let has_default = matches!(module, Js::Object(own) if own.get("default").is_some());
                scope.declare(clause.text(), if has_default { default } else { module.clone() });
            }
            "namespace_import" => {
                clause.children().iter().for_each(|name| scope.declare(name.text(), module.clone()))
            }
            "import_specifier" => {
                let value = self.member(module.clone(), clause.field_text("name"));
                scope.declare(clause.field("alias").map_or(clause.field_text("name"), Node::text), value);
            }
            _ => clause.children().iter().for_each(|inner| self.imports(inner, module, scope)),
        }
    }

    fn export(&mut self, node: &Node, scope: &Scope) {
        let Some(Js::Object(exports)) = scope.get("exports") else { return };
        let source = node
            .field("source")
            .and_then(|it| self.value(it, scope).text())
            .map(|it| self.import(&it, node.at()));
        if let Some(value) = node.field("value") {
            exports.set("default", self.value(value, scope));
        } else if let Some(declaration) = node.field("declaration") {
            self.statement(declaration, scope);
            for name in
                std::iter::once(declaration).chain(declaration.children()).filter_map(|it| it.field("name"))
            {
                exports.set(
                    if node.has("default") { "default" } else { name.text() },
                    scope.get(name.text()).unwrap_or_default(),
                );
            }
        } else if let (Some(Js::Object(all)), false) = (&source, node.has("export_clause")) {
            all.entries().into_iter().for_each(|(name, value)| exports.set(&name, value));
        }
        for item in node.children().iter().filter(|it| it.kind() == "export_clause").flat_map(Node::children)
        {
            let name = item.field_text("name");
            let value = source
                .clone()
                .map_or_else(|| scope.get(name).unwrap_or_default(), |it| self.member(it, name));
            exports.set(item.field("alias").map_or(name, Node::text), value);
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

    fn statement(&mut self, node: &Node, scope: &Scope) -> Completion {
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

    fn values(&mut self, list: Option<&Node>, scope: &Scope) -> Vec<Js> {
        let mut values = Vec::new();
        for item in list.map_or(&[][..], Node::children) {
            match (item.kind(), self.value(item, scope)) {
                ("spread_element", Js::List(items)) if values.len() + items.len() <= LONGEST => {
                    values.extend(items)
                }
                (_, value) => values.push(value),
            }
        }
        values
    }

    fn text(&mut self, node: &Node, scope: &Scope) -> Js {
        let mut text = String::new();
        for part in node.children() {
            text += &match part.kind() {
                "escape_sequence" => unescaped(part.text()),
                "template_substitution" => match self.value(part, scope) {
                    value if let Some(text) = value.text().filter(|it| it.len() <= LONGEST) => text,
                    other => return Js::Unknown(other.why_unknown()),
                },
                _ => part.text().to_owned(),
            };
        }
        Js::string(text)
    }

    fn object(&mut self, node: &Node, scope: &Scope) -> Js {
        let object = Object::default();
        for entry in node.children() {
            let key = entry.field("key").or(entry.field("name")).unwrap_or(entry);
            let is_computed = ["string", "computed_property_name"].contains(&key.kind());
            let name = if is_computed {
                self.value(key, scope).text().unwrap_or_default()
            } else {
                key.text().to_owned()
            };
            match (entry.kind(), self.value(entry.field("value").unwrap_or(entry), scope)) {
                ("spread_element", Js::Object(other)) => {
                    other.entries().into_iter().for_each(|(name, it)| object.set(&name, it))
                }
                ("spread_element", Js::Undefined) => {}
                (_, value) => object.set(&name, value),
            }
        }
        Js::Object(object)
    }

    /// The object and the name that a member expression has.
    fn place(&mut self, node: &Node, scope: &Scope) -> Option<(Js, String)> {
        let object = self.value(node.field("object")?, scope);
        let name = match node.field("index") {
            Some(index) => self.value(index, scope).text(),
            None => Some(node.field_text("property").to_owned()),
        };
        Some(name.map_or_else(|| (Js::unknown(A_SCRIPT), String::new()), |name| (object, name)))
    }

    fn assign(&mut self, target: &Node, value: Js, scope: &Scope) -> Js {
        match self.place(target, scope) {
            Some((Js::Object(object), name)) => object.set(&name, value.clone()),
            Some((Js::Inert, _)) => {}
            Some(_) => self.skip(target, A_SCRIPT),
            None => scope.assign(target.text(), value.clone()),
        }
        value
    }

    fn call(&mut self, node: &Node, scope: &Scope) -> Js {
        let Some(callee) = node.field("function") else { return Js::unknown(A_SCRIPT) };
        let place = self.place(callee, scope);
        let arguments = self.values(node.field("arguments"), scope);
        match place {
            Some((Js::List(mut items), name)) if name == "push" && items.len() < LONGEST => {
                items.extend(arguments);
                callee
                    .field("object")
                    .map(|list| self.assign(list, Js::List(items), scope))
                    .unwrap_or_default()
            }
            Some((object, name)) => self.method(object, &name, &arguments, node),
            None => match self.value(callee, scope) {
                Js::Global(name) => self.global(&name, &arguments, node),
                Js::Inert => Js::Inert,
                function @ Js::Function(_) => {
                    self.apply(&function, scope.get("this").unwrap_or_default(), &arguments)
                }
                other => self.unfollowed(&other.why_unknown(), &arguments),
            },
        }
    }

    /// The result of a call that cannot be followed. The assertions in its callbacks are listed.
    pub fn unfollowed(&mut self, why: &str, arguments: &[Js]) -> Js {
        for argument in arguments {
            if let Js::Function(callback) = argument
                && !callback.node.assertions().is_empty()
            {
                self.skip(&callback.node, why);
            }
        }
        Js::unknown(why)
    }

    pub fn value(&mut self, node: &Node, scope: &Scope) -> Js {
        self.steps += 1;
        if self.is_exhausted() {
            return Js::Inert;
        }
        let of = |own: &mut Self, name: &str| {
            node.field(name).map(|inner| own.value(inner, scope)).unwrap_or_default()
        };
        match node.kind() {
            "string" | "template_string" => self.text(node, scope),
            "number" => {
                node.text().replace('_', "").parse().map_or_else(|_| Js::unknown(A_SCRIPT), Js::number)
            }
            "true" | "false" => Js::Plain((node.kind() == "true").into()),
            "null" => Js::Plain(Value::Null),
            "undefined" => Js::Undefined,
            "regex" => Js::Regex(node.field_text("pattern").to_owned(), node.field_text("flags").to_owned()),
            "array" => Js::List(self.values(Some(node), scope)),
            "object" => self.object(node, scope),
            "identifier" | "shorthand_property_identifier" | "this" | "super" => match scope.get(node.text())
            {
                Some(value) => value,
                None if node.text() == "console" => Js::Inert,
                None if GLOBALS.split(' ').any(|name| name == node.text()) => {
                    Js::Global(node.text().to_owned())
                }
                None => Js::unknown(A_SCRIPT),
            },
            "arrow_function" | "function_expression" | "method_definition" | "class" => {
                Js::Function(Closure { node: node.clone(), scope: scope.clone() })
            }
            "member_expression" | "subscript_expression" => {
                self.place(node, scope).map(|(object, name)| self.member(object, &name)).unwrap_or_default()
            }
            "call_expression" => self.call(node, scope),
            "new_expression" => {
                let (class, arguments) =
                    (of(self, "constructor"), self.values(node.field("arguments"), scope));
                let Js::Function(class) = class else {
                    return self.unfollowed(&class.why_unknown(), &arguments);
                };
                let instance = Object::default();
                self.furnish(&class, &instance, 0)
                    .map(|it| self.apply(&it, Js::Object(instance.clone()), &arguments));
                Js::Object(instance)
            }
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                let value = match node.field_text("operator") {
                    "" => of(self, "right"),
                    operator @ ("++" | "--") => {
                        super::builtins::binary(&operator[1..], &of(self, "argument"), &Js::number(1.0))
                    }
                    operator => super::builtins::binary(
                        operator.trim_end_matches('='),
                        &of(self, "left"),
                        &of(self, "right"),
                    ),
                };
                node.field("left")
                    .or(node.field("argument"))
                    .map(|it| self.assign(it, value, scope))
                    .unwrap_or_default()
            }
            "binary_expression" => match (of(self, "left"), node.field_text("operator")) {
                (Js::Undefined | Js::Plain(Value::Null), "??") => of(self, "right"),
                (left, "??") => left,
                (left, operator @ ("&&" | "||")) => match left.is_truthy() {
                    Some(holds) if holds == (operator == "&&") => of(self, "right"),
                    _ => left,
                },
                (left, operator) => super::builtins::binary(operator, &left, &of(self, "right")),
            },
            "unary_expression" => match (node.field_text("operator"), of(self, "argument")) {
                ("!", value) if let Some(holds) = value.is_truthy() => Js::Plain((!holds).into()),
                ("-", value) if let Some(number) = value.as_number() => Js::number(-number),
                (_, value) => Js::Unknown(value.why_unknown()),
            },
            "ternary_expression" => match of(self, "condition").is_truthy() {
                Some(holds) => of(self, if holds { "consequence" } else { "alternative" }),
                None => Js::unknown("it branches on what only a run would show"),
            },
            "parenthesized_expression"
            | "template_substitution"
            | "computed_property_name"
            | "spread_element"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "await_expression"
            | "expression_statement" => {
                node.children().first().map(|inner| self.value(inner, scope)).unwrap_or_default()
            }
            _ => Js::unknown(A_SCRIPT),
        }
    }
}
