//! Single values of the rewrite, written as the legacy app would have.

use std::collections::HashSet;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::DateTime;
use regex::{Captures, Regex};
use serde_json::Value;
use yardstick_golden::time::Zone;
use yardstick_golden::value::{PROSE_KEY, is_digits, same};
use yardstick_golden::{Hole, Origin, OriginPart, Pattern, Reading, Template};
use yardstick_suite::glob_matches;

/// The fewest characters of an opaque token. It is more than `undefined` has.
const SHORTEST_TOKEN: usize = 10;

pub(super) fn is_token(text: &str) -> bool {
    // Such as `undefined.undefined` or `InternalServerError`.
    static WORDS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^[A-Za-z][a-z]{2,13}(([A-Z]|[._:/-]+[A-Za-z])[a-z]{2,13})*$").ok());
    text.len() >= SHORTEST_TOKEN
        && !WORDS.as_ref().is_some_and(|words| words.is_match(text))
        && !text.contains(char::is_whitespace)
        && text.chars().filter(char::is_ascii_alphanumeric).collect::<HashSet<_>>().len() > 3
}

/// `text` with `new` in place of each `old` that is no part of a longer word or number; `None` if it has none.
pub(super) fn with_words(text: &str, old: &str, new: &str) -> Option<String> {
    // A script without case, such as Chinese, puts no spaces between its words.
    let in_word = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_numeric();
    let joins = |left: &str, right: &str| left.ends_with(in_word) && right.starts_with(in_word);
    let (mut result, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(old) {
        if !joins(&text[..start], old) && !joins(old, &text[start + old.len()..]) {
            result.extend([&text[done..start], new]);
            done = start + old.len();
        }
    }
    (done > 0).then(|| result + &text[done..])
}

fn is_symbol(hole: &Hole) -> bool {
    hole.readings.iter().any(|reading| reading.as_symbol().is_some())
}

/// The pattern of an id that is a number, as a string. A constant is an id if its key `is_named_id`.
pub(super) fn id_as_string(pattern: &Pattern, is_named_id: bool) -> Option<Pattern> {
    match pattern {
        Pattern::Number(hole) if is_symbol(hole) => Some(Pattern::Text(hole.clone().into())),
        Pattern::Scalar(Value::Number(id)) if is_named_id => {
            Some(Pattern::Text(Template::literal(id.as_str())))
        }
        _ => None,
    }
}

/// The pattern of an id that is a string, as a number.
pub(super) fn id_as_number(pattern: &Pattern, is_named_id: bool) -> Option<Pattern> {
    let Pattern::Text(template) = pattern else { return None };
    match (template.as_hole(), template.as_literal()) {
        (Some(hole), _) if is_symbol(hole) => Some(Pattern::Number(hole.clone())),
        (_, Some(id)) if is_named_id && is_digits(id) => {
            id.parse().ok().map(|id| Pattern::Scalar(Value::Number(id)))
        }
        _ => None,
    }
}

/// The instant that `text` spells in ISO 8601, and whether it states its offset. One that does not is in `zone`.
fn instant(text: &str, zone: &Zone) -> Option<(Timestamp, bool)> {
    let local = || zone.time_zone().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let stated = text.parse::<Timestamp>().ok().map(|instant| (instant, true));
    stated.or_else(|| Some((local().filter(|_| text.contains(':'))?, false)))
}

/// The time `seen` in the form that `pattern` has, if both are ISO 8601. An offset may be gained and not lost,
/// since a client takes a time without one for its own local time.
pub(super) fn in_frozen_form(seen: &str, pattern: &Pattern, suites_zone: &Zone) -> Option<String> {
    let Pattern::Text(template) = pattern else { return None };
    if let Some(frozen) = template.as_literal() {
        let ((was, had_offset), (is, has_offset)) =
            instant(frozen, suites_zone).zip(instant(seen, suites_zone))?;
        return (was == is && has_offset >= had_offset).then(|| frozen.to_owned());
    }
    let time = template.as_hole()?.readings.iter().find_map(|reading| match reading {
        Reading::Time(time) => Some(time),
        _ => None,
    })?;
    let format = time.format.as_str().replace("%?", "%");
    let is_iso = ["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"].iter().any(|start| format.starts_with(start));
    let (instant, has_offset) = instant(seen, &time.zone).filter(|_| is_iso)?;
    if format.ends_with(['z', 'Z']) && !has_offset {
        return None;
    }
    jiff::fmt::strtime::format(&format, &jiff::ZonedDateTime::new(instant, time.zone.time_zone().clone()))
        .ok()
}

/// `text` with each of the target's own URLs that `moved` gives anew. Those are absolute URLs, and a whole text
/// that is a path. `moved` takes and gives what follows the base URL.
pub(super) fn with_links(
    text: &str,
    origin: &Origin,
    mut moved: impl FnMut(&str) -> Option<String>,
) -> String {
    // Punctuation at its end belongs to the sentence.
    static URL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"^/[^\s<>"]*$|https?://[^\s<>"\\]*[^\s<>"\\.,;:!?)\]']"#).ok());
    let link = |found: &Captures| {
        let starts = origin.spellings(OriginPart::Base).iter().chain(origin.spellings(OriginPart::Prefix));
        let mut rests = starts.filter_map(|start| Some((start, found[0].strip_prefix(start.as_str())?)));
        let own = rests.find(|(_, rest)| rest.starts_with('/'));
        own.and_then(|(start, rest)| Some(format!("{start}{}", moved(rest)?)))
            .unwrap_or_else(|| found[0].to_owned())
    };
    URL.as_ref().map_or_else(|| text.to_owned(), |url| url.replace_all(text, link).into_owned())
}

/// Whether `body` is `wanted`, in which each string is a glob. A page goes by its text, and no body is `""`.
pub(super) fn has_form(wanted: &Value, body: &Value) -> bool {
    match (wanted, body.get(PROSE_KEY).filter(|_| wanted.is_string()).unwrap_or(body)) {
        (Value::String(glob), Value::String(text)) => glob_matches(glob, text.trim()),
        (Value::Array(wanted), Value::Array(rows)) => {
            wanted.len() == rows.len() && wanted.iter().zip(rows).all(|(wanted, row)| has_form(wanted, row))
        }
        (Value::Object(wanted), Value::Object(map)) => {
            wanted.len() == map.len()
                && wanted.iter().all(|(key, wanted)| map.get(key).is_some_and(|it| has_form(wanted, it)))
        }
        (wanted, body) => same(wanted, body),
    }
}
