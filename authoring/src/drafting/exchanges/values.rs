//! Writing the values of a request: as a symbol where a response gave them, as a variable where they are
//! secret, and else as they are.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::Url;
use yardstick_golden::Symbols;
use yardstick_golden::value::is_digits;
use yardstick_suite::Suite;
use yardstick_suite::spec::Template;
use yardstick_vocabulary::{Vocabulary, is_plural};

use super::draft::Draft;
use super::noise::path_under;
use super::nouns::{is_opaque, is_opaque_key, is_signature, is_user, kinds_in};
use super::provenance::{Carrier, Provenance, Slot};
use super::redactor::{Redactor, is_a_word};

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

/// Writes the requests of one journey. Its texts are as a suite spells them, with references.
pub(super) struct StepWriter<'s> {
    pub app: &'s App<'s>,
    pub redactor: &'s mut Redactor,
    pub draft: &'s mut Draft,
    pub provenance: Provenance<'s>,
    /// The path or the RPC method of the current request, which says what a bare `id` is the id of.
    pub owner: &'s str,
    /// Ids that no response explains.
    pub unexplained: Vec<String>,
}

impl StepWriter<'_> {
    /// Parameters with no names. `addProjectUser` takes a project and a user, and `getProjectUsers` a project.
    pub fn positional(&mut self, params: &[Value]) -> Value {
        let mut kinds = kinds_in(self.app.vocabulary, self.owner);
        let numbers = params.iter().take_while(|param| param.is_number()).count();
        if kinds.len() < 2 || numbers + usize::from(is_plural(self.owner)) < kinds.len() {
            kinds.clear();
        }
        let mut names = kinds.into_iter().take(numbers).map(|kind| format!("{kind} id"));
        params.iter().map(|param| self.json(&names.next().unwrap_or_default(), param)).collect()
    }

    pub fn path(&mut self, url: &Url) -> String {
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
                .filter(|(stem, ending)| is_digits(stem) && !is_opaque(ending))
                .map_or(segment, |(stem, _)| stem);
            let value = percent_decode_str(stem).decode_utf8_lossy();
            let carrier = Carrier::Segment { before: &path[..start], after: &path[start + stem.len()..] };
            let symbol = self.symbol(Slot { name, owner: "", value: &value, carrier });
            spelled.push(
                symbol.unwrap_or_else(|| self.redactor.unexplained(stem))
                    + Template::literal(&segment[stem.len()..]).as_source(),
            );
            (start, name) = (start + whole.len() + 1, segment);
        }
        spelled.join("/")
    }

    fn symbol(&mut self, slot: Slot) -> Option<String> {
        if self.redactor.has_placeholder(slot.value) {
            return None;
        }
        let symbol = self.provenance.symbol(slot);
        if symbol.is_none() && slot.may_be_an_id(self.app.vocabulary) {
            // An id that is no number may be a key as well.
            let shown =
                if is_digits(slot.value) { slot.value.to_owned() } else { format!("{:.4}…", slot.value) };
            let id = format!("{shown} for `{}`", self.redactor.text(slot.name));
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
            || is_opaque_key(self.app.vocabulary, name, value)
            || is_signature(self.app.vocabulary, name, value))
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

    pub fn text(&mut self, name: &str, value: &str, carrier: Carrier) -> String {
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
    pub fn inside(&mut self, text: &str) -> String {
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
                spelled += &(self.redactor.unexplained(&text[done..value.start()]) + &reference);
                done = value.end();
            }
        }
        spelled + &self.redactor.unexplained(&text[done..])
    }

    /// A value of a query or a form. A plain number needs no quotes there.
    pub fn field(&mut self, name: &str, value: &str) -> Template {
        let text = self.text(name, value, Carrier::Field);
        text.parse::<u32>()
            .ok()
            .filter(|number| number.to_string() == text)
            .map_or(Template::source(text), Template::number)
    }

    /// `name` is the keys that lead to `value`, so that `project: {id: 1}` is a project's id.
    pub fn json(&mut self, name: &str, value: &Value) -> Value {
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
