//! Parsing HTML, as a body of its own or inside another format.

use std::sync::LazyLock;

use regex::Regex;
use scraper::Html;
use serde_json::Value;
use url::Url;
use yardstick_golden::Encoding;
use yardstick_golden::value::MAX_DEPTH;

use crate::ProbeError;
use crate::page::{self, SentTexts, Source};

/// Elements that nest, and that must be closed.
const NESTING: [&str; 27] = [
    "article",
    "aside",
    "b",
    "blockquote",
    "center",
    "code",
    "details",
    "div",
    "dl",
    "em",
    "fieldset",
    "figure",
    "footer",
    "header",
    "i",
    "label",
    "main",
    "nav",
    "ol",
    "pre",
    "section",
    "small",
    "span",
    "strong",
    "table",
    "u",
    "ul",
];
const PARTS_OF_TABLES: [&str; 6] = ["tbody", "td", "tfoot", "th", "thead", "tr"];

/// An end tag of HTML, or an element that has none.
static MARKUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let closed = "a|b|blockquote|button|code|div|em|form|h[1-6]|i|iframe|label|li|option|p|pre|script|span|strong|td|tr";
    Regex::new(&format!(r"(?is)<[a-z][^<>]*>.*</(?:{closed})>|<(?:br|hr) ?/?>|<(?:img|input)\s[^<>]*=")).ok()
});

pub(crate) fn parse_html(text: &str) -> Result<Html, ProbeError> {
    // Parsing takes time in the square of the depth. Only tags that must be closed are counted.
    let mut depth = 0_usize;
    for tag in text.split('<') {
        let name =
            tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or("");
        if NESTING.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        }
        if depth > 50 * MAX_DEPTH {
            return Err(ProbeError::TooDeep);
        }
    }
    // Outside a table, the parser drops the tags of rows and cells, which a fragment may well begin with.
    let first = text.trim_start().strip_prefix('<').and_then(|tag| tag.split([' ', '\n', '>']).next());
    if first.is_some_and(|first| PARTS_OF_TABLES.iter().any(|part| part.eq_ignore_ascii_case(first))) {
        return Ok(Html::parse_document(&format!("<table role=table>{text}")));
    }
    Ok(Html::parse_document(text))
}

/// `text` with each run of white space made one space, and without icon-font glyphs.
pub(crate) fn squeeze(text: &str) -> String {
    text.replace(|c| matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{200b}'), "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The model of a whole page.
pub(super) fn read(html: &Html, url: &Url) -> Value {
    page::read(html, html.root_element(), url, Source::Document, &SentTexts::default())
}

/// The model of text inside another format, if that text is HTML.
pub(super) fn fragment(text: &str, url: &Url, sent: &SentTexts) -> Result<Option<Value>, ProbeError> {
    let is_markup = text.contains('<') && MARKUP.as_ref().is_some_and(|markup| markup.is_match(text));
    // What the suite sent and got back is data, and so is JSON or XML that holds some markup.
    if !is_markup || sent.has(text) || text.starts_with("<?xml") || Encoding::Json.decode(text).is_some() {
        return Ok(None);
    }
    let html = parse_html(text)?;
    Ok(Some(page::read(&html, html.root_element(), url, Source::Fragment, sent)))
}

/// Replaces each string in `json` that is HTML by its model.
pub(super) fn read_strings(json: &mut Value, url: &Url, sent: &SentTexts) -> Result<(), ProbeError> {
    match json {
        Value::Array(items) => items.iter_mut().try_for_each(|item| read_strings(item, url, sent)),
        Value::Object(entries) => entries.values_mut().try_for_each(|item| read_strings(item, url, sent)),
        Value::String(text) => {
            if let Some(model) = fragment(text, url, sent)? {
                *json = model;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
