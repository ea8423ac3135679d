//! The values that one response offers to later requests, and how a `bind` would read each.

use regex::{Regex, escape};
use serde_json::{Value, json};
use yardstick_golden::value::{is_digits, parse_json, text_of};
use yardstick_probes::Page;
use yardstick_suite::spec::{BindSpec, SourceSpec, Template};
use yardstick_vocabulary::{Concept, Vocabulary};

use super::nouns::kind_in;
use super::{Exchange, Payload};

/// How many characters before a value are tried as its context.
const CONTEXT: usize = 64;

/// A text or a number in a JSON body.
#[derive(Debug)]
pub(super) struct Leaf {
    pub path: String,
    pub key: String,
    pub value: String,
    pub is_number: bool,
    /// What it is the id of, if it looks like an id.
    pub kind: Option<String>,
    /// The name of the thing that it belongs to.
    pub label: Option<String>,
    /// It is the id of the very thing that the response is about.
    pub is_own: bool,
}

#[derive(Debug, Default)]
pub(super) struct Reply {
    pub leaves: Vec<Leaf>,
    pub page: Option<Page>,
    /// The body, unless it is JSON.
    pub text: String,
    pub location: Option<String>,
    pub headers: Vec<(String, String)>,
}

/// The method of a JSON-RPC call, or else the request's path.
pub(super) fn subject(exchange: &Exchange) -> &str {
    match &exchange.payload {
        Payload::Json(call) if call.get("jsonrpc").is_some() => call["method"].as_str().unwrap_or_default(),
        _ => exchange.url.path(),
    }
}

pub(super) fn is_label(vocabulary: &Vocabulary, key: &str, text: &str) -> bool {
    vocabulary.is_label(key)
        && (1..=40).contains(&text.len())
        && text.trim() == text
        && text.chars().all(|c| c.is_alphanumeric() || " _-.".contains(c))
}

/// The key and the value of the field that people know an object by.
fn label_of<'v>(vocabulary: &'v Vocabulary, object: &'v Value) -> Option<(&'v str, &'v str)> {
    vocabulary.words_of(Concept::Label).find_map(|key| {
        Some((key, object.get(key)?.as_str().filter(|text| is_label(vocabulary, key, text))?))
    })
}

/// Where a walk through a body stands.
#[derive(Clone)]
struct Place<'p> {
    path: String,
    key: &'p str,
    /// What the nearest object is.
    kind: Option<String>,
    label: Option<&'p str>,
    is_top: bool,
}

fn collect(vocabulary: &Vocabulary, value: &Value, place: Place, leaves: &mut Vec<Leaf>) {
    match value {
        Value::Object(map) => {
            let own_kind = kind_in(vocabulary, place.key).filter(|kind| !vocabulary.is_wrapper(kind));
            let kind = own_kind.or(place.kind.clone());
            for (key, inner) in map.iter().filter(|(key, _)| !(*key == "id" && map.contains_key("jsonrpc"))) {
                let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let step = if is_word { format!(".{key}") } else { format!("[{}]", json!(key)) };
                let (path, label) =
                    (format!("{}{step}", place.path), label_of(vocabulary, value).map(|(_, label)| label));
                let is_top = place.is_top && (kind == place.kind || place.kind.is_none());
                collect(vocabulary, inner, Place { path, key, kind: kind.clone(), label, is_top }, leaves);
            }
        }
        Value::Array(items) => {
            let labels: Vec<_> = items.iter().map(|item| label_of(vocabulary, item)).collect();
            for (index, item) in items.iter().enumerate() {
                // A row keeps its name when the list is in another order.
                let only = labels[index]
                    .filter(|own| labels.iter().flatten().filter(|other| *other == own).count() == 1);
                let step = only.map_or(index.to_string(), |(key, label)| format!("?@.{key}=='{label}'"));
                collect(
                    vocabulary,
                    item,
                    Place { path: format!("{}[{step}]", place.path), is_top: false, ..place.clone() },
                    leaves,
                );
            }
        }
        Value::String(_) | Value::Number(_) => {
            let is_whole = ["", "result"].contains(&place.key) && place.is_top;
            let named = if is_whole { None } else { kind_in(vocabulary, place.key) };
            let is_an_id = is_whole || vocabulary.is_id(place.key) || vocabulary.is_ordinal(place.key);
            leaves.push(Leaf {
                value: text_of(value).unwrap_or_default().into_owned(),
                is_number: value.is_number(),
                is_own: place.is_top && (named.is_none() || named == place.kind),
                label: if named.is_none() { place.label.map(str::to_owned) } else { None },
                kind: if is_an_id { named.or(place.kind) } else { None },
                key: place.key.to_owned(),
                path: place.path,
            });
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// `text` as an expression in which any number may be another.
pub(super) fn loose_pattern(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_alphanumeric() == b.is_alphanumeric()).map(String::from_iter);
    let run = |run: String| {
        if is_digits(&run) {
            r"\d+".to_owned()
        } else if run.trim().is_empty() {
            r"\s*".to_owned()
        } else if super::nouns::is_opaque(&run) {
            r"\w+".to_owned()
        } else {
            escape(&run).replace(r"\-", "-").replace(r"\&", "&")
        }
    };
    runs.map(run).collect()
}

/// A bind of what `regex` matches at `source`.
pub(super) fn narrowed_bind(source: SourceSpec, regex: String) -> BindSpec {
    let mut bind = BindSpec::new(source);
    bind.regex = Some(regex);
    bind
}

fn first_match<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    Some(Regex::new(pattern).ok()?.captures(text)?.get(1)?.as_str())
}

impl Reply {
    pub fn of(vocabulary: &Vocabulary, exchange: &Exchange) -> Reply {
        let Some(response) = exchange.response.as_ref().filter(|response| response.status != 0) else {
            return Reply::default();
        };
        let followed = response.redirects.last().map(|(_, url)| url.to_string());
        let mut reply = Reply {
            location: response.headers("location").next().map(str::to_owned).or(followed),
            headers: response.headers.clone(),
            ..Reply::default()
        };
        let text = response.text().unwrap_or_default();
        if let Ok(body) = parse_json(&text) {
            let kind = kind_in(vocabulary, subject(exchange));
            collect(
                vocabulary,
                &body,
                Place { path: "$".into(), key: "", kind, label: None, is_top: true },
                &mut reply.leaves,
            );
        } else {
            let is_page = response.status / 100 != 3 && response.media().essence.contains("html");
            reply.page = is_page.then(|| Page::read(response)).flatten();
            reply.text = text.into_owned();
        }
        reply
    }

    /// Whether its body has `value`.
    pub fn shows(&self, value: &str) -> bool {
        self.text.contains(value) || self.leaves.iter().any(|leaf| leaf.value.contains(value))
    }

    /// A field, a `<meta>` tag, a cookie or a header that holds exactly `value`.
    pub fn holder_of(&self, value: &str, name: &str) -> Option<BindSpec> {
        if let Some(page) = &self.page
            && self.text.contains(value)
        {
            let attribute = Regex::new(r#"name=["']?([^"'\s>]+)"#).ok()?;
            let all = attribute.captures_iter(&self.text).filter_map(|found| Some(found.get(1)?.as_str()));
            if let Some(field) = [name].into_iter().chain(all).find(|field| page.field(field) == Some(value))
            {
                return Some(BindSpec::new(SourceSpec::Field(field.to_owned())));
            }
        }
        self.headers.iter().find_map(|(header, text)| match text.split(';').next()?.split_once('=') {
            Some((cookie, held)) if header == "set-cookie" && held == value => {
                Some(BindSpec::new(SourceSpec::Cookie(cookie.to_owned())))
            }
            _ => (text == value).then(|| BindSpec::new(SourceSpec::Header(header.clone()))),
        })
    }

    /// The texts that hold `value`, each with where a bind reads it.
    fn texts_with<'r>(&'r self, value: &'r str) -> impl Iterator<Item = (SourceSpec, &'r str)> {
        let location =
            self.location.iter().map(|url| (SourceSpec::Header("location".to_owned()), url.as_str()));
        let is_link = |(name, text): &&(String, String)| {
            name == "link" || (name != "location" && (text.starts_with('/') || text.starts_with("http")))
        };
        let link = self
            .headers
            .iter()
            .filter(is_link)
            .map(|(name, text)| (SourceSpec::Header(name.clone()), text.as_str()));
        let leaves = self.leaves.iter().filter(move |leaf| leaf.value.contains(value));
        let leaves = leaves.map(|leaf| (SourceSpec::Path(Template::source(&leaf.path)), leaf.value.as_str()));
        location
            .chain(link)
            .chain(leaves)
            .chain([(SourceSpec::Body, self.text.as_str())])
            .filter(move |(_, text)| text.contains(value))
    }

    /// A bind by an expression that reads `value` between these two. In a list, the text of the link or the
    /// option tells it from the others.
    pub fn between(&self, before: &str, value: &str, after: &str) -> Option<BindSpec> {
        let pattern = format!(r"{before}(\d+){after}");
        self.texts_with(value).find_map(|(source, text)| {
            let captioned =
                Regex::new(&format!(r"{before}{value}\b{after}[^<>]*>\s*([^<>\s][^<>\n]{{0,39}})")).ok()?;
            let captions =
                captioned.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str().trim_end()));
            let narrowed = captions.map(|caption| format!(r"{pattern}[^<>]*>\s*{}", loose_pattern(caption)));
            let all = Regex::new(&pattern).ok()?;
            let is_alone = all.captures_iter(text).all(|found| &found[1] == value);
            let mut patterns =
                is_alone.then(|| pattern.clone()).into_iter().chain(narrowed).chain([pattern.clone()]);
            let pattern = patterns.find(|pattern| first_match(pattern, text) == Some(value))?;
            Some(narrowed_bind(source, pattern))
        })
    }

    /// A bind by an expression that reads an opaque `value` after whatever stands before it.
    pub fn around(&self, value: &str) -> Option<BindSpec> {
        let marks: String = ".=+/:~%|".chars().filter(|mark| value.contains(*mark)).collect();
        self.texts_with(value).find_map(|(source, text)| {
            let patterns = text.match_indices(value).take(8).flat_map(|(start, _)| {
                let line = text[..start].rsplit(['\n', '<']).next().unwrap_or_default().trim_start();
                // A context starts at a word, and holds neither the host nor part of another token.
                let line = line
                    .rsplit_once("://")
                    .map_or(line, |(_, rest)| &rest[rest.find('/').unwrap_or(rest.len())..]);
                let is_word = |c: char| c.is_alphanumeric() || c == '_';
                let starts = line
                    .char_indices()
                    .rev()
                    .take(CONTEXT)
                    .filter(move |(at, c)| is_word(*c) && !line[..*at].ends_with(is_word) || *at == 0);
                let marks = &marks;
                starts.map(move |(at, _)| format!(r"{}([\w{marks}-]+)", loose_pattern(&line[at..])))
            });
            let pattern = patterns.into_iter().find(|pattern| first_match(pattern, text) == Some(value))?;
            Some(narrowed_bind(source, pattern))
        })
    }
}
