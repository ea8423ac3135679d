//! A response as the tree that is frozen and compared.

use serde_json::{Map, Value, json};
use yardstick_golden::value::KIND_KEY;

use crate::body::read_body;
use crate::{Media, ProbeError, Response};

/// Headers of the transport and of server software, which say nothing about the app.
const IGNORED: [&str; 24] = [
    "accept-ranges",
    "age",
    "alt-svc",
    "connection",
    "content-encoding",
    "content-length",
    "content-md5",
    "date",
    "host",
    "keep-alive",
    "proxy-connection",
    "server",
    "server-timing",
    "set-cookie",
    "status",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "via",
    "x-aspnet-version",
    "x-aspnetmvc-version",
    "x-cache",
    "x-powered-by",
    "x-runtime",
];
/// Only their presence is compared.
const VALIDATORS: [&str; 2] = ["etag", "last-modified"];
/// Comma-separated sets, in which order and case are free.
const SETS: [&str; 7] = [
    "access-control-allow-headers",
    "access-control-allow-methods",
    "access-control-expose-headers",
    "allow",
    "cache-control",
    "pragma",
    "vary",
];

/// The observation of `response`: `status`, `headers`, `body` unless it is empty, and `redirects` if any
/// were followed.
pub(crate) fn observe(response: &Response) -> Result<Value, ProbeError> {
    let mut tree = Map::new();
    tree.insert("status".into(), response.status.into());
    tree.insert("headers".into(), headers(response).into());
    tree.extend(read_body(&response.media(), &response.body, &response.url)?);
    tree.entry(KIND_KEY).or_insert(if response.body.is_empty() { "empty" } else { "text" }.into());
    if !response.redirects.is_empty() {
        let hop = |(status, url): &(u16, url::Url)| json!({"status": status, "location": url.as_str()});
        tree.insert("redirects".into(), response.redirects.iter().map(hop).collect());
    }
    Ok(tree.into())
}

pub(crate) fn headers(response: &Response) -> Map<String, Value> {
    let mut map = Map::new();
    for (name, _) in &response.headers {
        if IGNORED.contains(&name.as_str()) || map.contains_key(name) {
            continue;
        }
        let values: Vec<_> = response.headers(name).map(str::trim).collect();
        let value = match (name.as_str(), values.as_slice()) {
            (name, _) if VALIDATORS.contains(&name) => "(present)".into(),
            (name, _) if SETS.contains(&name) => {
                let items = values
                    .iter()
                    .flat_map(|value| value.split(','))
                    .map(|item| item.trim().to_ascii_lowercase());
                let mut items: Vec<_> = items
                    .filter(|item| !item.is_empty() && (name, item.as_str()) != ("vary", "accept-encoding"))
                    .collect();
                items.sort();
                items.dedup();
                if items.is_empty() {
                    continue;
                }
                items.join(", ").into()
            }
            // What an empty body is called is the framework's choice.
            ("content-type", _) if response.body.is_empty() && response.status != 200 => continue,
            ("content-type", [.., last]) => Media::parse(last).essence.into(),
            ("location" | "content-location", [location]) => {
                response.url.join(location).map_or_else(|_| (*location).into(), |url| url.as_str().into())
            }
            ("content-disposition", [only]) => Media::respelled(only).into(),
            ("link", _) => values.join(", ").into(),
            (_, [only]) => (*only).into(),
            _ => values.into(),
        };
        map.insert(name.clone(), value);
    }
    map
}
