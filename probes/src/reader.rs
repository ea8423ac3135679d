//! The choice of how things are read, by the format of the golden that they are compared with.

use serde_json::{Map, Value};
use url::Url;
use yardstick_golden::Golden;
use yardstick_vocabulary::Vocabulary;

use crate::{
    Asked, FormField, Keys, Media, Message, Opened, ProbeError, Response, Submission, body, console,
    format_1, habits, headers, observation, submission,
};

/// Turns what an app answers, sends or prints into observations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reader {
    /// Exactly as the first release did, for its goldens.
    Format1,
    /// As goldens are recorded now.
    #[default]
    Format2,
}

impl Reader {
    /// The one that `golden` was recorded with.
    pub fn of(golden: &Golden) -> Reader {
        if golden.format() == 1 { Reader::Format1 } else { Reader::Format2 }
    }

    /// Whether a redirect with this `status` turns a request with this `method` into a GET.
    pub fn redirects_to_get(self, status: u16, method: &str) -> bool {
        match (self, status) {
            (Reader::Format2, 301 | 302) => method == "POST",
            (_, 301..=303) => method != "HEAD",
            _ => false,
        }
    }

    /// The observation of a response.
    pub fn response(self, response: &Response) -> Result<Value, ProbeError> {
        match self {
            Reader::Format1 => format_1::observe(response),
            Reader::Format2 => observation::observe(response),
        }
    }

    /// Makes an observation ready to be frozen or compared: it sets habits apart, adds the cookies of a response,
    /// and gives URLs one spelling. Take what later steps need from it first.
    pub fn settle(
        self,
        observation: &mut Value,
        exchange: Option<(&Asked, &Response)>,
        vocabulary: &Vocabulary,
    ) {
        if let (Reader::Format2, Value::Object(parts)) = (self, observation) {
            habits::settle(parts, exchange, vocabulary);
        }
    }

    /// The parts of an observation that a body gives. Relative links resolve against `url`.
    pub fn body(self, media: &Media, bytes: &[u8], url: &Url) -> Result<Map<String, Value>, ProbeError> {
        match self {
            Reader::Format1 => format_1::read_body(media, bytes, url),
            Reader::Format2 => body::read_body(media, bytes, url),
        }
    }

    /// One stream of a command: JSON as its value, binary as any body is, and other text as a list of lines.
    pub fn output(self, bytes: &[u8]) -> Result<Value, ProbeError> {
        console::read_output(self, bytes)
    }

    /// Decodes a mail or a request that a sink took. A request's credentials are hidden by `keys`.
    pub fn message(self, message: &Message, keys: Keys) -> Result<Opened, ProbeError> {
        match message {
            Message::Mail(mail) => mail.read(self),
            Message::Http(request) => request.read(self, keys),
        }
    }

    /// The request that submits a form of `page`, with the values of `given` in place of its own. `name` is a
    /// button's text, or the end of the form's action. The error says what the page has instead.
    pub fn submit(self, page: &Response, name: &str, given: &[FormField]) -> Result<Submission, String> {
        match self {
            Reader::Format1 => submission::submit_as_format_1(page, name, given),
            Reader::Format2 => submission::submit(page, name, given),
        }
    }

    /// The headers of a request that a sink took.
    pub(crate) fn headers(self, message: &Response) -> Map<String, Value> {
        match self {
            Reader::Format1 => format_1::headers(message),
            Reader::Format2 => headers::read(message),
        }
    }
}
