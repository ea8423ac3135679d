//! Sending requests to one target.

use std::time::Duration;

use cookie::Cookie as RawCookie;
use reqwest::Method;
use url::Url;
use yardstick_golden::Origin;

use crate::compression::{ACCEPTED, decompress};
use crate::connections::Connections;
use crate::cookies::{self, Destination};
use crate::{EventStream, Jar, Media, ProbeError, Reader, Rest};

const MAX_REDIRECTS: usize = 20;
/// The headers that describe a body, and go with it when a redirect turns a request into a GET.
const BODY_HEADERS: [&str; 5] =
    ["content-encoding", "content-language", "content-length", "content-location", "content-type"];

/// What a [`Client`] is made with.
#[derive(Clone, Debug)]
pub struct ClientSettings {
    /// The target's address.
    pub base_url: Url,
    /// Further certificate authorities, in PEM.
    pub authorities: Option<Vec<u8>>,
    /// The most bytes in one response, after decompression.
    pub max_body: usize,
}

/// A request with everything filled in.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// The method, in upper case.
    pub method: String,
    /// Where it is sent.
    pub url: Url,
    /// The headers. Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body, if there is one.
    pub body: Option<Vec<u8>>,
    /// Whether redirects within the target are followed.
    pub follow: bool,
    /// How long the whole response may take, with any redirects.
    pub timeout: Duration,
}

/// A whole response from the target.
#[derive(Clone, Debug)]
pub struct Response {
    /// Where it came from, after any redirects.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The headers. Names are in lower case, and may repeat. The cookies of followed redirects come last.
    pub headers: Vec<(String, String)>,
    /// The body, decompressed.
    pub body: Vec<u8>,
    /// The status and destination of each redirect that was followed.
    pub redirects: Vec<(u16, Url)>,
}

impl Response {
    /// Each value of the header `name`, which is given in lower case.
    pub fn headers<'r>(&'r self, name: &'r str) -> impl Iterator<Item = &'r str> {
        self.headers.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn cookies(&self) -> impl Iterator<Item = RawCookie<'static>> {
        self.headers("set-cookie").filter_map(cookies::parse)
    }

    /// Takes over the cookies that the redirect before it set, but for those that it sets again.
    fn inherit_cookies(&mut self, redirect: &Response) {
        let name = |line: &str| line.split('=').next().unwrap_or("").trim().to_owned();
        let own: Vec<_> = self.headers("set-cookie").map(name).collect();
        let inherited = redirect.headers("set-cookie").filter(|line| !own.contains(&name(line)));
        self.headers.extend(inherited.map(|line| ("set-cookie".to_owned(), line.to_owned())));
    }

    fn location(&self) -> Option<Url> {
        self.url.join(self.headers("location").next()?).ok()
    }

    /// The response whose body is still as it was sent, with its `Content-Encoding` undone, in at most `limit` bytes.
    pub fn decompressed(self, limit: usize) -> Result<Response, ProbeError> {
        let encodings = self.headers("content-encoding").collect::<Vec<_>>().join(",");
        Ok(Response { body: decompress(self.body, &encodings, limit)?, ..self })
    }

    /// Whether it is a stream of events that can be read as it comes.
    fn is_a_plain_event_stream(&self) -> bool {
        self.status / 100 == 2
            && self.media().essence == "text/event-stream"
            && self.headers("content-encoding").all(|encoding| encoding == "identity")
    }

    /// Its `Content-Type`.
    pub fn media(&self) -> Media {
        Media::parse(self.headers("content-type").last().unwrap_or(""))
    }

    /// The body as text, if it is text.
    pub fn text(&self) -> Option<std::borrow::Cow<'_, str>> {
        self.media().decode(&self.body)
    }
}

/// `url` on the origin of `base`, if it is a URL of that target under any of its names. An app that does not
/// know its address calls itself `http://localhost`.
pub fn own_url(base: &Url, url: &Url) -> Option<Url> {
    let on_loopback = |url: &Url| url.host_str().is_some_and(Origin::is_loopback);
    let is_alias =
        on_loopback(url) && (url.port().is_none() || (on_loopback(base) && url.port() == base.port()));
    (url.origin() == base.origin() || is_alias).then(|| {
        let mut own = base.clone();
        own.set_path(url.path());
        own.set_query(url.query());
        own
    })
}

/// An HTTP client for one target. It never leaves the target's origin.
#[derive(Clone, Debug)]
pub struct Client {
    connections: Connections,
    settings: ClientSettings,
}

impl Client {
    /// Makes a client. It fails if the certificate authorities cannot be read.
    pub fn new(settings: ClientSettings) -> Result<Client, ProbeError> {
        Ok(Client { connections: Connections::new(&settings)?, settings })
    }

    /// As [`own_url`], for this client's target.
    pub fn own(&self, url: &Url) -> Option<Url> {
        own_url(&self.settings.base_url, url)
    }

    /// Sends a request, and follows redirects within the target if it asks for that.
    pub async fn send(&self, request: &Outgoing, jar: &mut Jar) -> Result<Response, ProbeError> {
        self.send_for(Reader::default(), request, jar).await
    }

    /// The same, with cookies and redirects treated as they are for the goldens of `reader`.
    pub async fn send_for(
        &self,
        reader: Reader,
        request: &Outgoing,
        jar: &mut Jar,
    ) -> Result<Response, ProbeError> {
        Ok(self.follow_in_time(reader, request, jar, false).await?.0)
    }

    /// The same, but it does not wait for the end of an event stream, and hands over a connection that is upgraded.
    pub async fn open(
        &self,
        reader: Reader,
        request: &Outgoing,
        jar: &mut Jar,
    ) -> Result<(Response, Rest), ProbeError> {
        self.follow_in_time(reader, request, jar, true).await
    }

    async fn follow_in_time(
        &self,
        reader: Reader,
        request: &Outgoing,
        jar: &mut Jar,
        leaves_open: bool,
    ) -> Result<(Response, Rest), ProbeError> {
        tokio::time::timeout(request.timeout, self.follow(reader, request, jar, leaves_open))
            .await
            .map_err(|_| ProbeError::TimedOut(request.timeout))?
    }

    async fn follow(
        &self,
        reader: Reader,
        request: &Outgoing,
        jar: &mut Jar,
        leaves_open: bool,
    ) -> Result<(Response, Rest), ProbeError> {
        let (mut response, mut rest) = self.once(reader, request, jar, leaves_open).await?;
        let (mut request, mut redirects) = (std::borrow::Cow::Borrowed(request), Vec::new());
        while request.follow
            && matches!(response.status, 301..=303 | 307 | 308)
            && let Some(location) = response.location()
            && let Some(url) = self.own(&location)
        {
            if redirects.len() == MAX_REDIRECTS {
                return Err(ProbeError::TooManyRedirects(MAX_REDIRECTS));
            }
            redirects.push((response.status, location));
            let next = request.to_mut();
            next.url = url;
            if reader.redirects_to_get(response.status, &next.method) {
                (next.method, next.body) = ("GET".to_owned(), None);
                next.headers.retain(|(name, _)| !BODY_HEADERS.contains(&name.as_str()));
            }
            let redirect = response;
            (response, rest) = self.once(reader, &request, jar, leaves_open).await?;
            response.inherit_cookies(&redirect);
        }
        Ok((Response { redirects, ..response }, rest))
    }

    async fn once(
        &self,
        reader: Reader,
        request: &Outgoing,
        jar: &mut Jar,
        leaves_open: bool,
    ) -> Result<(Response, Rest), ProbeError> {
        let method = Method::from_bytes(request.method.as_bytes())
            .map_err(|error| ProbeError::Unsendable(error.to_string()))?;
        let expects_body = matches!(method, Method::POST | Method::PUT | Method::PATCH);
        let mut builder = self.connections.request(method, request.url.clone());
        let destination = Destination::new(&request.url, &request.headers, reader);
        let mut cookies = jar.pairs(&destination);
        for (name, value) in &request.headers {
            if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
                return Err(ProbeError::Unsendable(format!(
                    "the header `{name}` holds a line break or another control character"
                )));
            } else if name == "cookie" {
                cookies.push(value.clone());
            } else {
                builder = builder.header(name, value.as_bytes());
            }
        }
        if !cookies.is_empty() {
            builder = builder.header("cookie", cookies.join("; "));
        }
        if !request.headers.iter().any(|(name, _)| name == "accept-encoding") {
            builder = builder.header("accept-encoding", ACCEPTED);
        }
        builder = match &request.body {
            Some(body) if !body.is_empty() => builder.body(body.clone()),
            _ if expects_body => builder.header("content-length", "0"),
            _ => builder,
        };
        let mut incoming = self.connections.send(builder.build()?).await?;
        let header = |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
            let latin1 = |_| value.as_bytes().iter().map(|byte| char::from(*byte)).collect();
            (name.as_str().to_owned(), str::from_utf8(value.as_bytes()).map_or_else(latin1, str::to_owned))
        };
        let (status, headers) = (incoming.status().as_u16(), incoming.headers().iter().map(header).collect());
        let response =
            Response { url: request.url.clone(), status, headers, body: Vec::new(), redirects: Vec::new() };
        jar.store(&response, &destination);
        let (mut body, limit) = (Vec::new(), self.settings.max_body);
        if leaves_open && status == 101 {
            return Ok((response, Rest::Upgraded(incoming.upgrade().await?)));
        } else if leaves_open && response.is_a_plain_event_stream() {
            return Ok((response, Rest::Events(EventStream::new(incoming, limit))));
        }
        while let Some(chunk) = incoming.chunk().await? {
            if body.len() + chunk.len() > limit {
                return Err(ProbeError::TooLarge(limit));
            }
            body.extend_from_slice(&chunk);
        }
        Ok((Response { body, ..response }.decompressed(limit)?, Rest::Nothing))
    }
}
