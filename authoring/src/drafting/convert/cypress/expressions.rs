//! The values of a spec's expressions.

use serde_json::Value;

use super::interpreter::{A_SCRIPT, Interpreter, LONGEST};
use super::syntax::Node;
use super::values::{Closure, Js, Object, Scope};

const GLOBALS: &str = "cy Cypress describe context xdescribe xcontext it specify xit before beforeEach after afterEach \
    expect assert require JSON Object String Number parseInt";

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
                    None if let Some(right) =
                        node.field("right").filter(|it| !it.assertions().is_empty()) =>
                    {
                        self.skip(right, "it branches on what only a run would show");
                        left
                    }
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
