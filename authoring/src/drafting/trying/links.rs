//! The requests behind what a page holds.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;
use yardstick_probes::{Outgoing, Response};

/// A path or a URL with a query, in quotes.
static QUOTED_URL: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"["']((?:/|https?://)[^"'\s<>?]*\?[^"'\s<>]+)["']"#).ok());

/// A path or a URL that is the value of a `data-` attribute or of a key, or a function's whole first argument.
static SCRIPT_URL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?:\sdata-[\w-]+=|[(:]\s*)["']((?:/|https?://)[^"'\s<>]+)["'](\s*\+)?"#).ok()
});

/// The request that a link sends, or a form with these fields.
pub(crate) fn request(method: &str, url: Url, form: Option<Vec<(String, String)>>) -> Outgoing {
    let encoded = |form| url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
    Outgoing {
        method: method.to_uppercase(),
        url,
        headers: vec![("content-type".into(), "application/x-www-form-urlencoded".into())],
        body: form.map(|form| encoded(form).into_bytes()),
        follow: false,
        timeout: Default::default(),
    }
}

/// The URLs with a query that stand anywhere in a page, such as in the data for its scripts.
pub(crate) fn quoted_urls(response: &Response) -> Vec<Url> {
    urls(response, QUOTED_URL.as_ref())
}

/// The URLs that a page hands to its scripts.
pub(crate) fn script_urls(response: &Response) -> Vec<Url> {
    urls(response, SCRIPT_URL.as_ref())
}

fn urls(response: &Response, pattern: Option<&Regex>) -> Vec<Url> {
    let escapes = [("\\/", "/"), ("&quot;", "\""), ("\\u0026", "&"), ("&amp;", "&"), ("&#038;", "&")];
    let text = response.text().map(String::from).unwrap_or_default();
    let text = escapes.iter().fold(text, |text, (escape, plain)| text.replace(escape, plain));
    let found = pattern.iter().flat_map(|url| url.captures_iter(&text));
    // What a script goes on to add to is only the start of a URL.
    found
        .filter(|found| found.get(2).is_none())
        .filter_map(|found| response.url.join(&found[1]).ok())
        .collect()
}
