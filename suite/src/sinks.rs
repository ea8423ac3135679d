//! The servers that take what the app sends out, and the steps that deal with them.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use yardstick_golden::Symbol;

use crate::request::header_pairs;
use crate::{Action, Body, Fields, Node, Request, Step, Suite, SuiteError, Text, suggestion};

/// A way by which messages leave the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Mail,
    Http,
}

impl Channel {
    pub const ALL: [Channel; 2] = [Channel::Mail, Channel::Http];

    pub fn name(self) -> &'static str {
        ["mail", "http"][self as usize]
    }

    /// The setting that fixes its sink's port.
    pub fn port_key(self) -> &'static str {
        ["smtp_port", "http_port"][self as usize]
    }

    pub(crate) fn parse(node: &Node) -> Result<Channel, SuiteError> {
        let word = node.str().unwrap_or("");
        Channel::ALL.into_iter().find(|channel| channel.name() == word).ok_or_else(|| {
            node.error("a step can receive `mail` or `http`")
                .help(suggestion(word, Channel::ALL.map(Channel::name)))
        })
    }

    /// The channel whose sink `symbol` gives the address of.
    pub fn of(symbol: &Symbol) -> Option<Channel> {
        ADDRESSES.iter().find(|(name, _)| *name == symbol.as_str()).map(|(_, channel)| *channel)
    }
}

/// The symbols that give a sink's address.
pub(crate) const ADDRESSES: [(&str, Channel); 3] =
    [("sink:url", Channel::Http), ("sink:smtp", Channel::Mail), ("sink:smtp_port", Channel::Mail)];

/// `[sinks]`.
#[derive(Clone, Debug)]
pub struct SinkSettings {
    /// By channel: the fixed ports, which instances take in turn. With none, each gets a free one.
    pub ports: [Vec<u16>; 2],
    pub listen: IpAddr,
    /// What the app calls this machine.
    pub host: String,
    /// How long a message may take to come.
    pub timeout: Duration,
    /// How long a sink must stay silent before no more is expected.
    pub quiet: Duration,
}

impl SinkSettings {
    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields =
            node.fields("`[sinks]`", &["smtp_port", "http_port", "listen", "host", "timeout", "quiet"])?;
        let port = |node: &Node| {
            let port = node.str()?.parse().ok().filter(|port| *port > 0);
            port.ok_or_else(|| node.error("this is no port").help("write a number from 1 to 65535"))
        };
        let ports = |channel: Channel| -> Result<_, SuiteError> {
            fields.get(channel.port_key()).map_or(&[][..], Node::one_or_many).iter().map(port).collect()
        };
        let listen = fields.optional("listen", |node| {
            let unreadable = |_| node.error("this is no IP address").help("write one such as `172.17.0.1`");
            node.str()?.parse::<IpAddr>().map_err(unreadable)
        })?;
        let host = fields.optional("host", |node| match node.words("the host")? {
            host if host.contains(['/', ' ']) || (host.contains(':') && !host.starts_with('[')) => {
                Err(node.error("this is no host").help("write a name or an address, with no scheme or port"))
            }
            host => Ok(host.to_owned()),
        })?;
        let listen = listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
        Ok(SinkSettings {
            ports: [ports(Channel::Mail)?, ports(Channel::Http)?],
            host: host.unwrap_or_else(|| match listen {
                _ if listen.is_unspecified() => Ipv4Addr::LOCALHOST.to_string(),
                IpAddr::V6(address) => format!("[{address}]"),
                IpAddr::V4(address) => address.to_string(),
            }),
            timeout: fields.optional("timeout", Node::duration)?.unwrap_or(Duration::from_secs(10)),
            quiet: fields.optional("quiet", Node::duration)?.unwrap_or(Duration::from_millis(200)),
            listen,
        })
    }
}

/// A step that takes the messages which its test has caused so far.
#[derive(Clone, Debug)]
pub struct Received {
    pub channel: Channel,
    /// How many a recording waits for. Unless it is given, at least one.
    pub count: Option<usize>,
    pub quiet: Option<Duration>,
    /// A key that requests may be signed with.
    pub secret: Option<Text>,
}

impl Received {
    pub(crate) const KEYS: [&str; 8] =
        ["count", "quiet", "secret", "bind", "rules", "timeout", "name", "waive"];

    pub(crate) fn parse(fields: Fields) -> Result<Received, SuiteError> {
        let channel = Channel::parse(fields.required("received")?)?;
        if let Some(secret) = fields.get("secret").filter(|_| channel == Channel::Mail) {
            return Err(secret.error("`secret` goes only with `received: http`"));
        }
        let count = fields.optional("count", Node::count)?;
        if let Some(bind) = fields.get("bind").filter(|_| count == Some(0)) {
            return Err(bind.error("with `count: 0` there is nothing to bind from"));
        }
        Ok(Received {
            channel,
            count,
            quiet: fields.optional("quiet", Node::duration)?,
            secret: fields.optional("secret", Text::parse)?,
        })
    }
}

/// A step that says how the HTTP sink answers from here on.
#[derive(Clone, Debug)]
pub struct SetReply {
    /// In upper case; `None` for any.
    pub method: Option<String>,
    /// A glob.
    pub path: Text,
    pub status: u16,
    pub headers: Vec<(Text, Text)>,
    pub body: Option<Body>,
}

impl SetReply {
    pub(crate) const KEYS: [&str; 6] = ["status", "headers", "json", "form", "body", "name"];

    pub(crate) fn parse(fields: Fields) -> Result<SetReply, SuiteError> {
        let node = fields.required("reply")?;
        let words = node.words("the request to reply to")?;
        let (method, path) = match words.split_once(' ') {
            Some((method, path)) if method.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                (Some(method.to_ascii_uppercase()), path.trim())
            }
            _ => (None, words),
        };
        if !path.starts_with(['/', '*']) {
            return Err(node
                .error("`reply` names the requests that it answers")
                .help("write a path, with a method or without, as in `reply: POST /charges/*`"));
        }
        let status = fields.optional("status", |node| {
            let status = node.str()?.parse().ok().filter(|status| (200..600).contains(status));
            status.ok_or_else(|| node.error("a reply's status is a number from 200 to 599"))
        })?;
        Ok(SetReply {
            method,
            path: Text::from_source(path, &node.at)?,
            status: status.unwrap_or(200),
            headers: header_pairs(fields)?,
            body: Request::body(fields)?,
        })
    }

    pub(crate) fn texts(&self) -> Vec<&Text> {
        let form = if let Some(Body::Form(pairs)) = &self.body { pairs.as_slice() } else { &[] };
        let mut texts = vec![&self.path];
        texts.extend(self.headers.iter().chain(form).flat_map(|(name, value)| [name, value]));
        match &self.body {
            Some(Body::Json(data)) => texts.extend(data.texts()),
            Some(Body::Text(text)) => texts.push(text),
            _ => {}
        }
        texts
    }
}

impl Step {
    /// What it waits for, if it is a `received` step.
    pub fn received(&self) -> Option<&Received> {
        if let Action::Received(received) = &self.action { Some(received) } else { None }
    }
}

impl Suite {
    /// Every step that a run may take, with those of logins.
    pub fn every_step(&self) -> impl Iterator<Item = &Step> {
        self.all_tests().flat_map(crate::Test::steps_and_logins)
    }

    /// Whether some step tells the app where the sink of `channel` is.
    pub fn names_sink(&self, channel: Channel) -> bool {
        self.all_tests().flat_map(|test| &test.needs).any(|symbol| Channel::of(symbol) == Some(channel))
    }

    /// Whether each instance gets a sink for `channel`. No selection of tests changes that.
    pub fn needs_sink(&self, channel: Channel) -> bool {
        let needs = |step: &Step| match &step.action {
            Action::Received(received) => received.channel == channel,
            Action::Reply(_) => channel == Channel::Http,
            _ => false,
        };
        self.names_sink(channel) || self.every_step().any(needs)
    }
}
