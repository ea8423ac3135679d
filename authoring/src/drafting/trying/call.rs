//! A step as JSON, with the places in it that an attempt can change.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_inventory::{VARIABLE, graphql_operations, is_routing};
use yardstick_suite::SuiteError;
use yardstick_suite::spec::{ActorSpec, StepSpec};
use yardstick_vocabulary::Vocabulary;

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
/// The keys of a request under which its body's fields stand.
const BODIES: [&str; 6] = ["json", "form", "multipart", "params", "variables", "message"];

/// One step. A request always says who sends it, and has its whole query under `query`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Call(pub Map<String, Value>);

/// Where a value stands in a request.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// The segment of the path with this index.
    Segment(usize),
    /// A key of the step, and a JSON pointer into what it holds.
    Field(&'static str, String),
}

/// One value that a request sends.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub place: Place,
    /// Its key, or the segment before it. A positional parameter has none.
    pub name: String,
    pub value: Value,
}

/// `${symbol}`.
pub(crate) fn reference(symbol: &str) -> String {
    format!("${{{symbol}}}")
}

/// Whose `identity` it is. `alice` and `alice-web` are one person with two ways in.
pub(crate) fn person(identity: &str) -> &str {
    identity.split(['-', '_', ' ']).next().unwrap_or(identity)
}

/// `task` for `task:Launch`.
pub(crate) fn kind(symbol: &str) -> &str {
    symbol.split(':').next().unwrap_or(symbol)
}

/// The symbols that `text` refers to, and that a step could have bound.
fn symbols_in(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices("${").filter(|(at, _)| !text[..*at].ends_with('$'));
    let inside = starts.filter_map(|(at, _)| Some(text[at + 2..].split_once('}')?.0));
    let symbols =
        inside.map(|it| it.split_once(" of ").filter(|_| it.starts_with("totp")).map_or(it, |it| it.1));
    symbols.filter(|it| it.contains(':') && !kind(it).contains(' ') && !["env", "sink"].contains(&kind(it)))
}

impl Slot {
    /// Its value as text, if it is a string or a number.
    pub fn text(&self) -> String {
        text_of(&self.value).map(String::from).unwrap_or_default()
    }

    /// The symbol that is its whole value.
    pub fn symbol(&self) -> Option<&str> {
        let text = self.value.as_str()?;
        symbols_in(text).next().filter(|symbol| reference(symbol) == text)
    }

    pub fn is_literal(&self) -> bool {
        !self.text().contains("${")
    }

    /// Whether it is sent under this key of the step.
    pub fn is_under(&self, key: &str) -> bool {
        matches!(self.place, Place::Field(own, _) if own == key)
    }

    pub fn is_in_body(&self) -> bool {
        BODIES.iter().any(|key| self.is_under(key))
    }

    /// Whether it helps to say which operation is meant.
    pub fn is_routing(&self) -> bool {
        let may_route = self.is_under("query") || (self.is_under("form") && self.name == "action");
        let routes = (may_route && is_routing(&self.name)) || self.overrides_the_method();
        routes && self.is_literal() && self.text().contains(char::is_alphabetic)
    }

    fn overrides_the_method(&self) -> bool {
        self.name == "_method" && !matches!(self.place, Place::Segment(_))
    }

    /// Whether it holds a CSRF token.
    pub fn is_token(&self, vocabulary: &Vocabulary) -> bool {
        vocabulary.is_csrf_field(&self.name) || self.symbol().is_some_and(|it| vocabulary.is_csrf(kind(it)))
    }

    /// What a step's name calls it.
    pub fn title(&self) -> String {
        match &self.place {
            Place::Field(_, pointer) if self.name.is_empty() => {
                let index = pointer.split('/').nth(1).and_then(|index| index.parse::<usize>().ok());
                format!("parameter {}", index.unwrap_or(0) + 1)
            }
            Place::Field("query", _) => format!("{} in the query", self.name),
            Place::Field(..) => self.name.clone(),
            Place::Segment(_) => format!("{} in the path", self.symbol().map_or(&*self.name, kind)),
        }
    }
}

fn collect(value: &Value, key: &'static str, pointer: String, name: &str, slots: &mut Vec<Slot>) {
    match value {
        Value::Object(map) => {
            let is_upload = key == "multipart" && !pointer.is_empty();
            for (own, inner) in map.iter().filter(|(own, _)| !is_upload || *own == "filename") {
                let escaped = own.replace('~', "~0").replace('/', "~1");
                collect(inner, key, format!("{pointer}/{escaped}"), own, slots);
            }
        }
        Value::Array(items) => {
            for (index, inner) in items.iter().enumerate() {
                collect(inner, key, format!("{pointer}/{index}"), name, slots);
            }
        }
        _ => slots.push(Slot {
            place: Place::Field(key, pointer),
            name: name.to_owned(),
            value: value.clone(),
        }),
    }
}

/// Adds a value to a query or a form, beside those that `name` has already.
pub(crate) fn add_pair(pairs: &mut Map<String, Value>, name: String, value: Value) {
    match pairs.get_mut(&name) {
        Some(Value::Array(values)) => values.push(value),
        Some(known) => *known = vec![known.take(), value].into(),
        None => drop(pairs.insert(name, value)),
    }
}

impl Call {
    /// `step`, which acts as `actor` unless it says otherwise.
    pub fn of(step: &StepSpec, actor: &ActorSpec) -> Call {
        let acting = step.clone().acting_as(step.actor.as_ref().unwrap_or(actor).clone());
        let Value::Object(map) = acting.to_value() else { return Call(Map::new()) };
        let mut call = Call(map);
        call.0.retain(|key, _| key != "name" && key != "waive");
        let has_actor = step.request().is_some()
            || step.browser().is_some()
            || ["grpc", "websocket"].iter().any(|key| call.0.contains_key(*key));
        if !has_actor {
            call.0.shift_remove("as");
        }
        let whole = call.path().unwrap_or("").to_owned();
        if let Some((method, (path, query))) = call.method().zip(whole.split_once('?')) {
            let mut pairs = Map::new();
            for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
                add_pair(&mut pairs, name.into(), value.as_ref().into());
            }
            if let Some(Value::Object(more)) = call.0.shift_remove("query") {
                pairs.extend(more);
            }
            call.0.insert(method.into(), path.into());
            call.0.insert("query".into(), pairs.into());
        }
        call
    }

    /// The step that takes the mails which its test has caused.
    pub fn taking_mail() -> Call {
        Call::default().having("received", "mail")
    }

    pub fn spec(&self) -> Result<StepSpec, SuiteError> {
        StepSpec::from_value(&self.0.clone().into())
    }

    pub fn method(&self) -> Option<&'static str> {
        METHODS.into_iter().find(|method| self.0.contains_key(*method) && !self.holds_a_stream())
    }

    /// Its method as the app takes it, in lower case. A form can send only `POST`, and so names any other in a field.
    fn meant_method(&self) -> Option<String> {
        let named =
            self.slots().into_iter().find(Slot::overrides_the_method).map(|it| it.text().to_lowercase());
        let method = self.method()?;
        Some(
            named
                .filter(|named| method == "post" && METHODS.contains(&named.as_str()))
                .unwrap_or(method.into()),
        )
    }

    /// Whether it waits on a connection that other steps share. Such a step is kept as it is, and not varied.
    pub fn holds_a_stream(&self) -> bool {
        ["events", "receive", "websocket"].iter().any(|key| self.0.contains_key(*key))
    }

    /// Whether it waits for something that only the steps before it bring about, so that it is no read by itself.
    pub fn waits(&self) -> bool {
        self.holds_a_stream() || self.0.contains_key("files")
    }

    fn path(&self) -> Option<&str> {
        self.0[self.method()?].as_str()
    }

    pub fn is_request(&self) -> bool {
        let is_call = ["rpc", "graphql", "grpc"].iter().any(|key| self.0.contains_key(*key));
        self.method().is_some() || (is_call && !self.holds_a_stream())
    }

    /// Whether its words say that it changes nothing.
    pub fn looks_like_a_read(&self, vocabulary: &Vocabulary) -> bool {
        let text = |key: &str| self.0.get(key).and_then(Value::as_str);
        match (self.method(), text("rpc"), text("graphql")) {
            (Some(method), ..) => {
                ["get", "head", "options"].contains(&method)
                    && !self.slots().iter().any(|it| it.is_token(vocabulary))
            }
            (_, Some(name), _) => vocabulary.is_read(name.rsplit(['.', '/']).next().unwrap_or(name)),
            (.., Some(document)) => !document.trim_start().starts_with("mutation"),
            _ if let Some(name) = text("grpc") => {
                vocabulary.is_grpc_read(name.rsplit('/').next().unwrap_or(name))
            }
            _ => ["sql", "table", "received", "files", "get"].iter().any(|key| self.0.contains_key(*key)),
        }
    }

    /// Whether it sends a file.
    pub fn uploads(&self) -> bool {
        let parts = self.0.get("multipart").and_then(Value::as_object);
        parts.is_some_and(|parts| parts.values().any(Value::is_object))
    }

    /// The name of its identity; empty if that is spelled out in place.
    pub fn actor(&self) -> &str {
        self.0.get("as").and_then(Value::as_str).unwrap_or("")
    }

    /// The same step with `value` under `key`.
    pub fn having(&self, key: &str, value: impl Into<Value>) -> Call {
        let mut call = self.clone();
        call.0.insert(key.into(), value.into());
        call
    }

    /// The same step without `keys`.
    pub fn lacking(&self, keys: &[&str]) -> Call {
        let mut call = self.clone();
        call.0.retain(|key, _| !keys.contains(&key.as_str()));
        call
    }

    /// The same request, but it needs nothing of the reply.
    pub fn bare(&self) -> Call {
        self.lacking(&["bind", "until", "pages", "each", "rules", "region", "follow"])
    }

    /// The same read without the parameters that only filter, sort or cut what it lists.
    pub fn unfiltered(&self) -> Call {
        let is_optional = |slot: &Slot| slot.is_under("query") && slot.is_literal() && !slot.is_routing();
        let optional = self.slots().into_iter().rev().filter(is_optional);
        let call = optional.fold(self.clone(), |call, slot| call.without(&slot).unwrap_or(call));
        if call.0.get("query").is_some_and(|it| *it == Value::from(Map::new())) {
            call.lacking(&["query"])
        } else {
            call
        }
    }

    /// The symbols that it binds.
    pub fn binds(&self) -> impl Iterator<Item = &String> {
        self.0.get("bind").and_then(Value::as_object).into_iter().flat_map(Map::keys)
    }

    /// Whether it binds something that it finds by this `name`.
    pub fn seeks(&self, name: &str) -> bool {
        let mut sources = self.0.get("bind").and_then(Value::as_object).into_iter().flat_map(Map::values);
        sources.any(|source| source.to_string().replace('\\', "").contains(name))
    }

    /// The symbols that it needs, each once.
    pub fn symbols(&self) -> Vec<String> {
        let (text, mut seen) = (Value::from(self.lacking(&["each"]).0).to_string(), BTreeSet::new());
        symbols_in(&text).filter(|symbol| seen.insert(*symbol)).map(str::to_owned).collect()
    }

    /// Every value that it sends, if it is a request.
    pub fn slots(&self) -> Vec<Slot> {
        let segments: Vec<_> = self.path().unwrap_or("").split('/').collect();
        let segment = |index: usize| Slot {
            place: Place::Segment(index),
            name: segments[index - 1].to_owned(),
            value: segments[index].into(),
        };
        let mut slots: Vec<_> = (1..segments.len()).map(segment).collect();
        for key in ["query", "headers"].into_iter().chain(BODIES).filter(|_| self.is_request()) {
            self.0.get(key).into_iter().for_each(|value| collect(value, key, String::new(), "", &mut slots));
        }
        slots
    }

    /// The same request with `value` at `slot`.
    pub fn with(&self, slot: &Slot, value: impl Into<Value>) -> Call {
        let (mut call, value) = (self.clone(), value.into());
        match (&slot.place, self.method()) {
            (Place::Field(key, pointer), _) => {
                if let Some(old) = call.0.get_mut(*key).and_then(|it| it.pointer_mut(pointer)) {
                    *old = value;
                }
            }
            (Place::Segment(index), Some(method)) => {
                let mut segments: Vec<_> = self.path().unwrap_or("").split('/').collect();
                let text = text_of(&value).unwrap_or_default();
                segments[*index] = &text;
                call.0[method] = segments.join("/").into();
            }
            (Place::Segment(_), None) => {}
        }
        call
    }

    /// The same request with `value` at `slot`, which may be a field that it lacks.
    pub fn setting(&self, slot: &Slot, value: Value) -> Call {
        match &slot.place {
            Place::Field(key, pointer) if self.0.get(*key).and_then(|it| it.pointer(pointer)).is_none() => {
                self.adding(key, &pointer[1..], value).unwrap_or_else(|| self.clone())
            }
            _ => self.with(slot, value),
        }
    }

    /// The same request without `slot`. `None` where that would shift other values.
    pub fn without(&self, slot: &Slot) -> Option<Call> {
        let Place::Field(key, pointer) = &slot.place else { return None };
        let ((parent, last), mut call) = (pointer.rsplit_once('/')?, self.clone());
        match call.0.get_mut(*key)?.pointer_mut(parent)? {
            Value::Object(map) => map.shift_remove(&last.replace("~1", "/").replace("~0", "~"))?,
            Value::Array(items) if last.parse() == Ok(items.len().saturating_sub(1)) => items.pop()?,
            _ => return None,
        };
        Some(call)
    }

    /// The key of its body, if that has named fields.
    pub fn body_key(&self) -> Option<&'static str> {
        BODIES.into_iter().find(|key| self.0.get(*key).is_some_and(Value::is_object))
    }

    /// The same request with a further field under `key`. `None` if it has that field already.
    pub fn adding(&self, key: &str, name: &str, value: impl Into<Value>) -> Option<Call> {
        let mut call = self.clone();
        let fields = call.0.entry(key).or_insert_with(|| Map::new().into()).as_object_mut()?;
        fields.insert(name.to_owned(), value.into()).is_none().then_some(call)
    }

    /// The field of a form that does nothing but put a thing into a state. Each state is an operation of its own.
    pub fn new_state(&self) -> Option<Slot> {
        let form = self.0.get("form")?.as_object()?;
        let name = ["status", "state"].into_iter().find(|name| form.contains_key(*name))?;
        let mut fields =
            self.slots().into_iter().filter(|it| it.is_in_body() && it.is_literal() && !it.is_routing());
        let only = fields.next().filter(|_| fields.next().is_none());
        only.filter(|it| it.name == name && it.text().contains(char::is_alphabetic))
    }

    /// The operation that it asks for, such as `rpc createTask` or `GET /tasks/{}`. `names` are the texts by
    /// which a path may name a thing.
    pub fn operation(&self, names: &BTreeSet<String>) -> Option<String> {
        if self.holds_a_stream() {
            return None;
        } else if let Some(name) = self.0.get("grpc") {
            return Some(format!("grpc {}", name.as_str()?));
        } else if let Some(name) = self.0.get("rpc") {
            return Some(format!("rpc {}", name.as_str()?));
        } else if let Some(document) = self.0.get("graphql") {
            return graphql_operations(document.as_str()?).into_iter().next();
        }
        let general = |segment: &str| {
            let varies = segment.contains("${") || is_digits(segment) || names.contains(segment);
            if varies { VARIABLE.to_owned() } else { segment.to_owned() }
        };
        let path: Vec<_> = self.path()?.split('/').map(general).collect();
        let routing = self.slots().into_iter().filter(|it| it.is_routing() && !it.overrides_the_method());
        let query: BTreeSet<_> =
            routing.chain(self.new_state()).map(|slot| format!("{}={}", slot.name, slot.text())).collect();
        let query = Vec::from_iter(query).join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        Some(format!("{} {}{mark}{query}", self.meant_method()?.to_uppercase(), path.join("/")))
    }
}
