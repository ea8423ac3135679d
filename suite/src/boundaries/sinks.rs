//! The servers that take what the app sends out, and the steps that deal with them.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::time::Duration;

use yardstick_golden::Symbol;
use yardstick_vocabulary::Vocabulary;

use crate::boundaries::http::header_pairs;
use crate::boundaries::queues::read_queued;
use crate::boundaries::{StepKind, StepSource};
use crate::facts::{Facts, Subject, Traits};
use crate::spec::{ActionSpec, BodySpec, MapReader};
use crate::step_reader::StepReader;
use crate::{Action, Body, Node, Request, Step, Suite, SuiteError, Text, suggestion};

pub(crate) const RECEIVED: StepKind =
    StepKind { verbs: &["received"], read: read_received, read_spec: read_received_spec };

pub(crate) const REPLY: StepKind =
    StepKind { verbs: &["reply"], read: read_reply, read_spec: read_reply_spec };

/// What a `received` step names in place of a channel, to read a queue.
const QUEUE: &str = "queue";

/// A way by which messages leave the app.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Mail, by SMTP.
    Mail,
    /// HTTP requests, such as webhooks.
    Http,
}

impl Channel {
    /// Every channel.
    pub const ALL: [Channel; 2] = [Channel::Mail, Channel::Http];

    /// The word by which a `received` step names it.
    pub fn name(self) -> &'static str {
        match self {
            Channel::Mail => "mail",
            Channel::Http => "http",
        }
    }

    /// The setting that fixes its sink's port.
    pub fn port_key(self) -> &'static str {
        match self {
            Channel::Mail => "smtp_port",
            Channel::Http => "http_port",
        }
    }

    pub(crate) fn parse(node: &Node) -> Result<Channel, SuiteError> {
        let word = node.str().unwrap_or("");
        Channel::ALL.into_iter().find(|channel| channel.name() == word).ok_or_else(|| {
            node.error("a step can receive `mail`, `http` or `queue`")
                .help(suggestion(word, Channel::ALL.map(Channel::name).into_iter().chain([QUEUE])))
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

/// The settings under `[sinks]`.
#[derive(Clone, Debug)]
pub struct SinkSettings {
    /// The fixed ports of the mail sink and of the HTTP sink, which instances take in turn. With none, each
    /// gets a free one.
    pub ports: [Vec<u16>; 2],
    /// The address that the sinks listen on.
    pub listen: IpAddr,
    /// What the app calls this machine.
    pub host: String,
    /// How long a message may take to come.
    pub timeout: Duration,
    /// How long a sink must stay silent before no more is expected.
    pub quiet: Duration,
}

impl SinkSettings {
    /// The fixed ports of the sink of `channel`.
    pub fn ports_of(&self, channel: Channel) -> &[u16] {
        let [smtp, http] = &self.ports;
        match channel {
            Channel::Mail => smtp,
            Channel::Http => http,
        }
    }

    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields = node
            .fields("`[sinks]`", &["smtp_port", "http_port", "listen", "host", "timeout", "quiet", "tls"])?;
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
    /// The sink that the messages come to.
    pub channel: Channel,
    /// How many a recording waits for. Unless it is given, at least one.
    pub count: Option<usize>,
    /// How long the sink must stay silent before no more are expected.
    pub quiet: Option<Duration>,
    /// A key that requests may be signed with.
    pub secret: Option<Text>,
}

fn read_received_spec(verb: &'static str, map: &mut MapReader) -> Result<ActionSpec, SuiteError> {
    if map.node(verb).is_some_and(|node| node.key() == QUEUE) {
        return Ok(ActionSpec::Queued {
            queue: map.get("from")?,
            count: map.get("count")?,
            quiet: map.get("quiet")?,
        });
    }
    Ok(ActionSpec::Received {
        channel: map.get(verb)?,
        count: map.get("count")?,
        quiet: map.get("quiet")?,
        secret: map.get("secret")?,
    })
}

fn read_received(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields =
        source.fields(&["count", "quiet", "secret", "from", "bind", "rules", "timeout", "name", "waive"])?;
    let what = fields.required("received")?;
    let channel = if what.key() == QUEUE { None } else { Some(Channel::parse(what)?) };
    if let (Some(_), Some(from)) = (channel, fields.get("from")) {
        return Err(from.error("`from` goes only with `received: queue`"));
    }
    if channel != Some(Channel::Http)
        && let Some(secret) = fields.get("secret")
    {
        return Err(secret.error("`secret` goes only with `received: http`"));
    }
    let count = fields.optional("count", Node::count)?;
    if count == Some(0)
        && let Some(bind) = fields.get("bind")
    {
        return Err(bind.error("with `count: 0` there is nothing to bind from"));
    }
    let quiet = fields.optional("quiet", Node::duration)?;
    let Some(channel) = channel else { return Ok(vec![read_queued(reader, fields, (count, quiet))?]) };
    let received = Received { channel, count, quiet, secret: fields.optional("secret", Text::parse)? };
    Ok(vec![reader.step_as_nobody(source.verb, fields, Action::Received(received))?])
}

impl Facts for Received {
    fn traits(&self) -> Traits {
        Traits { is_frozen: true, is_check: true, only_looks: false, login: None, sink: Some(self.channel) }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        true
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn texts(&self) -> Vec<&Text> {
        self.secret.iter().collect()
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        vec![]
    }

    fn files(&self) -> Vec<&Path> {
        vec![]
    }
}

/// A step that says how the HTTP sink answers from here on.
#[derive(Clone, Debug)]
pub struct SetReply {
    /// The method of those requests, in upper case; `None` for any.
    pub method: Option<String>,
    /// A glob for the paths of the requests that get this reply.
    pub path: Text,
    /// The HTTP status.
    pub status: u16,
    /// The headers' names and values.
    pub headers: Vec<(Text, Text)>,
    /// The body, if there is one.
    pub body: Option<Body>,
}

fn read_reply_spec(verb: &'static str, map: &mut MapReader) -> Result<ActionSpec, SuiteError> {
    Ok(ActionSpec::Reply {
        request: map.get(verb)?,
        status: map.get("status")?,
        headers: map.get("headers")?,
        body: BodySpec::read(map)?,
    })
}

fn read_reply(reader: &StepReader, source: StepSource) -> Result<Vec<Step>, SuiteError> {
    let fields = source.fields(&["status", "headers", "json", "form", "body", "name"])?;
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
    let reply = SetReply {
        method,
        path: Text::from_source(path, &node.at)?,
        status: status.unwrap_or(200),
        headers: header_pairs(fields)?,
        body: Request::body(fields)?,
    };
    Ok(vec![reader.step_as_nobody(source.verb, fields, Action::Reply(reply.into()))?])
}

impl Facts for SetReply {
    fn traits(&self) -> Traits {
        Traits {
            is_frozen: false,
            is_check: false,
            only_looks: false,
            login: None,
            sink: Some(Channel::Http),
        }
    }

    fn is_read(&self, _: &Vocabulary) -> bool {
        true
    }

    fn subject(&self) -> Option<Subject<'_>> {
        None
    }

    fn named_values(&self) -> Vec<(String, Text)> {
        self.body.iter().flat_map(Body::named_values).collect()
    }

    fn files(&self) -> Vec<&Path> {
        self.body.iter().filter_map(Body::file).collect()
    }

    fn texts(&self) -> Vec<&Text> {
        let form = if let Some(Body::Form(pairs)) = &self.body { pairs.as_slice() } else { &[] };
        let mut texts = vec![&self.path];
        texts.extend(self.headers.iter().chain(form).flat_map(|(name, value)| [name, value]));
        texts.extend(self.body.iter().flat_map(Body::texts));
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
        self.names_sink(channel) || self.every_step().any(|step| step.sink() == Some(channel))
    }
}
