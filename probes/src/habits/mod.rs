//! The last stage of reading, which sets a framework's habits apart from what users depend on.
//!
//! It comes after a step's binds, which need a token or a signed link just as the app wrote it.

mod csrf;
mod replies;
mod sessions;

use std::borrow::Cow;

use serde_json::{Map, Value};
use yardstick_vocabulary::Vocabulary;

use crate::cookies::is_session;
use crate::tokens::is_opaque;
use crate::{Jar, Outgoing, Response, urls};

/// The parts of an observation that hold further observations, each of which is settled by itself.
const NESTED: [&str; 2] = ["pages", "each"];

/// What the meaning of a response depends on, of the request that it answers.
#[derive(Clone, Debug)]
pub struct Asked {
    method: String,
    path: String,
    /// The values of the session cookies that the client held.
    sessions: Vec<String>,
}

impl Asked {
    /// Call before `request` is sent with the cookies of `jar`.
    pub fn new(request: &Outgoing, jar: &Jar, vocabulary: &Vocabulary) -> Asked {
        let held = jar
            .cookies()
            .filter(|(name, value, _, is_http_only)| is_session(name, value, *is_http_only, vocabulary));
        Asked {
            method: request.method.clone(),
            path: request.url[url::Position::BeforePath..].to_owned(),
            sessions: held.map(|(_, value, ..)| value.to_owned()).collect(),
        }
    }
}

/// Moves habits to the part `habits`, adds a response's cookies, and gives each URL one spelling.
pub(crate) fn settle(
    parts: &mut Map<String, Value>,
    exchange: Option<(&Asked, &Response)>,
    vocabulary: &Vocabulary,
) {
    let (mut habits, mut sessions) = (Map::new(), Vec::new());
    if let Some(body) = parts.get_mut("body") {
        csrf::settle(body, &mut habits, vocabulary);
    }
    if let Some((asked, response)) = exchange {
        replies::settle(parts, &mut habits, asked, response, vocabulary);
        sessions::settle(parts, &mut habits, asked, response, vocabulary);
        let set = response
            .cookies()
            .filter(|it| is_session(it.name(), it.value(), it.http_only() == Some(true), vocabulary));
        sessions.extend(set.map(|cookie| cookie.value().to_owned()).chain(asked.sessions.iter().cloned()));
        sessions.retain(|value| is_opaque(value));
    }
    if !habits.is_empty() {
        parts.insert("habits".to_owned(), habits.into());
    }
    for (_, part) in parts.iter_mut().filter(|(name, _)| !NESTED.contains(&name.as_str())) {
        edit_texts(part, &|text| {
            for session in &sessions {
                if text.contains(session) {
                    *text = text.replace(session, "(the session)");
                }
            }
            if let Cow::Owned(respelled) = urls::respell_within(text, vocabulary) {
                *text = respelled;
            }
        });
    }
}

fn edit_texts(value: &mut Value, edit: &impl Fn(&mut String)) {
    match value {
        Value::String(text) => edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_texts(item, edit)),
        Value::Object(map) => map.values_mut().for_each(|item| edit_texts(item, edit)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
