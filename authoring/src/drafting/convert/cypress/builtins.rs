//! The members of JavaScript's own values, and the globals of Mocha and Cypress.

use serde_json::Value;

use super::interpreter::{A_SCRIPT, Block, Declared, Interpreter, LONGEST};
use super::syntax::Node;
use super::values::{Js, Object};

pub(super) fn binary(operator: &str, left: &Js, right: &Js) -> Js {
    if let Some((a, b)) = left.as_number().zip(right.as_number()) {
        let order = |holds: bool| Js::Plain(holds.into());
        match operator {
            "+" => return Js::number(a + b),
            "-" => return Js::number(a - b),
            "*" => return Js::number(a * b),
            "/" => return Js::number(a / b),
            "%" => return Js::number(a % b),
            "<" => return order(a < b),
            "<=" => return order(a <= b),
            ">" => return order(a > b),
            ">=" => return order(a >= b),
            _ => {}
        }
    }
    let plain = |value: &Js| if matches!(value, Js::Undefined) { Some(None) } else { value.text().map(Some) };
    match (operator, plain(left), plain(right)) {
        ("+", Some(Some(a)), Some(Some(b))) if a.len() + b.len() <= LONGEST => Js::string(a + &b),
        ("==" | "===" | "!=" | "!==", Some(a), Some(b)) => {
            Js::Plain(((a == b) == operator.starts_with('=')).into())
        }
        (_, None, _) => Js::Unknown(left.why_unknown()),
        _ => Js::Unknown(right.why_unknown()),
    }
}

fn text_method(text: &str, name: &str, arguments: &[Js]) -> Option<Js> {
    let argument = |index: usize| arguments.get(index)?.text();
    Some(match name {
        "trim" => Js::string(text.trim()),
        "toString" => Js::string(text),
        "toLowerCase" => Js::string(text.to_lowercase()),
        "toUpperCase" => Js::string(text.to_uppercase()),
        "includes" => Js::Plain(text.contains(&argument(0)?).into()),
        "startsWith" => Js::Plain(text.starts_with(&argument(0)?).into()),
        "replace" => {
            Js::string(text.replacen(&argument(0)?, &argument(1).filter(|it| it.len() < LONGEST)?, 1))
        }
        "split" => Js::List(text.split(&argument(0).filter(|it| !it.is_empty())?).map(Js::string).collect()),
        "repeat" => Js::string(text.repeat(
            argument(0)?.parse().ok().filter(|it: &usize| it.saturating_mul(text.len()) <= LONGEST)?,
        )),
        _ => return None,
    })
}

impl Interpreter {
    pub fn member(&mut self, object: Js, name: &str) -> Js {
        match object {
            Js::Object(own) => match own.get(name) {
                Some(getter) if matches!(&getter, Js::Function(it) if it.node.has("get")) => {
                    self.apply(&getter, Js::Object(own), &[])
                }
                value => value.unwrap_or_default(),
            },
            // A class's static members.
            Js::Function(class) if class.node.kind().starts_with("class") => {
                let own = Object::default();
                self.furnish(&class, &own, 0);
                self.member(Js::Object(own), name)
            }
            Js::List(items) if name == "length" => Js::number(items.len() as f64),
            Js::List(items) => {
                name.parse().ok().and_then(|index: usize| items.get(index).cloned()).unwrap_or_default()
            }
            Js::Plain(Value::String(text)) if name == "length" => {
                Js::number(text.encode_utf16().count() as f64)
            }
            Js::Global(path) => Js::Global(format!("{path}.{name}")),
            Js::Elements(query) if name == "length" => Js::Property(query, name.to_owned()),
            Js::Elements(query) if let Ok(index) = name.parse::<u32>() => {
                Js::Elements([query, vec![serde_json::json!(["eq", index])]].concat())
            }
            Js::Elements(query) if ["innerText", "textContent"].contains(&name) => {
                Js::Property(query, "text".to_owned())
            }
            Js::Address(part) if part.is_empty() => Js::Address(name.to_owned()),
            Js::Expectation(subject, words) => {
                Js::Expectation(subject, [words, vec![name.to_owned()]].concat())
            }
            Js::Response | Js::Inert | Js::Unknown(_) => object,
            _ => Js::unknown(A_SCRIPT),
        }
    }

    pub fn method(&mut self, object: Js, name: &str, arguments: &[Js], node: &Node) -> Js {
        let first = arguments.first().cloned().unwrap_or_default();
        match object {
            Js::Chain(subject) => self.command(Some(*subject), name, arguments, node).chain(),
            Js::Global(path) if path == "cy" => self.command(None, name, arguments, node).chain(),
            Js::Global(path) => self.global(&format!("{path}.{name}"), arguments, node),
            Js::Expectation(subject, words) => {
                self.assert(&subject, &format!("{}.{name}", words.join(".")), arguments, node);
                // Chai's chain goes on, with nothing left to assert until it has further words.
                Js::Expectation(subject, vec![])
            }
            Js::Elements(query) => self.jquery(query, name, arguments),
            Js::Property(..) if name == "trim" => object,
            Js::List(items) if ["forEach", "map"].contains(&name) => {
                let each = |(index, item): (usize, &Js)| {
                    self.apply(&first, Js::Undefined, &[item.clone(), Js::number(index as f64)])
                };
                Js::List(items.iter().enumerate().map(each).collect())
            }
            Js::List(items) if name == "join" => match items.iter().map(Js::text).collect::<Option<Vec<_>>>()
            {
                Some(texts) if texts.len() < 1000 => {
                    Js::string(texts.join(&first.text().unwrap_or_else(|| ",".to_owned())))
                }
                _ => Js::unknown(A_SCRIPT),
            },
            Js::Plain(_)
                if let Some(result) = object.text().and_then(|it| text_method(&it, name, arguments)) =>
            {
                result
            }
            Js::Inert => Js::Inert,
            Js::Object(_) | Js::Function(_) => match self.member(object.clone(), name) {
                function @ Js::Function(_) => self.apply(&function, object, arguments),
                _ => self.unfollowed(A_SCRIPT, arguments),
            },
            other => self.unfollowed(&other.why_unknown(), arguments),
        }
    }

    /// What `Cypress.env(name)` gives: the variable CYPRESS_name, or else the entry of cypress.env.json.
    fn environment(&mut self, name: &str) -> Js {
        let file = self.root.join("cypress.env.json");
        match std::env::var(format!("CYPRESS_{name}")) {
            Ok(value) => Js::string(value),
            Err(_)
                if let Js::Object(all) = self.load(&file)
                    && let Some(value) = all.get(name) =>
            {
                value
            }
            Err(_) => Js::Unknown(format!("it needs the variable CYPRESS_{name}")),
        }
    }

    pub fn global(&mut self, path: &str, arguments: &[Js], node: &Node) -> Js {
        let (first, last) =
            (arguments.first().cloned().unwrap_or_default(), arguments.last().cloned().unwrap_or_default());
        let title = first.text().unwrap_or_else(|| node.at().to_string());
        let is_skipped = path.starts_with('x') || path.ends_with(".skip");
        match path.trim_start_matches('x').trim_end_matches(".skip").trim_end_matches(".only") {
            "describe" | "context" => {
                let parent = std::mem::replace(&mut self.block, self.blocks.len());
                self.blocks.push(Block { title, is_skipped, parent: Some(parent), hooks: vec![] });
                self.apply(&last, Js::Inert, &[]);
                self.block = parent;
            }
            "it" | "specify" => {
                let body = Some(last).filter(|body| !is_skipped && matches!(body, Js::Function(_)));
                self.tests.push(Declared { title, block: self.block, body });
            }
            "before" | "beforeEach" | "after" | "afterEach" => {
                self.blocks[self.block].hooks.push((path.to_owned(), last))
            }
            "expect" => return Js::Expectation(first.into(), vec![]),
            "require" => return self.import(&title, node.at()),
            "Cypress.Commands.add" => {
                let takes_subject = matches!(arguments.get(1), Some(Js::Object(it)) if it.get("prevSubject").is_some_and(|it| it.is_truthy() == Some(true)));
                self.commands.insert(title, (last, takes_subject));
            }
            "Cypress.env" if arguments.len() == 1 && first.text().is_some() => {
                return self.environment(&title);
            }
            "Cypress.config" if title == "baseUrl" => return Js::string(""),
            "Cypress.log" | "Cypress.on" | "Cypress.config" => {}
            "Cypress._.times" if let Some(count) = first.as_number().filter(|count| *count <= 1000.0) => {
                return Js::List(
                    (0..count as u32)
                        .map(|index| self.apply(&last, Js::Undefined, &[Js::number(index.into())]))
                        .collect(),
                );
            }
            "String" if let Some(text) = first.text() => return Js::string(text),
            "Number" | "parseInt" if let Some(number) = first.text().and_then(|it| it.parse().ok()) => {
                return Js::number(number);
            }
            "JSON.stringify" if let Some(value) = first.to_json() => return Js::string(value.to_string()),
            "Object.keys" | "Object.values" | "Object.entries" if let Js::Object(object) = &first => {
                let item = |(name, value)| match path {
                    "Object.keys" => Js::string(name),
                    "Object.values" => value,
                    _ => Js::List(vec![Js::string(name), value]),
                };
                return Js::List(object.entries().into_iter().map(item).collect());
            }
            "assert.equal" | "assert.strictEqual" => {
                self.assert(&first, "equal", arguments.get(1..2).unwrap_or_default(), node)
            }
            "assert.include" => self.assert(&first, "include", arguments.get(1..2).unwrap_or_default(), node),
            _ => return self.unfollowed(A_SCRIPT, arguments),
        }
        Js::Inert
    }
}
