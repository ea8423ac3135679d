//! What a browser or a client sends that says nothing about the app.

use std::collections::BTreeMap;

use url::Url;
use yardstick_golden::Origin;
use yardstick_golden::value::is_digits;
use yardstick_suite::Suite;
use yardstick_suite::spec::Method;

use super::headers::{Fate, fate};
use super::traffic::ActorExchange;
use super::{Exchange, Journey, resolve};

const ASSET_EXTENSIONS: [&str; 20] = [
    "css",
    "js",
    "mjs",
    "map",
    "png",
    "jpg",
    "jpeg",
    "gif",
    "svg",
    "ico",
    "webp",
    "avif",
    "woff",
    "woff2",
    "ttf",
    "otf",
    "eot",
    "mp4",
    "wasm",
    "webmanifest",
];
const ASSET_DESTINATIONS: [&str; 10] = [
    "script",
    "style",
    "image",
    "font",
    "manifest",
    "worker",
    "sharedworker",
    "serviceworker",
    "audio",
    "video",
];
const ASSET_MEDIA: [&str; 6] = ["image/", "font", "text/css", "javascript", "audio/", "video/"];
/// How many requests may come between a redirect and the request that follows it.
const REDIRECT_REACH: usize = 8;

pub(super) fn is_cache_buster(name: &str, value: &str) -> bool {
    name == "_" && is_digits(value)
}

/// The path of `url` below the base URL, if it lies there.
pub(super) fn path_under<'u>(base: &Url, url: &'u Url) -> Option<&'u str> {
    let is_local = |url: &Url| url.host_str().is_some_and(Origin::is_loopback);
    let is_same =
        url.origin() == base.origin() || is_local(url) && is_local(base) && url.port() == base.port();
    if !is_same {
        return None;
    }
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'))?;
    if rest.is_empty() { Some("/") } else { rest.starts_with('/').then_some(rest) }
}

fn is_asset(exchange: &Exchange) -> bool {
    let extension = exchange.url.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    let has_extension = extension.is_some_and(|extension| ASSET_EXTENSIONS.contains(&extension.as_str()));
    let answer = exchange.response.as_ref().filter(|response| response.status == 200);
    let media = answer.map(|response| response.media().essence).unwrap_or_default();
    // An API may well answer for a file called `logo.png`.
    let is_data = media.contains("html") || media.contains("json") && !exchange.url.path().ends_with(".map");
    exchange.method == "GET"
        && exchange.name.is_none()
        && (exchange.header("sec-fetch-dest").is_some_and(|place| ASSET_DESTINATIONS.contains(&place))
            || ASSET_MEDIA.iter().any(|part| media.contains(part))
            || has_extension && !is_data)
}

/// Why a request makes no step, if it makes none.
fn reason_to_skip(exchange: &Exchange, base: &Url) -> Option<String> {
    let has = |name| exchange.header(name).is_some();
    let response = exchange.response.as_ref();
    let is_stream = has("upgrade") && has("sec-websocket-key")
        || exchange.url.scheme().starts_with("ws")
        || exchange.header("accept") == Some("text/event-stream")
        || response.is_some_and(|response| response.media().essence == "text/event-stream");
    let is_below_base = path_under(base, &exchange.url).is_some();
    Some(if is_asset(exchange) {
        "for static assets".into()
    } else if is_stream && exchange.turn.is_none() {
        "for streams".into()
    } else if !is_below_base && exchange.url.origin() == base.origin() {
        format!("outside {}", base.path())
    } else if !is_below_base {
        format!("to {}", exchange.url.origin().ascii_serialization())
    } else if has("access-control-request-method") || has("sec-purpose") {
        "that the browser made by itself".into()
    } else if exchange.method == "GET" && response.is_some_and(|response| response.status == 0) {
        "with no answer".into()
    } else if exchange.method.parse::<Method>().is_err() {
        format!("with the method {}", exchange.method)
    } else {
        return None;
    })
}

/// Drops the requests that make no step, and the journeys that have no others. Says what it dropped.
pub(super) fn drop_noise(journeys: &mut Vec<Journey>, base: &Url) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    for journey in journeys.iter_mut() {
        journey.exchanges.retain(|exchange| {
            reason_to_skip(exchange, base).map(|reason| *counts.entry(reason).or_default() += 1).is_none()
        });
    }
    journeys.retain(|journey| !journey.exchanges.is_empty());
    let counts: Vec<_> = counts.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
    if counts.is_empty() { String::new() } else { format!("requests left out: {}", counts.join(", ")) }
}

/// The suite's base URL if the traffic went there, or else the origin that was asked most.
pub(super) fn likely_base(suite: &Suite, journeys: &[Journey]) -> Option<Url> {
    let all = || journeys.iter().flat_map(|journey| &journey.exchanges);
    let urls: Vec<_> = all().filter(|exchange| !is_asset(exchange)).map(|exchange| &exchange.url).collect();
    let own = suite.config.target.base_urls.iter().filter_map(|text| resolve(text, &Default::default()));
    let own: Vec<Url> = own.filter_map(|text| text.parse().ok()).collect();
    if let Some(base) = own.iter().find(|base| urls.iter().any(|url| path_under(base, url).is_some())) {
        return Some(base.clone());
    }
    let mut counts = std::collections::HashMap::<_, usize>::new();
    urls.iter().for_each(|url| *counts.entry(url.origin()).or_default() += 1);
    let busiest = urls.iter().rev().max_by_key(|url| counts[&url.origin()]);
    let busiest = busiest.copied().or_else(|| all().next().map(|exchange| &exchange.url))?;
    // The same app on another host keeps its path prefix.
    let prefix = own.iter().map(Url::path).find(|prefix| busiest.path().starts_with(prefix));
    busiest.join(prefix.unwrap_or("/")).ok()
}

fn redirect_of(exchange: &Exchange) -> Option<Url> {
    let response =
        exchange.response.as_ref().filter(|response| matches!(response.status, 301..=303 | 307 | 308))?;
    let mut url = response.url.join(response.headers("location").next()?).ok()?;
    url.set_fragment(None);
    Some(url)
}

/// Merges a redirect with the requests that followed it, and drops a read that repeats the one before.
pub(super) fn fold_redirects_and_repeats(mut exchanges: Vec<ActorExchange>) -> Vec<ActorExchange> {
    let mut index = 0;
    while index < exchanges.len() {
        let (current, target) = (&exchanges[index], redirect_of(&exchanges[index].exchange));
        let follows = |next: &ActorExchange| {
            next.actor == current.actor
                && ["GET", &current.exchange.method].contains(&next.exchange.method.as_str())
                && target.as_ref().is_some_and(|url| {
                    (url.path(), url.query()) == (next.exchange.url.path(), next.exchange.url.query())
                })
        };
        let Some(offset) = exchanges[index + 1..].iter().take(REDIRECT_REACH).position(follows) else {
            index += 1;
            continue;
        };
        let (next, first) = (exchanges.remove(index + 1 + offset).exchange, &mut exchanges[index].exchange);
        first.follow = true;
        first.response = next.response.map(|mut response| {
            response.redirects.push((response.status, next.url));
            response
        });
    }
    exchanges.dedup_by(|later, earlier| {
        let read = |ActorExchange { exchange, actor }: &ActorExchange| {
            let query =
                exchange.url.query_pairs().into_owned().filter(|(name, value)| !is_cache_buster(name, value));
            let answer = exchange.response.as_ref().map(|response| (response.status, response.body.clone()));
            let headers =
                exchange.headers.iter().filter(|(name, value)| fate(exchange, name, value) == Fate::Kept);
            let sent: Vec<_> = query.chain(headers.cloned()).collect();
            (exchange.method == "GET" && exchange.name.is_none() && exchange.turn.is_none())
                .then(|| (actor.clone(), exchange.url.path().to_owned(), sent, answer))
        };
        read(later).is_some_and(|later| Some(later) == read(earlier))
    });
    exchanges
}
