//! The data that a page's scripts hold. Their code is free.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use yardstick_golden::value::parse_json;
use yardstick_vocabulary::Vocabulary;

use super::elements::{Elements, keyword};
use crate::body::{append, squeeze};
use crate::tokens::is_token;

/// A statement that nests deeper than this is taken for code.
const MAX_NESTING: usize = 30;

static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?:(?:var|let|const)\s+|(?:window|self|globalThis)\.)?([\w$][\w$.]*)\s*=\s*([^=>].*)$")
        .ok()
});

/// What a character of a script is part of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lexeme {
    Code,
    Comment,
    /// A string that this quote began. The quotes themselves are code.
    Quoted(char),
}

/// Each character of a script, with its position and what it is part of.
pub(super) fn lexemes(script: &str) -> impl Iterator<Item = (usize, char, Lexeme)> {
    let (mut quote, mut is_escaped, mut comment_end) = (None, false, 0);
    script.char_indices().map(move |(position, c)| {
        let rest = &script[position..];
        let lexeme = match quote {
            _ if position < comment_end => Lexeme::Comment,
            Some(open) if std::mem::take(&mut is_escaped) => Lexeme::Quoted(open),
            // No such string spans lines, so a quote inside a regular expression misleads only that far.
            Some(open) if c == open || (c == '\n' && open != '`') => {
                quote = None;
                Lexeme::Code
            }
            Some(open) => {
                is_escaped = c == '\\';
                Lexeme::Quoted(open)
            }
            None if rest.starts_with("//") || rest.starts_with("<!--") => {
                comment_end = position + rest.find('\n').unwrap_or(rest.len());
                Lexeme::Comment
            }
            None if rest.starts_with("/*") => {
                comment_end = position + rest.find("*/").map_or(rest.len(), |end| end + 2);
                Lexeme::Comment
            }
            None => {
                quote = matches!(c, '"' | '\'' | '`').then_some(c);
                Lexeme::Code
            }
        };
        (position, c, lexeme)
    })
}

/// The outermost statements of a script, without comments. Each declarator of a `var` is one.
fn statements(script: &str) -> Vec<String> {
    let (mut statements, mut current) = (Vec::new(), String::new());
    let (mut depth, mut deepest) = (0_usize, 0);
    for (_, c, lexeme) in lexemes(script).chain([(0, ';', Lexeme::Code)]) {
        match (lexeme, c) {
            (Lexeme::Comment, _) => continue,
            (Lexeme::Code, '(' | '[' | '{') => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            (Lexeme::Code, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (Lexeme::Code, '\n') if depth == 0 && current.trim_end().ends_with('=') => continue,
            (Lexeme::Code, ';' | ',' | '\n') if depth == 0 => {
                let statement = std::mem::take(&mut current);
                if std::mem::take(&mut deepest) <= MAX_NESTING {
                    statements.push(statement);
                }
                continue;
            }
            _ => {}
        }
        current.push(c);
    }
    statements
}

/// The value of a literal, or of `JSON.parse` on one.
fn literal(source: &str) -> Option<Value> {
    if let Some(argument) = source.strip_prefix("JSON.parse(").and_then(|rest| rest.strip_suffix(')')) {
        return parse_json(&json5::from_str::<String>(argument).ok()?).ok();
    }
    parse_json(source).ok().or_else(|| json5::from_str(source).ok())
}

/// Whether this is a token against forgery. Its name alone does not show that: `annonce` has `nonce` in it.
pub(super) fn is_csrf(name: &str, value: &str) -> bool {
    let names_the_token = || Vocabulary::english().is_csrf_field(value);
    Vocabulary::english().is_csrf(name) && (is_token(value) || names_the_token())
}

/// `value` without the CSRF tokens in it, whose names and shapes are each framework's own.
pub(super) fn without_csrf(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_csrf).collect(),
        Value::Object(entries) => {
            let kept = entries
                .into_iter()
                .filter(|(key, value)| !value.as_str().is_some_and(|value| is_csrf(key, value)));
            kept.map(|(key, value)| (key, without_csrf(value))).collect()
        }
        scalar => scalar,
    }
}

/// By name, the value of each JSON script, and of each variable that a script sets to a literal.
pub(super) fn data(elements: &Elements) -> Map<String, Value> {
    let mut data = Map::new();
    for (script, _) in elements.named(&["script"]) {
        let (kind, text) = (keyword(script, "type"), script.text().collect::<String>());
        if kind.ends_with("json") {
            // Broken JSON is kept as text, so that it differs from any that works.
            let value = parse_json(&text).map_or_else(|_| squeeze(&text).into(), without_csrf);
            let name =
                if kind.ends_with("ld+json") { "ld+json" } else { script.attr("id").unwrap_or("json") };
            append(&mut data, name, value);
        } else if kind.is_empty() || kind == "module" || kind.ends_with("javascript") {
            for statement in statements(&text) {
                let found = ASSIGNMENT.as_ref().and_then(|assignment| assignment.captures(statement.trim()));
                let Some((_, [name, source])) = found.map(|found| found.extract()) else { continue };
                let value = literal(source.trim()).map(without_csrf).filter(|value| !is_blank(value));
                if let Some(value) = value
                    && !value.as_str().is_some_and(|value| is_csrf(name, value))
                {
                    append(&mut data, name, value);
                }
            }
        }
    }
    data
}

/// Whether a value only makes room for what code will put there.
fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_object().is_some_and(Map::is_empty)
        || value.as_array().is_some_and(Vec::is_empty)
}
