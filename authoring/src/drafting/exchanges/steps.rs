//! Spelling each request of a journey as a step.

use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Map, Value, json};
use url::Url;
use yardstick_golden::Symbols;
use yardstick_golden::value::is_digits;
use yardstick_probes::{FormField, Media};
use yardstick_suite::Suite;
use yardstick_vocabulary::{Vocabulary, is_plural};

use super::identities::scheme_and_token;
use super::noise::{is_cache_buster, is_noise_header, path_under};
use super::nouns::{is_opaque, is_opaque_key, is_user, kinds_in};
use super::provenance::{Carrier, Provenance, Slot};
use super::redactor::is_a_word;
use super::replies::{Reply, subject};
use super::submission::{masked_fields, recognise};
use super::traffic::ActorExchange;
use super::{Draft, Exchange, Payload, Redactor};
use crate::drafting::emit::literal;

/// A longer upload goes into a file of its own.
const LONGEST_INLINE: usize = 2000;
/// A name and its value inside a text: `"token":"…"`, `id: 7`, `key=…` or `<id>7`.
static NAMED_VALUE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let values =
        [r#""?\s*[:=]\s*["']([^"'\n]*)"#, r#""?:\s*([\w.~+-]+)"#, r"=([\w.~+%!*@$-]+)", r">([^<>\s]+)<"];
    Regex::new(&format!(r"([A-Za-z_][\w-]*)(?:{})", values.join("|"))).ok()
});
/// A password in a URL, or in an element that may have attributes.
static PLACED_PASSWORD: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"://[^/:@?#\s"]*:([^@/?#\s"]+)@|<[\w:-]*(?i:passw)[^<>]*>([^<>\s][^<>]*)</"#).ok()
});

/// What is known of the app that the steps are written for.
pub(super) struct App<'a> {
    pub suite: &'a Suite,
    pub vocabulary: &'a Vocabulary,
    pub base: &'a Url,
    /// What the seed bound.
    pub seeded: &'a Symbols,
}

struct StepWriter<'s> {
    app: &'s App<'s>,
    redactor: &'s mut Redactor,
    draft: &'s mut Draft,
    provenance: Provenance<'s>,
    /// What the request in hand is about.
    owner: &'s str,
    /// Ids that no response explains.
    unexplained: Vec<String>,
}

/// The steps of one probe, which acts as `actor`.
pub(super) fn write(
    app: &App,
    exchanges: &[ActorExchange],
    actor: &str,
    redactor: &mut Redactor,
    draft: &mut Draft,
) -> Vec<Value> {
    let provenance = Provenance::new(app.vocabulary, exchanges, app.seeded);
    let mut writer = StepWriter { app, redactor, draft, provenance, owner: "", unexplained: vec![] };
    let (mut steps, mut open_pages) = (Vec::new(), HashMap::new());
    for (index, ActorExchange { exchange, actor: own }) in exchanges.iter().enumerate() {
        let mut step = writer.step(exchange, open_pages.get(own).copied());
        if let Some(name) = &exchange.name {
            step["name"] = name.as_str().into();
        }
        if own != actor {
            step["as"] = own.as_str().into();
        }
        for (symbol, source) in &exchange.binds {
            step["bind"][symbol] = source.clone();
        }
        let reply = Reply::of(app.vocabulary, exchange);
        if reply.page.is_some() {
            open_pages.insert(own, index);
        }
        writer.provenance.replies.push(reply);
        steps.push(step);
    }
    for binding in writer.provenance.bindings {
        steps[binding.step]["bind"][binding.symbol] = binding.source;
    }
    if !writer.unexplained.is_empty() {
        let shown = writer.unexplained.iter().take(8).cloned().collect::<Vec<_>>().join(", ");
        let note = "no saved response gave these ids, so they stay as they are; bind any that a fresh instance changes";
        writer.draft.notes.push(format!("{note}: {shown}"));
    }
    steps
}

/// Adds a value under a name that may repeat; the second makes the entry a list.
fn append(map: &mut Map<String, Value>, name: String, value: Value) {
    match map.get_mut(&name) {
        Some(Value::Array(values)) => values.push(value),
        Some(first) => *first = json!([first.take(), value]),
        None => drop(map.insert(name, value)),
    }
}

fn put(step: &mut Value, key: &str, map: Map<String, Value>) {
    if !map.is_empty() {
        step[key] = map.into();
    }
}

impl<'s> StepWriter<'s> {
    fn step(&mut self, exchange: &'s Exchange, open: Option<usize>) -> Value {
        self.owner = subject(exchange);
        let open =
            if exchange.method == "POST" { open.map(|index| &self.provenance.replies[index]) } else { None };
        let (masked, fields) = (open.map(masked_fields).unwrap_or_default(), exchange.fields());
        for (_, password) in fields.iter().filter(|(name, _)| masked.contains(name)) {
            let user = fields
                .iter()
                .find(|(name, _)| is_user(self.app.vocabulary, name))
                .map(|(_, user)| user.as_str());
            self.redactor.keep_password(password, user);
        }
        let mut step = match open.and_then(|open| recognise(exchange, open)) {
            Some(submission) => {
                let form = submission.button.map_or_else(|| self.path(&exchange.url), |text| literal(&text));
                let mut step = json!({"submit": form});
                put(&mut step, "form", self.form(submission.changed));
                step
            }
            None => self.request(exchange),
        };
        let mut headers = Map::new();
        for (name, value) in &exchange.headers {
            let is_implied = name == "content-type" && implies_type(&exchange.payload, value);
            if !is_noise_header(name, value) && !is_implied {
                let (scheme, rest) = if self.app.vocabulary.is_token_or_key(name) {
                    scheme_and_token(value)
                } else {
                    ("", value.as_str())
                };
                let text = if name == "content-type" {
                    literal(value)
                } else {
                    self.text(name, rest, Carrier::Field)
                };
                append(&mut headers, name.clone(), format!("{scheme}{text}").into());
            }
        }
        put(&mut step, "headers", headers);
        if exchange.follow {
            step["follow"] = true.into();
        }
        step
    }

    fn request(&mut self, exchange: &Exchange) -> Value {
        let mut path = self.path(&exchange.url);
        let mut query = Map::new();
        match exchange.url.query() {
            // `?raw` is not `?raw=`.
            Some(whole) if !whole.is_empty() && !whole.contains('=') => {
                path += &format!("?{}", self.text("", whole, Carrier::Field));
            }
            _ => {
                for (name, value) in
                    exchange.url.query_pairs().filter(|(name, value)| !is_cache_buster(name, value))
                {
                    let value = self.field(&name, &value);
                    append(&mut query, self.redactor.text(&name), value);
                }
            }
        }
        if let Payload::Json(call) = &exchange.payload
            && exchange.method == "POST"
            && let Some(mut step) = self.call(call, &path)
        {
            put(&mut step, "query", query);
            return step;
        }
        let mut step = json!({exchange.method.to_lowercase(): path});
        put(&mut step, "query", query);
        match &exchange.payload {
            Payload::None => {}
            Payload::Json(value) => step["json"] = self.json("", value),
            Payload::Form(fields) => step["form"] = self.form(fields).into(),
            Payload::Multipart(fields) => step["multipart"] = self.form(fields).into(),
            Payload::Text(text) => step["body"] = self.inside(text).into(),
            Payload::Bytes(bytes) => step["body"] = json!({"file": self.draft.keep_file("body.bin", bytes)}),
        }
        step
    }

    /// A JSON-RPC 2.0 call or a GraphQL operation.
    fn call(&mut self, call: &Value, path: &str) -> Option<Value> {
        let has_only = |keys: &[&str]| {
            call.as_object().is_some_and(|map| map.keys().all(|key| keys.contains(&key.as_str())))
        };
        let target = &self.app.suite.config.target;
        let (mut step, key, usual) = if call["jsonrpc"] == "2.0" && call.get("id").is_some() {
            let method =
                call["method"].as_str().filter(|_| has_only(&["jsonrpc", "id", "method", "params"]))?;
            (json!({"rpc": self.redactor.text(method)}), "params", target.rpc_path.as_deref())
        } else {
            let query =
                call["query"].as_str().filter(|_| has_only(&["query", "variables", "operationName"]))?;
            let starts = |line: &str| ["query", "mutation"].iter().any(|word| line.starts_with(word));
            let is_one = query.lines().filter(|line| starts(line)).count() <= 1;
            let is_graphql = query.trim_end().ends_with('}');
            (is_one && is_graphql).then_some(())?;
            (json!({"graphql": self.inside(query.trim())}), "variables", Some(target.graphql_path.as_str()))
        };
        if !call[key].is_null() && call[key] != json!({}) {
            step[key] = call[key]
                .as_array()
                .map(|params| self.positional(params))
                .unwrap_or_else(|| self.json("", &call[key]));
        }
        if usual != Some(path) {
            step["path"] = path.into();
        }
        Some(step)
    }

    /// Parameters with no names. `addProjectUser` takes a project and a user, and `getProjectUsers` a project.
    fn positional(&mut self, params: &[Value]) -> Value {
        let mut kinds = kinds_in(self.app.vocabulary, self.owner);
        let numbers = params.iter().take_while(|param| param.is_number()).count();
        if kinds.len() < 2 || numbers + usize::from(is_plural(self.owner)) < kinds.len() {
            kinds.clear();
        }
        let mut names = kinds.into_iter().take(numbers).map(|kind| format!("{kind} id"));
        params.iter().map(|param| self.json(&names.next().unwrap_or_default(), param)).collect()
    }

    fn path(&mut self, url: &Url) -> String {
        self.route(path_under(self.app.base, url).unwrap_or(url.path()))
    }

    fn route(&mut self, path: &str) -> String {
        let (mut spelled, mut start, mut name) = (Vec::new(), 0, "");
        for whole in path.split('/') {
            // A session's id in the path stands in for its cookie, which a replay keeps by itself.
            let is_session = |(_, parameter): &(&str, &str)| {
                parameter.split('=').next().is_some_and(|name| self.app.vocabulary.is_token_or_key(name))
            };
            let segment = whole.split_once(';').filter(is_session).map_or(whole, |(segment, _)| segment);
            // `7.json` is the id 7.
            let stem = segment
                .split_once('.')
                .map(|(stem, _)| stem)
                .filter(|stem| is_digits(stem))
                .unwrap_or(segment);
            let value = percent_decode_str(stem).decode_utf8_lossy();
            let carrier = Carrier::Segment { before: &path[..start], after: &path[start + stem.len()..] };
            let symbol = self.symbol(Slot { name, owner: "", value: &value, carrier });
            spelled
                .push(symbol.unwrap_or_else(|| self.redactor.text(stem)) + &literal(&segment[stem.len()..]));
            (start, name) = (start + whole.len() + 1, segment);
        }
        spelled.join("/")
    }

    fn symbol(&mut self, slot: Slot) -> Option<String> {
        if self.redactor.has_placeholder(slot.value) {
            return None;
        }
        let symbol = self.provenance.symbol(slot);
        if symbol.is_none() && slot.claims_an_id(self.app.vocabulary) {
            let id = format!("{} for `{}`", slot.value, self.redactor.text(slot.name));
            if !self.unexplained.contains(&id) {
                self.unexplained.push(id);
            }
        }
        symbol.map(|symbol| format!("${{{symbol}}}"))
    }

    /// The reference that stands for a whole value, if one does.
    fn reference(&mut self, name: &str, value: &str, carrier: Carrier) -> Option<String> {
        // In admin/admin, only the password is a secret.
        let is_distinct = value.len() >= 6 && !is_user(self.app.vocabulary, name) && !is_a_word(value)
            || self.app.vocabulary.is_password(name)
            || self.app.vocabulary.is_token_or_key(name);
        if let Some(reference) = self.redactor.reference(value)
            && is_distinct
        {
            return Some(reference);
        }
        let is_secret = (self.app.vocabulary.is_token_or_key(name)
            || self.app.vocabulary.is_csrf(name)
            || is_opaque_key(self.app.vocabulary, name, value))
            && value.len() >= 6
            && carrier != Carrier::JsonNumber;
        self.symbol(Slot { name, owner: self.owner, value, carrier }).or_else(|| {
            if is_secret && self.app.vocabulary.is_csrf(name) && !self.redactor.has_placeholder(value) {
                self.draft.notes.push(format!(
                    "no response gave the value of `{name}`; was the traffic saved without its content?"
                ));
            }
            is_secret.then(|| self.redactor.keep(value, name, &format!("what was sent as `{name}`")))
        })
    }

    fn text(&mut self, name: &str, value: &str, carrier: Carrier) -> String {
        if let Some(reference) = self.reference(name, value, carrier) {
            return reference;
        }
        let base = self.app.base.as_str().trim_end_matches('/');
        let (origin, link) = value.strip_prefix(base).map_or(("", value), |rest| ("${origin}", rest));
        if (link.starts_with('/') || link.is_empty()) && !link.contains(char::is_whitespace) {
            let (path, query) = link.split_at(link.find(['?', '#']).unwrap_or(link.len()));
            return format!("{origin}{}{}", self.route(path), self.inside(query));
        }
        if value.contains(',') && value.split(',').all(is_digits) {
            return value
                .split(',')
                .map(|id| self.text(name, id, Carrier::Field))
                .collect::<Vec<_>>()
                .join(",");
        }
        self.inside(value)
    }

    /// A text with values of its own, as a GraphQL query, XML or JSON in a field have.
    fn inside(&mut self, text: &str) -> String {
        let (mut spelled, mut done) = (String::new(), 0);
        for found in PLACED_PASSWORD.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let Some(password) = found.get(1).or(found.get(2)) else { continue };
            spelled += &self.named_values(&text[done..password.start()]);
            spelled += &self.redactor.keep_password(password.as_str(), None);
            done = password.end();
        }
        spelled + &self.named_values(&text[done..])
    }

    fn named_values(&mut self, text: &str) -> String {
        let (mut spelled, mut done) = (String::new(), 0);
        for found in NAMED_VALUE.iter().flat_map(|pattern| pattern.captures_iter(text)) {
            let Some(value) = found.iter().skip(2).flatten().next() else { continue };
            // Unquoted, it may be a type in a GraphQL signature, or a word in a sentence.
            if found.get(3).is_some() && !is_digits(value.as_str()) && !is_opaque(value.as_str()) {
                continue;
            }
            if self.app.vocabulary.is_password(&found[1]) {
                self.redactor.keep_password(value.as_str(), None);
            }
            if let Some(reference) = self.reference(&found[1], value.as_str(), Carrier::Field) {
                spelled += &(self.redactor.text(&text[done..value.start()]) + &reference);
                done = value.end();
            }
        }
        spelled + &self.redactor.text(&text[done..])
    }

    /// A value of a query or a form. A plain number needs no quotes there.
    fn field(&mut self, name: &str, value: &str) -> Value {
        let text = self.text(name, value, Carrier::Field);
        text.parse::<u32>().ok().filter(|number| number.to_string() == text).map_or(text.into(), Value::from)
    }

    fn form<'f>(&mut self, fields: impl IntoIterator<Item = &'f FormField>) -> Map<String, Value> {
        let mut form = Map::new();
        for FormField { name, value, file } in fields {
            let value = match (file, str::from_utf8(value)) {
                (None, _) => self.field(name, &String::from_utf8_lossy(value)),
                (Some((filename, _)), _) if filename.is_empty() => continue,
                (Some((filename, media_type)), Ok(text)) if text.len() <= LONGEST_INLINE => {
                    if text.is_empty() {
                        self.draft.notes.push(format!(
                            "the traffic lacks the content of {filename}: give that upload a `file`"
                        ));
                    }
                    json!({"content": self.redactor.text(text), "filename": literal(filename), "type": media_type})
                }
                (Some((filename, media_type)), _) => {
                    json!({"file": self.draft.keep_file(filename, value), "filename": literal(filename), "type": media_type})
                }
            };
            append(&mut form, self.redactor.text(name), value);
        }
        form
    }

    /// `name` is the keys that lead to `value`, so that `project: {id: 1}` is a project's id.
    fn json(&mut self, name: &str, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(name, text, Carrier::JsonText).into(),
            Value::Number(number) => {
                self.reference(name, number.as_str(), Carrier::JsonNumber).map_or(value.clone(), Value::from)
            }
            Value::Array(items) => items.iter().map(|item| self.json(name, item)).collect(),
            Value::Object(map) => {
                let entry = |(key, inner): (&String, &Value)| {
                    let is_wrapped = (key == "id" && name != "input")
                        || (self.app.vocabulary.is_password(name)
                            && self.app.vocabulary.is_password_repeat(key));
                    let own = if is_wrapped { format!("{name} {key}") } else { key.clone() };
                    let is_call_number = key == "id" && map.contains_key("jsonrpc");
                    (
                        self.redactor.text(key),
                        if is_call_number { inner.clone() } else { self.json(&own, inner) },
                    )
                };
                map.iter().map(entry).collect()
            }
            Value::Null | Value::Bool(_) => value.clone(),
        }
    }
}

/// Whether a step with this body sends this `Content-Type` by itself.
fn implies_type(payload: &Payload, header: &str) -> bool {
    let essence = Media::parse(header).essence;
    match payload {
        Payload::Json(_) => essence == "application/json" || essence.is_empty(),
        Payload::Text(_) | Payload::Bytes(_) => essence.is_empty(),
        Payload::None | Payload::Form(_) | Payload::Multipart(_) => true,
    }
}
