//! Bodies by meaning: each format is parsed into a tree, so that spelling which means nothing is free.

mod document;
mod events;
mod html;
mod kind;
mod media;
pub(crate) mod multipart;
mod table;
mod xml;

use serde_json::{Map, Value, json};
use url::Url;
use yardstick_golden::value::{JsonError, parse_json};

pub(crate) use html::{parse_html, squeeze};
pub use media::Media;
pub use multipart::{read_multipart, write_multipart};

use self::document::Budget;
use self::kind::Kind;
use crate::ProbeError;
use crate::page::SentTexts;

/// A parsed value takes some fifty times the room of `0,`, so the limit on size alone would not bound memory.
const MAX_VALUES: usize = 10_000_000;

/// Whether `text` has too many of any one mark that parts values, lines, elements or fields.
fn has_too_many_values(text: &str) -> bool {
    let count = |mark: u8| text.bytes().filter(|byte| *byte == mark).count();
    text.len() > MAX_VALUES && b",;\t\n<&".iter().any(|mark| count(*mark) > MAX_VALUES)
}

/// The parts of an observation that a body gives: `kind`, `body`, and for some formats one more. An empty
/// body gives none. Relative links resolve against `url`.
pub(crate) fn read_body(media: &Media, bytes: &[u8], url: &Url) -> Result<Map<String, Value>, ProbeError> {
    read_content(media, bytes, url, &Budget::default())
}

/// The same for a body, or for a file or a part inside it, which all share one `budget`.
fn read_content(
    media: &Media,
    bytes: &[u8],
    url: &Url,
    budget: &Budget,
) -> Result<Map<String, Value>, ProbeError> {
    if bytes.is_empty() {
        return Ok(Map::new());
    }
    if let Some(parts) =
        multipart::read(media, bytes, &|media, bytes| read_content(media, bytes, url, budget))
    {
        return Ok(Kind::Multipart.with(parts?));
    }
    if let Some((kind, content)) = document::read(bytes, url, budget) {
        return Ok(kind.with(content));
    }
    let Some(text) = media.decode(bytes) else { return Ok(Kind::Binary.with(document::by_bytes(bytes))) };
    let mut parts = read_text(media, &text, url, &SentTexts::default())?;
    table::note_bom(&mut parts, media, bytes);
    parts.extend(media.broken_encoding(bytes).map(|name| ("malformed".to_owned(), name.into())));
    Ok(parts)
}

/// The same for a body that is text. HTML inside it is searched for the texts that the suite has `sent`.
pub(crate) fn read_text(
    media: &Media,
    text: &str,
    url: &Url,
    sent: &SentTexts,
) -> Result<Map<String, Value>, ProbeError> {
    if has_too_many_values(text) {
        return Err(ProbeError::TooManyValues(MAX_VALUES));
    }
    if media.essence == "text/event-stream" {
        let mut events = events::read(text)?;
        html::read_strings(&mut events, url, sent)?;
        return Ok(Kind::Events.with(events));
    }
    if (media.is("ndjson") || media.is("jsonl") || media.is("jsonlines"))
        && let Ok(rows) = text.lines().filter(|line| !line.trim().is_empty()).map(parse_json).collect()
    {
        return Ok(Kind::JsonLines.with(rows));
    }
    if media.is("json") || text.trim_start().starts_with(['{', '[']) {
        match parse_json(text) {
            Ok(mut value) => {
                html::read_strings(&mut value, url, sent)?;
                return Ok(Kind::Json.with(value));
            }
            Err(JsonError::TooDeep) => return Err(ProbeError::TooDeep),
            Err(JsonError::Invalid(_)) => {}
        }
    }
    if (media.is("json") || media.is("html"))
        && let Some((before, value)) = json_after_a_warning(text)
    {
        let mut parts = Kind::Json.with(value);
        parts.insert("text_before_json".to_owned(), squeeze(before).into());
        return Ok(parts);
    }
    if media.is("html") || media.is("xhtml") {
        return Ok(Kind::Html.with(html::read(&parse_html(text)?, url)));
    }
    if (media.is("xml") || text.starts_with("<?xml"))
        && let Some((kind, tree)) = xml::read(text, url, sent)?
    {
        return Ok(kind.with(tree));
    }
    if (media.is("csv") || media.is("separated"))
        && let Some(parts) = table::read(text)
    {
        return Ok(parts);
    }
    if media.is("urlencoded") {
        let mut fields = Map::new();
        url::form_urlencoded::parse(text.trim().as_bytes())
            .for_each(|(name, value)| append(&mut fields, &name, value.into()));
        return Ok(Kind::Form.with(fields.into()));
    }
    let mut parts = Kind::Text.with(lines(text));
    // A broken object or list is plain to see, but `a` looks much like the JSON `"a"`.
    if media.is("json") && !text.trim_start().starts_with(['{', '[']) {
        parts.insert("malformed".to_owned(), "JSON".into());
    }
    Ok(parts)
}

/// Adds a value under a name that may repeat; the second makes the entry a list.
pub(crate) fn append(map: &mut Map<String, Value>, name: &str, value: Value) {
    match map.get_mut(name) {
        Some(Value::Array(values)) => values.push(value),
        Some(first) => *first = json!([first.take(), value]),
        None => drop(map.insert(name.to_owned(), value)),
    }
}

/// JSON that follows something else, as when PHP prints a warning first.
fn json_after_a_warning(text: &str) -> Option<(&str, Value)> {
    if !text.trim_end().ends_with(['}', ']']) {
        return None;
    }
    let starts = text.match_indices(['{', '[']).filter(|(start, _)| text[..*start].ends_with(['\n', '>']));
    starts.take(50).find_map(|(start, _)| Some((&text[..start], parse_json(&text[start..]).ok()?)))
}

/// One line as a string, several as a list. Folded iCalendar and vCard lines are joined first.
fn lines(text: &str) -> Value {
    let mut text = text.replace("\r\n", "\n");
    if text.starts_with("BEGIN:V") {
        text = text.replace("\n ", "").replace("\n\t", "");
    }
    match text.lines().collect::<Vec<_>>().as_slice() {
        [only] => (*only).into(),
        all => all.into(),
    }
}
