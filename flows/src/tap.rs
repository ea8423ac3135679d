//! Listening in on the requests of one action, or keeping them from the app.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use playwright_rs::protocol::CDPSession;
use serde_json::{Value, json};

use crate::traffic::route;
use crate::{EventState, Failure, Visitor};

/// Headers that describe a body as it was on the wire, or that belong to another session.
const NOT_PLAYED_BACK: [&str; 4] = ["content-encoding", "content-length", "set-cookie", "transfer-encoding"];

/// A document, XHR or fetch request, with the app's reply.
#[derive(Clone, Debug)]
pub struct Overheard {
    /// The method, in upper case.
    pub method: String,
    /// The whole URL.
    pub url: String,
    /// The HTTP status.
    pub status: u16,
    /// The headers. Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The reply's body.
    pub body: Vec<u8>,
}

/// An overheard request with all that the browser sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tapped {
    /// Its method, its URL and its reply.
    pub overheard: Overheard,
    /// The request's headers. Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The request's body. The browser leaves out the content of uploaded files.
    pub body: Vec<u8>,
}

/// A request that must not reach the app.
#[derive(Clone, Debug)]
pub struct Swallowed {
    /// An earlier request that it resembles, with the reply that it got.
    pub like: Overheard,
    /// It gets that reply. Otherwise it fails, as if the connection had.
    pub is_answered: bool,
}

/// A hold on the current tab's requests to the target.
pub struct Tap {
    session: CDPSession,
    caught: EventState<Vec<Tapped>>,
}

impl std::fmt::Debug for Tap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Tap").finish_non_exhaustive()
    }
}

fn overheard(paused: &Value) -> Overheard {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let header = |header: &Value| (text(&header["name"]).to_ascii_lowercase(), text(&header["value"]));
    Overheard {
        method: text(&paused["request"]["method"]),
        url: text(&paused["request"]["url"]),
        status: paused["responseStatusCode"].as_u64().unwrap_or(0) as u16,
        headers: paused["responseHeaders"].as_array().into_iter().flatten().map(header).collect(),
        body: Vec::new(),
    }
}

fn tapped(overheard: Overheard, request: &Value) -> Tapped {
    let header =
        |(name, value): (&String, &Value)| Some((name.to_ascii_lowercase(), value.as_str()?.to_owned()));
    let bytes = |entry: &Value| BASE64_STANDARD.decode(entry["bytes"].as_str()?).ok();
    Tapped {
        overheard,
        headers: request["headers"].as_object().into_iter().flatten().filter_map(header).collect(),
        body: request["postDataEntries"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(bytes)
            .flatten()
            .collect(),
    }
}

/// The call that ends a swallowed request.
fn answer(id: &Value, Swallowed { like, is_answered }: &Swallowed) -> (&'static str, Value) {
    if !is_answered {
        return ("Fetch.failRequest", json!({ "requestId": id, "errorReason": "ConnectionReset" }));
    }
    let headers = like.headers.iter().filter(|(name, _)| !NOT_PLAYED_BACK.contains(&name.as_str()));
    let headers: Value = headers.map(|(name, value)| json!({ "name": name, "value": value })).collect();
    let body = BASE64_STANDARD.encode(&like.body);
    let reply =
        json!({ "requestId": id, "responseCode": like.status, "responseHeaders": headers, "body": body });
    ("Fetch.fulfillRequest", reply)
}

impl Visitor {
    /// Keeps each reply from now on, but not the bodies of pages.
    pub async fn listen(&self) -> Result<Tap, Failure> {
        self.keep_replies(false).await
    }

    /// Keeps each reply from now on, pages too.
    pub async fn listen_to_pages(&self) -> Result<Tap, Failure> {
        self.keep_replies(true).await
    }

    async fn keep_replies(&self, keeps_pages: bool) -> Result<Tap, Failure> {
        self.tap("Response", move |session, caught, paused| async move {
            let (id, mut heard) = (json!({ "requestId": paused["requestId"] }), overheard(&paused));
            let is_stream = heard.headers.iter().any(|(_, value)| value.starts_with("text/event-stream"));
            let is_page = heard.method == "GET" && paused["resourceType"] == "Document";
            if heard.status / 100 == 2
                && !is_stream
                && (keeps_pages || !is_page)
                && let Ok(reply) = session.send("Fetch.getResponseBody", Some(id.clone())).await
            {
                let body = reply["result"]["body"].as_str().unwrap_or_default();
                heard.body = match reply["result"]["base64Encoded"] == true {
                    true => BASE64_STANDARD.decode(body).unwrap_or_default(),
                    false => body.into(),
                };
            }
            caught.lock().push(tapped(heard, &paused["request"]));
            session.send("Fetch.continueRequest", Some(id)).await.map(drop)
        })
        .await
    }

    /// Keeps the next request that is like each of `requests` from the app.
    pub async fn swallow(&self, requests: Vec<Swallowed>) -> Result<Tap, Failure> {
        let awaited = EventState::<Vec<Swallowed>>::default();
        *awaited.lock() = requests;
        self.tap("Request", move |session, caught, paused| {
            let (id, request, mut awaited) = (&paused["requestId"], overheard(&paused), awaited.lock());
            let kind = |request: &Overheard| route(&request.method, &request.url);
            let (call, params) = match awaited.iter().position(|it| kind(&it.like) == kind(&request)) {
                Some(place) => {
                    caught.lock().push(tapped(request, &paused["request"]));
                    answer(id, &awaited.remove(place))
                }
                None => ("Fetch.continueRequest", json!({ "requestId": id })),
            };
            async move { session.send(call, Some(params)).await.map(drop) }
        })
        .await
    }

    async fn tap<F: Future<Output = playwright_rs::Result<()>> + Send + 'static>(
        &self,
        stage: &str,
        handle: impl Fn(CDPSession, EventState<Vec<Tapped>>, Value) -> F + Send + Sync + 'static,
    ) -> Result<Tap, Failure> {
        let open = async {
            let session = self.context.new_cdp_session(self.page()?).await?;
            let tap = Tap { session: session.clone(), caught: EventState::default() };
            let caught = tap.caught.clone();
            tap.session
                .on("Fetch.requestPaused", move |paused| handle(session.clone(), caught.clone(), paused));
            let urls = format!("{}/*", self.base.origin);
            let pattern = |kind| json!({ "urlPattern": urls, "resourceType": kind, "requestStage": stage });
            let patterns = ["Document", "XHR", "Fetch"].map(pattern);
            tap.session.send("Fetch.enable", Some(json!({ "patterns": patterns }))).await?;
            Ok(tap)
        };
        self.lifeline.guard(self.wait(None).patience, open).await
    }

    /// Ends a tap, and gives what it heard or swallowed.
    pub async fn release(&self, tap: Tap) -> Vec<Overheard> {
        self.release_whole(tap).await.into_iter().map(|tapped| tapped.overheard).collect()
    }

    /// As [`release`](Self::release), with what each request sent.
    pub async fn release_whole(&self, tap: Tap) -> Vec<Tapped> {
        // The action may have closed its tab, and the tap with it.
        let _ =
            self.lifeline.guard(self.wait(None).patience, async { Ok(tap.session.detach().await?) }).await;
        std::mem::take(&mut *tap.caught.lock())
    }
}
