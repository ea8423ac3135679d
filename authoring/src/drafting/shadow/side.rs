//! One of the two apps: sending it a request in its own session, and reading its reply.

use std::cell::RefCell;
use std::time::Duration;

use serde_json::Value;
use url::Url;
use yardstick_probes::{
    Asked, Client, ClientSettings, Jar, Outgoing, PageOptions, ProbeError, Reader, Response,
};
use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;

use super::copy::MAX_BODY;
use super::options::ShadowError;
use super::request::{Answer, HOP_HEADERS, Request, values};
use super::sessions::Sessions;
use crate::drafting::capture::Rewriter;

/// Each app has validators of its own, so it is asked for the whole reply, in any encoding that can be read.
const DROPPED_HEADERS: [&str; 5] =
    ["accept-encoding", "content-length", "if-modified-since", "if-none-match", "if-range"];
/// The headers that differ between two equal replies, and that no observation has.
const PASSING_HEADERS: [&str; 8] = [
    "connection",
    "content-encoding",
    "content-length",
    "date",
    "keep-alive",
    "server",
    "transfer-encoding",
    "x-powered-by",
];

pub(super) struct Side {
    client: Client,
    pub origin: Url,
    /// From its own address to the legacy app's.
    to_legacy: Option<Rewriter>,
    timeout: Duration,
    pub sessions: RefCell<Sessions>,
}

/// Whether two replies are the same to the byte, which spares reading them.
pub(super) fn are_equal(a: &Response, b: &Response) -> bool {
    fn lasting(response: &Response) -> impl Iterator<Item = &(String, String)> {
        response.headers.iter().filter(|(name, _)| !PASSING_HEADERS.contains(&name.as_str()))
    }
    a.status == b.status && a.body == b.body && lasting(a).eq(lasting(b))
}

/// The URL of `target` at `origin`. No target can lead to another host.
pub(super) fn url_at(origin: &Url, target: &str) -> Url {
    let (mut url, (path, query)) =
        (origin.clone(), target.split_once('?').map_or((target, None), |(a, b)| (a, Some(b))));
    url.set_path(path);
    url.set_query(query);
    url
}

impl Answer {
    pub fn response(&self, url: Url) -> Response {
        Response {
            url,
            status: self.status,
            headers: self.headers.clone(),
            body: self.body.clone(),
            redirects: vec![],
        }
    }
}

impl Side {
    pub fn new(suite: &Suite, origin: &Url, legacy: &Url) -> Result<Side, ShadowError> {
        let target = &suite.config.target;
        let authorities =
            target.ca_file.as_ref().map(|file| std::fs::read(suite.root.join(file))).transpose();
        let authorities =
            authorities.map_err(|error| ShadowError::Usage(format!("cannot read `ca_file`: {error}")))?;
        let client =
            Client::new(ClientSettings { base_url: origin.clone(), authorities, max_body: MAX_BODY });
        Ok(Side {
            client: client.map_err(|error| ShadowError::Usage(error.to_string()))?,
            origin: origin.clone(),
            to_legacy: (origin != legacy).then(|| Rewriter::new(origin, legacy)),
            timeout: target.timeout,
            sessions: RefCell::default(),
        })
    }

    fn outgoing(&self, request: &Request) -> Outgoing {
        let mut sessions = self.sessions.borrow_mut();
        let mut headers = sessions.headers(&request.headers);
        headers.retain(|(name, _)| {
            !HOP_HEADERS.contains(&name.as_str()) && !DROPPED_HEADERS.contains(&name.as_str())
        });
        // An app that is asked under its own name takes a request from any other for a forgery.
        if values(&headers, "host").next().is_none() {
            for (name, value) in headers.iter_mut().filter(|(name, _)| name == "origin" || name == "referer")
            {
                let path = Url::parse(value).ok().filter(|_| name == "referer");
                let path = path.as_ref().map_or("", |url| &url[url::Position::BeforePath..]);
                *value = format!("{}{path}", self.origin.origin().ascii_serialization());
            }
        }
        Outgoing {
            method: request.method.clone(),
            url: url_at(&self.origin, &sessions.target(&request.target)),
            body: request.body.as_ref().map(|body| sessions.body(body, &mut headers)),
            headers,
            follow: false,
            timeout: self.timeout,
        }
    }

    /// Sends `request`. Wherever the reply names this app's address, it then has the legacy app's.
    pub async fn send(&self, request: &Request) -> Result<Response, ProbeError> {
        let mut response = self.client.send(&self.outgoing(request), &mut Jar::default()).await?;
        if let Some(rewriter) = &self.to_legacy {
            response.body = rewriter.body(&response.media().essence, &response.body);
            response.headers.iter_mut().for_each(|(_, value)| *value = rewriter.text(value));
        }
        Ok(response)
    }

    /// Notes which of its cookies and tokens in `own` stand for those in the answer that the client got.
    pub fn learn(&self, request: &Request, own: &Response, is_write: bool, vocabulary: &Vocabulary) {
        let Some(answer) = &request.answer else { return };
        let mut sessions = self.sessions.borrow_mut();
        sessions.learn_cookies(&request.headers, &answer.headers, &own.headers);
        let may_have_tokens = answer.body != own.body
            && (is_write || own.media().essence.contains("html") || own.body.len() < 1024);
        let read = |response: &Response| Reader::default().response(response).ok();
        if may_have_tokens && let Some((got, own)) = read(&answer.response(own.url.clone())).zip(read(own)) {
            sessions.learn_tokens(&got, &own, is_write, vocabulary);
        }
    }

    /// The observation of `response`, as a probe would have it.
    pub fn observe(
        &self,
        request: &Request,
        response: &Response,
        pages: &PageOptions,
        vocabulary: &Vocabulary,
    ) -> Value {
        let (reader, url) = (Reader::default(), response.url.clone());
        let unreadable = |error: ProbeError| serde_json::json!({"status": response.status, "unreadable": error.to_string()});
        let mut observation = reader.response(response).unwrap_or_else(unreadable);
        // Only a missing region is an error here, and none is asked for.
        let _ = pages.apply(response, &mut observation);
        let (method, timeout) = (request.method.clone(), self.timeout);
        let sent = Outgoing { method, url, headers: vec![], body: None, follow: false, timeout };
        reader.settle(
            &mut observation,
            Some((&Asked::new(&sent, &Jar::default(), vocabulary), response)),
            vocabulary,
        );
        self.sessions.borrow_mut().restore(&mut observation);
        observation
    }
}
