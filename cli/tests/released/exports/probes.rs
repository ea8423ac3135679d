//! What the first release of `yardstick-probes` exports.

use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use url::Url;
use yardstick_probes::*;

exported! {
    const MAX_MESSAGES: usize;
    fn console_text(&[u8]) -> Option<String>;
    fn observe(&Response) -> Result<Value, ProbeError>;
    fn own_url(&Url, &Url) -> Option<Url>;
    fn read_body(&Media, &[u8], &Url) -> Result<Map<String, Value>, ProbeError>;
    fn read_output(&[u8]) -> Result<Value, ProbeError>;
    fn write_multipart(&[FormField]) -> (Vec<u8>, String);
    type Answers = Box<dyn Fn(&str, &str) -> Option<Answer> + Send>;
}

exported! {
    struct Answer { status: u16, headers: Vec<(String, String)>, body: Vec<u8> }
    impl Answer: Clone, Debug, Send, Sync;
}

exported! {
    impl Client: Clone, Debug, Send, Sync;
    fn Client::new(ClientSettings) -> Result<Client, ProbeError>;
    fn Client::own(&Client, &Url) -> Option<Url>;
    async fn Client::send(&Client, &Outgoing, &mut Jar) -> Result<Response, ProbeError>;
}

exported! {
    struct ClientSettings { base_url: Url, authorities: Option<Vec<u8>>, max_body: usize }
    impl ClientSettings: Clone, Debug, Send, Sync;
}

exported! {
    fields Form { method: String, action: Url, multipart: bool, values: Vec<(String, String)> }
    impl Form: Clone, Debug, Send, Sync;
}

exported! {
    struct FormField { name: String, value: Vec<u8>, file: Option<(String, String)> }
    impl FormField: Clone, Debug, Send, Sync;
}

exported! {
    fields Incoming { method: String, path: String }
    impl Incoming: Debug, Send, Sync;
    fn Incoming::open(&Incoming, Keys) -> Result<Opened, ProbeError>;
}

exported! {
    impl Jar: Clone, Debug, Default, Send, Sync;
    fn Jar::add_missing(&mut Jar, &Response);
    fn Jar::get(&Jar, &str) -> Option<&str>;
    fn Jar::cookies(&Jar) -> impl Iterator<Item = (&str, &str, &str, bool)>;
}

exported! {
    struct Keys { signing: &[String], named: &[String], is_secret: fn(&str) -> bool }
    impl Keys: Clone, Copy, Debug, Send, Sync;
}

exported! {
    impl Mail: Debug, Send, Sync;
    fn Mail::recipients(&Mail) -> Vec<String>;
    fn Mail::subject(&Mail) -> String;
    fn Mail::open(&Mail) -> Result<Opened, ProbeError>;
}

exported! {
    fields Media { essence: String }
    impl Media: Clone, Debug, Default, Send, Sync;
    fn Media::parse(&str) -> Media;
    fn Media::parameter(&Media, &str) -> Option<&str>;
    fn Media::decode(&Media, &[u8]) -> Option<Cow<str>>;
}

exported! {
    enum Message { Mail(Mail), Http(Incoming) }
    impl Message: Debug, Send, Sync;
}

exported! {
    struct Opened { tree: Value, text: String }
    impl Opened: Debug, Send, Sync;
}

exported! {
    struct Outgoing {
        method: String, url: Url, headers: Vec<(String, String)>, body: Option<Vec<u8>>, follow: bool,
        timeout: Duration
    }
    impl Outgoing: Clone, Debug, Send, Sync;
}

exported! {
    fields Page { url: Url }
    impl Page: Clone, Debug, Send, Sync;
    fn Page::read(&Response) -> Option<Page>;
    fn Page::encode(&Page, &str) -> Vec<u8>;
    fn Page::field(&Page, &str) -> Option<&str>;
    fn Page::submission(&Page, &str, &[&str]) -> Result<Form, String>;
}

exported! {
    enum ProbeError {
        Unreachable(String), TimedOut(Duration), Broken(String), TooLarge(usize), TooDeep,
        TooManyValues(usize), TooManyRedirects(usize), Unsendable(String), Unreadable(String)
    }
    impl ProbeError: Debug, Display, From<reqwest::Error>, Send, Sync, std::error::Error;
}

exported! {
    struct Response {
        url: Url, status: u16, headers: Vec<(String, String)>, body: Vec<u8>, redirects: Vec<(u16, Url)>
    }
    impl Response: Clone, Debug, Send, Sync;
    fn Response::headers(&Response, &str) -> impl Iterator<Item = &str>;
    fn Response::media(&Response) -> Media;
    fn Response::text(&Response) -> Option<Cow<str>>;
}

exported! {
    fields Sink { address: SocketAddr }
    impl Sink: Debug, Send, Sync;
    fn Sink::smtp(SocketAddr, usize) -> std::io::Result<Sink>;
    fn Sink::http(SocketAddr, usize) -> std::io::Result<Sink>;
    fn Sink::count(&Sink) -> usize;
    fn Sink::stirred(&Sink) -> Option<Instant>;
    fn Sink::take(&Sink) -> Vec<Message>;
    fn Sink::trouble(&Sink) -> Option<String>;
    fn Sink::answer_with(&Sink, Answers);
}
