//! URLs by meaning: the order and the escaping of a query are free.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use regex::{Captures, Regex};
use yardstick_vocabulary::Vocabulary;

use crate::tokens::is_token;

const IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_NAME: &AsciiSet = &IN_VALUE.remove(b'[').remove(b']').remove(b'/');

/// `text` with each URL in one spelling. That is a whole text that is a path or a query, and any absolute URL in it.
pub(crate) fn respell_within<'t>(text: &'t str, vocabulary: &Vocabulary) -> Cow<'t, str> {
    // Punctuation at its end belongs to the sentence.
    static ABSOLUTE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"https?://[^\s<>"\\]*[^\s<>"\\.,;:!?)\]']"#).ok());
    if !text.contains(['?', '%']) {
        return text.into();
    }
    let begins_as_url = ["/", "?", "http://", "https://"].iter().any(|start| text.starts_with(start));
    if begins_as_url && !text.contains(|c: char| c.is_whitespace() || "<>\"".contains(c)) {
        return respell(text, vocabulary).into();
    }
    let Some(absolute) = ABSOLUTE.as_ref() else { return text.into() };
    absolute.replace_all(text, |found: &Captures| respell(&found[0], vocabulary))
}

fn respell(url: &str, vocabulary: &Vocabulary) -> String {
    let (before, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (path, query) = before.split_once('?').unwrap_or((before, ""));
    let mut pairs: Vec<_> = query.split('&').filter_map(|pair| respell_pair(pair, vocabulary)).collect();
    // The sort is stable: the values of one name are a list, whose order counts.
    pairs.sort_by(|(a, _), (b, _)| list_name(a).cmp(list_name(b)));
    let pair =
        |(name, value): (String, String)| if value.is_empty() { name } else { format!("{name}={value}") };
    let query = pairs.into_iter().map(pair).collect::<Vec<_>>().join("&");
    let mark = if query.is_empty() && !path.is_empty() { "" } else { "?" };
    format!("{}{mark}{query}{fragment}", respell_path(path))
}

/// `rows[][a]` and `rows[][b]` fill one list, and their order says which values share a row.
fn list_name(name: &str) -> &str {
    name.split_once("[]").map_or(name, |(list, _)| list)
}

/// A name and its value in one spelling; `None` if the pair says nothing.
fn respell_pair(pair: &str, vocabulary: &Vocabulary) -> Option<(String, String)> {
    let decoded = |text: &str| percent_decode_str(&text.replace('+', " ")).collect::<Vec<_>>();
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    let (name, value) = (decoded(name), decoded(value));
    if pair.is_empty() || (name == b"utf8" && value == "✓".as_bytes()) {
        None
    } else if vocabulary.is_csrf_field(&String::from_utf8_lossy(&name))
        && is_token(&String::from_utf8_lossy(&value))
    {
        Some(("(csrf)".to_owned(), "(random)".to_owned()))
    } else {
        Some((percent_encode(&name, IN_NAME).to_string(), percent_encode(&value, IN_VALUE).to_string()))
    }
}

/// Escapes in upper case, and none where none is needed. `%2F` and `/` stay apart.
fn respell_path(path: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("%[0-9a-fA-F]{2}").ok());
    let Some(escape) = ESCAPE.as_ref() else { return path.into() };
    escape.replace_all(path, |found: &Captures| {
        percent_encode(&percent_decode_str(&found[0]).collect::<Vec<_>>(), IN_VALUE).to_string()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(a: &str, b: &str) -> bool {
        respell_within(a, Vocabulary::english()) == respell_within(b, Vocabulary::english())
    }

    #[test]
    fn the_order_and_escaping_of_a_query_are_free() {
        for (a, b) in [
            ("/s?q=a+b&page=2", "/s?page=2&q=a%20b"),
            ("/caf%c3%a9/%7Eann?ids%5B%5D=1&to=/a:b", "/caf%C3%A9/~ann?to=%2Fa%3Ab&ids[]=1"),
            ("See http://h/s?b=1&a=2.", "See http://h/s?a=2&b=1."),
            ("/s?utf8=%E2%9C%93&q=x", "/s?q=x"),
            ("/rm?csrf_token=9f86d081884c7d65", "/rm?_token=Zk3pQ81xLm0aVt7RwY"),
        ] {
            assert!(is_same(a, b), "{a} {b}");
        }
    }

    #[test]
    fn what_changes_a_request_is_not_free() {
        for (a, b) in [
            ("/s?q=a%26b", "/s?q=a&b"),
            ("/s?q=a%2Bb", "/s?q=a+b"),
            ("/s?q=a%20b", "/s?q=a%2520b"),
            ("/s?q=%E9", "/s?q=%E8"),
            ("/s?sort=a&sort=b", "/s?sort=b&sort=a"),
            ("/s?r[][a]=1&r[][b]=2&r[][a]=3", "/s?r[][a]=1&r[][a]=3&r[][b]=2"),
            ("/a%2Fb", "/a/b"),
            ("/s?q=1#top", "/s?q=1"),
            ("/rm?csrf_token=9f86d081884c7d65", "/rm?csrf_token="),
            ("/s?annonce=12", "/s?annonce=13"),
            ("Why? b=1&a=2", "Why? a=2&b=1"),
        ] {
            assert!(!is_same(a, b), "{a} {b}");
        }
    }
}
