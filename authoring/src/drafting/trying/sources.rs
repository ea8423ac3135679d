//! Finding where a request got a token or an id from, as a bind on the step that got it.

use regex::Regex;
use serde_json::{Value, json};
use yardstick_probes::{Page, Response};

/// How many places in one response are looked at.
const MAX_PLACES: usize = 50;
/// The most bytes before a value that its expression takes in.
const MAX_LEAD: usize = 160;

/// A bind that takes `value` from `response`. The request sent it under `name`.
pub(crate) fn bind_of(response: &Response, name: &str, value: &str) -> Option<Value> {
    if let Some(regex) = response.headers("location").next().and_then(|location| expression(location, value))
    {
        return Some(json!({"header": "location", "regex": regex}));
    }
    let text = response.text().filter(|text| text.contains(value))?;
    if Page::read(response).is_some_and(|page| page.field(name) == Some(value)) {
        return Some(json!({"field": name}));
    }
    Some(json!({"regex": expression(&text, value)?}))
}

/// What makes an expression find its last match in place of its first.
const LAST: &str = "(?s).*";

/// A bind that takes `value`, the id of a new thing with `name`, from a page. It goes by the link with that name or by
/// the end of the list, so that other rows make no difference.
pub(crate) fn bind_of_new(response: &Response, value: &str, name: &str) -> Option<Value> {
    let text = response.text()?;
    let ends = places(&text, value).take(MAX_PLACES).flat_map(|at| leads(&text[..at]));
    let mut ends: Vec<_> = ends.map(|lead| capturing(&lead, value)).collect();
    ends.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
    ends.dedup();
    let by_name = ends.iter().map(|end| format!(r"{end}[^<>]*>(?:\s|<[^/][^>]*>)*[^<]*(?i:{name})"));
    // A row may have its name before its links.
    let after_name = ends.iter().map(|end| format!(r"(?s)>\s*(?i:{name})\s*<.*?{end}"));
    let after_text = ends.iter().map(|end| format!(r"(?s)>[^<>]* (?i:{name})\s*<.*?{end}"));
    let after_word = ends.iter().map(|end| format!(r"(?s)>\w+(?i:{name})<.*?{end}"));
    let captures_it = |regex: &String| {
        Regex::new(regex).is_ok_and(|it| it.captures(&text).is_some_and(|it| &it[1] == value))
    };
    let regex = by_name
        .chain(after_name)
        .chain(after_text)
        .chain(after_word)
        .chain(ends.iter().map(|end| format!("{LAST}{end}")))
        .chain(ends.clone())
        .find(captures_it);
    Some(json!({"regex": regex.or_else(|| expression(&text, value))?}))
}

/// Lets `bind` take the first match where it took the last, and the other way round.
pub(crate) fn from_the_other_end(bind: &mut Value) {
    if let Some(Value::String(regex)) = bind.get_mut("regex") {
        *regex = regex.strip_prefix(LAST).map_or_else(|| format!("{LAST}{regex}"), str::to_owned);
    }
}

/// A group that captures values like `value`.
fn group_for(value: &str) -> &'static str {
    match value {
        _ if value.bytes().all(|byte| byte.is_ascii_digit()) => r"(\d+)",
        _ if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) => r"(\w+)",
        _ => r"([\w+/=%-]+)",
    }
}

/// An expression for `lead` and then a value like `value`. Any field has a `value=`, so there the whole of it must be
/// alike, or the digits that a token may begin with would pass for an id.
fn capturing(lead: &str, value: &str) -> String {
    let end = lead
        .strip_prefix("value=")
        .map_or("", |quote| if ["\"", "'"].contains(&quote) { quote } else { r"\b" });
    format!("{lead}{}{end}", group_for(value))
}

/// Where `value` stands in `text` as a word of its own.
fn places<'t>(text: &'t str, value: &'t str) -> impl Iterator<Item = usize> + 't {
    let stands_alone = move |at: &usize| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(value).map(|(at, _)| at).filter(stands_alone)
}

/// A regular expression whose first match in `text` captures `value`. It knows the value by what comes before it,
/// and by as little of that as it can.
fn expression(text: &str, value: &str) -> Option<String> {
    let leads: Vec<_> = places(text, value).take(3).flat_map(|at| leads(&text[..at])).collect();
    let rank = |lead: &String| {
        let regex = Regex::new(&capturing(lead, value)).ok()?;
        regex.captures_iter(text).take(MAX_PLACES).position(|found| &found[1] == value)
    };
    let (earlier, lead) =
        leads.iter().filter_map(|lead| Some((rank(lead)?, lead))).min_by_key(|(rank, _)| *rank)?;
    let own = capturing(lead, value);
    let other = if lead.starts_with("value=") { own.replacen('(', "(?:", 1) } else { lead.clone() };
    Some(if earlier == 0 { own } else { format!("(?s)(?:{other}.*?){{{earlier}}}{own}") })
}

/// Expressions for ever longer ends of `before`, within one URL or attribute.
fn leads(before: &str) -> Vec<String> {
    let start = before.rfind([' ', '\n', '\t', '<', '>', '{', ',']).map_or(0, |at| at + 1);
    let whole = &before[before.ceil_char_boundary(start.max(before.len().saturating_sub(MAX_LEAD)))..];
    let whole =
        whole.rsplit_once("://").map_or(whole, |(_, rest)| rest.find('/').map_or("", |at| &rest[at..]));
    let whole = whole.replace("&amp;", "&");
    let cuts = whole.rmatch_indices(['?', '&', '/']).map(|(at, _)| at + 1).chain([0]);
    let general = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let rest = regex::escape(&piece[word.len()..]).replace(r"\&", "&(?:amp;)?");
        if word.contains(|c: char| c.is_ascii_digit()) {
            format!(r"\w+{rest}")
        } else {
            format!("{word}{rest}")
        }
    };
    let named = cuts.map(|at| &whole[at..]).filter(|lead| lead.contains(char::is_alphabetic));
    named.map(|lead| lead.split_inclusive(|c: char| !c.is_alphanumeric()).map(general).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(regex: &str, text: &str) -> String {
        Regex::new(regex).unwrap().captures(text).unwrap()[1].to_owned()
    }

    #[test]
    fn an_expression_finds_the_same_link_on_an_instance_with_other_ids() {
        let page = |a: u32, b: u32| {
            format!(
                r#"<a href="/task/{a}/note/{b}">x</a> <a href="/?do=drop&amp;note_id={a}"></a> <a href="/?do=drop&amp;note_id={b}">"#
            )
        };
        assert_eq!(captured(&expression(&page(7, 9), "9").unwrap(), &page(41, 42)), "42");
        let rows = |a: u32, b: u32| format!(r#"<tr data-id="{a}"> <tr data-id="{b}">"#);
        assert_eq!(captured(&expression(&rows(7, 9), "9").unwrap(), &rows(41, 42)), "42");
    }

    #[test]
    fn a_token_that_begins_with_a_digit_is_not_taken_for_the_id_beside_it() {
        let page = |token: &str, ids: [u32; 2]| {
            ids.map(|id| format!(r#"<input name="csrf" value="{token}"><input name="drop" value="{id}">"#))
                .concat()
        };
        for (id, other) in [("7", "41"), ("9", "42")] {
            let regex = expression(&page("c4fe", [7, 9]), id).unwrap();
            assert_eq!(captured(&regex, &page("4a9f", [41, 42])), other);
        }
    }
}
