//! What a mock app is asked, and what it answers.

use std::io::{self, BufRead, Read};

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// As it was sent, without the query.
    pub path: String,
    /// As it was sent, without the `?`.
    pub query: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

fn pair(encoded: &[u8], name: &str) -> Option<String> {
    url::form_urlencoded::parse(encoded).find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl Request {
    pub(super) fn read(stream: &mut impl BufRead) -> io::Result<Request> {
        let mut lines = stream.by_ref().lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let mut words = first.split(' ');
        let (method, target) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut request =
            Request { method: method.into(), path: path.into(), query: query.into(), ..Request::default() };
        for line in lines {
            let line = line?;
            let Some((name, value)) = line.split_once(':') else { break };
            request.headers.push((name.to_lowercase(), value.trim().into()));
        }
        let length = request.header("content-length").map_or(0, |length| length.parse().unwrap());
        stream.take(length).read_to_end(&mut request.body)?;
        Ok(request)
    }

    /// The method and the path, to match on.
    pub fn route(&self) -> (&str, &str) {
        (&self.method, &self.path)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.header("cookie")?.split("; ").find_map(|cookie| cookie.strip_prefix(name)?.strip_prefix('='))
    }

    /// A decoded parameter of the query.
    pub fn param(&self, name: &str) -> Option<String> {
        pair(self.query.as_bytes(), name)
    }

    /// A decoded field of a form body.
    pub fn field(&self, name: &str) -> Option<String> {
        pair(&self.body, name)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body as JSON, or `null`.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The app's origin, as the client named it.
    pub fn origin(&self) -> String {
        format!("http://{}", self.header("host").unwrap())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    Whole,
    Chunked,
    Endless,
    Truncated,
    Never,
    HangUp,
}

/// A response. It gets a `Date` header, unless it has one.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub(super) delivery: Delivery,
}

impl Reply {
    pub fn empty(status: u16) -> Reply {
        Reply { status, headers: vec![], body: vec![], delivery: Delivery::Whole }
    }

    pub fn bytes(content_type: &str, body: impl Into<Vec<u8>>) -> Reply {
        Reply { body: body.into(), ..Reply::empty(200) }.header("Content-Type", content_type)
    }

    /// A `Value`, or text that is sent as it is spelled.
    pub fn json(body: impl ToString) -> Reply {
        Reply::bytes("application/json", body.to_string())
    }

    pub fn html(body: impl Into<String>) -> Reply {
        Reply::bytes("text/html; charset=utf-8", body.into())
    }

    pub fn text(body: impl Into<String>) -> Reply {
        Reply::bytes("text/plain; charset=utf-8", body.into())
    }

    pub fn redirect(location: &str) -> Reply {
        Reply::empty(302).header("Location", location)
    }

    /// Keeps the connection open and says nothing.
    pub fn never() -> Reply {
        Reply { delivery: Delivery::Never, ..Reply::empty(200) }
    }

    /// Closes the connection with no answer.
    pub fn hang_up() -> Reply {
        Reply { delivery: Delivery::HangUp, ..Reply::empty(200) }
    }

    pub fn status(self, status: u16) -> Reply {
        Reply { status, ..self }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Reply {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn chunked(self) -> Reply {
        Reply { delivery: Delivery::Chunked, ..self }
    }

    /// Repeats the body until the client leaves.
    pub fn endless(self) -> Reply {
        Reply { delivery: Delivery::Endless, ..self }
    }

    /// Closes the connection half-way through the body.
    pub fn truncated(self) -> Reply {
        Reply { delivery: Delivery::Truncated, ..self }
    }
}
