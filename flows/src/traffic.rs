//! What the pages of a context ask for, and which of it a step should wait for.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use playwright_rs::Result;
use playwright_rs::protocol::{BrowserContext, ConsoleMessage, Request, ResponseObject, WebError};
use playwright_rs::server::channel_owner::ChannelOwner;
use url::Url;

use crate::EventState;

/// A body that is still open this long after its headers is a stream, or is never going to be read.
const BODY_PATIENCE: Duration = Duration::from_millis(500);
/// A request that is made this often within one wait is a poll.
const POLL_REPEATS: usize = 5;
/// The most console errors, and failed requests, that are kept.
const MOST_NOTED: usize = 100;

/// The kinds of request that once outlasted a wait. They are shared by a browser's visitors, so that a
/// long poll costs a run one time-out and not one for each step.
pub(crate) type LongPolls = EventState<HashSet<String>>;

/// A document, XHR or fetch request that was answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeenRequest {
    /// The method in upper case, or the one that it [stands for](overridden_method).
    pub method: String,
    /// The whole URL.
    pub url: String,
    /// The HTTP status.
    pub status: u16,
}

/// The method that a POST stands for, since a form can send no other: by the `header` `X-HTTP-Method-Override`, or
/// by `_method` in its `body` or in the query of its `url`.
pub fn overridden_method(method: &str, url: &str, header: Option<&str>, body: &[u8]) -> Option<String> {
    if method != "POST" {
        return None;
    }
    let in_pairs = |pairs: &[u8]| {
        url::form_urlencoded::parse(pairs).find(|(name, _)| name == "_method").map(|it| it.1.into_owned())
    };
    let in_parts = || {
        let text = String::from_utf8_lossy(body);
        Some(text.split_once("; name=\"_method\"")?.1.split_once("\r\n\r\n")?.1.lines().next()?.to_owned())
    };
    let in_query = || in_pairs(url.split_once('?')?.1.as_bytes());
    let named = header.map(str::to_owned).or_else(|| in_pairs(body)).or_else(in_parts).or_else(in_query)?;
    Some(named.to_ascii_uppercase()).filter(|named| ["PUT", "PATCH", "DELETE"].contains(&named.as_str()))
}

struct Open {
    request: Request,
    answered: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Traffic {
    open: Vec<Open>,
    /// The pages that have been asked for and not yet given, with when.
    loading: Vec<(Request, Instant)>,
    long_polls: LongPolls,
    /// How often each kind was started since the current wait began.
    started: HashMap<String, usize>,
    /// Goes up whenever a request that is waited for starts or ends.
    pub changes: usize,
    pub seen: Vec<SeenRequest>,
    pub failed: Vec<String>,
    pub console_errors: Vec<String>,
}

fn is_stable(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_digit())
}

/// A request's method and path, without ids.
pub(crate) fn route(method: &str, url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return String::new() };
    let path: Vec<_> = url.path().split('/').map(|part| if is_stable(part) { part } else { "*" }).collect();
    format!("{method} {}", path.join("/"))
}

/// A request without what changes from one round of a poll to the next: ids, cursors and cache busters.
fn kind(request: &Request) -> String {
    let Ok(url) = Url::parse(request.url()) else { return String::new() };
    let query: Vec<_> =
        url.query_pairs().filter(|(name, value)| name.len() > 1 && is_stable(value)).collect();
    format!("{} {query:?}", route(request.method(), request.url()))
}

fn is_data(request: &Request) -> bool {
    ["xhr", "fetch"].contains(&request.resource_type())
}

/// A shared worker's script is never reported as loaded. Its first headers are all that tell it from a page's.
fn is_worker_script(request: &Request) -> bool {
    let headers = request.headers();
    request.resource_type() == "script" && headers.contains_key("accept") && !headers.contains_key("referer")
}

fn frame_of(request: &Request) -> &serde_json::Value {
    &request.initializer()["frame"]
}

fn note(lines: &mut Vec<String>, line: String) {
    if lines.len() < MOST_NOTED {
        lines.push(line);
    }
}

impl Traffic {
    pub async fn watch(context: &BrowserContext, long_polls: LongPolls) -> Result<EventState<Traffic>> {
        let traffic = EventState::<Traffic>::default();
        traffic.lock().long_polls = long_polls;
        tokio::try_join!(
            context.on_request(traffic.handler(Traffic::start)),
            context.on_response(traffic.handler(Traffic::answer)),
            context.on_request_finished(traffic.handler(Traffic::end)),
            context.on_request_failed(traffic.handler(Traffic::end)),
            context.on_console(traffic.handler(Traffic::log)),
            context.on_weberror(traffic.handler(Traffic::throw)),
        )?;
        Ok(traffic)
    }

    fn start(&mut self, request: Request) {
        if request.is_navigation_request() {
            self.loading.retain(|(earlier, _)| frame_of(earlier) != frame_of(&request));
            self.loading.push((request.clone(), Instant::now()));
        }
        let shapes_page = ["document", "script", "stylesheet"].contains(&request.resource_type());
        if is_data(&request) || shapes_page && !is_worker_script(&request) {
            *self.started.entry(kind(&request)).or_default() += 1;
            self.changes += usize::from(!self.is_long_poll(&request));
            self.open.push(Open { request, answered: None });
        }
    }

    fn answer(&mut self, response: ResponseObject) {
        let parent = response.parent();
        let Some(request) = parent.as_ref().and_then(|parent| parent.as_any().downcast_ref::<Request>())
        else {
            return;
        };
        let (method, url, status) =
            (request.method().to_owned(), request.url().to_owned(), response.status());
        self.loading.retain(|(loading, _)| loading.guid() != request.guid());
        if status >= 400 {
            note(&mut self.failed, format!("{method} {url}: {status}"));
        }
        if let Some(index) = self.open.iter().position(|open| open.request.guid() == request.guid()) {
            self.open[index].answered = Some(Instant::now());
            if request.is_navigation_request() && !matches!(status, 204 | 205 | 300..400) {
                // The requests of the document that this one replaces may never be reported as ended.
                let later = self.open.split_off(index);
                self.open.retain(|open| frame_of(&open.request) != frame_of(request));
                self.open.extend(later);
            }
        }
        if is_data(request) || request.is_navigation_request() {
            let body = request.post_data_buffer().unwrap_or_default();
            let header = request.headers().get("x-http-method-override").cloned();
            let method = overridden_method(&method, &url, header.as_deref(), &body).unwrap_or(method);
            self.seen.push(SeenRequest { method, url, status });
        }
    }

    fn end(&mut self, request: Request) {
        self.loading.retain(|(loading, _)| loading.guid() != request.guid());
        if let Some(why) = request.failure().filter(|why| why != "net::ERR_ABORTED") {
            note(&mut self.failed, format!("{} {}: {why}", request.method(), request.url()));
        }
        let Some(index) = self.open.iter().position(|open| open.request.guid() == request.guid()) else {
            return;
        };
        // A write that ends was only slow, and the next one must be waited for again.
        if self.open.remove(index).answered.is_some() && request.method() != "GET" {
            self.long_polls.lock().remove(&kind(&request));
        }
        self.changes += usize::from(!self.is_long_poll(&request));
    }

    fn log(&mut self, message: ConsoleMessage) {
        if message.type_() == "error" {
            note(&mut self.console_errors, message.text().to_owned());
        }
    }

    fn throw(&mut self, error: WebError) {
        note(&mut self.console_errors, format!("uncaught: {}", error.error()));
    }

    fn is_long_poll(&self, request: &Request) -> bool {
        self.long_polls.lock().contains(&kind(request))
    }

    fn awaited(&self) -> impl Iterator<Item = &Request> {
        let is_live = |request: &Request| {
            request
                .frame()
                .is_none_or(|frame| !frame.is_detached() && frame.page().is_none_or(|page| !page.is_closed()))
        };
        let open =
            self.open.iter().filter(|open| open.answered.is_none_or(|at| at.elapsed() < BODY_PATIENCE));
        open.map(|open| &open.request).filter(move |request| is_live(request) && !self.is_long_poll(request))
    }

    /// The request for a page that `frame` has been waiting for, and for how long.
    pub fn unanswered(&self, frame: &str) -> Option<(&Request, Duration)> {
        let (request, since) = self.loading.iter().find(|(request, _)| frame_of(request)["guid"] == frame)?;
        Some((request, since.elapsed()))
    }

    pub fn is_quiet(&self) -> bool {
        self.awaited().next().is_none()
    }

    pub fn begin_wait(&mut self) {
        self.started.clear();
    }

    /// Takes whatever kept the page busy for a whole wait to be a poll.
    pub fn give_up(&mut self) {
        let repeated =
            self.started.iter().filter(|(_, count)| **count >= POLL_REPEATS).map(|(kind, _)| kind.clone());
        let stuck = self.awaited().filter(|request| !request.is_navigation_request()).map(kind);
        let polls: Vec<_> = stuck.chain(repeated).collect();
        self.long_polls.lock().extend(polls);
        self.open.retain(|open| !open.request.is_navigation_request());
    }
}
