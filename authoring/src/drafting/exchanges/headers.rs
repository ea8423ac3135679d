//! Which headers of a request a step keeps.

use std::collections::BTreeSet;

use yardstick_vocabulary::Vocabulary;

use super::Exchange;

/// Those that only carry a request to its server, which each client works out for itself.
const TRANSPORT: &str = "accept-encoding connection content-length expect host http2-settings keep-alive \
    postman-token priority te transfer-encoding upgrade";
/// Those that a browser adds and that an app may well read.
const TELLING: &str = "accept-language origin referer";
/// Those that tell of the client, of its cache, or of the way that the request took.
const CLIENTS_OWN: &str = "accept-charset available-dictionary baggage cache-control cookie device-memory dnt \
    downlink dpr early-data ect forwarded if-modified-since if-none-match newrelic pragma purpose rtt save-data \
    sentry-trace user-agent via viewport-width x-client-data x-moz x-real-ip";
const CLIENTS_PREFIXES: [&str; 6] = ["sec-", "proxy-", "x-forwarded-", "upgrade", "trace", "x-b3-"];

/// What becomes of a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// It is left out, and a note says so.
    Noted,
    LeftOut,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// What becomes of the header `name` of `exchange`.
pub(super) fn fate(exchange: &Exchange, name: &str, value: &str) -> Fate {
    // Whoever wrote a collection meant each of its headers.
    let is_typed = exchange.name.is_some();
    let mut varies = exchange.response.iter().flat_map(|it| it.headers("vary")).flat_map(|it| it.split(','));
    let chose_the_answer = varies.any(|varied| varied.trim().eq_ignore_ascii_case(name));
    let host = &exchange.url[url::Position::BeforeHost..url::Position::AfterPort];
    match name {
        _ if is_among(TRANSPORT, name) => Fate::LeftOut,
        "sec-websocket-protocol" => Fate::Kept,
        "accept" if value == "text/event-stream" && exchange.turn.is_some() => Fate::LeftOut,
        "accept" if value == "*/*" => Fate::LeftOut,
        "cookie" if is_typed => Fate::Noted,
        _ if is_typed => Fate::Kept,
        // A browser lists all that it can show.
        "accept" if value.starts_with("text/html,") && !chose_the_answer => Fate::Noted,
        "origin" if value != exchange.url.origin().ascii_serialization() => Fate::Kept,
        "accept-language" if chose_the_answer => Fate::Kept,
        _ if is_among(TELLING, name) => Fate::Noted,
        _ if is_among(CLIENTS_OWN, name)
            || CLIENTS_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || Vocabulary::english().is_diagnostic_header(name) =>
        {
            Fate::LeftOut
        }
        // Another instance has another name.
        _ if value == host || Some(value) == exchange.url.host_str() => Fate::Noted,
        _ => Fate::Kept,
    }
}

/// Notes on the headers of `exchanges`: those that are left out though they may matter, and those that are kept
/// though they may be a client's own.
pub(super) fn notes<'e>(
    exchanges: impl Iterator<Item = &'e Exchange>,
    vocabulary: &Vocabulary,
) -> Vec<String> {
    let (mut left_out, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for exchange in exchanges {
        for (name, value) in &exchange.headers {
            let is_meant = exchange.name.is_some()
                || ["accept", "content-type"].contains(&name.as_str())
                || vocabulary.is_token_or_key(name)
                || vocabulary.is_csrf(name);
            match fate(exchange, name, value) {
                Fate::Noted => drop(left_out.insert(name.as_str())),
                Fate::Kept if !is_meant => drop(kept.insert(name.as_str())),
                Fate::Kept | Fate::LeftOut => {}
            }
        }
    }
    let lists = [
        ("these headers are left out; add any that the app reads", left_out),
        ("these headers are kept; remove any that only the client cares about", kept),
    ];
    let note =
        |(what, names): (&str, BTreeSet<&str>)| format!("{what}: {}", Vec::from_iter(names).join(", "));
    lists.into_iter().filter(|(_, names)| !names.is_empty()).map(note).collect()
}
