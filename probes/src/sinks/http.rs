//! The HTTP server, and a request that it took as the tree that is frozen.

use std::io;
use std::net::SocketAddr;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::serve::Listener;
use base64::Engine;
use serde_json::{Map, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::server::TlsStream;
use url::Url;
use yardstick_golden::digest;

use super::signature::Signatures;
use super::{Message, Opened, SharedInbox};
use crate::body::append;
use crate::compression::decompress;
use crate::{ProbeError, Reader, Response};

/// Headers of HTTP clients and of tracing, beside those that no response is compared by either.
const IGNORED: [&str; 11] = [
    "accept",
    "accept-charset",
    "accept-encoding",
    "accept-language",
    "baggage",
    "expect",
    "sec-fetch-mode",
    "te",
    "traceparent",
    "tracestate",
    "user-agent",
];

/// A request as it came.
#[derive(Debug)]
pub struct Incoming {
    /// The method, in upper case.
    pub method: String,
    /// The path, without the query.
    pub path: String,
    query: String,
    /// Names are in lower case.
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    max_size: usize,
}

/// What is known of the credentials that a request may carry.
#[derive(Clone, Copy, Debug)]
pub struct Keys<'k> {
    /// What it may be signed with.
    pub signing: &'k [String],
    /// The values that have a symbol to stand for them.
    pub named: &'k [String],
    /// Whether a header or a parameter with this name holds a credential.
    pub is_secret: fn(&str) -> bool,
}

pub(super) async fn serve(listener: TcpListener, shared: SharedInbox) {
    let router = Router::new().fallback(take).with_state(shared.clone());
    let _ = match shared.tls {
        Some(_) => axum::serve(TlsListener { listener, shared, handshakes: JoinSet::new() }, router).await,
        None => axum::serve(listener, router).await,
    };
}

/// Gives the connections whose handshake has succeeded. A slow one holds up no other.
struct TlsListener {
    listener: TcpListener,
    shared: SharedInbox,
    handshakes: JoinSet<io::Result<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, address) = Listener::accept(&mut self.listener) => {
                    let shared = self.shared.clone();
                    shared.inbox().stirred = Some(std::time::Instant::now());
                    self.handshakes.spawn(async move { Ok((shared.secure(stream).await?, address)) });
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Ok(connection)) = done {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

async fn take(State(shared): State<SharedInbox>, request: Request) -> axum::response::Response {
    let (delivery, (head, body)) = (shared.begin(), request.into_parts());
    let mut response = axum::response::Response::default();
    let Ok(body) = to_bytes(body, shared.max_size).await else {
        shared.complain(format!(
            "the app broke a request off, or sent {}",
            ProbeError::TooLarge(shared.max_size)
        ));
        *response.status_mut() = StatusCode::PAYLOAD_TOO_LARGE;
        return response;
    };
    let header = |(name, value): (&HeaderName, &HeaderValue)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    let incoming = Incoming {
        method: head.method.to_string(),
        path: head.uri.path().to_owned(),
        query: head.uri.query().unwrap_or("").to_owned(),
        headers: head.headers.iter().map(header).collect(),
        body: body.into(),
        max_size: shared.max_size,
    };
    let answer =
        shared.inbox().answers.as_ref().and_then(|answers| answers(&incoming.method, &incoming.path));
    delivery.finish(Message::Http(incoming));
    if let Some(answer) = answer {
        *response.status_mut() = StatusCode::from_u16(answer.status).unwrap_or_default();
        *response.body_mut() = Body::from(answer.body);
        for (name, value) in answer.headers {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                response.headers_mut().append(name, value);
            }
        }
    }
    response
}

impl Keys<'_> {
    /// A credential that no symbol stands for, as a digest: it is still compared, and no golden holds it.
    fn hidden(&self, value: &str) -> String {
        if value.is_empty() || self.named.iter().any(|named| named == value) {
            value.to_owned()
        } else {
            format!("(a secret with the digest {})", &digest(value)[..16])
        }
    }

    /// A header's `value` with its credential as a digest, unless a symbol stands for it. Its scheme and user stay readable.
    pub fn hidden_header(&self, value: &str) -> String {
        let scheme = value.split_once(' ').filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
        let Some((scheme, credential)) = scheme else { return self.hidden(value) };
        let decoded = base64::engine::general_purpose::STANDARD.decode(credential).unwrap_or_default();
        match String::from_utf8_lossy(&decoded).split_once(':') {
            // Some services take the key as the user's name.
            Some((user, "")) if scheme == "Basic" => format!("Basic {}:", self.hidden(user)),
            Some((user, password)) if scheme == "Basic" => format!("Basic {user}:{}", self.hidden(password)),
            _ => format!("{scheme} {}", self.hidden(credential)),
        }
    }
}

impl Incoming {
    /// Decodes the request. Credentials are hidden, and a true signature is put in words.
    pub(crate) fn read(&self, reader: Reader, keys: Keys) -> Result<Opened, ProbeError> {
        let url = Url::parse("about:blank").map_err(|error| ProbeError::Unreadable(error.to_string()))?;
        let signatures = Signatures::of(&self.body, &self.headers, keys.signing);
        let header = |(name, value): &(String, String)| {
            let value = match signatures.explained(value) {
                Some(explained) => explained,
                None if name == "cookie" || (keys.is_secret)(name) => keys.hidden_header(value),
                None => value.clone(),
            };
            (name.clone(), value)
        };
        let kept = self.headers.iter().filter(|(name, _)| !IGNORED.contains(&name.as_str()));
        // A request's headers and body are read just as a response's are.
        let mut message =
            Response { url, status: 0, headers: kept.map(header).collect(), body: vec![], redirects: vec![] };
        let encodings = message.headers("content-encoding").collect::<Vec<_>>().join(",");
        message.body = decompress(self.body.clone(), &encodings, self.max_size)?;
        let mut query = Map::new();
        for (name, value) in url::form_urlencoded::parse(self.query.as_bytes()) {
            let is_secret = name == "key" || (keys.is_secret)(&name);
            append(&mut query, &name, if is_secret { keys.hidden(&value).into() } else { value.into() });
        }
        let mut headers = reader.headers(&message);
        headers.sort_keys();
        let mut tree = json!({"method": self.method, "path": self.path, "query": query, "headers": headers});
        for (part, value) in reader.body(&message.media(), &message.body, &message.url)? {
            tree[part] = value;
        }
        let text = format!("{}?{}\n{}", self.path, self.query, message.text().unwrap_or_default());
        Ok(Opened { tree, text })
    }
}
