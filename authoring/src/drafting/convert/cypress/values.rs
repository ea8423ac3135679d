//! What the expressions of a spec come to, and the operations that its commands stand for.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::syntax::Node;

/// Names and their values, in the order in which they were set.
#[derive(Clone, Debug, Default)]
pub(super) struct Object(Rc<RefCell<Vec<(String, Js)>>>);

impl Object {
    pub fn get(&self, name: &str) -> Option<Js> {
        self.0.borrow().iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    pub fn set(&self, name: &str, value: Js) {
        let mut entries = self.0.borrow_mut();
        match entries.iter_mut().find(|(own, _)| own == name) {
            Some((_, old)) => *old = value,
            None => entries.push((name.to_owned(), value)),
        }
    }

    pub fn entries(&self) -> Vec<(String, Js)> {
        self.0.borrow().clone()
    }
}

/// The variables that code can see, the innermost last.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope(Vec<Object>);

impl Scope {
    pub fn inner(&self) -> Scope {
        Scope(self.0.iter().cloned().chain([Object::default()]).collect())
    }

    pub fn get(&self, name: &str) -> Option<Js> {
        self.0.iter().rev().find_map(|frame| frame.get(name))
    }

    pub fn declare(&self, name: &str, value: Js) {
        self.0.last().into_iter().for_each(|frame| frame.set(name, value.clone()));
    }

    pub fn assign(&self, name: &str, value: Js) {
        let holder = self.0.iter().rfind(|frame| frame.get(name).is_some()).or(self.0.first());
        holder.into_iter().for_each(|frame| frame.set(name, value.clone()));
    }
}

/// A function or a class, with the variables around it.
#[derive(Clone)]
pub(super) struct Closure {
    pub node: Node,
    pub scope: Scope,
}

/// Its variables may hold the closure itself.
impl std::fmt::Debug for Closure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a function at {}", self.node.at())
    }
}

/// The links of a query, as `flows/page/cypress.js` takes them.
pub(super) type Query = Vec<Value>;

#[derive(Clone, Debug, Default)]
pub(super) enum Js {
    #[default]
    Undefined,
    /// `null`, a boolean, a number or a string.
    Plain(Value),
    Regex(String, String),
    List(Vec<Js>),
    Object(Object),
    Function(Closure),
    /// A global that is known by its path, such as `Cypress.Commands.add`.
    Global(String),
    /// A chain of Cypress commands, with its subject.
    Chain(Box<Js>),
    /// What a query will find.
    Elements(Query),
    /// `text`, `val`, `length` or `attr NAME` of what a query will find.
    Property(Query, String),
    /// The page's address, or a part of it such as `pathname`.
    Address(String),
    Title,
    /// The response to the last request, or a part of it.
    Response,
    /// Chai's `expect(subject)`, with the words after it so far.
    Expectation(Box<Js>, Vec<String>),
    /// Something that has no bearing on the test, such as a log.
    Inert,
    /// Only running the spec would tell, for this reason.
    Unknown(String),
}

impl Js {
    pub fn string(text: impl Into<String>) -> Js {
        Js::Plain(text.into().into())
    }

    pub fn number(number: f64) -> Js {
        Js::Plain(if number.fract() == 0.0 && number.abs() < 1e15 {
            json!(number as i64)
        } else {
            json!(number)
        })
    }

    pub fn unknown(why: &str) -> Js {
        Js::Unknown(why.to_owned())
    }

    pub fn chain(self) -> Js {
        if matches!(self, Js::Chain(_)) { self } else { Js::Chain(self.into()) }
    }

    pub fn of(value: &Value) -> Js {
        match value {
            Value::Array(items) => Js::List(items.iter().map(Js::of).collect()),
            Value::Object(map) => {
                let object = Object::default();
                map.iter().for_each(|(name, inner)| object.set(name, Js::of(inner)));
                Js::Object(object)
            }
            plain => Js::Plain(plain.clone()),
        }
    }

    /// As JSON, if all of it is known and it nests at most `depth` deep.
    fn to_json_within(&self, depth: usize) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        match self {
            Js::Plain(value) => Some(value.clone()),
            Js::Regex(source, flags) => Some(json!({"regex": source, "flags": flags})),
            Js::List(items) => items.iter().map(|item| item.to_json_within(depth)).collect(),
            Js::Object(object) => {
                let defined =
                    object.entries().into_iter().filter(|(_, value)| !matches!(value, Js::Undefined));
                defined.map(|(name, value)| Some((name, value.to_json_within(depth)?))).collect()
            }
            _ => None,
        }
    }

    pub fn to_json(&self) -> Option<Value> {
        self.to_json_within(20)
    }

    /// As text, if it is a string, a number or a boolean.
    pub fn text(&self) -> Option<String> {
        match self {
            Js::Plain(Value::String(text)) => Some(text.clone()),
            Js::Plain(other) => Some(other.to_string()),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Js::Plain(value) = self { value.as_f64() } else { None }
    }

    pub fn is_truthy(&self) -> Option<bool> {
        match self {
            Js::Undefined => Some(false),
            Js::Plain(value) => {
                Some(!(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0)))
            }
            Js::Regex(..) | Js::List(_) | Js::Object(_) | Js::Function(_) => Some(true),
            _ => None,
        }
    }

    /// Why it is not known.
    pub fn why_unknown(&self) -> String {
        match self {
            Js::Unknown(why) => why.clone(),
            Js::Object(_) | Js::List(_) | Js::Undefined | Js::Plain(_) => {
                "a value is not known without running the spec".to_owned()
            }
            _ => "a script computes with what the page shows".to_owned(),
        }
    }
}

/// One thing that a test does, in the order of Cypress's queue.
#[derive(Clone, Debug)]
pub(super) enum Operation {
    /// A step that needs no element, such as `goto` or a request.
    Step(Value),
    /// A command such as `click` on what a query finds.
    Act { query: Query, command: String, argument: Value, what: String },
    /// `assertion` is as `flows/page/cypress.js` takes it. `is_implied` if it is a query's own.
    Assert { query: Query, assertion: Value, what: String, is_implied: bool },
    /// An assertion of the title, or of a part of the address.
    AssertPage { part: String, assertion: Value, what: String },
    /// An assertion of the last request's response.
    AssertResponse { what: String },
    /// The operations for each element of a query. In their queries, `["each"]` stands for its position.
    Each { query: Query, operations: Vec<Operation> },
    /// Code that throws, or asserts what is not so, whatever the page shows.
    Fail(String),
    /// Confirmations are dismissed from here on.
    Dismiss,
    /// An assertion that cannot be followed.
    Unread { what: String, why: String },
    /// Any other code that cannot.
    Skipped { what: String, why: String },
}
