//! A reverse proxy on loopback that keeps what passes through it.

use std::net::Ipv4Addr;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::IntoResponse;
use hyper::upgrade::OnUpgrade;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use url::Url;
use yardstick_golden::Origin;
use yardstick_probes::{Client, ClientSettings, Jar, Outgoing, Reader, Response, Rest};
use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;
use yardstick_wires::websocket::Socket;

use super::CaptureError;
use super::rewriting::{Rewriter, local_cookie};
use super::streams::{Log, Recorder, relay_events, relay_socket};
use crate::drafting::exchanges::{Exchange, Journey, Payload, Traffic, resolve};

/// The timeout of a request. A person may wait longer for a page than a test would.
const TIMEOUT: Duration = Duration::from_secs(300);
/// What belongs to one connection, or to a body as it was before it was rewritten.
const HOP_HEADERS: [&str; 8] =
    ["connection", "keep-alive", "transfer-encoding", "te", "upgrade", "expect", "content-length", "host"];
const UPGRADE_HEADERS: [(&str, &str); 2] = [("connection", "Upgrade"), ("upgrade", "websocket")];
/// Request headers that are dropped, so that the app sends whole bodies in an encoding that can be read.
const DROPPED_REQUEST_HEADERS: [&str; 4] =
    ["accept-encoding", "if-none-match", "if-modified-since", "sec-websocket-extensions"];
/// Response headers that are dropped, since they do not hold for the proxy's plain HTTP.
const DROPPED_RESPONSE_HEADERS: [&str; 3] = ["content-encoding", "strict-transport-security", "alt-svc"];

struct Relay {
    client: Client,
    upstream: Url,
    /// The suite's `[target] headers`, which are added to every request.
    headers: Vec<(String, String)>,
    max_body: usize,
    vocabulary: Vocabulary,
    log: Log,
}

/// A running proxy in front of the app. It stops listening when dropped.
pub struct Proxy {
    /// What to use in place of the app's base URL.
    pub url: String,
    relay: Arc<Relay>,
    server: JoinHandle<std::io::Result<()>>,
}

impl Proxy {
    /// Listens on `port`, or with 0 on a free one.
    pub async fn start(suite: &Suite, upstream: &Url, port: u16) -> Result<Proxy, CaptureError> {
        let target = &suite.config.target;
        let authorities =
            target.ca_file.as_ref().map(|file| std::fs::read(suite.root.join(file))).transpose();
        let authorities =
            authorities.map_err(|error| CaptureError::Usage(format!("cannot read `ca_file`: {error}")))?;
        let client = Client::new(ClientSettings {
            base_url: upstream.clone(),
            authorities,
            max_body: target.max_body,
        })
        .map_err(|error| CaptureError::Usage(error.to_string()))?;
        let refused = |error| {
            CaptureError::Usage(format!(
                "cannot listen on port {port}: {error}\n  help: give another `--port`, or none"
            ))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(refused)?;
        let url = format!(
            "http://{}{}",
            listener.local_addr().map_err(refused)?,
            upstream.path().trim_end_matches('/')
        );
        let header = |(name, value): &(yardstick_suite::Text, _)| {
            Some((name.source.to_lowercase(), resolve(value, &Default::default())?))
        };
        let headers = target.headers.iter().filter_map(header).collect();
        let relay = Arc::new(Relay {
            client,
            upstream: upstream.clone(),
            headers,
            max_body: target.max_body,
            vocabulary: suite.vocabulary(),
            log: Log::default(),
        });
        let router = axum::Router::new().fallback(handle).with_state(relay.clone());
        Ok(Proxy { url, relay, server: tokio::spawn(axum::serve(listener, router).into_future()) })
    }

    /// The traffic that has passed so far, as one journey called `name`.
    pub fn traffic(&self, name: &str) -> Traffic {
        let mut exchanges = self.relay.log.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for exchange in &mut exchanges {
            // Values are bound from a stream's messages as from a JSON list.
            if let (Some(turn), Some(response)) = (&exchange.turn, &mut exchange.response) {
                response.body = serde_json::json!(turn.received).to_string().into();
                response.headers.retain(|(name, _)| name != "content-type");
                response.headers.push(("content-type".to_owned(), "application/json".to_owned()));
            }
        }
        Traffic { journeys: vec![Journey { name: name.to_owned(), exchanges }], ..Traffic::default() }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl std::fmt::Debug for Proxy {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Proxy").field("url", &self.url).finish_non_exhaustive()
    }
}

type Refusal = (StatusCode, String);

async fn handle(State(relay): State<Arc<Relay>>, request: Request) -> axum::response::Response {
    // A task of its own goes on when the client leaves, so a write that reached the app is kept whole.
    match tokio::spawn(async move { relay.pass(request).await }).await {
        Ok(result) => result.into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

impl Relay {
    async fn pass(&self, request: Request) -> Result<axum::response::Response, Refusal> {
        let (mut head, body) = request.into_parts();
        let upgrade =
            head.extensions.remove::<OnUpgrade>().filter(|_| head.headers.contains_key("sec-websocket-key"));
        let header = |name| head.headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
        // A page elsewhere could reach loopback under a name of its own.
        let own = header("host").and_then(|host| Url::parse(&format!("http://{host}")).ok());
        let own =
            own.filter(|url| url.host_str().is_some_and(Origin::is_loopback) && head.uri.host().is_none());
        let own = own.ok_or((
            StatusCode::MISDIRECTED_REQUEST,
            "yardstick: use this address in place of the app's\n".into(),
        ))?;
        let inward = Rewriter::new(&own, &self.upstream);
        let too_large =
            |_| (StatusCode::PAYLOAD_TOO_LARGE, "yardstick: the body is over `max_body_mb`\n".to_owned());
        let body = inward.body(
            header("content-type").unwrap_or(""),
            &to_bytes(body, self.max_body).await.map_err(too_large)?,
        );
        let mut url = self.upstream.clone();
        url.set_path(head.uri.path());
        url.set_query(head.uri.query().map(|query| inward.text(query)).as_deref());
        let passed = head.headers.iter().filter(|(name, _)| {
            !HOP_HEADERS.contains(&name.as_str()) && !DROPPED_REQUEST_HEADERS.contains(&name.as_str())
        });
        let mut headers: Vec<_> = passed
            .map(|(name, value)| (name.to_string(), inward.text(&String::from_utf8_lossy(value.as_bytes()))))
            .collect();
        headers.retain(|(name, _)| self.headers.iter().all(|(own, _)| own != name));
        let payload = Payload::read(header("content-type").unwrap_or(""), &body);
        let mut exchange = Exchange::new(head.method.as_str(), url.clone(), headers.clone(), payload);
        exchange.response =
            Some(Response { url: url.clone(), status: 0, headers: vec![], body: vec![], redirects: vec![] });
        let index = {
            let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
            log.push(exchange);
            log.len() - 1
        };
        headers.extend(self.headers.clone());
        if upgrade.is_some() {
            headers.extend(UPGRADE_HEADERS.map(|(name, value)| (name.to_owned(), value.to_owned())));
        } else if header("accept").is_some_and(|accepted| accepted.contains("text/event-stream")) {
            headers.push(("accept-encoding".to_owned(), "identity".to_owned()));
        }
        let outgoing = Outgoing {
            method: head.method.to_string(),
            url,
            headers,
            body: Some(body),
            follow: false,
            timeout: TIMEOUT,
        };
        let response = self.client.open(Reader::default(), &outgoing, &mut Jar::default()).await;
        let (mut response, rest) =
            response.map_err(|error| (StatusCode::BAD_GATEWAY, format!("yardstick: {error}\n")))?;
        let outward = Rewriter::new(&self.upstream, &own);
        let mut reply = reply(&response, &outward);
        if !is_worth_keeping(&response) {
            response.body = Vec::new();
        }
        self.log.lock().unwrap_or_else(PoisonError::into_inner)[index].response = Some(response);
        let recorder = |is_socket| Recorder::new(self.log.clone(), index, is_socket, self.vocabulary.clone());
        match (rest, upgrade) {
            (Rest::Events(events), _) => *reply.body_mut() = relay_events(events, recorder(false), outward),
            (Rest::Upgraded(app), Some(client)) => {
                for (name, value) in UPGRADE_HEADERS {
                    reply.headers_mut().insert(name, HeaderValue::from_static(value));
                }
                let app = Socket::client(app, self.max_body);
                tokio::spawn(relay_socket(client, app, recorder(true), [inward, outward], self.max_body));
            }
            _ => {}
        }
        Ok(reply)
    }
}

/// Whether a response's body is kept. Scripts, styles and images are large, and no value is bound from them.
fn is_worth_keeping(response: &Response) -> bool {
    let essence = response.media().essence;
    !["image", "font", "css", "javascript", "video"].iter().any(|part| essence.contains(part))
}

fn reply(response: &Response, outward: &Rewriter) -> axum::response::Response {
    let mut reply =
        axum::response::Response::new(Body::from(outward.body(&response.media().essence, &response.body)));
    *reply.status_mut() = StatusCode::from_u16(response.status).unwrap_or(StatusCode::BAD_GATEWAY);
    for (name, value) in &response.headers {
        let value = if name == "set-cookie" { local_cookie(value) } else { outward.text(value) };
        if !HOP_HEADERS.contains(&name.as_str())
            && !DROPPED_RESPONSE_HEADERS.contains(&name.as_str())
            && let (Ok(name), Ok(value)) =
                (HeaderName::try_from(name), HeaderValue::from_bytes(value.as_bytes()))
        {
            reply.headers_mut().append(name, value);
        }
    }
    reply
}
