//! Requests and responses as the proxy and the importers hand them over.

use url::Url;
use yardstick_golden::Symbols;
use yardstick_probes::Response;
use yardstick_suite::spec::BindSpec;

use super::payload::Payload;

/// A request, with its response where that is known.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// The method, in upper case.
    pub(crate) method: String,
    pub(crate) url: Url,
    /// The request's headers, with their names in lower case.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) payload: Payload,
    pub(crate) response: Option<Response>,
    /// The name that the request has in a collection.
    pub(crate) name: Option<String>,
    /// The symbols that a collection's script takes from the response.
    pub(crate) binds: Vec<(String, BindSpec)>,
    pub(crate) follow: bool,
    /// The request had a body, which its source did not keep.
    pub(crate) lacks_body: bool,
    /// The same for the response.
    pub(crate) lacks_answer: bool,
    /// Its part in an event stream or a WebSocket that stays open.
    pub(crate) turn: Option<Turn>,
}

/// What came on an open connection before the next exchange. What was sent on it is the exchange's payload.
#[derive(Clone, Debug, Default)]
pub(crate) struct Turn {
    pub is_socket: bool,
    /// Each message as a step's observation has it.
    pub received: Vec<serde_json::Value>,
    /// The connection was closed after it.
    pub is_last: bool,
}

impl Exchange {
    pub(crate) fn new(method: &str, url: Url, headers: Vec<(String, String)>, payload: Payload) -> Self {
        let method = method.trim().to_ascii_uppercase();
        // HTTP/2's `:authority` and its like are no headers, and could not be sent as such.
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let trimmed = headers.iter().map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
        let headers = trimmed.filter(|(name, _)| is_name(name)).collect();
        Exchange {
            method,
            url,
            headers,
            payload,
            response: None,
            name: None,
            binds: vec![],
            follow: false,
            lacks_body: false,
            lacks_answer: false,
            turn: None,
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Each value of its query and its body, with its name.
    pub(super) fn fields(&self) -> Vec<(String, String)> {
        self.url.query_pairs().into_owned().chain(self.payload.fields()).collect()
    }

    pub(super) fn cookies_sent(&self) -> Vec<(String, String)> {
        let headers = self.headers.iter().filter(|(name, _)| name == "cookie");
        headers.flat_map(|(_, value)| value.split(';')).filter_map(cookie).collect()
    }

    pub(super) fn cookies_set(&self) -> impl Iterator<Item = (String, String)> {
        self.response.iter().flat_map(|response| response.headers("set-cookie")).filter_map(cookie)
    }
}

/// The name and the value of a cookie, without its attributes.
fn cookie(text: &str) -> Option<(String, String)> {
    let (name, value) = text.split(';').next()?.split_once('=')?;
    Some((name.trim().to_owned(), value.trim().to_owned()))
}

/// The exchanges that become one probe, or several if they fall into parts.
#[derive(Clone, Debug)]
pub struct Journey {
    /// The name of the probe.
    pub name: String,
    /// The exchanges, in the order in which they were sent.
    pub exchanges: Vec<Exchange>,
}

/// Captured or imported requests, ready to be drafted as probes.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    /// One journey for each probe.
    pub journeys: Vec<Journey>,
    /// Words that a reader put into the exchanges, each with the reference that it stands for.
    pub(crate) placeholders: Vec<(String, String)>,
    /// What the reader could not carry over.
    pub(crate) notes: Vec<String>,
}

/// What is known of the app that the traffic went to.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// The app's base URL. By default it is the suite's, or else the origin that was asked most.
    pub base_url: Option<Url>,
    /// The identity that owns any token or session that the traffic does not explain.
    pub identity: Option<String>,
    /// What the seed bound on that instance.
    pub seeded: Symbols,
}

/// An exchange and the identity that sent it. The credentials that the identity adds are taken out.
#[derive(Debug)]
pub(super) struct ActorExchange {
    pub exchange: Exchange,
    pub actor: String,
}
